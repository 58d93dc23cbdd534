/* Everything that a picture of a surface shows: its colours, contours and titles. */

#pragma once

#include "qd-colour-scale.h"
#include "qd-kriging-weights.h"
#include "qd-map-places.h"

typedef struct
{
  QdKrigingSurface *surface; /* of a volume, its slice */
  QdKrigingLayer layer;
  QdKrigingUnits units;
  QdQuantity quantity;
  int threads; /* that make it and render it */
  gboolean shows_samples, has_coast;
  gboolean is_draped;    /* over a shape in space, where labels could not be read */
  gboolean is_of_points; /* and so has no cells */

  /* Those of the site, or NULL where they are not drawn. */
  const QdBoundary *boundary;
  const QdSitePoints *points;
  const char *length_unit; /* of the scale bar; NULL for none */

  /* Each cell has a pixel in the image, or else a value and an opacity. */
  cairo_surface_t *image;
  float *values; /* 0 and 1 are the ends of the colour bar */
  guint8 *opacities;

  QdContourField field; /* what the cells show, more coarsely */
  QdContours *contours; /* NULL unless asked for, like the weights */
  QdContours *peaks;    /* those far above the colour scale, or NULL */
  QdWeights *weights;
  QdColorbar bar;
  char *title, *label, *note;
  char *lanes[QD_MAX_LANES]; /* the legend of the device split */
} QdKrigingFigure;

/* Colours every cell, so it belongs on a worker. */
QdKrigingFigure *qd_kriging_figure_new (QdKrigingSurface *surface,
                                        const QdKrigingFigureParams *params,
                                        int threads,
                                        GError **error);
void qd_kriging_figure_free (QdKrigingFigure *figure);

/* Whether a map of @samples should have the coast, which a small site is too fine for. */
gboolean qd_kriging_wants_coast (const QdSamples *samples, const QdKrigingFigureParams *params);

QdColor qd_kriging_lane_color (guint lane);

/* The estimate at a place in words, or NULL off the grid. */
char *qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y);

/* "Synthetic example · 2,000 samples" */
char *qd_kriging_note_samples (const QdSamples *samples);

/* What the measurements are in, or NULL. */
const char *qd_kriging_find_unit (const QdSamples *samples, const QdKrigingFigureParams *params);

/* "zinc (mg/kg)". @unit may be NULL. */
char *qd_kriging_add_unit (const char *name, const char *unit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingFigure, qd_kriging_figure_free)
