/* Series on a view. */

#pragma once

#include "qd-axes.h"

typedef struct
{
  double x, y;
} QdPoint;

typedef enum
{
  QD_PLOT_LINE,
  QD_PLOT_STEPS, /* each value holds until the next */
  QD_PLOT_DOTS,
} QdPlotStyle;

/* Draws @points, which are in order of x, clipped to the frame. A y that is not finite breaks the
 * line. A dense line is thinned to the first, lowest, highest and last value of each pixel column,
 * so no spike is lost. */
void qd_plot_series (cairo_t *cr,
                     const QdView *view,
                     const QdPoint *points,
                     gsize n_points,
                     QdPlotStyle style,
                     QdColor color);

/* A dashed line across the frame at @y. */
void qd_plot_level (cairo_t *cr, const QdView *view, double y, QdColor color);

/* Widens @low to @high by a margin, and makes room round a constant. */
void qd_plot_pad_range (double *low, double *high);
