/* Checks the files that make up one GIS table, such as a Shapefile's .shp, .dbf and .prj. GDAL
 * treats an unreadable one as absent, and SQLite reads zeros for the missing end of a page. */

#pragma once

#include "qd-gis.h"

/* Before GDAL opens @path. Fails if a part cannot be read, or is shorter than its header says. */
GHashTable *qd_gis_parts_note (const char *path, GError **error);

/* Afterwards. Fails if a part has changed meanwhile. */
gboolean qd_gis_parts_check (GHashTable *parts, GError **error);
