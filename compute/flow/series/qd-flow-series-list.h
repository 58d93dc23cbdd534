/* Lists the steps of a series: pairs the files that hold one component each, finds the grid files,
 * and puts the steps in order of time. */

#pragma once

#include "qd-flow-file-cache.h"

/* A file that cannot be opened is left out with a warning, as long as another can. */
gboolean
qd_flow_series_list (QdFlowSeries *series, QdFlowFileCache *files, QdJob *job, GError **error);
