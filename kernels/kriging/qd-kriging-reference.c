/* The textbook method: every cell searches for its neighbours and solves its own bordered system,
 *   [C F; Fᵀ 0] [w; μ] = [c₀; f₀]. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-pairs.h"

#define MAX_ORDER (QD_KRIGING_MAX_NEIGHBOURS + QD_KRIGING_MAX_DRIFT)

void
qd_kriging_find_sets_scalar (const QdKrigingProblem *problem,
                             QdKrigingBlock block,
                             QdKrigingSets *sets)
{
  sets->n_sets = 0;
  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      {
        const QdKrigingTarget target =
            qd_kriging_get_target (problem, block.column + x, block.row + y);

        sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x] = sets->n_sets;
        qd_kriging_find_neighbours (problem, target.place, target.left_out,
                                    &sets->sets[sets->n_sets++]);
      }
}

/* Gaussian elimination with partial pivoting. Each of the @order rows ends with its right-hand
 * side. */
static void
eliminate (double *matrix, uint32_t order, double *solution)
{
  const size_t stride = order + 1;

  for (uint32_t k = 0; k < order; k++)
    {
      double *pivot_row = matrix + k * stride, *best = pivot_row;

      for (uint32_t i = k + 1; i < order; i++)
        if (fabs (matrix[i * stride + k]) > fabs (best[k]))
          best = matrix + i * stride;
      for (uint32_t j = k; j <= order; j++)
        {
          const double entry = best[j];

          best[j] = pivot_row[j];
          pivot_row[j] = entry;
        }

      /* Samples too close to tell apart give equal rows, of which one is enough. */
      if (pivot_row[k] == 0)
        pivot_row[k] = 1;
      for (uint32_t i = k + 1; i < order; i++)
        {
          const double factor = matrix[i * stride + k] / pivot_row[k];

          for (uint32_t j = k + 1; j <= order; j++)
            matrix[i * stride + j] -= factor * pivot_row[j];
        }
    }

  for (uint32_t i = order; i-- > 0;)
    {
      double rest = matrix[i * stride + order];

      for (uint32_t j = i + 1; j < order; j++)
        rest -= matrix[i * stride + j] * solution[j];
      solution[i] = rest / matrix[i * stride + i];
    }
}

static QdCoordinates
find_origin (const QdKrigingProblem *problem, const QdKrigingSet *set)
{
  return qd_kriging_get_extra (problem, qd_kriging_drift_origin (set->samples, set->count)).drift;
}

uint32_t
qd_kriging_find_fitted_terms (const QdKrigingProblem *problem, const QdKrigingSet *set)
{
  const QdKrigingPlan *plan = &problem->plan;
  double xx = 0, xy = 0, yy = 0;
  QdCoordinates origin;

  if (plan->n_drift <= 1)
    return plan->n_drift;

  origin = find_origin (problem, set);
  for (uint32_t i = 0; i < set->count; i++)
    {
      const QdCoordinates drift = problem->extras[set->samples[i]].drift;
      const double dx = qd_kriging_drift_term (plan, 1, drift.x, drift.y, origin),
                   dy = qd_kriging_drift_term (plan, 2, drift.x, drift.y, origin);

      xx += dx * dx;
      xy += dx * dy;
      yy += dy * dy;
    }
  return 1 | qd_kriging_can_fit (plan->drift_is_external, 1, xx, xy, yy) << 1
         | qd_kriging_can_fit (plan->drift_is_external, 2, xx, xy, yy) << 2;
}

/* Each row ends with its right-hand side. A term that cannot be fitted has zeros, but for a 1 on
 * the diagonal. */
static void
fill_system (const QdKrigingProblem *problem,
             const QdKrigingSet *set,
             QdKrigingPlace target,
             QdCoordinates target_drift,
             double *matrix)
{
  const QdKrigingPlan *plan = &problem->plan;
  const QdCovariance model = qd_covariance (plan, problem->tables);
  const QdCoordinates origin = find_origin (problem, set);
  const uint32_t fitted = qd_kriging_find_fitted_terms (problem, set);
  const size_t n = set->count, order = n + plan->n_drift, stride = order + 1;

  for (size_t i = 0; i < n; i++)
    {
      const QdKrigingPlace place = qd_place_of (problem->samples[set->samples[i]]);

      for (size_t j = 0; j < i; j++)
        matrix[i * stride + j] = matrix[j * stride + i] =
            qd_kriging_correlation (&model, place, qd_place_of (problem->samples[set->samples[j]]));
      matrix[i * stride + i] = 1 + qd_kriging_get_extra (problem, set->samples[i]).error;
      matrix[i * stride + order] = qd_kriging_target_correlation (&model, target, place);
    }
  for (size_t term = 0, i = n; i < order; term++, i++)
    {
      const double is_fitted = fitted >> term & 1;

      for (size_t j = 0; j < n; j++)
        {
          const QdCoordinates drift = qd_kriging_get_extra (problem, set->samples[j]).drift;

          matrix[i * stride + j] = matrix[j * stride + i] =
              is_fitted * qd_kriging_drift_term (plan, term, drift.x, drift.y, origin);
        }
      for (size_t j = n; j < order; j++)
        matrix[i * stride + j] = j == i ? 1 - is_fitted : 0;
      matrix[i * stride + order] =
          is_fitted * qd_kriging_drift_term (plan, term, target_drift.x, target_drift.y, origin);
    }
}

void
qd_kriging_solve_place (const QdKrigingProblem *problem,
                        const QdKrigingSet *set,
                        QdKrigingSample place,
                        QdCoordinates drift,
                        void *scratch,
                        QdKrigingSolution *solution)
{
  const QdKrigingPlan *plan = &problem->plan;
  const uint32_t order = set->count + plan->n_drift;
  double *matrix = scratch, right[MAX_ORDER];
  QdEstimate estimate = { 0, 1, 0 };

  fill_system (problem, set, qd_place_of (place), drift, matrix);
  for (size_t i = 0; i < order; i++)
    right[i] = matrix[i * (order + 1) + order];
  eliminate (matrix, order, solution->weights);

  for (uint32_t i = 0; i < order; i++)
    {
      if (i < set->count)
        estimate.prediction +=
            solution->weights[i] * (problem->samples[set->samples[i]].value - plan->mean);
      else
        estimate.lagrange -= solution->weights[i] * right[i];
      estimate.variance -= solution->weights[i] * right[i];
    }
  estimate = qd_kriging_rescale (plan, estimate);
  solution->prediction = estimate.prediction;
  solution->variance = estimate.variance;
}

uint32_t
qd_kriging_solve_scalar (const QdKrigingProblem *problem,
                         QdKrigingBlock block,
                         const QdKrigingSets *sets,
                         QdKrigingOutput output,
                         void *scratch)
{
  QdKrigingSolution solution;
  uint32_t n_systems = 0;

  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      {
        const QdKrigingSet *set = &sets->sets[sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x]];
        const QdKrigingTarget target =
            qd_kriging_get_target (problem, block.column + x, block.row + y);

        solution.prediction = solution.variance = NAN;
        if (set->count >= problem->plan.nmin)
          {
            qd_kriging_solve_place (problem, set, target.place, target.drift, scratch, &solution);
            if (output.kept.weights != NULL)
              qd_target_weights_put (&output.kept, target.number, problem->plan.nmax, set,
                                     solution.weights, 1);
            n_systems++;
          }
        output.prediction[y * output.stride + x] = solution.prediction;
        output.variance[y * output.stride + x] = solution.variance;
      }
  return n_systems;
}

static double
multiply_row (const double *panels, uint32_t row, uint32_t length, const double *vector)
{
  const double *entries = panels + QD_PANEL_ENTRY (row, 0);
  double sum = 0;

  for (size_t i = 0; i < length; i++)
    sum += entries[i * QD_PANEL_ROWS] * vector[i];
  return sum;
}

static QdEstimate
predict_from_all (const QdKrigingProblem *problem, QdKrigingTarget target, double *correlations)
{
  const QdKrigingPlan *plan = &problem->plan;
  const QdCovariance model = qd_covariance (plan, problem->tables);
  const QdKrigingPlace place = qd_place_of (target.place);
  double products[1 + QD_KRIGING_MAX_DRIFT], squares = 0;

  for (uint32_t i = 0; i < plan->n_samples; i++)
    {
      double y;

      correlations[i] =
          qd_kriging_target_correlation (&model, place, qd_place_of (problem->samples[i]));
      y = multiply_row (problem->panels, i, i + 1, correlations);
      squares += y * y;
    }
  for (uint32_t i = 0; i <= QD_KRIGING_MAX_DRIFT; i++)
    products[i] = multiply_row (problem->panels, qd_kriging_count_panels (plan) * QD_PANEL_ROWS + i,
                                plan->n_samples, correlations);
  return qd_kriging_finish_global (plan, &problem->trend, products, squares, target.drift.x,
                                   target.drift.y);
}

void
qd_kriging_solve_global_scalar (const QdKrigingProblem *problem,
                                QdKrigingBlock block,
                                QdKrigingOutput output,
                                void *scratch)
{
  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      {
        const QdEstimate estimate = predict_from_all (
            problem, qd_kriging_get_target (problem, block.column + x, block.row + y), scratch);

        output.prediction[y * output.stride + x] = estimate.prediction;
        output.variance[y * output.stride + x] = estimate.variance;
      }
}

double
qd_kriging_sum_correlations_scalar (const QdKrigingProblem *problem,
                                    QdKrigingSample place,
                                    const QdKrigingSample *others,
                                    size_t n)
{
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);
  double sum = 0;

  for (const QdKrigingSample *other = others; other < others + n; other++)
    sum +=
        other->value
        * qd_sum_structures (&model, qd_place_of (place), qd_place_of (*other), model.correlated);
  return sum;
}

void
qd_kriging_sum_pairs_scalar (const QdKrigingPairPlan *plan,
                             const QdKrigingSample *samples,
                             uint32_t part,
                             QdKrigingBinSums *bins)
{
  for (uint32_t i = part * QD_KRIGING_PAIR_ROWS; i < (part + 1) * QD_KRIGING_PAIR_ROWS; i++)
    for (uint32_t j = i + 1; j < plan->n_samples; j++)
      qd_kriging_add_pair (plan, samples[i], samples[j], bins);
}
