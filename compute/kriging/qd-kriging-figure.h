/* The map of a result and the plot of its variogram, as the window and the exported figures show
 * them. */

#pragma once

#include "qd-axes.h"
#include "qd-kriging.h"

typedef struct
{
  QdKrigingResult *result;
  QdKrigingLayer layer;
  gboolean shows_samples;
  cairo_surface_t *image; /* a pixel for each cell */
  QdColorbar bar;
  char *title, *label, *note;
} QdKrigingFigure;

/* Colours every cell, so it belongs on a worker. */
QdKrigingFigure *
qd_kriging_figure_new (QdKrigingResult *result, const QdKrigingParams *params, GError **error);
void qd_kriging_figure_free (QdKrigingFigure *figure);

/* A map that opens on the bulk of the samples and can be moved to all of them. */
QdMap qd_kriging_map (const QdSamples *samples);

void qd_kriging_figure_draw (const QdKrigingFigure *figure,
                             cairo_t *cr,
                             const QdView *view,
                             const QdTheme *theme);

/* The place and its estimate in words, or NULL off the grid. */
char *qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y);

/* Draws the bins and the model's curve, with axes, in @area. */
void qd_variogram_draw (cairo_t *cr,
                        const QdRect *area,
                        const QdTheme *theme,
                        const QdKrigingResult *result);

/* Saves the map or, for a result with no grid, the variogram. */
gboolean qd_kriging_save_figure (QdKrigingResult *result,
                                 const QdKrigingParams *params,
                                 const char *path,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingFigure, qd_kriging_figure_free)
