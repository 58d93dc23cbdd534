/* Draws what lies over and round a picture, the same in the window and in an exported file. */

#pragma once

#include "qd-flow-picture.h"
#include "qd-flow-probe.h"
#include "qd-flow-viewport.h"

/* What the caller adds to a figure. A film draws its frames on any thread, in any order. */
typedef struct
{
  void (*draw) (cairo_t *cr, const QdViewport *viewport, guint frame, gconstpointer data);
  gconstpointer data;
  guint frame;
  GStrv notes; /* for the caption, in place of the series' own */
} QdFlowOverlay;

typedef struct
{
  int units;            /* QdFlowUnits */
  GStrv probes;         /* "LON,LAT" each */
  double streamline_km; /* each way from a probe; NaN to draw none */
  GStrv sections;       /* "LON,LAT,LON,LAT" each */
  char *title;
  gboolean no_arrows, no_scale_bar;
  QdSize frame_size; /* of the whole figure in a file; if empty, the paper is cut to fit the map */
  QdFlowOverlay overlay;
} QdFlowFigureParams;

typedef struct
{
  const QdFlowPicture *picture;
  const QdFlowFigureParams *params;
  QdViewport viewport;
} QdFlowFigure;

/* Title and colour bar stand round a space at least this large, with a small map in its middle. */
#define QD_FLOW_LEAST_ROOM ((QdSize){ 240, 150 })

/* In less than this width, the key takes a row of this height under the scale bar. */
#define QD_FLOW_KEY_ROW ((QdSize){ 780, 18 })

/* Covers all of @area but the currents, and adds graticule, streamlines, axes, date and legend. */
void qd_flow_figure_draw (const QdFlowFigure *figure,
                          cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme);

/* The one that was given, or the date or the period; without any, what is drawn. */
char *qd_flow_describe_title (const QdFlowSlice *slice, const QdFlowFigureParams *params);

/* The date under a given title, what is drawn, at which depth, and whether it is a mean or a blend.
 * May be empty. */
char *qd_flow_describe_subtitle (const QdFlowSlice *slice, const QdFlowFigureParams *params);
