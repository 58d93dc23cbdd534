/* A variogram model: a nugget and some structures, whose semivariances add up. */

#pragma once

#include "qd-structure.h"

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
  double nugget;
  double kappa;       /* of every Matérn structure; NaN if there is none */
  guint n_structures; /* at least one */
  QdStructure structures[QD_KRIGING_MAX_STRUCTURES];

  /* Of every measurement, beside any that a sample has of its own. It is no part of the sill. */
  double error_variance;

  double sse;             /* weighted by pairs / distance²; NaN without an empirical variogram */
  double anisotropy_gain; /* the share of the leave-one-out error that a fitted one saves, or 0 */
  gboolean has_no_sill;   /* the data reach no sill within the cutoff, whatever the model says */
} QdVariogramModel;

/* An isotropic model of one structure. */
QdVariogramModel qd_variogram_model_make (QdKrigingShape shape,
                                          double nugget,
                                          double psill,
                                          double range,
                                          double kappa);

/* The model that @params describe, with NaN for what they leave open. In three dimensions that
 * includes the vertical ratio of a structure that has neither a range nor an anisotropy. */
gboolean qd_variogram_model_read (QdVariogramModel *model,
                                  const QdVariogramModelParams *params,
                                  gboolean is_3d,
                                  GError **error);

/* Whether @params leave nothing to fit. */
gboolean qd_variogram_model_is_given (const QdVariogramModelParams *params);

/* Whether they leave everything to fit. */
gboolean qd_variogram_model_is_open (const QdVariogramModelParams *params);

/* The nugget and all the partial sills. */
double qd_variogram_model_get_sill (const QdVariogramModel *model);

/* Whether any structure has @shape. */
gboolean qd_variogram_model_has_shape (const QdVariogramModel *model, QdKrigingShape shape);

/* The azimuth of the largest structure that differs between horizontal directions, or NaN. */
double qd_variogram_model_get_long_axis (const QdVariogramModel *model);

/* The isotropic model that equals @model in one direction. */
QdVariogramModel
qd_variogram_model_along (const QdVariogramModel *model, double azimuth, double dip);

/* The semivariance at a distance above zero, along the long axis of each structure. */
double qd_variogram_model_evaluate (const QdVariogramModel *model, double distance);

/* FALSE for a Matérn model whose correlation must be tabulated. */
gboolean qd_variogram_model_has_closed_form (const QdVariogramModel *model);

/* "Spherical", "Matérn, κ = 1.5" or "Exponential + Spherical". */
char *qd_variogram_model_name (const QdVariogramModel *model);

/* For people: "Spherical: nugget 8, partial sill 70, range 1300", with numbers of @digits digits.
 * @separator goes between the parts of a nested model. */
char *
qd_variogram_model_describe (const QdVariogramModel *model, int digits, const char *separator);

/* The options that give exactly this model: "--nugget 8 --structure sph,70,1300". */
char *qd_variogram_model_format (const QdVariogramModel *model);
