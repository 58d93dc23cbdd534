/* The options of the flow and drift workloads: the parameters of each of their stages. */

#pragma once

#include "qd-flow-film.h"
#include "qd-tracks.h"

typedef struct
{
  QdFlowReadParams read;
  char *time; /* a step's number or a date; NULL for the slice's own */
  QdFlowSliceParams slice;
  QdFlowViewParams view;
  QdFlowFigureParams figure;
  QdFlowFilmParams film;
  gboolean lists_time_series; /* in the report */
  QdReleaseParams release;
  QdDriftParams drift;
  QdTracksParams tracks;
} QdFlowParams;

/* Of the two commands; and for the window those of both, but for the days of a drift. */
extern const QdParamTable qd_flow_params, qd_drift_params, qd_flow_all_params;

/* The parameters of reading. A place that is given in metres asks for the flat map. */
QdFlowReadParams qd_flow_choose_reading (const QdFlowParams *params);

/* The slice that the options name in @series. */
gboolean qd_flow_choose_slice (const QdFlowParams *params,
                               const QdFlowSeries *series,
                               QdFlowSliceParams *which,
                               GError **error);

/* A line of "name=value" for each setting that changes how a frame looks. */
char *qd_flow_params_describe_frames (const QdParamTable *table, const QdFlowParams *params);
