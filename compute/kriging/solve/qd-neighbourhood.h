/* Which samples a place is kriged from. */

#pragma once

#include "qd-params.h"
#include "qd-samples.h"

typedef struct
{
  int nmax, per_quadrant; /* QD_PARAM_UNSET chooses by the samples. An nmax of 0 asks for all. */
  int nmin;
  double maxdist; /* NaN for no search radius */
} QdNeighbourhoodParams;

typedef struct
{
  guint nmax;         /* 0 for all, or for all within the search radius */
  guint per_quadrant; /* 0 for the nearest, wherever they lie */
  guint nmin;
  double radius;      /* NaN for none */
  gboolean is_global; /* one system of all the samples serves every place */
} QdNeighbourhood;

/* What @params ask for or, where they leave it open, what suits the samples. */
QdNeighbourhood qd_neighbourhood_choose (const QdSamples *samples,
                                         const QdNeighbourhoodParams *params);

/* The default for a set that is too large to be used whole. */
QdNeighbourhood qd_neighbourhood_choose_local (const QdSamples *samples,
                                               const QdNeighbourhoodParams *params);

/* Fails if @params contradict each other, or ask for a system that does not fit in memory. */
gboolean qd_neighbourhood_check (const QdSamples *samples,
                                 const QdNeighbourhoodParams *params,
                                 GError **error);
