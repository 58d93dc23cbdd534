#include "qd-sidecars.h"

#include "qd-file.h"
#include "qd-geotiff.h"
#include "qd-side-files.h"

static const char *
find_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && strchr (dot, '/') == NULL ? dot : path + strlen (path);
}

/* @path with each of the space-separated @endings for its extension, in lower and upper case. */
static GStrv
replace_extension (const char *path, const char *endings)
{
  const int stem = find_extension (path) - path;
  g_auto (GStrv) list = g_strsplit (endings, " ", -1);
  GStrv names = g_new0 (char *, 2 * g_strv_length (list) + 1);

  for (guint i = 0; list[i / 2] != NULL; i++)
    {
      g_autofree char *ending = (i % 2 ? g_ascii_strup : g_ascii_strdown) (list[i / 2], -1);

      names[i] = g_strdup_printf ("%.*s%s", stem, path, ending);
    }
  return names;
}

/* In the order in which GDAL looks. For a world file that is .tfw, .tifw, .wld. */
static GStrv
list_names (const char *path, QdSidecar kind)
{
  static const char *const endings[] = { ".wld", ".prj", ".rpb", "_rpc.txt" };
  const char *own = find_extension (path);
  g_autofree char *worlds =
      kind == QD_SIDECAR_WORLD && strlen (own) > 2
          ? g_strdup_printf (".%c%cw %sw .wld", own[1], own[strlen (own) - 1], own)
          : NULL;

  if (kind == QD_SIDECAR_AUXILIARY)
    return g_memdup2 ((char *[]){ g_strconcat (path, ".aux.xml", NULL), NULL },
                      2 * sizeof (char *));
  return replace_extension (path, worlds != NULL ? worlds : endings[kind]);
}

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

  for (QdSidecar kind = 0; kind < QD_N_SIDECARS; kind++)
    {
      g_auto (GStrv) names = list_names (path, kind);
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
  for (QdSidecar kind = 0; kind < QD_N_SIDECARS; kind++)
    g_clear_pointer (&sidecars->files[kind], g_bytes_unref);
  g_clear_pointer (&sidecars->no_data, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdSidecars, qd_sidecars_clear)

/* Takes over @text, which may be NULL. */
static void
set_text (GBytes **file, char *text)
{
  g_clear_pointer (file, g_bytes_unref);
  *file = text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* Leaves out what describes the old samples, or is now in the image; and the file, if that is all.
 */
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

/* What the file's own tags say outranks the sidecars, as in GDAL. */
static void
convert_geotiff_tags (const QdImageWriter *writer, GBytes **files)
{
  const QdImageMetadata *metadata = writer->metadata;
  const gboolean has_code = qd_geotiff_get_epsg_code (metadata) > 0;
  char *world = qd_geotiff_format_world_file (metadata);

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
    set_text (&files[QD_SIDECAR_AUXILIARY], qd_geotiff_format_auxiliary (metadata));
}

/* Not one that another raster of the same name has too, as all of them have a .wld. */
static gboolean
remove_stale (const char *path, QdSidecar kind, GError **error)
{
  g_auto (GStrv) names = list_names (path, kind);
  g_auto (GStrv) rasters = replace_extension (path, ".tif .tiff .png .jpg .jpeg .jp2 .gif .bmp");

  for (char **name = names; *name != NULL; name++)
    {
      gboolean is_stale = g_file_test (*name, G_FILE_TEST_IS_REGULAR);

      for (char **raster = rasters; is_stale && *raster != NULL; raster++)
        {
          g_auto (GStrv) others = list_names (*raster, kind);

          is_stale = g_ascii_strcasecmp (*raster, path) == 0
                     || !g_file_test (*raster, G_FILE_TEST_EXISTS)
                     || !g_strv_contains ((const char *const *) others, *name);
        }
      if (is_stale && !qd_side_file_remove (*name, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
commit_with (GBytes *const *files, const QdImageWriter *writer, GError **error)
{
  QdOutput *outputs[1 + QD_N_SIDECARS] = { writer->output };
  gboolean done = TRUE;

  for (QdSidecar kind = 0; kind < QD_N_SIDECARS && done; kind++)
    if (files[kind] != NULL)
      {
        g_auto (GStrv) names = list_names (writer->path, kind);

        done = (outputs[1 + kind] = qd_output_new (names[0], error)) != NULL;
        if (done)
          qd_output_write (outputs[1 + kind], g_bytes_get_data (files[kind], NULL),
                           g_bytes_get_size (files[kind]));
      }
  done = done && qd_output_commit_all (outputs, G_N_ELEMENTS (outputs), error);
  for (QdSidecar kind = 0; kind < QD_N_SIDECARS; kind++)
    g_clear_pointer (&outputs[1 + kind], qd_output_free);
  return done;
}

gboolean
qd_sidecars_commit (const QdSidecars *source, const QdImageWriter *writer, GError **error)
{
  const char *path = writer->path;
  const gboolean replaces = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  const gboolean keeps_tags = writer->format->has_geotiff_tags;
  g_autoptr (GHashTable) overviews = qd_side_files_list (path);
  g_auto (GStrv) shapefiles = replace_extension (path, ".shp");
  g_auto (QdSidecars) copy = { 0 };
  GBytes **files = copy.files;

  if (writer->format->read == NULL || qd_output_is_stream (path))
    {
      if (source->has_georeference
          || (!keeps_tags && qd_tags_are_georeferenced (writer->metadata->tags)))
        qd_job_warn (
            writer->job,
            _ ("Neither a pipe nor a .raw file can keep the georeferencing, so this copy has none."));
      return qd_output_commit (writer->output, error) && qd_side_files_remove (overviews, error);
    }

  for (QdSidecar kind = 0; kind < QD_N_SIDECARS; kind++)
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
  return qd_side_files_remove (overviews, error);
}
