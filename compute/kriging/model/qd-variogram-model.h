/* A variogram model: a curve of a known shape, with its nugget, sill, range and anisotropy. */

#pragma once

#include "qd-kriging-types.h"
#include "qd-params.h"

typedef struct
{
  double angle; /* of the long axis, in degrees clockwise from north */
  double ratio; /* of the short range to the long one; 1 for an isotropic model */
} QdAnisotropy;

/* What the user gives of a model. NaN and QD_PARAM_UNSET leave a part to be fitted. */
typedef struct
{
  int shape; /* a QdKrigingShape */
  double nugget, psill, range, kappa;
  QdAnisotropy anisotropy; /* is never fitted: NaN for none */
} QdVariogramModelParams;

typedef struct
{
  QdKrigingShape shape;
  double nugget, psill, range;
  double kappa;         /* NaN unless the shape is Matérn */
  double sse;           /* weighted by pairs / distance²; NaN without an empirical variogram */
  gboolean has_no_sill; /* the data reach no sill within the cutoff, whatever the model says */
  QdAnisotropy anisotropy;
} QdVariogramModel;

extern const QdParamChoice qd_kriging_shapes[];

/* The share of the partial sill that is reached at @distance along the long axis. */
double qd_variogram_model_get_share (const QdVariogramModel *model, double distance);

/* The same for @n distances. */
void qd_variogram_model_get_shares (const QdVariogramModel *model,
                                    const double *distances,
                                    guint n,
                                    double *shares);

/* The semivariance at a distance above zero. */
double qd_variogram_model_evaluate (const QdVariogramModel *model, double distance);

/* The distance at which the curve reaches 95% of its partial sill, as a multiple of the range. */
double qd_variogram_model_get_practical_range (const QdVariogramModel *model);

/* FALSE for a Matérn model whose correlation must be tabulated. */
gboolean qd_variogram_model_has_closed_form (const QdVariogramModel *model);

/* "Spherical", or "Matérn, κ = 1.5". */
char *qd_variogram_model_name (const QdVariogramModel *model);

/* Sets the fields of @plan that describe the model. On the globe, the axes of the anisotropy are
 * those at the middle of @region. */
void qd_variogram_model_apply (const QdVariogramModel *model,
                               const QdExtent *region,
                               QdKrigingPlan *plan);
