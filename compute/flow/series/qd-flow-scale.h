/* What the colours of a picture show, and the scale that fits a sample of those values. */

#pragma once

#include "qd-colormap.h"
#include "qd-flow-field.h"
#include "qd-flow-metadata.h"

/* A colouring is one of these, or the name of a variable of the file. NULL means speed too. */
#define QD_FLOW_SPEED "speed"
#define QD_FLOW_VORTICITY "vorticity"
#define QD_FLOW_FTLE "ftle"

static inline gboolean
qd_flow_is_speed (const char *colouring)
{
  return colouring == NULL || g_str_equal (colouring, QD_FLOW_SPEED);
}

static inline gboolean
qd_flow_is_vorticity (const char *colouring)
{
  return g_strcmp0 (colouring, QD_FLOW_VORTICITY) == 0;
}

static inline gboolean
qd_flow_is_ftle (const char *colouring)
{
  return g_strcmp0 (colouring, QD_FLOW_FTLE) == 0;
}

/* The colourings that only a mean has. */
typedef enum
{
  QD_FLOW_MEAN_OF_SPEED,
  QD_FLOW_EKE,
  QD_FLOW_COVERAGE,
  QD_FLOW_N_STATISTICS,
} QdFlowStatistic;

/* Their titles are not yet translated. */
extern const QdFlowScalar qd_flow_statistics[QD_FLOW_N_STATISTICS];

/* QD_FLOW_N_STATISTICS for any other colouring. */
QdFlowStatistic qd_flow_find_statistic (const char *colouring);

/* The legend, in m/s for speed and otherwise in the units of the field's scalar. */
typedef struct
{
  QdColormap colormap;
  double low, high;
} QdFlowScale;

/* What a scale is fitted to at @node. */
double qd_flow_scale_get_value (QdFlowNode node, const char *colouring);

/* Adds some of a field's values to an array of doubles. */
void qd_flow_scale_sample (const QdFlowField *field, const char *colouring, GArray *values);

/* Round ends that leave out the outer percentiles of @values, which it sorts. */
QdFlowScale qd_flow_scale_fit (GArray *values, const char *colouring);
