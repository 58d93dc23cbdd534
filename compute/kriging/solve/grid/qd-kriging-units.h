/* Converts a cell's prediction and variance to the quantity that the user asked to see. */

#pragma once

#include "qd-params.h"
#include "qd-samples.h"

#define QD_KRIGING_MAX_QUANTILES 9

typedef enum
{
  QD_QUANTITY_PREDICTION,
  QD_QUANTITY_VARIANCE,
  QD_QUANTITY_EXCEEDANCE,
  QD_QUANTITY_DEVIATION,
  QD_QUANTITY_QUANTILE, /* the first of those that the units list; the others follow it */
} QdQuantity;

typedef enum
{
  QD_KRIGING_MEDIAN,
  QD_KRIGING_MEAN,
} QdKrigingEstimate;

typedef struct
{
  gboolean back_transform;
  int estimate;            /* a QdKrigingEstimate */
  double floor, threshold; /* in the units of the table; NaN for none */
  QdNumbers quantiles;     /* as probabilities */
} QdKrigingUnitsParams;

typedef struct
{
  const QdSamples *samples;
  gboolean back_transforms; /* an indicator's prediction is then clipped to a probability */
  QdKrigingEstimate estimate;
  double threshold; /* in the units of the table, whatever the transform */
  double level;     /* the same in the units that were kriged */
  double floor;     /* of predictions as they are given out; NaN for none */

  /* Those that were asked for, or else the usual three; and the normal score of each. Quantiles are
   * always in the units of the table, and no lower than its floor. */
  guint n_quantiles;
  double probabilities[QD_KRIGING_MAX_QUANTILES], scores[QD_KRIGING_MAX_QUANTILES];
  double table_floor;

  guint n_realisations, realisation; /* as in a QdSimulated; 0 for a kriged surface */
} QdKrigingUnits;

/* With no threshold given, takes an indicator's limit, or a round number near the mean. */
QdKrigingUnits qd_kriging_units (const QdSamples *samples, const QdKrigingUnitsParams *params);

/* The same for a picture, where normal scores and probabilities beyond 0 and 1 would mean nothing.
 */
QdKrigingUnits qd_kriging_units_for_display (const QdSamples *samples,
                                             const QdKrigingUnitsParams *params);

/* Fails for what the samples' transform rules out. */
gboolean qd_kriging_units_check (const QdSamples *samples,
                                 const QdKrigingUnitsParams *params,
                                 GError **error);

/* Whether predictions need the logarithms of lognormal means. */
static inline gboolean
qd_kriging_units_need_log_means (const QdKrigingUnits *units)
{
  return units->back_transforms && units->estimate == QD_KRIGING_MEAN
         && units->samples->transform.kind == QD_TRANSFORM_LOG;
}

static inline double
qd_kriging_units_convert_sample (const QdKrigingUnits *units, double value)
{
  return units->back_transforms ? qd_transform_back (&units->samples->transform, value) : value;
}

double qd_kriging_units_derive (const QdKrigingUnits *units,
                                QdQuantity quantity,
                                double prediction,
                                double variance);

/* Assumes a normal error in the units that were kriged. NaN for an empty cell. */
static inline double
qd_kriging_units_convert (const QdKrigingUnits *units,
                          QdQuantity quantity,
                          double prediction,
                          double variance)
{
  if (units->back_transforms || quantity > QD_QUANTITY_VARIANCE)
    return qd_kriging_units_derive (units, quantity, prediction, variance);
  if (quantity == QD_QUANTITY_VARIANCE)
    return variance;
  return prediction < units->floor ? units->floor : prediction;
}

/* Whether @quantity is in the units of the table or, for the variance, in their square. */
gboolean qd_kriging_units_are_measured (const QdKrigingUnits *units, QdQuantity quantity);

/* "ln(zinc)", or "zinc" once it is transformed back. */
char *qd_kriging_units_name (const QdKrigingUnits *units);

/* "zinc: back-transformed median · date = 2024" */
char *qd_kriging_units_describe (const QdKrigingUnits *units, QdQuantity quantity);
