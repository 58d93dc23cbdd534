/* A kriging system, factored once and then used by every cell that has the same neighbours.
 *
 * With the correlations C = L Lᵀ, the drift L⁻¹F = Q R and a = L⁻¹(z − mean), a cell needs only
 *   y = L⁻¹c₀ and r = R⁻ᵀf₀ − Qᵀy:
 *   prediction = mean + y·a + r·Qᵀa,   variance = sill (1 − y·y + r·r).
 * The diagonals of L and R are kept as their reciprocals. */

#ifndef QD_KRIGING_SYSTEM_H
#define QD_KRIGING_SYSTEM_H

#include "qd-kriging-formulas.h"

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
#if QD_LANES == 4
QD_FN QdReal
qd_pick (QdReal entry, QdMask lanes)
{
  const QdMask halves = lanes << 1 | lanes << 33 | INT64_C (1) << 32;

  return (QdReal) _mm256_permutevar8x32_ps ((__m256) entry, (__m256i) halves);
}
#elif defined(__clang__)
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

/* Multiplies @vector by L⁻¹, a tile's rows at a time so that their sums run side by side. */
QD_FN void
qd_system_substitute (QdSystem system, uint32_t n, QdReal *vector)
{
  QD_UNROLL_FOR_REGISTERS
  for (QdIndex top = 0; top < n; top += QD_SYSTEM_TILE)
    {
      QdReal rests[QD_SYSTEM_TILE];

      QD_UNROLL
      for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
        rests[i] = vector[top + i];
      QD_UNROLL_FOR_REGISTERS
      for (QdIndex k = 0; k < top; k++)
        {
          QD_UNROLL
          for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
            rests[i] = qd_mul_add (-QD_READ (system, QD_AT_L (n, top + i, k)), vector[k], rests[i]);
        }
      QD_UNROLL
      for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
        {
          QD_UNROLL
          for (QdIndex k = 0; k < QD_SYSTEM_TILE; k++)
            if (k < i)
              rests[i] =
                  qd_mul_add (-QD_READ (system, QD_AT_L (n, top + i, top + k)), rests[k], rests[i]);
          vector[top + i] = rests[i] *= QD_READ (system, QD_AT_L (n, top + i, top + i));
        }
    }
}

/* Sets @tile to its correlations, less the products of the columns of L to its left. */
QD_FN void
qd_system_reduce_tile (QdSystem system,
                       uint32_t n,
                       QdIndex top,
                       QdIndex left,
                       int is_diagonal,
                       QdReal tile[QD_SYSTEM_TILE][QD_SYSTEM_TILE])
{
  QD_UNROLL
  for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
    {
      QD_UNROLL
      for (QdIndex j = 0; j < QD_SYSTEM_TILE; j++)
        tile[i][j] =
            is_diagonal && j > i ? qd_real (0) : QD_ENTRY (system, QD_AT_L (n, top + i, left + j));
    }
  for (QdIndex k = 0; k < left; k++)
    {
      QD_UNROLL
      for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
        {
          QD_UNROLL
          for (QdIndex j = 0; j < QD_SYSTEM_TILE; j++)
            tile[i][j] = qd_mul_add (-QD_ENTRY (system, QD_AT_L (n, top + i, k)),
                                     QD_ENTRY (system, QD_AT_L (n, left + j, k)), tile[i][j]);
        }
    }
}

QD_FN void
qd_system_factor_tile (QdSystem system, uint32_t n, QdIndex top, QdIndex left, int is_diagonal)
{
  QdReal tile[QD_SYSTEM_TILE][QD_SYSTEM_TILE];

  qd_system_reduce_tile (system, n, top, left, is_diagonal, tile);
  QD_UNROLL
  for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
    {
      QD_UNROLL
      for (QdIndex j = 0; j < QD_SYSTEM_TILE; j++)
        {
          QD_UNROLL
          for (QdIndex k = 0; k < QD_SYSTEM_TILE; k++)
            if (k < j)
              tile[i][j] = qd_mul_add (
                  -tile[i][k],
                  is_diagonal ? tile[j][k] : QD_ENTRY (system, QD_AT_L (n, left + j, left + k)),
                  tile[i][j]);
          if (is_diagonal && j == i)
            tile[i][j] = qd_inverse_root (qd_at_least (tile[i][j], QD_LEAST_PIVOT));
          else
            tile[i][j] *=
                is_diagonal ? tile[j][j] : QD_ENTRY (system, QD_AT_L (n, left + j, left + j));
        }
    }
  QD_UNROLL
  for (QdIndex i = 0; i < QD_SYSTEM_TILE; i++)
    {
      QD_UNROLL
      for (QdIndex j = 0; j < QD_SYSTEM_TILE; j++)
        if (!is_diagonal || j <= i)
          QD_ENTRY (system, QD_AT_L (n, top + i, left + j)) = tile[i][j];
    }
}

/* Cholesky's method, tile by tile: each entry that is fetched serves a whole side of one. */
QD_FN void
qd_system_factor_correlations (QdSystem system, uint32_t n)
{
  for (QdIndex top = 0; top < n; top += QD_SYSTEM_TILE)
    {
      for (QdIndex left = 0; left < top; left += QD_SYSTEM_TILE)
        qd_system_factor_tile (system, n, top, left, 0);
      qd_system_factor_tile (system, n, top, top, 1);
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
qd_system_drift (const QdCovariance *model, QdSystem system, uint32_t term, QdReal coordinate)
{
  return term == 0 ? qd_real (1)
                   : qd_kriging_drift (model->drift_has_longitude, coordinate,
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

  scale = qd_keep_if (can_fit, qd_inverse_root (qd_system_dot (system, n, column, column)));
  for (uint32_t i = 0; i < n; i++)
    QD_ENTRY (system, column + i) *= scale;
  QD_ENTRY (system, QD_AT_TRIANGLE + QD_TRIANGLE (term, term)) = scale;
  QD_ENTRY (system, QD_AT_TREND + term) = qd_system_dot (system, n, column, QD_AT_VALUES (n));
}

/* The count, the correlations and the values less the mean must be filled in, and any errors on the
 * diagonal. If the drift has variables, so must their origin and, as its last two terms, they
 * themselves. @vector has room for @n. */
QD_FN void
qd_system_factor (const QdCovariance *model, QdSystem system, uint32_t n, QdReal *vector)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);
  const uint32_t east = QD_AT_DRIFT (n, 1), north = QD_AT_DRIFT (n, 2);
  QdMask fits_east = count < 0, fits_north = count < 0;

  for (uint32_t i = 0; i < n; i++)
    QD_ENTRY (system, QD_AT_L (n, i, i)) =
        model->has_errors ? 1 + QD_ENTRY (system, QD_AT_L (n, i, i)) : qd_real (1);
  qd_system_factor_correlations (system, n);

  for (uint32_t term = 0; term < model->n_drift; term++)
    for (uint32_t i = 0; i < n; i++)
      QD_ENTRY (system, QD_AT_DRIFT (n, term) + i) =
          qd_keep_if (count > QD_K (i),
                      term == 0 ? qd_real (1)
                                : qd_system_drift (model, system, term,
                                                   QD_ENTRY (system, QD_AT_DRIFT (n, term) + i)));
  if (model->n_drift > 1)
    {
      const QdReal xx = qd_system_dot (system, n, east, east),
                   xy = qd_system_dot (system, n, east, north),
                   yy = qd_system_dot (system, n, north, north);

      fits_east = qd_kriging_can_fit (model->drift_is_external, 1, xx, xy, yy);
      fits_north = qd_kriging_can_fit (model->drift_is_external, 2, xx, xy, yy);
    }

  /* The drift's columns follow the values. */
  for (uint32_t column = QD_AT_VALUES (n); column < QD_AT_DRIFT (n, model->n_drift); column += n)
    {
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        vector[i] = QD_ENTRY (system, column + i);
      qd_system_substitute (system, n, vector);
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        QD_ENTRY (system, column + i) = vector[i];
    }

  for (uint32_t term = 0; term < model->n_drift; term++)
    qd_system_orthonormalise (system, n, term,
                              term == 0   ? count > 0
                              : term == 1 ? fits_east
                                          : fits_north);
}

/* One term of R⁻ᵀf₀, given the @earlier ones. */
QD_FN QdReal
qd_system_solve_drift (const QdCovariance *model,
                       QdSystem system,
                       uint32_t term,
                       QdReal x,
                       QdReal y,
                       const QdReal *earlier)
{
  const uint32_t row = QD_AT_TRIANGLE + QD_TRIANGLE (term, 0);
  QdReal rest = qd_system_drift (model, system, term, term == 1 ? x : y);

  for (uint32_t i = 0; i < term; i++)
    rest -= QD_READ (system, row + i) * earlier[i];
  return rest * QD_READ (system, row + term);
}

/* For a target whose drift has the variables @x and @y, and whose correlations are in @vector. The
 * estimate has yet to be rescaled. */
QD_FN QdEstimate
qd_system_predict (const QdCovariance *model,
                   QdSystem system,
                   uint32_t n,
                   QdReal x,
                   QdReal y,
                   QdReal *vector)
{
  QdEstimate estimate = { qd_real (0), qd_real (1), qd_real (0) };
  QdReal drift[QD_KRIGING_MAX_DRIFT];

  qd_system_substitute (system, n, vector);
  QD_UNROLL_FOR_REGISTERS
  for (uint32_t i = 0; i < n; i++)
    {
      estimate.prediction =
          qd_mul_add (vector[i], QD_READ (system, QD_AT_VALUES (n) + i), estimate.prediction);
      estimate.variance = qd_mul_add (-vector[i], vector[i], estimate.variance);
    }

  for (uint32_t term = 0; term < model->n_drift; term++)
    {
      QdReal residual = drift[term] = qd_system_solve_drift (model, system, term, x, y, drift);

      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        residual -= vector[i] * QD_READ (system, QD_AT_DRIFT (n, term) + i);
      estimate.prediction += residual * QD_READ (system, QD_AT_TREND + term);
      estimate.variance += residual * residual;
      estimate.lagrange += residual * drift[term];
    }

  return estimate;
}

/* Turns y, which a prediction leaves in @vector, into the weights, L⁻ᵀ(y + Qr). Q is
 * orthonormal, so its terms can be added one after another. */
QD_FN void
qd_system_weigh (const QdCovariance *model,
                 QdSystem system,
                 uint32_t n,
                 QdReal x,
                 QdReal y,
                 QdReal *vector)
{
  QdReal drift[QD_KRIGING_MAX_DRIFT];

  for (uint32_t term = 0; term < model->n_drift; term++)
    {
      QdReal residual = drift[term] = qd_system_solve_drift (model, system, term, x, y, drift);

      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        residual -= vector[i] * QD_READ (system, QD_AT_DRIFT (n, term) + i);
      QD_UNROLL_FOR_REGISTERS
      for (uint32_t i = 0; i < n; i++)
        vector[i] += residual * QD_READ (system, QD_AT_DRIFT (n, term) + i);
    }

  QD_UNROLL_FOR_REGISTERS
  for (QdIndex done = 0; done < n; done++)
    {
      const QdIndex row = n - 1 - done;
      const QdReal weight = vector[row] *= QD_READ (system, QD_AT_L (n, row, row));

      QD_UNROLL_FOR_REGISTERS
      for (QdIndex k = 0; k < row; k++)
        vector[k] = qd_mul_add (-QD_READ (system, QD_AT_L (n, row, k)), weight, vector[k]);
    }
}

#endif
