#include "qd-image-sidecars.h"

#include "qd-file.h"
#include "qd-text.h"

/* GeoTIFF 1.1, annex E. */
#define KEY_MODEL 1024
#define KEY_RASTER 1025
#define KEY_GEOGRAPHIC 2048
#define KEY_PROJECTED 3072
#define MODEL_GEOGRAPHIC 2
#define RASTER_POINTS 2
#define USER_DEFINED 32767

static char *
dup_text (GBytes *bytes)
{
  return bytes != NULL ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
                       : NULL;
}

static gboolean
parse_auxiliary (QdSidecars *sidecars, const char *name, GError **error)
{
  g_autofree char *text = dup_text (sidecars->files[QD_SIDECAR_AUXILIARY]);
  g_autoptr (GRegex) regex = g_regex_new ("<NoDataValue[^>]*>([^<]*)<", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  sidecars->has_georeference |=
      strstr (text, "<GeoTransform") != NULL || strstr (text, "<GCPList") != NULL;
  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *value = g_match_info_fetch (match, 1);

      if (sidecars->no_data == NULL)
        sidecars->no_data = g_steal_pointer (&value);
      else if (!g_str_equal (value, sidecars->no_data))
        {
          g_set_error (
              error, QD_ERROR, QD_ERROR_INPUT,
              _ ("The bands have different no-data values, but a copy can have only one."));
          qd_file_prefix_error (error, name);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
qd_sidecars_read (QdSidecars *sidecars, const char *path, GError **error)
{
  GBytes **files = sidecars->files;

  for (QdSidecar kind = 0; kind < QD_N_COPIED_SIDECARS; kind++)
    {
      g_auto (GStrv) names = qd_sidecar_list_names (path, kind);
      g_autoptr (QdInput) input = NULL;
      char **name = names;

      while (*name != NULL && !g_file_test (*name, G_FILE_TEST_IS_REGULAR))
        name++;
      /* Without a world file, a .prj is more likely a shapefile's. */
      if (*name == NULL || (kind == QD_SIDECAR_PROJECTION && files[QD_SIDECAR_WORLD] == NULL)
          || (kind == QD_SIDECAR_RPC && files[QD_SIDECAR_RPB] != NULL))
        continue;

      if ((input = qd_input_open (*name, error)) == NULL
          || (files[kind] = qd_input_read_whole (input, error)) == NULL)
        return FALSE;
      if (g_bytes_get_size (files[kind]) == 0)
        g_clear_pointer (&files[kind], g_bytes_unref);
      else if (kind != QD_SIDECAR_AUXILIARY)
        sidecars->has_georeference = TRUE;
      else if (!parse_auxiliary (sidecars, *name, error))
        return FALSE;
    }
  return TRUE;
}

void
qd_sidecars_clear (QdSidecars *sidecars)
{
  for (QdSidecar kind = 0; kind < QD_N_COPIED_SIDECARS; kind++)
    g_clear_pointer (&sidecars->files[kind], g_bytes_unref);
  g_clear_pointer (&sidecars->no_data, g_free);
  g_clear_pointer (&sidecars->mask, qd_pixels_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdSidecars, qd_sidecars_clear)

/* Takes over @text, which may be NULL. */
static void
set_text (GBytes **file, char *text)
{
  g_clear_pointer (file, g_bytes_unref);
  *file = text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* Drops what describes the old samples or is now in the image, and the file if nothing is left. */
static void
revise_auxiliary (GBytes **file, QdCalibration calibration)
{
  static const char *const stale[] = {
    [QD_CALIBRATION_WHOLE] = "",
    [QD_CALIBRATION_SCALE] = "|Offset",
    [QD_CALIBRATION_NONE] = "|Offset|Scale|UnitType|CategoryNames|GDALRasterAttributeTable",
  };
  g_autofree char *pattern = g_strconcat ("\\s*(<MDI key=\"STATISTICS_[^<]*</MDI>"
                                          "|<Metadata domain=\"IMAGE_STRUCTURE\">.*?</Metadata>"
                                          "|<(Histograms|NoDataValue",
                                          stale[calibration], ")\\b.*?</\\2>)", NULL);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autofree char *text = dup_text (*file);
  char *kept = g_regex_replace (regex, text, -1, 0, "", 0, NULL);

  set_text (file, kept != NULL ? kept : g_steal_pointer (&text));
  if (kept != NULL && !g_regex_match_simple (">\\s*[^<\\s]|<GCP ", kept, G_REGEX_RAW, 0))
    set_text (file, NULL);
}

/* After a header, a GeoTIFF key is four numbers: its name, where its value is, a count and the
 * value. */
static double
get_key (const QdImageMetadata *metadata, int name)
{
  const QdTag *keys = qd_tags_find (metadata->tags, QD_TAG_GEO_KEYS);

  for (gsize i = 4; i + 3 < qd_tag_count (keys); i += 4)
    if (qd_tag_get_number (keys, i, 0) == name && qd_tag_get_number (keys, i + 1, 1) == 0)
      return qd_tag_get_number (keys, i + 3, 0);
  return 0;
}

/* For x and for y: the step across, the step down, and the value at the raster's origin. */
static void
read_transformation (const GArray *tags, double rows[2][3])
{
  const QdTag *matrix = qd_tags_find (tags, QD_TAG_TRANSFORMATION),
              *scale = qd_tags_find (tags, QD_TAG_PIXEL_SCALE),
              *tie = qd_tags_find (tags, QD_TAG_TIE_POINTS);

  for (int axis = 0; axis < 2; axis++)
    {
      const double step = (axis == 0 ? 1 : -1) * qd_tag_get_number (scale, axis, NAN);

      for (int i = 0; i < 3; i++)
        rows[axis][i] = qd_tag_get_number (matrix, 4 * axis + (i < 2 ? i : 3), 0);
      if (matrix != NULL)
        continue;
      rows[axis][axis] = step;
      rows[axis][2] =
          qd_tag_get_number (tie, 3 + axis, NAN) - step * qd_tag_get_number (tie, axis, NAN);
    }
}

/* It gives the centre of the first pixel. NULL unless the tags hold a plain transformation. */
static char *
format_world_file (const QdImageMetadata *metadata)
{
  const double to_centre = get_key (metadata, KEY_RASTER) == RASTER_POINTS ? 0 : 0.5;
  g_autoptr (GString) text = g_string_new (NULL);
  double rows[2][3];

  read_transformation (metadata->tags, rows);
  for (int i = 0; i < 6; i++)
    {
      const double *row = rows[i % 2];
      const double number = row[i / 2] + (i >= 4 ? to_centre * (row[0] + row[1]) : 0);

      if (!isfinite (number))
        return NULL;
      qd_text_append_double (text, number);
      g_string_append_c (text, '\n');
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

/* 0 unless the coordinate system has one. */
static int
get_epsg_code (const QdImageMetadata *metadata)
{
  const double code = get_key (
      metadata, get_key (metadata, KEY_MODEL) == MODEL_GEOGRAPHIC ? KEY_GEOGRAPHIC : KEY_PROJECTED);

  return code > 0 && code < USER_DEFINED ? code : 0;
}

/* GDAL's .aux.xml with that code, and the bands' scales and offsets. NULL without any. */
static char *
format_auxiliary (const QdImageMetadata *metadata)
{
  g_autofree char *items = qd_tags_dup_text (metadata->tags, QD_TAG_GDAL_METADATA);
  g_autoptr (GRegex) regex =
      g_regex_new ("sample=\"([0-3])\" role=\"(scale|offset)\">([^<]*)<", G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const int code = get_epsg_code (metadata);

  if (code > 0)
    g_string_append_printf (text, "  <SRS>EPSG:%d</SRS>\n", code);
  for (int band = 0; items != NULL && band < 4; band++)
    {
      g_autoptr (GString) elements = g_string_new (NULL);
      g_autoptr (GMatchInfo) match = NULL;

      for (g_regex_match (regex, items, 0, &match); g_match_info_matches (match);
           g_match_info_next (match, NULL))
        {
          g_autofree char *sample = g_match_info_fetch (match, 1);
          g_autofree char *element =
              g_match_info_expand_references (match, "<\\u\\2>\\3</\\u\\2>", NULL);

          g_string_append (elements, *sample == '0' + band ? element : "");
        }
      if (elements->len > 0)
        g_string_append_printf (text, "  <PAMRasterBand band=\"%d\">%s</PAMRasterBand>\n", band + 1,
                                elements->str);
    }
  return text->len > 0 ? g_strconcat ("<PAMDataset>\n", text->str, "</PAMDataset>\n", NULL) : NULL;
}

/* What the file's own tags say outranks the sidecars, as in GDAL. */
static void
convert_geotiff_tags (const QdImageWriter *writer, GBytes **files)
{
  const QdImageMetadata *metadata = writer->metadata;
  const gboolean has_code = get_epsg_code (metadata) > 0;
  char *world = format_world_file (metadata);

  if (qd_tags_are_georeferenced (metadata->tags))
    qd_job_warn (
        writer->job,
        world == NULL ? _ ("Only a TIFF keeps this georeferencing, so this copy has none.")
        : has_code
            ? _ ("The georeferencing is in two files beside this copy. Keep them with it.")
            : _ (
                "The georeferencing is in a world file beside this copy, without the coordinate system. A TIFF keeps both."));
  if (world != NULL)
    set_text (&files[QD_SIDECAR_WORLD], world);
  if (files[QD_SIDECAR_AUXILIARY] == NULL || has_code)
    set_text (&files[QD_SIDECAR_AUXILIARY], format_auxiliary (metadata));
}

/* Keeps a file that another raster shares: map.wld belongs to both map.png and map.tif. */
static gboolean
remove_stale (const char *path, QdSidecar kind, GError **error)
{
  g_auto (GStrv) names = qd_sidecar_list_names (path, kind);
  g_auto (GStrv) rasters =
      qd_path_replace_extension (path, ".tif .tiff .png .jpg .jpeg .jp2 .gif .bmp");

  for (char **name = names; *name != NULL; name++)
    {
      gboolean is_stale = g_file_test (*name, G_FILE_TEST_IS_REGULAR);

      for (char **raster = rasters; is_stale && *raster != NULL; raster++)
        {
          g_auto (GStrv) others = qd_sidecar_list_names (*raster, kind);

          is_stale = g_ascii_strcasecmp (*raster, path) == 0
                     || !g_file_test (*raster, G_FILE_TEST_EXISTS)
                     || !g_strv_contains ((const char *const *) others, *name);
        }
      if (is_stale && !qd_sidecar_remove (*name, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
commit_with (GBytes *const *files, const QdImageWriter *writer, GError **error)
{
  QdOutput *outputs[1 + QD_N_COPIED_SIDECARS] = { writer->output };
  gboolean done = TRUE;

  for (QdSidecar kind = 0; kind < QD_N_COPIED_SIDECARS && done; kind++)
    if (files[kind] != NULL)
      {
        g_auto (GStrv) names = qd_sidecar_list_names (writer->path, kind);

        done = (outputs[1 + kind] = qd_output_new (names[0], error)) != NULL;
        if (done)
          qd_output_write (outputs[1 + kind], g_bytes_get_data (files[kind], NULL),
                           g_bytes_get_size (files[kind]));
      }
  done = done && qd_output_commit_all (outputs, G_N_ELEMENTS (outputs), error);
  for (QdSidecar kind = 0; kind < QD_N_COPIED_SIDECARS; kind++)
    g_clear_pointer (&outputs[1 + kind], qd_output_free);
  return done;
}

gboolean
qd_sidecars_commit (const QdImageWriter *writer, GError **error)
{
  const QdSidecars *source = &writer->source->sidecars;
  const char *path = writer->path;
  const gboolean replaces = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  const gboolean keeps_tags = writer->format->has_geotiff_tags;
  g_autoptr (GHashTable) overviews = qd_sidecars_list (path);
  g_auto (GStrv) shapefiles = qd_path_replace_extension (path, ".shp");
  g_auto (QdSidecars) copy = { 0 };
  GBytes **files = copy.files;

  if (writer->format->read == NULL || qd_output_is_stream (path))
    {
      if (source->has_georeference
          || (!keeps_tags && qd_tags_are_georeferenced (writer->metadata->tags)))
        qd_job_warn (
            writer->job,
            _ ("Neither a pipe nor a .raw file can keep the georeferencing, so this copy has none."));
      return qd_output_commit (writer->output, error) && qd_sidecars_remove (overviews, error);
    }

  for (QdSidecar kind = 0; kind < QD_N_COPIED_SIDECARS; kind++)
    files[kind] = source->files[kind] != NULL ? g_bytes_ref (source->files[kind]) : NULL;
  if (files[QD_SIDECAR_AUXILIARY] != NULL)
    revise_auxiliary (&files[QD_SIDECAR_AUXILIARY], writer->metadata->calibration);
  if (!keeps_tags)
    convert_geotiff_tags (writer, files);
  if (files[QD_SIDECAR_PROJECTION] != NULL && g_file_test (shapefiles[0], G_FILE_TEST_EXISTS))
    {
      qd_job_warn (writer->job,
                   _ ("A shapefile has this name too, so its .prj was left as it is."));
      set_text (&files[QD_SIDECAR_PROJECTION], NULL);
    }

  if (!commit_with (files, writer, error)
      || (replaces && files[QD_SIDECAR_WORLD] == NULL
          && !remove_stale (path, QD_SIDECAR_WORLD, error)))
    return FALSE;
  if (replaces && files[QD_SIDECAR_RPB] == NULL && files[QD_SIDECAR_RPC] == NULL
      && !(remove_stale (path, QD_SIDECAR_RPB, error)
           && remove_stale (path, QD_SIDECAR_RPC, error)))
    return FALSE;
  return qd_sidecars_remove (overviews, error);
}
