/* Finds the neighbours of targets that have too little in common for the search of a whole block:
 * listed places, and cells that are about as far apart as the samples. A vector of them, which lie
 * close together, walks the index as one. A search by quadrants takes a walk for each. */

#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-ranking.h"
#include "qd-kriging-ties.h"

#include <float.h>
#include <string.h>

#define MAX_FOUND 768
#define ANYWHERE (-1) /* in place of a quadrant */

/* An infinite key marks a sample that a place cannot have. */
typedef struct
{
  const QdKrigingProblem *problem;
  QdKrigingPlace places;
  QdReal left_out;                          /* the number of a sample for each */
  QdReal sorted[QD_KRIGING_MAX_NEIGHBOURS]; /* the least keys so far */

  /* Each sample that was among the nearest of some place when it was met. */
  QdReal keys[MAX_FOUND];
  uint32_t found[MAX_FOUND], n_found;

  QdKrigingSet sets[QD_LANES];
} Walk;

/* As qd_least_key_in (), but infinite where no corner of @node reaches into @quadrant. */
QD_FN QdReal
find_least_key (uint32_t space, const QdKrigingNode *node, QdKrigingPlace places, int quadrant)
{
  const QdReal least = qd_kriging_least_key (space, node, places);
  const double *east = quadrant & 1 ? node->high : node->low,
               *west = quadrant & 1 ? node->low : node->high,
               *north = quadrant & 2 ? node->high : node->low,
               *up = quadrant & 4 ? node->high : node->low;
  QdKrigingPlace corner = qd_place (east[0], north[1], up[2]);

  if (quadrant == ANYWHERE)
    return least;
  if (space == QD_SPACE_GLOBE)
    corner = (QdKrigingPlace){ qd_select (places.y > 0, qd_real (west[0]), qd_real (east[0])),
                               qd_select (places.x > 0, qd_real (east[1]), qd_real (west[1])),
                               qd_real (north[2]) };
  return qd_select (qd_has_in_quadrant (space, places, corner, quadrant), least,
                    qd_real (INFINITY));
}

/* Fails if too many have been found. */
QD_FN bool
visit_leaf (Walk *walk, const QdKrigingNode *leaf, uint32_t space, int quadrant, uint32_t n)
{
  const QdKrigingPoint *points = walk->problem->points;
  const QdKrigingPlace places = walk->places;
  const QdReal last = walk->sorted[n - 1];
  const uint32_t first = walk->n_found;
  uint32_t end = first;

  if (first + leaf->end - leaf->first > MAX_FOUND)
    return false;

  for (const QdKrigingPoint *point = points + leaf->first; point < points + leaf->end; point++)
    {
      const QdKrigingPlace other =
          qd_place (point->position[0], point->position[1], point->position[2]);
      QdMask is_allowed = walk->left_out != (double) point->sample;

      if (quadrant != ANYWHERE)
        is_allowed &= qd_has_in_quadrant (space, places, other, quadrant);
      walk->keys[end] =
          qd_select (is_allowed, qd_kriging_key (space, places, other), qd_real (INFINITY));
      walk->found[end] = point->sample;
      end += qd_any (walk->keys[end] <= last);
    }
  for (uint32_t i = first; i < end; i++)
    qd_insert_key (walk->sorted, n, walk->keys[i]);
  walk->n_found = end;
  return true;
}

/* For the nearest @n in @quadrant. */
QD_FN bool
walk_index (Walk *walk, uint32_t space, int quadrant, uint32_t n)
{
  const QdKrigingPlan *plan = &walk->problem->plan;
  const QdKrigingNode *nodes = walk->problem->nodes;
  struct
  {
    QdReal least;
    uint32_t node;
  } stack[QD_KRIGING_MAX_DEPTH + 1];
  uint32_t depth = 1;

  for (uint32_t i = 0; i < n; i++)
    walk->sorted[i] = qd_real (QD_MIN (plan->max_key, DBL_MAX));
  walk->n_found = 0;
  stack[0].least = qd_real (0);
  stack[0].node = 1;

  while (depth-- > 0)
    {
      const size_t node = stack[depth].node;

      if (!qd_any (stack[depth].least <= walk->sorted[n - 1]))
        continue;
      if (node < plan->first_leaf)
        {
          const QdReal left = find_least_key (space, &nodes[2 * node], walk->places, quadrant),
                       right = find_least_key (space, &nodes[2 * node + 1], walk->places, quadrant);
          const uint32_t is_left_nearer = left[0] <= right[0];

          stack[depth + is_left_nearer].least = left;
          stack[depth + is_left_nearer].node = 2 * node;
          stack[depth + !is_left_nearer].least = right;
          stack[depth + !is_left_nearer].node = 2 * node + 1;
          depth += 2;
        }
      else if (!visit_leaf (walk, &nodes[node], space, quadrant, n))
        return false;
    }
  return true;
}

/* Adds the nearest @wanted that the walk has found to each place's set. */
static void
add_neighbours (Walk *walk, uint32_t wanted)
{
  const QdReal last = walk->sorted[wanted - 1];
  uint32_t n = 0;

  for (uint32_t i = 0; i < walk->n_found; i++)
    {
      walk->keys[n] = walk->keys[i];
      walk->found[n] = walk->found[i];
      n += qd_any (walk->keys[i] <= last);
    }
  qd_break_ties (walk->keys, walk->found, n, last, wanted);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      QdKrigingSet *set = &walk->sets[lane];
      uint32_t count = set->count;

      for (uint32_t i = 0; i < n && count < QD_KRIGING_MAX_NEIGHBOURS; i++)
        {
          set->samples[count] = walk->found[i];
          count += walk->keys[i][lane] <= last[lane];
        }
      set->count = count;
    }
}

/* Fails if the places find too many samples. The usual cases have code of their own. */
static bool
find_neighbours (Walk *walk)
{
  const QdKrigingPlan *plan = &walk->problem->plan;
  const uint32_t space = qd_kriging_space (plan),
                 wanted = QD_CLAMP (plan->per_quadrant > 0 ? plan->per_quadrant : plan->nmax, 1,
                                    QD_KRIGING_MAX_NEIGHBOURS);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    walk->sets[lane].count = 0;
  if (plan->per_quadrant == 0)
    {
      if (!(wanted == QD_KRIGING_FEW ? walk_index (walk, space, ANYWHERE, QD_KRIGING_FEW)
                                     : walk_index (walk, space, ANYWHERE, wanted)))
        return false;
      add_neighbours (walk, wanted);
    }
  for (int quadrant = 0;
       quadrant < (int) qd_count_quadrants (plan->is_3d) && plan->per_quadrant > 0; quadrant++)
    {
      if (!(plan->is_3d ? walk_index (walk, QD_SPACE_SOLID, quadrant, wanted)
                        : walk_index (walk, space, quadrant, wanted)))
        return false;
      add_neighbours (walk, wanted);
    }
  return true;
}

/* For a @tile of up to a vector of targets. */
static void
search_tile (Walk *walk,
             QdKrigingBlock tile,
             QdSetTable *table,
             QdKrigingSets *sets,
             uint16_t *of_cell)
{
  const QdKrigingProblem *problem = walk->problem;
  const uint32_t n = tile.width * tile.height;
  QdKrigingTarget targets[QD_LANES];
  bool has_walked;

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      targets[lane] = lane < n ? qd_kriging_get_target (problem, tile.column + lane % tile.width,
                                                        tile.row + lane / tile.width)
                               : targets[0];
      qd_place_set_lane (&walk->places, lane, &targets[lane].place);
      walk->left_out[lane] = targets[lane].left_out;
    }
  has_walked = find_neighbours (walk);

  for (uint32_t lane = 0; lane < n; lane++)
    {
      QdKrigingSet *set = &sets->sets[sets->n_sets];

      if (has_walked)
        memcpy (set, &walk->sets[lane], (1 + walk->sets[lane].count) * sizeof (uint32_t));
      else
        qd_kriging_find_neighbours (problem, targets[lane].place, targets[lane].left_out, set);

      /* Samples that each leave themselves out hardly ever have the same neighbours. */
      of_cell[lane / tile.width * QD_KRIGING_BLOCK_SIDE + lane % tile.width] =
          problem->leaves_out ? sets->n_sets++ : qd_set_table_add_next (table, sets);
    }
}

void
QD_AT_LEVEL (qd_kriging_walk_to_sets) (const QdKrigingProblem *problem,
                                       QdKrigingBlock block,
                                       QdKrigingSets *sets)
{
  const uint32_t height = QD_CLAMP (block.height, 1, 2), width = QD_LANES / height;
  QdSetTable table = { 0 };
  Walk walk;

  walk.problem = problem;
  sets->n_sets = 0;
  for (uint32_t i = 0; i < block.width && problem->leaves_out; i++)
    __builtin_prefetch (&problem->samples[problem->list[block.column + i]]);

  for (uint32_t y = 0; y < block.height; y += height)
    for (uint32_t x = 0; x < block.width; x += width)
      search_tile (&walk,
                   (QdKrigingBlock){ block.column + x, block.row + y,
                                     QD_MIN (width, block.width - x),
                                     QD_MIN (height, block.height - y) },
                   &table, sets, &sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x]);
}
