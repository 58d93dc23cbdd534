/* Puts projected x and y on the Earth, by the coordinate system that their file names, or else on
 * a flat map. Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-layout.h"

typedef struct
{
  const QdFlowLayout *layout;          /* of a variable that lies on the points */
  const QdVariable *x_label, *y_label; /* whose attributes say what x and y are */
  gsize n;
  double *x, *y;  /* become degrees; NaN where there is no such place */
  double *angles; /* may be NULL; gets the radians from east, anticlockwise, to the x axis */
  int threads;
} QdFlowProjected;

/* A flat @ground is used as it is. Any other is replaced by the one that the points are on. */
gboolean qd_flow_unproject (const QdFlowProjected *points, QdGround *ground, GError **error);
