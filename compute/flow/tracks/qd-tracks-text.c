#include "qd-tracks-files.h"

#include "qd-bands.h"
#include "qd-digits.h"

#include "qd-text.h"

/* For a row's numbers, date and state. */
#define ROW_ROOM ((gsize) 6 * QD_DIGITS_ROOM)

typedef struct
{
  const QdTracks *tracks;
  const QdDensity *density;
  gboolean is_beaching, is_geojson, has_names;
  GPtrArray *dates; /* of the saved times */
  QdOutput *output;
  gboolean has_features;
} Writer;

/* One particle's places, up to where it stopped. */
typedef struct
{
  gsize particle;
  const char *name;
  const QdLonLat *places; /* all but the last, @stride apart */
  gsize stride, n;
} Track;

static QdLonLat
get_place (const Writer *writer, const Track *track, gsize i)
{
  return qd_release_get_coordinates (
      writer->tracks->release, i + 1 < track->n ? track->places[i * track->stride]
                                                : writer->tracks->cloud->places[track->particle]);
}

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
  const QdTracks *tracks = writer->tracks;
  const double age_s = qd_tracks_get_age (tracks, track->particle);
  g_autofree char *end = qd_tracks_format_time (tracks, age_s);

  for (gsize i = 0; i < track->n; i++)
    {
      const gboolean is_last = i + 1 == track->n;
      const char *date = is_last ? end : writer->dates->pdata[i];
      char *out = qd_digits_put_unsigned (qd_digits_reserve (text, ROW_ROOM), track->particle);

      *out++ = ',';
      out = stpcpy (out, date != NULL ? date : "");
      *out++ = ',';
      out = put_place (out, get_place (writer, track, i));
      *out++ = ',';
      out = stpcpy (out, qd_particle_state_names[is_last ? tracks->cloud->states[track->particle]
                                                         : QD_PARTICLE_AFLOAT]);
      *out++ = ',';
      out = put_fixed (out, is_last ? age_s : qd_tracks_get_elapsed (tracks, i));
      qd_digits_commit (text, out);
      if (writer->has_names)
        qd_text_append_cell (g_string_append_c (text, ','), track->name);
      g_string_append_c (text, '\n');
    }
}

static void
append_position (GString *text, const char *before, QdLonLat place)
{
  char *out = put_place (stpcpy (qd_digits_reserve (text, ROW_ROOM), before), place);

  *out++ = ']';
  qd_digits_commit (text, out);
}

/* GeoJSON keeps within 180° either way. */
static QdLonLat
to_position (QdLonLat place)
{

  return (QdLonLat){ qd_longitude_from (place.longitude, -180), place.latitude };
}

/* A line is cut where it crosses 180° (RFC 7946, 3.1.9). Returns whether it was. */
static gboolean
append_line (const Writer *writer, const Track *track, GString *text)
{
  QdLonLat last = to_position (get_place (writer, track, 0));
  gboolean is_cut = FALSE;

  append_position (text, "[[", last);
  for (gsize i = 1; i < track->n; i++)
    {
      const QdLonLat place = to_position (get_place (writer, track, i));

      if (fabs (place.longitude - last.longitude) > 180)
        {
          const double edge = copysign (180, last.longitude),
                       part =
                           (edge - last.longitude) / (place.longitude + 2 * edge - last.longitude),
                       latitude = last.latitude + part * (place.latitude - last.latitude);

          append_position (text, ",[", (QdLonLat){ edge, latitude });
          append_position (text, "],[[", (QdLonLat){ -edge, latitude });
          is_cut = TRUE;
        }
      append_position (text, ",[", last = place);
    }
  g_string_append_c (text, ']');
  return is_cut;
}

static void
append_feature (const Writer *writer, const Track *track, GString *text)
{
  const QdTracks *tracks = writer->tracks;
  const double age_s = qd_tracks_get_age (tracks, track->particle);
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *end = qd_tracks_format_time (tracks, age_s), *properties = NULL;
  const char *type = writer->is_beaching ? "Point" : "LineString";
  gsize start;

  qd_json_add_int (json, "particle", track->particle);
  if (writer->has_names)
    qd_json_add_string (json, "release", track->name);
  qd_json_add_string (json, "status",
                      qd_particle_state_names[tracks->cloud->states[track->particle]]);
  qd_json_add_string (json, "start", writer->dates->pdata[0]);
  qd_json_add_string (json, "end", end);
  qd_json_add_double (json, "elapsed_s", age_s);
  properties = qd_json_to_text (json, FALSE);

  g_string_append_printf (
      text,
      ",\n{\"type\":\"Feature\",\"properties\":%s,\"geometry\":{\"coordinates\":", properties);
  start = text->len;
  if (writer->is_beaching)
    append_position (text, "[", to_position (get_place (writer, track, 0)));
  else if (append_line (writer, track, text))
    {
      g_string_append_c (g_string_insert_c (text, start, '['), ']');
      type = "MultiLineString";
    }
  g_string_append_printf (text, ",\"type\":\"%s\"}}", type);
}

static gboolean
encode_band (gpointer data, gsize band, GString *text, GError **error)
{
  const Writer *writer = data;
  const QdTracks *tracks = writer->tracks;
  const QdRange particles = qd_tracks_get_band (tracks, band);
  g_autofree QdLonLat *places = NULL;

  if (!writer->is_beaching
      && (places = qd_tracks_read (tracks, particles, (QdRange){ 0, tracks->n_times }, error))
             == NULL)
    return FALSE;

  for (gsize i = 0; i < particles.count; i++)
    {
      const gsize particle = particles.first + i;
      Track track = { particle, qd_release_get_name (tracks->release, particle), .n = 1 };

      if (places != NULL)
        {
          track.places = places + i;
          track.stride = particles.count;
          track.n += CLAMP (ceil (qd_tracks_get_age (tracks, particle) / tracks->interval_s), 1,
                            tracks->n_times - 1);
        }
      if (places != NULL || tracks->cloud->states[particle] == QD_PARTICLE_BEACHED)
        (writer->is_geojson ? append_feature : append_rows) (writer, &track, text);
    }
  return TRUE;
}

/* A band is a row of the grid. Only cells that hold particles are written. */
static gboolean
encode_density (gpointer data, gsize row, GString *text, GError **error)
{
  const Writer *writer = data;
  const QdRelease *release = writer->tracks->release;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize column = 0; column < writer->density->columns; column++)
    {
      const guint count = writer->density->counts[row * writer->density->columns + column];
      const QdLonLat place = qd_density_get_place (writer->density, column, row);
      const QdLonLat given = qd_release_get_coordinates (
          release, qd_ground_find_place (release->ground, place.longitude, place.latitude));

      if (count == 0)
        continue;
      if (writer->is_geojson)
        append_position (
            text, ",\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"Point\",\"coordinates\":[",
            to_position (place));
      else
        qd_digits_commit (text, put_place (qd_digits_reserve (text, ROW_ROOM), given));
      g_string_append_printf (
          text, writer->is_geojson ? "},\"properties\":{\"particles\":%u,\"per_km2\":" : ",%u,",
          count);
      g_string_append (
          text, g_ascii_formatd (digits, sizeof digits, "%.7g", count / writer->density->km2[row]));
      g_string_append (text, writer->is_geojson ? "}}" : "\n");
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
make_header (const Writer *writer)
{
  const char *axes = writer->tracks->release->ground->is_flat ? "x,y" : "lon,lat";
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *description = qd_tracks_describe_plainly (writer->tracks), *text = NULL;

  if (!writer->is_geojson)
    return writer->density != NULL ? g_strdup_printf ("%s,particles,per_km2\n", axes)
                                   : g_strdup_printf ("particle,time,%s,status,elapsed_s%s\n", axes,
                                                      writer->has_names ? ",release" : "");

  qd_json_add_string (json, "type", "FeatureCollection");
  qd_json_add_string (json, "description", description);
  text = qd_json_to_text (json, FALSE);
  return g_strdup_printf ("%.*s,\"features\":[", (int) strlen (text) - 1, text);
}

gboolean
qd_tracks_save_text (const QdTracksFile *file, GError **error)
{
  const QdTracks *tracks = file->tracks;
  g_autoptr (QdOutput) output = qd_output_new (file->path, error);
  g_autoptr (GPtrArray) dates = g_ptr_array_new_with_free_func (g_free);
  Writer writer = { tracks,
                    file->density,
                    file->content == QD_SAVE_BEACHING,
                    qd_file_has_extension (file->path, ".geojson"),
                    tracks->release->longest_name > 0,
                    dates,
                    output };
  const QdBands bands = { file->density != NULL ? file->density->rows : tracks->n_bands,
                          qd_job_get_threads (file->job), qd_job_get_cancellable (file->job),
                          file->density != NULL ? encode_density : encode_band, write_band };
  g_autofree char *header = make_header (&writer);

  if (output == NULL)
    return FALSE;

  for (gsize time = 0; time < tracks->n_times; time++)
    g_ptr_array_add (dates, qd_tracks_format_time (tracks, qd_tracks_get_elapsed (tracks, time)));
  qd_output_write (output, header, strlen (header));
  if (!qd_bands_run (&bands, &writer, error))
    return FALSE;
  if (writer.is_geojson)
    qd_output_write (output, "]}\n", 3);
  return qd_output_commit (output, error);
}
