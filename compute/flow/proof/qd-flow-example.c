/* A made-up western boundary current. It hugs a coast, leaves it at a cape, meanders, and sheds
 * rings: cyclones to the south and anticyclones to the north, as the Gulf Stream does. The currents
 * are the curl of a stream function, so no water appears or vanishes. Lengths are in km, times in
 * days. */

#include "qd-flow-proof.h"

#if QD_HAVE_NETCDF

#include "qd-netcdf-writer.h"

#define TITLE "Synthetic example: a meandering current that sheds eddies along a made-up coast"

#define SEED 2030
#define DAYS 48
#define COLUMNS 201
#define ROWS 105
#define MAX_SCALE 400

#define REGION ((QdExtent){ -48, 29, -23, 42 })
#define WIDTH 2260.0
#define HEIGHT 1445.0
#define CAPE_X 520.0

#define JET_SPEED 1.55 /* m/s */
#define JET_WIDTH 52.0
#define WAVELENGTH 520.0
#define PERIOD 32.0
#define RING_LIFE 130.0
#define N_EDDIES 150

/* Its strength is the stream function at its centre: positive turns clockwise. */
typedef struct
{
  double x, y, radius, strength;
} Eddy;

typedef struct
{
  int columns, rows;
  Eddy eddies[N_EDDIES];
  double *stream;   /* km m/s */
  double *offshore; /* distance from the coast; negative on land */
} Ocean;

static double
ramp (double x, double from, double to)
{
  const double t = CLAMP ((x - from) / (to - from), 0, 1);

  return t * t * (3 - 2 * t);
}

static double
bump (double x, double centre, double width)
{
  return exp (-(x - centre) * (x - centre) / (width * width));
}

static double
coast_y (double x)
{
  const double bays = 26 * sin (x / 47 + 1) + 11 * sin (x / 21) + 34 * sin (x / 113);

  return 380 + 0.62 * x + 300 * ramp (x, CAPE_X, CAPE_X + 330) - 70 * bump (x, CAPE_X, 70)
         + bays * (0.45 + 0.75 * ramp (x, CAPE_X, 900));
}

static double
jet_mean_y (double x)
{
  return 215 + 540 * tanh (x / 720);
}

static double
meander_height (double x)
{
  return 150 * ramp (x, CAPE_X - 100, 1300);
}

static double
jet_y (double x, double day)
{
  const double phase = 2 * G_PI * (x / WAVELENGTH - day / PERIOD);

  return jet_mean_y (x) + meander_height (x) * (sin (phase) + 0.3 * sin (0.55 * phase + day / 9));
}

static void
set_jet (Ocean *ocean, double day)
{
  for (int column = 0; column < ocean->columns; column++)
    {
      const double x = WIDTH * column / (ocean->columns - 1), axis = jet_y (x, day);
      const double width = JET_WIDTH * hypot (1, (jet_y (x + 70, day) - jet_y (x - 70, day)) / 140);
      const double transport = JET_SPEED * JET_WIDTH * (1 - 0.25 * x / WIDTH);

      for (int row = 0; row < ocean->rows; row++)
        ocean->stream[row * ocean->columns + column] =
            2 * transport / (1 + exp (2 * (HEIGHT * row / (ocean->rows - 1) - axis) / width));
    }
}

static void
add_eddy (Ocean *ocean, Eddy eddy)
{
  const double dx = WIDTH / (ocean->columns - 1), dy = HEIGHT / (ocean->rows - 1),
               reach = 3.2 * eddy.radius;
  const int first = MAX ((eddy.x - reach) / dx, 0),
            last = MIN ((eddy.x + reach) / dx, ocean->columns - 1);
  g_autofree double *across = g_new (double, ocean->columns);

  for (int column = first; column <= last; column++)
    across[column] = eddy.strength * bump (column * dx, eddy.x, eddy.radius);

  for (int row = MAX ((eddy.y - reach) / dy, 0);
       row <= MIN ((eddy.y + reach) / dy, ocean->rows - 1); row++)
    {
      const double along = bump (row * dy, eddy.y, eddy.radius);

      for (int column = first; column <= last; column++)
        ocean->stream[row * ocean->columns + column] += along * across[column];
    }
}

/* A ring grows inside each loop of the meander that passes @birth_x, leaves to the @side (1 for
 * north) and drifts west as it fades. */
static void
add_rings (Ocean *ocean, double day, double birth_x, int side)
{
  const double first_birth = PERIOD * (birth_x / WAVELENGTH - side * 0.25);
  const double youngest = day - first_birth - PERIOD * floor ((day - first_birth) / PERIOD);

  for (int i = 0; i < RING_LIFE / PERIOD; i++)
    {
      const double age = youngest + i * PERIOD, variety = sin (day - age);
      const double x = birth_x + 210 * ramp (age, -12, 22) - 50 - 7.5 * MAX (age - 12, 0);
      const double y =
          jet_mean_y (birth_x) + side * (90 + (290 + 50 * variety) * ramp (age, 0, 26) + 0.7 * age);

      add_eddy (ocean, (Eddy){ x, y, 84 + 12 * variety,
                               side * 118 * ramp (age, 0, 12) * (1 - ramp (age, 15, RING_LIFE)) });
    }
}

/* Drifting west, an eddy comes back in from the east while it is out of sight. */
static Eddy
drift (Eddy eddy, double day)
{
  eddy.x = fmod (eddy.x - 2.5 * day + WIDTH + 800, WIDTH + 800) - 400;
  eddy.y += 18 * sin (day / 11 + eddy.radius);
  return eddy;
}

/* Rows from the south, in m/s; NaN on land. */
static void
fill_day (Ocean *ocean, int day, double *east, double *north)
{
  const int columns = ocean->columns, rows = ocean->rows;
  double *stream = ocean->stream;

  set_jet (ocean, day);
  add_rings (ocean, day, 1250, -1);
  add_rings (ocean, day, 1900, 1);
  for (int i = 0; i < N_EDDIES; i++)
    add_eddy (ocean, drift (ocean->eddies[i], day));

  /* The coast is a streamline. */
  for (int i = 0; i < columns * rows; i++)
    stream[i] *= ramp (ocean->offshore[i], -130, 110) * 2 - 1;

  for (int row = 0, i = 0; row < rows; row++)
    for (int column = 0; column < columns; column++, i++)
      {
        const int left = column > 0, right = column + 1 < columns, below = row > 0,
                  above = row + 1 < rows;
        const gboolean is_wet = ocean->offshore[i] > 0;

        east[i] = is_wet ? (stream[i - below * columns] - stream[i + above * columns])
                               / ((below + above) * HEIGHT / (rows - 1))
                         : NAN;
        north[i] = is_wet ? (stream[i + right] - stream[i - left])
                                / ((left + right) * WIDTH / (columns - 1))
                          : NAN;
      }
}

static void
shape_ocean (Ocean *ocean)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (int i = 0; i < N_EDDIES; i++)
    {
      Eddy *eddy = &ocean->eddies[i];

      eddy->x = g_rand_double_range (rand, 0, WIDTH + 800);
      eddy->y = g_rand_double_range (rand, -50, HEIGHT + 50);
      eddy->radius = g_rand_double_range (rand, 45, 115);
      eddy->strength = (i % 2 ? 1 : -1) * eddy->radius * g_rand_double_range (rand, 0.1, 0.3);
    }

  for (int column = 0; column < ocean->columns; column++)
    {
      const double coast = coast_y (WIDTH * column / (ocean->columns - 1));

      for (int row = 0; row < ocean->rows; row++)
        ocean->offshore[row * ocean->columns + column] = coast - HEIGHT * row / (ocean->rows - 1);
    }
}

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

/* Dimensions and variables get the indices of the enum. */
static void
define (QdNetcdfWriter *file, const Ocean *ocean)
{
  const guint lengths[] = { DAYS, ocean->rows, ocean->columns };
  const guint dims[] = { TIME, LATITUDE, LONGITUDE };
  const long double fill = qd_netcdf_type_get_default_fill (QD_NETCDF_SHORT);

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (file, "title", TITLE);
  qd_netcdf_writer_add_text (file, "source", "synthetic");

  for (int id = 0; id < N_VARIABLES; id++)
    {
      const char *name = variables[id].name;

      if (id < EAST)
        {
          qd_netcdf_writer_add_dimension (file, name, lengths[id]);
          qd_netcdf_writer_add_variable (file, name, QD_NETCDF_DOUBLE, &dims[id], 1);
        }
      else if (id == SEA)
        qd_netcdf_writer_add_variable (file, name, QD_NETCDF_BYTE, &dims[LATITUDE], 2);
      else
        {
          qd_netcdf_writer_add_variable (file, name, QD_NETCDF_SHORT, dims, G_N_ELEMENTS (dims));
          qd_netcdf_writer_add_numbers (file, "_FillValue", QD_NETCDF_SHORT, &fill, 1);
          qd_netcdf_writer_add_numbers (file, "scale_factor", QD_NETCDF_DOUBLE,
                                        &(long double){ PACKED_M_PER_S }, 1);
        }
      qd_netcdf_writer_add_text (file, "standard_name", variables[id].standard_name);
      qd_netcdf_writer_add_text (file, "units", variables[id].units);
    }
}

static gboolean
put_axis (QdNetcdfWriter *file, int id, double first, double last, int count, GError **error)
{
  g_autofree double *values = g_new (double, count);

  for (int i = 0; i < count; i++)
    qd_netcdf_store_double (&values[i], first + (last - first) * i / (count - 1));
  return qd_netcdf_writer_put (file, id, 0, count, values, error);
}

static gboolean
put_map (QdNetcdfWriter *file, int id, int day, const double *values, gsize count, GError **error)
{
  const gint16 fill = qd_netcdf_type_get_default_fill (QD_NETCDF_SHORT);
  g_autofree gint16 *packed = g_new (gint16, count);

  for (gsize i = 0; i < count; i++)
    qd_netcdf_store_integer (
        &packed[i], isnan (values[i]) ? fill : lrint (values[i] / PACKED_M_PER_S), sizeof *packed);
  return qd_netcdf_writer_put (file, id, day * count, count, packed, error);
}

static gboolean
put_values (QdNetcdfWriter *file, Ocean *ocean, GError **error)
{
  const gsize count = (gsize) ocean->rows * ocean->columns;
  g_autofree double *east = g_new (double, count), *north = g_new (double, count);
  g_autofree guint8 *sea = g_new (guint8, count);
  gboolean done;

  for (gsize i = 0; i < count; i++)
    sea[i] = ocean->offshore[i] > 0;
  done = put_axis (file, TIME, 0, DAYS - 1, DAYS, error)
         && put_axis (file, LATITUDE, REGION.y_min, REGION.y_max, ocean->rows, error)
         && put_axis (file, LONGITUDE, REGION.x_min, REGION.x_max, ocean->columns, error)
         && qd_netcdf_writer_put (file, SEA, 0, count, sea, error);

  for (int day = 0; day < DAYS && done; day++)
    {
      fill_day (ocean, day, east, north);
      done = put_map (file, EAST, day, east, count, error)
             && put_map (file, NORTH, day, north, count, error);
    }
  return done;
}

GStrv
qd_flow_write_example (const char *folder, int scale, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "synthetic-currents.nc", NULL);
  g_autofree double *stream = NULL, *offshore = NULL;
  g_autoptr (QdNetcdfWriter) file = qd_netcdf_writer_new ();
  Ocean ocean = { COLUMNS * sqrt (scale), ROWS * sqrt (scale) };

  if (scale > MAX_SCALE)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("The flow example can be at most %d times larger."), MAX_SCALE);

  ocean.stream = stream = g_new (double, ocean.columns *ocean.rows);
  ocean.offshore = offshore = g_new (double, ocean.columns *ocean.rows);
  shape_ocean (&ocean);
  define (file, &ocean);
  return qd_netcdf_writer_open (file, path, error) && put_values (file, &ocean, error)
                 && qd_netcdf_writer_commit (file, error)
             ? g_strdupv ((char *[]){ path, NULL })
             : NULL;
}

#else

GStrv
qd_flow_write_example (const char *folder, int scale, GError **error)
{
  return qd_fail_null (
      error, QD_ERROR_INPUT,
      _ ("This build cannot read or write NetCDF. Install netCDF-C (libnetcdf-dev) and build again."));
}

#endif
