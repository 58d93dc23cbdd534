/* The search for the nearest samples in each quadrant round a place, on the CPU and on a device.
 *
 * Bit 0 of a quadrant is set to the east and bit 1 to the north; a sample level with the place
 * counts as east or north of it. On the globe its meridian and its parallel are the borders.
 *
 * In three dimensions they are octants, as in gstat, and bit 2 is set level with the place or
 * above. */

#ifndef QD_KRIGING_QUADRANTS_H
#define QD_KRIGING_QUADRANTS_H

#include "qd-kriging-nearest.h"

QD_FN uint32_t
qd_quadrant_of (uint32_t space, QdKrigingPlace place, QdKrigingPlace other)
{
  return qd_is_east (space == QD_SPACE_GLOBE, place, other.x, other.y)
         + 2 * qd_is_north (space == QD_SPACE_GLOBE, place, other.y, other.z)
         + 4 * (space == QD_SPACE_SOLID && other.z >= place.z);
}

/* As qd_kriging_least_key (), but −1 if no corner of @node reaches into @quadrant. */
QD_FN double
qd_least_key_in (uint32_t space,
                 QD_GLOBAL const QdKrigingNode *node,
                 QdKrigingPlace place,
                 uint32_t quadrant)
{
  const int lonlat = space == QD_SPACE_GLOBE, east = quadrant & 1, north = quadrant >> 1 & 1;
  const double x = (lonlat && place.y > 0) != east ? node->high[0] : node->low[0],
               y = (place.x > 0) == east ? node->high[1] : node->low[1];

  if (qd_is_east (lonlat, place, x, y) != east
      || qd_is_north (lonlat, place, north ? node->high[1] : node->low[1],
                      north ? node->high[2] : node->low[2])
             != north
      || (space == QD_SPACE_SOLID
          && (quadrant & 4 ? node->high[2] < place.z : node->low[2] >= place.z)))
    return -1;
  return qd_kriging_least_key (space, node, place);
}

/* Sets the plan's number of @keys and @samples for one quadrant, as qd_kriging_search () does but
 * in no order. */
QD_FN void
qd_kriging_search_quadrant (const QdKrigingPlan *plan,
                            QD_GLOBAL const QdKrigingNode *nodes,
                            QD_GLOBAL const QdKrigingPoint *points,
                            QdKrigingPlace place,
                            uint32_t quadrant,
                            uint32_t left_out,
                            double *keys,
                            uint32_t *samples)
{
  const uint32_t n = QD_MAX (plan->per_quadrant, 1u), space = qd_kriging_space (plan);
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1], depth = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      keys[i] = plan->max_key;
      samples[i] = QD_KRIGING_NO_SAMPLE;
    }

  for (stack[depth++] = 1; depth > 0;)
    {
      uint32_t node = stack[--depth];
      double least = qd_least_key_in (space, &nodes[node], place, quadrant);

      while (least >= 0 && least <= keys[n - 1] && node < plan->first_leaf)
        {
          const double left = qd_least_key_in (space, &nodes[2 * node], place, quadrant);
          const double right = qd_least_key_in (space, &nodes[2 * node + 1], place, quadrant);
          const int goes_right = left < 0 || (right >= 0 && right < left);

          node = 2 * node + goes_right;
          least = goes_right ? right : left;
          if (QD_MIN (left, right) >= 0 && QD_MAX (left, right) <= keys[n - 1])
            stack[depth++] = node ^ 1;
        }
      if (least < 0 || least > keys[n - 1])
        continue;

      for (uint32_t i = nodes[node].first; i < nodes[node].end; i++)
        {
          const QdKrigingPoint point = points[i];
          const QdKrigingPlace other =
              qd_place (point.position[0], point.position[1], point.position[2]);

          if (qd_quadrant_of (space, place, other) == quadrant && point.sample != left_out)
            qd_kriging_offer (qd_kriging_key (space, place, other), point.sample, n, keys, samples);
        }
    }
}

/* Lists the neighbours from all the quadrants but for sample @left_out, and returns their number.
 */
QD_FN uint32_t
qd_kriging_search_quadrants (const QdKrigingPlan *plan,
                             QD_GLOBAL const QdKrigingNode *nodes,
                             QD_GLOBAL const QdKrigingPoint *points,
                             QdKrigingPlace place,
                             uint32_t left_out,
                             uint32_t *samples)
{
  double keys[QD_KRIGING_MAX_PER_QUADRANT];
  uint32_t found[QD_KRIGING_MAX_PER_QUADRANT], count = 0;

  for (uint32_t quadrant = 0; quadrant < qd_count_quadrants (plan->is_3d); quadrant++)
    {
      qd_kriging_search_quadrant (plan, nodes, points, place, quadrant, left_out, keys, found);
      for (uint32_t i = 0; i < plan->per_quadrant; i++)
        if (found[i] != QD_KRIGING_NO_SAMPLE)
          samples[count++] = found[i];
    }
  return count;
}

#endif
