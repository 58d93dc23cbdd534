/* Draws a figure as a map, for the window and for exported pages alike. */

#pragma once

#include "qd-kriging-figure.h"

/* A map of @extent, with the axes that suit @samples. */
QdMap qd_kriging_map (const QdSamples *samples, const QdExtent *extent);

/* The map of all of @surface, which may be a section or listed points. */
QdMap qd_kriging_map_of_surface (const QdKrigingSurface *surface);

/* A coarse grid, of so many @columns in @width pixels, shows its cells rather than a blur. */
static inline gboolean
qd_kriging_shows_cells (double width, int columns)
{
  return width > 6 * columns;
}

typedef enum
{
  QD_KRIGING_LAND,
  QD_KRIGING_CONTENTS, /* shore, contours and samples, over the cells if the figure has their image
                        */
} QdKrigingMapPart;

/* A @part of @extent in a frame of @size, at @scale pixels to the unit. Drawing those takes too
 * long for a window's main thread. */
cairo_surface_t *qd_kriging_map_render (const QdKrigingFigure *figure,
                                        QdKrigingMapPart part,
                                        const QdExtent *extent,
                                        QdSize size,
                                        double scale,
                                        GError **error);

void qd_kriging_map_draw (const QdKrigingFigure *figure,
                          cairo_t *cr,
                          const QdView *view,
                          const QdTheme *theme);

/* The same as a page of its own, whose frame is at most of the size @most. It draws a @figure. */
QdSize qd_kriging_map_measure_page (const QdKrigingFigure *figure, QdSize most);
QdView qd_kriging_map_lay_out_page (const QdKrigingFigure *figure, const QdRect *area);
void
qd_kriging_map_draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer figure);

/* Whether the title is whole on such a @page, and with @and_note the note beside it too. */
gboolean qd_kriging_map_fits_title (const QdKrigingFigure *figure, QdSize page, gboolean and_note);

/* Its other parts: what lies under the cells, over them, and round the frame. */
void qd_kriging_map_draw_ground (cairo_t *cr, const QdView *view, const QdTheme *theme);
void qd_kriging_map_draw_insets (const QdKrigingFigure *figure,
                                 cairo_t *cr,
                                 const QdView *view,
                                 const QdTheme *theme);
void qd_kriging_map_draw_legend (const QdKrigingFigure *figure,
                                 cairo_t *cr,
                                 const QdView *view,
                                 const QdTheme *theme);

/* Whether @extent fills the frame, to within a pixel. */
gboolean qd_kriging_fills_frame (const QdView *view, const QdExtent *extent);
