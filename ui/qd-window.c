#include "qd-window-private.h"

#include "qd-background.h"

#define DECLARE(name) GType qd_##name##_pane_get_type (void);
#define ROW(name) qd_##name##_pane_get_type,

QD_FOR_EACH_WORKLOAD (DECLARE)

static GType (*const pane_types[]) (void) = { QD_FOR_EACH_WORKLOAD (ROW) };

G_DEFINE_FINAL_TYPE (QdWindow, qd_window, ADW_TYPE_APPLICATION_WINDOW)

QdPane *
qd_window_get_pane (QdWindow *self)
{
  return QD_PANE (adw_view_stack_get_visible_child (self->stack));
}

QdModel *
qd_window_get_model (QdWindow *self)
{
  return qd_pane_get_model (qd_window_get_pane (self));
}

void
qd_window_show_toast (QdWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  if (self->panes != NULL)
    adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

void
qd_window_show_error (QdWindow *self, const char *text)
{
  if (self->panes != NULL)
    qd_model_set_error (qd_window_get_model (self), text);
}

void
qd_window_show_pane (QdWindow *self, const char *name)
{
  if (adw_view_stack_get_child_by_name (self->stack, name) != NULL)
    adw_view_stack_set_visible_child_name (self->stack, name);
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
         && qd_model_is_settled (qd_pane_get_model (qd_window_get_pane (self)));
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
  QdModel *model = qd_pane_get_model (qd_window_get_pane (self));

  if (qd_model_is_busy (model))
    qd_model_cancel (model);
  else
    qd_model_set_error (model, NULL);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (
      self, "application-name", "Quadrant", "application-icon", QD_APP_ID, "version", QD_VERSION,
      "license-type", GTK_LICENSE_GPL_3_0, "comments",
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
  g_autoptr (GArray) targets = *(GArray **) data;

  qd_model_release_measurements ();
  for (guint i = 0; self->panes != NULL && i < self->panes->len; i++)
    qd_pane_set_targets (self->panes->pdata[i], targets);
}

static void
add_pane (QdWindow *self, GType type)
{
  QdPane *pane = g_object_new (type, NULL);
  const QdWorkload *workload = QD_PANE_GET_CLASS (pane)->workload;
  g_autofree char *icon = g_strdup_printf ("qd-%s-symbolic", workload->name);

  adw_view_stack_page_set_icon_name (adw_view_stack_add_titled (self->stack, GTK_WIDGET (pane),
                                                                workload->name,
                                                                _ (workload->title)),
                                     icon);
  g_signal_connect (pane, "map", G_CALLBACK (on_pane_shown), self);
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
  g_clear_object (&self->chooser);

  G_OBJECT_CLASS (qd_window_parent_class)->dispose (object);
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
  widget_class->unrealize = qd_window_unrealize;

  gtk_widget_class_set_template_from_resource (widget_class, "/app/quadrant/Quadrant/qd-window.ui");
  gtk_widget_class_bind_template_child (widget_class, QdWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, QdWindow, toasts);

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
    { "about", on_about },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  qd_window_init_files (self);
  qd_window_init_clipboard (self);

  self->panes = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (pane_types); i++)

    add_pane (self, pane_types[i]());

  /* Drivers start in the background while the first picture is made on the CPU. */
  qd_model_hold_measurements ();
  qd_background_run (self, survey, surveyed, g_new0 (GArray *, 1), g_free);
}
