/* Coordinate systems: parsing them, and converting places between them. */

#include "qd-gdal.h"

/* Countries use a zone well beyond its edges. */
#define AREA_MARGIN_DEGREES 15

QdCrs *
qd_crs_new (const char *text, GError **error)
{
  g_autofree char *start = g_utf8_make_valid (text, MIN (strlen (text), 60));
  g_autoptr (QdGdalSrs) srs = NULL;
  QdCrs *crs;

  if (!qd_gdal_load (error))
    return NULL;

  srs = qd_gdal_new_srs (text);
  if ((crs = qd_gdal_describe_srs (srs)) == NULL)
    return qd_fail_null (
        error, QD_ERROR_USAGE,
        _ ("“%s” is no known coordinate system. Give a code such as EPSG:32632, WKT or a PROJ string."),
        start);
  return crs;
}

char *
qd_crs_to_esri (const char *text, GError **error)
{
  g_autoptr (QdGdalSrs) srs = NULL;
  char *esri;

  if (!qd_gdal_load (error))
    return NULL;
  if ((srs = qd_gdal_new_srs (text)) == NULL
      || (esri = qd_gdal_export_wkt (srs, "FORMAT=WKT1_ESRI")) == NULL)
    return qd_fail_null (error, QD_ERROR_OUTPUT,
                         _ ("This coordinate system cannot be written as a .prj file."));
  return esri;
}

static gboolean
convert (const char *from, const char *to, double *places, gsize stride, gsize n)
{
  g_autoptr (QdGdalSrs) source = qd_gdal_new_srs (from), target = qd_gdal_new_srs (to);
  OGRCoordinateTransformationH transform =
      source != NULL && target != NULL ? gdal.OCTNewCoordinateTransformation (source, target)
                                       : NULL;

  for (double *place = places; place < places + n * stride && transform != NULL; place += stride)
    if (!gdal.OCTTransform (transform, 1, place, place + 1, NULL))
      place[0] = place[1] = INFINITY;
  gdal.OCTDestroyCoordinateTransformation (transform);
  gdal.CPLErrorReset ();
  return transform != NULL;
}

gboolean
qd_crs_convert (const QdCrs *from,
                const QdCrs *to,
                double *places,
                gsize stride,
                gsize n,
                GError **error)
{
  return qd_gdal_load (error)
         && (convert (from->wkt, to->wkt, places, stride, n)
             || qd_fail (error, QD_ERROR_INPUT, _ ("There is no way to convert from “%s” to “%s”."),
                         from->name, to->name));
}

gboolean
qd_crs_covers (const QdCrs *crs, double x, double y)
{
  g_autoptr (QdGdalSrs) srs = qd_gdal_new_srs (crs->wkt),
                        base = srs != NULL ? gdal.OSRCloneGeogCS (srs) : NULL;
  g_autofree char *base_text = base != NULL ? qd_gdal_export_wkt (base, "FORMAT=WKT2_2019") : NULL;
  double west, south, east, north, place[] = { x, y }, scale;

  if (base_text == NULL || !gdal.OSRGetAreaOfUse (srs, &west, &south, &east, &north, NULL)
      || west < -180 || !convert (crs->wkt, base_text, place, 2, 1))
    return TRUE;

  scale = gdal.OSRGetAngularUnits (base, NULL) / QD_RADIANS_PER_DEGREE;
  east += east < west ? 360 : 0;
  return qd_longitude_from (place[0] * scale + gdal.OSRGetPrimeMeridian (base, NULL),
                            west - AREA_MARGIN_DEGREES)
             <= east + AREA_MARGIN_DEGREES
         && place[1] * scale >= south - AREA_MARGIN_DEGREES
         && place[1] * scale <= north + AREA_MARGIN_DEGREES;
}
