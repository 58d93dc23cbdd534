/* Reads the depths of the levels, and finds which is the surface.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-layout.h"

gboolean qd_flow_read_levels (const QdFlowLayout *layout, QdFlowMetadata *metadata, GError **error);
