/* Reads the time that each step is valid for, and the period that it is a mean of.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-layout.h"
#include "qd-job.h"

/* Fills the times of @metadata. Steps that cannot be dated stay undated, with a warning if there is
 * a @job. */
gboolean qd_flow_read_times (const QdFlowLayout *layout,
                             QdFlowMetadata *metadata,
                             QdJob *job,
                             GError **error);
