/* Looks beside the files that were given for others that they cannot be read without. */

#pragma once

#include "qd-flow-series.h"

/* The paths of @series, which is not whole, and after them the file of each one's other component,
 * and the one grid file that fits. NULL if there is none of either. */
GStrv qd_flow_look_beside (const QdFlowSeries *series, const QdFlowReadParams *params, QdJob *job);
