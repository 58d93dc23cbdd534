#include "qd-pane-private.h"

#include "qd-routing.h"

#define PROGRESS_AFTER_MS 200
#define PROGRESS_INTERVAL_MS 50

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (QdPane, qd_pane, ADW_TYPE_BIN)

#define PRIVATE(self) ((QdPanePrivate *) qd_pane_get_instance_private (self))

QdPanePrivate *
qd_pane_get_private (QdPane *self)
{
  return PRIVATE (self);
}

QdModel *
qd_pane_get_model (QdPane *self)
{
  return PRIVATE (self)->model;
}

static char *
describe_paths (GStrv paths)
{
  g_autofree char *first = g_filename_display_basename (paths[0]);
  const guint n_others = g_strv_length (paths) - 1;
  g_autofree char *second = n_others == 1 ? g_filename_display_basename (paths[1]) : NULL;

  if (n_others > 1)
    return g_strdup_printf (qd_ngettext ("%s and %u more", "%s and %u more", n_others), first,
                            n_others);
  return g_strjoin ("\n", first, second, NULL);
}

static void
show_warnings (QdPanePrivate *priv, GStrv warnings)
{
  GtkWidget *child;

  if (priv->shown_warnings != NULL
      && g_strv_equal ((const char *const *) priv->shown_warnings, (const char *const *) warnings))
    return;
  g_strfreev (priv->shown_warnings);
  priv->shown_warnings = g_strdupv (warnings);

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (priv->warnings))) != NULL)
    gtk_box_remove (priv->warnings, child);

  for (guint i = 0; warnings[i] != NULL; i++)
    {
      g_autofree char *text = g_utf8_make_valid (warnings[i], -1);

      gtk_box_append (priv->warnings,
                      g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "css-classes",
                                    (const char *[]){ "caption", "note", NULL }, NULL));
    }
  gtk_widget_set_visible (GTK_WIDGET (priv->warnings), warnings[0] != NULL);
}

static gboolean
is_canvas_on_show (GtkWidget *widget)
{
  return QD_IS_CANVAS (widget) && gtk_widget_get_mapped (widget);
}

/* Without a canvas the pages hold the focus, or the space bar would press some button. */
static gboolean
take_focus (gpointer data)
{
  QdPanePrivate *priv = PRIVATE (data);
  GtkWidget *pages = GTK_WIDGET (priv->pages), *canvas = qd_widget_find (pages, is_canvas_on_show);

  priv->focus_id = 0;
  if (!gtk_widget_get_mapped (data))
    return G_SOURCE_REMOVE;

  if (priv->was_asking)
    qd_question_card_focus (priv->question);
  else
    {
      gtk_widget_set_focusable (pages, canvas == NULL);
      gtk_widget_grab_focus (canvas != NULL ? canvas : pages);
    }
  return G_SOURCE_REMOVE;
}

/* From the main loop, because a stack or a popover that is changing moves the focus too. */
static void
queue_focus (QdPane *self)
{
  if (PRIVATE (self)->focus_id == 0)
    PRIVATE (self)->focus_id = g_idle_add_full (G_PRIORITY_DEFAULT, take_focus, self, NULL);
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
  GtkWidget *canvas = qd_widget_find (GTK_WIDGET (PRIVATE (self)->pages), is_canvas_on_show);

  return canvas != NULL && !PRIVATE (self)->was_asking && !(modifiers & GDK_ALT_MASK)
         && qd_canvas_zoom_by_key (QD_CANVAS (canvas), key);
}

static void
on_scene_changed (QdPane *self, gboolean is_new_file)
{
  QdPanePrivate *priv = PRIVATE (self);
  QdScene *scene = qd_model_get_scene (priv->model);
  g_autofree char *name = describe_paths (scene->paths);
  g_autofree char *summary = QD_PANE_GET_CLASS (self)->describe (self, scene);
  g_autofree char *valid_summary = g_utf8_make_valid (summary, -1);

  gtk_label_set_text (priv->file_name, name);
  gtk_label_set_text (priv->summary, valid_summary);
  gtk_widget_set_visible (priv->synthetic, scene->is_example);
  show_warnings (priv, scene->warnings);

  /* A stream of quick results is not a wait. */
  priv->busy_since_ms = qd_now_ms ();
  QD_PANE_GET_CLASS (self)->scene_changed (self, scene, is_new_file);
  if (is_new_file)
    qd_pane_focus_picture (self);
}

static void
on_params_changed (QdPane *self)
{
  if (QD_PANE_GET_CLASS (self)->params_changed != NULL)
    QD_PANE_GET_CLASS (self)->params_changed (self);
}

static gboolean
update_progress (gpointer data)
{
  QdPanePrivate *priv = PRIVATE (data);
  const double fraction = qd_model_get_progress (priv->model);

  gtk_widget_set_visible (priv->progress_box,
                          qd_now_ms () - priv->busy_since_ms >= PROGRESS_AFTER_MS);
  if (fraction > 0)
    gtk_progress_bar_set_fraction (priv->progress, fraction);
  else
    gtk_progress_bar_pulse (priv->progress);
  return G_SOURCE_CONTINUE;
}

static void
on_state_changed (QdPane *self)
{
  QdPanePrivate *priv = PRIVATE (self);
  const gboolean is_asking = qd_model_get_answers (priv->model) != NULL;
  const char *error = is_asking ? NULL : qd_model_get_error (priv->model);
  const gboolean is_busy = qd_model_is_busy (priv->model);

  if (priv->was_asking && !is_asking)
    queue_focus (self);
  priv->was_asking = is_asking;

  if (error != NULL)
    gtk_label_set_text (priv->error_label, error);
  gtk_revealer_set_reveal_child (priv->error_bar, error != NULL);
  gtk_stack_set_visible_child_name (priv->pages, qd_model_get_scene (priv->model) != NULL
                                                     ? "content"
                                                 : is_busy || is_asking ? "working"
                                                                        : "empty");

  if (!is_busy)
    {
      g_clear_handle_id (&priv->progress_id, g_source_remove);
      gtk_widget_set_visible (priv->progress_box, FALSE);
    }
  else if (priv->progress_id == 0)
    {
      priv->busy_since_ms = qd_now_ms ();
      priv->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, update_progress, self);
    }
}

static void
on_dismiss_error (QdPane *self)
{
  qd_model_set_error (PRIVATE (self)->model, NULL);
}

void
qd_pane_set_content (QdPane *self, GtkWidget *content)
{
  qd_pass_escape_on (content);
  gtk_stack_add_named (PRIVATE (self)->pages, content, "content");
}

static void
add_section (QdPane *self, const char *title, GtkWidget *widget, gboolean is_folded)
{
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "css-classes",
                                     (const char *[]){ "section-title", NULL }, NULL);
  GtkWidget *section;

  if (is_folded)
    section = g_object_new (GTK_TYPE_EXPANDER, "label-widget", heading, "child", widget, NULL);
  else
    {
      section = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
      gtk_box_append (GTK_BOX (section), heading);
      gtk_box_append (GTK_BOX (section), widget);
    }
  qd_pass_escape_on (widget);
  gtk_widget_set_margin_top (widget, 6);
  gtk_box_append (PRIVATE (self)->sidebar, section);
}

GtkListBox *
qd_pane_add_group (QdPane *self, const char *title, gboolean is_folded)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (list, "boxed-list");
  add_section (self, title, list, is_folded);
  return GTK_LIST_BOX (list);
}

QdControl *
qd_pane_add_control (QdPane *self, GtkListBox *group, const char *name)
{
  QdControl *control = qd_control_new (PRIVATE (self)->model, name);

  gtk_list_box_append (group, GTK_WIDGET (control));
  return control;
}

void
qd_pane_add_card (QdPane *self, const char *title, GtkWidget *widget)
{
  add_section (self, title,
               g_object_new (ADW_TYPE_BIN, "child", widget, "overflow", GTK_OVERFLOW_HIDDEN,
                             "css-classes", (const char *[]){ "card", NULL }, NULL),
               FALSE);
}

void
qd_pane_open (QdPane *self, const char *const *paths)
{
  PRIVATE (self)->was_opened = TRUE;
  g_clear_pointer (&PRIVATE (self)->restoring, qd_pane_state_free);
  if (paths != NULL && QD_PANE_GET_CLASS (self)->open != NULL)
    QD_PANE_GET_CLASS (self)->open (self, paths);
  else
    qd_model_open (PRIVATE (self)->model, paths);
}

void
qd_pane_ensure_opened (QdPane *self)
{
  if (!PRIVATE (self)->was_opened)
    qd_pane_open (self, NULL);
}

void
qd_pane_set_targets (QdPane *self, GArray *targets)
{
  if (PRIVATE (self)->targets != NULL)
    return;
  PRIVATE (self)->targets = g_array_ref (targets);
  qd_timing_strip_set_targets (PRIVATE (self)->strip, targets);
}

static void
qd_pane_constructed (GObject *object)
{
  QdPane *self = QD_PANE (object);
  QdPanePrivate *priv = PRIVATE (self);

  G_OBJECT_CLASS (qd_pane_parent_class)->constructed (object);

  priv->model =
      qd_model_new (QD_PANE_GET_CLASS (self)->workload, QD_PANE_GET_CLASS (self)->presenter);
  g_signal_connect_swapped (priv->model, "scene-changed", G_CALLBACK (on_scene_changed), self);
  g_signal_connect_data (priv->model, "scene-changed", G_CALLBACK (qd_pane_finish_restoring), self,
                         NULL, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped (priv->model, "params-changed", G_CALLBACK (on_params_changed), self);
  g_signal_connect_swapped (priv->model, "state-changed", G_CALLBACK (on_state_changed), self);
  qd_question_card_set_model (priv->question, priv->model);
  qd_timing_strip_set_model (priv->strip, priv->model);
}

static void
qd_pane_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_pane_parent_class)->map (widget);

  qd_pass_wheel_on (GTK_WIDGET (PRIVATE (QD_PANE (widget))->sidebar));
  queue_focus (QD_PANE (widget));
}

static void
qd_pane_dispose (GObject *object)
{
  QdPanePrivate *priv = PRIVATE (QD_PANE (object));

  /* This cancels the model's jobs and disconnects every handler from it. */
  g_object_run_dispose (G_OBJECT (priv->model));
  g_clear_handle_id (&priv->focus_id, g_source_remove);
  g_clear_handle_id (&priv->progress_id, g_source_remove);

  G_OBJECT_CLASS (qd_pane_parent_class)->dispose (object);
}

static void
qd_pane_finalize (GObject *object)
{
  QdPanePrivate *priv = PRIVATE (QD_PANE (object));

  g_object_unref (priv->model);
  g_strfreev (priv->shown_warnings);
  g_clear_pointer (&priv->targets, g_array_unref);
  g_clear_pointer (&priv->restoring, qd_pane_state_free);

  G_OBJECT_CLASS (qd_pane_parent_class)->finalize (object);
}

static void
qd_pane_class_init (QdPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_pane_constructed;
  G_OBJECT_CLASS (klass)->dispose = qd_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_pane_finalize;
  widget_class->map = qd_pane_map;

  g_type_ensure (QD_TYPE_QUESTION_CARD);
  g_type_ensure (QD_TYPE_TIMING_STRIP);
  gtk_widget_class_set_template_from_resource (widget_class, "/app/quadrant/Quadrant/qd-pane.ui");
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, sidebar);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, warnings);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, file_name);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, summary);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, synthetic);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, error_bar);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, error_label);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, question);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, progress_box);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, progress);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, pages);
  gtk_widget_class_bind_template_child_private (widget_class, QdPane, strip);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss_error);
}

static void
qd_pane_init (QdPane *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}
