#include "qd-sidecars.h"

#include "qd-geotiff.h"
#include "qd-in-use.h"

#include <errno.h>
#include <glib/gstdio.h>

#define AUXILIARY ".aux.xml"

/* Of the two forms of a satellite scene's rational polynomial coefficients. */
static const char *const rpc_endings[] = { ".rpb", "_rpc.txt", NULL };

struct _QdCompanions
{
  GBytes *world, *projection;
  GBytes *rpc;
  const char *rpc_ending;
  char *auxiliary;
  char *no_data; /* the auxiliary file's */
  QdPixels *mask;
};

void
qd_companions_free (QdCompanions *companions)
{
  g_clear_pointer (&companions->world, g_bytes_unref);
  g_clear_pointer (&companions->projection, g_bytes_unref);
  g_clear_pointer (&companions->rpc, g_bytes_unref);
  g_clear_pointer (&companions->mask, qd_pixels_unref);
  g_free (companions->auxiliary);
  g_free (companions->no_data);
  g_free (companions);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCompanions, qd_companions_free)

static const char *
find_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && strchr (dot, '/') == NULL ? dot : path + strlen (path);
}

/* @path with each of @extensions in place of its own, in both cases. */
static GStrv
list_names (const char *path, const char *const *extensions)
{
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
  const gboolean has_own = strlen (own) > 2;
  g_autofree char *brief =
      has_own ? g_strdup_printf (".%c%cw", own[1], own[strlen (own) - 1]) : NULL;
  g_autofree char *full = g_strconcat (own, "w", NULL);

  return list_names (path, (const char *[]){ brief, full, ".wld", NULL } + (has_own ? 0 : 2));
}

/* Leaves @bytes NULL if there is none of the @names. */
static gboolean
read_first (const char *const *names, GBytes **bytes, GError **error)
{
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
read_auxiliary (QdCompanions *companions, const char *path, GError **error)
{
  g_autofree char *name = g_strconcat (path, AUXILIARY, NULL);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GRegex) regex = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (!read_first ((const char *[]){ name, NULL }, &bytes, error))
    return FALSE;
  if (bytes == NULL)
    return TRUE;

  companions->auxiliary = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  regex = g_regex_new ("<NoDataValue[^>]*>([^<]*)<", G_REGEX_RAW, 0, NULL);
  for (g_regex_match (regex, companions->auxiliary, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *value = g_match_info_fetch (match, 1);

      if (companions->no_data == NULL)
        companions->no_data = g_steal_pointer (&value);
      else if (!g_str_equal (value, companions->no_data))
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

static gboolean
read_rpc (QdCompanions *companions, const char *path, GError **error)
{
  for (guint i = 0; rpc_endings[i] != NULL && companions->rpc == NULL; i++)
    {
      g_auto (GStrv) names = list_names (path, (const char *[]){ rpc_endings[i], NULL });

      companions->rpc_ending = rpc_endings[i];
      if (!read_first ((const char *const *) names, &companions->rpc, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_mask (QdCompanions *companions, const char *path, QdJob *job, GError **error)
{
  g_autofree char *name = g_strconcat (path, ".msk", NULL);
  g_autoptr (QdStack) stack = NULL;

  if (!g_file_test (name, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  stack = qd_stack_open (name, (QdReadOptions){ QD_PALETTE_VALUES }, job, error);
  return stack != NULL && (companions->mask = qd_stack_read (stack, 0, job, error)) != NULL;
}

QdCompanions *
qd_companions_read (const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdCompanions) companions = g_new0 (QdCompanions, 1);
  g_auto (GStrv) worlds = list_world_files (path);
  g_auto (GStrv) projections = list_names (path, (const char *[]){ ".prj", NULL });

  /* Without a world file, a .prj is more likely a shapefile's. */
  if (!g_str_equal (path, "-")
      && !(read_first ((const char *const *) worlds, &companions->world, error)
           && (companions->world == NULL
               || read_first ((const char *const *) projections, &companions->projection, error))
           && read_rpc (companions, path, error) && read_auxiliary (companions, path, error)
           && read_mask (companions, path, job, error)))
    return NULL;
  return g_steal_pointer (&companions);
}

gboolean
qd_companions_give_place (const QdCompanions *companions)
{
  return companions->world != NULL || companions->rpc != NULL
         || (companions->auxiliary != NULL
             && (strstr (companions->auxiliary, "<GeoTransform") != NULL
                 || strstr (companions->auxiliary, "<GCPList") != NULL));
}

gboolean
qd_companions_apply (const QdCompanions *companions, QdPixels *pixels, GError **error)
{
  const QdPixels *mask = companions->mask;

  if (companions->no_data != NULL)
    qd_image_metadata_set_no_data (qd_pixels_edit_metadata (pixels),
                                   qd_no_data_parse (companions->no_data, pixels->type));
  if (mask == NULL || pixels->mask != NULL)
    return TRUE;

  if (mask->width != pixels->width || mask->height != pixels->height || mask->channels != 1
      || mask->type != QD_DATA_U8)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The .msk file beside it is not one 8-bit mask of the image’s %d × %d pixels."),
        pixels->width, pixels->height);
  pixels->mask = qd_pixels_ref (companions->mask);
  return TRUE;
}

/* Without what tells of the old samples, or has gone into the image. NULL if no text is left. */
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
  g_autofree char *kept = text != NULL ? qd_replace_matches (text, pattern, "") : NULL;

  return kept != NULL && g_regex_match_simple (">\\s*[^<\\s]|<GCP ", kept, G_REGEX_RAW, 0)
             ? g_bytes_new (kept, strlen (kept))
             : NULL;
}

static gboolean
start_copy (GBytes *bytes, const char *path, QdOutput **output, GError **error)
{
  if (bytes == NULL)
    return TRUE;
  if ((*output = qd_output_new (path, error)) == NULL)
    return FALSE;
  qd_output_write (*output, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return TRUE;
}

static GStrv
list_rpc_files (const char *path)
{
  return list_names (path, rpc_endings);
}

typedef GStrv (*ListFunc) (const char *path);

/* Whether @companion is also that of another raster of the same name, as a .wld is of all. */
static gboolean
is_shared (const char *path, const char *companion, ListFunc list)
{
  g_auto (GStrv) names =
      list_names (path, (const char *[]){ ".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".gif",
                                          ".bmp", NULL });

  for (guint i = 0; names[i] != NULL; i++)
    if (g_ascii_strcasecmp (names[i], path) != 0 && g_file_test (names[i], G_FILE_TEST_EXISTS))
      {
        g_auto (GStrv) others = list (names[i]);

        if (g_strv_contains ((const char *const *) others, companion))
          return TRUE;
      }
  return FALSE;
}

static gboolean
remove_companions (const char *path, ListFunc list, GError **error)
{
  g_auto (GStrv) names = list (path);

  for (guint i = 0; names[i] != NULL; i++)
    if (g_file_test (names[i], G_FILE_TEST_IS_REGULAR) && !is_shared (path, names[i], list)
        && qd_in_use_check (names[i], NULL) && g_unlink (names[i]) != 0)
      return qd_output_fail (names[i], g_strerror (errno), error);
  return TRUE;
}

/* NULL where it would replace a shapefile's. */
static GBytes *
choose_projection (const QdImageWriter *writer, GBytes *projection)
{
  g_auto (GStrv) shapefiles = list_names (writer->path, (const char *[]){ ".shp", NULL });

  if (projection == NULL || !g_file_test (shapefiles[0], G_FILE_TEST_EXISTS))
    return projection;
  qd_job_warn (writer->job, _ ("A shapefile has this name too, so its .prj was left as it is."));
  return NULL;
}

static GBytes *
take_text (char *text)
{
  return text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* What the file's own tags say outranks the companions, as in GDAL. */
static void
take_over_tags (const QdImageWriter *writer, GBytes **world, GBytes **auxiliary)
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

  if (qd_image_metadata_is_placed (metadata))
    qd_job_warn (
        writer->job,
        from_tags == NULL ? _ ("Only a TIFF keeps this georeferencing, so this copy has none.")
        : qd_geotiff_get_epsg_code (metadata) == 0
            ? _ (
                "The georeferencing is in a world file beside this copy, without the coordinate system. A TIFF keeps both.")
            : _ ("The georeferencing is in two files beside this copy. Keep them with it."));
}

gboolean
qd_companions_commit (const QdImageWriter *writer, GError **error)
{
  static const QdCompanions none = { NULL };
  const QdCompanions *own = writer->stack->companions != NULL ? writer->stack->companions : &none;
  const char *path = writer->path;
  const gboolean is_tiff = writer->format == &qd_tiff_format,
                 replaces = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  g_auto (GStrv) worlds = list_world_files (path);
  g_auto (GStrv) projections = list_names (path, (const char *[]){ ".prj", NULL });
  g_auto (GStrv) rpcs = list_names (path, (const char *[]){ own->rpc_ending, NULL });
  g_autofree char *auxiliary_path = g_strconcat (path, AUXILIARY, NULL);
  g_autoptr (GBytes) world = own->world != NULL ? g_bytes_ref (own->world) : NULL;
  g_autoptr (GBytes) auxiliary = revise_auxiliary (own->auxiliary, writer->metadata->calibration);
  g_autoptr (QdOutput) world_output = NULL;
  g_autoptr (QdOutput) projection_output = NULL;
  g_autoptr (QdOutput) rpc_output = NULL;
  g_autoptr (QdOutput) auxiliary_output = NULL;

  if (writer->format->read == NULL || qd_output_is_stream (path))
    {
      if (qd_companions_give_place (own)
          || (!is_tiff && qd_image_metadata_is_placed (writer->metadata)))
        qd_job_warn (
            writer->job,
            _ ("Neither a pipe nor a .raw file can keep the georeferencing, so this copy has none."));
      return qd_output_commit (writer->output, error);
    }

  if (!is_tiff)
    take_over_tags (writer, &world, &auxiliary);
  return start_copy (world, worlds[0], &world_output, error)
         && start_copy (choose_projection (writer, own->projection), projections[0],
                        &projection_output, error)
         && start_copy (own->rpc, rpcs[0], &rpc_output, error)
         && start_copy (auxiliary, auxiliary_path, &auxiliary_output, error)
         && qd_output_commit_all ((QdOutput *[]){ writer->output, world_output, projection_output,
                                                  rpc_output, auxiliary_output },
                                  5, error)
         && (!replaces || world != NULL || remove_companions (path, list_world_files, error))
         && (!replaces || own->rpc != NULL || remove_companions (path, list_rpc_files, error));
}
