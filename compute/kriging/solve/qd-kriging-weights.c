#include "qd-kriging-weights.h"

#include "qd-global-system.h"

#include <stdlib.h>

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const double first = fabs (((const QdWeight *) a)->weight),
               second = fabs (((const QdWeight *) b)->weight);

  return (first < second) - (first > second);
}

static void
weigh_nearest (const QdKrigingProblem *problem, QdWeights *weights)
{
  const QdKrigingSample place =
      qd_kriging_place (problem->plan.lonlat, weights->at.x, weights->at.y);
  g_autofree gpointer scratch = g_malloc (qd_kriging_scratch_size (problem));
  QdKrigingSolution solution;
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, QD_KRIGING_NO_SAMPLE, &set);
  if (set.count < problem->plan.nmin)
    return;

  qd_kriging_solve_place (problem, &set, place, weights->at, scratch, &solution);
  for (; weights->n < set.count; weights->n++)
    weights->weights[weights->n] =
        (QdWeight){ set.samples[weights->n], solution.weights[weights->n] };
}

static void
weigh_all (const QdKrigingProblem *problem, QdWeights *weights)
{
  g_autofree double *all = g_new (double, problem->plan.n_samples);

  qd_global_system_weigh (problem, weights->at, all);
  for (; weights->n < problem->plan.n_samples; weights->n++)
    weights->weights[weights->n] = (QdWeight){ weights->n, all[weights->n] };
}

QdWeights *
qd_kriging_weigh (const QdKrigingPredictor *predictor, QdCoordinates at)
{
  const QdKrigingProblem *problem = &predictor->problem;
  QdWeights *weights = g_malloc0 (sizeof *weights + problem->plan.nmax * sizeof (QdWeight));

  weights->at = at;
  if (problem->panels != NULL)
    weigh_all (problem, weights);
  else
    weigh_nearest (problem, weights);
  qsort (weights->weights, weights->n, sizeof (QdWeight), compare_weights);
  return weights;
}
