/* Writes GeoTIFF, GeoPackage and GeoJSON. The last two are made in GDAL's memory, and then saved
 * like any other output. */

#include "qd-file.h"
#include "qd-gdal-output.h"
#include "qd-memory-cap.h"

#include <glib/gstdio.h>

static char *
name_memory_file (const char *extension)
{
  static int count;

  gdal.CPLErrorReset ();
  return g_strdup_printf ("/vsimem/quadrant-%d%s", g_atomic_int_add (&count, 1), extension);
}

/* Closes @dataset, which may be NULL, and moves its file from GDAL's memory to @path. */
static gboolean
save (QdGdalDataset *dataset,
      const char *name,
      gboolean is_complete,
      const char *path,
      GError **error)
{
  g_autofree char *message = NULL;
  vsi_l_offset size = 0;
  gboolean is_saved;
  GByte *data;

  g_clear_pointer (&dataset, gdal.GDALClose);
  data = gdal.VSIGetMemFileBuffer (name, &size, TRUE);
  is_complete = is_complete && data != NULL && gdal.CPLGetLastErrorType () < CE_Failure;
  message = qd_gdal_take_message ();
  is_saved =
      is_complete ? qd_file_write (path, data, size, error) : qd_output_fail (path, message, error);
  gdal.VSIFree (data);
  return is_saved;
}

static gboolean
write_colours (QdGdalDataset *dataset, const QdGisRaster *raster)
{
  int rgba[] = { 1, 2, 3, 4 }, bgra[] = { 3, 2, 1, 4 }, argb[] = { 4, 1, 2, 3 };
  int *order = raster->type == QD_GIS_RGBA ? rgba : G_BYTE_ORDER == G_LITTLE_ENDIAN ? bgra : argb;
  const QdSize size = raster->size;

  return gdal.GDALDatasetRasterIOEx (dataset, GF_Write, 0, 0, size.width, size.height,
                                     (void *) raster->bands[0].cells, size.width, size.height,
                                     GDT_Byte, 4, order, 4, 4 * (GSpacing) size.width, 1, NULL)
         == CE_None;
}

static gboolean
write_bands (QdGdalDataset *dataset, const QdGisRaster *raster, GDALDataType type)
{
  const QdSize size = raster->size;

  for (guint i = 0; i < raster->n_bands; i++)
    {
      GDALRasterBandH band = gdal.GDALGetRasterBand (dataset, i + 1);

      if (raster->bands[i].name != NULL)
        gdal.GDALSetDescription (band, raster->bands[i].name);
      if (raster->bands[i].unit != NULL)
        gdal.GDALSetRasterUnitType (band, raster->bands[i].unit);
      if (type != GDT_Byte)
        gdal.GDALSetRasterNoDataValue (band, NAN);
    }
  for (guint i = 0; i < raster->n_bands; i++)
    if (gdal.GDALRasterIO (gdal.GDALGetRasterBand (dataset, i + 1), GF_Write, 0, 0, size.width,
                           size.height, (void *) raster->bands[i].cells, size.width, size.height,
                           type, 0, 0)
        != CE_None)
      return FALSE;
  return TRUE;
}

static gboolean
create_geotiff (const QdGisRaster *raster)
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
  g_autoptr (QdGdalSrs) srs = qd_gdal_new_srs (raster->crs);
  g_autoptr (QdGdalDataset) dataset =
      gdal.GDALCreate (gdal.GDALGetDriverByName ("GTiff"), QD_GDAL_OUTPUT_NAME, raster->size.width,
                       raster->size.height, is_colour ? 4 : (int) raster->n_bands, type,
                       (char **) (is_colour ? colour_options : number_options));

  if (dataset != NULL && raster->description != NULL)
    gdal.GDALSetMetadataItem (dataset, "TIFFTAG_IMAGEDESCRIPTION", raster->description, NULL);
  return dataset != NULL && gdal.GDALSetGeoTransform (dataset, transform) == CE_None
         && (raster->crs == NULL
             || (srs != NULL && gdal.GDALSetSpatialRef (dataset, srs) == CE_None))
         && (is_colour ? write_colours (dataset, raster) : write_bands (dataset, raster, type));
}

gboolean
qd_gis_write_geotiff (const QdGisRaster *raster, const char *path, GError **error)
{
  /* The file's, of which GDAL caches some. */
  const gsize bytes = (gsize) raster->size.width * raster->size.height * raster->n_bands
                      * (raster->type == QD_GIS_DOUBLE ? 8
                         : raster->type == QD_GIS_GREY ? 1
                                                       : 4);
  g_autoptr (QdGdalOutput) output = NULL;

  return qd_gdal_load (error)
         && qd_memory_cap_check (MIN (bytes, QD_GDAL_CACHE_BYTES) + QD_GDAL_WORKING_BYTES, 0, error)
         && (output = qd_gdal_output_new (path, error)) != NULL
         && qd_gdal_output_commit (output, create_geotiff (raster), error);
}

static gboolean
write_line (OGRLayerH layer, const QdGisLine *line)
{
  OGRFeatureH feature = gdal.OGR_F_Create (gdal.OGR_L_GetLayerDefn (layer));
  OGRGeometryH geometry = gdal.OGR_G_CreateGeometry (wkbLineString);
  gboolean done;

  gdal.OGR_G_SetPoints (geometry, line->n_points, line->points, 2 * sizeof (double),
                        line->points + 1, 2 * sizeof (double), NULL, 0);
  gdal.OGR_F_SetGeometryDirectly (feature, geometry);
  gdal.OGR_F_SetFieldDouble (feature, 0, line->value);
  done = gdal.OGR_L_CreateFeature (layer, feature) == OGRERR_NONE;
  gdal.OGR_F_Destroy (feature);
  return done;
}

static gboolean
write_layer (QdGdalDataset *dataset, const QdGisLines *lines, gboolean as_geojson)
{
  g_autoptr (QdGdalSrs) srs = qd_gdal_new_srs (lines->crs);
  g_autofree char *description = g_strconcat ("DESCRIPTION=", lines->description, NULL);
  /* GeoJSON is in longitude and latitude, and is cut at 180°, wherever the system is known. */
  const char *options[] = { description,
                            !as_geojson                             ? "OVERWRITE=YES"
                            : srs != NULL && !gdal.OSRIsLocal (srs) ? "RFC7946=YES"
                                                                    : NULL,
                            NULL };
  OGRLayerH layer =
      gdal.GDALDatasetCreateLayer (dataset, lines->name, srs, wkbLineString, (char **) options);
  OGRFieldDefnH field = gdal.OGR_Fld_Create (lines->field, OFTReal);
  gboolean done = layer != NULL && gdal.OGR_L_CreateField (layer, field, TRUE) == OGRERR_NONE
                  && gdal.OGR_L_StartTransaction (layer) == OGRERR_NONE;

  gdal.OGR_Fld_Destroy (field);
  for (guint i = 0; i < lines->n_lines && done; i++)
    done = write_line (layer, &lines->lines[i]);
  return done && gdal.OGR_L_CommitTransaction (layer) == OGRERR_NONE;
}

/* Opens a copy of @package under @name. */
static QdGdalDataset *
open_package (GBytes *package, const char *name)
{
  VSILFILE *file = gdal.VSIFOpenL (name, "wb");
  const gboolean is_copied =
      file != NULL
      && gdal.VSIFWriteL (g_bytes_get_data (package, NULL), g_bytes_get_size (package), 1, file)
             == 1;

  if (file != NULL)
    gdal.VSIFCloseL (file);
  return is_copied ? gdal.GDALOpenEx (name, GDAL_OF_VECTOR | GDAL_OF_UPDATE | GDAL_OF_VERBOSE_ERROR,
                                      (const char *[]){ "GPKG", NULL }, NULL, NULL)
                   : NULL;
}

/* Whether the layer @name is all that a GeoPackage holds, rasters and styles included. */
static gboolean
holds_only (QdGdalDataset *package, const char *name)
{
  OGRLayerH contents =
      gdal.GDALDatasetExecuteSQL (package, "SELECT table_name FROM gpkg_contents", NULL, NULL);
  const gboolean has_one = contents != NULL && gdal.OGR_L_GetFeatureCount (contents, TRUE) == 1;

  gdal.GDALDatasetReleaseResultSet (package, contents);
  return has_one && gdal.GDALDatasetGetLayerCount (package) == 1
         && gdal.GDALDatasetGetLayerByName (package, name) != NULL;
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
      || memcmp (g_bytes_get_data (head, NULL), QD_SQLITE_MARK, strlen (QD_SQLITE_MARK)) != 0)
    return TRUE;
  return check_closed (path, error) && (*package = qd_input_read_whole (input, error)) != NULL
         && qd_check_room (2 * g_bytes_get_size (*package), error);
}

gboolean
qd_gis_write_lines (const QdGisLines *lines, const char *path, GError **error)
{
  const gboolean as_geojson = qd_file_has_extension (path, ".geojson");
  g_autoptr (GBytes) package = NULL;
  g_autofree char *name = NULL;
  QdGdalDataset *dataset;

  if (!qd_gdal_load (error) || (!as_geojson && !read_package (path, &package, error)))
    return FALSE;

  name = name_memory_file (as_geojson ? ".geojson" : ".gpkg");
  dataset = package != NULL ? open_package (package, name) : NULL;

  /* Made afresh where nothing is to be kept, so that the same command gives the same bytes. */
  if (package == NULL || (dataset != NULL && holds_only (dataset, lines->name)))
    {
      g_clear_pointer (&dataset, gdal.GDALClose);
      gdal.VSIUnlink (name);
      dataset = gdal.GDALCreate (gdal.GDALGetDriverByName (as_geojson ? "GeoJSON" : "GPKG"), name,
                                 0, 0, 0, GDT_Unknown, NULL);
    }
  return save (dataset, name, dataset != NULL && write_layer (dataset, lines, as_geojson), path,
               error);
}
