/* One moment and depth of a series, with the colour scale of the whole series; or a mean over a
 * period, with its own. */

#pragma once

#include "qd-flow-reader.h"

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdFlowReader *reader;
  const QdFlowSeries *series; /* the reader's */
  QdFlowField *field;
  QdFlowSliceParams which; /* resolved */
  double blend;            /* how far the field is towards the next step's */
  QdFlowScale scale;
  double lowest, highest; /* of what the colours show, over the whole grid; no lowest speed */
} QdFlowSlice;

/* Reads the moment @blend of the way from the step of @params to the next. Nothing is blended
 * across a gap in time, with a damaged step, or in a mean. */
QdFlowSlice *qd_flow_slice_read (QdFlowReader *reader,
                                 const QdFlowSliceParams *params,
                                 double blend,
                                 QdJob *job,
                                 GError **error);
void qd_flow_slice_unref (QdFlowSlice *slice);

/* The variable or the statistic that it is coloured by, or NULL. */
const QdFlowScalar *qd_flow_slice_get_scalar (const QdFlowSlice *slice);

/* Its date or its period. */
char *qd_flow_slice_describe_time (const QdFlowSlice *slice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowSlice, qd_flow_slice_unref)
