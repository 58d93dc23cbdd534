#include "qd-job-private.h"

/* Pinning costs about five transfers. A job that runs once reuses only blocks up to this size: a
 * stream's buffers, and a film's frames. */
#define MAX_REUSED_BYTES (40 << 20)

QdJob *
qd_job_new (const QdTarget *target, const QdJobOptions *options, GCancellable *cancellable)
{
  QdJob *job = g_atomic_rc_box_new0 (QdJob);

  job->target = *target;
  if (options != NULL)
    job->options = *options;
  job->cancellable = cancellable != NULL ? g_object_ref (cancellable) : NULL;
  job->n_lanes = 1;
  job->warnings = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  job->timeline = g_array_new (FALSE, FALSE, sizeof (QdSpan));
  g_mutex_init (&job->lock);
  return job;
}

static void
release_queues (QdJob *job)
{
  for (guint i = 0; i < job->n_lanes; i++)
    g_clear_pointer (&job->lanes[i].queue, qd_queue_release);
}

static void
job_clear (gpointer data)
{
  QdJob *job = data;

  release_queues (job);
  g_clear_object (&job->cancellable);
  g_ptr_array_unref (job->warnings);
  g_array_unref (job->timeline);
  g_mutex_clear (&job->lock);
}

QdJob *
qd_job_ref (QdJob *job)
{
  return g_atomic_rc_box_acquire (job);
}

void
qd_job_unref (QdJob *job)
{
  g_atomic_rc_box_release_full (job, job_clear);
}

void
qd_job_begin (QdJob *job)
{
  release_queues (job);
  for (guint i = 0; i < job->n_lanes; i++)
    job->lanes[i].cost = job->lanes[i].busy_ms = 0;
  job->late_setup_ms = job->in_work_ms = job->skipped_ms = job->missed_saving_ms = 0;
  job->n_steps = 0;
  job->has_shared = job->has_declined = FALSE;
  job->progress = 0;
  g_array_set_size (job->timeline, 0);
  job->host_since_ms = job->begin_ms = qd_now_ms ();
}

void
qd_job_end (QdJob *job, QdTiming *timing)
{
  const double end_ms = qd_now_ms (), wall_ms = end_ms - job->begin_ms - job->late_setup_ms;
  g_autofree char *cpu = qd_target_describe_cpu (&job->target);
  const QdLane *cpu_lane = &job->lanes[0];
  double cost = 0, largest_cost = cpu_lane->cost;

  *timing = (QdTiming){
    .backend = job->target.backend == QD_BACKEND_SCALAR ? QD_BACKEND_SCALAR : QD_BACKEND_OPENMP,
    .setup_ms = job->setup_ms,
    .host_ms = MAX (wall_ms - job->in_work_ms, 0),
    .kernel_ms = cpu_lane->busy_ms + job->skipped_ms,
    .total_ms = wall_ms + job->skipped_ms,
    .is_estimate = job->skipped_ms > 0,
    .n_runs = 1,
    .fastest_ms = wall_ms + job->skipped_ms,
    .slowest_ms = wall_ms + job->skipped_ms,
  };

  for (guint i = 0; i < job->n_lanes; i++)
    cost += job->lanes[i].cost;

  for (const QdLane *lane = job->lanes + 1; lane < job->lanes + job->n_lanes; lane++)
    if (lane->cost > 0)
      {
        if (lane->cost > largest_cost)
          timing->backend = qd_backend_from_name (qd_device_get_info (lane->device)->backend);
        largest_cost = MAX (largest_cost, lane->cost);
        timing->upload_ms += qd_queue_get_phase_ms (lane->queue, QD_PHASE_UPLOAD);
        timing->kernel_ms += qd_queue_get_phase_ms (lane->queue, QD_PHASE_KERNEL);
        timing->download_ms += qd_queue_get_phase_ms (lane->queue, QD_PHASE_DOWNLOAD);
        timing->is_on_gpu |= qd_device_get_info (lane->device)->is_gpu;
        qd_job_trace_device (job, lane, timing->n_lanes);
        qd_timing_add_lane (timing, qd_device_get_label (lane->device), lane->cost / cost,
                            lane->busy_ms);
      }
  qd_job_trace_work (job, end_ms);
  qd_job_trace_end (job, timing->n_lanes);
  qd_timing_add_lane (timing, cpu, cost > 0 ? cpu_lane->cost / cost : 1,
                      cpu_lane->busy_ms + job->skipped_ms + timing->host_ms);

  if (job->has_shared && !job->lanes[1].has_failed)
    timing->backend = QD_BACKEND_HYBRID;
  if (job->target.backend == QD_BACKEND_HYBRID && job->n_lanes > 1)
    {
      timing->backend = QD_BACKEND_HYBRID;
      timing->is_on_gpu |=
          qd_device_get_info (job->lanes[1].device)->is_gpu && !job->lanes[1].has_failed;
    }
  qd_job_warn_of_shared_cores (job);
  release_queues (job);
}

void
qd_job_warn_of_shared_cores (QdJob *job)
{
  if (job->target.backend == QD_BACKEND_HYBRID && job->n_lanes > 1
      && !qd_device_get_info (job->lanes[1].device)->is_gpu)
    qd_job_warn (job, _ ("There is no GPU, so the hybrid’s lanes share the same cores."));
}

void
qd_job_count_setup (QdJob *job, double start_ms)
{
  const double elapsed_ms = qd_now_ms () - start_ms;

  job->setup_ms += elapsed_ms;
  job->late_setup_ms += elapsed_ms;
}

void
qd_job_count_reading (QdJob *job, double start_ms)
{
  QD_LOCK_SCOPE (&job->lock);

  job->wait.read_ms += qd_now_ms () - start_ms;
}

void
qd_job_count_writing (QdJob *job, double start_ms)
{
  QD_LOCK_SCOPE (&job->lock);

  job->wait.write_ms += qd_now_ms () - start_ms;
}

QdWait
qd_job_get_wait (QdJob *job)
{
  QD_LOCK_SCOPE (&job->lock);

  return job->wait;
}

gpointer
qd_job_alloc (QdJob *job, gsize count, gsize size, GError **error)
{
  QdDevice *device = job->n_lanes > 1 && !job->lanes[1].has_failed && !job->options.is_pageable
                         ? job->lanes[1].device
                         : NULL;
  gsize bytes;

  if (!g_size_checked_mul (&bytes, count, size) || bytes > G_MAXSIZE / 2)
    bytes = G_MAXSIZE / 2;
  if (job->options.queue_flags & QD_QUEUE_GUARDED)
    return qd_memory_new_guarded (bytes, error);
  if (job->options.runs_once && bytes > MAX_REUSED_BYTES)
    device = NULL;
  return qd_memory_new (
      bytes, device != NULL && qd_device_get_info (device)->is_gpu ? device : NULL, error);
}

QdCpuLevel
qd_job_get_cpu_level (QdJob *job)
{
  if (job->target.backend == QD_BACKEND_SCALAR)
    return QD_CPU_SCALAR;
  return job->options.max_level > 0 ? MIN (job->options.max_level, qd_cpu_best_level ())
                                    : qd_cpu_best_level ();
}

int
qd_job_get_threads (QdJob *job)
{
  return qd_target_get_threads (&job->target);
}

QdBackend
qd_job_get_backend (QdJob *job)
{
  return job->target.backend;
}

const QdTarget *
qd_job_get_target (QdJob *job)
{
  return &job->target;
}

QdDevice *
qd_job_get_device (QdJob *job, guint index)
{
  return index + 1 < job->n_lanes ? job->lanes[index + 1].device : NULL;
}

gboolean
qd_job_was_declined (QdJob *job)
{
  for (guint i = 1; i < job->n_lanes; i++)
    if (job->lanes[i].cost > 0)
      return FALSE;
  return job->has_declined;
}

GCancellable *
qd_job_get_cancellable (QdJob *job)
{
  return job->cancellable;
}

gboolean
qd_job_check_cancelled (QdJob *job, GError **error)
{
  return g_cancellable_set_error_if_cancelled (job->cancellable, error);
}

void
qd_job_set_progress (QdJob *job, double fraction)
{
  job->progress = fraction;
}

void
qd_job_add_progress (QdJob *job, double fraction)
{
  double old = job->progress;

  while (fraction > 0 && !atomic_compare_exchange_weak (&job->progress, &old, old + fraction))
    continue;
}

double
qd_job_get_progress (QdJob *job)
{
  const double progress = job->progress;

  return CLAMP (progress, 0, 1);
}

gboolean
qd_job_cut_short (QdJob *job, double fraction)
{
  const double elapsed_ms = qd_now_ms () - job->begin_ms;

  if (job->options.estimate_after_ms == 0 || elapsed_ms < job->options.estimate_after_ms
      || fraction <= 0)
    return FALSE;
  job->skipped_ms += elapsed_ms * (1 - fraction) / fraction;
  return TRUE;
}

void
qd_job_warn (QdJob *job, const char *format, ...)
{
  QD_LOCK_SCOPE (&job->lock);
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (!g_ptr_array_find_with_equal_func (job->warnings, text, g_str_equal, NULL))
    g_ptr_array_add (job->warnings, g_steal_pointer (&text));
}

GStrv
qd_job_dup_warnings (QdJob *job)
{
  QD_LOCK_SCOPE (&job->lock);

  return job->warnings->len > 0 ? g_strdupv ((GStrv) job->warnings->pdata) : g_new0 (char *, 1);
}
