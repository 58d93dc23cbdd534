/* Finds the neighbours of listed places. A vector of them, which lie close together, walks the
 * index as one. */

#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-ranking.h"
#include "kriging/qd-kriging-rules.h"
#include "qd-kriging-ties.h"

#include <float.h>

#define MAX_FOUND 768

typedef struct
{
  const QdKrigingProblem *problem;
  QdKrigingPlace places;
  QdReal left_out;                          /* the number of a sample for each */
  QdReal sorted[QD_KRIGING_MAX_NEIGHBOURS]; /* the least keys so far */

  /* Each sample that was among the nearest of some place when it was met. */
  QdReal keys[MAX_FOUND];
  uint32_t found[MAX_FOUND], n_found;
} Walk;

/* Fails if too many have been found. */
QD_FN bool
visit_leaf (Walk *walk, const QdKrigingNode *leaf, uint32_t n)
{
  const QdKrigingProblem *problem = walk->problem;
  const uint32_t first = walk->n_found, space = qd_kriging_space (&problem->plan);
  uint32_t end = first;

  if (first + leaf->end - leaf->first > MAX_FOUND)
    return false;

  for (const QdKrigingPoint *point = problem->points + leaf->first;
       point < problem->points + leaf->end; point++)
    {
      const QdReal key =
          qd_kriging_key (space, walk->places,
                          qd_place (point->position[0], point->position[1], point->position[2]));

      walk->keys[end] =
          qd_select (walk->left_out == (double) point->sample, qd_real (INFINITY), key);
      walk->found[end] = point->sample;
      end += qd_any (walk->keys[end] <= walk->sorted[n - 1]);
    }
  for (uint32_t i = first; i < end; i++)
    qd_insert_key (walk->sorted, n, walk->keys[i]);
  walk->n_found = end;
  return true;
}

QD_FN bool
walk_index (Walk *walk, uint32_t n)
{
  const QdKrigingPlan *plan = &walk->problem->plan;
  const QdKrigingNode *nodes = walk->problem->nodes;
  const uint32_t space = qd_kriging_space (plan);
  struct
  {
    QdReal least;
    uint32_t node;
  } stack[QD_KRIGING_MAX_DEPTH + 1];
  uint32_t depth = 1;

  /* An infinite key marks a sample that is left out. */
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
          const QdReal left = qd_kriging_least_key (space, &nodes[2 * node], walk->places),
                       right = qd_kriging_least_key (space, &nodes[2 * node + 1], walk->places);
          const uint32_t is_left_nearer = left[0] <= right[0];

          stack[depth + is_left_nearer].least = left;
          stack[depth + is_left_nearer].node = 2 * node;
          stack[depth + !is_left_nearer].least = right;
          stack[depth + !is_left_nearer].node = 2 * node + 1;
          depth += 2;
        }
      else if (!visit_leaf (walk, &nodes[node], n))
        return false;
    }
  return true;
}

/* Keeps only the samples that are neighbours of some place. */
static void
drop_distant (Walk *walk, uint32_t nmax)
{
  const QdReal last = walk->sorted[nmax - 1];
  uint32_t n = 0;

  for (uint32_t i = 0; i < walk->n_found; i++)
    {
      walk->keys[n] = walk->keys[i];
      walk->found[n] = walk->found[i];
      n += qd_any (walk->keys[i] <= last);
    }
  qd_break_ties (walk->keys, walk->found, n, last, nmax);
  walk->n_found = n;
}

/* For the places from @first on. Fails if they find too many samples. */
static bool
walk_from (Walk *walk, uint32_t first, uint32_t n_places, uint32_t nmax)
{
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const QdKrigingTarget target =
          qd_kriging_get_target (walk->problem, first + QD_MIN (lane, n_places - 1), 0);

      qd_place_set_lane (&walk->places, lane, &target.place);
      walk->left_out[lane] = target.left_out;
    }
  if (!(nmax == QD_KRIGING_FEW ? walk_index (walk, QD_KRIGING_FEW) : walk_index (walk, nmax)))
    return false;
  drop_distant (walk, nmax);
  return true;
}

static uint16_t
add_set (const Walk *walk, uint32_t nmax, uint32_t lane, QdSetTable *table, QdKrigingSets *sets)
{
  const double last = walk->sorted[nmax - 1][lane];
  QdKrigingSet *set = &sets->sets[sets->n_sets];
  uint32_t count = 0;

  for (uint32_t i = 0; i < walk->n_found && count < nmax; i++)
    {
      set->samples[count] = walk->found[i];
      count += walk->keys[i][lane] <= last;
    }
  set->count = count;

  /* Samples that each leave themselves out hardly ever have the same neighbours. */
  return walk->problem->leaves_out ? sets->n_sets++ : qd_set_table_add_next (table, sets);
}

void
QD_AT_LEVEL (qd_kriging_find_listed_sets) (const QdKrigingProblem *problem,
                                           QdKrigingBlock block,
                                           QdKrigingSets *sets)
{
  const uint32_t nmax = QD_CLAMP (problem->plan.nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  QdSetTable table = { 0 };
  Walk walk;

  walk.problem = problem;
  sets->n_sets = 0;
  for (uint32_t i = 0; i < block.width && problem->leaves_out; i++)
    __builtin_prefetch (&problem->samples[problem->list[block.column + i]]);

  for (uint32_t x = 0; x < block.width; x += QD_LANES)
    {
      const uint32_t n = QD_MIN (QD_LANES, block.width - x), first = block.column + x;
      const bool has_walked = problem->plan.per_quadrant == 0 && walk_from (&walk, first, n, nmax);

      for (uint32_t lane = 0; lane < n; lane++)
        sets->of_cell[x + lane] =
            has_walked ? add_set (&walk, nmax, lane, &table, sets)
                       : qd_set_table_search (&table, sets, problem, first + lane, 0);
    }
}
