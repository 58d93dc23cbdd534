/* The variogram map: the semivariance in square cells of the lag, centred on multiples of their
 * width. Every pair counts in both directions. */

#pragma once

#include "qd-variogram.h"

typedef struct
{
  double dx, dy, pairs, gamma; /* the last is NaN without pairs */
} QdLagCell;

/* Immutable, in an atomic reference-counted box. */
typedef struct
{
  double width;
  guint side;        /* an odd number of cells */
  QdLagCell cells[]; /* row by row, from the north-west */
} QdVariogramMap;

/* Takes the cutoff, the width and the trend from @params. On the globe, lags are in kilometres on
 * an equidistant projection about the middle of the samples. In three dimensions the cells are
 * cubes, and the map is their level through the origin. */
QdVariogramMap *qd_variogram_map_new (const QdSamples *samples,
                                      const QdBinParams *params,
                                      QdJob *job,
                                      GError **error);
