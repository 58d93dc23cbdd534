/* How much of a work a device gets at a time. A range cannot be cancelled, and a long one trips the
 * watchdog of a GPU that drives a display. Nothing tells how fast a device is, so its first range
 * of each kind of work is small, and the later ones grow while they stay short.
 *
 * Ranges are measured by their part of the work's cpu_ns, so what is found holds at any size. */

#include "qd-job-private.h"

#define FIRST_RANGE_NS 2e6
#define LONGEST_RANGE_MS 150

/* The rows of a range can be far cheaper than those of the next, as land is for a flow. */
#define GREATEST_GROWTH 8

typedef struct
{
  double allowed_ns;
  gboolean has_run;
  double shortest_ms; /* but for the first range, which may include compiling; 0 until then */
} Limit;

static GMutex lock;

static Limit *
get_limit (QdDevice *device, const QdWork *work)
{
  static GHashTable *limits;
  g_autofree char *key = g_strdup_printf ("%p %s", (gpointer) device, work->name);
  Limit *limit;

  if (limits == NULL)
    limits = g_hash_table_new (g_str_hash, g_str_equal);
  if ((limit = g_hash_table_lookup (limits, key)) == NULL)
    {
      limit = g_memdup2 (&(Limit){ FIRST_RANGE_NS }, sizeof (Limit));
      g_hash_table_insert (limits, g_steal_pointer (&key), limit);
    }
  return limit;
}

double
qd_range_limit_get (QdDevice *device, const QdWork *work)
{
  QD_LOCK_SCOPE (&lock);
  const double by_time = get_limit (device, work)->allowed_ns / qd_work_get_cost (work);
  const double by_memory = qd_device_get_room (device) / MAX (work->device_bytes, 1);

  return MIN (by_time, by_memory) * work->n_units;
}

void
qd_range_limit_update (QdDevice *device, const QdWork *work, QdRange range, double elapsed_ms)
{
  QD_LOCK_SCOPE (&lock);
  Limit *limit = get_limit (device, work);
  const double cost_ns = qd_work_get_cost (work) * range.count / work->n_units;
  double growth;

  if (limit->has_run && (limit->shortest_ms == 0 || elapsed_ms < limit->shortest_ms))
    limit->shortest_ms = elapsed_ms;
  limit->has_run = TRUE;

  /* Where even the smallest range is long, it may be leaving most of the device idle. */
  growth = MAX (LONGEST_RANGE_MS, 2 * limit->shortest_ms) / MAX (elapsed_ms, 1e-6);
  limit->allowed_ns = growth < 1 ? cost_ns * growth
                                 : MAX (limit->allowed_ns, cost_ns * MIN (growth, GREATEST_GROWTH));
}
