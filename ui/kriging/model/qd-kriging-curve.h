/* The settings of the variogram's model: how they depend on each other, and which are in use. */

#pragma once

#include "qd-kriging-stages.h"

/* Part of the model's adjust. */
void qd_kriging_adjust_curve (QdModel *model, QdKrigingParams *wanted);

/* Says which of the settings apply. */
void qd_kriging_hint_curve_settings (QdModel *model);

/* The one on show, which may be a draft's. NULL without samples. */
const QdVariogramFit *qd_kriging_model_get_fit (QdModel *model);

/* Replaces a structure of a nested model, or with NULL removes it. */
void qd_kriging_model_set_structure (QdModel *model, guint index, const char *text);

/* The rest need a fit. This gives the sliders their spans and values from it. */
void qd_kriging_hint_curve (QdModel *model);

void qd_kriging_model_add_structure (QdModel *model);

/* The curve is the one that the settings ask for, which may be ahead of the scene's. */
QdVariogramModel qd_kriging_model_get_curve (QdModel *model);
void qd_kriging_model_set_curve (QdModel *model, const QdVariogramModel *curve);
