/* The GDAL module. Files are made in GDAL's memory and handed back as bytes, so that they are saved
 * like all others. */

#include "qd-gis-module.h"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <gdal.h>
#include <gmodule.h>
#include <ogr_srs_api.h>

/* Countries use a zone well beyond its edges. */
#define AREA_MARGIN_DEGREES 15

typedef void Dataset;
typedef void Srs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Dataset, GDALClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Srs, OSRRelease)

/* A GeoJSON file can name its coordinate system by a link, which is not followed. */
static CPLHTTPResult *
refuse_request (const char *url,
                CSLConstList options,
                GDALProgressFunc progress,
                void *progress_data,
                CPLHTTPFetchWriteFunc write,
                void *write_data,
                void *data)
{
  CPLHTTPResult *result = CPLCalloc (1, sizeof *result);

  result->nStatus = 1;
  return result;
}

static void
start (void)
{
  CPLSetErrorHandler (CPLQuietErrorHandler);
  CPLHTTPSetFetchCallback (refuse_request, NULL);
  CPLSetConfigOption ("GDAL_PAM_ENABLED", "NO");
  /* The table reader finds a sheet's header itself, under any title rows. */
  CPLSetConfigOption ("OGR_XLSX_HEADERS", "DISABLE");
  CPLSetConfigOption ("OGR_ODS_HEADERS", "DISABLE");
  /* A GeoPackage would otherwise differ from run to run. */
  CPLSetConfigOption ("OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z");
  GDALSetCacheMax64 (QD_GIS_CACHE_BYTES);
  GDALAllRegister ();
}

static char *
take_message (void)
{
  char *message = g_utf8_make_valid (CPLGetLastErrorMsg (), -1);

  CPLErrorReset ();
  return message;
}

static Srs *
new_srs (const char *text)
{
  g_autoptr (Srs) srs = OSRNewSpatialReference (NULL);

  OSRSetAxisMappingStrategy (srs, OAMS_TRADITIONAL_GIS_ORDER);
  return text != NULL && strstr (text, "/vsi") == NULL
                 && OSRSetFromUserInput (srs, text) == OGRERR_NONE
             ? g_steal_pointer (&srs)
             : NULL;
}

static char *
export_wkt (Srs *srs, const char *format)
{
  char *wkt = NULL, *copy = NULL;

  if (OSRExportToWktEx (srs, &wkt, (const char *[]){ format, NULL }) == OGRERR_NONE)
    copy = g_strdup (wkt);
  CPLFree (wkt);
  return copy;
}

static QdCrs *
describe (Srs *srs)
{
  const char *name = srs != NULL ? OSRGetName (srs) : NULL;
  char *unit = NULL;
  QdCrs *crs;

  /* A GeoPackage has placeholders where it means none. */
  if (name == NULL || g_str_has_prefix (name, "Undefined ")
      || !(OSRIsGeographic (srs) || OSRIsProjected (srs) || OSRIsLocal (srs)))
    return NULL;

  crs = g_new0 (QdCrs, 1);
  crs->wkt = export_wkt (srs, "FORMAT=WKT2_2019");
  crs->name = g_utf8_make_valid (name, -1);
  if (OSRGetAuthorityName (srs, NULL) != NULL && OSRGetAuthorityCode (srs, NULL) != NULL)
    crs->code =
        g_strjoin (":", OSRGetAuthorityName (srs, NULL), OSRGetAuthorityCode (srs, NULL), NULL);
  crs->is_lonlat = OSRIsGeographic (srs);
  crs->has_other_angles = crs->is_lonlat
                          && (fabs (OSRGetAngularUnits (srs, NULL) - QD_RADIANS_PER_DEGREE) > 1e-9
                              || OSRGetPrimeMeridian (srs, NULL) != 0);
  if (!crs->is_lonlat)
    OSRGetLinearUnits (srs, &unit);
  crs->unit = unit != NULL ? g_utf8_make_valid (unit, -1) : NULL;
  return crs;
}

static QdCrs *
parse_crs (const char *text)
{
  g_autoptr (Srs) srs = new_srs (text);

  return describe (srs);
}

static char *
crs_to_esri (const char *text)
{
  g_autoptr (Srs) srs = new_srs (text);

  return srs != NULL ? export_wkt (srs, "FORMAT=WKT1_ESRI") : NULL;
}

static gboolean
convert (const char *from, const char *to, double *places, gsize stride, gsize n)
{
  g_autoptr (Srs) source = new_srs (from), target = new_srs (to);
  OGRCoordinateTransformationH way =
      source != NULL && target != NULL ? OCTNewCoordinateTransformation (source, target) : NULL;

  for (double *place = places; place < places + n * stride && way != NULL; place += stride)
    if (!OCTTransform (way, 1, place, place + 1, NULL))
      place[0] = place[1] = INFINITY;
  OCTDestroyCoordinateTransformation (way);
  CPLErrorReset ();
  return way != NULL;
}

static gboolean
covers (const char *text, double x, double y)
{
  g_autoptr (Srs) srs = new_srs (text), base = srs != NULL ? OSRCloneGeogCS (srs) : NULL;
  g_autofree char *base_text = base != NULL ? export_wkt (base, "FORMAT=WKT2_2019") : NULL;
  double west, south, east, north, place[] = { x, y }, scale;

  if (base_text == NULL || !OSRGetAreaOfUse (srs, &west, &south, &east, &north, NULL) || west < -180
      || !convert (text, base_text, place, 2, 1))
    return TRUE;

  scale = OSRGetAngularUnits (base, NULL) / QD_RADIANS_PER_DEGREE;
  east += east < west ? 360 : 0;
  return qd_longitude_from (place[0] * scale + OSRGetPrimeMeridian (base, NULL),
                            west - AREA_MARGIN_DEGREES)
             <= east + AREA_MARGIN_DEGREES
         && place[1] * scale >= south - AREA_MARGIN_DEGREES
         && place[1] * scale <= north + AREA_MARGIN_DEGREES;
}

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
  OGRGeometryH centroid = OGR_G_CreateGeometry (wkbPoint);
  const gboolean is_shape = geometry != NULL && OGR_G_GetDimension (geometry) > 0;

  if (geometry != NULL && wkbFlatten (OGR_G_GetGeometryType (geometry)) != wkbPoint)
    geometry = OGR_G_Centroid (geometry, centroid) == OGRERR_NONE ? centroid : NULL;
  if (geometry == NULL || OGR_G_IsEmpty (geometry))
    g_string_append (csv, "NA\tNA\t");
  else
    {
      append_number (csv, OGR_G_GetX (geometry, 0));
      append_number (csv, OGR_G_GetY (geometry, 0));
    }
  OGR_G_DestroyGeometry (centroid);
  return is_shape;
}

static void
append_fields (GString *csv, OGRFeatureH feature)
{
  for (int i = 0; i < OGR_F_GetFieldCount (feature); i++)
    if (!OGR_F_IsFieldSetAndNotNull (feature, i))
      g_string_append_c (csv, '\t');
    else if (OGR_Fld_GetType (OGR_F_GetFieldDefnRef (feature, i)) == OFTReal)
      append_number (csv, OGR_F_GetFieldAsDouble (feature, i));
    else
      append_text (csv, OGR_F_GetFieldAsString (feature, i));
}

/* A layer of mixed geometries does not declare its heights. */
static gboolean
has_heights (OGRLayerH layer)
{
  OGRFeatureH first;
  gboolean found;

  if (OGR_L_GetGeomType (layer) != wkbUnknown)
    return wkbHasZ (OGR_L_GetGeomType (layer));

  OGR_L_ResetReading (layer);
  first = OGR_L_GetNextFeature (layer);
  found = first != NULL && OGR_F_GetGeometryRef (first) != NULL
          && OGR_G_Is3D (OGR_F_GetGeometryRef (first));
  OGR_F_Destroy (first);
  return found;
}

static void
append_header (GString *csv, OGRLayerH layer, gboolean has_z)
{
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn (layer);

  if (OGR_L_GetGeomType (layer) != wkbNone)
    g_string_append (csv, "x\ty\t");
  for (int i = 0; i < OGR_FD_GetFieldCount (fields); i++)
    append_text (csv, OGR_Fld_GetNameRef (OGR_FD_GetFieldDefn (fields, i)));
  g_string_append (csv, has_z ? "z\n" : "\n");
}

static gboolean
is_of_type (OGRGeometryH geometry, OGRwkbGeometryType type)
{
  return geometry != NULL && wkbFlatten (OGR_G_GetGeometryType (geometry)) == type;
}

/* Each point of a multipoint is a row. */
static void
append_feature (GString *csv, OGRFeatureH feature, gboolean has_z, QdGisTable *table)
{
  OGRGeometryH whole = OGR_F_GetGeometryRef (feature);
  const int n_points = is_of_type (whole, wkbMultiPoint) ? OGR_G_GetGeometryCount (whole) : 0;

  for (int i = 0; i < MAX (n_points, 1); i++)
    {
      OGRGeometryH geometry = n_points > 0 ? OGR_G_GetGeometryRef (whole, i) : whole;

      if (table->has_geometry)
        table->n_centroids += append_place (csv, geometry);
      append_fields (csv, feature);
      if (has_z && is_of_type (geometry, wkbPoint) && OGR_G_Is3D (geometry))
        append_number (csv, OGR_G_GetZ (geometry, 0));
      g_string_append_c (csv, '\n');
    }
}

/* A feature that cannot be read is only reported, and a later message would hide that. */
static void
keep_first_failure (CPLErr kind, CPLErrorNum number, const char *message)
{
  char **first = CPLGetErrorHandlerUserData ();

  if (kind >= CE_Failure && *first == NULL)
    *first = g_strdup (message);
}

static void
read_layer (OGRLayerH layer, gboolean is_sheet, QdGisTable *table)
{
  GString *csv = g_string_new (NULL);
  const gboolean has_z = has_heights (layer);
  g_autofree char *failure = NULL;
  OGRFeatureH feature;

  table->has_geometry = OGR_L_GetGeomType (layer) != wkbNone;
  if (!is_sheet)
    append_header (csv, layer, has_z);
  CPLPushErrorHandlerEx (keep_first_failure, &failure);
  for (OGR_L_ResetReading (layer); (feature = OGR_L_GetNextFeature (layer)) != NULL;
       OGR_F_Destroy (feature))
    append_feature (csv, feature, has_z, table);
  CPLPopErrorHandler ();
  table->csv = g_string_free_to_bytes (csv);
  table->crs = describe (OGR_L_GetSpatialRef (layer));
  if (failure != NULL)
    CPLErrorSetState (CE_Failure, CPLE_AppDefined, failure);
}

/* How well @layer suits; 0 if not at all. */
static int
rate_layer (OGRLayerH layer, const char *wanted)
{
  if (wanted != NULL)
    return g_ascii_strcasecmp (OGR_L_GetName (layer), wanted) == 0;
  if (OGR_L_GetFeatureCount (layer, TRUE) <= 0)
    return 0;
  if (wkbFlatten (OGR_L_GetGeomType (layer)) == wkbPoint
      || wkbFlatten (OGR_L_GetGeomType (layer)) == wkbMultiPoint)
    return 3;
  return OGR_FD_GetFieldCount (OGR_L_GetLayerDefn (layer)) >= 3 ? 2 : 1;
}

static gboolean
read_table (const char *path, const char *wanted, const char *encoding, QdGisTable *table)
{
  static const char *const drivers[] = { "XLSX", "ODS", "GPKG", "ESRI Shapefile", "GeoJSON", NULL };
  g_autofree char *option = encoding != NULL ? g_strconcat ("ENCODING=", encoding, NULL) : NULL;
  g_autoptr (Dataset) dataset = NULL;
  int best = 0;

  CPLErrorReset ();
  if ((dataset = GDALOpenEx (path, GDAL_OF_VECTOR | GDAL_OF_READONLY, drivers,
                             (const char *[]){ option, NULL }, NULL))
      == NULL)
    return FALSE;

  table->suitable = g_array_new (FALSE, FALSE, sizeof (int));
  table->layers = g_new0 (char *, GDALDatasetGetLayerCount (dataset) + 1);
  for (int i = 0; i < GDALDatasetGetLayerCount (dataset); i++)
    {
      OGRLayerH layer = GDALDatasetGetLayer (dataset, i);
      const int rating = layer != NULL ? rate_layer (layer, wanted) : 0;

      table->layers[i] = g_utf8_make_valid (layer != NULL ? OGR_L_GetName (layer) : "", -1);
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
      const char *driver = GDALGetDriverShortName (GDALGetDatasetDriver (dataset));

      read_layer (GDALDatasetGetLayer (dataset, table->layer),
                  g_str_equal (driver, "XLSX") || g_str_equal (driver, "ODS"), table);
    }
  return CPLGetLastErrorType () < CE_Failure;
}

static char *
name_memory_file (const char *extension)
{
  static int count;

  CPLErrorReset ();
  return g_strdup_printf ("/vsimem/quadrant-%d%s", g_atomic_int_add (&count, 1), extension);
}

/* Closes @dataset, which may be NULL, and takes its file out of GDAL's memory. */
static GBytes *
finish_file (Dataset *dataset, const char *name, gboolean is_whole)
{
  vsi_l_offset size = 0;
  GByte *data;

  if (dataset != NULL)
    GDALClose (dataset);
  data = VSIGetMemFileBuffer (name, &size, TRUE);
  if (data != NULL && is_whole && CPLGetLastErrorType () < CE_Failure)
    return g_bytes_new_with_free_func (data, size, VSIFree, data);
  VSIFree (data);
  return NULL;
}

static gboolean
write_colours (Dataset *dataset, const QdGisRaster *raster)
{
  int rgba[] = { 1, 2, 3, 4 }, bgra[] = { 3, 2, 1, 4 }, argb[] = { 4, 1, 2, 3 };
  int *order = raster->type == QD_GIS_RGBA ? rgba : G_BYTE_ORDER == G_LITTLE_ENDIAN ? bgra : argb;
  const QdSize size = raster->size;

  return GDALDatasetRasterIOEx (dataset, GF_Write, 0, 0, size.width, size.height,
                                (void *) raster->bands[0].cells, size.width, size.height, GDT_Byte,
                                4, order, 4, 4 * (GSpacing) size.width, 1, NULL)
         == CE_None;
}

static gboolean
write_bands (Dataset *dataset, const QdGisRaster *raster, GDALDataType type)
{
  const QdSize size = raster->size;

  for (guint i = 0; i < raster->n_bands; i++)
    {
      GDALRasterBandH band = GDALGetRasterBand (dataset, i + 1);

      if (raster->bands[i].name != NULL)
        GDALSetDescription (band, raster->bands[i].name);
      if (raster->bands[i].unit != NULL)
        GDALSetRasterUnitType (band, raster->bands[i].unit);
      if (type != GDT_Byte)
        GDALSetRasterNoDataValue (band, NAN);
    }
  for (guint i = 0; i < raster->n_bands; i++)
    if (GDALRasterIO (GDALGetRasterBand (dataset, i + 1), GF_Write, 0, 0, size.width, size.height,
                      (void *) raster->bands[i].cells, size.width, size.height, type, 0, 0)
        != CE_None)
      return FALSE;
  return TRUE;
}

static GBytes *
encode_geotiff (const QdGisRaster *raster)
{
  const char *number_options[] = { "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", NULL };
  const char *colour_options[] = {
    "PHOTOMETRIC=RGB",  "ALPHA=YES", "COMPRESS=DEFLATE", "PREDICTOR=2", "ZLEVEL=1",
    "BIGTIFF=IF_SAFER", NULL
  };
  const gboolean is_colour = raster->type >= QD_GIS_RGBA;
  const GDALDataType type = raster->type == QD_GIS_FLOAT    ? GDT_Float32
                            : raster->type == QD_GIS_DOUBLE ? GDT_Float64
                                                            : GDT_Byte;
  const QdExtent *extent = &raster->extent;
  double transform[] = { extent->x_min,
                         qd_extent_width (extent) / raster->size.width,
                         0,
                         extent->y_max,
                         0,
                         -qd_extent_height (extent) / raster->size.height };
  g_autofree char *name = name_memory_file (".tif");
  g_autoptr (Srs) srs = new_srs (raster->crs);
  Dataset *dataset = GDALCreate (GDALGetDriverByName ("GTiff"), name, raster->size.width,
                                 raster->size.height, is_colour ? 4 : (int) raster->n_bands, type,
                                 (char **) (is_colour ? colour_options : number_options));

  if (dataset != NULL && raster->description != NULL)
    GDALSetMetadataItem (dataset, "TIFFTAG_IMAGEDESCRIPTION", raster->description, NULL);
  return finish_file (
      dataset, name,
      dataset != NULL && GDALSetGeoTransform (dataset, transform) == CE_None
          && (raster->crs == NULL || (srs != NULL && GDALSetSpatialRef (dataset, srs) == CE_None))
          && (is_colour ? write_colours (dataset, raster) : write_bands (dataset, raster, type)));
}

static gboolean
write_line (OGRLayerH layer, const QdGisLine *line)
{
  OGRFeatureH feature = OGR_F_Create (OGR_L_GetLayerDefn (layer));
  OGRGeometryH geometry = OGR_G_CreateGeometry (wkbLineString);
  gboolean done;

  OGR_G_SetPoints (geometry, line->n_points, line->points, 2 * sizeof (double), line->points + 1,
                   2 * sizeof (double), NULL, 0);
  OGR_F_SetGeometryDirectly (feature, geometry);
  OGR_F_SetFieldDouble (feature, 0, line->value);
  done = OGR_L_CreateFeature (layer, feature) == OGRERR_NONE;
  OGR_F_Destroy (feature);
  return done;
}

static gboolean
write_layer (Dataset *dataset, const QdGisLines *lines, gboolean as_geojson)
{
  g_autoptr (Srs) srs = new_srs (lines->crs);
  g_autofree char *description = g_strconcat ("DESCRIPTION=", lines->description, NULL);
  /* GeoJSON is in longitude and latitude, and is cut at 180°, wherever the system is known. */
  const char *options[] = { description,
                            !as_geojson                        ? "OVERWRITE=YES"
                            : srs != NULL && !OSRIsLocal (srs) ? "RFC7946=YES"
                                                               : NULL,
                            NULL };
  OGRLayerH layer =
      GDALDatasetCreateLayer (dataset, lines->name, srs, wkbLineString, (char **) options);
  OGRFieldDefnH field = OGR_Fld_Create (lines->field, OFTReal);
  gboolean done = layer != NULL && OGR_L_CreateField (layer, field, TRUE) == OGRERR_NONE
                  && OGR_L_StartTransaction (layer) == OGRERR_NONE;

  OGR_Fld_Destroy (field);
  for (guint i = 0; i < lines->n_lines && done; i++)
    done = write_line (layer, &lines->lines[i]);
  return done && OGR_L_CommitTransaction (layer) == OGRERR_NONE;
}

/* Opens a copy of @package under @name. */
static Dataset *
open_package (GBytes *package, const char *name)
{
  VSILFILE *file = VSIFOpenL (name, "wb");
  const gboolean is_copied =
      file != NULL
      && VSIFWriteL (g_bytes_get_data (package, NULL), g_bytes_get_size (package), 1, file) == 1;

  if (file != NULL)
    VSIFCloseL (file);
  return is_copied ? GDALOpenEx (name, GDAL_OF_VECTOR | GDAL_OF_UPDATE | GDAL_OF_VERBOSE_ERROR,
                                 (const char *[]){ "GPKG", NULL }, NULL, NULL)
                   : NULL;
}

/* Whether the layer @name is all that a GeoPackage holds, rasters and styles included. */
static gboolean
holds_only (Dataset *package, const char *name)
{
  OGRLayerH contents =
      GDALDatasetExecuteSQL (package, "SELECT table_name FROM gpkg_contents", NULL, NULL);
  const gboolean has_one = contents != NULL && OGR_L_GetFeatureCount (contents, TRUE) == 1;

  GDALDatasetReleaseResultSet (package, contents);
  return has_one && GDALDatasetGetLayerCount (package) == 1
         && GDALDatasetGetLayerByName (package, name) != NULL;
}

static GBytes *
encode_lines (const QdGisLines *lines, gboolean as_geojson, GBytes *package)
{
  g_autofree char *name = name_memory_file (as_geojson ? ".geojson" : ".gpkg");
  Dataset *dataset = package != NULL ? open_package (package, name) : NULL;

  /* Made afresh where nothing is to be kept, so that the same command gives the same bytes. */
  if (package == NULL || (dataset != NULL && holds_only (dataset, lines->name)))
    {
      g_clear_pointer (&dataset, GDALClose);
      VSIUnlink (name);
      dataset = GDALCreate (GDALGetDriverByName (as_geojson ? "GeoJSON" : "GPKG"), name, 0, 0, 0,
                            GDT_Unknown, NULL);
    }
  return finish_file (dataset, name, dataset != NULL && write_layer (dataset, lines, as_geojson));
}

G_MODULE_EXPORT const QdGisModule qd_gis_module = {
  QD_VERSION, start,  take_message, parse_crs,      crs_to_esri,
  convert,    covers, read_table,   encode_geotiff, encode_lines,
};
