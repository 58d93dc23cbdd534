/* The search of the k-d tree without doubles. It finds the very neighbours that qd_kriging_search
 * () does.
 *
 * Keys in floats settle nearly every cell. Where the last neighbour is within their rounding error
 * of the next sample or of the search radius, the search is made again, with the exact keys of the
 * samples at about that distance. */

#ifndef QD_KRIGING_SINGLE_SEARCH_H
#define QD_KRIGING_SINGLE_SEARCH_H

#include "qd-kriging-offsets.h"
#include "qd-kriging-ranking.h"

#define QD_ANY_QUADRANT 4u
#define QD_OUT_OF_REACH 1e38f /* above the frame's max_key */

/* Bounds on the rounding errors of two keys together: as parts of the key, and in units squared. */
#define QD_PLANAR_KEY_ERROR 0x1p-19f
#define QD_GLOBE_KEY_ERROR 0x1p-17f
#define QD_ANTIPODAL_KEY_ERROR 0.02f
#define QD_LEAST_KEY_ERROR 0x1p-20f

/* The same for the distance from a quadrant's border. */
#define QD_BORDER_ERROR 0x1p-20f

/* Each is as large as its counterpart in doubles. */
typedef struct
{
  QdPosition low, high;
  uint32_t first, end;
} QdSingleNode;

typedef struct
{
  QdPosition position;
  uint32_t sample, unused;
} QdSinglePoint;

typedef struct
{
  QD_GLOBAL const QdSingleNode *nodes;
  QD_GLOBAL const QdSinglePoint *points;
  QD_GLOBAL const QdKrigingSample *samples;
  QdSoftPlace exact_place;
  QdPosition place;
  QdSoft exact_max_key;
  float max_key;
  uint32_t lonlat, first_leaf, quadrant;
} QdSearch;

/* One walk through the tree. Its list holds the bits of floats or of exact keys. Those of any float
 * rank before those of any exact key but zero. */
typedef struct
{
  int is_exact;
  float bound;      /* no sample with a greater key matters */
  float exact_from; /* samples with lesser keys are ranked by them */
  float runner_up;  /* the least key that has no place in the list */
} QdTreeWalk;

QD_FN float
qd_key_error (uint32_t lonlat, float key)
{
  return key
             * (!lonlat                  ? QD_PLANAR_KEY_ERROR
                : key < QD_ANTIPODAL_KEY ? QD_GLOBE_KEY_ERROR
                                         : QD_ANTIPODAL_KEY_ERROR)
         + QD_LEAST_KEY_ERROR;
}

QD_FN float
qd_key_above (uint32_t lonlat, float key)
{
  return key + qd_key_error (lonlat, key);
}

QD_FN float
qd_key_below (uint32_t lonlat, float key)
{
  return key - qd_key_error (lonlat, key);
}

/* Places that are @step apart have no smaller key. */
QD_FN float
qd_least_key_of_step (uint32_t lonlat, QdKrigingPlace step)
{
  const float radius = QD_K (QD_LEAST_RADIUS_KM / QD_WGS84_RADIUS_KM),
              chord = qd_step_squared (step);

  if (!lonlat)
    return step.x * step.x + step.y * step.y;
  return radius * radius * chord
         * qd_least_arc_over_chord (chord / (1 << QD_GLOBE_EXPONENT) / (1 << QD_GLOBE_EXPONENT));
}

/* On the globe, the direction of east in x and y, times the cosine of the latitude. */
QD_FN QdKrigingPlace
qd_search_east (const QdSearch *search)
{
  const QdOffset zero = { 0, 0 };
  const float unit = 1.0f / (1 << QD_GLOBE_EXPONENT);
  const QdKrigingPlace east = {
    search->lonlat ? unit * qd_offset_subtract (zero, search->place.y) : 1,
    search->lonlat ? unit * qd_offset_subtract (search->place.x, zero) : 0, 0
  };

  return east;
}

/* How far the box from the step @low to the step @high reaches into the search's quadrant, as a
 * multiple of the rounding error: below −1 it surely does not, and above 1 it surely does. */
QD_FN float
qd_reach_into_quadrant (const QdSearch *search, QdKrigingPlace low, QdKrigingPlace high)
{
  const QdKrigingPlace east = qd_search_east (search);
  const float side = search->quadrant & 1 ? 1 : -1;
  const float x = QD_MAX (side * east.x * low.x, side * east.x * high.x),
              y = QD_MAX (side * east.y * low.y, side * east.y * high.y);
  const float up =
      search->quadrant & 2 ? (search->lonlat ? high.z : high.y) : -(search->lonlat ? low.z : low.y);
  const float across = (x + y) / (1 + fabs (x) + fabs (y));

  return QD_MIN (across, up) / QD_BORDER_ERROR;
}

QD_FN float
qd_gap_between (float low, float high)
{
  return QD_MAX (QD_MAX (low, -high), 0);
}

QD_FN float
qd_least_key_in_node (const QdSearch *search, uint32_t node)
{
  const QdKrigingPlace low =
      qd_step_between (search->lonlat, search->nodes[node].low, search->place);
  const QdKrigingPlace high =
      qd_step_between (search->lonlat, search->nodes[node].high, search->place);
  const QdKrigingPlace gap = { qd_gap_between (low.x, high.x), qd_gap_between (low.y, high.y),
                               qd_gap_between (low.z, high.z) };

  if (search->quadrant != QD_ANY_QUADRANT && qd_reach_into_quadrant (search, low, high) < -1)
    return QD_OUT_OF_REACH;
  return qd_least_key_of_step (search->lonlat, gap);
}

QD_FN int
qd_is_in_quadrant (const QdSearch *search, QdKrigingPlace step, uint32_t sample)
{
  const float reach = qd_reach_into_quadrant (search, step, step);

  if (fabs (reach) > 1)
    return reach > 0;

  QD_GLOBAL const QdKrigingSample *exact = &search->samples[sample];
  const QdSoftPlace place = { exact->x, exact->y, exact->z };

  return qd_soft_quadrant_of (search->lonlat, search->exact_place, place) == search->quadrant;
}

QD_FN void
qd_visit_point (const QdSearch *search,
                QdTreeWalk *walk,
                QdSinglePoint point,
                uint32_t n,
                QdSoft *keys,
                uint32_t *samples)
{
  const QdKrigingPlace step = qd_step_between (search->lonlat, point.position, search->place);
  const float last = qd_bits_to_float ((uint32_t) keys[n - 1]);
  float key = qd_least_key_of_step (search->lonlat, step);
  QdSoft rank;

  if (key > walk->bound
      || (search->quadrant != QD_ANY_QUADRANT && !qd_is_in_quadrant (search, step, point.sample)))
    return;
  if (search->lonlat
      && (key = qd_single_globe_key (step, point.position, search->place)) > walk->bound)
    return;

  rank = qd_float_to_bits (key);
  if (walk->is_exact && key >= walk->exact_from)
    {
      QD_GLOBAL const QdKrigingSample *exact = &search->samples[point.sample];
      const QdSoftPlace place = { exact->x, exact->y, exact->z };

      rank = qd_soft_key (search->lonlat, search->exact_place, place);
    }
  qd_kriging_offer (rank, point.sample, n, keys, samples);
  if (!walk->is_exact)
    {
      walk->runner_up = QD_MIN (walk->runner_up, QD_MAX (key, last));
      walk->bound = qd_key_above (search->lonlat, qd_bits_to_float ((uint32_t) keys[n - 1]));
    }
}

QD_FN void
qd_walk_tree (const QdSearch *search, QdTreeWalk *walk, uint32_t n, QdSoft *keys, uint32_t *samples)
{
  uint32_t stack[QD_KRIGING_MAX_DEPTH], depth = 0;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      keys[i] = walk->is_exact ? search->exact_max_key : qd_float_to_bits (walk->bound);
      samples[i] = QD_KRIGING_NO_SAMPLE;
    }

  for (stack[depth++] = 1; depth > 0;)
    {
      uint32_t node = stack[--depth];
      float least = qd_least_key_in_node (search, node);

      while (least <= walk->bound && node < search->first_leaf)
        {
          const float left = qd_least_key_in_node (search, 2 * node);
          const float right = qd_least_key_in_node (search, 2 * node + 1);

          node = 2 * node + (right < left);
          least = QD_MIN (left, right);
          if (QD_MAX (left, right) <= walk->bound)
            stack[depth++] = node ^ 1;
        }
      if (least > walk->bound)
        continue;

      for (uint32_t i = search->nodes[node].first; i < search->nodes[node].end; i++)
        qd_visit_point (search, walk, search->points[i], n, keys, samples);
    }
  if (n > QD_MAX_SORTED)
    qd_sort_heap (n, keys, samples);
}

/* After a walk in floats: whether it has settled the first @wanted. If not, @walk becomes the one
 * that will. */
QD_FN int
qd_is_settled (const QdSearch *search,
               QdTreeWalk *walk,
               uint32_t wanted,
               uint32_t n,
               const QdSoft *keys,
               const uint32_t *samples)
{
  const uint32_t lonlat = search->lonlat;
  float last = 0, next = walk->runner_up, edge;
  uint32_t count = 0;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      const int is_neighbour = i < wanted && samples[i] != QD_KRIGING_NO_SAMPLE;

      count += is_neighbour;
      last = is_neighbour ? qd_bits_to_float ((uint32_t) keys[i]) : last;
      next = i == wanted ? qd_bits_to_float ((uint32_t) keys[i]) : next;
    }

  edge = count == wanted ? QD_MIN (last, search->max_key) : search->max_key;
  walk->exact_from = qd_key_below (lonlat, edge);
  walk->bound = qd_key_above (lonlat, edge);
  return qd_key_above (lonlat, last) < search->max_key && (count < wanted || next > walk->bound);
}

/* A call, so that the registers that it needs do not slow the walk in floats. */
QD_RARE_FN void
qd_walk_exactly (QdSearch search,
                 float bound,
                 float exact_from,
                 uint32_t n,
                 QdSoft *keys,
                 uint32_t *samples)
{
  QdTreeWalk walk = { 1, bound, exact_from, 0 };

  qd_walk_tree (&search, &walk, n, keys, samples);
}

/* Of the @n @samples, the first @wanted are the neighbours, or QD_KRIGING_NO_SAMPLE after the last.
 */
QD_FN void
qd_single_search (const QdSearch *search,
                  uint32_t wanted,
                  uint32_t n,
                  QdSoft *keys,
                  uint32_t *samples)
{
  QdTreeWalk walk = { 0, qd_key_above (search->lonlat, search->max_key), 0, QD_OUT_OF_REACH };

  qd_walk_tree (search, &walk, n, keys, samples);
  if (!qd_is_settled (search, &walk, wanted, n, keys, samples))
    qd_walk_exactly (*search, walk.bound, walk.exact_from, wanted, keys, samples);
}

/* The same for a list in registers, which a call cannot fill. */
QD_FN void
qd_single_search_few (const QdSearch *search,
                      uint32_t wanted,
                      uint32_t n,
                      QdSoft *keys,
                      uint32_t *samples)
{
  QdTreeWalk walk = { 0, qd_key_above (search->lonlat, search->max_key), 0, QD_OUT_OF_REACH };
  QdSoft exact_keys[QD_KRIGING_FEW];
  uint32_t found[QD_KRIGING_FEW];

  qd_walk_tree (search, &walk, n, keys, samples);
  if (qd_is_settled (search, &walk, wanted, n, keys, samples))
    return;

  qd_walk_exactly (*search, walk.bound, walk.exact_from, wanted, exact_keys, found);
  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    samples[i] = i < wanted ? found[i] : QD_KRIGING_NO_SAMPLE;
}

/* Lists the neighbours from all four quadrants, and fills the rest of the @n @samples with
 * QD_KRIGING_NO_SAMPLE. */
QD_FN void
qd_single_search_quadrants (QdSearch *search,
                            uint32_t per_quadrant,
                            uint32_t n,
                            QdSoft *keys,
                            uint32_t *samples)
{
  uint32_t found[QD_KRIGING_MAX_PER_QUADRANT], count = 0;

  for (search->quadrant = 0; search->quadrant < 4; search->quadrant++)
    {
      qd_single_search (search, per_quadrant, per_quadrant, keys, found);
      for (uint32_t i = 0; i < per_quadrant; i++)
        if (found[i] != QD_KRIGING_NO_SAMPLE)
          samples[count++] = found[i];
    }
  while (count < n)
    samples[count++] = QD_KRIGING_NO_SAMPLE;
}

#endif
