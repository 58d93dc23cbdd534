#include "qd-file.h"
#include "qd-gis-module.h"
#include "qd-gis-parts.h"
#include "qd-memory-cap.h"
#include "qd-path.h"

#include <glib/gstdio.h>
#include <gmodule.h>

#define MODULE_FILE "libquadrant-gdal.so"

/* GDAL and the hundred libraries behind it do not start without these. */
#define LOADING_BYTES (24 << 20)
#define WORKING_BYTES (8 << 20)

/* A program that is not where it was configured to be is in a moved installation, or one or two
 * levels below the root of a build folder. */
static char *
find_module (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program != NULL ? program : ".");
  const char *const places[] = { QD_MODULE_FROM_PROGRAM, "../compute/gis", "../../compute/gis" };

  if (g_getenv ("QUADRANT_MODULE_DIR") != NULL)
    return g_build_filename (g_getenv ("QUADRANT_MODULE_DIR"), MODULE_FILE, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (places) && program != NULL; i++)
    {
      g_autofree char *path = g_build_filename (folder, places[i], MODULE_FILE, NULL);

      if (!g_str_equal (folder, QD_PROGRAM_DIR) && g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
  return g_build_filename (QD_MODULE_DIR, MODULE_FILE, NULL);
}

static const QdGisModule *
get_module (GError **error)
{
  static GMutex lock;
  static const QdGisModule *module;
  QD_LOCK_SCOPE (&lock);
  g_autofree char *path = NULL;
  const QdGisModule *found;
  GModule *library;

  if (module != NULL)
    return module;

  if (!qd_memory_cap_check_library (LOADING_BYTES, error))
    return NULL;

  path = find_module ();
  library = g_module_open (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (library == NULL || !g_module_symbol (library, QD_GIS_MODULE_SYMBOL, (gpointer *) &found))
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("GIS formats and coordinate systems need Quadrant’s GDAL module, which cannot be loaded: %s"),
        g_module_error ());
  if (!g_str_equal (found->version, QD_VERSION))
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The GDAL module %s belongs to version %s of Quadrant."), path,
                         found->version);

  if (!qd_memory_cap_check (WORKING_BYTES, 0, error))
    return NULL;

  found->start ();
  return module = found;
}

QdCrs *
qd_crs_copy (const QdCrs *crs)
{
  const QdCrs copy = { g_strdup (crs->wkt), g_strdup (crs->name),  g_strdup (crs->unit),
                       crs->is_lonlat,      crs->has_other_angles, g_strdup (crs->code) };

  return g_memdup2 (&copy, sizeof copy);
}

void
qd_crs_free (QdCrs *crs)
{
  g_free (crs->wkt);
  g_free (crs->name);
  g_free (crs->unit);
  g_free (crs->code);
  g_free (crs);
}

QdCrs *
qd_crs_new (const char *text, GError **error)
{
  const QdGisModule *module = get_module (error);
  QdCrs *crs = module != NULL ? module->parse_crs (text) : NULL;
  g_autofree char *start = g_utf8_make_valid (text, MIN (strlen (text), 60));

  if (module != NULL && crs == NULL)
    g_set_error (
        error, QD_ERROR, QD_ERROR_USAGE,
        _ ("“%s” is no known coordinate system. Give a code such as EPSG:32632, WKT or a PROJ string."),
        start);
  return crs;
}

gboolean
qd_crs_convert (const QdCrs *from,
                const QdCrs *to,
                double *places,
                gsize stride,
                gsize n,
                GError **error)
{
  const QdGisModule *module = get_module (error);

  return module != NULL
         && (module->convert (from->wkt, to->wkt, places, stride, n)
             || qd_fail (error, QD_ERROR_INPUT, _ ("There is no way to convert from “%s” to “%s”."),
                         from->name, to->name));
}

gboolean
qd_crs_agree (const QdCrs *crs, const QdCrs *other, double x, double y)
{
  double place[] = { x, y };

  return g_strcmp0 (crs->wkt, other->wkt) == 0
         || (crs->is_lonlat == other->is_lonlat && qd_crs_convert (crs, other, place, 2, 1, NULL)
             && hypot (place[0] - x, place[1] - y) < (crs->is_lonlat ? 1e-7 : 0.01));
}

gboolean
qd_crs_covers (const QdCrs *crs, double x, double y)
{
  const QdGisModule *module = get_module (NULL);

  return module == NULL || module->covers (crs->wkt, x, y);
}

char *
qd_crs_to_esri (const char *text, GError **error)
{
  const QdGisModule *module = get_module (error);
  char *esri = module != NULL ? module->crs_to_esri (text) : NULL;

  if (module != NULL && esri == NULL)
    g_set_error (error, QD_ERROR, QD_ERROR_OUTPUT,
                 _ ("This coordinate system cannot be written as a .prj file."));
  return esri;
}

static gboolean
has_text (const guint8 *head, gsize size, const char *text)
{
  return memmem (head, size, text, strlen (text)) != NULL;
}

gboolean
qd_gis_sniff (const guint8 *head, gsize size)
{
  static const guint8 shapefile[] = { 0, 0, 0x27, 0x0A, 0, 0, 0, 0 };

  if (size < 16)
    return FALSE;
  if (has_text (head, 4, "PK\3\4"))
    return has_text (head, size, "xl/") || has_text (head, size, "[Content_Types]")
           || has_text (head, size, "docProps/")
           || has_text (head, size, "opendocument.spreadsheet");
  if (has_text (head, 16, "{"))
    return has_text (head, size, "\"FeatureCollection\"") || has_text (head, size, "\"features\"");
  return has_text (head, 15, QD_SQLITE_MARK) || memcmp (head, shapefile, sizeof shapefile) == 0;
}

void
qd_gis_table_free (QdGisTable *table)
{
  g_clear_pointer (&table->csv, g_bytes_unref);
  g_clear_pointer (&table->crs, qd_crs_free);
  g_clear_pointer (&table->suitable, g_array_unref);
  g_strfreev (table->layers);
  g_free (table);
}

QdGisTable *
qd_gis_read_table (const char *path, const char *layer, const char *encoding, GError **error)
{
  const QdGisModule *module = get_module (error);
  g_autoptr (QdGisTable) table = g_new0 (QdGisTable, 1);
  /* GDAL would take a relative name with a colon for a connection string. */
  g_autofree char *absolute = qd_path_make_absolute (path, NULL);
  g_autoptr (GArray) parts = module != NULL ? qd_gis_parts_note (absolute, error) : NULL;
  g_autofree char *log = g_strconcat (absolute, "-wal", NULL);
  const gboolean had_log = g_file_test (log, G_FILE_TEST_EXISTS);
  g_autofree char *text = NULL;

  if (parts == NULL)
    return NULL;

  if (!module->read_table (absolute, layer, encoding, table))
    text = module->take_message ();
  /* SQLite merges the log that an editor left behind as it closes, which changes the file. */
  if (had_log && !g_file_test (log, G_FILE_TEST_EXISTS))
    return qd_gis_read_table (path, layer, encoding, error);
  if (!qd_gis_parts_check (parts, error))
    return NULL;
  if (text != NULL && strstr (text, "database is locked") != NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("Another program has locked the file while it writes to it. Try again when it is done."));
  if (text != NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The file is damaged, or is no GeoPackage, Shapefile, GeoJSON or spreadsheet. %s"),
        text);
  if (table->csv != NULL)
    return g_steal_pointer (&table);
  if (layer == NULL)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The file has no layer or sheet with rows."));

  text = g_strjoinv (", ", table->layers);
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("There is no layer “%s”. The layers are: %s."),
                       layer, text);
}

/* Takes @encoded, which is NULL if the module failed. */
static gboolean
save (const QdGisModule *module, GBytes *encoded, const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = encoded;
  g_autofree char *message = module->take_message ();

  if (bytes == NULL)
    return qd_output_fail (path, message, error);
  return qd_file_write (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}

gboolean
qd_gis_write_geotiff (const QdGisRaster *raster, const char *path, GError **error)
{
  const QdGisModule *module = get_module (error);
  /* Enough for the file, and for GDAL's cache of it. */
  const gsize bytes = (gsize) raster->size.width * raster->size.height * raster->n_bands
                      * (raster->type == QD_GIS_DOUBLE ? 8
                         : raster->type == QD_GIS_GREY ? 1
                                                       : 4);

  return module != NULL
         && qd_memory_cap_check (bytes + MIN (bytes, QD_GIS_CACHE_BYTES) + WORKING_BYTES, 0, error)
         && save (module, module->encode_geotiff (raster), path, error);
}

/* SQLite keeps changes beside a file while a program has it open. A new file would lose them. */
static gboolean
check_closed (const char *path, GError **error)
{
  static const char *const suffixes[] = { "-wal", "-journal" };
  g_autofree char *target = qd_output_locate (path);

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *journal = g_strconcat (target, suffixes[i], NULL);
      GStatBuf status;

      if (g_stat (journal, &status) == 0 && status.st_size > 0)
        return qd_output_fail (path, _ ("another program has it open. Close it there first"),
                               error);
    }
  return TRUE;
}

/* Leaves @package NULL if there is none at @path. */
static gboolean
read_package (const char *path, GBytes **package, GError **error)
{
  g_autoptr (QdInput) input = NULL;
  g_autoptr (GBytes) head = NULL;

  if (qd_output_is_stream (path) || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  if ((input = qd_input_open (path, error)) == NULL
      || (head = qd_input_read_head (input, strlen (QD_SQLITE_MARK), error)) == NULL)
    return FALSE;
  if (g_bytes_get_size (head) < strlen (QD_SQLITE_MARK)
      || !has_text (g_bytes_get_data (head, NULL), strlen (QD_SQLITE_MARK), QD_SQLITE_MARK))
    return TRUE;
  return check_closed (path, error) && (*package = qd_input_read_whole (input, error)) != NULL
         && qd_check_room (2 * g_bytes_get_size (*package), error);
}

gboolean
qd_gis_write_lines (const QdGisLines *lines, const char *path, GError **error)
{
  const QdGisModule *module = get_module (error);
  const gboolean as_geojson = qd_file_has_extension (path, ".geojson");
  g_autoptr (GBytes) package = NULL;

  return module != NULL && (as_geojson || read_package (path, &package, error))
         && save (module, module->encode_lines (lines, as_geojson, package), path, error);
}
