#include "qd-kriging-weights.h"

#include "qd-global-system.h"
#include "qd-kriging-rules.h"
#include "qd-kriging-tables.h"

#include <stdlib.h>

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const double first = fabs (((const QdWeight *) a)->weight),
               second = fabs (((const QdWeight *) b)->weight);

  return (first < second) - (first > second);
}

static void
weigh_nearest (const QdKrigingProblem *problem,
               QdKrigingSample place,
               QdCoordinates drift,
               QdWeights *weights)
{
  g_autofree gpointer scratch = g_malloc (qd_kriging_scratch_size (problem));
  QdKrigingSolution solution;
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, QD_KRIGING_NO_SAMPLE, &set);
  if (set.count < problem->plan.nmin)
    return;

  qd_kriging_solve_place (problem, &set, place, drift, scratch, &solution);
  for (; weights->n < set.count; weights->n++)
    weights->weights[weights->n] =
        (QdWeight){ set.samples[weights->n], solution.weights[weights->n] };
}

static void
weigh_all (const QdKrigingProblem *problem,
           QdKrigingSample place,
           QdCoordinates drift,
           QdWeights *weights)
{
  g_autofree double *all = g_new (double, problem->plan.n_samples);
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);

  for (guint i = 0; i < problem->plan.n_samples; i++)
    all[i] = qd_kriging_target_correlation (&model, qd_place_of (place),
                                            qd_place_of (problem->samples[i]));
  qd_global_system_weigh (problem, drift, all);
  for (; weights->n < problem->plan.n_samples; weights->n++)
    weights->weights[weights->n] = (QdWeight){ weights->n, all[weights->n] };
}

QdWeights *
qd_kriging_weigh (const QdKrigingPredictor *predictor, const QdWeighedPlace *place)
{
  QdKrigingProblem problem = predictor->problem;
  G_GNUC_UNUSED g_autofree QdKrigingTables *tables =
      place->block != NULL ? qd_kriging_set_block (&problem, place->block, place->block_points)
                           : NULL;
  const QdCoordinates drift =
      qd_kriging_get_drift (&problem.plan, place->at, &place->drift[0], &place->drift[1], 0);
  QdKrigingSample position = qd_kriging_place (problem.plan.lonlat, place->at.x, place->at.y);
  QdWeights *weights = g_malloc0 (sizeof *weights + problem.plan.nmax * sizeof (QdWeight));

  weights->at = place->at;
  if (problem.plan.is_3d)
    position.z = place->z;
  if (!isnan (drift.x + drift.y))
    (problem.panels != NULL ? weigh_all : weigh_nearest) (&problem, position, drift, weights);
  qsort (weights->weights, weights->n, sizeof (QdWeight), compare_weights);
  return weights;
}
