#include "qd-density.h"

#include "qd-digits.h"
#include "qd-file.h"
#include "qd-tracks-netcdf.h"
#include "qd-tracks-text.h"

#define MAX_CELLS 2e7

typedef struct
{
  const QdTracks *tracks;
  QdLonLat corner; /* in the south-west, as users give places */
  double cell;
  gsize columns, rows;
  double *counts; /* from that corner */
} Density;

/* At a fractional column and row, without the noise of binary fractions. */
static QdLonLat
get_place (const Density *density, double column, double row)
{
  return (QdLonLat){ rint ((density->corner.longitude + column * density->cell) * 1e9) / 1e9,
                     rint ((density->corner.latitude + row * density->cell) * 1e9) / 1e9 };
}

static double
measure_km2 (const Density *density, gsize row)
{
  const double south = MAX (get_place (density, 0, row).latitude, -90) * QD_RADIANS_PER_DEGREE,
               north = MIN (get_place (density, 0, row + 1).latitude, 90) * QD_RADIANS_PER_DEGREE;
  const QdGround *ground = density->tracks->release->ground;

  return 1e-6 * density->cell
         * (ground->is_flat
                ? density->cell
                : pow (ground->radius_m, 2) * QD_RADIANS_PER_DEGREE * (sin (north) - sin (south)));
}

/* Cells of a round size, on its multiples, with some tens of particles to each. */
static QdExtent
fit_cloud (const QdTracks *tracks, double *cell)
{
  const QdRelease *release = tracks->release;
  QdExtent box = { INFINITY, INFINITY, -INFINITY, -INFINITY };
  QdLonLat low, high;

  qd_extent_add_places (&box, release->particles, release->n_particles, release->middle);
  qd_extent_add_places (&box, tracks->cloud->places, tracks->cloud->n, release->middle);
  low = qd_ground_get_coordinates (release->ground, (QdLonLat){ box.x_min, box.y_min });
  high = qd_ground_get_coordinates (release->ground, (QdLonLat){ box.x_max, box.y_max });
  if (isnan (*cell))
    {
      const double rough = MAX (MAX (high.longitude - low.longitude, high.latitude - low.latitude),
                                1e-3)
                           / CLAMP (sqrt (tracks->cloud->n) / 2, 20, 400),
                   power = pow (10, floor (log10 (rough)));

      *cell = power * (rough >= 5 * power ? 5 : rough >= 2 * power ? 2 : 1);
    }
  return (QdExtent){ *cell * floor (low.longitude / *cell), *cell * floor (low.latitude / *cell),
                     *cell * (floor (high.longitude / *cell) + 1),
                     *cell * (floor (high.latitude / *cell) + 1) };
}

static void
count (Density *density)
{
  const QdCloud *cloud = density->tracks->cloud;
  const QdGround *ground = density->tracks->release->ground;

  for (gsize i = 0; i < cloud->n; i++)
    {
      const QdLonLat place = qd_ground_get_coordinates (ground, cloud->places[i]);
      const double east = place.longitude - density->corner.longitude,
                   column = (ground->is_flat ? east : qd_longitude_from (east, 0)) / density->cell,
                   row = (place.latitude - density->corner.latitude) / density->cell;

      if (cloud->states[i] == QD_PARTICLE_AFLOAT && column >= 0 && column < density->columns
          && row >= 0 && row < density->rows)
        density->counts[(gsize) row * density->columns + (gsize) column]++;
    }
}

static gboolean
save_netcdf (Density *density, const char *path, GError **error)
{
  const QdTracks *tracks = density->tracks;
  const gboolean is_flat = tracks->release->ground->is_flat;
  const gsize n = density->rows * density->columns;
  g_autoptr (QdNetcdfWriter) file =
      qd_tracks_begin_netcdf (tracks, "Density of drifting particles", NULL);
  const guint shape[] = {
    qd_netcdf_writer_add_dimension (file, is_flat ? "y" : "lat", density->rows),
    qd_netcdf_writer_add_dimension (file, is_flat ? "x" : "lon", density->columns)
  };
  g_autofree double *xs = g_new (double, density->columns), *ys = g_new (double, density->rows),
                    *per_km2 = qd_try_alloc (n, sizeof (double), error);
  double time = copysign (tracks->total_s, tracks->params.days);

  if (per_km2 == NULL)
    return FALSE;

  qd_tracks_define_time (tracks, file, NULL, 0);
  qd_tracks_define_axis (tracks, file, 0, &shape[1], 1);
  qd_tracks_define_axis (tracks, file, 1, &shape[0], 1);
  for (int i = 0; i < 2; i++)
    {
      qd_netcdf_writer_add_variable (file, i == 0 ? "particles" : "per_km2", QD_NETCDF_DOUBLE,
                                     shape, 2);
      qd_netcdf_writer_add_text (file, "long_name",
                                 i == 0 ? "particles afloat in the cell"
                                        : "density of particles afloat");
      qd_netcdf_writer_add_text (file, "units", i == 0 ? "1" : "km-2");
      qd_netcdf_writer_add_text (file, "coordinates", "time");
    }

  for (gsize column = 0; column < density->columns; column++)
    xs[column] = get_place (density, column + 0.5, 0).longitude;
  for (gsize row = 0; row < density->rows; row++)
    {
      const double km2 = measure_km2 (density, row);

      ys[row] = get_place (density, 0, row + 0.5).latitude;
      for (gsize i = row * density->columns; i < (row + 1) * density->columns; i++)
        per_km2[i] = density->counts[i] > 0 ? density->counts[i] / km2 : 0;
    }
  return qd_netcdf_writer_open (file, path, error)
         && qd_netcdf_put_doubles (file, 0, &time, 1, error)
         && qd_netcdf_put_doubles (file, 1, xs, density->columns, error)
         && qd_netcdf_put_doubles (file, 2, ys, density->rows, error)
         && qd_netcdf_put_doubles (file, 3, density->counts, n, error)
         && qd_netcdf_put_doubles (file, 4, per_km2, n, error)
         && qd_netcdf_writer_commit (file, error);
}

/* Anticlockwise, and within 180° either way. */
static char *
put_polygon (char *out, const Density *density, gsize column, gsize row)
{
  const double middle = get_place (density, column + 0.5, 0).longitude,
               turn = round ((qd_longitude_from (middle, -180) - middle) / 360) * 360;

  out = stpcpy (out, "},\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[[");
  for (int i = 0; i < 5; i++)
    {
      const QdLonLat place = get_place (density, column + (i == 1 || i == 2) + turn / density->cell,
                                        row + (i == 2 || i == 3));

      out = qd_digits_put_place (
          out, (QdLonLat){ CLAMP (place.longitude, -180, 180), CLAMP (place.latitude, -90, 90) });
      out = stpcpy (out, i < 4 ? "],[" : "]]]}}");
    }
  return out;
}

/* Only the cells that hold particles. */
static gboolean
save_text (const Density *density, const char *path, GError **error)
{
  const QdRelease *release = density->tracks->release;
  const gboolean is_geojson = qd_file_has_extension (path, ".geojson");
  const char *header =
                 release->ground->is_flat ? "x,y,particles,per_km2" : "lon,lat,particles,per_km2",
             *comma = "";
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (GString) text = g_string_new (is_geojson ? NULL : header);

  if (output == NULL)
    return FALSE;
  if (is_geojson)
    qd_tracks_begin_geojson (density->tracks, output);

  for (gsize i = 0; i < density->rows * density->columns; i++)
    if (density->counts[i] > 0)
      {
        const gsize column = i % density->columns, row = i / density->columns;
        const QdLonLat middle = get_place (density, column + 0.5, row + 0.5);
        char *out = qd_digits_reserve (text, (gsize) 20 * QD_DIGITS_ROOM);

        if (is_geojson)
          out = stpcpy (stpcpy (out, comma),
                        "\n{\"type\":\"Feature\",\"properties\":{\"particles\":");
        else
          out = stpcpy (qd_digits_put_place (
                            stpcpy (out, "\n"),
                            qd_release_get_coordinates (
                                release, qd_ground_find_place (release->ground, middle.longitude,
                                                               middle.latitude))),
                        ",");
        out = stpcpy (qd_digits_put_unsigned (out, density->counts[i]),
                      is_geojson ? ",\"per_km2\":" : ",");
        out = qd_digits_put_double (out, density->counts[i] / measure_km2 (density, row));
        qd_digits_commit (text, is_geojson ? put_polygon (out, density, column, row) : out);
        comma = ",";
      }
  g_string_append (text, is_geojson ? "]}\n" : "\n");
  qd_output_write (output, text->str, text->len);
  return qd_output_commit (output, error);
}

gboolean
qd_density_save (const QdTracks *tracks,
                 double cell,
                 const QdExtent *extent,
                 const char *path,
                 GError **error)
{
  const QdExtent fitted = fit_cloud (tracks, &cell),
                 *region = qd_extent_is_set (extent) ? extent : &fitted;
  const double columns = MAX (ceil (qd_extent_width (region) / cell - 1e-6), 1),
               rows = MAX (ceil (qd_extent_height (region) / cell - 1e-6), 1);
  g_autofree double *counts = NULL;
  Density density;

  if (columns * rows > MAX_CELLS)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The density would have %g × %g cells. Choose larger ones."), columns, rows);
  if ((counts = qd_try_alloc (columns * rows, sizeof (double), error)) == NULL)
    return FALSE;

  density = (Density){ tracks, { region->x_min, region->y_min }, cell, columns, rows, counts };
  count (&density);
  return qd_file_has_extension (path, ".nc") ? save_netcdf (&density, path, error)
                                             : save_text (&density, path, error);
}
