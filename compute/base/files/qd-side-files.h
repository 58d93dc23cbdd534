/* The overviews, statistics and masks that a GIS keeps beside a raster. It trusts them over the
 * raster itself, so they must go when it is replaced. */

#pragma once

#include "qd-base.h"

/* The side files that @path has now, each name with its inode. */
GHashTable *qd_side_files_list (const char *path);

/* Leaves a file that is absent or in use. */
gboolean qd_side_file_remove (const char *path, GError **error);

/* Removes the listed files, except any that has been written since. */
gboolean qd_side_files_remove (GHashTable *side_files, GError **error);
