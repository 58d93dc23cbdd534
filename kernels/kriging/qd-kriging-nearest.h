/* The search of the k-d tree for one place, on the CPU and on a device. */

#ifndef QD_KRIGING_NEAREST_H
#define QD_KRIGING_NEAREST_H

#include "qd-kriging-ranking.h"
#include "qd-kriging-rules.h"

QD_FN double
qd_gap_squared (double x, double low, double high)
{
  const double gap = x - QD_CLAMP (x, low, high);

  return gap * gap;
}

/* Just below the key of two places on the globe, without its roots and divisions. */
QD_FN double
qd_least_globe_key (QdKrigingPlace a, QdKrigingPlace b)
{
  const double dz = a.z - b.z, height = a.z + b.z, chord = qd_kriging_key (0, a, b) + dz * dz;
  const double flattening_term =
      chord * height * height * (0.5 - chord * chord / 32) - dz * dz * (4 - chord / 2);

  return QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * (1 - 1e-9) * qd_least_arc_over_chord (chord)
         * (chord + QD_WGS84_FLATTENING * flattening_term);
}

/* No point in @node has a smaller key than this. */
QD_FN double
qd_kriging_least_key (uint32_t lonlat, QD_GLOBAL const QdKrigingNode *node, QdKrigingPlace place)
{
  const double flat = qd_gap_squared (place.x, node->low[0], node->high[0])
                      + qd_gap_squared (place.y, node->low[1], node->high[1]);
  double chord;

  if (!lonlat)
    return flat;
  chord = flat + qd_gap_squared (place.z, node->low[2], node->high[2]);
  return QD_LEAST_RADIUS_KM * QD_LEAST_RADIUS_KM * chord * qd_least_arc_over_chord (chord);
}

/* The @n nearest samples within the search radius, nearest first, then QD_KRIGING_NO_SAMPLE. */
QD_FN void
qd_kriging_search (const QdKrigingPlan *plan,
                   QD_GLOBAL const QdKrigingNode *nodes,
                   QD_GLOBAL const QdKrigingPoint *points,
                   QdKrigingPlace place,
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
          const QdKrigingPlace other =
              qd_place (point.position[0], point.position[1], point.position[2]);

          if (!plan->lonlat || qd_least_globe_key (place, other) <= keys[n - 1])
            qd_kriging_offer (qd_kriging_key (plan->lonlat, place, other), point.sample, n, keys,
                              samples);
        }
    }
  if (n > QD_MAX_SORTED)
    qd_sort_heap (n, keys, samples);
}

#endif
