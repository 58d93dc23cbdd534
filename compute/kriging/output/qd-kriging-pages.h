/* Saves a map or a plot as a page: with a title, and with what was assumed as its caption. */

#pragma once

#include "qd-figure.h"
#include "qd-kriging-figure.h"
#include "qd-kriging-plots.h"
#include "qd-variogram-result.h"

gboolean qd_kriging_save_map (QdKrigingSurface *surface,
                              const QdKrigingFigureParams *params,
                              const char *path,
                              QdJob *job,
                              GError **error);
gboolean
qd_variogram_save_plot (QdVariogramResult *result, const char *path, QdJob *job, GError **error);
gboolean qd_cross_validation_save_plot (QdCrossValidation *validation,
                                        const char *path,
                                        QdJob *job,
                                        GError **error);
