/* Tracks are CF trajectories, and beaching is CF points (CF 1.8, chapter 9). */

#include "qd-tracks-files.h"

#include "qd-bands.h"
#include "qd-netcdf-writer.h"

typedef struct
{
  const QdTracks *tracks;
  QdNetcdfWriter *file;
  const char *coordinates;
  guint places; /* the variable of the tracks' x. Those of y and the status follow it */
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

/* The names of the releases if there are any, and then the numbers, of all particles or the
 * beached. */
static void
add_labels (const Writer *writer, const char *variable, guint dimension, gboolean are_beached)
{
  const QdRelease *release = writer->tracks->release;
  const QdCloud *cloud = writer->tracks->cloud;

  if (release->longest_name > 0)
    qd_netcdf_writer_define (
        writer->file, "release", QD_NETCDF_CHAR,
        (guint[]){ dimension, qd_netcdf_writer_add_dimension (writer->file, "name_length",
                                                              release->longest_name) },
        2, "long_name", "name of the release", "_Encoding", "utf-8", NULL);
  for (gsize i = 0; i < cloud->n; i++)
    if (!are_beached || cloud->states[i] == QD_PARTICLE_BEACHED)
      for (gsize at = 0, length = strlen (qd_release_get_name (release, i));
           at < release->longest_name; at++)
        qd_netcdf_writer_append (writer->file,
                                 at < length ? qd_release_get_name (release, i)[at] : 0);

  qd_netcdf_writer_define (writer->file, variable, QD_NETCDF_INT, &dimension, 1, "long_name",
                           "number of the particle", NULL);
  for (gsize i = 0; i < cloud->n; i++)
    if (!are_beached || cloud->states[i] == QD_PARTICLE_BEACHED)
      qd_netcdf_writer_append (writer->file, i);
}

static void
define_tracks (Writer *writer)
{
  const QdTracks *tracks = writer->tracks;
  const guint shape[] = { qd_netcdf_writer_add_dimension (writer->file, "trajectory",
                                                          tracks->cloud->n),
                          qd_netcdf_writer_add_dimension (writer->file, "time", tracks->n_times) };
  g_autofree char *meanings = g_strjoinv (" ", (GStrv) qd_particle_state_names);

  qd_netcdf_writer_add_text (writer->file, "featureType", "trajectory");
  add_labels (writer, "trajectory", shape[0], FALSE);
  qd_netcdf_writer_add_text (writer->file, "cf_role", "trajectory_id");
  define_time (writer, &shape[1], 1);
  for (gsize time = 0; time < tracks->n_times; time++)
    append_time (writer, qd_tracks_get_elapsed (tracks, time));
  writer->places = define_axis (writer, 0, shape, 2);
  define_axis (writer, 1, shape, 2);
  qd_netcdf_writer_define (writer->file, "status", QD_NETCDF_BYTE, shape, 2, "long_name",
                           "state of the particle, which stays where it stopped", "flag_meanings",
                           meanings, "coordinates", writer->coordinates, NULL);
  qd_netcdf_writer_add_numbers (writer->file, "flag_values", QD_NETCDF_BYTE,
                                (long double[]){ 0, 1, 2, 3 }, QD_N_PARTICLE_STATES);
}

static void
add_beaching (const Writer *writer)
{
  const QdCloud *cloud = writer->tracks->cloud;
  const guint dimension =
      qd_netcdf_writer_add_dimension (writer->file, "obs", cloud->counts[QD_PARTICLE_BEACHED]);

  qd_netcdf_writer_add_text (writer->file, "featureType", "point");
  add_labels (writer, "particle", dimension, TRUE);
  qd_netcdf_writer_add_text (writer->file, "coordinates", writer->coordinates);
  define_time (writer, &dimension, 1);
  for (gsize i = 0; i < cloud->n; i++)
    if (cloud->states[i] == QD_PARTICLE_BEACHED)
      append_time (writer, qd_tracks_get_age (writer->tracks, i));
  for (int axis = 0; axis < 2; axis++)
    {
      define_axis (writer, axis, &dimension, 1);
      for (gsize i = 0; i < cloud->n; i++)
        {
          const QdLonLat place =
              qd_release_get_coordinates (writer->tracks->release, cloud->places[i]);

          if (cloud->states[i] == QD_PARTICLE_BEACHED)
            qd_netcdf_writer_append (writer->file, axis == 0 ? place.longitude : place.latitude);
        }
    }
}

static void
add_density (const Writer *writer, const QdDensity *density)
{
  const int x = 2 * writer->tracks->release->ground->is_flat;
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
    qd_netcdf_writer_append (writer->file, density->counts[i] / density->km2[i / density->columns]);
}

/* All the band's x, then its y, then its states. */
static gboolean
encode_band (gpointer data, gsize band, GString *bytes, GError **error)
{
  const QdTracks *tracks = ((const Writer *) data)->tracks;
  const QdRange particles = qd_tracks_get_band (tracks, band);
  const gsize n = particles.count * tracks->n_times;
  g_autofree QdLonLat *places =
      qd_tracks_read (tracks, particles, (QdRange){ 0, tracks->n_times }, error);
  char *out = g_string_set_size (bytes, n * (sizeof (QdLonLat) + 1))->str;

  for (gsize i = 0, at = 0; places != NULL && i < particles.count; i++)
    for (gsize time = 0; time < tracks->n_times; time++, at++)
      {
        const QdLonLat place =
            qd_release_get_coordinates (tracks->release, places[time * particles.count + i]);

        qd_netcdf_store_double (out + at * sizeof (double), place.longitude);
        qd_netcdf_store_double (out + (n + at) * sizeof (double), place.latitude);
        out[n * sizeof (QdLonLat) + at] = qd_tracks_get_state (tracks, particles.first + i, time);
      }
  return places != NULL;
}

static gboolean
write_band (gpointer data, gsize band, const GString *bytes, GError **error)
{
  const Writer *writer = data;
  const QdRange particles = qd_tracks_get_band (writer->tracks, band);
  const gsize n_times = writer->tracks->n_times, n = particles.count * n_times;

  for (guint i = 0; i < 3; i++)
    if (!qd_netcdf_writer_put (writer->file, writer->places + i, particles.first * n_times, n,
                               bytes->str + i * n * sizeof (double), error))
      return FALSE;
  return TRUE;
}

gboolean
qd_tracks_save_netcdf (const QdTracksFile *file, GError **error)
{
  g_autoptr (QdNetcdfWriter) netcdf = qd_netcdf_writer_new ();
  g_autofree char *comment = qd_tracks_describe_plainly (file->tracks);
  Writer writer = { file->tracks, netcdf,
                    file->tracks->release->ground->is_flat ? "time y x" : "time lat lon" };
  const QdBands bands = { file->tracks->n_bands, qd_job_get_threads (file->job),
                          qd_job_get_cancellable (file->job), encode_band, write_band };

  qd_netcdf_writer_add_text (netcdf, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (netcdf, "title", "Drifting particles");
  qd_netcdf_writer_add_text (netcdf, "source", "Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (netcdf, "comment", comment);
  if (file->content == QD_SAVE_TRACKS)
    define_tracks (&writer);
  else if (file->content == QD_SAVE_BEACHING)
    add_beaching (&writer);
  else
    add_density (&writer, file->density);
  return qd_netcdf_writer_open (netcdf, file->path, error)
         && (file->content != QD_SAVE_TRACKS || qd_bands_run (&bands, &writer, error))
         && qd_netcdf_writer_commit (netcdf, error);
}
