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
  gboolean is_close_up;  /* of the bulk of the samples only, at short distances */
  guint n_bins;          /* empty ones are left out */
  double least_distance; /* that a fit weighs any bin as having */
  QdVariogramBin bins[QD_KRIGING_MAX_BINS];
} QdVariogram;

typedef struct
{
  QdKrigingShape shape;
  double nugget, psill, range;
  double kappa;         /* NaN unless the shape is Matérn */
  double sse;           /* weighted by pairs / distance²; NaN without a variogram */
  gboolean has_no_sill; /* within the cutoff, whatever was held */
} QdVariogramModel;

/* Kriging from neighbours depends on short distances alone. With @is_for_neighbours, default bins
 * that are too wide to show those give way to a close-up. */
gboolean qd_variogram_compute (QdVariogram *variogram,
                               QdSamples *samples,
                               const QdKrigingParams *params,
                               gboolean is_for_neighbours,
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

/* The distance, in ranges, at which the curve has all but reached its sill. */
double qd_variogram_model_get_reach (const QdVariogramModel *model);

/* The best model with nothing held. Its numbers are NaN if there are too few bins. */
QdVariogramModel qd_variogram_fit_freely (const QdVariogram *variogram);

const char *qd_variogram_explain_no_sill (void);

/* "Spherical", or "Matérn, κ = 1.5". */
char *qd_variogram_model_name (const QdVariogramModel *model);

/* Sets the fields of @plan that describe an isotropic model. */
void qd_variogram_model_apply (const QdVariogramModel *model, QdKrigingPlan *plan);
