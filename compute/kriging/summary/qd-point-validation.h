/* Compares the predictions at listed points with what was measured there. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-kriging-surface.h"

/* In the units that were kriged, as a cross-validation is. NULL if nothing was measured. */
QdCrossValidation *qd_point_validation_new (const QdKrigingSurface *surface, QdJob *job);
