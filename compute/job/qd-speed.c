/* How long a piece of work is expected to take on a lane. A rough model answers until the same kind
 * of work has been timed there, in this process and at about the same size. */

#include "qd-job-private.h"

/* The model of a GPU. */
#define GPU_CORES 100 /* it is worth so many CPU cores */
#define BUS_BYTES_PER_MS 20e6

/* An OpenCL device that is really the CPU takes this many times as long as one core. */
#define CPU_DEVICE_SLOWNESS 3

/* Measured times, per nanosecond of the work's cpu_ns. */
typedef struct
{
  double expected_ms, last_ms;
} Speed;

static GMutex lock;
static GHashTable *speeds;

double
qd_speed_model_gpu_ms (const QdWork *work)
{
  return QD_DEVICE_LATENCY_MS + work->bus_bytes / BUS_BYTES_PER_MS
         + work->cpu_ns * 1e-6 / GPU_CORES;
}

static double
model_ms (const QdJob *job, const QdWork *work, guint lane)
{
  const double core_ms = qd_work_get_cost (work) * 1e-6;

  if (lane == 0)
    return core_ms / qd_target_get_threads (&job->target);
  return qd_speed_model_gpu_ms (work)
         + (qd_device_get_info (job->lanes[lane].device)->is_gpu ? 0
                                                                 : CPU_DEVICE_SLOWNESS * core_ms);
}

/* Call it with the lock held. Sizes within the same power of two share a record. */
static Speed *
get_speed (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind)
{
  const int threads = lane > 0 && kind == QD_SPEED_ALONE ? 0 : qd_target_get_threads (&job->target);
  g_autofree char *key =
      g_strdup_printf ("%s %d %p %d %d", work->name, ilogb (qd_work_get_cost (work)),
                       (gpointer) job->lanes[lane].device, threads, kind);
  Speed *speed;

  if (speeds == NULL)
    speeds = g_hash_table_new (g_str_hash, g_str_equal);
  if ((speed = g_hash_table_lookup (speeds, key)) == NULL)
    g_hash_table_insert (speeds, g_steal_pointer (&key), speed = g_new0 (Speed, 1));
  return speed;
}

double
qd_speed_expect_ms (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind)
{
  QD_LOCK_SCOPE (&lock);
  double ms = get_speed (job, work, lane, kind)->expected_ms;

  if (ms == 0 && kind == QD_SPEED_SHARED)
    ms = get_speed (job, work, lane, QD_SPEED_ALONE)->expected_ms;
  return ms > 0 || kind == QD_SPEED_TOGETHER ? ms * qd_work_get_cost (work)
                                             : model_ms (job, work, lane);
}

/* A faster run replaces the estimate. A slower one counts only if the next is slow too, since a
 * first run pays for allocations and any run can be disturbed. A CPU that shares work is judged by
 * the slower of the two instead, so that the device does not wait for it. */
void
qd_speed_record (const QdJob *job,
                 const QdWork *work,
                 guint lane,
                 QdSpeedKind kind,
                 double whole_ms)
{
  QD_LOCK_SCOPE (&lock);
  Speed *speed = get_speed (job, work, lane, kind);
  const double ms = MAX (whole_ms, 1e-6) / qd_work_get_cost (work);
  const double before_ms =
      speed->last_ms > 0 ? speed->last_ms : model_ms (job, work, lane) / qd_work_get_cost (work);

  speed->expected_ms =
      lane == 0 && kind == QD_SPEED_SHARED ? MAX (ms, speed->last_ms) : MIN (ms, before_ms);
  speed->last_ms = ms;
}
