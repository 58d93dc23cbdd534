/* A variogram model: a nugget and some structures, each a curve of a known shape with its partial
 * sill, range and anisotropy. */

#pragma once

#include "qd-kriging-types.h"
#include "qd-params.h"

/* The angles are in degrees, and the ratios are those of a range to the long one. */
typedef struct
{
  double angle; /* of the long axis, clockwise from north */
  double ratio; /* of the second axis; 1 for an isotropic model */

  /* In three dimensions: how far the long axis points upwards, how far the other two are turned
   * round it, and the ratio of the third. */
  double dip, tilt, vertical_ratio;
} QdAnisotropy;

#define QD_ISOTROPY ((QdAnisotropy){ 0, 1, 0, 0, 1 })

/* What the user gives of a model. NaN and QD_PARAM_UNSET leave a part to be fitted. */
typedef struct
{
  int shape; /* a QdKrigingShape */
  double nugget, psill, range, kappa;
  QdNumbers anisotropy;  /* two or five */
  GStrv structures;      /* in place of the shape, the partial sill, the range and the anisotropy */
  double error_variance; /* of every measurement; NaN for none */
} QdVariogramModelParams;

typedef struct
{
  QdKrigingShape shape;
  double psill, range;
  QdAnisotropy anisotropy;
} QdStructure;

typedef struct
{
  double nugget;
  double kappa;       /* of every Matérn structure; NaN if there is none */
  guint n_structures; /* at least one */
  QdStructure structures[QD_KRIGING_MAX_STRUCTURES];

  /* Of every measurement, beside any that a sample has of its own. It is no part of the sill. */
  double error_variance;

  double sse;           /* weighted by pairs / distance²; NaN without an empirical variogram */
  gboolean has_no_sill; /* the data reach no sill within the cutoff, whatever the model says */
} QdVariogramModel;

extern const QdParamChoice qd_kriging_shapes[];

/* An isotropic model of one structure. */
QdVariogramModel qd_variogram_model_make (QdKrigingShape shape,
                                          double nugget,
                                          double psill,
                                          double range,
                                          double kappa);

/* From none, from ANGLE,RATIO or from ANGLE,DIP,TILT,RATIO,RATIO. */
QdAnisotropy qd_anisotropy_from_numbers (const double *numbers, guint n);

/* The nugget and all the partial sills. */
double qd_variogram_model_get_sill (const QdVariogramModel *model);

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
