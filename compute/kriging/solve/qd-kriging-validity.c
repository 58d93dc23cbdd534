/* Over arcs of the globe, a smooth model with a long range is not positive definite. Its systems
 * then have no Cholesky factor, and the kernels, which do not look, would give NaN or nonsense. */

#include "qd-cholesky.h"
#include "qd-kriging-private.h"
#include "qd-kriging-rules.h"

#define ANTIPODE_KM 20000

/* The neighbourhoods of this many cells along each side are tried, and that of the wildest. */
#define PROBES_PER_SIDE 16

/* Of the sill. So small a defect does no harm. */
#define TOLERANCE 1e-9

/* The defect comes from the correlation that is left at the antipode. */
static gboolean
may_be_invalid (const QdKrigingResult *result)
{
  const QdVariogramModel *model = &result->model;

  return result->samples->lonlat && (model->shape == QD_SHAPE_GAUSSIAN || model->kappa > 0.5)
         && qd_variogram_model_evaluate (model, ANTIPODE_KM)
                < (1 - TOLERANCE) * (model->nugget + model->psill);
}

/* A valid model needs none of its nugget, so half of it is kept as a margin for the neighbourhoods
 * that are not tried. */
static void
fill_matrix (const QdKrigingProblem *problem, const QdKrigingSet *set, double *matrix)
{
  const QdKrigingModel model = qd_kriging_model (&problem->plan, problem->curve);

  for (gsize i = 0; i < set->count; i++)
    {
      for (gsize j = 0; j < i; j++)
        matrix[i * set->count + j] =
            qd_kriging_correlation (&model, qd_place_of (problem->samples[set->samples[i]]),
                                    qd_place_of (problem->samples[set->samples[j]]));
      matrix[i * set->count + i] = (1 + problem->plan.correlated) / 2 + TOLERANCE;
    }
}

static gboolean
check_cell (const QdKrigingResult *result, gsize cell, QdJob *job, GError **error)
{
  const QdKrigingProblem *problem = &result->problem;
  const double x = problem->columns[cell % result->size.width].position,
               y = problem->rows[cell / result->size.width].position;
  g_autofree double *matrix = g_new (double, (gsize) problem->plan.nmax * problem->plan.nmax);
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, qd_kriging_place (TRUE, x, y), &set);
  fill_matrix (problem, &set, matrix);
  if (qd_cholesky_invert (matrix, set.count, 0, job, NULL))
    return TRUE;
  return !qd_job_check_cancelled (job, error)
         && qd_fail (
             error, QD_ERROR_INPUT,
             _ ("On the globe, a smooth model with so long a range has no solution for these samples. Give it a larger nugget or a shorter range, or use the spherical or exponential model."));
}

static gsize
find_wildest_cell (const QdKrigingResult *result)
{
  gsize wildest = 0;
  double most = 0;

  for (gsize cell = 0; cell < qd_kriging_result_count_cells (result); cell++)
    {
      const double distance = fabs (result->prediction[cell] - result->samples->mean);

      if (distance > most)
        {
          most = distance;
          wildest = cell;
        }
    }
  return wildest;
}

gboolean
qd_kriging_check_validity (const QdKrigingResult *result, QdJob *job, GError **error)
{
  const gsize width = result->size.width, height = result->size.height;

  /* The system of all the samples was checked as it was factored. */
  if (result->factor != NULL || !may_be_invalid (result))
    return TRUE;

  for (gsize row = 0; row < height; row += qd_div_up (height, PROBES_PER_SIDE))
    for (gsize column = 0; column < width; column += qd_div_up (width, PROBES_PER_SIDE))
      if (!check_cell (result, row * width + column, job, error))
        return FALSE;
  return check_cell (result, find_wildest_cell (result), job, error);
}
