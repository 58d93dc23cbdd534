/* The empirical variogram: the semivariance of the pairs of samples, in bins of distance. With an
 * external drift it is that of the residuals. */

#pragma once

#include "qd-samples.h"

/* Angles are in degrees. It has no padding, so that it can be compared by its bits. */
typedef struct
{
  double cutoff, width;  /* NaN for gstat's defaults */
  double direction, dip; /* that pairs must have; NaN for any */
  double tolerance;      /* of each of those */
  double band;           /* by which the heights of a pair may differ; 0 for any amount */
  double long_axis;      /* the azimuth of the model's; NaN if it has none */
  gboolean detrends;     /* subtracts a plane first, as universal kriging needs */

  /* Kriging from neighbours depends on short distances alone. With this, default bins that are too
   * wide to show those give way to a close-up. */
  gboolean allows_close_up;

  gboolean seeks_anisotropy; /* the model leaves that to the data */
  gboolean has_short_axis;   /* the pairs across the long axis are wanted too */
} QdBinParams;

typedef struct
{
  double pairs, distance, gamma;
} QdVariogramBin;

typedef struct
{
  QdBinParams params;    /* as it was asked for */
  double cutoff, width;  /* as it was made */
  double azimuth, dip;   /* the direction in which a model is compared with it */
  gboolean is_close_up;  /* of the bulk of the samples only, at short distances */
  double least_distance; /* a fit weighs no bin as nearer than this */
  double highest;        /* semivariance of any bin; 0 if there is none */
  guint n_bins;          /* empty ones are left out */
  QdVariogramBin bins[QD_KRIGING_MAX_BINS];
} QdVariogram;

#define QD_VARIOGRAM_DEFAULT_BINS 15

/* One variogram of the pairs that @params describe, and never a close-up. */
gboolean qd_variogram_compute (QdVariogram *variogram,
                               const QdSamples *samples,
                               const QdBinParams *params,
                               QdJob *job,
                               GError **error);

/* The same up to @cutoff, without the samples outside the bulk. */
gboolean qd_variogram_compute_close_up (QdVariogram *variogram,
                                        const QdSamples *samples,
                                        const QdBinParams *params,
                                        double cutoff,
                                        QdJob *job,
                                        GError **error);

/* Gives @variogram its cutoff and width, and no pairs yet. */
gboolean qd_variogram_choose_bins (QdVariogram *variogram,
                                   const QdSamples *samples,
                                   const QdBinParams *params,
                                   GError **error);
