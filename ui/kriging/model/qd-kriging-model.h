/* The model of the Kriging pane. It keeps the settings consistent with each other, and says which
 * values are in use. Besides the rows of QdKrigingSettings it has the property "use-all": whether
 * every cell is kriged from all the samples, by choice or by default. */

#pragma once

#include "qd-kriging-curve.h"

#define QD_TYPE_KRIGING_MODEL (qd_kriging_model_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingModel, qd_kriging_model, QD, KRIGING_MODEL, QdModel)

/* The one on show, which may be a draft's. NULL without samples. */
const QdKrigingFigure *qd_kriging_model_get_figure (QdModel *model);

/* One of the scene's; NULL without a scene. */
const QdSelectionSeries *qd_kriging_model_get_series (QdModel *model, guint index);

/* The index of the series that keys step through: dates before analytes. */
guint qd_kriging_model_find_series (QdModel *model, gboolean is_second);

/* Both do nothing beyond the ends of a series, or without one. */
void qd_kriging_model_seek (QdModel *model, guint index, int position);
void qd_kriging_model_step (QdModel *model, guint index, int distance);

/* Leaves out the sample on a line of the table, or puts it back. */
void qd_kriging_model_toggle_line (QdModel *model, guint line);
