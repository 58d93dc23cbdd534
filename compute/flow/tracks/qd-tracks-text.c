#include "qd-tracks-files.h"

#include "qd-bands.h"
#include "qd-digits.h"

/* For a row's numbers, date and state. */
#define ROW_ROOM ((gsize) 6 * QD_DIGITS_ROOM)

typedef struct
{
  const QdTracks *tracks;
  gboolean is_geojson, has_features;
  char *start;
  GPtrArray *dates; /* of the saved times */
  QdOutput *output;
} Writer;

/* One particle's coordinates, up to where it stopped. */
typedef struct
{
  gsize particle, n;
  const QdLonLat *places;
  double age_s;
  const char *end, *status;
  const char *name; /* NULL if no release has one */
} Track;

/* With up to eight decimals. Finding the shortest digits would take most of the time. */
static char *
put_fixed (char *out, double value)
{
  const guint64 parts = llrint (fabs (value) * QD_DIGITS_PAST_EIGHT);

  *out = '-';
  out = qd_digits_put_unsigned (out + (value < 0 && parts > 0), parts / QD_DIGITS_PAST_EIGHT);
  *out++ = '.';
  out = qd_digits_put_padded (out, parts % QD_DIGITS_PAST_EIGHT, 8);
  while (out[-1] == '0')
    out--;
  return out - (out[-1] == '.');
}

static char *
put_place (char *out, QdLonLat coordinates)
{
  out = put_fixed (out, coordinates.longitude);
  *out++ = ',';
  return put_fixed (out, coordinates.latitude);
}

static void
append_rows (const Writer *writer, const Track *track, GString *text)
{
  for (gsize i = 0; i < track->n; i++)
    {
      const gboolean is_last = i + 1 == track->n;
      const char *date = is_last ? track->end : writer->dates->pdata[i];
      char *out = qd_digits_put_unsigned (qd_digits_reserve (text, ROW_ROOM), track->particle);

      *out++ = ',';
      out = stpcpy (out, date != NULL ? date : "");
      *out++ = ',';
      out = put_place (out, track->places[i]);
      *out++ = ',';
      out = stpcpy (out, is_last ? track->status : qd_particle_state_names[QD_PARTICLE_AFLOAT]);
      *out++ = ',';
      qd_digits_commit (text,
                        put_fixed (out, is_last ? track->age_s : i * writer->tracks->interval_s));
      if (track->name != NULL)
        qd_text_append_cell (g_string_append_c (text, ','), track->name);
      g_string_append_c (text, '\n');
    }
}

static void
append_place (GString *text, const char *before, QdLonLat place, const char *after)
{
  qd_digits_commit (
      text, stpcpy (put_place (stpcpy (qd_digits_reserve (text, ROW_ROOM), before), place), after));
}

static QdLonLat
within_180 (QdLonLat place)
{
  return (QdLonLat){ qd_longitude_from (place.longitude, -180), place.latitude };
}

/* Returns the type. A line is cut where it crosses 180° (RFC 7946, 3.1.9). */
static const char *
append_coordinates (const Track *track, GString *text)
{
  const gsize start = text->len;
  QdLonLat last = within_180 (track->places[0]);
  gboolean is_cut = FALSE;

  append_place (text, track->n > 1 ? "[[" : "[", last, "]");
  if (track->n == 1)
    return "Point";

  for (gsize i = 1; i < track->n; i++)
    {
      const QdLonLat place = within_180 (track->places[i]);

      if (fabs (place.longitude - last.longitude) > 180)
        {
          const double edge = copysign (180, last.longitude),
                       part =
                           (edge - last.longitude) / (place.longitude + 2 * edge - last.longitude),
                       latitude = last.latitude + part * (place.latitude - last.latitude);

          append_place (text, ",[", (QdLonLat){ edge, latitude }, "]],");
          append_place (text, "[[", (QdLonLat){ -edge, latitude }, "]");
          is_cut = TRUE;
        }
      append_place (text, ",[", last = place, "]");
    }
  if (is_cut)
    g_string_append_c (g_string_insert_c (text, start, '['), ']');
  g_string_append_c (text, ']');
  return is_cut ? "MultiLineString" : "LineString";
}

static void
append_feature (const Writer *writer, const Track *track, GString *text)
{
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *properties = NULL;

  qd_json_add_int (json, "particle", track->particle);
  if (track->name != NULL)
    qd_json_add_string (json, "release", track->name);
  qd_json_add_string (json, "status", track->status);
  qd_json_add_string (json, "start", writer->start);
  qd_json_add_string (json, "end", track->end);
  qd_json_add_double (json, "elapsed_s", track->age_s);
  properties = qd_json_to_text (json, FALSE);

  g_string_append_printf (
      text,
      ",\n{\"type\":\"Feature\",\"properties\":%s,\"geometry\":{\"coordinates\":", properties);
  g_string_append_printf (text, ",\"type\":\"%s\"}}", append_coordinates (track, text));
}

static gboolean
encode_band (gpointer data, gsize band, GString *text, GError **error)
{
  const Writer *writer = data;
  const QdTracks *tracks = writer->tracks;
  QdRange particles;
  g_autofree QdLonLat *all = qd_tracks_read_band (tracks, band, &particles, error);

  for (gsize i = particles.first; all != NULL && i < particles.first + particles.count; i++)
    if (qd_tracks_is_saved (tracks, i))
      {
        const double age_s = qd_tracks_get_age (tracks, i);
        const gsize n = fmin (1 + fmax (ceil (age_s / tracks->interval_s), 1), tracks->n_times);
        const char *name =
            tracks->release->longest_name > 0 ? qd_release_get_name (tracks->release, i) : NULL;
        g_autofree char *end = qd_tracks_format_time (tracks, age_s);
        QdLonLat *places = all + (i - particles.first) * tracks->n_times;

        places[n - 1] = places[tracks->n_times - 1];
        (writer->is_geojson ? append_feature : append_rows) (
            writer,
            &(Track){ i, n, places, age_s, end, qd_particle_state_names[tracks->cloud->states[i]],
                      name },
            text);
      }
  return all != NULL;
}

/* A band is a row of the grid. Only cells that hold particles are written. */
static gboolean
encode_density (gpointer data, gsize row, GString *text, GError **error)
{
  const Writer *writer = data;
  const QdDensity *density = &writer->tracks->density;
  const QdRelease *release = writer->tracks->release;
  const double km2 = qd_density_get_km2 (density, release->ground, row);
  char per_km2[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize column = 0; column < density->columns; column++)
    {
      const guint count = density->counts[row * density->columns + column];
      QdLonLat place = qd_density_get_place (density, column, row);

      if (count == 0)
        continue;
      if (!release->ground->is_flat)
        place.longitude =
            qd_longitude_from (place.longitude, writer->is_geojson ? -180 : release->west);
      append_place (
          text,
          writer->is_geojson
              ? ",\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"Point\",\"coordinates\":["
              : "",
          place, "");
      g_string_append_printf (
          text,
          writer->is_geojson ? "]},\"properties\":{\"particles\":%u,\"per_km2\":%s}}" : ",%u,%s\n",
          count, g_ascii_formatd (per_km2, sizeof per_km2, "%.7g", count / km2));
    }
  return TRUE;
}

/* The very first feature has no comma before it. */
static gboolean
write_band (gpointer data, gsize band, const GString *text, GError **error)
{
  Writer *writer = data;
  const gsize skipped = writer->is_geojson && !writer->has_features && text->len > 0;

  writer->has_features |= text->len > 0;
  qd_output_write (writer->output, text->str + skipped, text->len - skipped);
  return qd_output_check (writer->output, error);
}

/* For GeoJSON, a collection that stops short of its features. */
static char *
make_header (const QdTracks *tracks, gboolean is_geojson)
{
  const char *axes = tracks->release->ground->is_flat ? "x,y" : "lon,lat";
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *description = qd_tracks_describe_plainly (tracks), *text = NULL;

  if (!is_geojson)
    return tracks->content == QD_SAVE_DENSITY
               ? g_strdup_printf ("%s,particles,per_km2\n", axes)
               : g_strdup_printf ("particle,time,%s,status,elapsed_s%s\n", axes,
                                  tracks->release->longest_name > 0 ? ",release" : "");

  qd_json_add_string (json, "type", "FeatureCollection");
  qd_json_add_string (json, "description", description);
  text = qd_json_to_text (json, FALSE);
  return g_strdup_printf ("%.*s,\"features\":[", (int) strlen (text) - 1, text);
}

gboolean
qd_tracks_save_text (const QdTracks *tracks, const char *path, QdJob *job, GError **error)
{
  const gboolean is_density = tracks->content == QD_SAVE_DENSITY,
                 is_geojson = qd_file_has_extension (path, ".geojson");
  const QdBands bands = { is_density ? tracks->density.rows : tracks->n_bands,
                          qd_job_get_threads (job), qd_job_get_cancellable (job),
                          is_density ? encode_density : encode_band, write_band };
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (GPtrArray) dates = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *header = make_header (tracks, is_geojson),
                  *start = qd_tracks_format_time (tracks, 0);

  if (output == NULL)
    return FALSE;

  for (gsize time = 0; time + 1 < tracks->n_times; time++)
    g_ptr_array_add (dates, qd_tracks_format_time (tracks, time * tracks->interval_s));
  qd_output_write (output, header, strlen (header));
  if (!qd_bands_run (&bands, &(Writer){ tracks, is_geojson, FALSE, start, dates, output }, error))
    return FALSE;
  if (is_geojson)
    qd_output_write (output, "]}\n", 3);
  return qd_output_commit (output, error);
}
