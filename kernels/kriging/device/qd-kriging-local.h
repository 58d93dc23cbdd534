/* A device's steps after the search: one thread factors each system, and one predicts each cell. */

#ifndef QD_KRIGING_LOCAL_H
#define QD_KRIGING_LOCAL_H

#include "qd-kriging-sets.h"

#include "qd-kriging-cell.h"

QD_FN QdKrigingPlace
qd_system_place (QdSystem system, uint32_t n, uint32_t i)
{
  const QdKrigingPlace place = { QD_ENTRY (system, QD_AT_X + i), QD_ENTRY (system, QD_AT_Y (n) + i),
                                 QD_ENTRY (system, QD_AT_Z (n) + i) };

  return place;
}

/* The correlations of the target at @place with the neighbours. */
QD_FN void
qd_system_correlate_place (const QdCovariance *model,
                           QdSystem system,
                           uint32_t n,
                           QdKrigingPlace place,
                           QdReal *vector)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    vector[i] =
        qd_keep_if (count > QD_K (i),
                    qd_kriging_target_correlation (model, place, qd_system_place (system, n, i)));
}

/* Puts the correlations below the diagonal where L will be. */
QD_FN void
qd_system_correlate (const QdCovariance *model, QdSystem system, uint32_t n)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);

  for (uint32_t i = 1; i < n; i++)
    {
      const QdKrigingPlace place = qd_system_place (system, n, i);
      QdKrigingPlace next = qd_system_place (system, n, 0);

      for (uint32_t j = 0; j < i; j++)
        {
          const QdKrigingPlace other = next;

          /* Fetched a turn early, because the compiler cannot tell that the store leaves it alone.
           */
          next = qd_system_place (system, n, j + 1);
          QD_ENTRY (system, QD_AT_L (n, i, j)) =
              qd_keep_if (count > QD_K (i), qd_kriging_correlation (model, place, other));
        }
    }
}

/* Returns the number of real neighbours. */
QD_FN uint32_t
qd_fill_system (QdSystem system,
                uint32_t n,
                double mean,
                QD_GLOBAL const QdKrigingSample *samples,
                QD_GLOBAL const uint32_t *set)
{
  uint32_t count = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      const int is_real = set[i] != QD_KRIGING_NO_SAMPLE;
      const QdKrigingSample sample = samples[set[is_real ? i : 0]];

      QD_ENTRY (system, QD_AT_X + i) = sample.x;
      QD_ENTRY (system, QD_AT_Y (n) + i) = sample.y;
      QD_ENTRY (system, QD_AT_Z (n) + i) = sample.z;
      QD_ENTRY (system, QD_AT_VALUES (n) + i) = is_real ? sample.value - mean : 0;
      count += is_real;
    }
  QD_ENTRY (system, QD_AT_COUNT) = count;
  return count;
}

QD_FN void
qd_fill_drift (QdSystem system,
               uint32_t n,
               uint32_t count,
               QD_GLOBAL const QdKrigingExtra *extras,
               QD_GLOBAL const uint32_t *set)
{
  const uint32_t origin = qd_kriging_drift_origin (set, count);

  QD_ENTRY (system, QD_AT_ORIGIN) = extras[origin].drift.x;
  QD_ENTRY (system, QD_AT_ORIGIN + 1) = extras[origin].drift.y;
  for (uint32_t i = 0; i < n; i++)
    {
      const QdCoordinates drift = extras[i < count ? set[i] : origin].drift;

      QD_ENTRY (system, QD_AT_DRIFT (n, 1) + i) = drift.x;
      QD_ENTRY (system, QD_AT_DRIFT (n, 2) + i) = drift.y;
    }
}

QD_FN void
qd_factor_set (const QdKrigingPlan *plan,
               QdCovariance model,
               QdSystem system,
               uint32_t n,
               QD_GLOBAL const QdKrigingSample *samples,
               QD_GLOBAL const QdKrigingExtra *extras,
               QD_GLOBAL const uint32_t *set,
               double *vector)
{
  const uint32_t count = qd_fill_system (system, n, plan->mean, samples, set);

  if (plan->n_drift > 1)
    qd_fill_drift (system, n, count, extras, set);
  for (uint32_t i = 0; i < n && plan->has_errors; i++)
    QD_ENTRY (system, QD_AT_L (n, i, i)) = i < count ? extras[set[i]].error : 0;
  qd_system_correlate (&model, system, n);
  qd_system_factor (&model, system, n, vector);
}

QD_FN QdEstimate
qd_predict_cell (const QdKrigingPlan *plan,
                 QdCovariance model,
                 QdSystem system,
                 uint32_t n,
                 QdCell cell,
                 QdCoordinates drift,
                 double *vector)
{
  qd_system_correlate_place (&model, system, n, qd_cell_place (plan, cell), vector);
  return qd_kriging_rescale (plan, qd_system_predict (&model, system, n, drift.x, drift.y, vector));
}

/* @systems has room for @n_systems at a time, from number @first_system on. A kernel that
 * @is_plain takes only a plain model, and so needs fewer registers. */
#define QD_DEFINE_FACTOR(variant, capacity, n, is_plain)                                           \
  QD_KERNEL void qd_kriging_factor_##variant (                                                     \
      QdKrigingPlan plan, QD_GLOBAL const QdKrigingTables *tables,                                 \
      QD_GLOBAL const QdKrigingSample *samples, QD_GLOBAL const QdKrigingExtra *extras,            \
      QD_GLOBAL const uint32_t *sets, uint32_t first_system, uint32_t n_systems,                   \
      QD_GLOBAL double *systems)                                                                   \
  {                                                                                                \
    double vector[capacity];                                                                       \
                                                                                                   \
    if (qd_gid () < n_systems)                                                                     \
      qd_factor_set (&plan, qd_covariance_for (&plan, tables, is_plain),                           \
                     qd_find_system (systems, QD_SYSTEM_ENTRIES (n), qd_gid ()), n, samples,       \
                     extras, sets + (first_system + qd_gid ()) * (n), vector);                     \
  }

#define QD_DEFINE_PREDICT(variant, capacity, n, is_plain)                                          \
  QD_KERNEL void qd_kriging_predict_##variant (                                                    \
      QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks,                  \
      QD_GLOBAL const QdKrigingLine *lines, QD_GLOBAL const QdKrigingTables *tables,               \
      QD_GLOBAL const double *first_drift, QD_GLOBAL const double *second_drift,                   \
      QD_GLOBAL const uint32_t *cell_systems, uint32_t first_system, uint32_t n_systems,           \
      QD_GLOBAL double *systems, QD_GLOBAL double *results)                                        \
  {                                                                                                \
    const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());                   \
    const uint32_t number = cell_systems[qd_gid ()];                                               \
    const double empty = qd_bits_to_double (QD_EMPTY_CELL_BITS);                                   \
    QdEstimate estimate = { empty, empty, 0 };                                                     \
    double vector[capacity];                                                                       \
                                                                                                   \
    if (!qd_is_in_round (&batch, cell, number, first_system, n_systems))                           \
      return;                                                                                      \
    if (number != QD_NO_SYSTEM)                                                                    \
      estimate = qd_predict_cell (                                                                 \
          &plan, qd_covariance_for (&plan, tables, is_plain),                                      \
          qd_find_system (systems, QD_SYSTEM_ENTRIES (n), number - first_system), n, cell,         \
          qd_cell_drift (&plan, cell, first_drift, second_drift), vector);                         \
    results[cell.target] = estimate.prediction;                                                    \
    results[batch.n_results + cell.target] = estimate.variance;                                    \
  }

#endif
