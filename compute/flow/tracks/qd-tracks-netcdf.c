#include "qd-tracks-netcdf.h"

#include "qd-bands.h"

typedef struct
{
  const QdTracks *tracks;
  QdNetcdfWriter *file;
  guint places; /* the variable of x. Those of y and the status follow it */
} Writer;

QdNetcdfWriter *
qd_tracks_begin_netcdf (const QdTracks *tracks, const char *title, const char *feature_type)
{
  QD_PLAIN_LOCALE_SCOPE;
  QdNetcdfWriter *file = qd_netcdf_writer_new ();
  g_auto (GStrv) notes = qd_tracks_dup_notes (tracks);
  g_autofree char *comment = g_strjoinv (" ", notes);

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.8");
  qd_netcdf_writer_add_text (file, "featureType", feature_type);
  qd_netcdf_writer_add_text (file, "title", title);
  qd_netcdf_writer_add_text (file, "source", "Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (file, "comment", comment);
  return file;
}

guint
qd_tracks_define_time (const QdTracks *tracks,
                       QdNetcdfWriter *file,
                       const guint *dimensions,
                       guint n)
{
  const guint variable =
      qd_netcdf_writer_add_variable (file, "time", QD_NETCDF_DOUBLE, dimensions, n);
  g_autofree char *start = qd_tracks_format_time (tracks, 0),
                  *units = g_strconcat ("seconds", start != NULL ? " since " : NULL, start, NULL);

  qd_netcdf_writer_add_text (file, "long_name", start != NULL ? "time" : "time since the release");
  qd_netcdf_writer_add_text (file, "units", units);
  if (start != NULL)
    {
      qd_netcdf_writer_add_text (file, "standard_name", "time");
      qd_netcdf_writer_add_text (
          file, "calendar",
          qd_calendar_get_name (tracks->release->slice->series->metadata->calendar));
    }
  return variable;
}

guint
qd_tracks_define_axis (const QdTracks *tracks,
                       QdNetcdfWriter *file,
                       int axis,
                       const guint *dimensions,
                       guint n)
{
  static const char *const names[][3] = { { "lon", "longitude", "degrees_east" },
                                          { "lat", "latitude", "degrees_north" },
                                          { "x", "projection_x_coordinate", "m" },
                                          { "y", "projection_y_coordinate", "m" } };
  const char *const *name = names[axis + 2 * tracks->release->ground->is_flat];
  const guint variable =
      qd_netcdf_writer_add_variable (file, name[0], QD_NETCDF_DOUBLE, dimensions, n);

  qd_netcdf_writer_add_text (file, "standard_name", name[1]);
  qd_netcdf_writer_add_text (file, "units", name[2]);
  return variable;
}

gboolean
qd_netcdf_put_doubles (QdNetcdfWriter *file,
                       guint variable,
                       double *values,
                       gsize n,
                       GError **error)
{
  for (gsize i = 0; i < n; i++)
    qd_netcdf_store_double (&values[i], values[i]);
  return qd_netcdf_writer_put (file, variable, 0, n, values, error);
}

static void
name_coordinates (const QdTracks *tracks, QdNetcdfWriter *file)
{
  qd_netcdf_writer_add_text (file, "coordinates",
                             tracks->release->ground->is_flat ? "time y x" : "time lat lon");
}

/* The names of the releases if there are any, and then the particles' numbers. */
static void
define_labels (const QdTracks *tracks, QdNetcdfWriter *file, const char *name, guint dimension)
{
  if (tracks->release->longest_name > 0)
    {
      const guint shape[] = { dimension, qd_netcdf_writer_add_dimension (
                                             file, "name_length", tracks->release->longest_name) };

      qd_netcdf_writer_add_variable (file, "release", QD_NETCDF_CHAR, shape, 2);
      qd_netcdf_writer_add_text (file, "long_name", "name of the release");
      qd_netcdf_writer_add_text (file, "_Encoding", "utf-8");
    }
  qd_netcdf_writer_add_variable (file, name, QD_NETCDF_INT, &dimension, 1);
  qd_netcdf_writer_add_text (file, "long_name", "number of the particle");
}

/* Those are the file's first variables. @particles is NULL for all in order. */
static gboolean
put_labels (const QdTracks *tracks,
            QdNetcdfWriter *file,
            const guint *particles,
            gsize n,
            GError **error)
{
  const gsize length = tracks->release->longest_name;
  g_autofree guint32 *numbers = qd_try_alloc (n, sizeof (guint32) + length, error);

  if (numbers == NULL)
    return FALSE;
  for (gsize i = 0; i < n; i++)
    {
      const guint particle = particles != NULL ? particles[i] : i;
      const char *name = qd_release_get_name (tracks->release, particle);

      numbers[i] = GUINT32_TO_BE (particle);
      if (name != NULL)
        memcpy ((guint8 *) (numbers + n) + i * length, name, strlen (name));
    }
  return (length == 0 || qd_netcdf_writer_put (file, 0, 0, n * length, numbers + n, error))
         && qd_netcdf_writer_put (file, length > 0, 0, n, numbers, error);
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
qd_tracks_save_netcdf (const QdTracks *tracks, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdNetcdfWriter) file =
      qd_tracks_begin_netcdf (tracks, "Tracks of drifting particles", "trajectory");
  const guint shape[] = { qd_netcdf_writer_add_dimension (file, "trajectory", tracks->cloud->n),
                          qd_netcdf_writer_add_dimension (file, "time", tracks->n_times) };
  g_autofree char *meanings = g_strjoinv (" ", (GStrv) qd_particle_state_names);
  g_autofree double *times = g_new (double, tracks->n_times);
  Writer writer = { tracks, file };
  guint time;

  define_labels (tracks, file, "trajectory", shape[0]);
  qd_netcdf_writer_add_text (file, "cf_role", "trajectory_id");
  time = qd_tracks_define_time (tracks, file, &shape[1], 1);
  writer.places = qd_tracks_define_axis (tracks, file, 0, shape, 2);
  qd_tracks_define_axis (tracks, file, 1, shape, 2);
  qd_netcdf_writer_add_variable (file, "status", QD_NETCDF_BYTE, shape, 2);
  qd_netcdf_writer_add_text (file, "long_name",
                             "state of the particle, which stays where it stopped");
  qd_netcdf_writer_add_numbers (file, "flag_values", QD_NETCDF_BYTE, (long double[]){ 0, 1, 2, 3 },
                                QD_N_PARTICLE_STATES);
  qd_netcdf_writer_add_text (file, "flag_meanings", meanings);
  name_coordinates (tracks, file);

  for (gsize i = 0; i < tracks->n_times; i++)
    times[i] = copysign (qd_tracks_get_elapsed (tracks, i), tracks->params.days) + 0.0;
  return qd_netcdf_writer_open (file, path, error)
         && put_labels (tracks, file, NULL, tracks->cloud->n, error)
         && qd_netcdf_put_doubles (file, time, times, tracks->n_times, error)
         && qd_bands_run (&(QdBands){ qd_tracks_count_bands (tracks), qd_job_get_threads (job),
                                      qd_job_get_cancellable (job), encode_band, write_band },
                          &writer, error)
         && qd_netcdf_writer_commit (file, error);
}

gboolean
qd_tracks_save_beaching_netcdf (const QdTracks *tracks, const char *path, GError **error)
{
  const QdCloud *cloud = tracks->cloud;
  const gsize n = cloud->counts[QD_PARTICLE_BEACHED];
  g_autoptr (QdNetcdfWriter) file = qd_tracks_begin_netcdf (tracks, "Beached particles", "point");
  const guint dimension = qd_netcdf_writer_add_dimension (file, "obs", n);
  g_autofree guint *particles = g_new (guint, n);
  g_autofree double *columns = g_new (double, 3 * n);
  guint time;

  define_labels (tracks, file, "particle", dimension);
  name_coordinates (tracks, file);
  time = qd_tracks_define_time (tracks, file, &dimension, 1);
  qd_tracks_define_axis (tracks, file, 0, &dimension, 1);
  qd_tracks_define_axis (tracks, file, 1, &dimension, 1);
  for (gsize particle = 0, i = 0; i < n; particle++)
    if (cloud->states[particle] == QD_PARTICLE_BEACHED)
      {
        const QdLonLat place =
            qd_release_get_coordinates (tracks->release, cloud->places[particle]);

        columns[i] = copysign (qd_tracks_get_age (tracks, particle), tracks->params.days);
        columns[n + i] = place.longitude;
        columns[2 * n + i] = place.latitude;
        particles[i++] = particle;
      }

  if (!qd_netcdf_writer_open (file, path, error)
      || (n > 0 && !put_labels (tracks, file, particles, n, error)))
    return FALSE;
  for (guint i = 0; i < 3 && n > 0; i++)
    if (!qd_netcdf_put_doubles (file, time + i, columns + i * n, n, error))
      return FALSE;
  return qd_netcdf_writer_commit (file, error);
}
