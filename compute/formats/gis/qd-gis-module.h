/* What the GDAL module exports. It links to nothing of Quadrant's: a function that fails returns
 * FALSE or NULL, and take_message () then has GDAL's reason. */

#pragma once

#include "qd-gis.h"

#define QD_GIS_MODULE_SYMBOL "qd_gis_module"
#define QD_GIS_CACHE_BYTES (32 << 20)

typedef struct
{
  const char *version; /* of the Quadrant that it was built with */
  void (*start) (void);
  char *(*take_message) (void);

  QdCrs *(*parse_crs) (const char *text);
  char *(*crs_to_esri) (const char *text);

  gboolean (*convert) (const char *from, const char *to, double *places, gsize stride, gsize n);
  gboolean (*covers) (const char *crs, double x, double y);

  /* Leaves the CSV out if there is no such layer. */
  gboolean (*read_table) (const char *path,
                          const char *layer,
                          const char *encoding,
                          QdGisTable *table);

  GBytes *(*encode_geotiff) (const QdGisRaster *raster);

  /* @package, unless it is NULL, is the GeoPackage that the layer goes into. */
  GBytes *(*encode_lines) (const QdGisLines *lines, gboolean as_geojson, GBytes *package);
} QdGisModule;
