/* Which contours a figure or a file has. */

#pragma once

#include "qd-contours.h"
#include "qd-figure-params.h"

/* The levels that @params list; or from @low to @high, those of their interval or round ones. */
gboolean qd_contour_levels_choose (QdTicks *levels,
                                   double low,
                                   double high,
                                   const QdKrigingFigureParams *params,
                                   GError **error);

/* Without the specks round single samples, and with few enough lines to draw. */
QdContours *qd_contours_trace_for_map (const QdContourField *field, QdTicks levels, int threads);

/* A hot spot far above the colour scale would be one flat patch, so it gets levels of its own.
 * NULL if there is none. */
QdContours *
qd_contours_trace_peaks (const QdContourField *field, const QdColorbar *bar, int threads);
