/* The contours of what a figure would show, as lines in a GIS file. */

#pragma once

#include "qd-kriging-figure.h"

/* @notes go into the file's metadata. */
gboolean qd_kriging_write_contours (QdKrigingSurface *surface,
                                    const QdKrigingFigureParams *params,
                                    const char *notes,
                                    const char *path,
                                    QdJob *job,
                                    GError **error);
