/* What any map may show beside its data: outlines and a scale bar. */

#pragma once

#include "qd-params.h"
#include "qd-plot.h"
#include "qd-viewport.h"

/* The colour maps that users choose among, in the order of QdColormap. */
extern const QdParamChoice qd_map_colours[];

/* Adds a closed ring of @n places to the path, as pairs of x and y. Of the copies round the globe,
 * it takes the nearest to the view. A hole is traced the other way round, so that it stays empty
 * while rings that overlap are filled. */
void qd_map_trace_ring (cairo_t *cr,
                        const QdView *view,
                        const double *places,
                        gsize n,
                        gboolean is_hole);

/* Under the labels of the x axis. @unit is that of planar coordinates, such as "m", or NULL on the
 * Earth. There the bar is true along the middle parallel, which it names where that matters.
 * Returns its left edge. */
double qd_map_draw_scale_bar (cairo_t *cr,
                              const QdViewport *viewport,
                              const QdTheme *theme,
                              const char *unit);
