#include "qd-player.h"

#include "qd-model.h"

#define FRAME_MS 33
#define VALUES_MS 140
/* A seek that takes longer than this shows its lines as they grow. */
#define PATIENCE_MS 300

/* At first, the plots take about this long to scroll by. */
#define SCROLL_SECONDS 40
#define MAX_ZOOM 1e4
#define SUGGESTED_SPAN_BYTES 4e6
/* The plots leave this part of their width free ahead of the position. */
#define LEAD 0.02

#define FLAT_OUT (QD_N_SPEEDS - 1)

const double qd_player_speeds[QD_N_SPEEDS] = { 0.1, 1,   3,   10,  30,
                                               100, 300, 1e3, 1e4, [FLAT_OUT] = 1e30 };

struct _QdPlayer
{
  GObject parent_instance;

  QdPass *pass;
  QdReplay *replay;
  QdPlots plots;
  double span;
  guint speed;
  gboolean is_playing, is_looping, has_failed;

  gboolean is_driven; /* the user set the replay going, so it comes before measuring the speedup */
  gboolean holds_measurements;
  double applied_speed;
  guint8 *is_acknowledged; /* for each event */
  guint tick_id;           /* while the pane is shown */
  QdSnapshot *snapshot;
  QdReplayStatus charted, announced;
  double charted_ms, announced_ms;
};

enum
{
  PROP_PLAYING = 1,
  PROP_LOOPING,
  PROP_SPEED,
  N_PROPS
};

enum
{
  PASS_CHANGED,
  PLOTS_CHANGED,
  CHART_CHANGED,
  VALUES_CHANGED,
  ACKNOWLEDGED,
  FAILED,
  N_SIGNALS
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (QdPlayer, qd_player, G_TYPE_OBJECT)

static void
hold_measurements (QdPlayer *self, gboolean holds)
{
  if (holds != self->holds_measurements)
    (holds ? qd_tasks_mark_busy : qd_tasks_unmark_busy) ();
  self->holds_measurements = holds;
}

/* The replay and a measurement would spoil each other, so one of them waits. */
static void
apply_speed (QdPlayer *self)
{
  const gboolean moves = self->is_playing && self->tick_id != 0;
  const double speed = moves && (self->is_driven || !qd_measure_needs_all_cores ())
                           ? qd_player_speeds[self->speed]
                           : 0;

  hold_measurements (self, moves && self->is_driven);
  if (self->replay != NULL && speed != self->applied_speed)
    qd_replay_set_speed (self->replay, self->applied_speed = speed);
}

static void
set_playing (QdPlayer *self, gboolean is_playing)
{
  if (self->is_playing == is_playing)
    return;

  if (is_playing && self->pass != NULL && qd_player_get_position (self) >= self->pass->end)
    qd_player_seek (self, self->pass->start);
  self->is_playing = is_playing;
  apply_speed (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PLAYING]);
}

static void
set_speed (QdPlayer *self, guint speed)
{
  if (self->speed == speed)
    return;

  self->speed = speed;
  apply_speed (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SPEED]);
}

static gboolean
has_moved (const QdReplayStatus *status, const QdReplayStatus *since)
{
  return status->serial != since->serial || status->position != since->position;
}

static void
update_chart (QdPlayer *self)
{
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  self->snapshot = qd_replay_take_snapshot (self->replay);
  self->snapshot->traces->end += LEAD * self->span;
  self->charted = self->snapshot->status;
  g_signal_emit (self, signals[CHART_CHANGED], 0);
}

static void
publish (QdPlayer *self, const QdReplayStatus *status)
{
  self->charted_ms = qd_now_ms ();
  if (has_moved (status, &self->charted))
    update_chart (self);
  if (has_moved (status, &self->announced) && qd_now_ms () - self->announced_ms >= VALUES_MS)
    {
      self->announced = *status;
      self->announced_ms = qd_now_ms ();
      g_signal_emit (self, signals[VALUES_CHANGED], 0);
    }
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
      g_signal_emit (self, signals[FAILED], 0, status.error->message);
    }
  if (status.is_seeking && qd_now_ms () - self->charted_ms > PATIENCE_MS
      && has_moved (&status, &self->charted))
    update_chart (self);
  if (status.error != NULL || status.is_seeking)
    return G_SOURCE_CONTINUE;

  publish (self, &status);
  if (self->is_playing && status.position >= self->pass->end)
    {
      if (self->is_looping && self->speed != FLAT_OUT)
        qd_player_seek (self, self->pass->start);
      else
        set_playing (self, FALSE);
    }
  return G_SOURCE_CONTINUE;
}

/* A span that shows a good part of the pass, but is quickly decoded again after a seek. */
static double
suggest_span (const QdPass *pass)
{
  return (pass->end - pass->start) * MIN (0.4, SUGGESTED_SPAN_BYTES / pass->capture->size);
}

static guint
choose_speed (double span)
{
  guint speed = 1;

  while (speed + 1 < FLAT_OUT
         && sqrt (qd_player_speeds[speed] * qd_player_speeds[speed + 1]) < span / SCROLL_SECONDS)
    speed++;
  return speed;
}

void
qd_player_set_pass (QdPlayer *self, QdPass *pass, const QdTarget *target, gboolean is_new_file)
{
  g_autoptr (QdPass) old = self->pass;
  g_autofree char *names = qd_plots_format (&self->plots);
  const gboolean carries_on =
      !is_new_file && old != NULL && old->start == pass->start && old->end == pass->end;
  const gboolean has_new_axis = !is_new_file && old != NULL && old->capture == pass->capture
                                && qd_pass_get_axis (old) != qd_pass_get_axis (pass);
  const double span = carries_on ? self->span : suggest_span (pass);
  const double position = carries_on ? qd_player_get_position (self) : pass->start + span;

  if (!(carries_on || has_new_axis) || !qd_plots_parse (&self->plots, pass, names, NULL))
    qd_plots_parse (&self->plots, pass, NULL, NULL);
  self->pass = g_atomic_rc_box_acquire (pass);
  self->span = span;
  self->has_failed = self->is_driven = FALSE;
  self->applied_speed = 0;
  if (!carries_on || old->capture != pass->capture || !qd_pass_equal (old, pass)
      || old->events->len != pass->events->len)
    {
      g_free (self->is_acknowledged);
      self->is_acknowledged = g_malloc0 (pass->events->len + 1);
    }
  self->charted.position = self->announced.position = NAN;
  self->charted_ms = qd_now_ms ();
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  self->replay = qd_replay_new (&self->plots,
                                &(QdTarget){ target->backend, target->device,
                                             CLAMP (qd_target_get_threads (target) - 1, 1, 4) },
                                position, span);

  g_signal_emit (self, signals[PASS_CHANGED], 0);
  g_signal_emit (self, signals[PLOTS_CHANGED], 0);
  if (!carries_on)
    {
      set_speed (self, choose_speed (span));
      set_playing (self, TRUE);
    }
  apply_speed (self);
}

void
qd_player_set_shown (QdPlayer *self, gboolean is_shown)
{
  g_clear_handle_id (&self->tick_id, g_source_remove);
  /* Below drawing, so that slow frames never starve the rest of the window. */
  if (is_shown)
    self->tick_id = g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, FRAME_MS, tick, self, NULL);
  apply_speed (self);
}

void
qd_player_yield_to_measurements (QdPlayer *self)
{
  self->is_driven = FALSE;
  apply_speed (self);
}

const QdPass *
qd_player_get_pass (QdPlayer *self)
{
  return self->pass;
}

QdSnapshot *
qd_player_get_snapshot (QdPlayer *self)
{
  return self->snapshot;
}

const QdTraces *
qd_player_get_chart (QdPlayer *self)
{
  return self->snapshot != NULL ? self->snapshot->traces : NULL;
}

double
qd_player_get_position (QdPlayer *self)
{
  return self->replay != NULL ? qd_replay_get_status (self->replay).position : 0;
}

void
qd_player_seek (QdPlayer *self, double position)
{
  if (self->replay != NULL)
    qd_replay_seek (self->replay, position);
}

void
qd_player_step (QdPlayer *self, gboolean forwards)
{
  set_playing (self, FALSE);
  if (self->replay != NULL)
    qd_replay_step (self->replay, forwards);
}

double
qd_player_get_span (QdPlayer *self)
{
  return self->span;
}

void
qd_player_set_span (QdPlayer *self, double span)
{
  self->span =
      CLAMP (span, suggest_span (self->pass) / MAX_ZOOM, self->pass->end - self->pass->start);
  qd_replay_set_view (self->replay, &self->plots, self->span);
}

void
qd_player_zoom (QdPlayer *self, double factor)
{
  if (self->pass != NULL)
    qd_player_set_span (self, self->span / factor);
}

void
qd_player_fit (QdPlayer *self)
{
  if (self->pass != NULL)
    qd_player_set_span (self, suggest_span (self->pass));
}

QdLabel
qd_player_label_speed (QdPlayer *self, guint index)
{
  const gboolean counts_packets = self->pass != NULL && self->pass->time_base == QD_TIME_PACKETS;
  QdLabel label;

  if (index == FLAT_OUT)
    g_strlcpy (label.text, _ ("Flat out"), sizeof label.text);
  else
    g_snprintf (label.text, sizeof label.text, counts_packets ? _ ("%s pkt/s") : _ ("%s×"),
                qd_label_number (qd_player_speeds[index], 5).text);
  return label;
}

const QdPlots *
qd_player_get_plots (QdPlayer *self)
{
  return &self->plots;
}

/* The number of plots if it is not among them. */
static guint
find_plot (const QdPlots *plots, const QdSeries *series)
{
  guint index = 0;

  while (index < plots->count && plots->series[index] != series)
    index++;
  return index;
}

gboolean
qd_player_is_plotted (QdPlayer *self, const QdSeries *series)
{
  return find_plot (&self->plots, series) < self->plots.count;
}

static void
remove_plot (QdPlots *plots, guint index)
{
  if (index == plots->count)
    return;
  if (index + 1 < plots->count)
    plots->is_overlaid[index + 1] &= plots->is_overlaid[index];
  for (plots->count--; index < plots->count; index++)
    {
      plots->series[index] = plots->series[index + 1];
      plots->is_overlaid[index] = plots->is_overlaid[index + 1];
    }
}

static void
announce_plots (QdPlayer *self)
{
  qd_replay_set_view (self->replay, &self->plots, self->span);
  g_signal_emit (self, signals[PLOTS_CHANGED], 0);
}

gboolean
qd_player_set_plots (QdPlayer *self, const char *list)
{
  QdPlots plots;

  if (self->pass == NULL || !qd_plots_parse (&plots, self->pass, list, NULL))
    return FALSE;
  self->plots = plots;
  announce_plots (self);
  return TRUE;
}

void
qd_player_add_plot (QdPlayer *self, const QdSeries *series, const QdSeries *over)
{
  QdPlots *plots = &self->plots;
  guint index;

  if (series == over || !qd_series_can_be_plotted (series))
    return;
  remove_plot (plots, find_plot (plots, series));
  if (plots->count == QD_MAX_PLOTS)
    remove_plot (plots, plots->series[0] == over);
  index = MIN (find_plot (plots, over) + 1, plots->count);
  while (index < plots->count && plots->is_overlaid[index])
    index++;
  for (guint i = plots->count++; i > index; i--)
    {
      plots->series[i] = plots->series[i - 1];
      plots->is_overlaid[i] = plots->is_overlaid[i - 1];
    }
  plots->series[index] = series;
  plots->is_overlaid[index] = over != NULL && index > 0;
  announce_plots (self);
}

gboolean
qd_player_is_overlaid (QdPlayer *self)
{
  for (guint i = 1; i < self->plots.count; i++)
    if (!self->plots.is_overlaid[i])
      return FALSE;
  return self->plots.count > 1;
}

void
qd_player_set_overlaid (QdPlayer *self, gboolean is_overlaid)
{
  if (self->replay == NULL || is_overlaid == qd_player_is_overlaid (self))
    return;
  for (guint i = 1; i < self->plots.count; i++)
    self->plots.is_overlaid[i] = is_overlaid;
  announce_plots (self);
}

void
qd_player_set_plotted (QdPlayer *self, const QdSeries *series, gboolean is_plotted)
{
  if (is_plotted == qd_player_is_plotted (self, series))
    return;
  if (is_plotted)
    qd_player_add_plot (self, series,
                        qd_player_is_overlaid (self) ? self->plots.series[self->plots.count - 1]
                                                     : NULL);
  else
    {
      remove_plot (&self->plots, find_plot (&self->plots, series));
      announce_plots (self);
    }
}

static const QdEvent *
get_event (QdPlayer *self, guint index)
{
  return &g_array_index (self->pass->events, QdEvent, index);
}

void
qd_player_go_to_event (QdPlayer *self, guint index)
{
  const QdEvent *event = get_event (self, index);

  set_playing (self, FALSE);
  qd_player_seek (self, qd_pass_get_position (self->pass, event->moment));
  for (guint i = 0; i < self->pass->series->len && event->kind == QD_EVENT_VIOLATION; i++)
    {
      const QdSeries *series = self->pass->series->pdata[i];

      if (series->apid == event->source && series->parameter == event->parameter)
        qd_player_set_plotted (self, series, TRUE);
    }
}

void
qd_player_acknowledge (QdPlayer *self, guint first, guint count)
{
  for (guint i = first; i < first + count; i++)
    self->is_acknowledged[i] = get_event (self, i)->kind == QD_EVENT_VIOLATION;
  g_signal_emit (self, signals[ACKNOWLEDGED], 0);
}

void
qd_player_acknowledge_each (QdPlayer *self, const GArray *indices)
{
  for (guint i = 0; i < indices->len; i++)
    self->is_acknowledged[g_array_index (indices, guint, i)] = TRUE;
  g_signal_emit (self, signals[ACKNOWLEDGED], 0);
}

gboolean
qd_player_is_acknowledged (QdPlayer *self, guint index)
{
  return self->is_acknowledged[index];
}

guint
qd_player_count_violations (QdPlayer *self)
{
  guint count = 0;

  for (guint i = 0; i < self->pass->events->len; i++)
    count += get_event (self, i)->kind == QD_EVENT_VIOLATION && !self->is_acknowledged[i];
  return count;
}

QdPlayer *
qd_player_new (void)
{
  return g_object_new (QD_TYPE_PLAYER, NULL);
}

static void
qd_player_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);

  if (id == PROP_SPEED)
    g_value_set_uint (value, self->speed);
  else
    g_value_set_boolean (value, id == PROP_PLAYING ? self->is_playing : self->is_looping);
}

static void
qd_player_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);

  self->is_driven |= id == PROP_SPEED
                         ? g_value_get_uint (value) != self->speed
                         : id == PROP_PLAYING && g_value_get_boolean (value) && !self->is_playing;
  if (id == PROP_SPEED)
    set_speed (self, g_value_get_uint (value));
  else if (id == PROP_PLAYING)
    set_playing (self, g_value_get_boolean (value));
  else
    self->is_looping = g_value_get_boolean (value);
}

static void
qd_player_finalize (GObject *object)
{
  QdPlayer *self = QD_PLAYER (object);

  g_clear_handle_id (&self->tick_id, g_source_remove);
  g_clear_pointer (&self->snapshot, qd_snapshot_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  g_clear_pointer (&self->pass, qd_pass_unref);
  g_free (self->is_acknowledged);
  hold_measurements (self, FALSE);

  G_OBJECT_CLASS (qd_player_parent_class)->finalize (object);
}

static guint
add_signal (const char *name)
{
  return g_signal_new (name, QD_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       0);
}

static void
qd_player_class_init (QdPlayerClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = qd_player_get_property;
  object_class->set_property = qd_player_set_property;
  object_class->finalize = qd_player_finalize;

  properties[PROP_PLAYING] =
      g_param_spec_boolean ("playing", NULL, NULL, FALSE, flags | G_PARAM_EXPLICIT_NOTIFY);
  properties[PROP_LOOPING] = g_param_spec_boolean ("looping", NULL, NULL, TRUE, flags);
  properties[PROP_SPEED] =
      g_param_spec_uint ("speed", NULL, NULL, 0, FLAT_OUT, 0, flags | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  signals[PASS_CHANGED] = add_signal ("pass-changed");
  signals[PLOTS_CHANGED] = add_signal ("plots-changed");
  signals[CHART_CHANGED] = add_signal ("chart-changed");
  signals[VALUES_CHANGED] = add_signal ("values-changed");
  signals[ACKNOWLEDGED] = add_signal ("acknowledged");
  signals[FAILED] = g_signal_new ("failed", QD_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
qd_player_init (QdPlayer *self)
{
  self->is_looping = TRUE;
}
