/* Spreads one piece of work over lanes. Each lane claims a range sized by its speed, runs it and
 * comes back for more, so an idle lane takes what is left. A range that a device fails is redone
 * on the CPU, unless that device was asked for by name. */

#include "qd-job-private.h"

/* A device is stopped after this many ranges in a row that the CPU would have done sooner. The time
 * of a short range is mostly latency, so it does not count. */
#define MAX_SLOW_RANGES 2
#define SHORT_RANGE_MS 20

/* A lane that worked alone on less of the work than this has not shown its speed. */
#define MIN_TIMED_SHARE 0.02

/* Lanes that share work hold a little back, in case their speeds were misjudged. */
#define CLAIMED_SHARE 0.85

/* What one more range costs a device, whatever its size. */
#define DEVICE_ROUND_MS 0.4

/* Slower lanes count for a little less than they are, so that the fastest seldom waits for them. */
#define HELPER_SPEED 0.8

typedef struct _Run Run;

/* A lane's part in one run. */
typedef struct
{
  Run *run;
  guint index;
  double speed;          /* units a millisecond; 0 for a lane that is out */
  double free_at_ms;     /* when it should finish its range */
  QdRange range;         /* claimed, and not yet done */
  double units, busy_ms; /* of the ranges that it finished */
  guint n_slow_ranges;   /* in a row, that the CPU would have done sooner */
} Runner;

struct _Run
{
  QdJob *job;
  const QdWork *work;
  gpointer data;
  gboolean is_shared; /* between the CPU and devices */
  double cpu_speed;   /* as predicted, where the job may choose the CPU instead; otherwise 0 */
  int cpu_threads;
  QdTeam *team;

  GMutex lock;     /* guards the rest */
  gsize next, end; /* the units that no lane has claimed */
  Runner runners[QD_MAX_LANES];
  GArray *failed;
  GError *error;
};

/* What the other lanes will get done within @ms from @now_ms. */
static double
count_others (const Runner *self, double now_ms, double ms)
{
  const Run *run = self->run;
  double units = 0;

  for (const Runner *other = run->runners; other < run->runners + run->job->n_lanes; other++)
    {
      const double wait_ms = MAX (other->free_at_ms - now_ms, 0)
                             + (other->index > 0 && other->free_at_ms > 0 ? DEVICE_ROUND_MS : 0);

      if (other != self)
        units +=
            MAX (ms - wait_ms, 0) * other->speed * (other->speed < self->speed ? HELPER_SPEED : 1);
    }
  return units;
}

/* The units that let this lane finish together with the others, by bisection. At the start, for a
 * CPU and one device, that is t_cpu / (t_cpu + t_device) of the work for the device. */
static double
fair_share (const Runner *self, double now_ms, double left)
{
  double low = 0, high = left;

  for (int step = 0; step < 30; step++)
    {
      const double units = (low + high) / 2;

      *(units + count_others (self, now_ms, units / self->speed) < left ? &low : &high) = units;
    }
  return high;
}

/* 0 if the rest is better left to the others. */
static gsize
size_claim (const Runner *self, double now_ms)
{
  const Run *run = self->run;
  const gsize left = run->end - run->next, grain = run->work->grain;
  const double least_ms = MAX (MIN (grain, left) / self->speed,
                               self->index > 0 && self->units > 0 ? DEVICE_ROUND_MS : 0);
  double units = fair_share (self, now_ms, left);

  if (count_others (self, now_ms, least_ms) >= left)
    return 0;

  if (units < left
      && (1 - CLAIMED_SHARE) * units / self->speed > (self->index > 0 ? 4 : 0.5) * DEVICE_ROUND_MS)
    units *= CLAIMED_SHARE;
  if (self->index > 0)
    units = MIN (units, qd_range_limit_get (run->job->lanes[self->index].device, run->work));
  if (run->job->options.max_grains > 0)
    units = MIN (units, run->job->options.max_grains * grain);
  return MIN (qd_div_up (MAX (units, 1), grain) * grain, left);
}

static gboolean
claim (Runner *self)
{
  Run *run = self->run;
  QD_LOCK_SCOPE (&run->lock);
  const double now_ms = qd_now_ms ();
  const gsize count =
      run->next < run->end && run->error == NULL && self->speed > 0 ? size_claim (self, now_ms) : 0;

  self->range = (QdRange){ run->next, count };
  if (count == 0)
    {
      self->speed = 0;
      return FALSE;
    }

  if (self->index == 0 && run->is_shared && run->work->sort_for_sharing != NULL)
    {
      const gsize first = qd_div_up (run->end - count, run->work->grain) * run->work->grain;

      self->range = (QdRange){ first, run->end - first };
      run->end = first;
    }
  else
    run->next += count;
  self->free_at_ms = now_ms + self->range.count / self->speed;
  return TRUE;
}

static gboolean
is_too_slow (const Runner *self)
{
  return self->n_slow_ranges >= MAX_SLOW_RANGES;
}

static gboolean
run_range (Run *run, guint index, QdRange range, GError **error)
{
  QdJob *job = run->job;
  const QdWork *work = run->work;
  QdLane *lane = &job->lanes[index];
  const double part = (double) range.count / work->n_units;
  const double start_ms = qd_now_ms ();
  Runner *self = &run->runners[index];
  double elapsed_ms;

  if (qd_job_check_cancelled (job, error))
    return FALSE;

  if (lane->device == NULL)
    {
      if (!work->run_cpu (
              run->data,
              &(QdCpuLane){ job, work, run->cpu_threads, run->team, work->progress * part }, range,
              error))
        return FALSE;
    }
  else
    {
      if (lane->queue == NULL)
        lane->queue = qd_queue_acquire (lane->device, job->program, job->options.queue_flags,
                                        job->cancellable);
      if (!work->run_device (run->data, lane->queue, range, error))
        return FALSE;
      qd_job_add_progress (job, work->progress * part);
    }

  if (work->run_device == NULL)
    return TRUE;

  elapsed_ms = qd_now_ms () - start_ms;
  lane->busy_ms += elapsed_ms;
  lane->cost += qd_work_get_cost (work) * part;
  if (lane->device != NULL)
    {
      const gboolean is_slow = elapsed_ms > MAX (SHORT_RANGE_MS, range.count / run->cpu_speed);

      self->n_slow_ranges = is_slow ? self->n_slow_ranges + 1 : 0;
      qd_range_limit_update (lane->device, work, range, elapsed_ms);
    }

  /* A device that is too slow stops, unless the CPU is at work already. */
  g_mutex_lock (&run->lock);
  self->units += range.count;
  self->busy_ms += MAX (elapsed_ms, 1e-6);
  if (self->speed > 0)
    self->speed =
        is_too_slow (self) && run->runners[0].speed == 0 ? 0 : range.count / MAX (elapsed_ms, 1e-6);
  g_mutex_unlock (&run->lock);
  return TRUE;
}

static void
handle_failure (Run *run, guint index, QdRange range, GError *error)
{
  QD_LOCK_SCOPE (&run->lock);

  run->runners[index].speed = 0;
  if (index > 0 && qd_job_excuse_device (run->job, error))
    {
      run->job->lanes[index].has_failed = error->code == QD_ERROR_DEVICE;
      run->job->has_declined |= error->code == QD_ERROR_UNSUITED;
      if (range.count > 0)
        g_array_append_val (run->failed, range);
    }
  else if (run->error == NULL)
    run->error = g_error_copy (error);
}

/* Its first range has been claimed for it. */
static void
run_lane (gpointer data)
{
  Runner *self = data;
  g_autoptr (GError) error = NULL;

  do
    if (!run_range (self->run, self->index, self->range, &error))
      handle_failure (self->run, self->index, self->range, error);
  while (claim (self));
}

static QdSpeedKind
get_speed_kind (const Run *run)
{
  return run->is_shared ? QD_SPEED_SHARED : QD_SPEED_ALONE;
}

/* A device that lacks the work's own program fails as it would on a range. */
static void
prepare_devices (Run *run)
{
  const double start_ms = qd_now_ms ();

  for (guint i = 1; i < run->job->n_lanes; i++)
    {
      g_autoptr (GError) error = NULL;

      if (run->runners[i].speed > 0
          && !qd_device_prepare (run->job->lanes[i].device, run->work->program, &error))
        handle_failure (run, i, (QdRange){ 0 }, error);
    }
  qd_job_count_setup (run->job, start_ms);
}

/* Gives a speed to the lanes that take part. The CPU alone needs no true speed. */
static void
set_first_speeds (Run *run)
{
  QdJob *job = run->job;
  const QdLaneChoice choice = qd_job_choose_lanes (job, run->work);

  run->is_shared = choice == QD_ON_BOTH;
  if (choice != QD_ON_CPU && qd_job_may_choose (job))
    run->cpu_speed = run->work->n_units / qd_speed_expect_ms (job, run->work, 0, QD_SPEED_ALONE);
  for (guint i = 0; i < job->n_lanes; i++)
    {
      run->runners[i] = (Runner){ run, i };
      if (choice == QD_ON_CPU)
        run->runners[i].speed = i == 0;
      else if (i == 0 ? run->is_shared : qd_lane_can_take (&job->lanes[i], run->work))
        run->runners[i].speed =
            run->work->n_units / qd_speed_expect_ms (job, run->work, i, get_speed_kind (run));
    }
  if (run->work->program != NULL)
    prepare_devices (run);
}

/* The devices claim first. The last lane to get a range, which is the CPU if it gets one, runs on
 * this thread. A device's thread keeps a core busy, which the CPU's lane then does without. */
static void
run_lanes (Run *run)
{
  const int threads = run->cpu_threads;
  QdTeamTask lanes[QD_MAX_LANES];
  int n = 0;

  for (guint i = run->job->n_lanes; i-- > 0;)
    if (claim (&run->runners[i]))
      lanes[n++] = (QdTeamTask){ run_lane, &run->runners[i] };

  if (n == 1)
    run_lane (lanes[0].data);
  else if (n > 1)
    {
      if (run->runners[0].range.count == 0)
        run->cpu_threads = 1;
      else if (run->job->target.threads == QD_PARAM_UNSET)
        run->cpu_threads = MAX (threads - (n - 1), 1);
      qd_team_run (&run->team, run->cpu_threads, &lanes[n - 1], lanes, n - 1);
      run->cpu_threads = threads;
    }
}

/* Each slow range of a device that was stopped counts as a run of its own. */
static void
record_speeds (const Run *run, double wall_ms)
{
  const QdWork *work = run->work;

  for (const Runner *lane = run->runners; lane < run->runners + run->job->n_lanes; lane++)
    if (is_too_slow (lane) || lane->units > (run->is_shared ? 0 : MIN_TIMED_SHARE * work->n_units))
      for (int i = 0; i < (is_too_slow (lane) ? MAX_SLOW_RANGES : 1); i++)
        qd_speed_record (run->job, work, lane->index, get_speed_kind (run),
                         lane->busy_ms * work->n_units / lane->units);
  if (run->is_shared)
    qd_speed_record (run->job, work, 1, QD_SPEED_TOGETHER, wall_ms);
}

static gboolean
run_work (QdJob *job, const QdWork *work, gpointer data, GError **error)
{
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (QdRange));
  Run run = {
    job, work, data, .cpu_threads = qd_job_get_threads (job), .end = work->n_units, .failed = failed
  };
  const double skipped_ms = job->skipped_ms;
  double start_ms;

  g_return_val_if_fail (job->program != NULL && work->grain > 0, FALSE);

  if (work->n_units == 0)
    return TRUE;

  g_mutex_init (&run.lock);
  set_first_speeds (&run);
  start_ms = qd_now_ms ();
  if (run.is_shared && work->sort_for_sharing != NULL)
    work->sort_for_sharing (data);
  run_lanes (&run);

  if (run.next < run.end)
    g_array_append_val (failed, ((QdRange){ run.next, run.end - run.next }));
  for (guint i = 0; i < failed->len && run.error == NULL; i++)
    run_range (&run, 0, g_array_index (failed, QdRange, i), &run.error);

  if (work->run_device != NULL)
    {
      job->in_work_ms += qd_now_ms () - start_ms;
      job->has_shared |= run.runners[0].units > 0 && run.runners[0].units < work->n_units;
      qd_job_trace_work (job, start_ms);
    }
  if (run.error == NULL && work->run_device != NULL && qd_job_get_cpu_level (job) != QD_CPU_SCALAR
      && job->skipped_ms == skipped_ms && !job->options.is_unusual
      && !(job->options.queue_flags & QD_QUEUE_TRACED))
    record_speeds (&run, qd_now_ms () - start_ms);
  g_mutex_clear (&run.lock);

  if (run.error == NULL)
    return TRUE;
  g_propagate_error (error, run.error);
  return FALSE;
}

gboolean
qd_job_run (QdJob *job, const QdWork *work, gpointer data, GError **error)
{
  QdWork on_host = *work;

  for (guint i = 1; i < job->n_lanes; i++)
    if (!work->needs_double || qd_device_get_info (job->lanes[i].device)->has_double)
      return run_work (job, work, data, error);

  if (job->n_lanes > 1)
    {
      on_host.run_device = NULL;
      job->has_declined = TRUE;
    }
  return run_work (job, &on_host, data, error);
}
