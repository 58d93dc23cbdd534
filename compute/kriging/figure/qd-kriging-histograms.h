/* The histograms of the samples, and of the size above a threshold in a simulation. */

#pragma once

#include "qd-histogram.h"
#include "qd-kriging-figure.h"

/* In the units of the table, for qd_histogram_count (). */
double *qd_samples_dup_measurements (const QdSamples *samples, GError **error);

/* With the threshold of @params or the limit of an indicator, and a mark at @highlighted unless
 * that is NaN. */
void qd_samples_draw_histogram (cairo_t *cr,
                                const QdRect *area,
                                const QdTheme *theme,
                                const QdSamples *samples,
                                const QdHistogram *histogram,
                                const QdKrigingFigureParams *params,
                                double highlighted);

/* The limit that a user asked about, in the units of the table; or NaN. */
double qd_kriging_find_limit (const QdSamples *samples, const QdKrigingFigureParams *params);

/* How the areas or the volumes of a surface are best told. */
typedef struct
{
  double factor;
  QdLabel name; /* "ha" */
} QdSizeUnit;

QdSizeUnit qd_kriging_choose_size_unit (const QdKrigingSurface *surface,
                                        const QdKrigingFigureParams *params);

/* With its P5, P50 and P95. @surface must have simulated sizes. */
void qd_sizes_above_draw (cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          const QdKrigingSurface *surface,
                          const QdKrigingFigureParams *params);
