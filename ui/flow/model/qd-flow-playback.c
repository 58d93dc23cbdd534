#include "qd-flow-playback.h"

/* A short series plays more slowly, so as to last this long. */
#define SHORTEST_RUN_S 10.0
#define MIN_STEPS_PER_SECOND 1
#define MAX_STEPS_PER_SECOND 6
#define POLL_MS 16

/* While playing, fading hides a wait of up to this long. Particles move, and cannot fade. */
#define PLAYING_PATIENCE_MS 200
#define DRIFTING_PATIENCE_MS 60

/* Many particles slow the clock rather than the frames: it takes strides that they can drift in
 * this time, but none shorter than this part of a step. */
#define DRIFT_MS 40
#define MIN_STRIDE (1.0 / 32)

/* In steady currents, particles have the time in which the fastest cross this many radii, and it is
 * played as this many steps. */
#define STEADY_RADII 100
#define STEADY_STEPS 60

static gboolean
counts_days (gpointer model)
{
  return qd_flow_get_series (model) != NULL && qd_drift_is_steady (qd_flow_get_series (model));
}

double
qd_flow_get_position (gpointer model)
{
  const QdFlowSettings *settings = qd_flow_get_settings (model);

  return counts_days (model) ? settings->steady_days
                             : settings->params.slice.time + settings->blend;
}

double
qd_flow_get_release_position (gpointer model)
{
  return counts_days (model) ? 0 : qd_flow_get_settings (model)->released;
}

void
qd_flow_seek (gpointer model, double position)
{
  if (counts_days (model))
    g_object_set (model, "steady-days", qd_round_dragged (position), NULL);
  else
    g_object_set (model, "time", (int) position, "blend", position - floor (position), NULL);
}

static void
find_span (const QdFlowSeries *series, const QdFlowSettings *settings, double span[2])
{
  span[0] = 0;
  span[1] = series != NULL && !settings->params.film.is_mean ? series->n_steps - 1 : 0;
  if (series != NULL && qd_drift_is_steady (series) && qd_flow_shows_particles (settings))
    {
      const double km = STEADY_RADII * settings->fitted_radius_km,
                   days = km > 0 ? 1000 * km / series->speed_scale.high / QD_DAY_S : 30;

      span[1] = MIN (qd_round_to_digits (days, 1), QD_FLOW_MAX_STEADY_DAYS);
      span[0] = -span[1];
    }
}

void
qd_flow_get_span (gpointer model, double span[2])
{
  find_span (qd_flow_get_series (model), qd_flow_get_settings (model), span);
}

/* Particles end at a gap in time. */
static double
find_end (QdModel *model, int sense)
{
  const QdFlowSeries *series = qd_flow_get_series (model);
  int step = MIN (qd_flow_get_release_position (model), series->n_steps - 1);
  double span[2];

  qd_flow_get_span (model, span);
  if (counts_days (model) || !qd_flow_shows_particles (qd_flow_get_settings (model)))
    return span[sense > 0];

  while (step != span[sense > 0] && !series->steps[MIN (step, step + sense)].precedes_gap)
    step += sense;
  return step;
}

/* Positions to a second. Time passes evenly, but a gap takes no longer than a usual step. */
static double
get_pace (QdModel *model, double position, int sense)
{
  const QdFlowSeries *series = qd_flow_get_series (model);
  const int last = series->n_steps - 1;
  const double usual = CLAMP (last / SHORTEST_RUN_S, MIN_STEPS_PER_SECOND, MAX_STEPS_PER_SECOND);
  const QdFlowStep *step;
  double interval_s;

  if (counts_days (model))
    return find_end (model, 1) / SHORTEST_RUN_S;

  step = &series->steps[CLAMP ((int) (sense > 0 ? position : ceil (position) - 1), 0, last - 1)];
  interval_s = step[1].time.seconds - step->time.seconds;
  return step->precedes_gap || !(interval_s > 0 && series->interval_s > 0)
             ? usual
             : usual * series->interval_s / interval_s;
}

/* It is at most a step on, so no step is ever dropped. Towards the release it is a whole step,
 * because only those clouds are kept. */
static double
find_next (const QdFlowPlayback *self, double now, int sense)
{
  QdModel *model = self->model;
  const QdFlowSlice *slice = qd_flow_get_moment (model)->slice;
  const int n_steps = slice->series->n_steps;
  const double stride = get_pace (model, now, sense) * (qd_now_ms () - self->stepped_at_ms) / 1000,
               end = find_end (model, sense);
  double next =
      now
      + sense * MIN (stride, self->stride * (counts_days (model) ? fabs (end) / STEADY_STEPS : 1));

  if (!counts_days (model) && qd_flow_shows_particles (qd_flow_get_settings (model))
      && sense * (qd_flow_get_release_position (model) - now) > 0)
    next = stride < 1 ? now : round (now + sense);
  next =
      sense * (now - end) >= 0 ? find_end (model, -sense) : sense * MIN (sense * next, sense * end);
  for (int i = 1; i < n_steps && qd_flow_reader_is_damaged (slice->reader, next); i++)
    next = ((int) next + sense + n_steps) % n_steps;
  return next;
}

static int
get_sense (QdModel *model)
{
  return qd_flow_get_settings (model)->is_backward ? -1 : 1;
}

static gboolean
has_drift_ended (QdModel *model)
{
  return qd_flow_shows_particles (qd_flow_get_settings (model))
         && get_sense (model) * (qd_flow_get_position (model) - find_end (model, get_sense (model)))
                >= 0;
}

/* The next moment is asked for only when the last has arrived or failed. Currents alone play in a
 * loop, and particles stay where they end. */
static gboolean
advance (gpointer data)
{
  QdFlowPlayback *self = data;
  QdModel *model = self->model;
  const double now = qd_flow_get_position (model);
  double next;

  if (qd_model_is_busy (model))
    return G_SOURCE_CONTINUE;

  next = find_next (self, now, get_sense (model));
  if (has_drift_ended (model))
    g_object_set (model, "playing", FALSE, NULL);
  else if (next != now)
    {
      const double drift_ms = MAX (qd_flow_get_moment (model)->drift_ms, DRIFT_MS / 2.0);

      self->stride = CLAMP (self->stride * DRIFT_MS / drift_ms, MIN_STRIDE, 1);
      self->stepped_at_ms = qd_now_ms ();
      qd_model_set_animating (model, qd_flow_shows_particles (qd_flow_get_settings (model))
                                         ? DRIFTING_PATIENCE_MS
                                         : PLAYING_PATIENCE_MS);
      qd_flow_seek (model, next);
    }
  return G_SOURCE_CONTINUE;
}

static void
on_playing (QdFlowPlayback *self)
{
  qd_flow_playback_clear (self);
  if (!qd_flow_get_settings (self->model)->is_playing || qd_flow_get_series (self->model) == NULL)
    {
      qd_model_set_animating (self->model, 0);
      return;
    }

  if (has_drift_ended (self->model))
    qd_flow_seek (self->model, qd_flow_get_release_position (self->model));
  self->stepped_at_ms = qd_now_ms ();
  self->stride = qd_flow_shows_particles (qd_flow_get_settings (self->model)) ? MIN_STRIDE : 1;
  self->id = g_timeout_add (POLL_MS, advance, self);
}

/* A pause comes to rest on a true step: with particles the next, which the drifter can go on to. */
void
qd_flow_playback_adjust (QdModel *model, QdFlowSettings *wanted)
{
  double span[2];

  find_span (qd_flow_get_series (model), wanted, span);
  wanted->is_playing &= span[1] > span[0];
  if (!qd_flow_get_settings (model)->is_playing || wanted->is_playing)
    return;

  wanted->params.slice.time +=
      wanted->blend > 0 && qd_flow_shows_particles (wanted) && !wanted->is_backward;
  wanted->blend = 0;
}

void
qd_flow_playback_init (QdFlowPlayback *self, QdModel *model)
{
  self->model = model;
  g_signal_connect_swapped (model, "notify::playing", G_CALLBACK (on_playing), self);
}

void
qd_flow_playback_clear (QdFlowPlayback *self)
{
  g_clear_handle_id (&self->id, g_source_remove);
}
