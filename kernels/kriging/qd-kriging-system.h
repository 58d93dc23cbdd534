/* A kriging system, factored once and then used by every cell that has the same neighbours.
 *
 * With the correlations C = L Lᵀ, the drift L⁻¹F = Q R and a = L⁻¹(z − mean), a cell needs only
 *   y = L⁻¹c₀ and r = R⁻ᵀf₀ − Qᵀy:
 *   prediction = mean + y·a + r·Qᵀa,   variance = sill (1 − y·y + r·r).
 * The diagonals of L and R are kept as their reciprocals. */

#ifndef QD_KRIGING_SYSTEM_H
#define QD_KRIGING_SYSTEM_H

#include "qd-kriging-rules.h"

/* Two samples that all but coincide, under a model with no nugget, leave nothing but rounding. */
#define QD_LEAST_PIVOT QD_K (1e-13)

/* Systems are interleaved entry by entry: across the lanes of a vector, or across the threads of a
 * device. */
typedef struct
{
  QD_GLOBAL QdReal *entries;
  QdMask lanes; /* in SIMD code, the system that each lane reads */
} QdSystem;

#ifdef QD_LEVEL
#define QD_ENTRY(system, index) ((system).entries[index])
#ifdef __clang__
QD_FN QdReal
qd_pick (QdReal entry, QdMask lanes)
{
  QdReal picked;

  for (int lane = 0; lane < QD_LANES; lane++)
    picked[lane] = entry[lanes[lane]];
  return picked;
}
#else
#define qd_pick(entry, lanes) __builtin_shuffle (entry, lanes)
#endif
#define QD_READ(system, index) qd_pick (QD_ENTRY (system, index), (system).lanes)
#define QD_UNROLL_FOR_REGISTERS
#else
#define QD_ENTRY(system, index) ((system).entries[(index) *QD_KRIGING_INTERLEAVE])
#define QD_READ(system, index) QD_ENTRY (system, index)
#define QD_UNROLL_FOR_REGISTERS QD_UNROLL
#endif

QD_FN QdPlace
qd_system_place (QdSystem system, uint32_t n, uint32_t i)
{
  const QdPlace place = { QD_READ (system, QD_AT_X + i), QD_READ (system, QD_AT_Y (n) + i),
                          QD_READ (system, QD_AT_Z (n) + i) };

  return place;
}

/* Multiplies the first @length of @vector by L⁻¹. The loop runs to @n, which is a constant where it
 * matters. */
QD_FN void
qd_system_substitute (QdSystem system, uint32_t n, uint32_t length, QdReal *vector)
{
  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    if (i < length)
      {
        const uint32_t row = QD_AT_FACTOR (n) + QD_TRIANGLE (i, 0);
        QdReal rest = vector[i];

        QD_UNROLL
        for (uint32_t j = 0; j < i; j++)
          rest = qd_mul_add (-QD_READ (system, row + j), vector[j], rest);
        vector[i] = rest * QD_READ (system, row + i);
      }
}

/* The correlations of @place with the first @length neighbours, times L⁻¹; zero from @count on. */
QD_FN void
qd_system_project (const QdKrigingModel *model,
                   QdSystem system,
                   uint32_t n,
                   uint32_t length,
                   QdPlace place,
                   QdReal count,
                   QdReal *vector)
{
  QD_UNROLL_FOR_REGISTERS
  for (uint32_t i = 0; i < n; i++)
    vector[i] =
        i < length ? qd_keep_if (
            count > QD_K (i), qd_kriging_correlation (model, place, qd_system_place (system, n, i)))
                   : qd_real (0);
  qd_system_substitute (system, n, length, vector);
}

/* Cholesky's method, row by row. */
QD_FN void
qd_system_factor_correlations (const QdKrigingModel *model,
                               QdSystem system,
                               uint32_t n,
                               QdReal *vector)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);

  for (uint32_t i = 0; i < n; i++)
    {
      const uint32_t row = QD_AT_FACTOR (n) + QD_TRIANGLE (i, 0);
      QdReal pivot = qd_real (1);

      qd_system_project (model, system, n, i, qd_system_place (system, n, i),
                         qd_keep_if (count > QD_K (i), count), vector);
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t j = 0; j < n; j++)
        if (j < i)
          {
            QD_ENTRY (system, row + j) = vector[j];
            pivot -= vector[j] * vector[j];
          }
      QD_ENTRY (system, row + i) = 1 / qd_sqrt (qd_at_least (pivot, QD_LEAST_PIVOT));
    }
}

QD_FN QdReal
qd_system_dot (QdSystem system, uint32_t n, uint32_t first, uint32_t second)
{
  QdReal sum = qd_real (0);

  for (uint32_t i = 0; i < n; i++)
    sum += QD_ENTRY (system, first + i) * QD_ENTRY (system, second + i);
  return sum;
}

QD_FN QdReal
qd_system_drift (const QdKrigingModel *model, QdSystem system, uint32_t term, QdReal coordinate)
{
  return term == 0 ? qd_real (1)
                   : qd_kriging_drift (model->lonlat, coordinate,
                                       QD_READ (system, QD_AT_ORIGIN + term - 1));
}

/* Gram and Schmidt's method. A term that cannot be fitted gets a weight of zero. */
QD_FN void
qd_system_orthonormalise (QdSystem system, uint32_t n, uint32_t term, QdMask can_fit)
{
  const uint32_t column = QD_AT_DRIFT (n, term);
  QdReal scale;

  for (uint32_t earlier = 0; earlier < term; earlier++)
    {
      const QdReal shared = qd_system_dot (system, n, column, QD_AT_DRIFT (n, earlier));

      QD_ENTRY (system, QD_AT_TRIANGLE + QD_TRIANGLE (term, earlier)) = shared;
      for (uint32_t i = 0; i < n; i++)
        QD_ENTRY (system, column + i) -= shared * QD_ENTRY (system, QD_AT_DRIFT (n, earlier) + i);
    }

  scale = qd_keep_if (can_fit, 1 / qd_sqrt (qd_system_dot (system, n, column, column)));
  for (uint32_t i = 0; i < n; i++)
    QD_ENTRY (system, column + i) *= scale;
  QD_ENTRY (system, QD_AT_TRIANGLE + QD_TRIANGLE (term, term)) = scale;
  QD_ENTRY (system, QD_AT_TREND + term) = qd_system_dot (system, n, column, QD_AT_VALUES (n));
}

/* The count, the places and the values less the mean must be filled in. For universal kriging,
 * so must the origin and, as the last two drift terms, the coordinates. @vector has room for @n. */
QD_FN void
qd_system_factor (const QdKrigingModel *model, QdSystem system, uint32_t n, QdReal *vector)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);
  const uint32_t east = QD_AT_DRIFT (n, 1), north = QD_AT_DRIFT (n, 2);
  QdMask spans_plane = count < 0;

  qd_system_factor_correlations (model, system, n, vector);

  for (uint32_t term = 0; term < model->n_drift; term++)
    for (uint32_t i = 0; i < n; i++)
      QD_ENTRY (system, QD_AT_DRIFT (n, term) + i) =
          qd_keep_if (count > QD_K (i),
                      term == 0 ? qd_real (1)
                                : qd_system_drift (model, system, term,
                                                   QD_ENTRY (system, QD_AT_DRIFT (n, term) + i)));
  if (model->n_drift > 1)
    spans_plane = qd_kriging_spans_plane (qd_system_dot (system, n, east, east),
                                          qd_system_dot (system, n, east, north),
                                          qd_system_dot (system, n, north, north));

  /* The drift's columns follow the values. */
  for (uint32_t column = QD_AT_VALUES (n); column < QD_AT_DRIFT (n, model->n_drift); column += n)
    {
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        vector[i] = QD_ENTRY (system, column + i);
      qd_system_substitute (system, n, n, vector);
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        QD_ENTRY (system, column + i) = vector[i];
    }

  for (uint32_t term = 0; term < model->n_drift; term++)
    qd_system_orthonormalise (system, n, term, term == 0 ? count > 0 : spans_plane);
}

/* @x and @y are the coordinates of @place. The estimate has yet to be rescaled. */
QD_FN QdEstimate
qd_system_predict (const QdKrigingModel *model,
                   QdSystem system,
                   uint32_t n,
                   QdPlace place,
                   QdReal x,
                   QdReal y,
                   QdReal *vector)
{
  QdEstimate estimate = { qd_real (0), qd_real (1) };
  QdReal drift[QD_KRIGING_MAX_DRIFT];

  qd_system_project (model, system, n, n, place, QD_READ (system, QD_AT_COUNT), vector);
  QD_UNROLL_FOR_REGISTERS
  for (uint32_t i = 0; i < n; i++)
    {
      estimate.prediction =
          qd_mul_add (vector[i], QD_READ (system, QD_AT_VALUES (n) + i), estimate.prediction);
      estimate.variance = qd_mul_add (-vector[i], vector[i], estimate.variance);
    }

  for (uint32_t term = 0; term < model->n_drift; term++)
    {
      const uint32_t row = QD_AT_TRIANGLE + QD_TRIANGLE (term, 0);
      QdReal residual = qd_system_drift (model, system, term, term == 1 ? x : y);

      for (uint32_t earlier = 0; earlier < term; earlier++)
        residual -= QD_READ (system, row + earlier) * drift[earlier];
      residual *= QD_READ (system, row + term);
      drift[term] = residual;

      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        residual -= vector[i] * QD_READ (system, QD_AT_DRIFT (n, term) + i);
      estimate.prediction += residual * QD_READ (system, QD_AT_TREND + term);
      estimate.variance += residual * residual;
    }

  return estimate;
}

#endif
