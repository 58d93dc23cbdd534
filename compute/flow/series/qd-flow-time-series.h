/* The current at one place over all time steps. */

#pragma once

#include "qd-flow-slice.h"

/* A node for each step. A damaged one is NaN, with a warning. */
QdFlowNode *qd_flow_read_time_series (QdFlowReader *reader,
                                      int level,
                                      QdLonLat place,
                                      QdJob *job,
                                      GError **error);
