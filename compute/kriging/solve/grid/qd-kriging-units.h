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
  gboolean back_transforms;
  QdKrigingEstimate estimate;
  double threshold; /* in the units of the table, logarithm or not */
  double level;     /* the same in the units that were kriged */
  double floor;     /* of predictions as they are given out; NaN for none */

  /* Those that were asked for, or else the usual three; and the normal score of each. */
  guint n_quantiles;
  double probabilities[QD_KRIGING_MAX_QUANTILES], scores[QD_KRIGING_MAX_QUANTILES];
} QdKrigingUnits;

/* With no threshold given, takes a round number near the mean. */
QdKrigingUnits qd_kriging_units (const QdSamples *samples, const QdKrigingUnitsParams *params);

static inline double
qd_kriging_units_convert_sample (const QdKrigingUnits *units, double value)
{
  return units->back_transforms ? qd_samples_undo_log (units->samples, value) : value;
}

/* Assumes a normal error in the units that were kriged. NaN for an empty cell. */
static inline double
qd_kriging_units_convert (const QdKrigingUnits *units,
                          QdQuantity quantity,
                          double prediction,
                          double variance)
{
  if (quantity == QD_QUANTITY_EXCEEDANCE)
    return variance == 0 ? prediction > units->level
                         : erfc ((units->level - prediction) / sqrt (2 * variance)) / 2;

  if (quantity == QD_QUANTITY_PREDICTION)
    {
      prediction = qd_kriging_units_convert_sample (units, prediction);
      return prediction < units->floor ? units->floor : prediction;
    }

  /* The variance of a lognormal distribution. */
  if (units->back_transforms)
    variance = expm1 (variance) * exp (2 * prediction + variance);
  return quantity == QD_QUANTITY_VARIANCE ? variance : sqrt (variance);
}

/* "ln(zinc)", or "zinc" once it is transformed back. */
char *qd_kriging_units_name (const QdKrigingUnits *units);

/* "zinc: back-transformed median · date = 2024" */
char *qd_kriging_units_describe (const QdKrigingUnits *units, QdQuantity quantity);
