/* Ocean currents as a texture that follows the flow. The source is a QdFlowSeries. */

#pragma once

#include "qd-flow-lic.h"
#include "qd-flow-series.h"
#include "qd-workload.h"

typedef struct
{
  char *u_name, *v_name;
  int time, level;
  QdExtent extent;
  QdSize size;
  int steps, passes;
  int method;
  double max_speed;
  gboolean texture_only;
  GStrv probes;
  gboolean is_still; /* in the window */
} QdFlowParams;

/* One map of a series. An atomic reference-counted box. */
typedef struct
{
  QdFlowSeries *series;
  QdFlowField *field;
  int time, level;
} QdFlowSlice;

typedef struct
{
  double longitude, latitude, east, north; /* m/s; NaN where there is no current */
} QdFlowProbe;

typedef struct
{
  QdFlowSlice *slice;
  QdFlowView view;
  guint32 *texels;
  GArray *probes; /* of QdFlowProbe */
} QdFlowResult;

extern const QdWorkload qd_flow_workload;

int qd_flow_choose_level (const QdFlowSeries *series, const QdFlowParams *params);

void qd_flow_result_unref (QdFlowResult *result);

QdFlowProbe qd_flow_probe_take (const QdFlowField *field, double longitude, double latitude);

/* The place, speed, bearing and components, on one line. */
char *qd_flow_probe_describe (const QdFlowProbe *probe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowResult, qd_flow_result_unref)
