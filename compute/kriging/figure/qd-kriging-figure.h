/* Everything that a picture of a surface shows: its colours, contours and titles. */

#pragma once

#include "qd-contours.h"
#include "qd-kriging-weights.h"
#include "qd-slice.h"

/* No more samples than this are drawn. */
#define QD_MAX_DRAWN_SAMPLES 20000

typedef enum
{
  QD_KRIGING_SHOW_PREDICTION,
  QD_KRIGING_SHOW_DEVIATION,
  QD_KRIGING_SHOW_EXCEEDANCE,
  QD_KRIGING_SHOW_DEVICES,
  QD_KRIGING_SHOW_QUANTILE, /* the last of those listed */
} QdKrigingLayer;

typedef struct
{
  QdKrigingUnitsParams units;
  int show;                 /* a QdKrigingLayer */
  double interval;          /* between contours; NaN for a round one */
  double limits[2];         /* of the colour scale; NaN to take them from the values */
  QdCoordinates weights_at; /* NaN for no weights */
  char *title, *unit;
  int colours; /* a QdColormap */
  gboolean log_scale, no_scale_bar;
  QdNumbers contours; /* their levels, in place of an interval */

  QdCutParams cut; /* what is shown of a volume */

  gboolean no_contours, no_fade, no_samples;
  gboolean keeps_values; /* for a shader to colour, in place of the image. It is not an option. */
} QdKrigingFigureParams;

typedef struct
{
  QdKrigingSurface *surface; /* of a volume, its slice */
  QdKrigingLayer layer;
  QdKrigingUnits units;
  int threads; /* that make it and render it */
  gboolean shows_samples;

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

static inline gboolean
qd_kriging_wants_exceedance (const QdKrigingFigureParams *params)
{
  return !isnan (params->units.threshold) || params->show == QD_KRIGING_SHOW_EXCEEDANCE;
}

/* Colours every cell, so it belongs on a worker. */
QdKrigingFigure *qd_kriging_figure_new (QdKrigingSurface *surface,
                                        const QdKrigingFigureParams *params,
                                        int threads,
                                        GError **error);
void qd_kriging_figure_free (QdKrigingFigure *figure);

QdColor qd_kriging_figure_color (const QdKrigingFigure *figure, double value);
QdColor qd_kriging_lane_color (guint lane);

/* The estimate at a place in words, or NULL off the grid. */
char *qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y);

/* Where a sample lies in pixels. Returns FALSE if that is off the frame, or far from a slice. */
gboolean qd_kriging_place_sample (const QdKrigingSurface *surface,
                                  guint i,
                                  const QdView *view,
                                  QdPoint *pixel);

/* "Synthetic example · 2,000 samples" */
char *qd_kriging_note_samples (const QdSamples *samples);

QdQuantity qd_kriging_layer_get_quantity (QdKrigingLayer layer);

/* Contour levels from @low to @high: round ones if @interval is NaN. */
gboolean qd_kriging_choose_levels (QdTicks *levels,
                                   double low,
                                   double high,
                                   double interval,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingFigure, qd_kriging_figure_free)
