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

typedef struct
{
  QdJob *job;
  const QdWork *work;
  gpointer data;
  int cpu_threads;

  GMutex lock; /* guards the rest */
  gsize next;
  double whole_ms[QD_MAX_LANES]; /* what all units would take on each lane; 0 for one that is out */
  GArray *failed;
  GError *error;
} Run;

typedef struct
{
  Run *run;
  guint lane;
} Runner;

static gboolean
claim (Run *run, guint lane, QdRange *range)
{
  QD_LOCK_SCOPE (&run->lock);
  const QdWork *work = run->work;
  const gsize left = work->n_units - run->next;
  const double speed = work->n_units / run->whole_ms[lane];
  double others_speed = 0, units = left;

  if (left == 0 || run->error != NULL)
    return FALSE;

  for (guint i = 0; i < run->job->n_lanes; i++)
    if (i != lane && run->whole_ms[i] > 0)
      others_speed += work->n_units / run->whole_ms[i];

  /* Leave the end to faster lanes if they finish all of it before this one would finish a grain. */
  if (others_speed > speed && MIN (work->grain, left) / speed > left / others_speed)
    {
      run->whole_ms[lane] = 0;
      return FALSE;
    }

  if (others_speed > 0)
    units = CLAIMED_SHARE * left * speed / (speed + others_speed);
  if (lane > 0)
    units = MIN (units, MAX_DEVICE_RANGE_MS * speed);
  if (run->job->options.max_grains > 0)
    units = MIN (units, run->job->options.max_grains * work->grain);

  *range =
      (QdRange){ run->next, MIN (qd_div_up (MAX (units, 1), work->grain) * work->grain, left) };
  run->next += range->count;
  return TRUE;
}

static gboolean
run_range (Run *run, guint index, QdRange range, GError **error)
{
  QdJob *job = run->job;
  const QdWork *work = run->work;
  QdLane *lane = &job->lanes[index];
  const double part = (double) range.count / work->n_units;
  const double start_ms = qd_now_ms (), skipped_ms = index == 0 ? job->skipped_ms : 0;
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
  if (qd_job_get_cpu_level (job) != QD_CPU_SCALAR && part > 0.02
      && (index > 0 || job->skipped_ms == skipped_ms))
    qd_speed_learn (work, lane, run->cpu_threads, elapsed_ms / part);

  g_mutex_lock (&run->lock);
  if (run->whole_ms[index] > 0)
    run->whole_ms[index] = MAX (elapsed_ms / part, 1e-6);
  g_mutex_unlock (&run->lock);
  return TRUE;
}

static void
handle_failure (Run *run, guint index, QdRange range, GError *error)
{
  QD_LOCK_SCOPE (&run->lock);
  const QdBackend backend = run->job->target.backend;

  run->whole_ms[index] = 0;
  if (index > 0 && error->domain == QD_ERROR && error->code == QD_ERROR_DEVICE
      && (backend == QD_BACKEND_AUTO || backend == QD_BACKEND_HYBRID))
    {
      qd_job_warn (run->job, _ ("%s The CPU does the work instead."), error->message);
      run->job->lanes[index].has_failed = TRUE;
      g_array_append_val (run->failed, range);
    }
  else if (run->error == NULL)
    run->error = g_error_copy (error);
}

static gpointer
run_lane (gpointer data)
{
  const Runner *runner = data;
  g_autoptr (GError) error = NULL;
  QdRange range;

  while (error == NULL && claim (runner->run, runner->lane, &range))
    if (!run_range (runner->run, runner->lane, range, &error))
      handle_failure (runner->run, runner->lane, range, error);
  return NULL;
}

/* Decides which lanes take part, by giving them an expected time. */
static void
choose_lanes (Run *run)
{
  QdJob *job = run->job;
  const QdBackend backend = job->target.backend;
  const double cpu_ms = qd_speed_predict_ms (run->work, &job->lanes[0], run->cpu_threads);
  guint n_devices = 0;

  if (backend == QD_BACKEND_AUTO && run->work->run_device != NULL && !job->has_looked_for_gpus
      && cpu_ms > DRIVER_START_MS)
    qd_job_add_gpu_lane (job);

  for (guint i = 1; i < job->n_lanes && run->work->run_device != NULL; i++)
    {
      const double device_ms = qd_speed_predict_ms (run->work, &job->lanes[i], 0);

      if (!job->lanes[i].has_failed && (backend != QD_BACKEND_AUTO || device_ms < cpu_ms))
        {
          run->whole_ms[i] = device_ms;
          n_devices++;
        }
    }

  if (n_devices == 0 || backend == QD_BACKEND_HYBRID)
    {
      run->whole_ms[0] = cpu_ms;
      /* A thread that waits for a device keeps a core busy. */
      if (job->target.threads == QD_PARAM_UNSET)
        run->cpu_threads = MAX (run->cpu_threads - (int) n_devices, 1);
    }
}

static void
run_lanes (Run *run)
{
  Runner runners[QD_MAX_LANES];
  GThread *threads[QD_MAX_LANES];
  guint n = 0;

  for (guint i = run->job->n_lanes; i-- > 0;)
    if (run->whole_ms[i] > 0)
      runners[n++] = (Runner){ run, i };

  /* The last lane, which is the CPU's if it takes part, runs on this thread. */
  for (guint i = 0; i + 1 < n; i++)
    threads[i] = g_thread_new ("device lane", run_lane, &runners[i]);
  if (n > 0)
    run_lane (&runners[n - 1]);
  for (guint i = 0; i + 1 < n; i++)
    g_thread_join (threads[i]);
}

gboolean
qd_job_run (QdJob *job, const QdWork *work, gpointer data, GError **error)
{
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (QdRange));
  Run run = { job, work, data, qd_job_get_threads (job), .failed = failed };
  double start_ms;

  g_return_val_if_fail (job->program != NULL && work->grain > 0, FALSE);

  if (work->n_units == 0)
    return TRUE;

  g_mutex_init (&run.lock);
  choose_lanes (&run);
  start_ms = qd_now_ms ();
  run_lanes (&run);

  if (run.next < work->n_units)
    g_array_append_val (failed, ((QdRange){ run.next, work->n_units - run.next }));
  for (guint i = 0; i < failed->len && run.error == NULL; i++)
    run_range (&run, 0, g_array_index (failed, QdRange, i), &run.error);

  if (work->run_device != NULL)
    job->in_work_ms += qd_now_ms () - start_ms;
  g_mutex_clear (&run.lock);

  if (run.error == NULL)
    return TRUE;
  g_propagate_error (error, run.error);
  return FALSE;
}
