/* Writes each kind of result in the format that the extension of @path names. None replaces a file
 * that the samples were read from. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-kriging-plots.h"
#include "qd-variogram-result.h"

gboolean
qd_variogram_write (QdVariogramResult *result, const char *path, QdJob *job, GError **error);
gboolean qd_cross_validation_write (QdCrossValidation *validation,
                                    const char *path,
                                    QdJob *job,
                                    GError **error);
gboolean qd_kriging_write (QdKrigingSurface *surface,
                           const QdKrigingFigureParams *params,
                           const char *path,
                           QdJob *job,
                           GError **error);
