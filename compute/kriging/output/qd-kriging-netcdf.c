/* A grid as a NetCDF file that follows the CF conventions. Its rows go from south to north, which
 * is how readers take a grid when they are in doubt. */

#include "qd-bands.h"
#include "qd-kriging-raster.h"
#include "qd-memory-cap.h"
#include "qd-netcdf-writer.h"

/* A strip is the rows of one variable that a thread encodes at once. */
#define STRIP_BYTES (500 << 10)

typedef struct
{
  const QdKrigingRaster *raster;
  QdNetcdfWriter *file;
  guint dimensions[2], axes[2]; /* y, then x */
  guint crs, bands[QD_KRIGING_MAX_BANDS];
  gsize strip_rows, n_strips; /* of each band */
} Writer;

static const char *
get_wkt (const QdSamples *samples)
{
  return samples->crs != NULL ? samples->crs->wkt : samples->lonlat ? QD_WGS84_WKT : NULL;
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
  QdNetcdfWriter *file = writer->file;

  for (int axis = 0; axis < 2; axis++)
    {
      const char *const *name = names[in_degrees][axis];

      writer->dimensions[axis] = qd_netcdf_writer_add_dimension (
          file, name[0], axis == 0 ? surface->grid.size.height : surface->grid.size.width);
      writer->axes[axis] = qd_netcdf_writer_add_variable (file, name[0], QD_NETCDF_DOUBLE,
                                                          &writer->dimensions[axis], 1);
      qd_netcdf_writer_add_text (file, "standard_name", name[1]);
      qd_netcdf_writer_add_text (file, "units", in_degrees ? name[2] : unit);
      qd_netcdf_writer_add_text (file, "axis", axis == 0 ? "Y" : "X");
    }
}

static void
define (Writer *writer)
{
  static const char *const names[QD_KRIGING_MAX_BANDS] = { "prediction", "variance", "exceedance" };
  const QdSamples *samples = writer->raster->surface->samples;
  const char *wkt = get_wkt (samples);
  QdNetcdfWriter *file = writer->file;

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (file, "source", "Kriged by Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (file, "comment", writer->raster->notes);
  define_axes (writer);
  if (wkt != NULL)
    {
      writer->crs = qd_netcdf_writer_add_variable (file, "crs", QD_NETCDF_INT, NULL, 0);
      qd_netcdf_writer_add_text (file, "grid_mapping_name",
                                 samples->lonlat ? "latitude_longitude" : NULL);
      qd_netcdf_writer_add_text (file, "crs_wkt", wkt);
      qd_netcdf_writer_add_text (file, "spatial_ref", wkt);
    }

  for (QdQuantity band = 0; band < MIN (writer->raster->n_bands, QD_KRIGING_MAX_BANDS); band++)
    {
      writer->bands[band] = qd_netcdf_writer_add_variable (file, names[band], QD_NETCDF_DOUBLE,
                                                           writer->dimensions, 2);
      qd_netcdf_writer_add_numbers (file, "_FillValue", QD_NETCDF_DOUBLE, &(long double){ NAN }, 1);
      qd_netcdf_writer_add_text (file, "long_name", writer->raster->band_names[band]);
      qd_netcdf_writer_add_text (file, "grid_mapping", wkt != NULL ? "crs" : NULL);
    }
}

static gboolean
put_axes (Writer *writer, GError **error)
{
  const QdKrigingGrid *grid = &writer->raster->surface->grid;
  const int width = grid->size.width, height = grid->size.height;
  g_autofree double *values = qd_try_alloc (height + width, sizeof *values, error);

  if (values == NULL)
    return FALSE;
  for (int row = 0; row < height; row++)
    qd_netcdf_store_double (&values[row], qd_kriging_grid_get_centre (grid, 0, height - 1 - row).y);
  for (int column = 0; column < width; column++)
    qd_netcdf_store_double (&values[height + column],
                            qd_kriging_grid_get_centre (grid, column, 0).x);
  return qd_netcdf_writer_put (writer->file, writer->axes[0], 0, height, values, error)
         && qd_netcdf_writer_put (writer->file, writer->axes[1], 0, width, values + height, error);
}

/* That variable only bears attributes, so its value is a missing one. */
static gboolean
put_crs (Writer *writer, GError **error)
{
  gint32 value;

  qd_netcdf_store (&value, qd_netcdf_type_get_default_fill (QD_NETCDF_INT), QD_NETCDF_INT);
  return get_wkt (writer->raster->surface->samples) == NULL
         || qd_netcdf_writer_put (writer->file, writer->crs, 0, 1, &value, error);
}

static gboolean
encode_strip (gpointer data, gsize strip, GString *bytes, GError **error)
{
  const Writer *writer = data;
  const QdKrigingSurface surface = *writer->raster->surface;
  const QdKrigingUnits units = writer->raster->units;
  const QdQuantity band = strip / writer->n_strips;
  const gsize width = surface.grid.size.width, height = surface.grid.size.height;
  const gsize first = strip % writer->n_strips * writer->strip_rows,
              n_rows = MIN (writer->strip_rows, height - first);
  char *out = g_string_set_size (bytes, n_rows * width * sizeof (double))->str;

  for (gsize row = first; row < first + n_rows; row++)
    for (gsize column = 0; column < width; column++, out += sizeof (double))
      qd_netcdf_store_double (out, qd_kriging_surface_get (&surface, &units, band,
                                                           (height - 1 - row) * width + column));
  return TRUE;
}

static gboolean
write_strip (gpointer data, gsize strip, const GString *bytes, GError **error)
{
  const Writer *writer = data;
  const gsize first_row = strip % writer->n_strips * writer->strip_rows;

  return qd_netcdf_writer_put (writer->file, writer->bands[strip / writer->n_strips],
                               first_row * writer->raster->surface->grid.size.width,
                               bytes->len / sizeof (double), bytes->str, error);
}

gboolean
qd_kriging_write_netcdf (const QdKrigingRaster *raster,
                         const char *path,
                         QdJob *job,
                         GError **error)
{
  const QdSize size = raster->surface->grid.size;
  const gsize row_bytes = size.width * sizeof (double),
              strip_rows = CLAMP (STRIP_BYTES / row_bytes, 1, (gsize) size.height);
  g_autoptr (QdNetcdfWriter) file = qd_netcdf_writer_new ();
  Writer writer = { raster, file, .strip_rows = strip_rows,
                    .n_strips = qd_div_up (size.height, strip_rows) };
  const QdBands strips = { raster->n_bands * writer.n_strips, qd_job_get_threads (job),
                           qd_job_get_cancellable (job), encode_strip, write_strip };

  define (&writer);
  return qd_netcdf_writer_open (file, path, error) && put_axes (&writer, error)
         && put_crs (&writer, error)
         && qd_memory_cap_check (2 * strip_rows * row_bytes * strips.threads, 0, error)
         && qd_bands_run (&strips, &writer, error) && qd_netcdf_writer_commit (file, error);
}
