/* Counts in bins of a round width, drawn as bars. */

#pragma once

#include "qd-plot.h"

#define QD_HISTOGRAM_MAX_BINS 48

/* A few values far from the others are counted in the bins at the ends. */
typedef struct
{
  double first, width; /* the lower edge of the first bin */
  int n_bins;
  guint counts[QD_HISTOGRAM_MAX_BINS];
  double lowest, highest;
} QdHistogram;

/* Shuffles the @n @values, which are finite and at least one. */
QdHistogram qd_histogram_count (double *values, gsize n);

/* What lies above @limit, unless that is NaN, has another colour. Returns where the bars are. */
QdView qd_histogram_draw (cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          const QdHistogram *histogram,
                          const char *label,
                          double limit);

/* A dashed line at @value, with @text over it, aligned as by qd_paint_text () but within the frame.
 */
void qd_histogram_mark (cairo_t *cr,
                        const QdView *view,
                        QdColor color,
                        double value,
                        const char *text,
                        double x_align);
