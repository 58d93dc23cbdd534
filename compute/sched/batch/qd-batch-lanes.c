/* Measures the lanes of a batch's job, and decides how many tasks each computes at once. */

#include "qd-batch-private.h"

/* One task's copies and its kernel's thinning tail overlap with the kernels of others. */
#define GPU_SLOTS 3

/* With fewer, cores stand idle for too much of the end. */
#define MIN_TASKS_PER_SLOT 4

QdJob *
qd_batch_new_job (QdBatch *batch, const QdTarget *target, const QdProgram *program, GError **error)
{
  g_autoptr (QdJob) job = qd_job_new (target, NULL, qd_job_get_cancellable (batch->job));

  return qd_job_set_up (job, program, error) ? g_steal_pointer (&job) : NULL;
}

typedef struct
{
  QdBatch *batch;
  const QdBatchWork *work;
  gpointer data;
  guint n_lanes;
  QdBatchLane lanes[QD_MAX_LANES];
  QdBatchEngine engines[QD_MAX_LANES];
} Survey;

static gboolean
add_lane (Survey *survey, const QdBatchEngine *engine, const char *name, GError **error)
{
  g_autoptr (QdJob) job =
      qd_batch_new_job (survey->batch, &engine->target, survey->work->program, error);
  QdBatchLane *lane = &survey->lanes[survey->n_lanes];

  *lane = (QdBatchLane){ .backend = engine->target.backend };
  g_strlcpy (lane->device, name, sizeof lane->device);
  if (job == NULL || !survey->work->measure (survey->data, job, &lane->task_seconds, error))
    return FALSE;

  if (isinf (lane->task_seconds))
    return qd_fail (error, QD_ERROR_DEVICE, _ ("The work does not fit in the memory of %s."), name);
  survey->engines[survey->n_lanes++] = *engine;
  return TRUE;
}

/* A CPU that works alone computes several tasks at once, so that its threads need not wait for each
 * other. Beside a device it takes one at a time, or its last tasks would hold up the end. */
static guint
count_cpu_slots (const Survey *survey, guint threads)
{
  const gsize most = MIN (survey->work->n_tasks / MIN_TASKS_PER_SLOT,
                          QD_BATCH_MAX_BYTES / 2 / MAX (survey->work->item_bytes, 1));
  guint slots = survey->n_lanes > 0 ? 1 : CLAMP (most, 1, threads);

  while (threads % slots != 0)
    slots--;
  return slots;
}

/* A thread that waits for a GPU keeps a core busy. */
static gboolean
add_cpu (Survey *survey, GError **error)
{
  QdTarget target = *qd_job_get_target (survey->batch->job);
  g_autofree char *name = NULL;
  int threads = qd_target_get_threads (&target);
  guint slots;

  for (guint i = 0; i < survey->n_lanes && target.threads == QD_PARAM_UNSET; i++)
    threads -= survey->engines[i].n_slots;
  target.threads = MAX (threads, 1);
  if (target.backend != QD_BACKEND_SCALAR)
    target.backend = QD_BACKEND_OPENMP;

  name = qd_target_describe_cpu (&target);
  slots = count_cpu_slots (survey, target.threads);
  target.threads /= (int) slots;
  if (!add_lane (survey, &(QdBatchEngine){ target, slots }, name, error))
    return FALSE;

  survey->lanes[survey->n_lanes - 1].task_seconds /= slots;
  return TRUE;
}

static gboolean
add_device (Survey *survey, QdDevice *device, GError **error)
{
  const QdDeviceInfo *info = qd_device_get_info (device);
  const QdBatchEngine engine = {
    { qd_backend_from_name (info->backend), info->index, 1 },
    info->is_gpu && 2 * GPU_SLOTS * survey->work->item_bytes < info->memory_bytes / 2 ? GPU_SLOTS
                                                                                      : 1
  };
  g_autoptr (GError) problem = NULL;

  if (add_lane (survey, &engine, qd_device_get_label (device), &problem)
      || qd_job_excuse_device (survey->batch->job, problem))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

/* Under `auto` the CPU is timed first, to see whether the batch repays starting the drivers. With
 * devices beside it the CPU has fewer threads, and so is timed again. */
static gboolean
add_lanes (Survey *survey, GError **error)
{
  QdJob *job = survey->batch->job;

  if (qd_job_get_backend (job) == QD_BACKEND_AUTO)
    {
      if (!qd_devices_are_started () && !add_cpu (survey, error))
        return FALSE;
      qd_job_consider_gpus (job, 1000 * survey->lanes[0].task_seconds * survey->work->n_tasks,
                            QD_MAX_LANES);
      if (qd_job_get_device (job, 0) != NULL)
        survey->n_lanes = 0;
      else if (survey->n_lanes > 0)
        return TRUE;
    }

  qd_job_warn_of_shared_cores (job);
  for (guint i = 0; qd_job_get_device (job, i) != NULL; i++)
    if (!add_device (survey, qd_job_get_device (job, i), error))
      return FALSE;
  return (survey->n_lanes > 0 && !qd_job_may_choose (job)) || add_cpu (survey, error);
}

gboolean
qd_batch_measure (QdBatch *batch, const QdBatchWork *work, gpointer data, GError **error)
{
  const double start_ms = qd_now_ms ();
  Survey survey = { batch, work, data };

  if (!qd_job_set_up (batch->job, work->program, error) || !add_lanes (&survey, error))
    return FALSE;

  g_mutex_lock (&batch->lock);
  batch->setup_ms = qd_now_ms () - start_ms;
  batch->status.n_lanes = survey.n_lanes;
  memcpy (batch->status.lanes, survey.lanes, sizeof survey.lanes);
  memcpy (batch->engines, survey.engines, sizeof survey.engines);
  g_mutex_unlock (&batch->lock);
  return TRUE;
}
