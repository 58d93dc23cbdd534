#include "qd-player.h"

#include "qd-measure.h"
#include "qd-tasks.h"
#include "qd-telemetry.h"

#define FRAME_MS 33
#define COUNTS_MS 140
/* A seek that takes longer than this shows its lines as they grow. */
#define SLOW_SEEK_MS 300
/* At first, the plots take about this long to scroll by. */
#define SCROLL_SECONDS 40
#define MAX_ZOOM 1e4
#define USUAL_SPAN_BYTES 4e6
/* The plots leave this part of their width free ahead of the position. */
#define LEAD 0.02
#define FLAT_OUT (QD_N_SPEEDS - 1)

static const double speeds[QD_N_SPEEDS] = { 0.1, 1, 3, 10, 30, 100, 300, 1e3, 1e4, 1e30 };

struct _QdPlayer
{
  GObject parent_instance;

  QdModel *model;
  gulong plot_handler;
  QdPlots plots; /* the replay holds their pass */
  QdReplay *replay;
  QdSnapshot *snapshot;
  double span, applied_speed;
  guint speed;
  guint tick_id; /* while the pane is shown */
  gboolean is_playing, is_looping, has_failed;
  gboolean was_started_by_user; /* then it comes before measuring the speedup */
  gboolean marks_busy;
  gboolean has_new_counts;
  double charted_ms, counted_ms;
};

enum
{
  PROP_PLAYING = 1,
  PROP_LOOPING,
  PROP_SPEED,
  PROP_FRACTION,
  PROP_TIME,
  PROP_OVERLAID,
  PROP_CAN_OVERLAY,
  PROP_SHOWN,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (QdPlayer, qd_player, G_TYPE_OBJECT)

/* The replay and a measurement of the speedup would slow each other, so one of them waits. */
static void
apply_speed (QdPlayer *self)
{
  const gboolean moves = self->is_playing && self->tick_id != 0;
  const gboolean has_priority = moves && self->was_started_by_user;
  const double speed =
      has_priority || (moves && !qd_measure_needs_all_cores ()) ? speeds[self->speed] : 0;

  if (has_priority != self->marks_busy)
    (has_priority ? qd_tasks_mark_busy : qd_tasks_unmark_busy) ();
  self->marks_busy = has_priority;
  if (self->replay != NULL && speed != self->applied_speed)
    qd_replay_set_speed (self->replay, self->applied_speed = speed);
}

static void
set_playing (QdPlayer *self, gboolean is_playing)
{
  if (self->is_playing == is_playing)
    return;

  if (is_playing && self->replay != NULL && qd_player_get_position (self) >= self->plots.pass->end)
    qd_player_seek (self, self->plots.pass->start);
  self->is_playing = is_playing;
  apply_speed (self);
  g_object_notify (G_OBJECT (self), "playing");
}

static void
update_chart (QdPlayer *self)
{
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  self->snapshot = qd_replay_take_snapshot (self->replay);
  self->snapshot->traces->end += LEAD * self->span;
  self->has_new_counts = TRUE;
  g_object_notify (G_OBJECT (self), "fraction");
  g_object_notify (G_OBJECT (self), "time");
  g_signal_emit_by_name (self, "chart-changed");
}

static gboolean
tick (gpointer data)
{
  QdPlayer *self = data;
  QdReplayStatus status;

  if (self->replay == NULL || self->has_failed)
    return G_SOURCE_CONTINUE;

  apply_speed (self);
  status = qd_replay_get_status (self->replay);
  if (status.error != NULL)
    {
      self->has_failed = TRUE;
      set_playing (self, FALSE);
      qd_model_set_error (self->model, status.error->message);
      return G_SOURCE_CONTINUE;
    }
  if ((!status.is_seeking || qd_now_ms () - self->charted_ms > SLOW_SEEK_MS)
      && (self->snapshot == NULL || status.serial != self->snapshot->status.serial
          || status.position != self->snapshot->status.position))
    update_chart (self);
  if (status.is_seeking)
    return G_SOURCE_CONTINUE;

  self->charted_ms = qd_now_ms ();
  if (self->has_new_counts && self->charted_ms - self->counted_ms >= COUNTS_MS)
    {
      self->has_new_counts = FALSE;
      self->counted_ms = self->charted_ms;
      g_signal_emit_by_name (self, "counts-changed");
    }
  if (self->is_playing && status.position >= self->plots.pass->end)
    {
      if (self->is_looping && self->speed != FLAT_OUT)
        qd_player_seek (self, self->plots.pass->start);
      else
        set_playing (self, FALSE);
    }
  return G_SOURCE_CONTINUE;
}

/* The model's setting follows, because an export draws what is plotted. */
static void
announce_plots (QdPlayer *self)
{
  g_autofree char *list = qd_plots_format (&self->plots);

  g_signal_handler_block (self->model, self->plot_handler);
  g_object_set (self->model, "plot", self->plots.count > 0 ? list : NULL, NULL);
  g_signal_handler_unblock (self->model, self->plot_handler);
  qd_replay_set_view (self->replay, &self->plots, self->span);
  g_object_notify (G_OBJECT (self), "overlaid");
  g_object_notify (G_OBJECT (self), "can-overlay");
  g_signal_emit_by_name (self, "plots-changed");
}

/* A workspace brings its own plots. */
static void
on_plot_setting (QdPlayer *self)
{
  const QdTelemetryParams *params = qd_model_get_params (self->model);
  QdPlots plots;

  if (self->replay == NULL || params->output.plot == NULL)
    return;
  if (qd_plots_parse (&plots, self->plots.pass, params->output.plot, NULL))
    self->plots = plots;
  announce_plots (self);
}

/* A span that shows a good part of the pass, but is quickly decoded again after a seek. */
static double
suggest_span (const QdPass *pass)
{
  return (pass->end - pass->start) * MIN (0.4, USUAL_SPAN_BYTES / pass->capture->size);
}

static guint
choose_speed (double span)
{
  guint speed = 1;

  while (speed + 1 < FLAT_OUT && sqrt (speeds[speed] * speeds[speed + 1]) < span / SCROLL_SECONDS)
    speed++;
  return speed;
}

/* A new file starts to play. Otherwise the plots and the position are kept where they can be. */
static void
on_scene (QdPlayer *self)
{
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdPass *pass = scene->result, *old = scene->is_new_file ? NULL : self->plots.pass;
  const gboolean carries_on = old != NULL && old->start == pass->start && old->end == pass->end;
  const gboolean has_new_axis = old != NULL && qd_pass_get_axis (old) != qd_pass_get_axis (pass)
                                && old->capture == pass->capture;
  const double span = carries_on ? self->span : suggest_span (pass);
  const double position = carries_on ? qd_player_get_position (self) : pass->start + span;
  g_autofree char *names = qd_plots_format (&self->plots);
  QdTarget target = scene->target;

  if (!(carries_on || has_new_axis) || !qd_plots_parse (&self->plots, pass, names, NULL))
    qd_plots_parse (&self->plots, pass, NULL, NULL);
  self->span = span;
  self->has_failed = FALSE;
  self->applied_speed = 0;
  self->charted_ms = qd_now_ms ();
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  /* A core stays free for the window, and the replay's short steps cannot keep many busy. */
  target.threads = CLAMP (qd_target_get_threads (&target) - 1, 1, 4);
  self->replay = qd_replay_new (&self->plots, &target, position, span);

  g_signal_emit_by_name (self, "pass-changed");
  announce_plots (self);
  if (!carries_on)
    g_object_set (self, "speed", choose_speed (span), "playing", TRUE, NULL);
  self->was_started_by_user = FALSE;
  apply_speed (self);
}

void
qd_player_follow (QdPlayer *self, QdModel *model)
{
  self->model = model;
  self->plot_handler = g_signal_connect_object (model, "notify::plot", G_CALLBACK (on_plot_setting),
                                                self, G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "notify::scene", G_CALLBACK (on_scene), self, G_CONNECT_SWAPPED);
}

QdModel *
qd_player_get_model (QdPlayer *self)
{
  return self->model;
}

const QdPass *
qd_player_get_pass (QdPlayer *self)
{
  return self->plots.pass;
}

QdSnapshot *
qd_player_get_snapshot (QdPlayer *self)
{
  return self->snapshot;
}

double
qd_player_get_position (QdPlayer *self)
{
  return qd_replay_get_status (self->replay).position;
}

void
qd_player_seek (QdPlayer *self, double position)
{
  qd_replay_seek (self->replay, position);
}

void
qd_player_zoom (QdPlayer *self, double factor)
{
  const QdPass *pass = self->plots.pass;
  const double span = factor > 0 ? self->span / factor : suggest_span (pass);

  self->span = CLAMP (span, suggest_span (pass) / MAX_ZOOM, pass->end - pass->start);
  qd_replay_set_view (self->replay, &self->plots, self->span);
}

QdLabel
qd_player_label_speed (QdPlayer *self, guint index)
{
  const gboolean counts_packets = self->plots.pass->time_base == QD_TIME_PACKETS;
  QdLabel label;

  if (index == FLAT_OUT)
    g_strlcpy (label.text, _ ("Flat out"), sizeof label.text);
  else
    g_snprintf (label.text, sizeof label.text, counts_packets ? _ ("%s pkt/s") : _ ("%s×"),
                qd_label_number (speeds[index], 5).text);
  return label;
}

gboolean
qd_player_is_plotted (QdPlayer *self, const QdSeries *series)
{
  return qd_plots_find (&self->plots, series) < self->plots.count;
}

static gboolean
is_overlaid (QdPlayer *self)
{
  for (guint i = 1; i < self->plots.count; i++)
    if (!self->plots.is_overlaid[i])
      return FALSE;
  return self->plots.count > 1;
}

static void
set_plotted (QdPlayer *self, const QdSeries *series, gboolean is_plotted)
{
  QdPlots *plots = &self->plots;

  if (series == NULL || is_plotted == qd_player_is_plotted (self, series))
    return;
  if (is_plotted)
    qd_plots_add (plots, series, is_overlaid (self) ? plots->series[plots->count - 1] : NULL);
  else
    qd_plots_remove (plots, series);
  announce_plots (self);
}

/* NULL unless there is such a series, and it can be plotted. */
static const QdSeries *
find_series (const QdPass *pass, guint index)
{
  return pass != NULL && index < pass->series->len
                 && qd_series_can_be_plotted (pass->series->pdata[index])
             ? pass->series->pdata[index]
             : NULL;
}

static void
plot (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gboolean is_plotted;
  guint index;

  g_variant_get (parameter, "(ub)", &index, &is_plotted);
  set_plotted (self, find_series (qd_player_get_pass (self), index), is_plotted);
}

static void
add_plot (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdPlots *plots = &QD_PLAYER (self)->plots;
  guint index, over;

  g_variant_get (parameter, "(uu)", &index, &over);
  if (index == over || find_series (plots->pass, index) == NULL)
    return;
  qd_plots_add (plots, find_series (plots->pass, index), find_series (plots->pass, over));
  announce_plots (self);
}

static void
step (GSimpleAction *action, GVariant *forwards, gpointer self)
{
  set_playing (self, FALSE);
  if (QD_PLAYER (self)->replay != NULL)
    qd_replay_step (QD_PLAYER (self)->replay, g_variant_get_boolean (forwards));
}

static void
seek (GSimpleAction *action, GVariant *position, gpointer self)
{
  if (QD_PLAYER (self)->replay != NULL && isfinite (g_variant_get_double (position)))
    qd_player_seek (self, g_variant_get_double (position));
}

static void
go_to_event (GSimpleAction *action, GVariant *index, gpointer self)
{
  const QdPass *pass = qd_player_get_pass (self);
  const QdEvent *event;

  if (pass == NULL || g_variant_get_uint32 (index) >= pass->events->len)
    return;
  event = &g_array_index (pass->events, QdEvent, g_variant_get_uint32 (index));
  set_playing (self, FALSE);
  qd_player_seek (self, qd_pass_get_position (pass, event->moment));
  for (guint i = 0; i < pass->series->len && event->kind == QD_EVENT_VIOLATION; i++)
    if (qd_pass_get_series (pass, i)->apid == event->source
        && qd_pass_get_series (pass, i)->parameter == event->parameter)
      set_plotted (self, find_series (pass, i), TRUE);
}

void
qd_player_add_actions (QdPlayer *self, GActionMap *map)
{
  static const char *const toggles[][2] = { { "play", "playing" },
                                            { "loop", "looping" },
                                            { "overlay", "overlaid" } };
  static const GActionEntry entries[] = {
    { "step", step, "b" },
    { "seek", seek, "d" },
    { "go-to-event", go_to_event, "u" },
    { "plot", plot, "(ub)" },
    { "add-plot", add_plot, "(uu)" },
  };

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  for (gsize i = 0; i < G_N_ELEMENTS (toggles); i++)
    {
      g_autoptr (GPropertyAction) action =
          g_property_action_new (toggles[i][0], self, toggles[i][1]);

      g_action_map_add_action (map, G_ACTION (action));
    }
}

void
qd_player_save (QdPlayer *self, QdJson *json)
{
  qd_json_add_double (json, "position", qd_player_get_position (self));
  qd_json_add_double (json, "span", self->span);
  qd_json_add_boolean (json, "playing", self->is_playing);
  qd_json_add_boolean (json, "looping", self->is_looping);
  qd_json_add_double (json, "speed", speeds[self->speed]);
  qd_json_add_boolean (json, "has_plots", self->plots.count > 0);
}

void
qd_player_restore (QdPlayer *self, JsonNode *view)
{
  const double position =
      qd_json_get_number (qd_json_get (view, "position"), qd_player_get_position (self));

  if (qd_json_get_number (qd_json_get (view, "has_plots"), 1) == 0)
    self->plots.count = 0;
  for (guint i = 0; i < QD_N_SPEEDS; i++)
    if (fabs (qd_json_get_number (qd_json_get (view, "speed"), 0) / speeds[i] - 1) < 1e-6)
      g_object_set (self, "speed", i, NULL);
  g_object_set (self, "playing", qd_json_get_number (qd_json_get (view, "playing"), 1) != 0,
                "looping", qd_json_get_number (qd_json_get (view, "looping"), 1) != 0, NULL);
  self->span = qd_json_get_number (qd_json_get (view, "span"), self->span);
  qd_player_zoom (self, 1);
  announce_plots (self);
  qd_player_seek (self, position);
  self->was_started_by_user = FALSE;
  apply_speed (self);
}

static void
qd_player_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);
  const QdPass *pass = self->snapshot != NULL ? self->plots.pass : NULL;
  const double position = pass != NULL ? self->snapshot->status.position : 0;

  if (id == PROP_SPEED)
    g_value_set_uint (value, self->speed);
  else if (id == PROP_FRACTION)
    g_value_set_double (value,
                        pass != NULL ? (position - pass->start) / (pass->end - pass->start) : 0);
  else if (id == PROP_TIME)
    g_value_set_string (value, pass != NULL ? qd_pass_label_time (pass, position, TRUE).text : "");
  else if (id == PROP_OVERLAID)
    g_value_set_boolean (value, is_overlaid (self));
  else if (id == PROP_CAN_OVERLAY)
    g_value_set_boolean (value, self->plots.count > 1);
  else
    g_value_set_boolean (value, id == PROP_PLAYING ? self->is_playing : self->is_looping);
}

static void
qd_player_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);
  const QdPass *pass = self->plots.pass;
  const gboolean is_on = G_VALUE_HOLDS_BOOLEAN (value) && g_value_get_boolean (value);

  if (id == PROP_PLAYING)
    {
      self->was_started_by_user |= is_on && !self->is_playing;
      set_playing (self, is_on);
    }
  else if (id == PROP_LOOPING)
    self->is_looping = is_on;
  else if (id == PROP_SPEED)
    {
      self->was_started_by_user |= g_value_get_uint (value) != self->speed;
      self->speed = g_value_get_uint (value);
    }
  else if (id == PROP_FRACTION && pass != NULL)
    qd_player_seek (self, pass->start + g_value_get_double (value) * (pass->end - pass->start));
  else if (id == PROP_OVERLAID && pass != NULL && is_on != is_overlaid (self))
    {
      for (guint i = 1; i < self->plots.count; i++)
        self->plots.is_overlaid[i] = is_on;
      announce_plots (self);
    }
  else if (id == PROP_SHOWN)
    {
      g_clear_handle_id (&self->tick_id, g_source_remove);
      /* Below drawing, so that slow frames never starve the rest of the window. */
      if (is_on)
        self->tick_id = g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, FRAME_MS, tick, self, NULL);
    }
  apply_speed (self);
}

static void
qd_player_finalize (GObject *object)
{
  QdPlayer *self = QD_PLAYER (object);

  g_clear_handle_id (&self->tick_id, g_source_remove);
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  apply_speed (self); /* lets measurements go on */

  G_OBJECT_CLASS (qd_player_parent_class)->finalize (object);
}

static void
qd_player_class_init (QdPlayerClass *klass)
{
  static const char *const signals[] = { "pass-changed", "plots-changed", "chart-changed",
                                         "counts-changed" };
  static GParamSpec *specs[N_PROPS];
  const GParamFlags explicit = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = qd_player_get_property;
  object_class->set_property = qd_player_set_property;
  object_class->finalize = qd_player_finalize;

  specs[PROP_PLAYING] = g_param_spec_boolean ("playing", NULL, NULL, FALSE, explicit);
  specs[PROP_LOOPING] = g_param_spec_boolean ("looping", NULL, NULL, TRUE, G_PARAM_READWRITE);
  specs[PROP_SPEED] = g_param_spec_uint ("speed", NULL, NULL, 0, FLAT_OUT, 0, G_PARAM_READWRITE);
  specs[PROP_FRACTION] = g_param_spec_double ("fraction", NULL, NULL, 0, 1, 0, explicit);
  specs[PROP_TIME] = g_param_spec_string ("time", NULL, NULL, "", G_PARAM_READABLE);
  specs[PROP_OVERLAID] = g_param_spec_boolean ("overlaid", NULL, NULL, FALSE, explicit);
  specs[PROP_CAN_OVERLAY] = g_param_spec_boolean ("can-overlay", NULL, NULL, 0, G_PARAM_READABLE);
  specs[PROP_SHOWN] = g_param_spec_boolean ("shown", NULL, NULL, FALSE, G_PARAM_WRITABLE);
  g_object_class_install_properties (object_class, N_PROPS, specs);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], QD_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                  0);
}

static void
qd_player_init (QdPlayer *self)
{
  self->is_looping = TRUE;
}
