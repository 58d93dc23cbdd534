/* Tells the controls of the Kriging pane which settings apply, and which values are in use. */

#pragma once

#include "qd-model.h"

/* From then on the hints follow the model's settings and scenes. */
void qd_kriging_hints_attach (QdModel *model);
