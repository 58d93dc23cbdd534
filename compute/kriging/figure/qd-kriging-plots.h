/* The frame of a plot with titled axes, and the plot of a validation. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-plot.h"

/* Leaves room in @area for what qd_plot_draw_axes () draws. */
QdView qd_plot_lay_out (const QdRect *area, QdExtent extent);
void qd_plot_draw_axes (cairo_t *cr,
                        const QdView *view,
                        const QdTheme *theme,
                        const char *x,
                        const char *y);

/* Draws each sample's prediction against its value, with the scores. */
void qd_cross_validation_draw (cairo_t *cr,
                               const QdRect *area,
                               const QdTheme *theme,
                               const QdCrossValidation *validation);
