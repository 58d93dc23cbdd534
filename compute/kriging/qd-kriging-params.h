#pragma once

#include "qd-params.h"

typedef enum
{
  QD_KRIGING_ORDINARY,
  QD_KRIGING_SIMPLE,
  QD_KRIGING_UNIVERSAL,
} QdKrigingKind;

typedef enum
{
  QD_KRIGING_SHOW_PREDICTION,
  QD_KRIGING_SHOW_DEVIATION,
} QdKrigingLayer;

typedef enum
{
  QD_KRIGING_PLANAR,
  QD_KRIGING_LONLAT,
} QdKrigingCoordinates;

/* NaN, NULL and QD_PARAM_UNSET leave a value to be chosen from the data. */
typedef struct
{
  char *x, *y, *value;
  gboolean lonlat, planar;
  int coordinates; /* a QdKrigingCoordinates: the same choice, as the window makes it */
  double nodata;
  gboolean log;

  double cutoff, width, direction, tolerance;

  int kind;  /* a QdKrigingKind */
  int model; /* a QdKrigingShape */
  double nugget, psill, range, kappa;

  char *anisotropy;
  double mean;
  int nmax, nmin;
  double maxdist;
  QdExtent extent;
  QdSize size;

  int show; /* a QdKrigingLayer */
  gboolean no_fade, no_samples;

  /* Set by the window. The variogram is always made, but once for each way of binning and outside
   * the timing, and the default extent is the samples' home. */
  gboolean is_interactive;
} QdKrigingParams;

/* Both describe a QdKrigingParams; the second has only the rows that a variogram needs. */
extern const QdParamTable qd_kriging_params, qd_variogram_params;

extern const QdParamChoice qd_kriging_shapes[];

/* Without anisotropy the ratio is 1. */
gboolean qd_kriging_params_get_anisotropy (const QdKrigingParams *params,
                                           double *angle,
                                           double *ratio,
                                           GError **error);
