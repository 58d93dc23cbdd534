#include "qd-pane.h"

#include "qd-control.h"
#include "qd-dialogs.h"
#include "qd-group.h"
#include "qd-question-card.h"
#include "qd-timing-strip.h"

typedef struct
{
  GtkWidget *sidebar, *summary, *warnings_button;
  GtkLabel *warnings_line, *warnings, *error_label;
  GtkRevealer *error_bar;
  QdQuestionCard *question;
  GtkProgressBar *progress;
  GtkStack *pages;

  gboolean was_opened, was_asking;
  QdPaneState *restoring; /* from a workspace, until its files are open */
  guint focus_id;
} QdPanePrivate;

static void buildable_init (GtkBuildableIface *buildable);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (QdPane,
                                  qd_pane,
                                  QD_TYPE_MODEL_VIEW,
                                  G_ADD_PRIVATE (QdPane)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_init))

#define PRIVATE(self) ((QdPanePrivate *) qd_pane_get_instance_private (self))

QdModel *
qd_pane_get_model (QdPane *self)
{
  return qd_widget_get_model (self);
}

const char *
qd_pane_get_name (QdPane *self)
{
  return qd_model_get_workload (qd_pane_get_model (self))->name;
}

static GtkWidget *
find_canvas_on_show (QdPane *self)
{
  g_autoptr (GSList) canvases = qd_widget_list_all (PRIVATE (self)->pages, QD_TYPE_CANVAS);

  for (const GSList *canvas = canvases; canvas != NULL; canvas = canvas->next)
    if (gtk_widget_get_mapped (canvas->data))
      return canvas->data;
  return NULL;
}

/* Without a canvas the pages hold the focus, or the space bar would press some button. */
static void
take_focus (gpointer data)
{
  QdPanePrivate *priv = PRIVATE (data);
  GtkWidget *pages = GTK_WIDGET (priv->pages), *canvas = find_canvas_on_show (data);

  priv->focus_id = 0;
  if (!gtk_widget_get_mapped (data))
    return;

  if (priv->was_asking)
    qd_question_card_focus (priv->question);
  else
    {
      gtk_widget_set_focusable (pages, canvas == NULL);
      gtk_widget_grab_focus (canvas != NULL ? canvas : pages);
    }
}

/* From the main loop, because a stack or a popover that is changing moves the focus too. */
static void
queue_focus (QdPane *self)
{
  if (PRIVATE (self)->focus_id == 0)
    PRIVATE (self)->focus_id = g_timeout_add_once (0, take_focus, self);
}

void
qd_pane_focus_picture (QdPane *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  if (focus == NULL || !gtk_widget_get_mapped (focus)
      || !(GTK_IS_EDITABLE (focus) || gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) != NULL))
    queue_focus (self);
}

/* The picture's keys also work from a control that has no use for them. */
static gboolean
on_key (QdPane *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkWidget *canvas = find_canvas_on_show (self);

  return canvas != NULL && !PRIVATE (self)->was_asking && !(modifiers & GDK_ALT_MASK)
         && qd_canvas_zoom_by_key (QD_CANVAS (canvas), key);
}

static void
show_warnings (QdPane *self)
{
  QdPanePrivate *priv = PRIVATE (self);
  GStrv warnings = qd_model_get_scene (qd_pane_get_model (self))->warnings;
  const guint count = g_strv_length (warnings);
  g_autofree char *joined = g_strjoinv ("\n\n", warnings), *text = g_utf8_make_valid (joined, -1);
  g_autofree char *counted =
      g_strdup_printf (qd_ngettext ("%u warning", "%u warnings", count), count);

  if (g_str_equal (text, gtk_label_get_text (priv->warnings)))
    return;
  gtk_label_set_text (priv->warnings, text);
  gtk_label_set_text (priv->warnings_line, count == 1 ? text : counted);
  gtk_widget_set_visible (priv->warnings_button, count > 0);
}

/* Else the controls below would jump from under the pointer, as notes come and go. */
static void
keep_summary_height (QdPane *self)
{
  const QdScene *scene = qd_model_get_scene (qd_pane_get_model (self));
  GtkWidget *summary = PRIVATE (self)->summary;

  if (scene->is_new_file || scene->is_reloaded)
    gtk_widget_set_size_request (summary, -1,
                                 scene->is_new_file ? -1 : gtk_widget_get_height (summary));
}

static void
show_progress (QdPane *self)
{
  const double fraction = qd_model_get_progress (qd_pane_get_model (self));

  if (fraction > 0)
    gtk_progress_bar_set_fraction (PRIVATE (self)->progress, fraction);
  else
    gtk_progress_bar_pulse (PRIVATE (self)->progress);
}

static void
show_state (QdPane *self)
{
  QdPanePrivate *priv = PRIVATE (self);
  QdModel *model = qd_pane_get_model (self);
  const gboolean is_asking = qd_model_get_answers (model) != NULL;
  const char *error = is_asking ? NULL : qd_model_get_error (model);

  if (priv->was_asking && !is_asking)
    queue_focus (self);
  priv->was_asking = is_asking;

  /* The last text stays while the bar slides away. */
  if (error != NULL)
    gtk_label_set_text (priv->error_label, error);
  gtk_revealer_set_reveal_child (priv->error_bar, error != NULL);
  gtk_stack_set_visible_child_name (priv->pages, qd_model_get_scene (model) != NULL      ? "content"
                                                 : qd_model_is_busy (model) || is_asking ? "working"
                                                                                         : "empty");
}

void
qd_pane_open (QdPane *self, const char *const *paths)
{
  QdModel *model = qd_pane_get_model (self);

  PRIVATE (self)->was_opened = TRUE;
  g_clear_pointer (&PRIVATE (self)->restoring, qd_pane_state_unref);
  (paths != NULL ? QD_MODEL_GET_CLASS (model)->add_files : qd_model_open) (model, paths);
}

void
qd_pane_ensure_opened (QdPane *self)
{
  if (!PRIVATE (self)->was_opened)
    qd_pane_open (self, NULL);
}

static QdCanvas *
find_picture (QdPane *self)
{
  g_autoptr (GSList) canvases = qd_widget_list_all (self, QD_TYPE_CANVAS);

  for (const GSList *canvas = canvases; canvas != NULL; canvas = canvas->next)
    if (g_str_equal (gtk_widget_get_name (canvas->data), "picture"))
      return canvas->data;
  return NULL;
}

QdPaneState *
qd_pane_save (QdPane *self)
{
  QdCanvas *picture = find_picture (self);
  g_autoptr (GSList) folds = qd_widget_list_all (PRIVATE (self)->sidebar, GTK_TYPE_EXPANDER);
  const QdCamera camera = picture != NULL ? qd_canvas_get_camera (picture) : QD_CAMERA_FITTED;
  g_autoptr (QdJson) view = qd_json_new ();

  /* What could not be opened, perhaps for want of a disk, stays in the workspace. */
  if (PRIVATE (self)->restoring != NULL)
    return g_atomic_rc_box_acquire (PRIVATE (self)->restoring);
  if (qd_model_get_scene (qd_pane_get_model (self)) == NULL)
    return NULL;

  qd_json_begin_object (view, "unfolded");
  for (const GSList *fold = folds; fold != NULL; fold = fold->next)
    if (gtk_expander_get_expanded (fold->data))
      qd_json_add_boolean (view, qd_expander_get_fold_key (fold->data), TRUE);
  qd_json_end_object (view);
  if (QD_PANE_GET_CLASS (self)->save_view != NULL)
    QD_PANE_GET_CLASS (self)->save_view (self, view);

  return qd_pane_state_new (qd_pane_get_model (self), camera, view);
}

void
qd_pane_restore (QdPane *self, QdPaneState *state)
{
  PRIVATE (self)->was_opened = TRUE;
  g_clear_pointer (&PRIVATE (self)->restoring, qd_pane_state_unref);
  PRIVATE (self)->restoring = g_atomic_rc_box_acquire (state);
  qd_pane_state_open (state, qd_pane_get_model (self));
}

/* The widgets set some things afresh for a new file, so the settings are made once more. */
static void
finish_restoring (QdPane *self, const QdPaneState *state)
{
  QdCanvas *picture = find_picture (self);
  g_autoptr (GSList) folds = qd_widget_list_all (PRIVATE (self)->sidebar, GTK_TYPE_EXPANDER);
  JsonNode *unfolded = qd_json_get (state->view, "unfolded");

  qd_pane_state_apply (state, qd_pane_get_model (self), FALSE);
  if (picture != NULL)
    qd_canvas_set_camera (picture, state->camera);
  for (const GSList *fold = folds; fold != NULL; fold = fold->next)
    gtk_expander_set_expanded (
        fold->data, qd_json_get (unfolded, qd_expander_get_fold_key (fold->data)) != NULL);
  if (QD_PANE_GET_CLASS (self)->restore_view != NULL)
    QD_PANE_GET_CLASS (self)->restore_view (self, state);
}

/* After every widget has seen the scene. */
static void
on_scene_shown (QdPane *self)
{
  if (!qd_model_get_scene (qd_pane_get_model (self))->is_new_file)
    return;

  qd_pane_focus_picture (self);
  if (PRIVATE (self)->restoring != NULL)
    finish_restoring (self, PRIVATE (self)->restoring);
  g_clear_pointer (&PRIVATE (self)->restoring, qd_pane_state_unref);
}

static void
add_child (GtkBuildable *buildable, GtkBuilder *builder, GObject *child, const char *type)
{
  const GtkBuildableIface *parent =
      g_type_interface_peek (qd_pane_parent_class, GTK_TYPE_BUILDABLE);
  QdPanePrivate *priv = PRIVATE (QD_PANE (buildable));

  if (g_strcmp0 (type, "sidebar") == 0)
    gtk_box_append (GTK_BOX (priv->sidebar), GTK_WIDGET (child));
  else if (g_strcmp0 (type, "content") == 0)
    gtk_stack_add_named (priv->pages, GTK_WIDGET (child), "content");
  else
    parent->add_child (buildable, builder, child, type);
}

static void
buildable_init (GtkBuildableIface *buildable)
{
  buildable->add_child = add_child;
}

static void
add_model_actions (QdPane *self, QdModel *model)
{
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (model), NULL);

  for (GParamSpec **property = properties; *property != NULL; property++)
    if (((*property)->value_type == G_TYPE_BOOLEAN || (*property)->value_type == G_TYPE_INT)
        && ((*property)->flags & G_PARAM_WRITABLE))
      {
        g_autoptr (GPropertyAction) action =
            g_property_action_new ((*property)->name, model, (*property)->name);

        g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (action));
      }
  gtk_widget_insert_action_group (GTK_WIDGET (self), "model", G_ACTION_GROUP (actions));
}

/* A search box would swallow Esc. */
static void
on_search_stopped (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "win.cancel", NULL);
}

static void
qd_pane_constructed (GObject *object)
{
  QdPane *self = QD_PANE (object);
  g_autoptr (GSList) entries = qd_widget_list_all (self, GTK_TYPE_SEARCH_ENTRY);

  G_OBJECT_CLASS (qd_pane_parent_class)->constructed (object);

  for (const GSList *entry = entries; entry != NULL; entry = entry->next)
    g_signal_connect (entry->data, "stop-search", G_CALLBACK (on_search_stopped), NULL);
  add_model_actions (self, qd_pane_get_model (self));
  g_signal_connect_object (qd_pane_get_model (self), "notify::scene", G_CALLBACK (on_scene_shown),
                           self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

/* GTK delivers a drag and paints the next frame in one turn of the main loop. The work should run
 * beside that painting, not after it. */
static void
qd_pane_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_pane_parent_class)->realize (widget);

  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "before-paint",
                           G_CALLBACK (qd_model_flush), qd_widget_get_model (widget),
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "after-paint",
                           G_CALLBACK (qd_model_note_painted), qd_widget_get_model (widget),
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
qd_pane_dispose (GObject *object)
{
  QdPanePrivate *priv = PRIVATE (QD_PANE (object));

  /* This cancels the model's jobs and disconnects every handler from it. */
  g_object_run_dispose (qd_widget_get_model (object));
  g_clear_handle_id (&priv->focus_id, g_source_remove);
  g_clear_pointer (&priv->restoring, qd_pane_state_unref);

  G_OBJECT_CLASS (qd_pane_parent_class)->dispose (object);
}

static void
qd_pane_class_init (QdPaneClass *klass)
{
  const GType used[] = { QD_TYPE_CANVAS,    QD_TYPE_CONTROL,       QD_TYPE_GROUP,
                         QD_TYPE_MAGNIFIER, QD_TYPE_QUESTION_CARD, QD_TYPE_TIMING_STRIP };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_pane_constructed;
  G_OBJECT_CLASS (klass)->dispose = qd_pane_dispose;
  widget_class->realize = qd_pane_realize;

  for (guint i = 0; i < G_N_ELEMENTS (used); i++)
    g_type_ensure (used[i]);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-pane.ui");
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, sidebar);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, summary);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, warnings_button);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, warnings_line);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, warnings);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, error_bar);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, error_label);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, question);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, progress);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, pages);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
  gtk_widget_class_bind_template_callback (widget_class, queue_focus);
  gtk_widget_class_bind_template_callback (widget_class, qd_popover_fit_height);
}

static void
qd_pane_init (QdPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_warnings));
  qd_model_view_watch (self, "scene", G_CALLBACK (keep_summary_height));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_state));
  qd_model_view_watch (self, "busy", G_CALLBACK (show_state));
  qd_model_view_watch (self, "error", G_CALLBACK (show_state));
  qd_model_view_watch (self, "progress", G_CALLBACK (show_progress));
}
