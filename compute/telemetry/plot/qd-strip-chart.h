/* Plots on one time axis, stacked or overlaid: the same picture in the window and in a file. */

#pragma once

#include "qd-traces.h"

/* The view of the line @index. Lines of one strip share a scale if they have the same unit. */
QdView qd_strip_chart_get_view (const QdTraces *traces, guint index, const QdRect *area);

/* With a @cursor time that is not NaN, the values shown are those at the cursor. */
void qd_strip_chart_draw (const QdTraces *traces,
                          cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          double cursor);

/* The size of a figure for @plots. */
QdSize qd_strip_chart_get_size (const QdPlots *plots);
