/* Finds truncated files in NetCDF's classic formats. netCDF-C reads zeros past the end of one,
 * which would look like data. */

#pragma once

#include "qd-base.h"

/* Whether @path is in a classic format, and ends before the data that its header lists. */
gboolean qd_netcdf_is_cut_short (const char *path);
