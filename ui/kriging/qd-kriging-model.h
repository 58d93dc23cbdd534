/* The model of the Kriging pane. It keeps the settings consistent with each other, and says which
 * values are in use. Besides the rows of QdKrigingSettings it has the property "use-all": whether
 * every cell is kriged from all the samples, by choice or by default. */

#pragma once

#include "qd-kriging-curve.h"

#define QD_TYPE_KRIGING_MODEL (qd_kriging_model_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingModel, qd_kriging_model, QD, KRIGING_MODEL, QdModel)

/* The one on show, which may be a draft's. NULL without samples. */
const QdKrigingFigure *qd_kriging_model_get_figure (QdModel *model);
