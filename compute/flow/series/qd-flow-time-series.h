/* The current at one place, at one or at all time steps. */

#pragma once

#include "qd-flow-slice.h"

/* Reads only the rows round @place, and fails as qd_flow_reader_read () does. */
gboolean qd_flow_read_place (QdFlowReader *reader,
                             QdFlowSliceParams which,
                             QdLonLat place,
                             QdFlowNode *current,
                             QdJob *job,
                             GError **error);

/* A node for each step. A damaged one is NaN, with a warning. */
QdFlowNode *qd_flow_read_time_series (QdFlowReader *reader,
                                      int level,
                                      QdLonLat place,
                                      QdJob *job,
                                      GError **error);
