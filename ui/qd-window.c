#include "qd-window.h"

#include "qd-dialogs.h"
#include "qd-path.h"
#include "qd-recent-files.h"
#include "qd-settings.h"
#include "qd-sorted-files.h"
#include "qd-tasks.h"
#include "qd-workloads.h"

#define MAX_SIDE 8192
#define MAX_WARNING_TOASTS 5

#define DECLARE(name) GType qd_##name##_pane_get_type (void);
#define ROW(name) qd_##name##_pane_get_type,

QD_FOR_EACH_WORKLOAD (DECLARE)

static GType (*const pane_types[]) (void) = { QD_FOR_EACH_WORKLOAD (ROW) };

#define N_PANES G_N_ELEMENTS (pane_types)

struct _QdWindow
{
  AdwApplicationWindow parent_instance;

  GtkWidget *header;
  AdwViewStack *stack;
  GMenu *recent_menu;
  GtkShortcutController *page_keys;
  QdPane *panes[N_PANES]; /* in the order of qd_workloads */
  QdLab *lab;

  GSettings *settings; /* NULL unless the window keeps its state */
  char *workspace_path;
  guint n_sorting;    /* sets of files whose panes are not known yet */
  gboolean is_closed; /* work in the background may keep it alive for a while */
};

G_DEFINE_FINAL_TYPE (QdWindow, qd_window, ADW_TYPE_APPLICATION_WINDOW)

QdPane *
qd_window_get_pane (QdWindow *self)
{
  GtkWidget *page = adw_view_stack_get_visible_child (self->stack);

  return QD_IS_LAB (page) ? qd_lab_get_pane (self->lab) : QD_PANE (page);
}

QdModel *
qd_window_get_model (QdWindow *self)
{
  return qd_widget_get_model (qd_window_get_pane (self));
}

QdLab *
qd_window_get_lab (QdWindow *self)
{
  return self->lab;
}

static const char *
get_shown_name (QdWindow *self)
{
  return qd_window_get_pane (self) != NULL ? qd_pane_get_name (qd_window_get_pane (self)) : "lab";
}

const char *
qd_window_get_error (QdWindow *self)
{
  QdModel *model = qd_window_get_model (self);

  return model != NULL ? qd_model_get_error (model)
                       : qd_lab_model_get_error (qd_lab_get_model (self->lab));
}

void
qd_window_set_error (QdWindow *self, const char *text)
{
  if (!self->is_closed && qd_window_get_model (self) != NULL)
    qd_model_set_error (qd_window_get_model (self), text);
  else if (!self->is_closed)
    qd_lab_model_set_error (qd_lab_get_model (self->lab), text);
}

void
qd_window_show_pane (QdWindow *self, const char *name)
{
  if (adw_view_stack_get_child_by_name (self->stack, name) != NULL)
    adw_view_stack_set_visible_child_name (self->stack, name);
  else if (qd_lab_show_page (self->lab, name))
    adw_view_stack_set_visible_child (self->stack, GTK_WIDGET (self->lab));
}

/* NULL until the drivers have started. */
static const GArray *
get_targets (QdWindow *self)
{
  return qd_model_get_targets (qd_pane_get_model (self->panes[0]));
}

static void
set_targets (QdWindow *self, GArray *targets)
{
  if (get_targets (self) == NULL)
    qd_lab_model_set_targets (qd_lab_get_model (self->lab), targets);
  for (guint i = 0; i < N_PANES; i++)
    qd_model_set_targets (qd_pane_get_model (self->panes[i]), targets);
}

gboolean
qd_window_is_settled (QdWindow *self)
{
  QdModel *model = qd_window_get_model (self);

  return self->n_sorting == 0 && gtk_widget_get_mapped (GTK_WIDGET (self))
         && (model != NULL ? qd_model_is_settled (model)
                           : get_targets (self) != NULL
                                 && !qd_lab_model_is_busy (qd_lab_get_model (self->lab)));
}

static void
add_recent (QdWindow *self, const char *const *paths)
{
  if (self->settings == NULL)
    return;
  qd_recent_files_add (paths);
  qd_recent_files_list (self->recent_menu);
}

static void
save_state (QdWindow *self)
{
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_delay (self->settings);
  g_settings_set (self->settings, "window-size", "(ii)", width, height);
  g_settings_set_boolean (self->settings, "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  g_settings_set_string (self->settings, "pane", get_shown_name (self));
  g_settings_apply (self->settings);
}

void
qd_window_keep_state (QdWindow *self)
{
  g_autofree char *pane = NULL;
  int width, height;

  if ((self->settings = qd_settings_open ()) == NULL)
    return;

  g_settings_get (self->settings, "window-size", "(ii)", &width, &height);
  g_object_set (self, "default-width", CLAMP (width, 1, MAX_SIDE), "default-height",
                CLAMP (height, 1, MAX_SIDE), "maximized",
                g_settings_get_boolean (self->settings, "maximized"), NULL);
  qd_window_show_pane (self, pane = g_settings_get_string (self->settings, "pane"));
  qd_recent_files_list (self->recent_menu);
  g_signal_connect (self, "unmap", G_CALLBACK (save_state), NULL);
}

const char *
qd_window_get_workspace_path (QdWindow *self)
{
  return self->workspace_path;
}

void
qd_window_set_workspace_path (QdWindow *self, const char *path)
{
  g_free (self->workspace_path);
  self->workspace_path = qd_path_make_absolute (path, NULL);
  add_recent (self, (const char *[]){ self->workspace_path, NULL });
}

QdWorkspace *
qd_window_capture_workspace (QdWindow *self)
{
  QdWorkspace *workspace = qd_workspace_new ();

  workspace->shown = g_strdup (get_shown_name (self));
  qd_lab_save (self->lab, workspace);
  for (guint i = 0; i < N_PANES; i++)
    {
      QdPaneState *state = qd_pane_save (self->panes[i]);

      if (state != NULL)
        g_ptr_array_add (workspace->panes, state);
    }
  return workspace;
}

static void
restore_workspace (QdWindow *self, QdSortedFiles *files)
{
  const QdWorkspace *workspace = files->workspace;

  set_targets (self, files->targets);
  for (guint i = 0; i < N_PANES; i++)
    for (guint k = 0; k < workspace->panes->len; k++)
      if (((const QdPaneState *) workspace->panes->pdata[k])->workload == qd_workloads[i])
        qd_pane_restore (self->panes[i], workspace->panes->pdata[k]);
  qd_lab_restore (self->lab, workspace, g_steal_pointer (&files->workspace_run));
  if (files->workspace_run_error != NULL)
    qd_lab_model_set_error (qd_lab_get_model (self->lab), files->workspace_run_error->message);

  qd_window_show_pane (self, workspace->shown);
  qd_window_set_workspace_path (self, files->workspace_path);
  for (guint i = 0; i < MIN (workspace->warnings->len, MAX_WARNING_TOASTS); i++)
    qd_show_toast (self, "%s", (char *) workspace->warnings->pdata[i]);
}

static void
open_in_pane (QdPane *pane, const QdWorkload *workload, const QdSortedFiles *files)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; files->paths[i] != NULL; i++)
    if (files->workloads[i] == workload)
      g_ptr_array_add (paths, files->paths[i]);
  if (paths->len > 0)
    qd_pane_open (pane, (const char *const *) paths->pdata);
}

/* The lab's chart, even if Text Search was its last page. */
static void
show_chart (QdWindow *self)
{
  const QdChart *chart = qd_lab_model_get_chart (qd_lab_get_model (self->lab));

  qd_window_show_pane (self, qd_chart_kinds[chart->kind].name);
}

static void
open_sorted (QdWindow *self, QdSortedFiles *files)
{
  if (files->workspace != NULL)
    restore_workspace (self, files);
  if (files->run != NULL)
    {
      qd_lab_model_open_run (qd_lab_get_model (self->lab), files->run_path,
                             g_steal_pointer (&files->run));
      show_chart (self);
      add_recent (self, (const char *[]){ files->run_path, NULL });
    }
  for (guint i = 0; i < N_PANES; i++)
    open_in_pane (self->panes[i], qd_workloads[i], files);
  if (files->workloads[0] != NULL)
    qd_window_show_pane (self, files->workloads[0]->name);
}

static void
apply_options (QdWindow *self, const char *pane, const QdTarget *target)
{
  for (guint i = 0; target != NULL && i < N_PANES; i++)
    qd_model_set_target (qd_pane_get_model (self->panes[i]), target);
  if (g_strcmp0 (pane, "lab") == 0)
    show_chart (self);
  else if (pane != NULL)
    qd_window_show_pane (self, pane);
}

typedef struct
{
  QdWindow *window;
  char *pane;
  QdTarget *target;
} Opening;

static void
on_sorted (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Opening *opening = data;
  g_autoptr (QdWindow) self = opening->window;
  g_autofree char *pane = opening->pane;
  g_autofree QdTarget *target = opening->target;
  QdSortedFiles *files = qd_sort_files_finish (result);

  self->n_sorting--;
  if (self->is_closed)
    return;

  open_sorted (self, files);
  apply_options (self, pane, target);
  if (qd_window_get_pane (self) != NULL)
    qd_pane_ensure_opened (qd_window_get_pane (self));
  if (files->error != NULL)
    qd_window_set_error (self, files->error->message);
}

void
qd_window_open_with (QdWindow *self,
                     const char *const *paths,
                     const char *pane,
                     const QdTarget *target)
{
  Opening *opening;

  apply_options (self, pane, target);
  if (paths == NULL || paths[0] == NULL)
    return;

  opening = g_new (Opening, 1);
  *opening = (Opening){ g_object_ref (self), g_strdup (pane), g_memdup2 (target, sizeof *target) };
  self->n_sorting++;
  qd_sort_files_async (paths, qd_workloads_find (get_shown_name (self)), on_sorted, opening);
}

void
qd_window_open (QdWindow *self, const char *const *paths)
{
  qd_window_open_with (self, paths, NULL, NULL);
}

static void
open_chosen (gpointer self, const char *const *paths, gconstpointer unused)
{
  qd_window_open (self, paths);
}

gboolean
qd_window_open_file_list (QdWindow *self, const GValue *files)
{
  g_autoptr (GListStore) list = g_list_store_new (G_TYPE_FILE);

  for (const GSList *link = g_value_get_boxed (files); link != NULL; link = link->next)
    g_list_store_append (list, link->data);
  qd_use_files (self, G_LIST_MODEL (list), open_chosen, NULL);
  return TRUE;
}

GdkTexture *
qd_widget_capture (GtkWidget *widget)
{
  const int scale = gtk_widget_get_scale_factor (widget);
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (widget);
  const int width = scale * gdk_paintable_get_intrinsic_width (paintable),
            height = scale * gdk_paintable_get_intrinsic_height (paintable);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  g_autoptr (GskRenderNode) node = NULL;

  if (width > 0 && height > 0)
    gdk_paintable_snapshot (paintable, snapshot, width, height);
  node = gtk_snapshot_free_to_node (snapshot);
  if (node == NULL)
    return NULL;
  return gsk_renderer_render_texture (gtk_native_get_renderer (gtk_widget_get_native (widget)),
                                      node, &GRAPHENE_RECT_INIT (0, 0, width, height));
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_choose_files (self, _ ("Open Files"), QD_CHOOSE_FILES, NULL, open_chosen, NULL);
}

static void
on_open_folder (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_choose_files (self, _ ("Open a Zarr Store, or a Folder of Currents"), QD_CHOOSE_FOLDER, NULL,
                   open_chosen, NULL);
}

static void
on_open_files (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree const char **paths = g_variant_get_strv (parameter, NULL);

  qd_window_open (self, paths);
}

static void
on_open_example (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (qd_window_get_pane (self) != NULL)
    qd_pane_open (qd_window_get_pane (self), NULL);
}

static void
on_show_pane (GSimpleAction *action, GVariant *name, gpointer self)
{
  qd_window_show_pane (self, g_variant_get_string (name, NULL));
}

static void
on_cancel (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdModel *model = qd_window_get_model (self);
  QdLabModel *lab = qd_lab_get_model (QD_WINDOW (self)->lab);

  if (model != NULL && qd_model_is_busy (model))
    qd_model_cancel (model);
  else if (model == NULL && qd_lab_model_is_busy (lab))
    qd_lab_model_cancel (lab);
  else
    qd_window_set_error (self, NULL);
}

static void
on_dismiss_error (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_window_set_error (self, NULL);
}

static char *
describe_devices (const GArray *targets)
{
  GString *text = g_string_new ("Quadrant " QD_VERSION "\n");

  g_string_append_printf (text, "GTK %u.%u.%u\n", gtk_get_major_version (),
                          gtk_get_minor_version (), gtk_get_micro_version ());
  for (guint i = 0; targets != NULL && i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);

      g_string_append_printf (text, "\n%s: %s", qd_backend_get_label (status->target.backend),
                              status->problem != NULL ? status->problem : status->name);
    }
  return g_string_free (text, FALSE);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *devices = describe_devices (get_targets (self));

  adw_show_about_window (
      self, "copyright", _ ("Coastlines: GSHHG, by Paul Wessel and Walter H. F. Smith (LGPL)"),
      "application-name", "Quadrant", "application-icon", QD_APP_ID, "version", QD_VERSION,
      "license-type", GTK_LICENSE_GPL_3_0, "debug-info", devices, "comments",
      _ ("Kriging, image filters, spacecraft telemetry and ocean currents on CUDA, OpenCL and OpenMP."),
      NULL);
}

static void
survey (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GArray *targets = qd_targets_survey ();

  g_ptr_array_unref (qd_devices_list_gpus ());
  g_task_return_pointer (task, targets, (GDestroyNotify) g_array_unref);
}

static void
on_surveyed (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) self = data;
  g_autoptr (GArray) targets = g_task_propagate_pointer (G_TASK (result), NULL);

  if (!self->is_closed)
    set_targets (self, targets);
}

/* Files on their way to a pane would replace its example at once. */
static void
on_pane_shown (QdPane *pane, QdWindow *self)
{
  if (self->n_sorting == 0)
    qd_pane_ensure_opened (pane);
}

static void
on_scene (QdModel *model, GParamSpec *property, QdWindow *self)
{
  const QdScene *scene = qd_model_get_scene (model);

  if (scene->is_new_file && !scene->is_example)
    add_recent (self, (const char *const *) scene->paths);
}

static void
add_page (QdWindow *self, gpointer page, const char *name, const char *title)
{
  g_autofree char *icon = g_strdup_printf ("qd-%s-symbolic", name);
  const guint number = g_list_model_get_n_items (G_LIST_MODEL (self->page_keys)) + 1;

  gtk_shortcut_controller_add_shortcut (
      self->page_keys,
      gtk_shortcut_new_with_arguments (gtk_keyval_trigger_new (GDK_KEY_0 + number, GDK_ALT_MASK),
                                       gtk_named_action_new ("win.show-pane"), "s", name));
  adw_view_stack_add_titled_with_icon (self->stack, page, name, title, icon);
}

/* A click in the header bar leaves the focus, and so the keys, with the picture. */
static void
keep_focus_away (GtkWidget *header)
{
  g_autoptr (GSList) widgets = qd_widget_list_all (header, GTK_TYPE_WIDGET);

  for (const GSList *widget = widgets; widget != NULL; widget = widget->next)
    gtk_widget_set_focus_on_click (widget->data, FALSE);
}

static void
qd_window_unrealize (GtkWidget *widget)
{
  QdWindow *self = QD_WINDOW (widget);

  self->is_closed = TRUE;
  for (guint i = 0; i < N_PANES; i++)
    qd_model_cancel (qd_pane_get_model (self->panes[i]));

  GTK_WIDGET_CLASS (qd_window_parent_class)->unrealize (widget);
}

static void
qd_window_finalize (GObject *object)
{
  g_clear_object (&QD_WINDOW (object)->settings);
  g_free (QD_WINDOW (object)->workspace_path);

  G_OBJECT_CLASS (qd_window_parent_class)->finalize (object);
}

static void
qd_window_class_init (QdWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = qd_window_finalize;
  widget_class->unrealize = qd_window_unrealize;

  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-window.ui");
  gtk_widget_class_bind_template_child (widget_class, QdWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, QdWindow, header);
  gtk_widget_class_bind_template_child (widget_class, QdWindow, recent_menu);

  /* Not accelerators: those come first, and would take these keys from popovers and entries. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.cancel", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "win.copy", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_v, GDK_CONTROL_MASK, "win.paste",
                                       NULL);
}

static void
qd_window_init (QdWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-folder", on_open_folder },
    { "open-files", on_open_files, "as" },
    { "open-example", on_open_example },
    { "show-pane", on_show_pane, "s" },
    { "cancel", on_cancel },
    { "dismiss-error", on_dismiss_error },
    { "about", on_about },
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_surveyed, g_object_ref (self));

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (qd_window_open_file_list), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));
  self->page_keys =
      g_object_new (GTK_TYPE_SHORTCUT_CONTROLLER, "propagation-phase", GTK_PHASE_CAPTURE, NULL);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (self->page_keys));

  self->lab = qd_lab_new (G_ACTION_MAP (self));
  for (guint i = 0; i < N_PANES; i++)
    {
      QdPane *pane = self->panes[i] = g_object_new (pane_types[i](), NULL);

      qd_lab_add_pane (self->lab, pane);
      if (!QD_PANE_GET_CLASS (pane)->belongs_to_lab)
        add_page (self, pane, qd_workloads[i]->name, _ (qd_workloads[i]->title));
      g_signal_connect (pane, "map", G_CALLBACK (on_pane_shown), self);
      g_signal_connect_object (qd_pane_get_model (pane), "notify::scene", G_CALLBACK (on_scene),
                               self, 0);
    }
  add_page (self, self->lab, "lab", _ ("Speed Lab"));
  keep_focus_away (self->header);

  /* Drivers start in the background while the first picture is made on the CPU. */
  qd_task_run (task, survey);
}
