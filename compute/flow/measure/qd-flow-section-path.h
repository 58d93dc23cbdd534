/* Cuts an arc of a great circle into the stretches that lie in one cell of a grid each. */

#pragma once

#include "qd-flow-grid.h"

typedef struct
{
  QdVector3 origin, ahead, right; /* unit vectors at its start */
  double angle;                   /* NaN if the ends are the same or opposite */
} QdFlowArc;

QdFlowArc qd_flow_arc_between (QdLonLat from, QdLonLat to);

/* The point @angle radians along it. */
QdVector3 qd_flow_arc_at (const QdFlowArc *arc, double angle);

/* The angle at which its great circle meets the line from @a to @b, @part of the way; or NaN. */
double qd_flow_arc_meet (const QdFlowArc *arc, QdVector3 a, QdVector3 b, double *part);

typedef struct
{
  double start_m, end_m;

  /* Where its current is taken, and the direction to the right there. */
  QdFlowStencil stencil;
  float east, north;

  /* On a staggered grid the stencil has only the cell. Of each of its faces, as in QdFlowLayer: the
   * part of the flow through it that crosses the line, the part that is counted, and its width. */
  float crossing[4], counted[4], widths_m[4];
} QdFlowStretch;

/* Those that lie on the grid, in order. */
GArray *qd_flow_arc_cut (const QdFlowArc *arc, const QdFlowGrid *grid, gboolean is_staggered);
