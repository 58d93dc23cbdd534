/* A system of simple or ordinary kriging in floats, and whether its results can be trusted. */

#ifndef QD_KRIGING_SINGLE_SOLVE_H
#define QD_KRIGING_SINGLE_SOLVE_H

#include "qd-kriging-sets.h"

#include "qd-kriging-offsets.h"

/* To first order, errors in the correlations reach a prediction through the cell's weights λ and
 * the dual weights α = C⁻¹(z − mean), and a variance through λ twice. So they grow by about |λ| |α|
 * and |λ|². Below this growth they were measured to stay well within 1e-4. */
#define QD_MAX_ERROR_GROWTH 300

/* With a smaller pivot, those weights are themselves in doubt. */
#define QD_MAX_INVERSE_PIVOT 30

/* The square of a step that is too short for offsets to give it a float's digits. Samples are
 * four times as far apart, so that a cell is this close to one at most. */
#define QD_CLOSE_STEP 0x1p-14f
#define QD_CLOSE_SAMPLES (16 * QD_CLOSE_STEP)

/* A smaller correlation does not carry the error of an antipodal distance into the result. */
#define QD_NEGLIGIBLE_CORRELATION 1e-5f

/* The whole parts of the offsets lie where a system in doubles has its places. With no drift to
 * measure, the origin is the double that the values are taken from, and other entries are free. */
#define QD_AT_X_PART(n) QD_AT_DRIFT (n, 1)
#define QD_AT_Y_PART(n) QD_AT_DRIFT (n, 2)
#define QD_AT_Z_PART(n) QD_SYSTEM_ENTRIES (n)
#define QD_AT_DOUBT (QD_AT_TREND + 1)
#define QD_AT_DUAL_SQUARES (QD_AT_TREND + 2)

#define QD_INTEGER(system, index) (*(QD_GLOBAL int32_t *) &QD_ENTRY (system, index))

QD_FN QdCovariance
qd_single_model (const QdKrigingPlan *plan,
                 const QdKrigingFrame *frame,
                 QD_GLOBAL const QdKrigingTables *tables)
{
  QdCovariance model = QD_COVARIANCE (plan, frame, tables);

  /* This lets the compiler drop what is left to double precision. */
  model.n_drift = model.n_drift > 0;
  model.has_errors = 0;
  return model;
}

QD_FN QdPosition
qd_system_position (uint32_t lonlat, QdSystem system, uint32_t n, uint32_t i)
{
  const QdPosition position = {
    { QD_INTEGER (system, QD_AT_X + i), QD_ENTRY (system, QD_AT_X_PART (n) + i) },
    { QD_INTEGER (system, QD_AT_Y (n) + i), QD_ENTRY (system, QD_AT_Y_PART (n) + i) },
    { lonlat ? QD_INTEGER (system, QD_AT_Z (n) + i) : 0,
      lonlat ? QD_ENTRY (system, QD_AT_Z_PART (n) + i) : 0 },
  };

  return position;
}

/* As qd_kriging_correlation (), for two different places that are @step apart. */
QD_FN float
qd_single_correlation (const QdCovariance *model,
                       QdKrigingPlace step,
                       QdPosition a,
                       QdPosition b,
                       int *is_in_doubt)
{
  float key = 0, lag, correlation;

  if (model->lonlat)
    {
      const float across = step.x * model->first.stretch[0] + step.y * model->first.stretch[1]
                           + step.z * model->first.stretch[2];

      key = qd_single_globe_key (step, a, b);
      lag = qd_sqrt (key + across * across) * model->first.inverse_range;
    }
  else
    lag = qd_sqrt (qd_planar_lag_squared (&model->first, step.x, step.y));

  correlation = model->correlated * qd_kriging_shape (&model->first, model->tables, lag);
  *is_in_doubt |= key >= QD_ANTIPODAL_KEY && correlation > QD_NEGLIGIBLE_CORRELATION;
  return correlation;
}

/* Floats have digits enough only for what is left of the values once one of them is taken away.
 * Simple kriging's weights do not add up to 1, so its values stay about the mean. Returns the
 * number of real neighbours. */
QD_FN uint32_t
qd_fill_single_system (const QdKrigingPlan *plan,
                       const QdKrigingFrame *frame,
                       QdSystem system,
                       uint32_t n,
                       QD_GLOBAL const QdKrigingSample *samples,
                       QD_GLOBAL const uint32_t *set)
{
  const QdSoft origin = plan->n_drift > 0 ? samples[set[0]].value : plan->mean;
  uint32_t count = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      const int is_real = set[i] != QD_KRIGING_NO_SAMPLE;
      const QdKrigingSample sample = samples[set[is_real ? i : 0]];
      const QdPosition position = qd_position_of (frame, sample.x, sample.y, sample.z);

      QD_INTEGER (system, QD_AT_X + i) = position.x.whole;
      QD_INTEGER (system, QD_AT_Y (n) + i) = position.y.whole;
      QD_INTEGER (system, QD_AT_Z (n) + i) = position.z.whole;
      QD_ENTRY (system, QD_AT_X_PART (n) + i) = position.x.part;
      QD_ENTRY (system, QD_AT_Y_PART (n) + i) = position.y.part;
      QD_ENTRY (system, QD_AT_Z_PART (n) + i) = position.z.part;
      QD_ENTRY (system, QD_AT_VALUES (n) + i) =
          is_real
              ? qd_soft_to_float (qd_soft_subtract (sample.value, origin), frame->value_exponent)
              : 0;
      count += is_real;
    }
  QD_ENTRY (system, QD_AT_COUNT) = count;
  QD_INTEGER (system, QD_AT_ORIGIN) = (int32_t) origin;
  QD_INTEGER (system, QD_AT_ORIGIN + 1) = (int32_t) (origin >> 32);
  return count;
}

/* As qd_system_correlate (). Returns whether any correlation is in doubt. */
QD_FN int
qd_correlate_single_system (const QdCovariance *model, QdSystem system, uint32_t n, uint32_t count)
{
  int is_in_doubt = 0;

  for (uint32_t i = 1; i < n; i++)
    {
      const QdPosition position = qd_system_position (model->lonlat, system, n, i);
      QdPosition next = qd_system_position (model->lonlat, system, n, 0);

      for (uint32_t j = 0; j < i; j++)
        {
          const QdPosition other = next;
          const QdKrigingPlace step = qd_step_between (model->lonlat, position, other);

          next = qd_system_position (model->lonlat, system, n, j + 1);
          is_in_doubt |= i < count && qd_step_squared (step) < QD_CLOSE_SAMPLES;
          QD_ENTRY (system, QD_AT_L (n, i, j)) = qd_keep_if (
              i < count, qd_single_correlation (model, step, position, other, &is_in_doubt));
        }
    }
  return is_in_doubt;
}

QD_FN int
qd_has_small_pivot (QdSystem system, uint32_t n)
{
  int is_small = 0;

  for (uint32_t i = 0; i < n; i++)
    is_small |= !(QD_ENTRY (system, QD_AT_L (n, i, i)) < QD_MAX_INVERSE_PIVOT);
  return is_small;
}

/* The squared length of L⁻ᵀ(@vector + @share Q), as qd_system_substitute () goes but backwards. It
 * spoils @vector. */
QD_FN float
qd_sum_squared_weights (const QdCovariance *model,
                        QdSystem system,
                        uint32_t n,
                        float share,
                        float *vector)
{
  float squares = 0;

  QD_UNROLL
  for (uint32_t done = 0; done < n; done += QD_SYSTEM_TILE)
    {
      const uint32_t top = n - QD_SYSTEM_TILE - done;
      float rests[QD_SYSTEM_TILE];

      QD_UNROLL
      for (uint32_t i = 0; i < QD_SYSTEM_TILE; i++)
        rests[i] =
            vector[top + i]
            + (model->n_drift > 0 ? share * QD_ENTRY (system, QD_AT_DRIFT (n, 0) + top + i) : 0);
      QD_UNROLL
      for (uint32_t k = n - done; k < n; k++)
        {
          QD_UNROLL
          for (uint32_t i = 0; i < QD_SYSTEM_TILE; i++)
            rests[i] =
                qd_mul_add (-QD_ENTRY (system, QD_AT_L (n, k, top + i)), vector[k], rests[i]);
        }
      QD_UNROLL
      for (int i = QD_SYSTEM_TILE - 1; i >= 0; i--)
        {
          QD_UNROLL
          for (int k = 0; k < QD_SYSTEM_TILE; k++)
            if (k > i)
              rests[i] = qd_mul_add (-QD_ENTRY (system, QD_AT_L (n, top + k, top + i)), rests[k],
                                     rests[i]);
          vector[top + i] = rests[i] *= QD_ENTRY (system, QD_AT_L (n, top + i, top + i));
          squares = qd_mul_add (rests[i], rests[i], squares);
        }
    }
  return squares;
}

/* |α|² in sills, and |a|² for the rounding of the values themselves. */
QD_FN float
qd_sum_dual_squares (const QdKrigingFrame *frame,
                     const QdCovariance *model,
                     QdSystem system,
                     uint32_t n,
                     float *vector)
{
  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    vector[i] = QD_ENTRY (system, QD_AT_VALUES (n) + i);
  return (qd_sum_squared_weights (model, system, n, -QD_ENTRY (system, QD_AT_TREND), vector)
          + qd_system_dot (system, n, QD_AT_VALUES (n), QD_AT_VALUES (n)))
         / frame->sill;
}

QD_FN int
qd_holds_accuracy (const QdKrigingFrame *frame, float dual_squares, float weight_squares)
{
  const float limit = QD_MAX_ERROR_GROWTH / frame->correlation_error;

  return (1 + weight_squares) * dual_squares < limit * limit && 1 + weight_squares < limit;
}

/* For the cell whose y is in @vector, which this overwrites. A nugget bounds the weights, and
 * mostly spares working them out. */
QD_FN int
qd_cell_holds_accuracy (const QdKrigingFrame *frame,
                        const QdCovariance *model,
                        QdSystem system,
                        uint32_t n,
                        float *vector)
{
  const float dual_squares = QD_ENTRY (system, QD_AT_DUAL_SQUARES);
  float residual = QD_ENTRY (system, QD_AT_TRIANGLE);

  if (qd_holds_accuracy (frame, dual_squares, 1 / qd_at_least (1 - model->correlated, 1e-6f)))
    return 1;

  /* This adds nothing, but keeps the compiler from holding all of L in registers since its first
   * use, which would leave room for a third as many threads. */
  system.entries += dual_squares < 0;
  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    residual -= vector[i] * QD_ENTRY (system, QD_AT_DRIFT (n, 0) + i);
  return qd_holds_accuracy (frame, dual_squares,
                            qd_sum_squared_weights (model, system, n, residual, vector));
}

QD_FN void
qd_factor_single_set (const QdKrigingPlan *plan,
                      const QdKrigingFrame *frame,
                      QdCovariance model,
                      QdSystem system,
                      uint32_t n,
                      QD_GLOBAL const QdKrigingSample *samples,
                      QD_GLOBAL const uint32_t *set,
                      float *vector)
{
  const uint32_t count = qd_fill_single_system (plan, frame, system, n, samples, set);
  const int is_in_doubt = qd_correlate_single_system (&model, system, n, count);

  qd_system_factor (&model, system, n, vector);
  QD_INTEGER (system, QD_AT_DOUBT) = is_in_doubt || qd_has_small_pivot (system, n);
  QD_ENTRY (system, QD_AT_DUAL_SQUARES) = qd_sum_dual_squares (frame, &model, system, n, vector);
}

/* A cell on a sample takes its value, and one that is the least bit beside it feels the nugget. */
QD_FN float
qd_correlate_close_sample (const QdKrigingFrame *frame,
                           const QdCovariance *model,
                           QdSoftPlace place,
                           QdPosition position,
                           QdKrigingSample sample)
{
  const QdSoft x = qd_soft_difference (place.x, sample.x),
               y = qd_soft_difference (place.y, sample.y),
               z = qd_soft_difference (place.z, sample.z);
  const QdKrigingPlace step = { qd_soft_to_float (x, frame->length_exponent),
                                qd_soft_to_float (y, frame->length_exponent),
                                qd_soft_to_float (z, frame->length_exponent) };
  int is_antipodal = 0;

  return (x | y | z) << 1 == 0
             ? 1
             : qd_single_correlation (model, step, position, position, &is_antipodal);
}

typedef struct
{
  QdSoft prediction, variance;
  int is_in_doubt;
} QdSingleResult;

QD_FN QdSingleResult
qd_predict_single_cell (const QdKrigingFrame *frame,
                        QdCovariance model,
                        QdSystem system,
                        uint32_t n,
                        QD_GLOBAL const QdKrigingSample *samples,
                        QD_GLOBAL const uint32_t *set,
                        QdCell cell,
                        float *vector)
{
  const QdSoftPlace place = qd_locate_cell (model.lonlat, cell);
  const QdPosition position = qd_position_of (frame, place.x, place.y, place.z);
  const QdSoft origin = (uint64_t) (uint32_t) QD_INTEGER (system, QD_AT_ORIGIN + 1) << 32
                        | (uint32_t) QD_INTEGER (system, QD_AT_ORIGIN);
  const uint32_t count = (uint32_t) QD_ENTRY (system, QD_AT_COUNT);
  QdSingleResult result = { 0, 0, QD_INTEGER (system, QD_AT_DOUBT) };
  uint32_t close = n;
  QdEstimate estimate;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      const QdPosition other = qd_system_position (model.lonlat, system, n, i);
      const QdKrigingPlace step = qd_step_between (model.lonlat, position, other);

      close = i < count && qd_step_squared (step) < QD_CLOSE_STEP ? i : close;
      vector[i] = qd_keep_if (
          i < count, qd_single_correlation (&model, step, position, other, &result.is_in_doubt));
    }
  if (close < n)
    {
      const float correlation =
          qd_correlate_close_sample (frame, &model, place, position, samples[set[close]]);

      QD_UNROLL
      for (uint32_t i = 0; i < n; i++)
        vector[i] = i == close ? correlation : vector[i];
    }

  estimate = qd_system_predict (&model, system, n, 0, 0, vector);
  result.is_in_doubt |= !qd_cell_holds_accuracy (frame, &model, system, n, vector);
  estimate.prediction += frame->lognormal_sill * (estimate.variance / 2 - estimate.lagrange);
  result.prediction =
      qd_soft_add (origin, qd_soft_from_float (estimate.prediction, -frame->value_exponent));
  result.variance = qd_soft_from_float (frame->sill * qd_at_least (estimate.variance, 0),
                                        -2 * frame->value_exponent);
  return result;
}

#endif
