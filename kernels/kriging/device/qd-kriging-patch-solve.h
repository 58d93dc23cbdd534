/* A group solves the systems of a patch together, as qd-kriging-patches.h describes. The matrix is
 * in global memory, column by column, and a thread takes a row at a time. */

#ifndef QD_KRIGING_PATCH_SOLVE_H
#define QD_KRIGING_PATCH_SOLVE_H

#include "qd-kriging-local.h"
#include "qd-kriging-patch-join.h"

typedef struct
{
  QdKrigingPatch patch;
  QD_GLOBAL const uint32_t *list; /* its neighbours */
  QD_GLOBAL double *entries;
  uint32_t first_fringe, n_columns; /* the right-hand sides follow in the rows from n_columns on */
  uint32_t n_rows, stride;
} QdPatchMatrix;

typedef struct
{
  QdKrigingPlace places[QD_PATCH_MAX_SAMPLES + QD_SIDE_CELL + QD_PATCH_CELLS]; /* of the rows */

  /* The rows of L that belong to one panel's samples: the columns to its left, and its own. */
  double left[QD_KRIGING_MAX_NEIGHBOURS][QD_PATCH_PANEL];
  double corner[QD_PATCH_PANEL][QD_PATCH_PANEL];
} QdPatchShared;

#define QD_PATCH_AT(matrix, row, column) ((matrix)->entries[(column) * (matrix)->stride + (row)])

QD_FN QdPatchMatrix
qd_patch_matrix (QdKrigingPatch patch, QD_GLOBAL const uint32_t *list, QD_GLOBAL double *entries)
{
  const uint32_t first_fringe = QD_PATCH_PAD (patch.n_core),
                 n_columns = first_fringe + QD_PATCH_PAD (patch.n_fringe),
                 n_rows = n_columns + QD_SIDE_CELL + patch.n_cells;
  const QdPatchMatrix matrix = {
    patch, list, entries, first_fringe, n_columns, n_rows, QD_PATCH_PAD (n_rows)
  };

  return matrix;
}

QD_FN int
qd_patch_is_padding (const QdPatchMatrix *matrix, uint32_t i)
{
  return i < matrix->first_fringe
             ? i >= matrix->patch.n_core
             : i >= matrix->first_fringe + matrix->patch.n_fringe && i < matrix->n_columns;
}

/* A device has the samples' extras only if they are needed. */
QD_FN QdCoordinates
qd_patch_get_drift (const QdKrigingPlan *plan,
                    QD_GLOBAL const QdKrigingExtra *extras,
                    uint32_t sample)
{
  QdCoordinates drift = { 0, 0 };

  if (plan->n_drift > 1)
    drift = extras[sample].drift;
  return drift;
}

/* The sample of a @column that is not padding. */
QD_FN uint32_t
qd_patch_get_sample (const QdPatchMatrix *matrix, uint32_t column)
{
  return matrix
      ->list[column < matrix->first_fringe ? column
                                           : column - matrix->first_fringe + matrix->patch.n_core];
}

/* Notes the places of the samples, and fills in the rows of the drift and the values. */
QD_FN void
qd_patch_load (const QdPatchMatrix *matrix,
               QD_LOCAL_PTR QdPatchShared *shared,
               const QdKrigingPlan *plan,
               QD_GLOBAL const QdKrigingSample *samples,
               QD_GLOBAL const QdKrigingExtra *extras)
{
  const QdCoordinates origin = qd_patch_get_drift (plan, extras, matrix->list[0]);

  for (uint32_t i = qd_lid (); i < matrix->n_columns; i += QD_PATCH_CELLS)
    {
      const int is_padding = qd_patch_is_padding (matrix, i);
      const uint32_t number = qd_patch_get_sample (matrix, is_padding ? 0 : i);
      const QdKrigingSample sample = samples[number];
      const QdCoordinates at = qd_patch_get_drift (plan, extras, number);

      shared->places[i] = qd_place_of (sample);
      QD_UNROLL
      for (uint32_t term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
        QD_PATCH_AT (matrix, matrix->n_columns + term, i) =
            is_padding ? 0 : qd_kriging_drift_term (plan, term, at.x, at.y, origin);
      QD_PATCH_AT (matrix, matrix->n_columns + QD_SIDE_VALUES, i) =
          is_padding ? 0 : sample.value - plan->mean;
    }
}

/* The rows of the samples, as far as the end of their own panel, and those of the cells. */
QD_FN void
qd_patch_correlate (const QdPatchMatrix *matrix,
                    QD_LOCAL_PTR const QdPatchShared *shared,
                    QdCovariance model,
                    QD_GLOBAL const QdKrigingExtra *extras)
{
  const uint32_t n_support = model.n_support;

  for (uint32_t i = qd_lid (); i < matrix->n_rows - QD_SIDE_CELL; i += QD_PATCH_CELLS)
    {
      const int is_sample = i < matrix->n_columns;
      const uint32_t row = is_sample ? i : i + QD_SIDE_CELL,
                     end = QD_MIN (QD_PATCH_PAD (row + 1), matrix->n_columns);
      const int is_padding = qd_patch_is_padding (matrix, row);
      const QdKrigingPlace place = shared->places[row];

      model.n_support = is_sample ? 0 : n_support;
      for (uint32_t column = 0; column < end; column++)
        QD_PATCH_AT (matrix, row, column) =
            is_padding || qd_patch_is_padding (matrix, column)
                ? (double) (row == column)
                : qd_kriging_target_correlation (&model, place, shared->places[column]);
      if (model.has_errors && is_sample && !is_padding)
        QD_PATCH_AT (matrix, row, row) += extras[qd_patch_get_sample (matrix, row)].error;
    }
}

/* The next four steps take the panel from column @first on, with @depth columns of L to its left.
 */
QD_FN void
qd_patch_stage (const QdPatchMatrix *matrix,
                QD_LOCAL_PTR QdPatchShared *shared,
                uint32_t first,
                uint32_t depth)
{
  const uint32_t i = qd_lid () % QD_PATCH_PANEL;

  for (uint32_t k = qd_lid () / QD_PATCH_PANEL; k < depth; k += QD_PATCH_CELLS / QD_PATCH_PANEL)
    shared->left[k][i] = QD_PATCH_AT (matrix, first + i, k);
}

/* A thread for each entry. */
QD_FN void
qd_patch_reduce_corner (const QdPatchMatrix *matrix,
                        QD_LOCAL_PTR QdPatchShared *shared,
                        uint32_t first)
{
  const uint32_t i = qd_lid () % QD_PATCH_PANEL, j = qd_lid () / QD_PATCH_PANEL;
  double rest = QD_PATCH_AT (matrix, first + i, first + j);

  for (uint32_t k = 0; k < first; k++)
    rest = qd_mul_add (-shared->left[k][i], shared->left[k][j], rest);
  shared->corner[i][j] = rest;
}

/* Divides the first @n entries of a row by the factored corner. */
QD_FN void
qd_patch_substitute (QD_LOCAL_PTR const QdPatchShared *shared, uint32_t n, double *row)
{
  QD_UNROLL
  for (uint32_t j = 0; j < n; j++)
    {
      QD_UNROLL
      for (uint32_t k = 0; k < j; k++)
        row[j] = qd_mul_add (-row[k], shared->corner[j][k], row[j]);
      row[j] *= shared->corner[j][j];
    }
}

/* By one thread. The diagonal is kept as its reciprocal. */
QD_FN void
qd_patch_factor_corner (QD_LOCAL_PTR QdPatchShared *shared)
{
  QD_UNROLL
  for (uint32_t i = 0; i < QD_PATCH_PANEL; i++)
    {
      double row[QD_PATCH_PANEL], pivot = shared->corner[i][i];

      QD_UNROLL
      for (uint32_t j = 0; j < i; j++)
        row[j] = shared->corner[i][j];
      qd_patch_substitute (shared, i, row);
      QD_UNROLL
      for (uint32_t j = 0; j < i; j++)
        {
          shared->corner[i][j] = row[j];
          pivot = qd_mul_add (-row[j], row[j], pivot);
        }
      shared->corner[i][i] = rsqrt (qd_at_least (pivot, QD_LEAST_PIVOT));
    }
}

/* In the core this gives the rows of L below the corner, and in the fringe the Schur complement. */
QD_FN void
qd_patch_reduce_rows (const QdPatchMatrix *matrix,
                      QD_LOCAL_PTR const QdPatchShared *shared,
                      uint32_t first,
                      uint32_t depth)
{
  const int is_core = first < matrix->first_fringe;

  for (uint32_t row = first + (is_core ? QD_PATCH_PANEL : 0) + qd_lid (); row < matrix->n_rows;
       row += QD_PATCH_CELLS)
    {
      double rests[QD_PATCH_PANEL];

      QD_UNROLL
      for (uint32_t j = 0; j < QD_PATCH_PANEL; j++)
        rests[j] = QD_PATCH_AT (matrix, row, first + j);
      for (uint32_t left = 0; left < depth; left += QD_PATCH_PANEL)
        {
          double own[QD_PATCH_PANEL];

          QD_UNROLL
          for (uint32_t k = 0; k < QD_PATCH_PANEL; k++)
            own[k] = QD_PATCH_AT (matrix, row, left + k);
          QD_UNROLL
          for (uint32_t k = 0; k < QD_PATCH_PANEL; k++)
            {
              QD_UNROLL
              for (uint32_t j = 0; j < QD_PATCH_PANEL; j++)
                rests[j] = qd_mul_add (-own[k], shared->left[left + k][j], rests[j]);
            }
        }
      if (is_core)
        qd_patch_substitute (shared, QD_PATCH_PANEL, rests);
      QD_UNROLL
      for (uint32_t j = 0; j < QD_PATCH_PANEL; j++)
        QD_PATCH_AT (matrix, row, first + j) = rests[j];
    }
}

/* The part of the fringe that one cell has, in order. */
typedef struct
{
  uint32_t n;
  uint8_t members[QD_PATCH_MAX_OWN];
} QdOwnFringe;

/* As in qd_system_factor (), the neighbours are seen from the lowest-numbered of them. */
QD_FN void
qd_patch_judge_drift (const QdPatchMatrix *matrix,
                      const QdOwnFringe *own,
                      const QdKrigingPlan *plan,
                      QD_GLOBAL const QdKrigingExtra *extras,
                      int can_fit[2])
{
  const uint32_t n_core = matrix->patch.n_core;
  QD_GLOBAL const uint32_t *list = matrix->list;
  const QdCoordinates origin =
      extras[QD_MIN (list[0], list[own->n > 0 ? n_core + own->members[0] : 0])].drift;
  double xx = 0, xy = 0, yy = 0;

  for (uint32_t i = 0; i < n_core + own->n; i++)
    {
      const QdCoordinates at =
          extras[list[i < n_core ? i : n_core + own->members[i - n_core]]].drift;
      const double dx = qd_kriging_drift (plan->drift_has_longitude, at.x, origin.x),
                   dy = qd_kriging_drift (plan->drift_has_longitude, at.y, origin.y);

      xx += dx * dx;
      xy += dx * dy;
      yy += dy * dy;
    }
  can_fit[0] = qd_kriging_can_fit (plan->drift_is_external, 1, xx, xy, yy);
  can_fit[1] = qd_kriging_can_fit (plan->drift_is_external, 2, xx, xy, yy);
}

QD_FN uint32_t
qd_patch_row_of_side (const QdPatchMatrix *matrix, uint32_t side)
{
  return matrix->n_columns + side + (side == QD_SIDE_CELL ? qd_lid () : 0);
}

QD_FN void
qd_patch_add_core (const QdPatchMatrix *matrix, QdProducts *products)
{
  for (uint32_t column = 0; column < matrix->patch.n_core; column++)
    {
      double sides[QD_N_SIDES];

      QD_UNROLL
      for (uint32_t side = 0; side < QD_N_SIDES; side++)
        sides[side] = QD_PATCH_AT (matrix, qd_patch_row_of_side (matrix, side), column);
      qd_products_add (products, 0, sides);
    }
}

QD_FN void
qd_patch_add_fringe (const QdPatchMatrix *matrix,
                     const QdOwnFringe *own,
                     QdSystem system,
                     uint32_t n_drift,
                     QdProducts *products)
{
  const uint32_t n = QD_SYSTEM_ORDER (own->n), first = matrix->first_fringe;
  double vectors[QD_N_SIDES][QD_PATCH_MAX_OWN];

  for (uint32_t i = 0; i < n; i++)
    for (uint32_t j = 0; j <= i; j++)
      QD_ENTRY (system, QD_AT_L (n, i, j)) =
          i < own->n ? QD_PATCH_AT (matrix, first + own->members[i], first + own->members[j])
                     : (double) (i == j);
  qd_system_factor_correlations (system, n);

  for (uint32_t side = 0; side < QD_N_SIDES; side++)
    {
      const uint32_t row = qd_patch_row_of_side (matrix, side);

      for (uint32_t i = 0; i < n; i++)
        vectors[side][i] = i < own->n ? QD_PATCH_AT (matrix, row, first + own->members[i]) : 0;
      if (side < n_drift || side >= QD_SIDE_VALUES)
        qd_system_substitute (system, n, vectors[side]);
    }

  for (uint32_t i = 0; i < own->n; i++)
    {
      double sides[QD_N_SIDES];

      QD_UNROLL
      for (uint32_t side = 0; side < QD_N_SIDES; side++)
        sides[side] = vectors[side][i];
      qd_products_add (products, 0, sides);
    }
}

/* For this thread's cell, which has that @drift and a bit of @fringe for each sample of its own. */
QD_FN QdEstimate
qd_patch_predict (const QdPatchMatrix *matrix,
                  const QdKrigingPlan *plan,
                  QD_GLOBAL const QdKrigingExtra *extras,
                  QdCoordinates drift,
                  uint64_t fringe)
{
  const QdCoordinates origin = qd_patch_get_drift (plan, extras, matrix->list[0]);
  const QdSystem system = qd_find_system (matrix->entries + QD_PATCH_MATRIX_ENTRIES (plan->nmax),
                                          QD_SYSTEM_ENTRIES (QD_PATCH_MAX_OWN), qd_lid ());
  QdProducts products = { { { 0 } } };
  QdOwnFringe own;
  int can_fit[2] = { 0, 0 };

  own.n = 0;
  for (uint32_t i = 0; i < matrix->patch.n_fringe; i++)
    if (fringe >> i & 1)
      own.members[own.n++] = i;

  qd_patch_add_fringe (matrix, &own, system, plan->n_drift, &products);
  qd_patch_add_core (matrix, &products);
  if (plan->n_drift > 1)
    qd_patch_judge_drift (matrix, &own, plan, extras, can_fit);
  return qd_products_estimate (&products, plan, can_fit, drift.x, drift.y, origin);
}

#endif
