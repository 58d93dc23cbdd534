/* Reads a layer or a sheet through GDAL, as delimited text for the table reader. */

#include "qd-gdal.h"
#include "qd-gis-parts.h"
#include "qd-path.h"

/* A layer of mixed geometries is judged by this many. */
#define RATED_FEATURES 100

typedef struct
{
  const char *layer, *encoding;
  gboolean wants_polygons;
} Request;

/* Bytes that are no UTF-8 stay, for the table's reader to ask about. */
static void
append_text (GString *csv, const char *text)
{
  g_string_append_c (csv, '"');
  for (const char *c = text; *c != '\0'; c++)
    g_string_append_c (csv, *c == '"' ? '\'' : g_ascii_iscntrl (*c) ? ' ' : *c);
  g_string_append (csv, "\"\t");
}

static void
append_number (GString *csv, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (csv, "%s\t", g_ascii_dtostr (digits, sizeof digits, number));
}

/* Returns whether a centroid had to stand for the geometry. */
static gboolean
append_place (GString *csv, OGRGeometryH geometry)
{
  OGRGeometryH centroid = gdal.OGR_G_CreateGeometry (wkbPoint);
  const gboolean is_shape = geometry != NULL && gdal.OGR_G_GetDimension (geometry) > 0;

  if (geometry != NULL && gdal.OGR_GT_Flatten (gdal.OGR_G_GetGeometryType (geometry)) != wkbPoint)
    geometry = gdal.OGR_G_Centroid (geometry, centroid) == OGRERR_NONE ? centroid : NULL;
  if (geometry == NULL || gdal.OGR_G_IsEmpty (geometry))
    g_string_append (csv, "NA\tNA\t");
  else
    {
      append_number (csv, gdal.OGR_G_GetX (geometry, 0));
      append_number (csv, gdal.OGR_G_GetY (geometry, 0));
    }
  gdal.OGR_G_DestroyGeometry (centroid);
  return is_shape;
}

static void
append_fields (GString *csv, OGRFeatureH feature)
{
  for (int i = 0; i < gdal.OGR_F_GetFieldCount (feature); i++)
    if (!gdal.OGR_F_IsFieldSetAndNotNull (feature, i))
      g_string_append_c (csv, '\t');
    else if (gdal.OGR_Fld_GetType (gdal.OGR_F_GetFieldDefnRef (feature, i)) == OFTReal)
      append_number (csv, gdal.OGR_F_GetFieldAsDouble (feature, i));
    else
      append_text (csv, gdal.OGR_F_GetFieldAsString (feature, i));
}

/* A layer of mixed geometries does not declare its heights. */
static gboolean
has_heights (OGRLayerH layer)
{
  OGRFeatureH first;
  gboolean found;

  if (gdal.OGR_L_GetGeomType (layer) != wkbUnknown)
    return gdal.OGR_GT_HasZ (gdal.OGR_L_GetGeomType (layer));

  gdal.OGR_L_ResetReading (layer);
  first = gdal.OGR_L_GetNextFeature (layer);
  found = first != NULL && gdal.OGR_F_GetGeometryRef (first) != NULL
          && gdal.OGR_G_Is3D (gdal.OGR_F_GetGeometryRef (first));
  gdal.OGR_F_Destroy (first);
  return found;
}

static void
append_header (GString *csv, OGRLayerH layer, gboolean has_z)
{
  OGRFeatureDefnH fields = gdal.OGR_L_GetLayerDefn (layer);

  if (gdal.OGR_L_GetGeomType (layer) != wkbNone)
    g_string_append (csv, "x\ty\t");
  for (int i = 0; i < gdal.OGR_FD_GetFieldCount (fields); i++)
    append_text (csv, gdal.OGR_Fld_GetNameRef (gdal.OGR_FD_GetFieldDefn (fields, i)));
  g_string_append (csv, has_z ? "z\n" : "\n");
}

static gboolean
is_of_type (OGRGeometryH geometry, OGRwkbGeometryType type)
{
  return geometry != NULL && gdal.OGR_GT_Flatten (gdal.OGR_G_GetGeometryType (geometry)) == type;
}

/* Each point of a multipoint is a row. */
static void
append_feature (GString *csv, OGRFeatureH feature, gboolean has_z, QdGisTable *table)
{
  OGRGeometryH whole = gdal.OGR_F_GetGeometryRef (feature);
  const int n_points = is_of_type (whole, wkbMultiPoint) ? gdal.OGR_G_GetGeometryCount (whole) : 0;

  for (int i = 0; i < MAX (n_points, 1); i++)
    {
      OGRGeometryH geometry = n_points > 0 ? gdal.OGR_G_GetGeometryRef (whole, i) : whole;

      if (table->has_geometry)
        table->n_centroids += append_place (csv, geometry);
      append_fields (csv, feature);
      if (has_z && is_of_type (geometry, wkbPoint) && gdal.OGR_G_Is3D (geometry))
        append_number (csv, gdal.OGR_G_GetZ (geometry, 0));
      g_string_append_c (csv, '\n');
    }
}

/* A feature that cannot be read is only reported, and a later message would hide that. */
static void
keep_first_failure (CPLErr kind, CPLErrorNum number, const char *message)
{
  char **first = gdal.CPLGetErrorHandlerUserData ();

  if (kind >= CE_Failure && *first == NULL)
    *first = g_strdup (message);
}

/* Curves become straight edges, and a closed line becomes an area. */
static void
append_polygons (GString *text, OGRFeatureH feature)
{
  OGRGeometryH geometry = gdal.OGR_F_GetGeometryRef (feature);
  char *wkt = NULL;

  if (geometry == NULL)
    return;

  geometry = gdal.OGR_G_ForceTo (gdal.OGR_G_Clone (geometry), wkbMultiPolygon, NULL);
  if (gdal.OGR_G_ExportToIsoWkt (geometry, &wkt) == OGRERR_NONE)
    g_string_append_printf (text, "%s\n", wkt);
  gdal.VSIFree (wkt);
  gdal.OGR_G_DestroyGeometry (geometry);
}

static void
read_layer (OGRLayerH layer, const Request *request, gboolean is_sheet, QdGisTable *table)
{
  GString *csv = g_string_new (NULL);
  const gboolean has_z = has_heights (layer);
  g_autofree char *failure = NULL;
  OGRFeatureH feature;

  table->has_geometry = gdal.OGR_L_GetGeomType (layer) != wkbNone;
  if (!is_sheet && !request->wants_polygons)
    append_header (csv, layer, has_z);
  gdal.CPLPushErrorHandlerEx (keep_first_failure, &failure);
  for (gdal.OGR_L_ResetReading (layer); (feature = gdal.OGR_L_GetNextFeature (layer)) != NULL;
       gdal.OGR_F_Destroy (feature))
    if (request->wants_polygons)
      append_polygons (csv, feature);
    else
      append_feature (csv, feature, has_z, table);
  gdal.CPLPopErrorHandler ();
  table->csv = g_string_free_to_bytes (csv);
  table->crs = qd_gdal_describe_srs (gdal.OGR_L_GetSpatialRef (layer));
  if (failure != NULL)
    gdal.CPLErrorSetState (CE_Failure, CPLE_AppDefined, failure);
}

/* 2 for areas, 1 for lines, and otherwise 0. */
static int
find_dimension (OGRLayerH layer)
{
  OGRFeatureH feature;
  int dimension = 0;

  gdal.OGR_L_ResetReading (layer);
  for (int i = 0; i < RATED_FEATURES && (feature = gdal.OGR_L_GetNextFeature (layer)) != NULL; i++)
    {
      if (gdal.OGR_F_GetGeometryRef (feature) != NULL)
        dimension = MAX (dimension, gdal.OGR_G_GetDimension (gdal.OGR_F_GetGeometryRef (feature)));
      gdal.OGR_F_Destroy (feature);
    }
  return dimension;
}

/* How well @layer suits; 0 if not at all. */
static int
rate_layer (OGRLayerH layer, const Request *request)
{
  if (request->layer != NULL)
    return g_ascii_strcasecmp (gdal.OGR_L_GetName (layer), request->layer) == 0;
  if (request->wants_polygons)
    return find_dimension (layer);
  if (gdal.OGR_L_GetFeatureCount (layer, TRUE) <= 0)
    return 0;
  if (gdal.OGR_GT_Flatten (gdal.OGR_L_GetGeomType (layer)) == wkbPoint
      || gdal.OGR_GT_Flatten (gdal.OGR_L_GetGeomType (layer)) == wkbMultiPoint)
    return 3;
  return gdal.OGR_FD_GetFieldCount (gdal.OGR_L_GetLayerDefn (layer)) >= 3 ? 2 : 1;
}

static gboolean
read_table (const char *path, const Request *request, QdGisTable *table)
{
  static const char *const drivers[] = { "XLSX", "ODS", "GPKG", "ESRI Shapefile", "GeoJSON", NULL };
  static const char *const polygon_drivers[] = {
    "GPKG", "ESRI Shapefile", "GeoJSON", "KML", "LIBKML", "DXF", "FlatGeobuf", "XLSX", "ODS", NULL
  };
  const char *encoding = request->encoding;
  g_autofree char *option = encoding != NULL ? g_strconcat ("ENCODING=", encoding, NULL) : NULL;
  g_autoptr (QdGdalDataset) dataset = NULL;
  int best = 0;

  gdal.CPLErrorReset ();
  if ((dataset = gdal.GDALOpenEx (path, GDAL_OF_VECTOR | GDAL_OF_READONLY,
                                  request->wants_polygons ? polygon_drivers : drivers,
                                  (const char *[]){ option, NULL }, NULL))
      == NULL)
    return FALSE;

  table->suitable = g_array_new (FALSE, FALSE, sizeof (int));
  table->layers = g_new0 (char *, gdal.GDALDatasetGetLayerCount (dataset) + 1);
  for (int i = 0; i < gdal.GDALDatasetGetLayerCount (dataset); i++)
    {
      OGRLayerH layer = gdal.GDALDatasetGetLayer (dataset, i);
      const int rating = layer != NULL ? rate_layer (layer, request) : 0;

      table->layers[i] = g_utf8_make_valid (layer != NULL ? gdal.OGR_L_GetName (layer) : "", -1);
      if (rating > best)
        {
          best = rating;
          table->layer = i;
          g_array_set_size (table->suitable, 0);
        }
      if (rating == best)
        g_array_append_val (table->suitable, i);
    }
  if (best > 0)
    {
      const char *driver = gdal.GDALGetDriverShortName (gdal.GDALGetDatasetDriver (dataset));

      read_layer (gdal.GDALDatasetGetLayer (dataset, table->layer), request,
                  g_str_equal (driver, "XLSX") || g_str_equal (driver, "ODS"), table);
    }
  return gdal.CPLGetLastErrorType () < CE_Failure;
}

static QdGisTable *
read_file (const char *path, const Request *request, GError **error)
{
  const char *layer = request->layer;
  g_autoptr (QdGisTable) table = g_new0 (QdGisTable, 1);
  /* GDAL would take a relative name with a colon for a connection string. */
  g_autofree char *absolute = qd_path_make_absolute (path, NULL);
  g_autoptr (GHashTable) parts = qd_gdal_load (error) ? qd_gis_parts_note (absolute, error) : NULL;
  g_autofree char *log = g_strconcat (absolute, "-wal", NULL);
  const gboolean had_log = g_file_test (log, G_FILE_TEST_EXISTS);
  g_autofree char *text = NULL;

  if (parts == NULL)
    return NULL;

  if (!read_table (absolute, request, table))
    text = qd_gdal_take_message ();
  /* SQLite merges the log that an editor left behind as it closes, which changes the file. */
  if (had_log && !g_file_test (log, G_FILE_TEST_EXISTS))
    return read_file (path, request, error);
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
  if (table->csv != NULL || (request->wants_polygons && layer == NULL))
    return g_steal_pointer (&table);
  if (layer == NULL)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The file has no layer or sheet with rows."));

  text = g_strjoinv (", ", table->layers);
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("There is no layer “%s”. The layers are: %s."),
                       layer, text);
}

QdGisTable *
qd_gis_read_table (const char *path, const char *layer, const char *encoding, GError **error)
{
  return read_file (path, &(Request){ layer, encoding }, error);
}

QdGisTable *
qd_gis_read_polygons (const char *path, const char *layer, GError **error)
{
  return read_file (path, &(Request){ layer, .wants_polygons = TRUE }, error);
}
