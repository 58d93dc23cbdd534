/* A device's steps after the search: one thread factors each system, and one predicts each cell. */

#ifndef QD_KRIGING_LOCAL_H
#define QD_KRIGING_LOCAL_H

/* The loops that unroll for few neighbours cannot for many, which is no cause for a warning. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#include "qd-kriging-batch.h"
#include "qd-kriging-system.h"

#define QD_NO_SYSTEM 0xFFFFFFFFu

/* Rounding errors grow with the values' roughness, |a|, and with the inverse of the least pivot.
 * Below these limits single precision was measured to stay within half of 1e-4. */
#define QD_MAX_SINGLE_ROUGHNESS 400
#define QD_MAX_SINGLE_INVERSE_PIVOT 30

/* Floats have digits enough only for what is left once the first neighbour is taken away, in
 * double. Simple kriging's weights do not add up to 1, so its values stay about the mean. */
QD_FN QdKrigingSample
qd_set_origin (const QdKrigingPlan *plan,
               QD_GLOBAL const QdKrigingSample *samples,
               QD_GLOBAL const uint32_t *set)
{
  QdKrigingSample origin = { 0, 0, 0, plan->mean };

#ifdef QD_SINGLE
  origin = samples[set[0]];
  if (plan->n_drift == 0)
    origin.value = plan->mean;
#endif
  return origin;
}

QD_FN QdPlace
qd_place_from (QdKrigingSample origin, QdKrigingSample sample)
{
  return qd_place (sample.x - origin.x, sample.y - origin.y, sample.z - origin.z);
}

QD_FN QdSystem
qd_find_system (QD_GLOBAL QdReal *systems, uint32_t n, uint32_t index)
{
  const uint32_t lane = index % QD_KRIGING_INTERLEAVE;
  const QdSystem system = { systems + (index - lane) * QD_SYSTEM_ENTRIES (n) + lane, 0 };

  return system;
}

/* Returns the number of real neighbours. */
QD_FN uint32_t
qd_fill_system (QdSystem system,
                uint32_t n,
                QdKrigingSample origin,
                QD_GLOBAL const QdKrigingSample *samples,
                QD_GLOBAL const uint32_t *set)
{
  uint32_t count = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      const int is_real = set[i] != QD_KRIGING_NO_SAMPLE;
      const QdKrigingSample sample = samples[set[is_real ? i : 0]];
      const QdPlace place = qd_place_from (origin, sample);

      QD_ENTRY (system, QD_AT_X + i) = place.x;
      QD_ENTRY (system, QD_AT_Y (n) + i) = place.y;
      QD_ENTRY (system, QD_AT_Z (n) + i) = place.z;
      QD_ENTRY (system, QD_AT_VALUES (n) + i) = is_real ? sample.value - origin.value : 0;
      count += is_real;
    }
  QD_ENTRY (system, QD_AT_COUNT) = count;
  return count;
}

QD_FN void
qd_fill_drift (QdSystem system,
               uint32_t n,
               uint32_t count,
               QD_GLOBAL const QdCoordinates *coordinates,
               QD_GLOBAL const uint32_t *set)
{
  const uint32_t origin = qd_kriging_drift_origin (set, count);

  QD_ENTRY (system, QD_AT_ORIGIN) = coordinates[origin].x;
  QD_ENTRY (system, QD_AT_ORIGIN + 1) = coordinates[origin].y;
  for (uint32_t i = 0; i < n; i++)
    {
      QD_ENTRY (system, QD_AT_DRIFT (n, 1) + i) = coordinates[i < count ? set[i] : origin].x;
      QD_ENTRY (system, QD_AT_DRIFT (n, 2) + i) = coordinates[i < count ? set[i] : origin].y;
    }
}

QD_FN int
qd_system_suits_single (QdSystem system, uint32_t n, QdScalar sill)
{
  const QdScalar roughness =
      qd_sqrt (qd_system_dot (system, n, QD_AT_VALUES (n), QD_AT_VALUES (n)) / sill);
  QdScalar inverse_pivot = 1;

  for (uint32_t i = 0; i < n; i++)
    inverse_pivot = QD_MAX (inverse_pivot, QD_ENTRY (system, QD_AT_L (n, i, i)));
  return inverse_pivot < QD_MAX_SINGLE_INVERSE_PIVOT
         && roughness * inverse_pivot < QD_MAX_SINGLE_ROUGHNESS;
}

QD_FN void
qd_factor_set (const QdKrigingPlan *plan,
               QdKrigingModel model,
               QdSystem system,
               uint32_t n,
               QD_GLOBAL const QdKrigingSample *samples,
               QD_GLOBAL const QdCoordinates *coordinates,
               QD_GLOBAL const uint32_t *set,
               QD_GLOBAL QdKrigingTally *tally,
               QdReal *vector)
{
  const QdKrigingSample origin = qd_set_origin (plan, samples, set);
  const uint32_t count = qd_fill_system (system, n, origin, samples, set);

  if (plan->n_drift > 1)
    qd_fill_drift (system, n, count, coordinates, set);
  model.lift = 2 * origin.z;
  qd_system_factor (&model, system, n, vector);
#ifdef QD_SINGLE
  if (!qd_system_suits_single (system, n, plan->sill))
    qd_atomic_add (&tally->is_unsafe, 1u);
#endif
}

/* In its own type, because a float would not hold the sum of origin and estimate. */
typedef struct
{
  double prediction, variance;
} QdCellResult;

QD_FN QdCellResult
qd_predict_cell (const QdKrigingPlan *plan,
                 QdKrigingModel model,
                 QdSystem system,
                 uint32_t n,
                 QdKrigingSample origin,
                 QdCell cell,
                 QdReal *vector)
{
  QdEstimate estimate;
  QdCellResult result;

  model.lift = 2 * origin.z;
  estimate = qd_system_predict (&model, system, n, qd_place_from (origin, cell.place),
                                cell.coordinates.x, cell.coordinates.y, vector);
  result.prediction =
      origin.value + estimate.prediction + qd_kriging_lognormal_shift (plan, estimate);
  result.variance = plan->sill * qd_at_least (estimate.variance, 0);
  return result;
}

/* @systems has room for @n_systems at a time, from number @first_system on. */
#define QD_DEFINE_SOLVER(variant, capacity, n)                                                     \
  QD_KERNEL void qd_kriging_factor_##variant (                                                     \
      QdKrigingPlan plan, QD_GLOBAL const QdKrigingCurve *curve,                                   \
      QD_GLOBAL const QdKrigingSample *samples, QD_GLOBAL const QdCoordinates *coordinates,        \
      QD_GLOBAL const uint32_t *sets, uint32_t first_system, uint32_t n_systems,                   \
      QD_GLOBAL QdReal *systems, QD_GLOBAL QdKrigingTally *tally)                                  \
  {                                                                                                \
    QdReal vector[capacity];                                                                       \
                                                                                                   \
    if (qd_gid () < n_systems)                                                                     \
      qd_factor_set (&plan, qd_kriging_model (&plan, curve),                                       \
                     qd_find_system (systems, n, qd_gid ()), n, samples, coordinates,              \
                     sets + (first_system + qd_gid ()) * (n), tally, vector);                      \
  }                                                                                                \
                                                                                                   \
  QD_KERNEL void qd_kriging_predict_##variant (                                                    \
      QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks,                  \
      QD_GLOBAL const QdKrigingLine *lines, QD_GLOBAL const QdKrigingCurve *curve,                 \
      QD_GLOBAL const QdKrigingSample *samples, QD_GLOBAL const uint32_t *sets,                    \
      QD_GLOBAL const uint32_t *cell_systems, uint32_t first_system, uint32_t n_systems,           \
      QD_GLOBAL QdReal *systems, QD_GLOBAL double *results)                                        \
  {                                                                                                \
    const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());                   \
    const uint32_t number = cell_systems[qd_gid ()];                                               \
    const double empty = qd_bits_to_double (0x7FF8000000000000UL);                                 \
    QdCellResult result = { empty, empty };                                                        \
    QdReal vector[capacity];                                                                       \
                                                                                                   \
    if (number == QD_NO_SYSTEM ? !cell.is_real && !batch.is_packed                                 \
                               : number - first_system >= n_systems)                               \
      return;                                                                                      \
    if (number != QD_NO_SYSTEM)                                                                    \
      result =                                                                                     \
          qd_predict_cell (&plan, qd_kriging_model (&plan, curve),                                 \
                           qd_find_system (systems, n, number - first_system), n,                  \
                           qd_set_origin (&plan, samples, sets + number * (n)), cell, vector);     \
    results[cell.target] = result.prediction;                                                      \
    results[batch.n_results + cell.target] = result.variance;                                      \
  }

#endif
