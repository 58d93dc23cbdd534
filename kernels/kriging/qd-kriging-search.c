#include "qd-kriging-search.h"

#include "qd-kriging-quadrants.h"

static double
find_in_order (const QdKrigingProblem *problem,
               QdKrigingSample place,
               uint32_t left_out,
               QdKrigingSet *set)
{
  const uint32_t n = QD_CLAMP (problem->plan.nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  double keys[QD_KRIGING_MAX_NEIGHBOURS];

  qd_kriging_search (&problem->plan, problem->nodes, problem->points, qd_place_of (place), left_out,
                     n, keys, set->samples);
  if (n > QD_MAX_SORTED)
    qd_sort_heap (n, keys, set->samples);
  for (set->count = 0; set->count < n && set->samples[set->count] != QD_KRIGING_NO_SAMPLE;)
    set->count++;
  return keys[n - 1];
}

double
qd_kriging_find_nearest (const QdKrigingProblem *problem, QdKrigingSample place, QdKrigingSet *set)
{
  return find_in_order (problem, place, QD_KRIGING_NO_SAMPLE, set);
}

void
qd_kriging_find_neighbours (const QdKrigingProblem *problem,
                            QdKrigingSample place,
                            uint32_t left_out,
                            QdKrigingSet *set)
{
  if (problem->plan.per_quadrant > 0)
    set->count = qd_kriging_search_quadrants (&problem->plan, problem->nodes, problem->points,
                                              qd_place_of (place), left_out, set->samples);
  else
    find_in_order (problem, place, left_out, set);
}

bool
qd_kriging_find_within (const QdKrigingProblem *problem,
                        QdKrigingSample place,
                        double max_key,
                        uint32_t room,
                        uint32_t *samples,
                        uint32_t *count)
{
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1] = { 1 };

  *count = 0;
  for (uint32_t depth = 1; depth > 0;)
    {
      const uint32_t number = stack[--depth];
      const QdKrigingNode *node = &problem->nodes[number];

      if (qd_kriging_least_key (qd_kriging_space (&problem->plan), node, qd_place_of (place))
          > max_key)
        continue;

      if (number < problem->plan.first_leaf)
        {
          stack[depth++] = 2 * number;
          stack[depth++] = 2 * number + 1;
        }
      else if (*count + node->end - node->first > room)
        return false;
      else
        for (uint32_t i = node->first; i < node->end; i++)
          samples[(*count)++] = problem->points[i].sample;
    }
  return true;
}

QdKrigingLine
qd_kriging_line (bool lonlat, double position)
{
  /* Reduced first, so that both names of a meridian give the same bits. */
  const double radians =
      lonlat ? (position - 360 * floor (position / 360 + 0.5)) * (M_PI / 180) : 0;

  return lonlat ? (QdKrigingLine){ position, cos (radians), sin (radians) }
                : (QdKrigingLine){ position, 1, 0 };
}

QdKrigingSample
qd_kriging_place (bool lonlat, double x, double y)
{
  return qd_kriging_locate (lonlat, qd_kriging_line (lonlat, x), qd_kriging_line (lonlat, y));
}
