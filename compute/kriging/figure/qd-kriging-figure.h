/* The map of a result and its plots, as the window and the exported figures show
 * them. */

#pragma once

#include "qd-contours.h"
#include "qd-kriging.h"

typedef struct
{
  QdKrigingResult *result;
  QdKrigingLayer layer;
  QdKrigingUnits units;
  gboolean shows_samples;
  cairo_surface_t *image;   /* a pixel for each cell; NULL for a result with no grid */
  cairo_surface_t *picture; /* the image with its contours and samples, if they were rendered */
  QdField field;            /* what the image shows, more coarsely */
  QdContours *contours;     /* NULL unless asked for, like the weights */
  QdContours *peaks;        /* those far above the colour scale, or NULL */
  QdWeights *weights;
  QdColorbar bar;
  char *title, *label, *note;
  char *lanes[QD_MAX_LANES]; /* the legend of the device split */
} QdKrigingFigure;

/* Colours every cell, so it belongs on a worker. */
QdKrigingFigure *
qd_kriging_figure_new (QdKrigingResult *result, const QdKrigingParams *params, GError **error);
void qd_kriging_figure_free (QdKrigingFigure *figure);

/* Draws what lies inside a frame of @size in advance, at @scale pixels to the unit. That takes too
 * long for the main thread. With no size, the figure shows its cells alone. */
gboolean
qd_kriging_figure_render (QdKrigingFigure *figure, QdSize size, double scale, GError **error);

/* A map that opens on the bulk of the samples and can be moved to all of them. */
QdMap qd_kriging_map (const QdSamples *samples);

/* To within a pixel. */
gboolean qd_kriging_fills_frame (const QdView *view, const QdExtent *extent);

void qd_kriging_figure_draw (const QdKrigingFigure *figure,
                             cairo_t *cr,
                             const QdView *view,
                             const QdTheme *theme);

/* The place and its estimate in words, or NULL off the grid. */
char *qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y);

/* Where the magnified neighbours of a figure with weights are drawn. */
QdRect qd_kriging_figure_get_inset (const QdKrigingFigure *figure, const QdView *view);

QdQuantity qd_kriging_layer_get_quantity (QdKrigingLayer layer);

/* Contour levels from @low to @high: round ones if @interval is NaN. */
gboolean qd_kriging_choose_levels (QdTicks *levels,
                                   double low,
                                   double high,
                                   double interval,
                                   GError **error);

/* Draws the bins and the curve of @model, with axes, in @area. */
void qd_variogram_draw (cairo_t *cr,
                        const QdRect *area,
                        const QdTheme *theme,
                        const QdKrigingResult *result,
                        const QdVariogramModel *model);
QdView qd_variogram_lay_out (const QdRect *area, const QdKrigingResult *result);

/* Draws each sample's leave-one-out prediction against its value, with the statistics. */
void qd_validation_draw (cairo_t *cr,
                         const QdRect *area,
                         const QdTheme *theme,
                         const QdKrigingResult *result);

/* Saves the map or, for a result with no grid, its plot. */
gboolean qd_kriging_save_figure (QdKrigingResult *result,
                                 const QdKrigingParams *params,
                                 const char *path,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingFigure, qd_kriging_figure_free)
