/* The kriging weights of the samples at one place. */

#pragma once

#include "qd-kriging-predictor.h"

typedef struct
{
  guint sample;
  double weight;
} QdWeight;

typedef struct
{
  QdCoordinates at;
  guint n;            /* 0 where there are too few neighbours, or the drift is unknown */
  QdWeight weights[]; /* the largest first, whatever their sign */
} QdWeights;

typedef struct
{
  QdCoordinates at;
  double z;                              /* in three dimensions */
  double drift[QD_MAX_DRIFT_VARIABLES];  /* the external variables there */
  const QdNumbers *block, *block_points; /* both NULL for a point */
} QdWeighedPlace;

/* Free them with g_free (). */
QdWeights *qd_kriging_weigh (const QdKrigingPredictor *predictor, const QdWeighedPlace *place);
