/* A grid or a volume as a NetCDF file that follows the CF conventions. Its rows go from south to
 * north, which is how readers take a grid when they are in doubt. */

#include "qd-kriging-formats.h"
#include "qd-netcdf-writer.h"

typedef enum
{
  AXIS_Z,
  AXIS_Y,
  AXIS_X,
  N_AXES,
} Axis;

typedef struct
{
  const QdKrigingRaster *raster;
  QdNetcdfWriter *file;
  Axis first_axis;
  guint lengths[N_AXES], dimensions[N_AXES], axes[N_AXES];
  guint crs, bands[QD_KRIGING_MAX_BANDS];
} Writer;

static const char *
get_wkt (const QdSamples *samples)
{
  return samples->crs != NULL ? samples->crs->wkt : samples->lonlat ? QD_WGS84_WKT : NULL;
}

static void
define_axes (Writer *writer)
{
  static const char *const names[][N_AXES][3] = {
    { { "z" }, { "y", "projection_y_coordinate" }, { "x", "projection_x_coordinate" } },
    { { "z" }, { "lat", "latitude", "degrees_north" }, { "lon", "longitude", "degrees_east" } },
  };
  const QdKrigingSurface *surface = writer->raster->surface;
  const QdCrs *crs = surface->samples->crs;
  const gboolean in_degrees = crs != NULL ? crs->is_lonlat : surface->samples->lonlat;
  const char *unit = crs == NULL ? NULL : g_strcmp0 (crs->unit, "metre") == 0 ? "m" : crs->unit;
  QdNetcdfWriter *file = writer->file;

  for (Axis axis = writer->first_axis; axis < N_AXES; axis++)
    {
      const char *const *name = names[in_degrees][axis];

      writer->dimensions[axis] =
          qd_netcdf_writer_add_dimension (file, name[0], writer->lengths[axis]);
      writer->axes[axis] = qd_netcdf_writer_add_variable (file, name[0], QD_NETCDF_DOUBLE,
                                                          &writer->dimensions[axis], 1);
      qd_netcdf_writer_add_text (file, "standard_name", name[1]);
      qd_netcdf_writer_add_text (file, "units", in_degrees ? name[2] : unit);
      qd_netcdf_writer_add_text (file, "axis", (char[]){ "ZYX"[axis], '\0' });
      qd_netcdf_writer_add_text (file, "positive", axis == AXIS_Z ? "up" : NULL);
    }
}

static void
define (Writer *writer)
{
  const QdKrigingRaster *raster = writer->raster;
  const QdSamples *samples = raster->surface->samples;
  const char *wkt = get_wkt (samples);
  QdNetcdfWriter *file = writer->file;

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (file, "title", raster->title);
  qd_netcdf_writer_add_text (file, "source",
                             raster->surface->simulated != NULL
                                 ? "Simulated by Quadrant " QD_VERSION
                                 : "Kriged by Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (file, "comment", raster->notes);
  qd_netcdf_writer_add_text (file, "variogram_model", raster->model);
  define_axes (writer);
  if (wkt != NULL)
    {
      writer->crs = qd_netcdf_writer_add_variable (file, "crs", QD_NETCDF_INT, NULL, 0);
      qd_netcdf_writer_add_text (file, "grid_mapping_name",
                                 samples->lonlat ? "latitude_longitude" : NULL);
      qd_netcdf_writer_add_text (file, "crs_wkt", wkt);
      qd_netcdf_writer_add_text (file, "spatial_ref", wkt);
    }

  for (guint band = 0; band < MIN (raster->n_bands, QD_KRIGING_MAX_BANDS); band++)
    {
      writer->bands[band] = qd_netcdf_writer_add_variable (
          file, raster->bands[band].name, QD_NETCDF_DOUBLE, writer->dimensions + writer->first_axis,
          N_AXES - writer->first_axis);
      qd_netcdf_writer_add_numbers (file, "_FillValue", QD_NETCDF_DOUBLE, &(long double){ NAN }, 1);
      qd_netcdf_writer_add_text (file, "long_name", raster->bands[band].description);
      qd_netcdf_writer_add_text (file, "units", raster->bands[band].unit);
      qd_netcdf_writer_add_text (file, "grid_mapping", wkt != NULL ? "crs" : NULL);
    }
}

static double
get_centre (const QdKrigingGrid *grid, Axis axis, int i)
{
  if (axis == AXIS_Z)
    return qd_kriging_grid_get_z (grid, i);
  return axis == AXIS_Y ? qd_kriging_grid_get_centre (grid, 0, grid->size.height - 1 - i).y
                        : qd_kriging_grid_get_centre (grid, i, 0).x;
}

static gboolean
put_axes (Writer *writer, GError **error)
{
  for (Axis axis = writer->first_axis; axis < N_AXES; axis++)
    {
      g_autofree double *centres = qd_try_alloc (writer->lengths[axis], sizeof *centres, error);

      if (centres == NULL)
        return FALSE;
      for (guint i = 0; i < writer->lengths[axis]; i++)
        qd_netcdf_store_double (&centres[i], get_centre (&writer->raster->surface->grid, axis, i));
      if (!qd_netcdf_writer_put (writer->file, writer->axes[axis], 0, writer->lengths[axis],
                                 centres, error))
        return FALSE;
    }
  return TRUE;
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
write_strip (gpointer data, guint band, gsize first, const GString *bytes, GError **error)
{
  const Writer *writer = data;

  return qd_netcdf_writer_put (writer->file, writer->bands[band], first,
                               bytes->len / sizeof (double), bytes->str, error);
}

gboolean
qd_kriging_write_netcdf (const QdKrigingRaster *raster,
                         const char *path,
                         QdJob *job,
                         GError **error)
{
  const QdKrigingGrid *grid = &raster->surface->grid;
  g_autoptr (QdNetcdfWriter) file = qd_netcdf_writer_new ();
  Writer writer = { raster,
                    file,
                    grid->depth > 0 ? AXIS_Z : AXIS_Y,
                    { grid->depth, grid->size.height, grid->size.width } };

  define (&writer);
  return qd_netcdf_writer_open (file, path, error) && put_axes (&writer, error)
         && put_crs (&writer, error)
         && qd_kriging_raster_encode (raster, write_strip, &writer, job, error)
         && qd_netcdf_writer_commit (file, error);
}
