#include "qd-gdal.h"

#include "qd-memory-cap.h"

/* GDAL and the hundred libraries behind it do not start without this much. */
#define LOADING_BYTES (24 << 20)

QdGdalFunctions gdal;

static gboolean
check_memory (GError **error)
{
  return qd_memory_cap_check_library (LOADING_BYTES, error);
}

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
  CPLHTTPResult *result = gdal.CPLCalloc (1, sizeof *result);

  result->nStatus = 1;
  return result;
}

static gboolean
start (GError **error)
{
  if (!qd_memory_cap_check (QD_GDAL_WORKING_BYTES, 0, error))
    return FALSE;

  gdal.CPLSetErrorHandler (gdal.CPLQuietErrorHandler);
  gdal.CPLHTTPSetFetchCallback (refuse_request, NULL);
  gdal.CPLSetConfigOption ("GDAL_PAM_ENABLED", "NO");
  /* The table reader finds a sheet's header itself, under any title rows. */
  gdal.CPLSetConfigOption ("OGR_XLSX_HEADERS", "DISABLE");
  gdal.CPLSetConfigOption ("OGR_ODS_HEADERS", "DISABLE");
  /* A GeoPackage would otherwise differ from run to run. */
  gdal.CPLSetConfigOption ("OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z");
  /* In megabytes: decoded messages would otherwise pile up. */
  gdal.CPLSetConfigOption ("GRIB_CACHEMAX", "1");
  gdal.GDALSetCacheMax64 (QD_GDAL_CACHE_BYTES);
  gdal.GDALAllRegister ();
  return TRUE;
}

gboolean
qd_gdal_load (GError **error)
{
  static QdLibrary library = {
    QD_GDAL_FILE,
    QD_GDAL_FUNCTIONS (QD_LIBRARY_NAME),
    &gdal,
    .failure = N_ (
        "GIS formats, coordinate systems, GRIB and Zarr need the GDAL library, which cannot be loaded: %s"),
    .check_memory = check_memory,
    .start = start,
  };

  return qd_library_load (&library, error);
}

void
qd_gdal_close (gpointer dataset)
{
  gdal.GDALClose (dataset);
}

char *
qd_gdal_take_message (void)
{
  char *message = g_utf8_make_valid (gdal.CPLGetLastErrorMsg (), -1);

  gdal.CPLErrorReset ();
  return message;
}

QdGdalSrs *
qd_gdal_new_srs (const char *text)
{
  g_autoptr (QdGdalSrs) srs = gdal.OSRNewSpatialReference (NULL);

  gdal.OSRSetAxisMappingStrategy (srs, OAMS_TRADITIONAL_GIS_ORDER);
  return text != NULL && strstr (text, "/vsi") == NULL
                 && gdal.OSRSetFromUserInput (srs, text) == OGRERR_NONE
             ? g_steal_pointer (&srs)
             : NULL;
}

char *
qd_gdal_export_wkt (QdGdalSrs *srs, const char *format)
{
  char *wkt = NULL, *copy = NULL;

  if (gdal.OSRExportToWktEx (srs, &wkt, (const char *[]){ format, NULL }) == OGRERR_NONE)
    copy = g_strdup (wkt);
  gdal.VSIFree (wkt);
  return copy;
}

QdCrs *
qd_gdal_describe_srs (QdGdalSrs *srs)
{
  const char *name = srs != NULL ? gdal.OSRGetName (srs) : NULL;
  char *unit = NULL;
  QdCrs *crs;

  /* A GeoPackage has placeholders where it means none. */
  if (name == NULL || g_str_has_prefix (name, "Undefined ")
      || !(gdal.OSRIsGeographic (srs) || gdal.OSRIsProjected (srs) || gdal.OSRIsLocal (srs)))
    return NULL;

  crs = g_new0 (QdCrs, 1);
  crs->wkt = qd_gdal_export_wkt (srs, "FORMAT=WKT2_2019");
  crs->name = g_utf8_make_valid (name, -1);
  if (gdal.OSRGetAuthorityName (srs, NULL) != NULL && gdal.OSRGetAuthorityCode (srs, NULL) != NULL)
    crs->code = g_strjoin (":", gdal.OSRGetAuthorityName (srs, NULL),
                           gdal.OSRGetAuthorityCode (srs, NULL), NULL);
  crs->is_lonlat = gdal.OSRIsGeographic (srs);
  crs->has_other_angles =
      crs->is_lonlat
      && (fabs (gdal.OSRGetAngularUnits (srs, NULL) - QD_RADIANS_PER_DEGREE) > 1e-9
          || gdal.OSRGetPrimeMeridian (srs, NULL) != 0);
  if (!crs->is_lonlat)
    gdal.OSRGetLinearUnits (srs, &unit);
  crs->unit = unit != NULL ? g_utf8_make_valid (unit, -1) : NULL;
  return crs;
}
