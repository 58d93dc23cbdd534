/* The writers of a surface's numbers, one for each family of formats. */

#pragma once

#include "qd-kriging-raster.h"

typedef gboolean
QdRasterWriter (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error);

QdRasterWriter qd_kriging_write_csv, qd_kriging_write_geotiff, qd_kriging_write_netcdf;

/* An ESRI ASCII grid of the first band, with its .prj file. */
QdRasterWriter qd_kriging_write_esri;

/* The legacy format, or XML image data for .vti. */
QdRasterWriter qd_kriging_write_vtk;
