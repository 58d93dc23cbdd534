#include "qd-sidecars.h"

#include "qd-file.h"
#include "qd-geotiff.h"
#include "qd-side-files.h"

#define AUXILIARY ".aux.xml"
#define RPB ".rpb"
#define RPC_TEXT "_rpc.txt"

static const char *
find_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && strchr (dot, '/') == NULL ? dot : path + strlen (path);
}

/* @path with each of the space-separated @endings for its extension, in lower and upper case. */
static GStrv
list_names (const char *path, const char *endings)
{
  g_auto (GStrv) extensions = g_strsplit (endings, " ", -1);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; extensions[i / 2] != NULL; i++)
    {
      g_autofree char *extension =
          (i % 2 ? g_ascii_strup : g_ascii_strdown) (extensions[i / 2], -1);
      g_autofree char *name =
          g_strdup_printf ("%.*s%s", (int) (find_extension (path) - path), path, extension);

      g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}

/* In the order in which GDAL looks: .tfw, .tifw, .wld. */
static GStrv
list_world_files (const char *path)
{
  const char *own = find_extension (path);
  g_autofree char *endings =
      strlen (own) > 2 ? g_strdup_printf (".%c%cw %sw .wld", own[1], own[strlen (own) - 1], own)
                       : g_strdup (".wld");

  return list_names (path, endings);
}

static GStrv
list_rpc_files (const char *path)
{
  return list_names (path, RPB " " RPC_TEXT);
}

/* Reads the first of the @candidates that exists, if any does, and frees them. */
static gboolean
read_first (GStrv candidates, GBytes **bytes, GError **error)
{
  g_auto (GStrv) names = candidates;

  for (guint i = 0; names[i] != NULL; i++)
    if (g_file_test (names[i], G_FILE_TEST_IS_REGULAR))
      {
        if ((*bytes = qd_file_read_even_empty (names[i], error)) == NULL)
          return FALSE;
        if (g_bytes_get_size (*bytes) == 0)
          g_clear_pointer (bytes, g_bytes_unref);
        return TRUE;
      }
  return TRUE;
}

static gboolean
read_auxiliary (QdSidecars *sidecars, const char *path, GError **error)
{
  g_autofree char *name = g_strconcat (path, AUXILIARY, NULL);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GRegex) regex = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (!read_first (g_strdupv ((char *[]){ name, NULL }), &bytes, error))
    return FALSE;
  if (bytes == NULL)
    return TRUE;

  sidecars->auxiliary = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  regex = g_regex_new ("<NoDataValue[^>]*>([^<]*)<", G_REGEX_RAW, 0, NULL);
  for (g_regex_match (regex, sidecars->auxiliary, 0, &match); g_match_info_matches (match);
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
  if (!read_first (list_world_files (path), &sidecars->world, error))
    return FALSE;

  /* Without a world file, a .prj is more likely a shapefile's. */
  if (sidecars->world != NULL
      && !read_first (list_names (path, ".prj"), &sidecars->projection, error))
    return FALSE;

  for (int i = 0; i < 2 && sidecars->rpc == NULL; i++)
    {
      sidecars->rpc_ending = i == 0 ? RPB : RPC_TEXT;
      if (!read_first (list_names (path, sidecars->rpc_ending), &sidecars->rpc, error))
        return FALSE;
    }
  return read_auxiliary (sidecars, path, error);
}

void
qd_sidecars_clear (QdSidecars *sidecars)
{
  g_clear_pointer (&sidecars->world, g_bytes_unref);
  g_clear_pointer (&sidecars->projection, g_bytes_unref);
  g_clear_pointer (&sidecars->rpc, g_bytes_unref);
  g_clear_pointer (&sidecars->auxiliary, g_free);
  g_clear_pointer (&sidecars->no_data, g_free);
}

gboolean
qd_sidecars_have_georeference (const QdSidecars *sidecars)
{
  return sidecars->world != NULL || sidecars->rpc != NULL
         || (sidecars->auxiliary != NULL
             && (strstr (sidecars->auxiliary, "<GeoTransform") != NULL
                 || strstr (sidecars->auxiliary, "<GCPList") != NULL));
}

/* Leaves out what describes the old samples, or is now in the image. NULL if no text is left. */
static GBytes *
revise_auxiliary (const char *text, QdCalibration calibration)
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
  g_autofree char *kept = text != NULL ? g_regex_replace (regex, text, -1, 0, "", 0, NULL) : NULL;

  return kept != NULL && g_regex_match_simple (">\\s*[^<\\s]|<GCP ", kept, G_REGEX_RAW, 0)
             ? g_bytes_new (kept, strlen (kept))
             : NULL;
}

static GBytes *
take_text (char *text)
{
  return text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* What the file's own tags say outranks the sidecars, as in GDAL. */
static void
convert_geotiff_tags (const QdImageWriter *writer, GBytes **world, GBytes **auxiliary)
{
  const QdImageMetadata *metadata = writer->metadata;
  GBytes *from_tags = take_text (qd_geotiff_format_world_file (metadata));

  if (*auxiliary == NULL || qd_geotiff_get_epsg_code (metadata) > 0)
    {
      g_clear_pointer (auxiliary, g_bytes_unref);
      *auxiliary = take_text (qd_geotiff_format_auxiliary (metadata));
    }
  if (from_tags != NULL)
    {
      g_clear_pointer (world, g_bytes_unref);
      *world = from_tags;
    }

  if (qd_tags_are_georeferenced (metadata->tags))
    qd_job_warn (
        writer->job,
        from_tags == NULL ? _ ("Only a TIFF keeps this georeferencing, so this copy has none.")
        : qd_geotiff_get_epsg_code (metadata) == 0
            ? _ (
                "The georeferencing is in a world file beside this copy, without the coordinate system. A TIFF keeps both.")
            : _ ("The georeferencing is in two files beside this copy. Keep them with it."));
}

/* Writes @bytes, unless they are NULL, to a new @output at the first of @candidates. Frees those.
 */
static gboolean
start_copy (GBytes *bytes, GStrv candidates, QdOutput **output, GError **error)
{
  g_auto (GStrv) names = candidates;

  if (bytes == NULL)
    return TRUE;
  if ((*output = qd_output_new (names[0], error)) == NULL)
    return FALSE;
  qd_output_write (*output, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return TRUE;
}

/* Removes the sidecars that @list names, but not one that another raster of the same name
 * has too, as all of them have a .wld. */
static gboolean
remove_stale (const char *path, GStrv (*list) (const char *path), GError **error)
{
  g_auto (GStrv) sidecars = list (path);
  g_auto (GStrv) rasters = list_names (path, ".tif .tiff .png .jpg .jpeg .jp2 .gif .bmp");

  for (guint i = 0; sidecars[i] != NULL; i++)
    {
      gboolean is_shared = FALSE;

      for (guint k = 0; rasters[k] != NULL; k++)
        if (g_ascii_strcasecmp (rasters[k], path) != 0
            && g_file_test (rasters[k], G_FILE_TEST_EXISTS))
          {
            g_auto (GStrv) others = list (rasters[k]);

            is_shared |= g_strv_contains ((const char *const *) others, sidecars[i]);
          }
      if (g_file_test (sidecars[i], G_FILE_TEST_IS_REGULAR) && !is_shared
          && !qd_side_file_remove (sidecars[i], error))
        return FALSE;
    }
  return TRUE;
}

gboolean
qd_sidecars_commit (const QdSidecars *source, const QdImageWriter *writer, GError **error)
{
  const char *path = writer->path;
  const gboolean replaces = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  g_autoptr (GArray) stale = qd_side_files_list (path);
  g_auto (GStrv) shapefiles = list_names (path, ".shp");
  g_autofree char *auxiliary_path = g_strconcat (path, AUXILIARY, NULL);
  g_autoptr (GBytes) world = source->world != NULL ? g_bytes_ref (source->world) : NULL;
  g_autoptr (GBytes) auxiliary =
      revise_auxiliary (source->auxiliary, writer->metadata->calibration);
  GBytes *projection = source->projection;
  g_autoptr (QdOutput) world_output = NULL;
  g_autoptr (QdOutput) projection_output = NULL;
  g_autoptr (QdOutput) rpc_output = NULL;
  g_autoptr (QdOutput) auxiliary_output = NULL;

  if (writer->format->read == NULL || qd_output_is_stream (path))
    {
      if (qd_sidecars_have_georeference (source)
          || (!writer->format->has_geotiff_tags
              && qd_tags_are_georeferenced (writer->metadata->tags)))
        qd_job_warn (
            writer->job,
            _ ("Neither a pipe nor a .raw file can keep the georeferencing, so this copy has none."));
      return qd_output_commit (writer->output, error) && qd_side_files_remove (stale, error);
    }

  if (!writer->format->has_geotiff_tags)
    convert_geotiff_tags (writer, &world, &auxiliary);
  if (projection != NULL && g_file_test (shapefiles[0], G_FILE_TEST_EXISTS))
    {
      qd_job_warn (writer->job,
                   _ ("A shapefile has this name too, so its .prj was left as it is."));
      projection = NULL;
    }

  return start_copy (world, list_world_files (path), &world_output, error)
         && start_copy (projection, list_names (path, ".prj"), &projection_output, error)
         && (source->rpc == NULL
             || start_copy (source->rpc, list_names (path, source->rpc_ending), &rpc_output, error))
         && start_copy (auxiliary, g_strdupv ((char *[]){ auxiliary_path, NULL }),
                        &auxiliary_output, error)
         && qd_output_commit_all ((QdOutput *[]){ writer->output, world_output, projection_output,
                                                  rpc_output, auxiliary_output },
                                  5, error)
         && (!replaces || world != NULL || remove_stale (path, list_world_files, error))
         && (!replaces || source->rpc != NULL || remove_stale (path, list_rpc_files, error))
         && qd_side_files_remove (stale, error);
}
