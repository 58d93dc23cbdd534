/* The colours of a figure, and the values at their ends. */

#pragma once

#include "qd-figure-params.h"
#include "qd-shown-cells.h"

/* Widens @span to suit one more set of samples, such as those of another date. */
void qd_scale_span_add (QdScaleSpan *span, const QdSamples *samples);

gboolean qd_kriging_shows_probability (const QdKrigingUnits *units, QdQuantity quantity);

/* A measurement as a map of @quantity shows it. */
double
qd_kriging_show_measurement (const QdKrigingUnits *units, QdQuantity quantity, double measurement);

/* All the slices of a volume have one scale. Fails if it cannot be logarithmic as asked. */
gboolean qd_colour_scale_choose (QdColorbar *bar,
                                 const QdShownCells *shown,
                                 const QdKrigingFigureParams *params,
                                 GError **error);

/* Points the ends of @bar that its extremes, or the samples in view, go beyond. */
void qd_colour_scale_point_ends (QdColorbar *bar, const QdShownCells *shown);
