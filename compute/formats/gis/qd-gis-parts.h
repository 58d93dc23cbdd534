/* The files that GDAL reads for one table. It takes a Shapefile's part that it cannot read for one
 * that is absent, and SQLite takes the missing end of a page for zeros. */

#pragma once

#include "qd-base.h"

#define QD_SQLITE_MARK "SQLite format 3"

/* Before GDAL opens @path. Fails if a part cannot be read, or is shorter than its header says. */
GArray *qd_gis_parts_note (const char *path, GError **error);

/* Afterwards. Fails if a part has changed meanwhile. */
gboolean qd_gis_parts_check (const GArray *parts, GError **error);
