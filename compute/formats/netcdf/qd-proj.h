/* From projected coordinates to longitudes and latitudes, through PROJ, which is loaded on first
 * use. Safe on any thread. */

#pragma once

#include "qd-base.h"

typedef struct
{
  const char *system; /* WKT, an authority's code or a PROJ string */
  double unit_m;      /* of x and y; NaN for the system's own */
  gsize n;
  double *x, *y;  /* become degrees on WGS 84; NaN where the system has no such place */
  double *angles; /* may be NULL; gets the radians from east, anticlockwise, to the x axis */
  int threads;
} QdProjPoints;

/* A system that PROJ does not know, or that cannot be that of the points, gives a question without
 * answers, and leaves the points as they are. */
gboolean qd_proj_unproject (const QdProjPoints *points, GError **error);
