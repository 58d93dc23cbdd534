/* The overviews, statistics and masks that a GIS keeps beside a raster. It trusts them over the
 * raster itself, so they must go when that is written anew. */

#pragma once

#include "qd-base.h"

/* Those that stand beside @path now. */
GArray *qd_side_files_list (const char *path);

/* Removes the listed files, except any that has been written since. */
gboolean qd_side_files_remove (const GArray *side_files, GError **error);
