/* What stands in for GDAL in a build without it. */

#include "qd-gis.h"
#include "qd-store.h"

static gboolean
fail (GError **error)
{
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("GIS formats, coordinate systems, GRIB and Zarr need GDAL. Install libgdal-dev and build again."));
}

QdCrs *
qd_crs_new (const char *text, GError **error)
{
  fail (error);
  return NULL;
}

char *
qd_crs_to_esri (const char *text, GError **error)
{
  fail (error);
  return NULL;
}

gboolean
qd_crs_convert (const QdCrs *from,
                const QdCrs *to,
                double *places,
                gsize stride,
                gsize n,
                GError **error)
{
  return fail (error);
}

gboolean
qd_crs_covers (const QdCrs *crs, double x, double y)
{
  return TRUE;
}

QdGisTable *
qd_gis_read_table (const char *path, const char *layer, const char *encoding, GError **error)
{
  fail (error);
  return NULL;
}

QdGisTable *
qd_gis_read_polygons (const char *path, const char *layer, GError **error)
{
  fail (error);
  return NULL;
}

gboolean
qd_gis_grid_open (QdGisGrid *grid, const char *path, const char *name, GError **error)
{
  return fail (error);
}

gboolean
qd_gis_write_geotiff (const QdGisRaster *raster, const char *path, GError **error)
{
  return fail (error);
}

gboolean
qd_gis_write_lines (const QdGisLines *lines, const char *path, GError **error)
{
  return fail (error);
}

QdStore *
qd_grib_open (const char *path, GError **error)
{
  fail (error);
  return NULL;
}

QdStore *
qd_zarr_open (const char *path, GError **error)
{
  fail (error);
  return NULL;
}
