/* Fits the numbers that a model leaves open to the bins of variograms, each bin weighted by its
 * pairs over its distance squared. */

#pragma once

#include "qd-variogram-model.h"
#include "qd-variogram.h"

typedef struct
{
  const QdVariogram *main;
  const QdVariogram *second; /* along another axis; it may have no bins */
  double error_variance;     /* the part of every bin that the model leaves out */
} QdFitTarget;

/* Replaces each NaN among the nugget, the partial sills, the ranges and the vertical ratios. No
 * sill goes below zero. The target needs a bin. */
QdVariogramModel qd_least_squares_fit (const QdVariogramModel *open, const QdFitTarget *target);

/* The weighted sum of squared errors, as gstat reports it. */
double qd_least_squares_get_sse (const QdVariogramModel *model, const QdFitTarget *target);
