/* How the pane's settings depend on one another. No GTK. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-model.h"

/* NULL unless the model's scene has a grid. */
const QdKrigingFigure *qd_kriging_get_figure (QdModel *model);

/* What the settings were at the last call of qd_kriging_reconcile (). */
typedef struct
{
  gboolean had_shape, had_log;
} QdKrigingHistory;

/* Call it after every change. Each change that it makes itself calls it again. */
void qd_kriging_reconcile (QdModel *model, QdKrigingHistory *history);

gboolean qd_kriging_holds_numbers (const QdKrigingParams *params);

/* The curve that the settings ask for, which may be ahead of the scene's. Needs a figure. */
QdVariogramModel qd_kriging_get_curve (QdModel *model);
void qd_kriging_set_curve (QdModel *model, const QdVariogramModel *curve);

/* Kriging from all the samples costs so much more a cell that it also takes a coarser grid. */
void qd_kriging_set_global (QdModel *model, gboolean is_global);

/* Asks for the weights of the cell at @x, @y. */
void qd_kriging_pick_cell (QdModel *model, double x, double y);

/* Whether every cell is kriged from all the samples, by choice or by default. */
gboolean qd_kriging_uses_all (QdModel *model);
