/* Turns a GeoTIFF's tags into the sidecar files of a PNG or JPEG. */

#pragma once

#include "qd-image-metadata.h"

/* NULL unless the tags place the raster by a plain transformation. */
char *qd_geotiff_format_world_file (const QdImageMetadata *metadata);

/* 0 unless the coordinate system has one. */
int qd_geotiff_get_epsg_code (const QdImageMetadata *metadata);

/* GDAL's .aux.xml with that code, and the bands' scales and offsets. NULL without any. */
char *qd_geotiff_format_auxiliary (const QdImageMetadata *metadata);
