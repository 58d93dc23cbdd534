/* The empirical variogram: the semivariance of the pairs of samples, in bins of distance. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  double cutoff, width;        /* NaN for gstat's defaults */
  double direction, tolerance; /* in degrees. A direction of NaN takes all pairs. */
  gboolean detrends;           /* subtracts a plane first, as universal kriging needs */

  /* Kriging from neighbours depends on short distances alone. With this, default bins that are too
   * wide to show those give way to a close-up. */
  gboolean allows_close_up;
} QdBinParams;

typedef struct
{
  double pairs, distance, gamma;
  double dip; /* of its pairs, in the mean */
} QdVariogramBin;

typedef struct
{
  QdBinParams params;    /* as it was asked for */
  double cutoff, width;  /* as it was made */
  gboolean is_close_up;  /* of the bulk of the samples only, at short distances */
  double least_distance; /* a fit weighs no bin as nearer than this */
  double highest;        /* semivariance of any bin; 0 if there is none */
  guint n_bins;          /* empty ones are left out */
  QdVariogramBin bins[QD_KRIGING_MAX_BINS];
} QdVariogram;

/* Of more samples than this, a seeded random selection is used. */
#define QD_VARIOGRAM_MAX_SAMPLES 20000

gboolean qd_variogram_compute (QdVariogram *variogram,
                               const QdSamples *samples,
                               const QdBinParams *params,
                               QdJob *job,
                               GError **error);
