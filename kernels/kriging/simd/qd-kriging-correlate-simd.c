/* The correlations of a vector of places with many others. This is much of the work, so each shape
 * and each geometry has a loop of its own. */

#include "qd-kriging-solver.h"

#define SUMMED_VECTORS 32

QD_FN void
apply_shape (QdKrigingStructure structure,
             uint32_t shape,
             const QdKrigingTables *tables,
             double at_zero,
             QdReal *lags,
             uint32_t n)
{
  structure.shape = shape;
  for (uint32_t i = 0; i < n; i++)
    {
      const QdReal correlation = shape == QD_SHAPE_GAUSSIAN
                                     ? qd_decay (lags[i])
                                     : qd_kriging_shape (&structure, tables, qd_root (lags[i]));

      lags[i] = qd_select (lags[i] > 0, structure.share * correlation, qd_real (at_zero));
    }
}

void
QD_AT_LEVEL (qd_kriging_apply_structure) (const QdKrigingStructure *structure,
                                          const QdKrigingTables *tables,
                                          double at_zero,
                                          QdReal *lags,
                                          uint32_t n)
{
  if (structure->shape == QD_SHAPE_SPHERICAL)
    apply_shape (*structure, QD_SHAPE_SPHERICAL, tables, at_zero, lags, n);
  else if (structure->shape == QD_SHAPE_GAUSSIAN)
    apply_shape (*structure, QD_SHAPE_GAUSSIAN, tables, at_zero, lags, n);
  else if (structure->shape == QD_SHAPE_TABULATED)
    apply_shape (*structure, QD_SHAPE_TABULATED, tables, at_zero, lags, n);
  else
    apply_shape (*structure, QD_SHAPE_MATERN, tables, at_zero, lags, n);
}

QD_FN void
measure (QdCovariance geometry,
         QdKrigingStructure structure,
         QdKrigingPlace places,
         const QdKrigingPlace *others,
         uint32_t n,
         QdReal *lags)
{
  for (uint32_t i = 0; i < n; i++)
    lags[i] = qd_kriging_lag_squared (&geometry, &structure, places, others[i]);
}

static void
correlate_structure (const QdCovariance *model,
                     uint32_t number,
                     double at_zero,
                     const QdKrigingPlace *places,
                     const QdKrigingPlace *others,
                     uint32_t n,
                     QdReal *correlations)
{
  const QdKrigingStructure *structure = &model->tables->structures[number];

  if (model->lonlat)
    measure ((QdCovariance){ .lonlat = true }, *structure, *places, others, n, correlations);
  else if (model->is_3d)
    measure ((QdCovariance){ .is_3d = true }, *structure, *places, others, n, correlations);
  else
    measure ((QdCovariance){ 0 }, *structure, *places, others, n, correlations);
  QD_AT_LEVEL (qd_kriging_apply_structure) (structure, model->tables, at_zero, correlations, n);
}

void
QD_AT_LEVEL (qd_kriging_correlate) (const QdCovariance *model,
                                    const QdKrigingPlace *places,
                                    bool are_targets,
                                    const QdKrigingPlace *others,
                                    uint32_t n,
                                    QdReal *correlations)
{
  const bool are_blocks = are_targets && model->n_support > 0;
  QdReal part[QD_MAX_CORRELATED];

  if (!are_blocks && model->n_structures == 1)
    {
      correlate_structure (model, 0, 1, places, others, n, correlations);
      return;
    }

  memset (correlations, 0, n * sizeof (QdReal));
  for (uint32_t number = 0; number < (are_blocks ? model->n_support : 1); number++)
    {
      const QdKrigingSample point =
          are_blocks ? model->tables->support[number] : (QdKrigingSample){ .value = 1 };
      const QdKrigingPlace shifted = qd_place_shift (*places, point);

      for (uint32_t structure = 0; structure < model->n_structures; structure++)
        {
          const double at_zero = structure > 0 ? 0 : are_blocks ? model->correlated : 1;

          correlate_structure (model, structure, at_zero, &shifted, others, n, part);
          for (uint32_t i = 0; i < n; i++)
            correlations[i] += point.value * part[i];
        }
    }
}

double
QD_AT_LEVEL (qd_kriging_sum_correlations) (const QdKrigingProblem *problem,
                                           QdKrigingSample place,
                                           const QdKrigingSample *others,
                                           size_t n)
{
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);
  const QdKrigingPlace here = qd_place_of (place);
  QdKrigingPlace places[SUMMED_VECTORS];
  QdReal values[SUMMED_VECTORS], correlations[SUMMED_VECTORS], sums = qd_real (0);
  double sum = 0;

  for (size_t first = 0; first < n; first += (size_t) SUMMED_VECTORS * QD_LANES)
    {
      const uint32_t n_vectors = QD_MIN ((n - first + QD_LANES - 1) / QD_LANES, SUMMED_VECTORS);

      for (uint32_t i = 0; i < n_vectors; i++)
        for (uint32_t lane = 0; lane < QD_LANES; lane++)
          {
            const size_t other = first + (size_t) i * QD_LANES + lane;

            qd_place_set_lane (&places[i], lane, &others[QD_MIN (other, n - 1)]);
            values[i][lane] = other < n ? others[other].value : 0;
          }
      QD_AT_LEVEL (qd_kriging_correlate) (&model, &here, false, places, n_vectors, correlations);
      for (uint32_t i = 0; i < n_vectors; i++)
        sums += values[i] * qd_at_most (correlations[i], model.correlated);
    }
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    sum += sums[lane];
  return sum;
}
