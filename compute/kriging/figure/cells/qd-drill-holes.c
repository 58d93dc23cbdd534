#include "qd-drill-holes.h"

typedef struct
{
  guint hole, sample;
  double distance; /* squared, from an end of the hole */
} Stop;

static int
compare_stops (const void *a, const void *b)
{
  const Stop *first = a, *second = b;

  if (first->hole != second->hole)
    return first->hole < second->hole ? -1 : 1;
  return (first->distance > second->distance) - (first->distance < second->distance);
}

static double
measure (const QdSamples *samples, guint i, guint j)
{
  const QdKrigingSample a = samples->samples[i], b = samples->samples[j];

  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/* The sample that is farthest from any other of its hole is at one end of it. */
guint *
qd_drill_holes_sort (const QdSamples *samples)
{
  const guint n = samples->n, *holes = samples->holes;
  g_autofree guint *any = g_new (guint, samples->n_holes), *ends = g_new (guint, samples->n_holes);
  g_autofree Stop *stops = g_new (Stop, n);
  guint *order = g_new (guint, n);

  for (guint i = 0; i < n && holes != NULL; i++)
    any[holes[i]] = ends[holes[i]] = i;
  for (guint i = 0; i < n && holes != NULL; i++)
    if (measure (samples, i, any[holes[i]]) > measure (samples, ends[holes[i]], any[holes[i]]))
      ends[holes[i]] = i;
  for (guint i = 0; i < n; i++)
    stops[i] = holes != NULL ? (Stop){ holes[i], i, measure (samples, i, ends[holes[i]]) }
                             : (Stop){ i, i };

  qsort (stops, n, sizeof *stops, compare_stops);
  for (guint i = 0; i < n; i++)
    order[i] = stops[i].sample;
  return order;
}
