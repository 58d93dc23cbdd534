/* The textbook method: every cell searches for its neighbours and solves its own bordered system,
 *   [C F; Fᵀ 0] [w; μ] = [c₀; f₀]. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-rules.h"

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
        const QdKrigingSample cell = qd_kriging_locate (
            problem->plan.lonlat, problem->columns[block.column + x], problem->rows[block.row + y]);

        sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x] = sets->n_sets;
        qd_kriging_find_nearest (problem, cell, &sets->sets[sets->n_sets++]);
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

static uint32_t
count_drift_terms (const QdKrigingProblem *problem, const QdKrigingSet *set)
{
  const QdKrigingSample *origin = &problem->samples[set->samples[0]];
  double xx = 0, xy = 0, yy = 0;

  if (problem->plan.n_drift <= 1)
    return problem->plan.n_drift;

  for (uint32_t i = 0; i < set->count; i++)
    {
      const double dx = problem->samples[set->samples[i]].x - origin->x,
                   dy = problem->samples[set->samples[i]].y - origin->y;

      xx += dx * dx;
      xy += dx * dy;
      yy += dy * dy;
    }
  return qd_kriging_spans_plane (xx, xy, yy) ? QD_KRIGING_MAX_DRIFT : 1;
}

/* Entry @i of the column for @place: a correlation, or below those a drift term. */
static double
column_entry (const QdKrigingProblem *problem,
              const QdKrigingSet *set,
              QdKrigingSample place,
              uint32_t i)
{
  const QdKrigingSample *origin = &problem->samples[set->samples[0]];

  if (i < set->count)
    return qd_kriging_correlation (&problem->plan, qd_place_of (place),
                                   qd_place_of (problem->samples[set->samples[i]]));
  if (i == set->count)
    return 1;
  return i == set->count + 1 ? place.x - origin->x : place.y - origin->y;
}

static void
krige_cell (const QdKrigingProblem *problem,
            const QdKrigingSet *set,
            QdKrigingSample cell,
            double *matrix,
            size_t index)
{
  const QdKrigingPlan *plan = &problem->plan;
  const uint32_t order = set->count + count_drift_terms (problem, set);
  const size_t stride = order + 1;
  double right[MAX_ORDER], weights[MAX_ORDER], prediction = 0, variance = 1;

  for (uint32_t i = 0; i < order; i++)
    {
      for (uint32_t j = 0; j <= i; j++)
        matrix[i * stride + j] = matrix[j * stride + i] =
            j < set->count ? column_entry (problem, set, problem->samples[set->samples[j]], i) : 0;
      matrix[i * stride + order] = right[i] = column_entry (problem, set, cell, i);
    }
  eliminate (matrix, order, weights);

  for (uint32_t i = 0; i < order; i++)
    {
      if (i < set->count)
        prediction += weights[i] * (problem->samples[set->samples[i]].value - plan->mean);
      variance -= weights[i] * right[i];
    }
  problem->prediction[index] = plan->mean + prediction;
  problem->variance[index] = plan->sill * QD_MAX (variance, 0);
}

uint32_t
qd_kriging_solve_scalar (const QdKrigingProblem *problem,
                         QdKrigingBlock block,
                         const QdKrigingSets *sets,
                         void *scratch)
{
  uint32_t n_systems = 0;

  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      {
        const QdKrigingSet *set = &sets->sets[sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x]];
        const size_t index = (size_t) (block.row + y) * problem->plan.width + block.column + x;

        if (set->count < problem->plan.nmin)
          {
            problem->prediction[index] = problem->variance[index] = NAN;
            continue;
          }
        krige_cell (problem, set,
                    qd_kriging_locate (problem->plan.lonlat, problem->columns[block.column + x],
                                       problem->rows[block.row + y]),
                    scratch, index);
        n_systems++;
      }
  return n_systems;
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
