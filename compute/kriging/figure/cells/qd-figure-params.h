/* What a figure of a surface is to show, and how. */

#pragma once

#include "qd-slice.h"

typedef enum
{
  QD_KRIGING_SHOW_PREDICTION,
  QD_KRIGING_SHOW_DEVIATION,
  QD_KRIGING_SHOW_EXCEEDANCE,
  QD_KRIGING_SHOW_DEVICES,
  QD_KRIGING_SHOW_QUANTILE, /* the last of those listed */
} QdKrigingLayer;

/* How far the measurements of some sets of samples go. All zero for no set. */
typedef struct
{
  guint n_sets;
  double low, low_above_zero, high;   /* without a few extremes */
  double deviation, kriged_deviation; /* the largest, before and after any transform */
} QdScaleSpan;

typedef struct
{
  QdKrigingUnitsParams units;
  int show;                 /* a QdKrigingLayer */
  double interval;          /* between contours; NaN for a round one */
  double limits[2];         /* of the colour scale; NaN to take them from the values */
  QdCoordinates weights_at; /* NaN for no weights */
  char *title, *unit;
  int colours;     /* a QdColormap */
  int length_unit; /* among qd_length_units */
  gboolean log_scale, no_scale_bar, no_coast;
  QdNumbers contours; /* their levels, in place of an interval */

  QdCutParams cut; /* what is shown of a volume */
  gboolean in_3d, no_blocks;
  QdNumbers camera; /* its bearing and how far it looks down, in degrees, and its zoom */

  gboolean no_contours, no_fade, no_samples;

  /* These are not options. */
  gboolean keeps_values; /* for a shader to colour, in place of the image */
  QdScaleSpan shared;    /* gives a series of figures one colour scale */
} QdKrigingFigureParams;

static inline gboolean
qd_kriging_wants_exceedance (const QdKrigingFigureParams *params)
{
  return !isnan (params->units.threshold) || params->show == QD_KRIGING_SHOW_EXCEEDANCE;
}

static inline gboolean
qd_kriging_wants_diagram (const QdKrigingFigureParams *params)
{
  return params->in_3d || params->camera.n > 0;
}

static inline QdQuantity
qd_kriging_layer_get_quantity (QdKrigingLayer layer, const QdKrigingUnits *units)
{
  return layer == QD_KRIGING_SHOW_DEVIATION    ? QD_QUANTITY_DEVIATION
         : layer == QD_KRIGING_SHOW_EXCEEDANCE ? QD_QUANTITY_EXCEEDANCE
         : layer == QD_KRIGING_SHOW_QUANTILE   ? QD_QUANTITY_QUANTILE + units->n_quantiles - 1
                                               : QD_QUANTITY_PREDICTION;
}
