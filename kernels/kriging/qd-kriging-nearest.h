/* The search of the k-d tree for one place, on the CPU and on a device. */

#ifndef QD_KRIGING_NEAREST_H
#define QD_KRIGING_NEAREST_H

#include "qd-kriging-rules.h"

#define QD_KRIGING_MAX_DEPTH 32

/* Longer lists are heaps during the search. */
#define QD_MAX_SORTED 20

/* A list in a device's registers is best shifted without branches. */
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define QD_IS_IN_REGISTERS(n) ((n) == QD_KRIGING_FEW)
#else
#define QD_IS_IN_REGISTERS(n) 0
#endif

QD_FN double
qd_gap_squared (double x, double low, double high)
{
  const double gap = x - QD_CLAMP (x, low, high);

  return gap * gap;
}

/* The first terms of the squared arc as a series in the squared @chord. */
QD_FN double
qd_least_arc_over_chord (double chord)
{
  return 1 + chord * (1.0 / 12 + chord * (1.0 / 90 + chord * (1.0 / 560)));
}

/* Just below the key of two places on the globe, without its roots and divisions. */
QD_FN double
qd_least_globe_key (QdPlace a, QdPlace b)
{
  const double dz = a.z - b.z, height = a.z + b.z, chord = qd_kriging_key (0, a, b) + dz * dz;
  const double bulge =
      chord * height * height * (0.5 - chord * chord / 32) - dz * dz * (4 - chord / 2);

  return QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * (1 - 1e-9) * qd_least_arc_over_chord (chord)
         * (chord + QD_WGS84_FLATTENING * bulge);
}

/* No point in @node has a smaller key than this. */
QD_FN double
qd_kriging_least_key (uint32_t lonlat, QD_GLOBAL const QdKrigingNode *node, QdPlace place)
{
  const double flat = qd_gap_squared (place.x, node->low[0], node->high[0])
                      + qd_gap_squared (place.y, node->low[1], node->high[1]);
  double chord;

  if (!lonlat)
    return flat;
  chord = flat + qd_gap_squared (place.z, node->low[2], node->high[2]);
  return QD_LEAST_RADIUS_KM * QD_LEAST_RADIUS_KM * chord * qd_least_arc_over_chord (chord);
}

/* Keys are never negative, so their bits sort as they do. Most cards compare integers much faster
 * than doubles. */
QD_FN int
qd_ranks_before (double key, uint32_t sample, double other_key, uint32_t other)
{
  return qd_double_to_bits (key) < qd_double_to_bits (other_key) + (sample < other);
}

/* A long list is a heap of @size entries that hangs from its last. Replaces that, the farthest. */
QD_FN void
qd_sink_into_heap (double key,
                   uint32_t sample,
                   uint32_t size,
                   double *last_key,
                   uint32_t *last_sample)
{
  int at = 0;

  for (int child = 1; child < (int) size; child = 2 * at + 1)
    {
      child += child + 1 < (int) size
               && qd_ranks_before (last_key[-child], last_sample[-child], last_key[-child - 1],
                                   last_sample[-child - 1]);
      if (!qd_ranks_before (key, sample, last_key[-child], last_sample[-child]))
        break;
      last_key[-at] = last_key[-child];
      last_sample[-at] = last_sample[-child];
      at = child;
    }
  last_key[-at] = key;
  last_sample[-at] = sample;
}

QD_FN void
qd_sort_heap (uint32_t n, double *keys, uint32_t *samples)
{
  for (uint32_t i = 0; i + 1 < n; i++)
    {
      const double key = keys[i];
      const uint32_t sample = samples[i];

      keys[i] = keys[n - 1];
      samples[i] = samples[n - 1];
      qd_sink_into_heap (key, sample, n - 1 - i, keys + n - 1, samples + n - 1);
    }
  for (uint32_t i = 0, j = n - 1; i < j; i++, j--)
    {
      const double key = keys[i];
      const uint32_t sample = samples[i];

      keys[i] = keys[j];
      samples[i] = samples[j];
      keys[j] = key;
      samples[j] = sample;
    }
}

QD_FN void
qd_kriging_offer (double key, uint32_t sample, uint32_t n, double *keys, uint32_t *samples)
{
  int goes_here = qd_ranks_before (key, sample, keys[n - 1], samples[n - 1]);

  if (!goes_here)
    return;
  if (n > QD_MAX_SORTED)
    {
      qd_sink_into_heap (key, sample, n, keys + n - 1, samples + n - 1);
      return;
    }

  QD_UNROLL
  for (uint32_t i = n; i-- > 0;)
    {
      const uint32_t previous = i > 0 ? i - 1 : 0;
      const int goes_further =
          i > 0 && qd_ranks_before (key, sample, keys[previous], samples[previous]);

      keys[i] = goes_further ? keys[previous] : goes_here ? key : keys[i];
      samples[i] = goes_further ? samples[previous] : goes_here ? sample : samples[i];
      goes_here = goes_further;
      if (!goes_here && !QD_IS_IN_REGISTERS (n))
        break;
    }
}

/* The @n nearest samples within the search radius, nearest first, then QD_KRIGING_NO_SAMPLE. */
QD_FN void
qd_kriging_search (const QdKrigingPlan *plan,
                   QD_GLOBAL const QdKrigingNode *nodes,
                   QD_GLOBAL const QdKrigingPoint *points,
                   QdPlace place,
                   uint32_t n,
                   double *keys,
                   uint32_t *samples)
{
  uint32_t stack[QD_KRIGING_MAX_DEPTH], depth = 0;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      keys[i] = plan->max_key;
      samples[i] = QD_KRIGING_NO_SAMPLE;
    }

  for (stack[depth++] = 1; depth > 0;)
    {
      uint32_t node = stack[--depth];
      double least = qd_kriging_least_key (plan->lonlat, &nodes[node], place);

      while (least <= keys[n - 1] && node < plan->first_leaf)
        {
          const double left = qd_kriging_least_key (plan->lonlat, &nodes[2 * node], place);
          const double right = qd_kriging_least_key (plan->lonlat, &nodes[2 * node + 1], place);

          node = 2 * node + (right < left);
          least = QD_MIN (left, right);
          if (QD_MAX (left, right) <= keys[n - 1])
            stack[depth++] = node ^ 1;
        }
      if (least > keys[n - 1])
        continue;

      for (uint32_t i = nodes[node].first; i < nodes[node].end; i++)
        {
          const QdKrigingPoint point = points[i];
          const QdPlace other = qd_place (point.position[0], point.position[1], point.position[2]);

          if (!plan->lonlat || qd_least_globe_key (place, other) <= keys[n - 1])
            qd_kriging_offer (qd_kriging_key (plan->lonlat, place, other), point.sample, n, keys,
                              samples);
        }
    }
  if (n > QD_MAX_SORTED)
    qd_sort_heap (n, keys, samples);
}

#endif
