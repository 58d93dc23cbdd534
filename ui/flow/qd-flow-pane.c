/* The Flow pane: its actions, and the bar of tools over the map. */

#include "qd-pane.h"

#include "qd-dialogs.h"
#include "qd-flow-film-panel.h"
#include "qd-flow-map.h"
#include "qd-flow-model.h"
#include "qd-flow-playback.h"
#include "qd-flow-plot.h"
#include "qd-flow-section.h"
#include "qd-flow-time-bar.h"
#include "qd-flow-tools.h"
#include "qd-trails-draw.h"

#define QD_TYPE_FLOW_PANE (qd_flow_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD, FLOW_PANE, QdPane)

struct _QdFlowPane
{
  QdPane parent_instance;

  QdFlowModel *model;
  QdFlowFilmPanel *film;
  GtkLabel *status;
  GtkWidget *result_buttons, *release_again;
};

G_DEFINE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD_TYPE_PANE)

static char *
remark_on_drift (const QdFlowSettings *settings, const QdFlowMoment *moment)
{
  g_autofree char *when = qd_flow_slice_describe_time (moment->trails->release->slice);

  if (qd_drift_is_steady (moment->slice->series))
    return g_strdup (_ (QD_DRIFT_STEADY_NOTE));
  return settings->is_playing ? g_strdup_printf (_ ("%s a frame to compute"),
                                                 qd_label_duration (moment->drift_ms).text)
                              : g_strdup_printf (_ ("Start: %s"), when);
}

/* In a corner of the map, as on a figure, the key would hide most of a small one. */
static char *
describe_drift (const QdFlowSettings *settings, const QdFlowMoment *moment, PangoAttrList *colors)
{
  g_autofree char *remark = moment->trails != NULL ? remark_on_drift (settings, moment) : NULL;

  if (moment->problem != NULL)
    return g_strdup (moment->problem->message);
  if (remark != NULL)
    return qd_trails_describe (moment->trails, remark, colors);
  return g_strdup (qd_flow_has_releases (&settings->params) && settings->params.film.is_mean
                       ? _ ("A mean shows no particles.")
                       : _ ("Click the water to release a cloud of particles."));
}

static char *
describe_probe (const QdFlowSettings *settings, const QdFlowSlice *slice, char *text)
{
  const QdGround *ground = &slice->series->grid->ground;
  g_autoptr (GArray) places = qd_flow_parse_places ((char *[]){ text, NULL }, ground, NULL);
  const QdLonLat place = g_array_index (places, QdLonLat, 0);

  return qd_flow_describe_current (slice->series->grid, place,
                                   qd_flow_field_probe (slice->field, place),
                                   settings->params.figure.units);
}

static char *
describe_section (const QdFlowSection *section)
{
  g_autofree char *summary = qd_flow_section_describe (section);

  return g_strjoin ("\n", summary, section->note != NULL ? _ (section->note) : NULL, NULL);
}

static char *
describe_tool (QdFlowModel *model, PangoAttrList *colors)
{
  const QdFlowSettings *settings = qd_flow_get_settings (model);
  const QdFlowGauge *gauge = qd_flow_model_get_gauge (model);
  const gboolean is_probe = settings->tool == QD_FLOW_TOOL_PROBE;

  if (gauge == NULL)
    return describe_drift (settings, qd_flow_get_moment (model), colors);
  if (gauge->done == NULL && gauge->running == NULL)
    return g_strdup (is_probe ? _ ("Click the water for its streamline and its history.")
                              : _ ("Drag across the water to measure the transport."));
  if (gauge->done == NULL)
    return g_strdup_printf (_ ("Reading the time steps… %.0f%%"),
                            100 * qd_job_get_progress (gauge->running->job));
  if (gauge->done->error != NULL)
    return g_strdup (gauge->done->error->message);
  return is_probe ? describe_probe (settings, qd_flow_get_moment (model)->slice, gauge->done->text)
                  : describe_section (((GPtrArray *) gauge->done->result)->pdata[0]);
}

static void
show_tool (QdFlowPane *self)
{
  const QdFlowSettings *settings = qd_flow_get_settings (self->model);
  const gboolean has_result[] = {
    [QD_FLOW_TOOL_PROBE] = settings->params.figure.probes != NULL,
    [QD_FLOW_TOOL_DRIFT] = qd_flow_has_releases (&settings->params),
    [QD_FLOW_TOOL_SECTION] = settings->params.figure.sections != NULL,
  };
  g_autoptr (PangoAttrList) colors = pango_attr_list_new ();
  g_autofree char *text = NULL, *valid = NULL;

  if (qd_flow_get_moment (self->model) == NULL)
    return;

  text = describe_tool (self->model, colors);
  valid = g_utf8_make_valid (text, -1);
  g_object_set (self->status, "label", valid, "tooltip-text", valid, "attributes", colors, "lines",
                strchr (valid, '\n') != NULL ? 1 : 2, NULL);
  gtk_widget_set_visible (self->result_buttons, has_result[settings->tool]);
  gtk_widget_set_visible (self->release_again,
                          settings->tool == QD_FLOW_TOOL_DRIFT
                              && qd_flow_get_series (self->model)->n_steps > 1);
}

/* Playing out of sight would take the cores from the pane that is shown. */
static void
pause_if_hidden (QdFlowPane *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    g_object_set (self->model, "playing", FALSE, NULL);
}

static void
play (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdFlowModel *model = QD_FLOW_PANE (widget)->model;
  const QdFlowSettings *settings = qd_flow_get_settings (model);
  const gboolean is_backward = g_str_equal (action, "flow.play-backwards");

  if (settings->is_playing
      && (settings->is_backward == is_backward || g_str_equal (action, "flow.toggle")))
    g_object_set (model, "playing", FALSE, NULL);
  else
    g_object_set (model, "backwards", is_backward, "playing", TRUE, NULL);
}

static void
step (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdFlowModel *model = QD_FLOW_PANE (widget)->model;
  double span[2];

  qd_flow_get_span (model, span);
  if (span[1] > span[0])
    qd_flow_seek (model,
                  CLAMP (round (qd_flow_get_position (model)) + g_variant_get_int32 (parameter),
                         span[0], span[1]));
}

static void
export_to (gpointer self, const char *const *paths, gconstpointer unused)
{
  gtk_widget_activate_action (self, "win.export-to", "s", paths[0]);
}

static void
use_result (GtkWidget *widget, const char *action, GVariant *parameter)
{
  static const char *const names[] = { "probe.csv", "drift.csv", "section.csv" };
  const QdFlowSettings *settings = qd_flow_get_settings (QD_FLOW_PANE (widget)->model);

  if (g_str_equal (action, "flow.clear"))
    qd_flow_tools_clear (widget);
  else if (g_str_equal (action, "flow.release-again"))
    qd_flow_tools_release_again (widget);
  else
    qd_choose_files (widget,
                     settings->tool == QD_FLOW_TOOL_DRIFT
                         ? _ ("Export the Drift (.csv .nc .geojson)")
                         : _ ("Export the Table (.csv)"),
                     QD_CHOOSE_NEW_FILE, names[settings->tool], export_to, NULL);
}

static void
start_film (gpointer self, const char *const *paths, gconstpointer unused)
{
  qd_flow_film_panel_start (QD_FLOW_PANE (self)->film, paths[0]);
}

static void
film (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdFlowPane *self = QD_FLOW_PANE (widget);

  if (g_str_equal (action, "flow.video"))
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
                         QD_TYPE_FLOW_PLOT, QD_TYPE_FLOW_TIME_BAR };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "flow.play", NULL, play);
  gtk_widget_class_install_action (widget_class, "flow.play-backwards", NULL, play);
  gtk_widget_class_install_action (widget_class, "flow.toggle", NULL, play);
  gtk_widget_class_install_action (widget_class, "flow.step", "i", step);
  gtk_widget_class_install_action (widget_class, "flow.clear", NULL, use_result);
  gtk_widget_class_install_action (widget_class, "flow.release-again", NULL, use_result);
  gtk_widget_class_install_action (widget_class, "flow.export-table", NULL, use_result);
  gtk_widget_class_install_action (widget_class, "flow.video", NULL, film);
  gtk_widget_class_install_action (widget_class, "flow.frames", NULL, film);
  gtk_widget_class_install_action (widget_class, "flow.film-to", "s", film);
  gtk_widget_class_install_action (widget_class, "flow.stop-film", NULL, film);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, 0, "flow.toggle", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, GDK_SHIFT_MASK,
                                       "flow.play-backwards", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Up, 0, "flow.step", "i", -1);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Down, 0, "flow.step", "i", 1);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Delete, 0, "flow.clear", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (used); i++)
    g_type_ensure (used[i]);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-flow-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, model);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, film);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, status);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, result_buttons);
  gtk_widget_class_bind_template_child (widget_class, QdFlowPane, release_again);
  gtk_widget_class_bind_template_callback (widget_class, pause_if_hidden);
}

static void
qd_flow_pane_init (QdFlowPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_object_set (self->model, "still", !adw_get_enable_animations (GTK_WIDGET (self)), NULL);
  qd_model_view_watch (self, "readings", G_CALLBACK (show_tool));
  qd_model_view_watch (self, "tool", G_CALLBACK (qd_pane_focus_picture));
  qd_model_view_watch (self, "playing", G_CALLBACK (pause_if_hidden));
}
