/* What is drawn over and round the currents, the same in the window and in an exported file. */

#pragma once

#include "qd-flow-viewport.h"
#include "qd-flow.h"

/* A probe, and its streamline both ways. */
typedef struct
{
  QdFlowLonLat place;
  GArray *downstream, *upstream;
} QdFlowMark;

/* The QdFlowMark of each probe of @params; none unless they ask for streamlines. */
GArray *qd_flow_marks_new (const QdFlowField *field, const QdFlowParams *params);

typedef struct
{
  const QdFlowResult *result;
  QdFlowStage stage;
  QdFlowUnits units;
  const GArray *marks;
} QdFlowFigure;

/* Covers all of @area but the currents, and adds graticule, marks, axes, date and colour bar. */
void qd_flow_draw_figure (cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          const QdFlowFigure *figure);

/* The quantity that the colours show, with its unit. */
char *qd_flow_describe_colouring (const QdFlowSlice *slice, QdFlowUnits units);

/* The date or the period; without one, what is drawn. */
char *qd_flow_describe_title (const QdFlowSlice *slice);

/* What is drawn, at which depth, and whether it is a mean or a blend. May be empty. */
char *qd_flow_describe_subtitle (const QdFlowSlice *slice);

/* Of the quantity that the colours show, over the whole grid. The lowest speed is NaN. */
void qd_flow_get_extremes (const QdFlowSlice *slice, double *low, double *high);
