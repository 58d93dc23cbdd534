/* A pass replayed into scrolling plots. */

#include "qd-file.h"
#include "qd-strip-chart.h"
#include "qd-telemetry-widgets.h"
#include "qd-telemetry.h"

#define DICTIONARY_EXTENSIONS ".xml .xtce .csv"

static const char *const link_settings[] = { "input",         "frame-type",    "frame-length",
                                             "scid",          "randomizer",    "rs-interleave",
                                             "insert-zone",   "rs-basis",      "header-check",
                                             "control-field", "ocf-channels",  "packet-channels",
                                             "crc",           "frame-time",    "frame-time-offset",
                                             "bit-rate",      "packet-prefix", "time-axis" };
static const char *const packet_settings[] = { "apid",           "every-apid",     "container",
                                               "encoding",       "packet-crc",     "segments",
                                               "segment-header", "keep-duplicates" };

#define QD_TYPE_TELEMETRY_PANE (qd_telemetry_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdTelemetryPane, qd_telemetry_pane, QD, TELEMETRY_PANE, QdPane)

struct _QdTelemetryPane
{
  QdPane parent_instance;

  QdPlayer *player;
  QdCanvas *canvas;
  QdParameterList *parameters;
  GtkToggleButton *events_button;
  QdControl *controls[G_N_ELEMENTS (link_settings)];

  char *opening_capture;        /* the last one asked for */
  char *waiting_dictionary;     /* opened before any capture */
  gboolean inherits_dictionary; /* the capture being opened is tried with the last one's */
};

G_DEFINE_FINAL_TYPE (QdTelemetryPane, qd_telemetry_pane, QD_TYPE_PANE)

static QdModel *
get_model (QdTelemetryPane *self)
{
  return qd_pane_get_model (QD_PANE (self));
}

/* The view of the first plot, which has the time axis of all; FALSE if there is none. */
static gboolean
get_time_view (QdTelemetryPane *self, QdView *view)
{
  const QdTraces *chart = qd_player_get_chart (self->player);
  const QdRect area = qd_canvas_get_area (self->canvas);

  if (chart == NULL || chart->plots.count == 0)
    return FALSE;
  *view = qd_strip_chart_get_view (chart, 0, &area);
  return TRUE;
}

/* The time under the pointer, or NaN. */
static double
find_cursor (QdTelemetryPane *self)
{
  QdView view;
  double x, y;

  if (!qd_canvas_get_pointer (self->canvas, &x, &y) || !get_time_view (self, &view)
      || !qd_rect_contains (&view.frame, x, view.frame.y))
    return NAN;
  return MIN (qd_view_from_x (&view, x), qd_player_get_chart (self->player)->now);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdTelemetryPane *self = data;
  const QdTraces *chart = qd_player_get_chart (self->player);

  if (chart == NULL)
    return;

  qd_strip_chart_draw (chart, cr, area, theme, find_cursor (self));
  if (chart->plots.count == 0)
    {
      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr,
                     chart->plots.pass->series->len > 0
                         ? _ ("Tick a parameter in the list, or drag it here.")
                     : chart->plots.pass->counts.packets > 0
                         ? _ ("The dictionary gives no values for this capture.")
                         : _ ("No packets were found in this capture."),
                     QD_TEXT_TITLE, area->width / 2, area->height / 2, 0.5, 0.5);
    }
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdTelemetryPane *self = data;
  const double cursor = find_cursor (self);

  return isnan (cursor)
             ? NULL
             : g_strdup (qd_pass_label_time (qd_player_get_pass (self->player), cursor, TRUE).text);
}

static void
zoom (double factor, double x, double y, gpointer data)
{
  qd_player_zoom (QD_TELEMETRY_PANE (data)->player, factor);
}

static void
fit (gpointer data)
{
  qd_player_fit (QD_TELEMETRY_PANE (data)->player);
}

static void
pan (double dx, double dy, gpointer data)
{
  QdTelemetryPane *self = data;
  QdView view;

  if (dx != 0 && get_time_view (self, &view))
    qd_player_seek (self->player, qd_player_get_position (self->player)
                                      - dx * qd_extent_width (&view.extent) / view.frame.width);
}

/* Inside a plot the parameter joins its lines; anywhere else it gets a plot of its own. */
static gboolean
on_drop (QdTelemetryPane *self, const GValue *value, double x, double y)
{
  const QdTraces *chart = qd_player_get_chart (self->player);
  const QdRect area = qd_canvas_get_area (self->canvas);
  const QdSeries *series = chart != NULL ? qd_pass_find_series (
                               chart->plots.pass,
                               gtk_string_object_get_string (g_value_get_object (value)), NULL)
                                         : NULL,
                 *over = NULL;

  for (guint i = 0; series != NULL && i < chart->plots.count; i++)
    {
      const QdView view = qd_strip_chart_get_view (chart, i, &area);

      if (qd_rect_contains (&view.frame, x, y))
        over = chart->plots.series[i];
    }
  if (series != NULL)
    qd_player_add_plot (self->player, series, over);
  return series != NULL;
}

static void
show_violations (QdTelemetryPane *self)
{
  const guint count = qd_player_count_violations (self->player);
  g_autofree char *label = count > 0
                               ? g_strdup_printf (_ ("Events (%s)"), qd_label_count (count).text)
                               : g_strdup (_ ("Events"));

  gtk_button_set_label (GTK_BUTTON (self->events_button), label);
  qd_widget_set_css_class (self->events_button, "error", count > 0);
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdPass *pass = scene->result;
  g_autofree char *link = qd_link_describe (&pass->capture->link);
  GString *text = g_string_new (link);

  for (guint i = 0; i < pass->notes->len; i++)
    g_string_append_printf (text, "\n%s", (const char *) pass->notes->pdata[i]);
  if (!qd_capture_has_dictionary (pass->capture))
    g_string_append_printf (text, "\n%s", _ ("Open a dictionary to see what the packets hold."));
  return g_string_free (text, FALSE);
}

static void
show_detected_settings (QdTelemetryPane *self, const QdPass *pass)
{
  const QdLink *link = &pass->capture->link;
  const QdTelemetryParams detected = { { *link }, .pass.time_axis = qd_pass_get_axis (pass) };

  for (gsize i = 0; i < G_N_ELEMENTS (link_settings); i++)
    {
      const QdParamSpec *spec = qd_params_find (qd_telemetry_workload.params, link_settings[i]);
      g_autofree char *text = qd_param_format (spec, &detected);

      qd_control_set_automatic (self->controls[i],
                                link->input != QD_INPUT_PACKETS
                                        || qd_text_is_one_of (spec->name, "input time-axis")
                                    ? text
                                    : NULL);
    }
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (pane);
  QdPass *pass = scene->result;

  show_detected_settings (self, pass);
  qd_player_set_pass (self->player, pass, &scene->target, is_new_file);

  show_violations (self);
  if (is_new_file)
    gtk_toggle_button_set_active (self->events_button, pass->events->len > 0);

  /* The dictionary was another spacecraft's. */
  if (is_new_file && self->inherits_dictionary && pass->series->len == 0)
    {
      self->inherits_dictionary = FALSE;
      qd_model_open (get_model (self), (const char *[]){ pass->capture->path, NULL });
    }
}

static const QdCapture *
get_own_capture (QdTelemetryPane *self)
{
  const QdScene *scene = qd_model_get_scene (get_model (self));

  return scene != NULL && !scene->is_example ? scene->source : NULL;
}

static void
open_dictionary (QdTelemetryPane *self, const char *path)
{
  const QdCapture *capture = get_own_capture (self);
  const char *partner = capture != NULL ? capture->path : NULL;

  if (self->opening_capture != NULL && qd_model_is_busy (get_model (self)))
    partner = self->opening_capture;
  if (partner == NULL)
    self->waiting_dictionary = g_strdup (path);
  qd_model_open (get_model (self), partner != NULL ? (const char *[]){ partner, path, NULL }
                                                   : (const char *[]){ path, NULL });
}

static void
open_capture (QdTelemetryPane *self, const char *path, const char *dictionary)
{
  const QdCapture *capture = get_own_capture (self);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) paths = NULL;

  g_strv_builder_add_many (builder, path, dictionary, NULL);
  if (dictionary == NULL && capture != NULL)
    {
      g_strv_builder_addv (builder, (const char **) capture->dictionary_paths);
      self->inherits_dictionary = qd_capture_has_dictionary (capture);
    }
  paths = g_strv_builder_end (builder);
  g_free (self->opening_capture);
  self->opening_capture = g_strdup (path);
  qd_model_open (get_model (self), (const char *const *) paths);
}

/* A capture and its dictionary may come one after the other, in either order. The main thread reads
 * no files, so here they are told apart by name. */
static void
open_files (QdPane *pane, const char *const *paths)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (pane);
  g_autofree char *waiting = g_steal_pointer (&self->waiting_dictionary);

  self->inherits_dictionary = FALSE;
  if (paths[1] != NULL)
    {
      g_clear_pointer (&self->opening_capture, g_free);
      qd_model_open (get_model (self), paths);
    }
  else if (qd_file_has_extension (paths[0], QD_PRESET_EXTENSION) && get_own_capture (self) != NULL)
    qd_telemetry_apply_preset (pane, paths[0]);
  else if (qd_file_has_extension (paths[0], DICTIONARY_EXTENSIONS))
    open_dictionary (self, paths[0]);
  else
    open_capture (self, paths[0], waiting);
}

/* An export draws what is plotted. */
static void
on_plots_changed (QdTelemetryPane *self)
{
  g_autofree char *list = qd_plots_format (qd_player_get_plots (self->player));

  qd_model_set_param (get_model (self), "plot", *list != '\0' ? list : NULL, NULL);
}

/* A workspace brings its own plots. */
static void
params_changed (QdPane *pane)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (pane);
  const char *wanted =
      ((const QdTelemetryParams *) qd_model_get_params (get_model (self)))->output.plot;
  g_autofree char *shown = qd_plots_format (qd_player_get_plots (self->player));

  if (wanted != NULL && !g_str_equal (wanted, shown) && !qd_player_set_plots (self->player, wanted))
    on_plots_changed (self);
}

static void
save_view (QdPane *pane, QdJson *json)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (pane);

  qd_player_save (self->player, json);
  qd_parameter_list_save (self->parameters, json);
  qd_json_add_boolean (json, "shows_events", gtk_toggle_button_get_active (self->events_button));
}

static void
restore_view (QdPane *pane, const QdPaneState *state)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (pane);
  JsonNode *shows_events = qd_json_get (state->view, "shows_events");

  qd_player_restore (self->player, state->view);
  qd_parameter_list_restore (self->parameters, state->view);
  if (shows_events != NULL)
    gtk_toggle_button_set_active (self->events_button, qd_json_get_number (shows_events, 0) != 0);
}

static void
play (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gboolean is_playing;

  g_object_get (QD_TELEMETRY_PANE (widget)->player, "playing", &is_playing, NULL);
  g_object_set (QD_TELEMETRY_PANE (widget)->player, "playing", !is_playing, NULL);
}

static void
on_failed (QdTelemetryPane *self, const char *message)
{
  qd_model_set_error (get_model (self), message);
}

static void
on_state_changed (QdTelemetryPane *self)
{
  if (!qd_model_is_busy (get_model (self)))
    g_clear_pointer (&self->opening_capture, g_free);
}

static GtkWidget *
make_canvas (QdTelemetryPane *self)
{
  static const QdCanvasDelegate plots = { draw,       describe_point, .zoom = zoom,
                                          .pan = pan, .fit = fit,     .follows_pointer = TRUE };
  GtkDropTarget *target = gtk_drop_target_new (GTK_TYPE_STRING_OBJECT, GDK_ACTION_COPY);

  self->canvas = qd_canvas_new (_ ("Plots of the chosen parameters against time"), &plots, self);
  gtk_widget_set_name (GTK_WIDGET (self->canvas), "picture");
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->canvas), GTK_EVENT_CONTROLLER (target));
  return qd_magnifier_new (GTK_WIDGET (self->canvas));
}

static GtkWidget *
make_content (QdTelemetryPane *self)
{
  GtkBox *content = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0)),
         *top = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  QdTransportBar *bar = QD_TRANSPORT_BAR (qd_transport_bar_new (self->player));
  GtkWidget *log[] = { gtk_separator_new (GTK_ORIENTATION_VERTICAL),
                       qd_event_list_new (self->player) };

  self->events_button =
      g_object_new (GTK_TYPE_TOGGLE_BUTTON, "name", "show-events", "label", _ ("Events"),
                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                    _ ("The log, and the number of violations to acknowledge"), NULL);
  qd_transport_bar_append (bar, GTK_WIDGET (self->events_button));
  qd_transport_bar_append (bar, qd_telemetry_files_button_new (QD_PANE (self)));
  gtk_box_append (top, make_canvas (self));
  for (gsize i = 0; i < G_N_ELEMENTS (log); i++)
    {
      gtk_box_append (top, log[i]);
      g_object_bind_property (self->events_button, "active", log[i], "visible",
                              G_BINDING_SYNC_CREATE);
    }
  gtk_box_append (content, GTK_WIDGET (top));
  gtk_box_append (content, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (content, GTK_WIDGET (bar));
  return GTK_WIDGET (content);
}

static void
qd_telemetry_pane_constructed (GObject *object)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (object);
  QdPane *pane = QD_PANE (object);
  GtkListBox *settings;

  G_OBJECT_CLASS (qd_telemetry_pane_parent_class)->constructed (object);

  qd_pane_set_content (pane, make_content (self));
  self->parameters = QD_PARAMETER_LIST (qd_parameter_list_new (self->player));
  qd_pane_add_card (pane, _ ("Parameters"), GTK_WIDGET (self->parameters));
  qd_pane_add_card (pane, _ ("Link"), qd_link_panel_new (self->player));
  settings = qd_pane_add_group (pane, _ ("Link Settings"), TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (link_settings); i++)
    self->controls[i] = qd_pane_add_control (pane, settings, link_settings[i]);
  settings = qd_pane_add_group (pane, _ ("Packet Settings"), TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (packet_settings); i++)
    qd_pane_add_control (pane, settings, packet_settings[i]);

  g_signal_connect_object (self->player, "chart-changed", G_CALLBACK (qd_canvas_redraw),
                           self->canvas, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->player, "plots-changed", G_CALLBACK (on_plots_changed), self);
  g_signal_connect_swapped (self->player, "acknowledged", G_CALLBACK (show_violations), self);
  g_signal_connect_swapped (self->player, "failed", G_CALLBACK (on_failed), self);
  g_signal_connect_swapped (get_model (self), "state-changed", G_CALLBACK (on_state_changed), self);
}

static void
qd_telemetry_pane_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_telemetry_pane_parent_class)->map (widget);

  qd_player_set_shown (QD_TELEMETRY_PANE (widget)->player, TRUE);
}

static void
qd_telemetry_pane_unmap (GtkWidget *widget)
{
  qd_player_set_shown (QD_TELEMETRY_PANE (widget)->player, FALSE);

  GTK_WIDGET_CLASS (qd_telemetry_pane_parent_class)->unmap (widget);
}

static void
qd_telemetry_pane_finalize (GObject *object)
{
  QdTelemetryPane *self = QD_TELEMETRY_PANE (object);

  g_object_unref (self->player);
  g_free (self->opening_capture);
  g_free (self->waiting_dictionary);

  G_OBJECT_CLASS (qd_telemetry_pane_parent_class)->finalize (object);
}

static void
qd_telemetry_pane_class_init (QdTelemetryPaneClass *klass)
{
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_telemetry_pane_constructed;
  G_OBJECT_CLASS (klass)->finalize = qd_telemetry_pane_finalize;
  GTK_WIDGET_CLASS (klass)->map = qd_telemetry_pane_map;
  GTK_WIDGET_CLASS (klass)->unmap = qd_telemetry_pane_unmap;
  pane_class->workload = &qd_telemetry_workload;
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
  pane_class->open = open_files;
  pane_class->save_view = save_view;
  pane_class->restore_view = restore_view;

  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "replay.play", NULL, play);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_space, 0, "replay.play",
                                       NULL);
}

static void
qd_telemetry_pane_init (QdTelemetryPane *self)
{
  self->player = qd_player_new ();
}
