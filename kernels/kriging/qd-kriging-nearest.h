/* The search of the k-d tree for one place, on the CPU and on a device. */

#ifndef QD_KRIGING_NEAREST_H
#define QD_KRIGING_NEAREST_H

#include "qd-kriging-ranking.h"
#include "qd-kriging-rules.h"

/* Just below the key of two places on the globe, without its roots and divisions. */
QD_FN double
qd_least_globe_key (QdKrigingPlace a, QdKrigingPlace b)
{
  const double dz = a.z - b.z, height = a.z + b.z, chord = qd_kriging_key (QD_SPACE_SOLID, a, b);
  const double flattening_term =
      chord * height * height * (0.5 - chord * chord / 32) - dz * dz * (4 - chord / 2);

  return QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * (1 - 1e-9) * qd_least_arc_over_chord (chord)
         * (chord + QD_WGS84_FLATTENING * flattening_term);
}

/* The @n nearest samples within the search radius, apart from @left_out, and QD_KRIGING_NO_SAMPLE
 * for any that are lacking. The farthest is last, and up to QD_MAX_SORTED are all in order. */
QD_FN void
qd_kriging_search (const QdKrigingPlan *plan,
                   QD_GLOBAL const QdKrigingNode *nodes,
                   QD_GLOBAL const QdKrigingPoint *points,
                   QdKrigingPlace place,
                   uint32_t left_out,
                   uint32_t n,
                   double *keys,
                   uint32_t *samples)
{
  const uint32_t space = qd_kriging_space (plan);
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
      double least = qd_kriging_least_key (space, &nodes[node], place);

      while (least <= keys[n - 1] && node < plan->first_leaf)
        {
          const double left = qd_kriging_least_key (space, &nodes[2 * node], place);
          const double right = qd_kriging_least_key (space, &nodes[2 * node + 1], place);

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

          if (point.sample != left_out
              && (!plan->lonlat || qd_least_globe_key (place, other) <= keys[n - 1]))
            qd_kriging_offer (qd_kriging_key (space, place, other), point.sample, n, keys, samples);
        }
    }
}

#endif
