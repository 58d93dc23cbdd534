/* Draws what lies over and round a picture, the same in the window and in an exported file. */

#pragma once

#include "qd-flow-picture.h"
#include "qd-flow-probe.h"
#include "qd-flow-viewport.h"

typedef struct
{
  int units;            /* QdFlowUnits */
  GStrv probes;         /* "LON,LAT" each */
  double streamline_km; /* each way from a probe; NaN to draw none */
  GStrv sections;       /* "LON,LAT,LON,LAT" each */
} QdFlowFigureParams;

typedef struct
{
  const QdFlowPicture *picture;
  const QdFlowFigureParams *params;
  QdViewport viewport;
} QdFlowFigure;

/* Covers all of @area but the currents, and adds graticule, streamlines, axes, date and legend. */
void qd_flow_figure_draw (const QdFlowFigure *figure,
                          cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme);

/* The date or the period; without one, what is drawn. */
char *qd_flow_describe_title (const QdFlowSlice *slice);

/* What is drawn, at which depth, and whether it is a mean or a blend. May be empty. */
char *qd_flow_describe_subtitle (const QdFlowSlice *slice);
