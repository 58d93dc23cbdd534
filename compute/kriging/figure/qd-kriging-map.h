/* Draws a figure as a map, for the window and for exported pages alike. */

#pragma once

#include "qd-kriging-figure.h"

/* A map of @extent, with the axes that suit @samples. */
QdMap qd_kriging_map (const QdSamples *samples, const QdExtent *extent);

/* The cells with their contours and samples in a frame of @size, at @scale pixels to the unit.
 * Drawing those takes too long for a window's main thread. */
cairo_surface_t *
qd_kriging_map_render (const QdKrigingFigure *figure, QdSize size, double scale, GError **error);

/* @picture stands in for the cells, contours and samples, unless it is NULL. */
void qd_kriging_map_draw (const QdKrigingFigure *figure,
                          cairo_surface_t *picture,
                          cairo_t *cr,
                          const QdView *view,
                          const QdTheme *theme);

/* Whether @extent fills the frame, to within a pixel. */
gboolean qd_kriging_fills_frame (const QdView *view, const QdExtent *extent);
