/* Line integral convolution of a field over a map view, on a job's lanes. */

#pragma once

#include "qd-flow-field.h"
#include "qd-job.h"

/* The kernels keep coordinates, margins included, in 15 bits and sums in 31. */
#define QD_FLOW_MAX_SIDE 16384
#define QD_FLOW_MAX_STEPS 1000

typedef struct
{
  QdExtent extent;
  QdSize size;
  int steps; /* each way, a pixel long */
  int passes;
  double top_speed; /* m/s at the end of the colour scale */
} QdFlowView;

/* Returns the texels of qd-flow-rules.h, north up. Free them with qd_memory_free (). */
guint32 *
qd_flow_convolve (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error);
