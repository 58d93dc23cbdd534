#include "qd-file.h"
#include "qd-flow-file.h"
#include "qd-netcdf-library.h"

#define PACKED_M_PER_S 0.0005

enum
{
  TIME,
  LATITUDE,
  LONGITUDE,
  EAST,
  NORTH,
  SEA,
  N_VARIABLES
};

static const struct
{
  const char *name, *standard_name, *units;
} variables[N_VARIABLES] = {
  [TIME] = { "time", "time", "days since 2030-03-01 00:00:00" },
  [LATITUDE] = { "lat", "latitude", "degrees_north" },
  [LONGITUDE] = { "lon", "longitude", "degrees_east" },
  [EAST] = { "u", "surface_eastward_sea_water_velocity", "m s-1" },
  [NORTH] = { "v", "surface_northward_sea_water_velocity", "m s-1" },
  [SEA] = { "mask", "sea_binary_mask", "1" },
};

static void
put_text (int file, int id, const char *name, const char *text)
{
  netcdf.nc_put_att_text (file, id, name, strlen (text), text);
}

/* Dimensions and variables get the ids of the enum. A failure shows in the status of nc_enddef ()
 * or of the writes. */
static int
define (int file, const QdFlowSynthesis *synthesis)
{
  const size_t lengths[] = { synthesis->days, synthesis->rows, synthesis->columns };
  const int dims[] = { TIME, LATITUDE, LONGITUDE };

  put_text (file, NC_GLOBAL, "Conventions", "CF-1.8");
  put_text (file, NC_GLOBAL, "title", synthesis->title);
  put_text (file, NC_GLOBAL, "source", "synthetic");
  netcdf.nc_set_fill (file, NC_NOFILL, NULL);

  for (int id = 0; id < N_VARIABLES; id++)
    {
      if (id < EAST)
        {
          netcdf.nc_def_dim (file, variables[id].name, lengths[id], NULL);
          netcdf.nc_def_var (file, variables[id].name, NC_DOUBLE, 1, &dims[id], NULL);
        }
      else if (id == SEA)
        netcdf.nc_def_var (file, variables[id].name, NC_BYTE, 2, &dims[LATITUDE], NULL);
      else
        {
          netcdf.nc_def_var (file, variables[id].name, NC_SHORT, G_N_ELEMENTS (dims), dims, NULL);
          netcdf.nc_put_att_short (file, id, "_FillValue", NC_SHORT, 1, &(short){ NC_FILL_SHORT });
          netcdf.nc_put_att_double (file, id, "scale_factor", NC_DOUBLE, 1,
                                    &(double){ PACKED_M_PER_S });
        }
      put_text (file, id, "standard_name", variables[id].standard_name);
      put_text (file, id, "units", variables[id].units);
    }
  return netcdf.nc_enddef (file);
}

static int
put_axis (int file, int id, double first, double last, int count)
{
  g_autofree double *values = g_new (double, count);

  for (int i = 0; i < count; i++)
    values[i] = first + (last - first) * i / (count - 1);
  return netcdf.nc_put_var_double (file, id, values);
}

static int
put_mask (int file, const QdFlowSynthesis *synthesis, const double *values)
{
  g_autofree double *is_sea = g_new (double, synthesis->rows * synthesis->columns);

  for (int i = 0; i < synthesis->rows * synthesis->columns; i++)
    is_sea[i] = !isnan (values[i]);
  return netcdf.nc_put_var_double (file, SEA, is_sea);
}

/* Packs @values in place. */
static int
put_map (int file, int id, const QdFlowSynthesis *synthesis, int day, double *values)
{
  for (int i = 0; i < synthesis->rows * synthesis->columns; i++)
    values[i] = isnan (values[i]) ? NC_FILL_SHORT : rint (values[i] / PACKED_M_PER_S);
  return netcdf.nc_put_vara_double (file, id, (size_t[]){ day, 0, 0 },
                                    (size_t[]){ 1, synthesis->rows, synthesis->columns }, values);
}

static int
put_values (int file, const QdFlowSynthesis *synthesis)
{
  const QdExtent *nodes = &synthesis->nodes;
  g_autofree double *east = g_new (double, synthesis->rows * synthesis->columns);
  g_autofree double *north = g_new (double, synthesis->rows * synthesis->columns);
  int status = put_axis (file, TIME, 0, synthesis->days - 1, synthesis->days);

  if (status == NC_NOERR)
    status = put_axis (file, LATITUDE, nodes->y_min, nodes->y_max, synthesis->rows);
  if (status == NC_NOERR)
    status = put_axis (file, LONGITUDE, nodes->x_min, nodes->x_max, synthesis->columns);

  for (int day = 0; day < synthesis->days && status == NC_NOERR; day++)
    {
      synthesis->fill_day (synthesis->data, day, east, north);
      if (day == 0)
        status = put_mask (file, synthesis, east);
      if (status == NC_NOERR)
        status = put_map (file, EAST, synthesis, day, east);
      if (status == NC_NOERR)
        status = put_map (file, NORTH, synthesis, day, north);
    }
  return status;
}

/* The file is made in memory, so that it can replace an older one in one step. Beyond the size that
 * it is told of, NetCDF reallocates it for every page. */
gboolean
qd_flow_file_write (const char *path, const QdFlowSynthesis *synthesis, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const gsize map_bytes = sizeof (short) * synthesis->rows * synthesis->columns;
  g_autofree gpointer memory = NULL;
  NC_memio image = { 0 };
  int file, status;

  if (!qd_netcdf_load (error))
    return FALSE;

  status = netcdf.nc_create_mem ("currents", NC_64BIT_OFFSET,
                                 2 * map_bytes * synthesis->days + map_bytes / 2, &file);
  if (status == NC_NOERR)
    {
      if ((status = define (file, synthesis)) == NC_NOERR
          && (status = put_values (file, synthesis)) == NC_NOERR)
        status = netcdf.nc_close_memio (file, &image);
      else
        netcdf.nc_abort (file);
    }

  memory = image.memory;
  if (status != NC_NOERR)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The currents cannot be written (%s)."),
                    netcdf.nc_strerror (status));
  return qd_file_write (path, memory, image.size, error);
}
