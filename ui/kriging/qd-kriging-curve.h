/* The settings of the variogram's model: how they depend on each other, and which are in use. */

#pragma once

#include "qd-kriging-stages.h"

/* Part of the model's adjust. */
void qd_kriging_adjust_curve (QdModel *model, QdKrigingParams *wanted);

/* Gives the sliders their spans and values from the fit on show, which may be a draft's. */
void qd_kriging_hint_curve (QdModel *model);

/* These need a figure. The curve is the one that the settings ask for, which may be ahead of the
 * scene's. */
QdVariogramModel qd_kriging_model_get_curve (QdModel *model);
void qd_kriging_model_set_curve (QdModel *model, const QdVariogramModel *curve);
