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
  guint n;            /* 0 where there are too few neighbours */
  QdWeight weights[]; /* the largest first, whatever their sign */
} QdWeights;

/* Free them with g_free (). */
QdWeights *qd_kriging_weigh (const QdKrigingPredictor *predictor, QdCoordinates at);
