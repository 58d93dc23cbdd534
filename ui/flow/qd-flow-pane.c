/* The Flow pane: its actions, and the time bar under the map. */

#include "qd-pane.h"

#include "qd-dialogs.h"
#include "qd-flow-film-panel.h"
#include "qd-flow-map.h"
#include "qd-flow-model.h"
#include "qd-flow-plot.h"

#define QD_TYPE_FLOW_PANE (qd_flow_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD, FLOW_PANE, QdPane)

struct _QdFlowPane
{
  QdPane parent_instance;

  QdFlowModel *model;
  QdFlowFilmPanel *film;
  GtkWidget *play, *position;
  GtkAdjustment *step;
};

G_DEFINE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD_TYPE_PANE)

static const QdFlowSettings *
get_settings (QdFlowPane *self)
{
  return qd_model_get_params (QD_MODEL (self->model));
}

static void
on_slide (QdFlowPane *self)
{
  qd_flow_model_seek (self->model, round (gtk_adjustment_get_value (self->step)));
}

static void
show_position (QdFlowPane *self)
{
  const QdFlowSeries *series = qd_flow_model_get_series (self->model);
  const int step = get_settings (self)->params.slice.time,
            n_steps = series != NULL ? series->n_steps : 1;
  g_autofree char *position = g_strdup_printf (_ ("%d of %d"), step + 1, n_steps),
                  *longest = g_strdup_printf (_ ("%d of %d"), n_steps, n_steps);

  g_signal_handlers_block_by_func (self->step, on_slide, self);
  gtk_adjustment_configure (self->step, step + get_settings (self)->blend, 0, n_steps - 1, 1, 10,
                            0);
  g_signal_handlers_unblock_by_func (self->step, on_slide, self);
  g_object_set (self->position, "label", position, "width-chars", (int) g_utf8_strlen (longest, -1),
                NULL);
}

/* Playing out of sight would take the cores from the pane that is shown. */
static void
show_playing (QdFlowPane *self)
{
  const gboolean is_playing =
      get_settings (self)->is_playing && gtk_widget_get_mapped (GTK_WIDGET (self));
  const char *label = is_playing ? _ ("Pause") : _ ("Play");

  g_object_set (self->model, "playing", is_playing, NULL);
  g_object_set (self->play, "tooltip-text", label, "icon-name",
                is_playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic",
                NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->play), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
start_film (gpointer self, const char *const *paths, gconstpointer unused)
{
  qd_flow_film_panel_start (QD_FLOW_PANE (self)->film, paths[0]);
}

static void
activate (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdFlowPane *self = QD_FLOW_PANE (widget);

  if (g_str_equal (action, "flow.play"))
    g_object_set (self->model, "playing", !get_settings (self)->is_playing, NULL);
  else if (g_str_equal (action, "flow.remove-probe"))
    qd_flow_model_set_probe (self->model, NULL);
  else if (g_str_equal (action, "flow.video"))
    qd_choose_files (self, _ ("Export a Video (.mp4 .webm)"), QD_CHOOSE_NEW_FILE, "flow.mp4",
                     start_film, NULL);
  else if (g_str_equal (action, "flow.frames"))
    qd_choose_files (self, _ ("Export Numbered Frames"), QD_CHOOSE_FOLDER, NULL, start_film, NULL);
  else if (g_str_equal (action, "flow.film-to"))
    qd_flow_film_panel_start (self->film, g_variant_get_string (parameter, NULL));
  else
    qd_flow_film_panel_stop (self->film);
}

static void
qd_flow_pane_class_init (QdFlowPaneClass *klass)
{
  const GType used[] = { QD_TYPE_FLOW_FILM_PANEL, QD_TYPE_FLOW_MAP, QD_TYPE_FLOW_MODEL,
                         QD_TYPE_FLOW_PLOT };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "flow.play", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.remove-probe", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.video", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.frames", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.film-to", "s", activate);
  gtk_widget_class_install_action (widget_class, "flow.stop-film", NULL, activate);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, 0, "flow.play", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (used); i++)
    g_type_ensure (used[i]);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-flow-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, model);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, film);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, play);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, position);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, step);
  gtk_widget_class_bind_template_callback (widget_class, on_slide);
  gtk_widget_class_bind_template_callback (widget_class, show_playing);
}

static void
qd_flow_pane_init (QdFlowPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_object_set (self->model, "still", !adw_get_enable_animations (GTK_WIDGET (self)), NULL);
  qd_model_view_watch (self, "settings", G_CALLBACK (show_position));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_position));
  qd_model_view_watch (self, "playing", G_CALLBACK (show_playing));
}
