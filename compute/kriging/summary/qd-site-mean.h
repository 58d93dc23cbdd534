/* The mean over all the cells of a surface that are not empty, taken as one block. */

#pragma once

#include "qd-kriging-surface.h"

typedef struct
{
  gsize n_cells;
  double size;                 /* their area or volume; square kilometres on the globe */
  double prediction, variance; /* in the units that the surface gives out; NaN without a cell */

  /* The mean is that of the measurements, with the weights of their logarithms or scores. */
  gboolean is_approximate;
} QdSiteMean;

gboolean qd_site_mean_compute (QdSiteMean *mean,
                               const QdKrigingSurface *surface,
                               const QdKrigingUnits *units,
                               QdJob *job,
                               GError **error);
