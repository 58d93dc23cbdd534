/* How fast each lane is at each kind of work: a rough model, corrected by what this process
 * measures. */

#include "qd-job-private.h"

#define GPU_LATENCY_MS 0.05
#define GPU_CORES 100 /* a GPU taken as so many CPU cores */
#define BUS_BYTES_PER_MS 20e6

typedef struct
{
  const char *work;
  QdDevice *device;
  gboolean is_shared;
  double correction; /* measured over modelled */
  double last;       /* the same for the last run alone */
} Speed;

G_LOCK_DEFINE_STATIC (speeds);
static GArray *speeds;

static double
model_ms (const QdWork *work, const QdLane *lane, int threads)
{
  const double core_ms = MAX (work->cpu_ns, 1) * 1e-6;

  if (lane->device == NULL)
    return core_ms / threads;
  return GPU_LATENCY_MS + work->bus_bytes / BUS_BYTES_PER_MS
         + (qd_device_get_info (lane->device)->is_gpu ? core_ms / GPU_CORES : 3 * core_ms);
}

static Speed *
find_speed (const QdWork *work, const QdLane *lane, gboolean is_shared)
{
  for (guint i = 0; speeds != NULL && i < speeds->len; i++)
    {
      Speed *speed = &g_array_index (speeds, Speed, i);

      if (speed->device == lane->device && speed->is_shared == is_shared
          && g_str_equal (speed->work, work->name))
        return speed;
    }
  return NULL;
}

double
qd_speed_predict_ms (const QdWork *work, const QdLane *lane, int threads, gboolean is_shared)
{
  const Speed *speed;
  double correction;

  G_LOCK (speeds);
  speed = find_speed (work, lane, is_shared);
  if (speed == NULL)
    speed = find_speed (work, lane, FALSE);
  correction = speed != NULL ? speed->correction : 1;
  G_UNLOCK (speeds);
  return model_ms (work, lane, threads) * correction;
}

void
qd_speed_learn (const QdWork *work,
                const QdLane *lane,
                int threads,
                gboolean is_shared,
                double whole_ms)
{
  const double measured = MAX (whole_ms, 1e-6) / model_ms (work, lane, threads);
  Speed *speed;

  G_LOCK (speeds);
  if (speeds == NULL)
    speeds = g_array_new (FALSE, FALSE, sizeof (Speed));

  /* A first run pays for allocations and a disturbed one for its neighbours. Neither may put a lane
   * out of use for good, so bad news counts slowly and good news at once. Lanes that share
   * work all stay in use, so of their last two runs a device goes by the better, and the CPU,
   * which must not keep a device waiting, by the worse. */
  speed = find_speed (work, lane, is_shared);
  if (speed == NULL)
    g_array_append_val (
        speeds,
        ((Speed){ work->name, lane->device, is_shared,
                  is_shared && lane->device == NULL ? measured : MIN (measured, 1), measured }));
  else
    {
      if (is_shared && lane->device == NULL)
        speed->correction = MAX (measured, speed->last);
      else
        speed->correction = MIN (measured, is_shared ? speed->last : 1.5 * speed->correction);
      speed->last = measured;
    }
  G_UNLOCK (speeds);
}
