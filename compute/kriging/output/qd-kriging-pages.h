/* Saves a map or a plot as PNG, SVG or PDF, with its assumptions as a caption. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-kriging-plots.h"

gboolean qd_variogram_save_page (QdVariogramFit *fit, const char *path, GError **error);
gboolean
qd_cross_validation_save_page (QdCrossValidation *validation, const char *path, GError **error);
gboolean qd_kriging_save_page (QdKrigingSurface *surface,
                               const QdKrigingFigureParams *params,
                               const char *path,
                               GError **error);
