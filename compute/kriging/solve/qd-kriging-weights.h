/* The kriging weights of the samples at one place. */

#pragma once

#include "qd-kriging-predictor.h"

/* How far from the origin a place or the edge of a grid may lie. */
#define QD_KRIGING_MAX_EDGE 1e16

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

/* From "X,Y". */
gboolean qd_kriging_parse_place (const QdSamples *samples,
                                 const char *text,
                                 QdCoordinates *place,
                                 GError **error);

/* Free them with g_free (). */
QdWeights *qd_kriging_weigh (const QdKrigingPredictor *predictor, QdCoordinates at);
