#include "qd-projection.h"

#include "qd-text.h"

/* Mercator's poles, and the far one of a polar map, lie at infinity. */
#define LAST_LATITUDE 89.9

/* The sphere of EPSG:3857. */
#define MERCATOR_RADIUS_M 6378137

/* From the pole. */
static QdVector3
project_polar (const QdProjection *projection, QdLonLat place)
{
  const double pole = qd_projection_get_pole (projection),
               angle = (place.longitude - projection->meridian) * QD_RADIANS_PER_DEGREE,
               away = 90 - MAX (pole * place.latitude, -LAST_LATITUDE),
               radius = 2 * tan (away / 2 * QD_RADIANS_PER_DEGREE);

  return (QdVector3){ radius * sin (angle), -pole * radius * cos (angle) };
}

static QdLonLat
unproject_polar (const QdProjection *projection, QdVector3 at)
{
  const double pole = qd_projection_get_pole (projection);

  return (QdLonLat){ projection->meridian + atan2 (at.x, -pole * at.y) / QD_RADIANS_PER_DEGREE,
                     pole * (90 - 2 * atan (hypot (at.x, at.y) / 2) / QD_RADIANS_PER_DEGREE) };
}

static QdVector3
project_globe (QdLonLat centre, QdLonLat place)
{
  const QdVector3 point = qd_vector_at (place.longitude - centre.longitude, place.latitude),
                  eye = qd_vector_at (0, centre.latitude);

  return (QdVector3){ point.y, point.z * eye.x - point.x * eye.z, qd_vector_dot (point, eye) };
}

/* NaN off the disc. */
static QdLonLat
unproject_globe (QdLonLat centre, double x, double y)
{
  const QdVector3 eye = qd_vector_at (0, centre.latitude);
  const double depth = sqrt (1 - x * x - y * y);
  const QdLonLat place =
      qd_vector_to_degrees ((QdVector3){ depth * eye.x - y * eye.z, x, depth * eye.z + y * eye.x });

  return (QdLonLat){ place.longitude + centre.longitude, place.latitude };
}

static double
project_latitude (QdProjectionKind kind, double latitude)
{
  return kind == QD_PROJECTION_MAP
             ? latitude
             : asinh (tan (CLAMP (latitude, -LAST_LATITUDE, LAST_LATITUDE) * QD_RADIANS_PER_DEGREE))
                   / QD_RADIANS_PER_DEGREE;
}

QdVector3
qd_projection_project (const QdProjection *projection, QdLonLat place)
{
  if (projection->kind == QD_PROJECTION_GLOBE)
    return project_globe (projection->centre, place);
  if (projection->kind == QD_PROJECTION_POLAR)
    return qd_vector_add (project_polar (projection, place), -1,
                          project_polar (projection, projection->centre));
  return (QdVector3){ place.longitude, project_latitude (projection->kind, place.latitude) };
}

gboolean
qd_projection_unproject (const QdProjection *projection, double x, double y, QdLonLat *place)
{
  *place = (QdLonLat){ x, y };
  if (projection->kind == QD_PROJECTION_MERCATOR)
    place->latitude = atan (sinh (y * QD_RADIANS_PER_DEGREE)) / QD_RADIANS_PER_DEGREE;
  else if (projection->kind == QD_PROJECTION_GLOBE)
    *place = unproject_globe (projection->centre, x, y);
  else if (projection->kind == QD_PROJECTION_POLAR)
    *place =
        unproject_polar (projection, qd_vector_add (project_polar (projection, projection->centre),
                                                    1, (QdVector3){ x, y }));
  if (qd_projection_is_azimuthal (projection))
    place->longitude = remainder (place->longitude, 360);
  return fabs (place->latitude) <= 90;
}

QdExtent
qd_projection_project_extent (QdProjectionKind kind, QdExtent degrees)
{
  return (QdExtent){ degrees.x_min, project_latitude (kind, degrees.y_min), degrees.x_max,
                     project_latitude (kind, degrees.y_max) };
}

char *
qd_projection_describe_crs (const QdProjection *projection, QdExtent *extent)
{
  const gboolean is_polar = projection->kind == QD_PROJECTION_POLAR,
                 is_mercator = projection->kind == QD_PROJECTION_MERCATOR;
  const double metres = is_mercator ? MERCATOR_RADIUS_M * QD_RADIANS_PER_DEGREE : QD_EARTH.radius_m;
  const QdVector3 origin =
      is_polar ? project_polar (projection, projection->centre) : (QdVector3){ 0 };
  GString *crs;

  *extent = (QdExtent){ (extent->x_min + origin.x) * metres, (extent->y_min + origin.y) * metres,
                        (extent->x_max + origin.x) * metres, (extent->y_max + origin.y) * metres };
  if (is_mercator)
    return g_strdup ("EPSG:3857");

  crs = g_string_new (NULL);
  g_string_printf (crs, "+proj=%s +R=%d +lon_0=", is_polar ? "stere" : "ortho", (int) metres);
  qd_text_append_double (
      crs, remainder (is_polar ? projection->meridian : projection->centre.longitude, 360));
  qd_text_append_double (g_string_append (crs, " +lat_0="),
                         is_polar ? 90 * qd_projection_get_pole (projection)
                                  : projection->centre.latitude);
  return g_string_free (crs, FALSE);
}
