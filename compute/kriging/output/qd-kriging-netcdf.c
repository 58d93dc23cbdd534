/* A grid as a NetCDF file that follows the CF conventions. */

#include "qd-file.h"
#include "qd-kriging-raster.h"

#if QD_HAVE_NETCDF

#include "qd-netcdf-library.h"

/* After the first failure, calls go on harmlessly and only that one is reported. */
typedef struct
{
  const QdKrigingRaster *raster;
  int file, status;
  int dimensions[2], axes[2]; /* y, then x */
  int bands[QD_KRIGING_MAX_BANDS];
} Writer;

static void
check (Writer *writer, int status)
{
  if (writer->status == NC_NOERR)
    writer->status = status;
}

static void
put_text (Writer *writer, int variable, const char *name, const char *text)
{
  if (text != NULL)
    check (writer, netcdf.nc_put_att_text (writer->file, variable, name, strlen (text), text));
}

static void
define_axes (Writer *writer)
{
  static const char *const names[][2][3] = {
    { { "y", "projection_y_coordinate" }, { "x", "projection_x_coordinate" } },
    { { "lat", "latitude", "degrees_north" }, { "lon", "longitude", "degrees_east" } },
  };
  const QdKrigingSurface *surface = writer->raster->surface;
  const QdCrs *crs = surface->samples->crs;
  const gboolean in_degrees = crs != NULL ? crs->is_lonlat : surface->samples->lonlat;
  const char *unit = crs == NULL ? NULL : g_strcmp0 (crs->unit, "metre") == 0 ? "m" : crs->unit;

  for (int axis = 0; axis < 2; axis++)
    {
      const char *const *name = names[in_degrees][axis];

      check (writer,
             netcdf.nc_def_dim (writer->file, name[0],
                                axis == 0 ? surface->grid.size.height : surface->grid.size.width,
                                &writer->dimensions[axis]));
      check (writer, netcdf.nc_def_var (writer->file, name[0], NC_DOUBLE, 1,
                                        &writer->dimensions[axis], &writer->axes[axis]));
      put_text (writer, writer->axes[axis], "standard_name", name[1]);
      put_text (writer, writer->axes[axis], "units", in_degrees ? name[2] : unit);
      put_text (writer, writer->axes[axis], "axis", axis == 0 ? "Y" : "X");
    }
}

static void
define (Writer *writer)
{
  static const char *const names[QD_KRIGING_MAX_BANDS] = { "prediction", "variance", "exceedance" };
  const QdSamples *samples = writer->raster->surface->samples;
  const char *wkt = samples->crs != NULL ? samples->crs->wkt
                    : samples->lonlat    ? QD_WGS84_WKT
                                         : NULL;
  int crs = 0;

  put_text (writer, NC_GLOBAL, "Conventions", "CF-1.8");
  put_text (writer, NC_GLOBAL, "source", "Kriged by Quadrant " QD_VERSION);
  put_text (writer, NC_GLOBAL, "comment", writer->raster->notes);
  define_axes (writer);
  if (wkt != NULL)
    {
      check (writer, netcdf.nc_def_var (writer->file, "crs", NC_INT, 0, NULL, &crs));
      put_text (writer, crs, "grid_mapping_name", samples->lonlat ? "latitude_longitude" : NULL);
      put_text (writer, crs, "crs_wkt", wkt);
      put_text (writer, crs, "spatial_ref", wkt);
    }

  for (QdQuantity band = 0; band < MIN (writer->raster->n_bands, QD_KRIGING_MAX_BANDS); band++)
    {
      check (writer, netcdf.nc_def_var (writer->file, names[band], NC_DOUBLE, 2, writer->dimensions,
                                        &writer->bands[band]));
      check (writer, netcdf.nc_put_att_double (writer->file, writer->bands[band], "_FillValue",
                                               NC_DOUBLE, 1, &(double){ NAN }));
      put_text (writer, writer->bands[band], "long_name", writer->raster->band_names[band]);
      put_text (writer, writer->bands[band], "grid_mapping", wkt != NULL ? "crs" : NULL);
    }
  check (writer, netcdf.nc_enddef (writer->file));
}

/* From south to north, which is how readers take a grid when they are in doubt. */
static void
put_values (Writer *writer)
{
  const QdKrigingSurface *surface = writer->raster->surface;
  const size_t width = surface->grid.size.width, height = surface->grid.size.height;
  g_autofree double *values = g_new (double, width);

  for (size_t column = 0; column < width; column++)
    values[column] = qd_kriging_grid_get_centre (&surface->grid, column, 0).x;
  check (writer, netcdf.nc_put_var_double (writer->file, writer->axes[1], values));

  for (size_t row = 0; row < height; row++)
    check (writer,
           netcdf.nc_put_var1_double (
               writer->file, writer->axes[0], &row,
               &(double){ qd_kriging_grid_get_centre (&surface->grid, 0, height - 1 - row).y }));
  for (QdQuantity band = 0; band < writer->raster->n_bands; band++)
    for (size_t row = 0; row < height; row++)
      {
        for (size_t column = 0; column < width; column++)
          values[column] = qd_kriging_surface_get (surface, &writer->raster->units, band,
                                                   (height - 1 - row) * width + column);
        check (writer,
               netcdf.nc_put_vara_double (writer->file, writer->bands[band], (size_t[]){ row, 0 },
                                          (size_t[]){ 1, width }, values));
      }
}

static int
encode (const QdKrigingRaster *raster, NC_memio *image)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const gsize band_bytes = qd_kriging_grid_count_cells (&raster->surface->grid) * sizeof (double);
  Writer writer = { raster };

  check (&writer,
         netcdf.nc_create_mem ("grid", band_bytes < G_MAXINT32 ? NC_64BIT_OFFSET : NC_64BIT_DATA,
                               raster->n_bands * band_bytes, &writer.file));
  if (writer.status != NC_NOERR)
    return writer.status;

  define (&writer);
  if (writer.status == NC_NOERR)
    put_values (&writer);
  check (&writer, netcdf.nc_close_memio (writer.file, image));
  return writer.status;
}

gboolean
qd_kriging_write_netcdf (const QdKrigingRaster *raster, const char *path, GError **error)
{
  NC_memio image = { 0 };
  g_autofree gpointer memory = NULL;
  int status;

  if (!qd_netcdf_load (error))
    return FALSE;

  status = encode (raster, &image);
  memory = image.memory;
  if (status != NC_NOERR)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The NetCDF file could not be made: %s."),
                    netcdf.nc_strerror (status));
  return qd_file_write (path, memory, image.size, error);
}

#else

gboolean
qd_kriging_write_netcdf (const QdKrigingRaster *raster, const char *path, GError **error)
{
  return qd_fail (error, QD_ERROR_OUTPUT, _ ("This build of Quadrant cannot write NetCDF."));
}

#endif
