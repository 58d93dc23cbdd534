/* What the systems in double precision need to know of a cell and of the model. */

#ifndef QD_KRIGING_CELL_H
#define QD_KRIGING_CELL_H

#include "qd-kriging-batch.h"
#include "qd-kriging-rules.h"

QD_FN QdKrigingPlace
qd_cell_place (const QdKrigingPlan *plan, QdCell cell)
{
  return qd_place_of (qd_kriging_locate (plan->lonlat, cell.column, cell.row));
}

QD_FN QdCoordinates
qd_cell_drift (const QdKrigingPlan *plan,
               QdCell cell,
               QD_GLOBAL const double *first,
               QD_GLOBAL const double *second)
{
  const QdCoordinates at = { cell.column.position, cell.row.position };

  return qd_kriging_get_drift (plan, at, first, second, cell.number);
}

/* @is_plain is a constant of the kernel. */
QD_FN QdCovariance
qd_covariance_for (const QdKrigingPlan *plan, QD_GLOBAL const QdKrigingTables *tables, int is_plain)
{
  QdCovariance model = qd_covariance (plan, tables);

  if (is_plain)
    {
      model.n_structures = 1;
      model.is_3d = model.n_support = 0;
    }
  return model;
}

#endif
