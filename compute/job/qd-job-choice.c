/* The rule of `auto` and `hybrid`: whether the CPU, the devices or both take a piece of work.
 * docs/backends.md states it for users. */

#include "qd-job-private.h"

/* Sharing must take less than this part of the faster side's time. It has costs that no model
 * foresees, such as one memory serving the cores and the bus. So before it has been timed, `auto`
 * asks much more of it. */
#define TIMED_SHARING_GAIN 0.96
#define MODELLED_SHARING_GAIN 0.75

/* A GPU that has just started saves about this part of what the model says: its first run
 * allocates its buffers, and copies from memory that is not pinned. */
#define FIRST_RUN_YIELD 0.4

/* A job of this many steps is a stream of like ones, so its past tells its future. */
#define STREAM_STEPS 8

/* What a GPU would save from now until the end of the job. */
static double
expect_saving_ms (QdJob *job, const QdWork *work, double cpu_ms)
{
  const double step_ms = FIRST_RUN_YIELD * MAX (cpu_ms - qd_speed_model_gpu_ms (work), 0);
  const double done = qd_job_get_progress (job);
  const double rest_ms =
      job->n_steps >= STREAM_STEPS && done > 0 ? job->missed_saving_ms * (1 - done) / done : 0;

  job->n_steps++;
  job->missed_saving_ms += step_ms;
  return MAX (step_ms, rest_ms);
}

/* For the devices together; infinite if none can take the work. */
static double
expect_devices_ms (const QdJob *job, const QdWork *work)
{
  double rate = 0;

  for (guint i = 1; i < job->n_lanes; i++)
    if (qd_lane_can_take (&job->lanes[i], work))
      rate += 1 / qd_speed_expect_ms (job, work, i, QD_SPEED_ALONE);
  return 1 / rate;
}

static gboolean
should_share (const QdJob *job, const QdWork *work, double cpu_ms, double devices_ms)
{
  const gboolean is_hybrid = job->target.backend == QD_BACKEND_HYBRID;
  const double alone_ms = MIN (cpu_ms, devices_ms);
  const double ideal_ms = 1 / (1 / cpu_ms + 1 / devices_ms) + QD_DEVICE_LATENCY_MS;
  const double timed_ms = qd_speed_expect_ms (job, work, 1, QD_SPEED_TOGETHER);

  /* The checker, and a machine without a GPU, ask for the sharing itself and not for speed. */
  if (is_hybrid
      && (job->options.max_grains > 0 || !qd_device_get_info (job->lanes[1].device)->is_gpu))
    return TRUE;
  if (timed_ms > 0)
    return MAX (ideal_ms, timed_ms) < TIMED_SHARING_GAIN * alone_ms;
  return is_hybrid || ideal_ms < MODELLED_SHARING_GAIN * alone_ms;
}

QdLaneChoice
qd_job_choose_lanes (QdJob *job, const QdWork *work)
{
  double cpu_ms, devices_ms;

  if (work->run_device == NULL)
    return QD_ON_CPU;
  if (!qd_job_may_choose (job))
    return job->n_lanes > 1 ? QD_ON_DEVICES : QD_ON_CPU;

  cpu_ms = qd_speed_expect_ms (job, work, 0, QD_SPEED_ALONE);
  if (job->target.backend == QD_BACKEND_AUTO && !job->has_looked_for_gpus)
    qd_job_consider_gpus (job, expect_saving_ms (job, work, cpu_ms), 1);
  if (job->target.backend == QD_BACKEND_AUTO && cpu_ms < QD_DEVICE_LATENCY_MS)
    return QD_ON_CPU;
  devices_ms = expect_devices_ms (job, work);
  if (isinf (devices_ms))
    return QD_ON_CPU;
  if (should_share (job, work, cpu_ms, devices_ms))
    return QD_ON_BOTH;
  return cpu_ms <= devices_ms ? QD_ON_CPU : QD_ON_DEVICES;
}
