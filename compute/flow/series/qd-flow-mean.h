/* Sums the fields of a period, one at a time, and makes their mean. A node that has a current only
 * at some times is averaged over those. */

#pragma once

#include "qd-flow-series.h"

typedef struct _QdFlowMean QdFlowMean;

QdFlowMean *qd_flow_mean_new (QdFlowGrid *grid, GError **error);
void qd_flow_mean_free (QdFlowMean *self);

/* @field is not finished. */
void qd_flow_mean_add (QdFlowMean *self, const QdFlowField *field, double weight);

/* Nor is this one. Its scalar is the statistic that @colouring names, or else the fields' own. */
QdFlowField *
qd_flow_mean_make_field (const QdFlowMean *self, const char *colouring, QdJob *job, GError **error);

/* The length of time that @step stands for in the mean @which, in any unit. */
double qd_flow_weigh_step (const QdFlowSeries *series, QdFlowSliceParams which, int step);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowMean, qd_flow_mean_free)
