#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-routing.h"

#define DECLARE(name) GType qd_##name##_pane_get_type (void);
#define ROW(name) qd_##name##_pane_get_type,

QD_FOR_EACH_WORKLOAD (DECLARE)

static GType (*const pane_types[]) (void) = { QD_FOR_EACH_WORKLOAD (ROW) };

G_DEFINE_FINAL_TYPE (QdWindow, qd_window, ADW_TYPE_APPLICATION_WINDOW)

QdPane *
qd_window_get_pane (QdWindow *self)
{
  GtkWidget *page = adw_view_stack_get_visible_child (self->stack);

  return QD_IS_LAB (page) ? qd_lab_get_pane (QD_LAB (page)) : QD_PANE (page);
}

QdLab *
qd_window_get_lab (QdWindow *self)
{
  return self->lab;
}

const char *
qd_window_get_shown (QdWindow *self)
{
  QdPane *pane = qd_window_get_pane (self);

  return pane != NULL ? qd_pane_get_name (pane) : "lab";
}

QdModel *
qd_window_get_model (QdWindow *self)
{
  QdPane *pane = qd_window_get_pane (self);

  return pane != NULL ? qd_pane_get_model (pane) : NULL;
}

const char *
qd_window_get_error (QdWindow *self)
{
  QdModel *model = qd_window_get_model (self);

  return model != NULL ? qd_model_get_error (model)
                       : qd_lab_model_get_error (qd_lab_get_model (self->lab));
}

static gboolean
is_busy (QdWindow *self)
{
  QdModel *model = qd_window_get_model (self);

  return model != NULL ? qd_model_is_busy (model)
                       : qd_lab_model_is_busy (qd_lab_get_model (self->lab));
}

void
qd_window_show_error (QdWindow *self, const char *text)
{
  if (self->panes != NULL && qd_window_get_model (self) != NULL)
    qd_model_set_error (qd_window_get_model (self), text);
  else if (self->panes != NULL)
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

void
qd_window_set_target (QdWindow *self, const QdTarget *target)
{
  for (guint i = 0; i < self->panes->len; i++)
    qd_model_set_target (qd_pane_get_model (self->panes->pdata[i]), target);
}

gboolean
qd_window_is_settled (QdWindow *self)
{
  return self->n_sorting == 0 && gtk_widget_get_mapped (GTK_WIDGET (self))
         && (qd_window_get_model (self) != NULL ? qd_model_is_settled (qd_window_get_model (self))
                                                : self->targets != NULL && !is_busy (self));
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

/* Files on their way to a pane would replace its example at once. */
static void
on_pane_shown (QdPane *pane, QdWindow *self)
{
  if (self->n_sorting == 0)
    qd_pane_ensure_opened (pane);
}

static void
on_show_pane (GSimpleAction *action, GVariant *name, gpointer self)
{
  qd_window_show_pane (self, g_variant_get_string (name, NULL));
}

static void
on_cancel (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (!is_busy (self))
    qd_window_show_error (self, NULL);
  else if (qd_window_get_model (self) != NULL)
    qd_model_cancel (qd_window_get_model (self));
  else
    qd_lab_model_cancel (qd_lab_get_model (QD_WINDOW (self)->lab));
}

static void
on_dismiss_error (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_window_show_error (self, NULL);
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
  g_autofree char *devices = describe_devices (QD_WINDOW (self)->targets);

  adw_show_about_window (
      self, "application-name", "Quadrant", "application-icon", QD_APP_ID, "version", QD_VERSION,
      "license-type", GTK_LICENSE_GPL_3_0, "debug-info", devices, "comments",
      _ ("Kriging, image filters, spacecraft telemetry and ocean currents on CUDA, OpenCL and OpenMP."),
      NULL);
}

static void
survey (gpointer data)
{
  *(GArray **) data = qd_targets_survey ();
  g_ptr_array_unref (qd_devices_list_gpus ());
}

static void
surveyed (gpointer owner, gpointer data)
{
  QdWindow *self = owner;
  GArray *targets = self->targets = *(GArray **) data;

  qd_tasks_unmark_busy ();
  if (self->panes != NULL)
    qd_lab_model_set_targets (qd_lab_get_model (self->lab), targets);
  for (guint i = 0; self->panes != NULL && i < self->panes->len; i++)
    qd_model_set_targets (qd_pane_get_model (self->panes->pdata[i]), targets);
}

static void
add_page (QdWindow *self, gpointer page, const char *name, const char *title)
{
  g_autofree char *icon = g_strdup_printf ("qd-%s-symbolic", name);
  g_autoptr (GtkSelectionModel) pages = adw_view_stack_get_pages (self->stack);
  const guint number = g_list_model_get_n_items (G_LIST_MODEL (pages)) + 1;

  gtk_shortcut_controller_add_shortcut (
      self->page_keys,
      gtk_shortcut_new_with_arguments (gtk_keyval_trigger_new (GDK_KEY_0 + number, GDK_ALT_MASK),
                                       gtk_named_action_new ("win.show-pane"), "s", name));
  adw_view_stack_page_set_icon_name (adw_view_stack_add_titled (self->stack, page, name, title),
                                     icon);
}

static void
on_scene_changed (QdWindow *self, GParamSpec *property, QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);

  if (scene->is_new_file && !scene->is_example && self->panes != NULL)
    qd_window_add_recent (self, (const char *const *) scene->paths);
}

static void
add_pane (QdWindow *self, GType type)
{
  QdPane *pane = g_object_new (type, NULL);
  const QdWorkload *workload = qd_model_get_workload (qd_pane_get_model (pane));

  if (!QD_PANE_GET_CLASS (pane)->belongs_to_lab)
    add_page (self, pane, workload->name, _ (workload->title));
  g_signal_connect (pane, "map", G_CALLBACK (on_pane_shown), self);
  g_signal_connect_object (qd_pane_get_model (pane), "notify::scene", G_CALLBACK (on_scene_changed),
                           self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->panes, pane);
}

QdWindow *
qd_window_new (GtkApplication *application)
{
  return g_object_new (QD_TYPE_WINDOW, "application", application, NULL);
}

static void
qd_window_dispose (GObject *object)
{
  QdWindow *self = QD_WINDOW (object);

  g_clear_pointer (&self->panes, g_ptr_array_unref);

  G_OBJECT_CLASS (qd_window_parent_class)->dispose (object);
}

static void
qd_window_finalize (GObject *object)
{
  QdWindow *self = QD_WINDOW (object);

  g_clear_pointer (&self->targets, g_array_unref);
  g_ptr_array_unref (self->recent);
  g_free (self->workspace_path);
  g_free (self->export_failures);

  G_OBJECT_CLASS (qd_window_parent_class)->finalize (object);
}

/* A closed window can outlive its closing, while work in the background holds it. */
static void
qd_window_unrealize (GtkWidget *widget)
{
  QdWindow *self = QD_WINDOW (widget);

  for (guint i = 0; self->panes != NULL && i < self->panes->len; i++)
    qd_model_cancel (qd_pane_get_model (self->panes->pdata[i]));
  g_clear_pointer (&self->panes, g_ptr_array_unref);

  GTK_WIDGET_CLASS (qd_window_parent_class)->unrealize (widget);
}

static void
qd_window_class_init (QdWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_window_finalize;
  widget_class->unrealize = qd_window_unrealize;

  gtk_widget_class_set_template_from_resource (widget_class, "/app/quadrant/Quadrant/qd-window.ui");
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
    { "show-pane", on_show_pane, "s" },
    { "cancel", on_cancel },
    { "dismiss-error", on_dismiss_error },
    { "about", on_about },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  qd_window_init_open (self);
  qd_window_init_export (self);
  qd_window_init_clipboard (self);

  self->page_keys = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (self->page_keys),
                                              GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (self->page_keys));

  self->recent = g_ptr_array_new_with_free_func (g_free);
  self->panes = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (pane_types); i++)
    add_pane (self, pane_types[i]());
  self->lab = qd_lab_new (self->panes, G_ACTION_MAP (self));
  add_page (self, self->lab, "lab", _ ("Speed Lab"));
  qd_keep_focus_away (self->header);

  /* Drivers start in the background while the first picture is made on the CPU. */
  qd_tasks_mark_busy ();
  qd_background_run (self, survey, surveyed, g_new0 (GArray *, 1), g_free);
}
