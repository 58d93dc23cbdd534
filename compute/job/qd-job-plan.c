/* Decides whether the CPU, the devices or both take a piece of work. Sharing has costs that no
 * model foresees, such as one memory serving the cores and the bus, so it is tried and timed. */

#include "qd-job-private.h"

/* A one-off job has to save this much before it is worth starting a GPU driver. */
#define DRIVER_START_MS 400

/* No device answers sooner. */
#define DEVICE_CALL_MS 0.02

/* What sharing costs at the very least. */
#define SHARING_MS 0.04

/* Sharing must come under this part of the better lane's time. Untried, `hybrid` shares anyway,
 * and `auto` only where it promises much. */
#define SHARING_GAIN 0.96
#define UNTRIED_GAIN 0.75

/* Sharing that lost is thought this much faster at every run, until it gets another chance. */
#define FORGIVENESS 0.995

static gboolean
must_share (const QdJob *job)
{
  return job->target.backend == QD_BACKEND_HYBRID
         && (job->options.max_grains > 0 || !qd_device_get_info (job->lanes[1].device)->is_gpu);
}

static double
predict_devices_ms (const QdJob *job, const QdWork *work)
{
  double rate = 0;

  for (guint i = 1; i < job->n_lanes; i++)
    if (qd_lane_can_take (&job->lanes[i], work))
      rate += 1 / qd_speed_predict_ms (job, work, i, QD_SPEED_ALONE);
  return 1 / rate;
}

static gboolean
has_working_device (const QdJob *job, const QdWork *work)
{
  for (guint i = 1; i < job->n_lanes; i++)
    if (qd_lane_can_take (&job->lanes[i], work))
      return TRUE;
  return FALSE;
}

static QdPlan
choose_fastest (const QdJob *job, const QdWork *work, double cpu_ms)
{
  const double devices_ms = predict_devices_ms (job, work), alone_ms = MIN (cpu_ms, devices_ms);
  const double ideal_ms = 1 / (1 / cpu_ms + 1 / devices_ms) + SHARING_MS;
  const double tried_ms = qd_speed_predict_ms (job, work, 1, QD_SPEED_TOGETHER);

  if (tried_ms > 0 ? MAX (ideal_ms, tried_ms) < SHARING_GAIN * alone_ms
                   : job->target.backend == QD_BACKEND_HYBRID || ideal_ms < UNTRIED_GAIN * alone_ms)
    return QD_PLAN_BOTH;
  if (tried_ms > ideal_ms)
    qd_speed_learn (job, work, 1, QD_SPEED_TOGETHER, FORGIVENESS * tried_ms);
  return cpu_ms <= devices_ms ? QD_PLAN_CPU : QD_PLAN_DEVICES;
}

QdPlan
qd_job_plan (QdJob *job, const QdWork *work)
{
  const QdBackend backend = job->target.backend;
  double cpu_ms;

  if (work->run_device == NULL)
    return QD_PLAN_CPU;
  if (backend != QD_BACKEND_AUTO && backend != QD_BACKEND_HYBRID)
    return job->n_lanes > 1 ? QD_PLAN_DEVICES : QD_PLAN_CPU;

  cpu_ms = qd_speed_predict_ms (job, work, 0, QD_SPEED_ALONE);
  if (backend == QD_BACKEND_AUTO && !job->has_looked_for_gpus && cpu_ms > DRIVER_START_MS)
    qd_job_add_gpu_lane (job);
  if (!has_working_device (job, work))
    return QD_PLAN_CPU;
  if (must_share (job))
    return QD_PLAN_BOTH;
  return backend == QD_BACKEND_AUTO && cpu_ms < DEVICE_CALL_MS ? QD_PLAN_CPU
                                                               : choose_fastest (job, work, cpu_ms);
}
