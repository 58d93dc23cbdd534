/* Tracks are CF trajectories, and beaching is CF points (CF 1.8, chapter 9). */

#include "qd-tracks-files.h"

#include "qd-bands.h"
#include "qd-memory-cap.h"
#include "qd-netcdf-writer.h"

#define PLACE_BYTES (2 * sizeof (double) + 1)

typedef struct
{
  const QdTracks *tracks;
  QdNetcdfWriter *file;
  guint places;    /* the variable of the particles' x. Those of y and the status follow it */
  gsize n_written; /* of each of those three */
} Writer;

static const char *const axes[][3] = { { "lon", "longitude", "degrees_east" },
                                       { "lat", "latitude", "degrees_north" },
                                       { "x", "projection_x_coordinate", "m" },
                                       { "y", "projection_y_coordinate", "m" } };

static guint
define_axis (const Writer *writer, int axis, const guint *shape, guint n)
{
  const char *const *name = axes[axis + 2 * writer->tracks->release->ground->is_flat];

  return qd_netcdf_writer_define (writer->file, name[0], QD_NETCDF_DOUBLE, shape, n,
                                  "standard_name", name[1], "units", name[2], NULL);
}

static void
define_time (const Writer *writer, const guint *shape, guint n)
{
  const QdCalendar calendar = writer->tracks->release->slice->series->metadata->calendar;
  g_autofree char *start = qd_tracks_format_time (writer->tracks, 0),
                  *units = g_strconcat ("seconds", start != NULL ? " since " : NULL, start, NULL);

  qd_netcdf_writer_define (writer->file, "time", QD_NETCDF_DOUBLE, shape, n,
                           start != NULL ? "standard_name" : "long_name", "time", "units", units,
                           "calendar", start != NULL ? qd_calendar_get_name (calendar) : NULL,
                           NULL);
}

static void
append_time (const Writer *writer, double elapsed_s)
{
  qd_netcdf_writer_append (writer->file, copysign (elapsed_s, writer->tracks->params.days) + 0.0);
}

/* The names of the particles' releases if there are any, and then their numbers. */
static void
add_labels (const Writer *writer, const char *variable, guint dimension)
{
  const QdRelease *release = writer->tracks->release;

  if (release->longest_name > 0)
    qd_netcdf_writer_define (
        writer->file, "release", QD_NETCDF_CHAR,
        (guint[]){ dimension, qd_netcdf_writer_add_dimension (writer->file, "name_length",
                                                              release->longest_name) },
        2, "long_name", "name of the release", "_Encoding", "utf-8", NULL);
  for (gsize i = 0; i < release->n_particles; i++)
    {
      const char *name = qd_release_get_name (release, i);

      for (gsize at = 0; at < release->longest_name && qd_tracks_is_saved (writer->tracks, i); at++)
        qd_netcdf_writer_append (writer->file, *name != '\0' ? *name++ : 0);
    }

  qd_netcdf_writer_define (writer->file, variable, QD_NETCDF_INT, &dimension, 1, "long_name",
                           "number of the particle", NULL);
  for (gsize i = 0; i < release->n_particles; i++)
    if (qd_tracks_is_saved (writer->tracks, i))
      qd_netcdf_writer_append (writer->file, i);
}

static void
define_places (Writer *writer, const guint *shape, guint n)
{
  g_autofree char *meanings = g_strjoinv (" ", (GStrv) qd_particle_state_names);

  writer->places = define_axis (writer, 0, shape, n);
  define_axis (writer, 1, shape, n);
  qd_netcdf_writer_define (
      writer->file, "status", QD_NETCDF_BYTE, shape, n, "long_name",
      "state of the particle, which stays where it stopped", "flag_meanings", meanings,
      "coordinates", writer->tracks->release->ground->is_flat ? "time y x" : "time lat lon", NULL);
  qd_netcdf_writer_add_numbers (writer->file, "flag_values", QD_NETCDF_BYTE,
                                (long double[]){ 0, 1, 2, 3 }, QD_N_PARTICLE_STATES);
}

static void
define_tracks (Writer *writer)
{
  const QdTracks *tracks = writer->tracks;
  const guint shape[] = { qd_netcdf_writer_add_dimension (writer->file, "trajectory",
                                                          tracks->cloud->n),
                          qd_netcdf_writer_add_dimension (writer->file, "time", tracks->n_times) };

  qd_netcdf_writer_add_text (writer->file, "featureType", "trajectory");
  add_labels (writer, "trajectory", shape[0]);
  qd_netcdf_writer_add_text (writer->file, "cf_role", "trajectory_id");
  define_time (writer, &shape[1], 1);
  for (gsize time = 0; time < tracks->n_times; time++)
    append_time (writer, qd_tracks_get_elapsed (tracks, time));
  define_places (writer, shape, 2);
}

static void
define_beaching (Writer *writer)
{
  const QdTracks *tracks = writer->tracks;
  const guint dimension = qd_netcdf_writer_add_dimension (
      writer->file, "obs", tracks->cloud->counts[QD_PARTICLE_BEACHED]);

  qd_netcdf_writer_add_text (writer->file, "featureType", "point");
  add_labels (writer, "particle", dimension);
  define_time (writer, &dimension, 1);
  for (gsize i = 0; i < tracks->cloud->n; i++)
    if (qd_tracks_is_saved (tracks, i))
      append_time (writer, qd_tracks_get_age (tracks, i));
  define_places (writer, &dimension, 1);
}

static void
add_density (const Writer *writer)
{
  const QdDensity *density = &writer->tracks->density;
  const QdGround *ground = writer->tracks->release->ground;
  const int x = 2 * ground->is_flat;
  const guint shape[] = {
    qd_netcdf_writer_add_dimension (writer->file, axes[x + 1][0], density->rows),
    qd_netcdf_writer_add_dimension (writer->file, axes[x][0], density->columns)
  };

  define_time (writer, NULL, 0);
  append_time (writer, writer->tracks->total_s);
  define_axis (writer, 0, &shape[1], 1);
  for (gsize column = 0; column < density->columns; column++)
    qd_netcdf_writer_append (writer->file, qd_density_get_place (density, column, 0).longitude);
  define_axis (writer, 1, &shape[0], 1);
  for (gsize row = 0; row < density->rows; row++)
    qd_netcdf_writer_append (writer->file, qd_density_get_place (density, 0, row).latitude);

  qd_netcdf_writer_define (writer->file, "particles", QD_NETCDF_INT, shape, 2, "long_name",
                           "particles afloat in the cell", "units", "1", "coordinates", "time",
                           NULL);
  for (gsize i = 0; i < density->rows * density->columns; i++)
    qd_netcdf_writer_append (writer->file, density->counts[i]);
  qd_netcdf_writer_define (writer->file, "per_km2", QD_NETCDF_FLOAT, shape, 2, "long_name",
                           "density of particles afloat", "units", "km-2", "coordinates", "time",
                           NULL);
  for (gsize i = 0; i < density->rows * density->columns; i++)
    qd_netcdf_writer_append (writer->file,
                             density->counts[i]
                                 / qd_density_get_km2 (density, ground, i / density->columns));
}

/* All the band's x, then its y, then its states. */
static gboolean
encode_band (gpointer data, gsize band, GString *bytes, GError **error)
{
  const QdTracks *tracks = ((const Writer *) data)->tracks;
  QdRange particles;
  g_autofree QdLonLat *places = qd_tracks_read_band (tracks, band, &particles, error);
  gsize n = 0, at = 0;
  char *out;

  for (gsize i = 0; i < particles.count; i++)
    n += qd_tracks_is_saved (tracks, particles.first + i) * tracks->n_times;
  out = g_string_set_size (bytes, n * PLACE_BYTES)->str;
  for (gsize i = 0; places != NULL && i < particles.count; i++)
    if (qd_tracks_is_saved (tracks, particles.first + i))
      for (gsize time = 0; time < tracks->n_times; time++, at++)
        {
          const QdLonLat place = places[i * tracks->n_times + time];

          qd_netcdf_store_double (out + at * sizeof (double), place.longitude);
          qd_netcdf_store_double (out + (n + at) * sizeof (double), place.latitude);
          out[2 * n * sizeof (double) + at] =
              qd_tracks_get_state (tracks, particles.first + i, time);
        }
  return places != NULL;
}

static gboolean
write_band (gpointer data, gsize band, const GString *bytes, GError **error)
{
  Writer *writer = data;
  const gsize n = bytes->len / PLACE_BYTES;

  for (guint i = 0; i < 3; i++)
    if (!qd_netcdf_writer_put (writer->file, writer->places + i, writer->n_written, n,
                               bytes->str + i * n * sizeof (double), error))
      return FALSE;
  writer->n_written += n;
  return TRUE;
}

gboolean
qd_tracks_save_netcdf (const QdTracks *tracks, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdNetcdfWriter) file = qd_netcdf_writer_new ();
  g_autofree char *comment = qd_tracks_describe_plainly (tracks);
  const gboolean is_density = tracks->content == QD_SAVE_DENSITY;
  const gsize appended = is_density ? tracks->density.rows * tracks->density.columns * 8
                                    : tracks->cloud->n * (tracks->release->longest_name + 12);
  const QdBands bands = { tracks->n_bands, qd_job_get_threads (job), qd_job_get_cancellable (job),
                          encode_band, write_band };
  Writer writer = { tracks, file };

  /* What is appended waits in memory that grows by doubling. */
  if (!qd_memory_cap_check (2 * appended, 0, error))
    return FALSE;

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (file, "title", "Drifting particles");
  qd_netcdf_writer_add_text (file, "source", "Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (file, "comment", comment);
  if (is_density)
    add_density (&writer);
  else
    (tracks->content == QD_SAVE_TRACKS ? define_tracks : define_beaching) (&writer);
  return qd_netcdf_writer_open (file, path, error)
         && (is_density || qd_bands_run (&bands, &writer, error))
         && qd_netcdf_writer_commit (file, error);
}
