/* For cross-validation: finds the neighbours of samples among the others. A vector of samples that
 * lie close together walks the index as one. */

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
  QdReal own;                               /* the numbers of the samples at those places */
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
  const uint32_t first = walk->n_found;
  uint32_t end = first;

  if (first + leaf->end - leaf->first > MAX_FOUND)
    return false;

  for (const QdKrigingPoint *point = problem->points + leaf->first;
       point < problem->points + leaf->end; point++)
    {
      const QdReal key =
          qd_kriging_key (problem->plan.lonlat, walk->places,
                          qd_place (point->position[0], point->position[1], point->position[2]));

      walk->keys[end] = qd_select (walk->own == (double) point->sample, qd_real (INFINITY), key);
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
          const QdReal left = qd_kriging_least_key (plan->lonlat, &nodes[2 * node], walk->places),
                       right =
                           qd_kriging_least_key (plan->lonlat, &nodes[2 * node + 1], walk->places);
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

/* For as many as @n_samples of the walk's places. */
static void
list_neighbours (Walk *walk, uint32_t n_samples, QdKrigingSet *sets)
{
  const uint32_t nmax = walk->problem->plan.nmax;
  const QdReal last = walk->sorted[nmax - 1];
  uint32_t n = 0;

  for (uint32_t i = 0; i < walk->n_found; i++)
    {
      walk->keys[n] = walk->keys[i];
      walk->found[n] = walk->found[i];
      n += qd_any (walk->keys[i] <= last);
    }
  qd_break_ties (walk->keys, walk->found, n, last, nmax);

  for (uint32_t lane = 0; lane < n_samples; lane++)
    {
      uint32_t count = 0;

      for (uint32_t i = 0; i < n && count < nmax; i++)
        {
          sets[lane].samples[count] = walk->found[i];
          count += walk->keys[i][lane] <= last[lane];
        }
      sets[lane].count = count;
    }
}

void
QD_AT_LEVEL (qd_kriging_find_others) (const QdKrigingProblem *problem,
                                      const uint32_t *samples,
                                      uint32_t n_samples,
                                      QdKrigingSet *sets)
{
  const uint32_t nmax = QD_CLAMP (problem->plan.nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  Walk walk;

  walk.problem = problem;
  for (uint32_t i = 0; i < n_samples; i++)
    __builtin_prefetch (&problem->samples[samples[i]]);

  for (uint32_t first = 0; first < n_samples; first += QD_LANES)
    {
      const uint32_t n = QD_MIN (QD_LANES, n_samples - first);

      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          const uint32_t sample = samples[first + QD_MIN (lane, n - 1)];

          qd_place_set_lane (&walk.places, lane, &problem->samples[sample]);
          walk.own[lane] = sample;
        }
      if (nmax == QD_KRIGING_FEW ? walk_index (&walk, QD_KRIGING_FEW) : walk_index (&walk, nmax))
        list_neighbours (&walk, n, sets + first);
      else
        qd_kriging_find_others_scalar (problem, samples + first, n, sets + first);
    }
}
