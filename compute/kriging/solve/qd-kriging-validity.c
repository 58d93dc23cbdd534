#include "qd-kriging-validity.h"

#include "qd-cholesky.h"
#include "qd-kriging-rules.h"

#define ANTIPODE_KM 20000

/* As a share of the sill. So small a defect does no harm. */
#define TOLERANCE 1e-9

/* The defect comes from the correlation that is left at the antipode. A global system was checked
 * when it was factored. */
gboolean
qd_kriging_may_be_invalid (const QdKrigingPredictor *predictor)
{
  const QdVariogramModel *model = &predictor->model;

  return !predictor->neighbourhood.is_global && predictor->samples->lonlat
         && (model->shape == QD_SHAPE_GAUSSIAN || model->kappa > 0.5)
         && qd_variogram_model_evaluate (model, ANTIPODE_KM)
                < (1 - TOLERANCE) * (model->nugget + model->psill);
}

/* A valid model needs none of its nugget, so half of it is kept as a margin for the neighbourhoods
 * that are not tried. */
static void
fill_matrix (const QdKrigingProblem *problem, const QdKrigingSet *set, double *matrix)
{
  const QdCovariance model = qd_covariance (&problem->plan, problem->curve);

  for (gsize i = 0; i < set->count; i++)
    {
      for (gsize j = 0; j < i; j++)
        matrix[i * set->count + j] =
            qd_kriging_correlation (&model, qd_place_of (problem->samples[set->samples[i]]),
                                    qd_place_of (problem->samples[set->samples[j]]));
      matrix[i * set->count + i] = (1 + problem->plan.correlated) / 2 + TOLERANCE;
    }
}

gboolean
qd_kriging_check_validity (const QdKrigingPredictor *predictor,
                           QdKrigingSample place,
                           guint left_out,
                           QdJob *job,
                           GError **error)
{
  const QdKrigingProblem *problem = &predictor->problem;
  g_autofree double *matrix = g_new (double, (gsize) problem->plan.nmax * problem->plan.nmax);
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, left_out, &set);
  fill_matrix (problem, &set, matrix);
  if (qd_cholesky_invert (matrix, set.count, 0, job, NULL))
    return TRUE;
  return !qd_job_check_cancelled (job, error)
         && qd_fail (
             error, QD_ERROR_INPUT,
             _ ("On the globe, a smooth model with so long a range has no solution for these samples. Give it a larger nugget or a shorter range, or use the spherical or exponential model."));
}
