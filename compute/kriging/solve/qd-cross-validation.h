/* What lets an analyst judge a surface: leave-one-out validation, and the weights at one place. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  guint sample;
  double prediction, variance; /* from the other samples */
} QdValidationPoint;

/* An error is observed less predicted, and z is that over the predicted standard deviation. */
typedef struct
{
  double mean_error, mae, rmse, mean_z, mean_z2, correlation;
  guint n_tried; /* more than n where some samples have too few neighbours */
  guint n;
  QdValidationPoint points[];
} QdValidation;

typedef struct
{
  guint sample;
  double weight;
} QdWeight;

typedef struct
{
  QdCoordinates at;
  guint n;            /* 0 where there are too few neighbours */
  QdWeight weights[]; /* the heaviest first, whatever their sign */
} QdWeights;

/* Tries about @most of the samples, evenly through the table. Free both results with g_free (). */
QdValidation *
qd_kriging_validate (const QdKrigingProblem *problem, guint most, QdJob *job, GError **error);
QdWeights *qd_kriging_weigh (const QdKrigingProblem *problem, QdCoordinates at);
