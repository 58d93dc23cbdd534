/* A surface as the bands of a raster file, and the writers that take it. */

#pragma once

#include "qd-kriging-surface.h"

/* Plain degrees need no GDAL to be named. */
#define QD_WGS84_WKT                                                                               \
  "GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],"  \
  "PRIMEM[\"Greenwich\",0.0],UNIT[\"Degree\",0.0174532925199433]]"

#define QD_KRIGING_MAX_BANDS 3

/* The bands are the first few of QdQuantity. The texts are the same in every language. */
typedef struct
{
  const QdKrigingSurface *surface;
  QdKrigingUnits units;
  guint n_bands;
  char *band_names[QD_KRIGING_MAX_BANDS];
  char *notes;
} QdKrigingRaster;

gboolean qd_kriging_write_netcdf (const QdKrigingRaster *raster,
                                  const char *path,
                                  QdJob *job,
                                  GError **error);

/* CSV, or an ESRI ASCII grid with its .prj file, by the extension. */
gboolean
qd_kriging_write_text (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error);
