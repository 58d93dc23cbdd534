/* Reads ESRI ASCII grids. They are the rasters that can be had without GDAL. */

#pragma once

#include "qd-gis.h"

/* Whether a file that starts with @head is one. */
gboolean qd_esri_grid_sniff (GBytes *head);

/* Fills in all of @grid but its coordinate system. Clear it also after a failure. */
gboolean qd_esri_grid_parse (QdGisGrid *grid, GBytes *bytes, GError **error);
