/* The empirical variogram, and the model fitted to it. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  double pairs, distance, gamma;
} QdVariogramBin;

typedef struct
{
  QdKrigingPairPlan plan;
  gboolean is_detrended;
  guint n_bins; /* empty ones are left out */
  QdVariogramBin bins[QD_KRIGING_MAX_BINS];
} QdVariogram;

typedef struct
{
  QdKrigingShape shape;
  double nugget, psill, range;
  double kappa; /* NaN unless the shape is Matérn */
  double sse;   /* weighted by pairs / distance²; NaN without a variogram */
} QdVariogramModel;

gboolean qd_variogram_compute (QdVariogram *variogram,
                               QdSamples *samples,
                               const QdKrigingParams *params,
                               QdJob *job,
                               GError **error);

/* The greatest semivariance in any bin; 0 if there is none. */
double qd_variogram_get_highest (const QdVariogram *variogram);

/* Whether @params leave nothing to fit. */
gboolean qd_variogram_model_is_given (const QdKrigingParams *params);

/* Takes what @params give and fits the rest to @variogram, which may be NULL if they give all. */
gboolean qd_variogram_fit (QdVariogramModel *model,
                           const QdVariogram *variogram,
                           const QdSamples *samples,
                           const QdKrigingParams *params,
                           QdJob *job,
                           GError **error);

/* The semivariance at a distance above zero. */
double qd_variogram_model_evaluate (const QdVariogramModel *model, double distance);

/* "Spherical", or "Matérn, κ = 1.5". */
char *qd_variogram_model_name (const QdVariogramModel *model);

/* Sets the fields of @plan that describe an isotropic model. */
void qd_variogram_model_apply (const QdVariogramModel *model, QdKrigingPlan *plan);
