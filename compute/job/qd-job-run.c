/* Spreads one piece of work over lanes. Each lane claims a range sized by its speed, runs it and
 * comes back for more, so an idle lane takes what is left. A range that a device fails is redone
 * on the CPU, unless that device was asked for by name. */

#include "qd-job-private.h"

/* A one-off job has to save this much before it is worth starting a GPU driver. */
#define DRIVER_START_MS 400

/* A device takes no more at a time, so that cancelling and progress stay lively. */
#define MAX_DEVICE_RANGE_MS 150

/* Lanes that share work hold a little back, in case their speeds were misjudged. */
#define CLAIMED_SHARE 0.85

/* What one more range costs a device, whatever its size. It holds nothing back that is worth less.
 */
#define DEVICE_ROUND_MS 0.4

/* Slower lanes count for a little less than they are, so that the fastest seldom waits for them. */
#define HELPER_SPEED 0.8

/* A slower lane that saves less than this is not worth the wake-ups. */
#define MIN_SAVING_MS 0.04

/* A sleeping thread takes a good part of a short job to wake up. */
#define SPIN_MS 2

typedef struct _Run Run;

typedef struct
{
  Run *run;
  guint index;
  double speed;          /* units a millisecond; 0 for a lane that is out */
  double free_at_ms;     /* when it should finish its range */
  QdRange range;         /* claimed, and not yet done */
  double units, busy_ms; /* of the ranges that it finished */
} Runner;

struct _Run
{
  QdJob *job;
  const QdWork *work;
  gpointer data;
  int cpu_threads;
  gboolean is_shared;
  atomic_uint n_helpers; /* lanes still running on other threads */

  GMutex lock; /* guards the rest */
  GCond finished;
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

/* The units that let this lane finish together with the others. At the start, for a CPU and one
 * device, that is t_cpu / (t_cpu + t_device) of the work for the device. */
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
    units = MIN (units, MAX_DEVICE_RANGE_MS * self->speed);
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

  if (self->index == 0 && run->is_shared && run->work->cpu_takes_the_end)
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
      if (!work->run_cpu (run->data,
                          &(QdCpuLane){ job, work, run->cpu_threads, work->progress * part }, range,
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
  lane->cost += MAX (work->cpu_ns, 1) * part;

  g_mutex_lock (&run->lock);
  self->units += range.count;
  self->busy_ms += MAX (elapsed_ms, 1e-6);
  if (self->speed > 0)
    self->speed = range.count / MAX (elapsed_ms, 1e-6);
  g_mutex_unlock (&run->lock);
  return TRUE;
}

static void
handle_failure (Run *run, guint index, QdRange range, GError *error)
{
  QD_LOCK_SCOPE (&run->lock);
  const QdBackend backend = run->job->target.backend;

  run->runners[index].speed = 0;
  if (index > 0 && error->domain == QD_ERROR && error->code == QD_ERROR_DEVICE
      && (backend == QD_BACKEND_AUTO || backend == QD_BACKEND_HYBRID))
    {
      qd_job_warn (run->job, _ ("%s The CPU does the work instead."), error->message);
      run->job->lanes[index].has_failed = TRUE;
      if (range.count > 0)
        g_array_append_val (run->failed, range);
    }
  else if (run->error == NULL)
    run->error = g_error_copy (error);
}

/* Its first range has been claimed for it. */
static void
run_lane (Runner *self)
{
  g_autoptr (GError) error = NULL;

  do
    if (!run_range (self->run, self->index, self->range, &error))
      handle_failure (self->run, self->index, self->range, error);
  while (claim (self));
}

static void
run_helper (gpointer data, gpointer unused)
{
  Run *run = ((Runner *) data)->run;

  run_lane (data);

  g_mutex_lock (&run->lock);
  run->n_helpers--;
  g_cond_signal (&run->finished);
  g_mutex_unlock (&run->lock);
}

static gpointer
new_helper_pool (gpointer unused)
{
  return g_thread_pool_new (run_helper, NULL, -1, FALSE, NULL);
}

static void
wait_for_helpers (Run *run)
{
  for (const double end_ms = qd_now_ms () + SPIN_MS; run->n_helpers > 0 && qd_now_ms () < end_ms;)
    g_thread_yield ();

  g_mutex_lock (&run->lock);
  while (run->n_helpers > 0)
    g_cond_wait (&run->finished, &run->lock);
  g_mutex_unlock (&run->lock);
}

static double
predict_ms (const Run *run, guint index)
{
  return qd_speed_predict_ms (run->work, &run->job->lanes[index], run->cpu_threads, run->is_shared);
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
  run->job->setup_ms += qd_now_ms () - start_ms;
  run->job->late_setup_ms += qd_now_ms () - start_ms;
}

/* Decides which lanes take part, by giving them a speed. */
static void
choose_lanes (Run *run)
{
  QdJob *job = run->job;
  const QdBackend backend = job->target.backend;
  const double cpu_ms = predict_ms (run, 0), n_units = run->work->n_units;
  double device_speed = 0;

  if (backend == QD_BACKEND_AUTO && run->work->run_device != NULL && !job->has_looked_for_gpus
      && cpu_ms > DRIVER_START_MS)
    qd_job_add_gpu_lane (job);

  for (guint i = 0; i < job->n_lanes; i++)
    {
      run->runners[i] = (Runner){ run, i };
      if (i > 0 && run->work->run_device != NULL && !job->lanes[i].has_failed
          && (backend != QD_BACKEND_AUTO || predict_ms (run, i) < cpu_ms))
        run->runners[i].speed = n_units / predict_ms (run, i);
      device_speed += run->runners[i].speed;
    }

  if (device_speed == 0
      || (run->is_shared
          && (device_speed * cpu_ms < 4 * n_units
              || n_units / device_speed - n_units / (device_speed + n_units / cpu_ms)
                     > MIN_SAVING_MS)))
    run->runners[0].speed = n_units / cpu_ms;
  if (run->work->program != NULL)
    prepare_devices (run);
}

/* The devices claim first. The last lane to get a range, which is the CPU if it gets one, runs on
 * this thread. */
static void
run_lanes (Run *run)
{
  static GOnce pool = G_ONCE_INIT;
  Runner *started[QD_MAX_LANES];
  guint n = 0;

  for (guint i = run->job->n_lanes; i-- > 0;)
    if (claim (&run->runners[i]))
      started[n++] = &run->runners[i];
  if (n == 0)
    return;

  run->n_helpers = n - 1;
  for (guint i = 0; i + 1 < n; i++)
    g_thread_pool_push (g_once (&pool, new_helper_pool, NULL), started[i], NULL);
  run_lane (started[n - 1]);
  wait_for_helpers (run);
}

static void
learn_speeds (const Run *run)
{
  /* A CPU that was left out is thought a little faster each time, until it gets another chance. */
  if (run->is_shared && run->work->run_device != NULL && run->runners[0].units == 0)
    qd_speed_learn (run->work, &run->job->lanes[0], run->cpu_threads, TRUE,
                    0.9 * predict_ms (run, 0));

  for (const Runner *lane = run->runners; lane < run->runners + run->job->n_lanes; lane++)
    if (lane->units > (run->is_shared ? 0 : 0.02 * run->work->n_units))
      qd_speed_learn (run->work, &run->job->lanes[lane->index], run->cpu_threads, run->is_shared,
                      lane->busy_ms * run->work->n_units / lane->units);
}

gboolean
qd_job_run (QdJob *job, const QdWork *work, gpointer data, GError **error)
{
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (QdRange));
  Run run = { job,
              work,
              data,
              qd_job_get_threads (job),
              job->target.backend == QD_BACKEND_HYBRID,
              .end = work->n_units,
              .failed = failed };
  const double skipped_ms = job->skipped_ms;
  double start_ms;

  g_return_val_if_fail (job->program != NULL && work->grain > 0, FALSE);

  if (work->n_units == 0)
    return TRUE;

  g_mutex_init (&run.lock);
  g_cond_init (&run.finished);
  choose_lanes (&run);
  start_ms = qd_now_ms ();
  run_lanes (&run);

  if (run.next < run.end)
    g_array_append_val (failed, ((QdRange){ run.next, run.end - run.next }));
  for (guint i = 0; i < failed->len && run.error == NULL; i++)
    run_range (&run, 0, g_array_index (failed, QdRange, i), &run.error);

  if (work->run_device != NULL)
    {
      job->in_work_ms += qd_now_ms () - start_ms;
      qd_job_trace_work (job, start_ms);
    }
  if (run.error == NULL && qd_job_get_cpu_level (job) != QD_CPU_SCALAR
      && job->skipped_ms == skipped_ms && !job->options.is_unusual)
    learn_speeds (&run);
  g_cond_clear (&run.finished);
  g_mutex_clear (&run.lock);

  if (run.error == NULL)
    return TRUE;
  g_propagate_error (error, run.error);
  return FALSE;
}
