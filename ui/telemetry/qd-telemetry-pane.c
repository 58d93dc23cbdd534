/* The telemetry pane: a pass replayed into scrolling plots. */

#include "qd-folding-bar.h"
#include "qd-strip-chart.h"
#include "qd-telemetry-model.h"
#include "qd-telemetry-views.h"

#define QD_TYPE_TELEMETRY_PANE (qd_telemetry_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdTelemetryPane, qd_telemetry_pane, QD, TELEMETRY_PANE, QdPane)

struct _QdTelemetryPane
{
  QdPane parent_instance;

  QdPlayer *player;
  QdEventModel *events;
  QdCanvas *canvas;
  GtkListView *parameters, *event_list;
  GtkFilterListModel *found;
  GtkGrid *totals;
  GtkBox *tables;
  GtkWidget *event_note, *events_button, *time, *speed, *files, *bar;
  GBinding *speed_binding;
};

G_DEFINE_FINAL_TYPE (QdTelemetryPane, qd_telemetry_pane, QD_TYPE_PANE)

/* NULL until there is a snapshot. */
static const QdTraces *
get_chart (QdTelemetryPane *self)
{
  const QdSnapshot *snapshot = qd_player_get_snapshot (self->player);

  return snapshot != NULL ? snapshot->traces : NULL;
}

/* FALSE if there is no plot @index. All have the same time axis. */
static gboolean
get_view (QdTelemetryPane *self, guint index, QdView *view)
{
  const QdRect area = qd_canvas_get_area (self->canvas);

  if (get_chart (self) == NULL || index >= get_chart (self)->plots.count)
    return FALSE;
  *view = qd_strip_chart_get_view (get_chart (self), index, &area);
  return TRUE;
}

/* The time under the pointer, or NaN. */
static double
find_cursor (QdTelemetryPane *self)
{
  QdView view;
  double x, y;

  if (!qd_canvas_get_pointer (self->canvas, &x, &y) || !get_view (self, 0, &view)
      || !qd_rect_contains (&view.frame, x, view.frame.y))
    return NAN;
  return MIN (qd_view_from_x (&view, x), get_chart (self)->now);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdTelemetryPane *self = data;
  const QdTraces *chart = get_chart (self);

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
zoom (double factor, double x, double y, gpointer self)
{
  if (qd_player_get_pass (QD_TELEMETRY_PANE (self)->player) != NULL)
    qd_player_zoom (QD_TELEMETRY_PANE (self)->player, factor);
}

static void
fit (gpointer self)
{
  zoom (0, 0, 0, self);
}

static void
pan (double dx, double dy, gpointer data)
{
  QdTelemetryPane *self = data;
  QdView view;

  if (dx != 0 && get_view (self, 0, &view))
    qd_player_seek (self->player, qd_player_get_position (self->player)
                                      - dx * qd_extent_width (&view.extent) / view.frame.width);
}

/* Inside a plot the parameter joins its lines; anywhere else it gets a plot of its own. */
static gboolean
on_drop (QdTelemetryPane *self, const GValue *value, double x, double y)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  guint over = G_MAXUINT;
  QdView view;

  for (guint i = 0; get_view (self, i, &view); i++)
    if (qd_rect_contains (&view.frame, x, y))
      g_ptr_array_find (pass->series, get_chart (self)->plots.series[i], &over);
  return gtk_widget_activate_action (GTK_WIDGET (self), "replay.add-plot", "(uu)",
                                     qd_series_item_get_index (g_value_get_object (value), pass),
                                     over);
}

static void
show_playing (GtkToggleButton *play)
{
  const gboolean is_playing = gtk_toggle_button_get_active (play);

  g_object_set (play, "icon-name",
                is_playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic",
                "tooltip-text", is_playing ? _ ("Pause") : _ ("Play"), NULL);
}

static void
show_violations (QdTelemetryPane *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  const guint64 n_unlogged = pass != NULL ? pass->n_unlogged_events : 0;
  g_autofree char *more = g_strdup_printf (_ ("The log is full. Events left out: %s"),
                                           qd_label_count (n_unlogged).text);
  g_autofree char *label = NULL;
  guint count;

  g_object_get (self->events, "violations", &count, NULL);
  label = g_strdup_printf (_ ("Events (%s)"), qd_label_count (count).text);
  gtk_button_set_label (GTK_BUTTON (self->events_button), count > 0 ? label : _ ("Events"));
  qd_widget_set_css_class (self->events_button, "error", count > 0);
  g_object_set (self->event_note, "label",
                n_unlogged > 0 ? more : _ ("No faults, and no violations to acknowledge."),
                "visible", n_unlogged > 0 || qd_event_model_get_event (self->events, 0) == NULL,
                NULL);
}

static void
on_pass_changed (QdTelemetryPane *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  g_autoptr (GtkStringList) speeds = gtk_string_list_new (NULL);

  qd_event_model_set_pass (self->events, (QdPass *) pass);
  /* Wide enough for the end, so that the slider keeps its length. Punctuation is narrow. */
  gtk_label_set_width_chars (GTK_LABEL (self->time),
                             g_utf8_strlen (qd_pass_label_time (pass, pass->end, TRUE).text, -1) * 9
                                 / 10);

  /* The speeds' units depend on the pass. A new list would select its first item. */
  for (guint i = 0; i < QD_N_SPEEDS; i++)
    gtk_string_list_append (speeds, qd_player_label_speed (self->player, i).text);
  g_clear_pointer (&self->speed_binding, g_binding_unbind);
  gtk_drop_down_set_model (GTK_DROP_DOWN (self->speed), G_LIST_MODEL (speeds));
  self->speed_binding = g_object_bind_property (self->player, "speed", self->speed, "selected",
                                                G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

static void
plot_first_match (QdTelemetryPane *self)
{
  g_signal_emit_by_name (self->parameters, "activate", 0);
}

static void
on_mapped (QdTelemetryPane *self)
{
  g_object_set (self->player, "shown", gtk_widget_get_mapped (GTK_WIDGET (self->canvas)), NULL);
}

static void
save_view (QdPane *pane, QdJson *json)
{
  qd_player_save (QD_TELEMETRY_PANE (pane)->player, json);
  qd_event_model_save (QD_TELEMETRY_PANE (pane)->events, json);
}

static void
restore_view (QdPane *pane, const QdPaneState *state)
{
  qd_player_restore (QD_TELEMETRY_PANE (pane)->player, state->view);
  qd_event_model_restore (QD_TELEMETRY_PANE (pane)->events, state->view);
}

static void
qd_telemetry_pane_class_init (QdTelemetryPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  QD_PANE_CLASS (klass)->save_view = save_view;
  QD_PANE_CLASS (klass)->restore_view = restore_view;
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, 0, "replay.play", NULL);

  g_type_ensure (QD_TYPE_TELEMETRY_MODEL);
  g_type_ensure (QD_TYPE_PLAYER);
  g_type_ensure (QD_TYPE_EVENT_MODEL);
  g_type_ensure (QD_TYPE_SERIES_ITEM);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-telemetry-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, player);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, events);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, canvas);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, parameters);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, found);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, event_list);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, event_note);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, events_button);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, totals);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, tables);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, time);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, speed);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, files);
  gtk_widget_class_bind_template_child (widget_class, QdTelemetryPane, bar);
  gtk_widget_class_bind_template_callback (widget_class, on_drop);
  gtk_widget_class_bind_template_callback (widget_class, on_mapped);
  gtk_widget_class_bind_template_callback (widget_class, on_pass_changed);
  gtk_widget_class_bind_template_callback (widget_class, plot_first_match);
  gtk_widget_class_bind_template_callback (widget_class, qd_canvas_redraw);
  gtk_widget_class_bind_template_callback (widget_class, show_playing);
  gtk_widget_class_bind_template_callback (widget_class, show_violations);
}

static void
qd_telemetry_pane_init (QdTelemetryPane *self)
{
  static const QdCanvasDelegate plots = { draw,       describe_point, .zoom = zoom,
                                          .pan = pan, .fit = fit,     .follows_pointer = TRUE };
  g_autoptr (GMenuModel) menu = NULL;

  gtk_widget_init_template (GTK_WIDGET (self));
  qd_player_follow (self->player, qd_pane_get_model (QD_PANE (self)));
  qd_folding_bar_set_layout (self->bar);
  qd_canvas_set_delegate (self->canvas, &plots, self);
  qd_parameter_list_fill (self->parameters, self->found, self->player);
  qd_event_list_fill (self->event_list, self->events, self->player);
  qd_link_panel_fill (self->totals, self->tables, self->player);
  menu = qd_telemetry_add_actions (QD_PANE (self), self->player, self->events);
  gtk_menu_button_set_menu_model (GTK_MENU_BUTTON (self->files), menu);
}
