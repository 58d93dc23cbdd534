/* Polar stereographic and rotated pole are worked out here; a transverse Mercator needs GDAL. */

#include "qd-flow-grid-mapping.h"

#include "qd-gis.h"
#include "qd-text.h"

#define WGS84_RADIUS 6378137.0
#define WGS84_INVERSE_FLATTENING 298.257223563

typedef struct
{
  gboolean is_rotated;
  double longitude; /* of the rotated pole, or the central meridian */
  double latitude;  /* of either pole */
  double x_origin, y_origin;
  double eccentricity, scale; /* a point lies scale * polar_distance () from the pole */
} Mapping;

/* The factor by which an ellipsoid of eccentricity @e lengthens the distance from the pole. */
static double
ellipsoid_factor (double e, double latitude)
{
  return pow ((1 + e * sin (latitude)) / (1 - e * sin (latitude)), e / 2);
}

static double
polar_distance (double e, double latitude)
{
  return tan (G_PI / 4 - latitude / 2) * ellipsoid_factor (e, latitude);
}

static void
read_ellipsoid (const QdVariable *crs, double *radius, double *eccentricity)
{
  const double sphere = qd_flow_get_number (crs, "earth_radius", NAN);
  const double major =
      qd_flow_get_number (crs, "semi_major_axis", isnan (sphere) ? WGS84_RADIUS : sphere);
  const double inverse =
      qd_flow_get_number (crs, "inverse_flattening",
                          major == WGS84_RADIUS && isnan (sphere) ? WGS84_INVERSE_FLATTENING : 0);
  const double minor =
      qd_flow_get_number (crs, "semi_minor_axis", inverse > 0 ? major - major / inverse : major);

  *radius = major;
  *eccentricity = sqrt (1 - minor * minor / (major * major));
}

static Mapping
read_stereographic (const QdVariable *crs, double radius, double e)
{
  const double parallel = qd_flow_get_number (crs, "standard_parallel", 90),
               phi = fabs (parallel) * QD_RADIANS_PER_DEGREE;
  const double scale = fabs (parallel) < 89.999
                           ? cos (phi) / sqrt (1 - pow (e * sin (phi), 2)) / polar_distance (e, phi)
                           : 2 * qd_flow_get_number (crs, "scale_factor_at_projection_origin", 1)
                                 / sqrt (pow (1 + e, 1 + e) * pow (1 - e, 1 - e));
  const double origin = qd_flow_get_number (crs, "longitude_of_projection_origin", 0);

  return (Mapping){ FALSE,
                    qd_flow_get_number (crs, "straight_vertical_longitude_from_pole", origin),
                    qd_flow_get_number (crs, "latitude_of_projection_origin", parallel),
                    qd_flow_get_number (crs, "false_easting", 0),
                    qd_flow_get_number (crs, "false_northing", 0),
                    e,
                    scale * radius };
}

static QdLonLat
unproject_stereographic (const Mapping *mapping, double x, double y)
{
  const double side = mapping->latitude > 0 ? 1 : -1, distance = hypot (x, y) / mapping->scale;
  double latitude = 0;

  for (int i = 0; i < (mapping->eccentricity > 0 ? 5 : 1); i++)
    latitude = G_PI / 2 - 2 * atan (distance / ellipsoid_factor (mapping->eccentricity, latitude));
  return (QdLonLat){ mapping->longitude + atan2 (x, -side * y) / QD_RADIANS_PER_DEGREE,
                     side * latitude / QD_RADIANS_PER_DEGREE };
}

static QdLonLat
unrotate (const Mapping *mapping, double x, double y)
{
  const QdVector3 point = qd_vector_at (x, y), pole = qd_vector_at (0, mapping->latitude);
  QdLonLat place = qd_vector_to_degrees (
      (QdVector3){ point.z * pole.x - point.x * pole.z, -point.y, qd_vector_dot (point, pole) });

  place.longitude += mapping->longitude;
  return place;
}

/* The variable that holds the mapping is often text, and so not among the listed ones. The long
 * form of the attribute is "crs: x y". */
static gboolean
find_mapping_variable (const QdVariable *variable, QdVariable *crs)
{
  g_autofree char *name = qd_variable_dup_text (variable, "grid_mapping");

  *crs = (QdVariable){ variable->file };
  if (name == NULL)
    return FALSE;
  name[strcspn (name, ":")] = '\0';
  return netcdf.nc_inq_varid (crs->file, name, &crs->id) == NC_NOERR;
}

char *
qd_flow_dup_grid_mapping_name (const QdVariable *variable)
{
  QdVariable crs;

  return find_mapping_variable (variable, &crs) ? qd_variable_dup_text (&crs, "grid_mapping_name")
                                                : NULL;
}

static double
get_central_meridian (const QdVariable *crs)
{
  return qd_flow_get_number (crs, "longitude_of_central_meridian",
                             qd_flow_get_number (crs, "longitude_of_projection_origin", NAN));
}

static void
add_term (GString *system, const char *name, double value)
{
  g_string_append_printf (system, " +%s=", name);
  qd_text_append_double (system, value);
}

/* Converts @points in place. They and the false origin are in units of @unit metres. */
static gboolean
unproject_mercator (const QdVariable *crs, double unit, QdLonLat *points, gsize n, GError **error)
{
  g_autoptr (GString) system = g_string_new ("+proj=tmerc");
  g_autoptr (QdCrs) from = NULL, to = NULL;
  double radius, e;

  read_ellipsoid (crs, &radius, &e);
  add_term (system, "a", radius);
  add_term (system, "b", radius * sqrt (1 - e * e));
  add_term (system, "to_meter", unit);
  add_term (system, "lon_0", get_central_meridian (crs));
  add_term (system, "lat_0", qd_flow_get_number (crs, "latitude_of_projection_origin", 0));
  add_term (system, "k",
            qd_flow_get_number (crs, "scale_factor_at_central_meridian",
                                qd_flow_get_number (crs, "scale_factor_at_projection_origin", 1)));
  add_term (system, "x_0", unit * qd_flow_get_number (crs, "false_easting", 0));
  add_term (system, "y_0", unit * qd_flow_get_number (crs, "false_northing", 0));
  return (from = qd_crs_new (system->str, error)) != NULL
         && (to = qd_crs_new (QD_GIS_LONLAT, error)) != NULL
         && qd_crs_convert (from, to, (double *) points, 2, n, error);
}

/* Fails unless the mapping is a known one, with all that it needs. */
static gboolean
read_mapping (const QdVariable *crs, double unit, Mapping *mapping)
{
  double radius, e;

  read_ellipsoid (crs, &radius, &e);
  if (qd_variable_text_is (crs, "grid_mapping_name", "rotated_latitude_longitude"))
    *mapping = (Mapping){ TRUE, qd_flow_get_number (crs, "grid_north_pole_longitude", NAN),
                          qd_flow_get_number (crs, "grid_north_pole_latitude", NAN),
                          qd_flow_get_number (crs, "north_pole_grid_longitude", 0) };
  else if (qd_variable_text_is (crs, "grid_mapping_name", "polar_stereographic"))
    *mapping = read_stereographic (crs, radius / unit, e);
  else
    return FALSE;
  return !isnan (mapping->longitude + mapping->latitude + mapping->scale);
}

gboolean
qd_flow_unproject_axes (const QdVariable *variable,
                        const QdVariable *const axes[2],
                        QdFlowCoordinates *places,
                        GError **error)
{
  const gsize columns = places->columns, n = columns * places->rows;
  const double unit = qd_flow_get_unit_metres (axes[0]);
  g_autofree double *x = NULL, *y = NULL;
  g_autofree QdLonLat *points = NULL;
  gboolean is_mercator;
  Mapping mapping = { 0 };
  QdVariable crs;

  if (axes[0] == NULL || axes[1] == NULL || !find_mapping_variable (variable, &crs))
    return TRUE;
  is_mercator = qd_variable_text_is (&crs, "grid_mapping_name", "transverse_mercator")
                && !isnan (unit + get_central_meridian (&crs));
  if (!is_mercator && !read_mapping (&crs, unit, &mapping))
    return TRUE;

  if ((x = qd_variable_read_coordinate (axes[0], error)) == NULL
      || (y = qd_variable_read_coordinate (axes[1], error)) == NULL
      || (points = qd_try_alloc (n, sizeof *points, error)) == NULL
      || (places->longitudes = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (places->latitudes = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    points[i] = is_mercator ? (QdLonLat){ x[i % columns], y[i / columns] }
                            : (mapping.is_rotated ? unrotate : unproject_stereographic) (
                                &mapping, x[i % columns] - mapping.x_origin,
                                y[i / columns] - mapping.y_origin);
  if (is_mercator && !unproject_mercator (&crs, unit, points, n, error))
    return FALSE;

  for (gsize i = 0; i < n; i++)
    {
      const gboolean is_known = isfinite (points[i].longitude + points[i].latitude);

      places->longitudes[i] = is_known ? points[i].longitude : NAN;
      places->latitudes[i] = is_known ? points[i].latitude : NAN;
    }
  return TRUE;
}
