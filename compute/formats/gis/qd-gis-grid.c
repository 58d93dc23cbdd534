/* Reads one band of a raster through GDAL, a part of a row at a time. */

#include "qd-file.h"
#include "qd-gdal.h"
#include "qd-path.h"

typedef struct
{
  char *path;
  QdFileState state;
  QdGdalDataset *dataset;
  GDALRasterBandH band;
  gboolean starts_south;
} File;

static void
close_file (gpointer data)
{
  g_autofree File *file = data;

  g_clear_pointer (&file->dataset, gdal.GDALClose);
  g_free (file->path);
}

static gboolean
fail_with_reason (GError **error)
{
  g_autofree char *reason = qd_gdal_take_message ();

  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("The file is damaged, or is no raster such as GeoTIFF, NetCDF or an ESRI grid. %s"),
      reason);
}

/* The band's mask stands for its no-data value too. */
static gboolean
read_row (const QdGisGrid *grid, int row, int first, int n, double *cells, GError **error)
{
  const File *file = grid->file;
  const double scale = gdal.GDALGetRasterScale (file->band, NULL),
               offset = gdal.GDALGetRasterOffset (file->band, NULL);
  const int line = file->starts_south ? grid->size.height - 1 - row : row;
  g_autofree guint8 *is_valid = g_new (guint8, n);
  const gboolean is_read =
      gdal.GDALRasterIO (file->band, GF_Read, first, line, n, 1, cells, n, 1, GDT_Float64, 0, 0)
          == CE_None
      && gdal.GDALRasterIO (gdal.GDALGetMaskBand (file->band), GF_Read, first, line, n, 1, is_valid,
                            n, 1, GDT_Byte, 0, 0)
             == CE_None;

  if (!qd_file_state_check (&file->state, file->path, error))
    return FALSE;
  if (!is_read)
    return fail_with_reason (error);

  for (int i = 0; i < n; i++)
    cells[i] = is_valid[i] ? cells[i] * scale + offset : NAN;
  return TRUE;
}

/* None of these drivers follows a link to another machine. */
static QdGdalDataset *
open_dataset (const char *name)
{
  static const char *const drivers[] = { "GTiff", "netCDF", "GPKG", "HFA",     "EHdr",
                                         "ENVI",  "GSAG",   "GSBG", "GS7BG",   "SRTMHGT",
                                         "DTED",  "SAGA",   "RST",  "USGSDEM", "GRASSASCIIGrid",
                                         "XYZ",   NULL };

  gdal.CPLErrorReset ();
  return gdal.GDALOpenEx (name, GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL);
}

/* GDAL lists each as SUBDATASET_1_NAME=DRIVER:"path":variable. */
static gboolean
open_variable (File *file, const char *name, GError **error)
{
  g_autoptr (QdGdalDataset) whole = g_steal_pointer (&file->dataset);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *list = NULL;

  for (CSLConstList item = (CSLConstList) gdal.GDALGetMetadata (whole, "SUBDATASETS");
       item != NULL && *item != NULL; item++)
    {
      const char *full = strchr (*item, '='), *variable = strrchr (*item, ':');

      if (variable == NULL || full == NULL || full[-1] != 'E')
        continue;
      if (g_ascii_strcasecmp (variable + 1, name) == 0)
        return (file->dataset = open_dataset (full + 1)) != NULL || fail_with_reason (error);
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", variable + 1);
    }
  list = g_utf8_make_valid (names->str, -1);
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("The file has several variables, and none is called “%s”. They are: %s."),
                  name, list);
}

static gboolean
choose_band (QdGisGrid *grid, File *file, const char *name, GError **error)
{
  const int n = gdal.GDALGetRasterCount (file->dataset);
  int band = n;

  if (n == 0)
    return fail_with_reason (error);
  while (band > 1
         && g_ascii_strcasecmp (
                gdal.GDALGetDescription (gdal.GDALGetRasterBand (file->dataset, band)), name)
                != 0)
    band--;
  file->band = gdal.GDALGetRasterBand (file->dataset, band);
  grid->band = n > 1 ? band : 0;
  return TRUE;
}

static gboolean
find_extent (QdGisGrid *grid, File *file, GError **error)
{
  double t[6], end;

  if (gdal.GDALGetGeoTransform (file->dataset, t) != CE_None)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The raster does not say where it lies."));
  if (t[2] != 0 || t[4] != 0 || !(t[1] > 0 && fabs (t[5]) > 0))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The raster is rotated. Warp it so that its rows run from west to east."));

  grid->size =
      (QdSize){ gdal.GDALGetRasterXSize (file->dataset), gdal.GDALGetRasterYSize (file->dataset) };
  end = t[3] + grid->size.height * t[5];
  grid->extent =
      (QdExtent){ t[0], MIN (t[3], end), t[0] + grid->size.width * t[1], MAX (t[3], end) };
  grid->crs = qd_gdal_describe_srs (gdal.GDALGetSpatialRef (file->dataset));
  file->starts_south = t[5] > 0;
  return TRUE;
}

gboolean
qd_gis_grid_open (QdGisGrid *grid, const char *path, const char *name, GError **error)
{
  File *file;

  if (!qd_gdal_load (error))
    return FALSE;

  file = g_new0 (File, 1);
  *grid = (QdGisGrid){ .file = file, .read = read_row, .close = close_file };
  file->path = qd_path_make_absolute (path, NULL);
  return qd_file_state_note (&file->state, file->path, error)
         && ((file->dataset = open_dataset (file->path)) != NULL || fail_with_reason (error))
         && (gdal.GDALGetRasterCount (file->dataset) > 0 || open_variable (file, name, error))
         && choose_band (grid, file, name, error) && find_extent (grid, file, error);
}
