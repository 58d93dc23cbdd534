/* The means of a surface's quantities, over the cells that are not empty. */

#pragma once

#include "qd-kriging-surface.h"

typedef struct
{
  double prediction, variance;
  double exceedance; /* NaN unless asked for */
} QdSurfaceMeans;

QdSurfaceMeans qd_surface_means_compute (const QdKrigingSurface *surface,
                                         const QdKrigingUnits *units,
                                         gboolean has_threshold,
                                         int threads);
