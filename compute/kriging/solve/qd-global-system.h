/* Global kriging: the one system of all the samples, factored on the CPU. */

#pragma once

#include "qd-job.h"
#include "qd-kriging-dsp.h"

/* A sample as the others predict it. */
typedef struct
{
  guint sample;
  double prediction, variance;
} QdValidationPoint;

/* Sets the panels and the trend of @problem, whose samples lie in @extent. Returns the panels, for
 * the caller to free. Fails with QD_ERROR_INPUT if the system is singular. */
double *qd_global_system_factor (QdKrigingProblem *problem,
                                 const QdExtent *extent,
                                 QdJob *job,
                                 GError **error);

/* Fills in one item for every sample. */
void qd_global_system_cross_validate (const QdKrigingProblem *problem, QdValidationPoint *points);

/* Turns the correlations of a target with the samples into their @weights. The target's @drift is
 * as qd_kriging_get_drift () gives it. */
void qd_global_system_weigh (const QdKrigingProblem *problem, QdCoordinates drift, double *weights);
