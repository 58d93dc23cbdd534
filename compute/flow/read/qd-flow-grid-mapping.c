/* Longitudes and latitudes for a file that has only projected axes and a CF grid mapping. The two
 * that ocean models use most are worked out here; a transverse Mercator is left to GDAL. */

#include "qd-flow-layout.h"
#include "qd-flow-curvilinear.h"
#include "qd-gis.h"
#include "qd-text.h"

#define WGS84_RADIUS 6378137.0
#define WGS84_INVERSE_FLATTENING 298.257223563

typedef struct
{
  gboolean is_rotated;
  double longitude,
      latitude; /* of the rotated pole; or the meridian that is upright, and the pole */
  double x_origin, y_origin;
  double eccentricity, scale; /* a point lies scale * find_reach () from the pole */
} Mapping;

static double
get_number (const QdVariable *mapping, const char *name, double fallback)
{
  qd_variable_get_numbers (mapping, name, &fallback, 1);
  return fallback;
}

/* How much further from the pole an ellipsoid puts a latitude than a sphere does. */
static double
find_bulge (double e, double latitude)
{
  return pow ((1 + e * sin (latitude)) / (1 - e * sin (latitude)), e / 2);
}

static double
find_reach (double e, double latitude)
{
  return tan (G_PI / 4 - latitude / 2) * find_bulge (e, latitude);
}

static void
read_ellipsoid (const QdVariable *variable, double *radius, double *eccentricity)
{
  const double sphere = get_number (variable, "earth_radius", NAN);
  const double major =
      get_number (variable, "semi_major_axis", isnan (sphere) ? WGS84_RADIUS : sphere);
  const double inverse =
      get_number (variable, "inverse_flattening",
                  major == WGS84_RADIUS && isnan (sphere) ? WGS84_INVERSE_FLATTENING : 0);
  const double minor =
      get_number (variable, "semi_minor_axis", inverse > 0 ? major - major / inverse : major);

  *radius = major;
  *eccentricity = sqrt (1 - minor * minor / (major * major));
}

static Mapping
read_stereographic (const QdVariable *variable, double radius, double e)
{
  const double parallel = get_number (variable, "standard_parallel", 90),
               phi = fabs (parallel) * QD_RADIANS_PER_DEGREE;
  const double scale = fabs (parallel) < 89.999
                           ? cos (phi) / sqrt (1 - pow (e * sin (phi), 2)) / find_reach (e, phi)
                           : 2 * get_number (variable, "scale_factor_at_projection_origin", 1)
                                 / sqrt (pow (1 + e, 1 + e) * pow (1 - e, 1 - e));

  return (Mapping){ FALSE,
                    get_number (variable, "straight_vertical_longitude_from_pole",
                                get_number (variable, "longitude_of_projection_origin", 0)),
                    get_number (variable, "latitude_of_projection_origin", parallel),
                    get_number (variable, "false_easting", 0),
                    get_number (variable, "false_northing", 0),
                    e,
                    scale * radius };
}

static QdFlowLonLat
unproject_stereographic (const Mapping *mapping, double x, double y)
{
  const double side = mapping->latitude > 0 ? 1 : -1, reach = hypot (x, y) / mapping->scale;
  double latitude = 0;

  for (int i = 0; i < (mapping->eccentricity > 0 ? 5 : 1); i++)
    latitude = G_PI / 2 - 2 * atan (reach / find_bulge (mapping->eccentricity, latitude));
  return (QdFlowLonLat){ mapping->longitude + atan2 (x, -side * y) / QD_RADIANS_PER_DEGREE,
                         side * latitude / QD_RADIANS_PER_DEGREE };
}

static QdFlowLonLat
unrotate (const Mapping *mapping, double x, double y)
{
  const QdFlowVector point = qd_flow_vector_at (x, y),
                     pole = qd_flow_vector_at (0, mapping->latitude);
  QdFlowLonLat place = qd_flow_vector_to_degrees ((QdFlowVector){
      point.z * pole.x - point.x * pole.z, -point.y, qd_flow_vector_dot (point, pole) });

  place.longitude += mapping->longitude;
  return place;
}

/* It is often text, and so not among the listed variables. The long form of the attribute is
 * "crs: x y". */
static gboolean
find_mapping_variable (const QdFlowLayout *layout, QdVariable *variable)
{
  g_autofree char *name = qd_variable_dup_text (layout->variable, "grid_mapping");

  *variable = (QdVariable){ layout->variable->file };
  if (name == NULL)
    return FALSE;
  name[strcspn (name, ":")] = '\0';
  return netcdf.nc_inq_varid (variable->file, name, &variable->id) == NC_NOERR;
}

char *
qd_flow_layout_dup_projection (const QdFlowLayout *layout)
{
  QdVariable variable;

  return find_mapping_variable (layout, &variable)
             ? qd_variable_dup_text (&variable, "grid_mapping_name")
             : NULL;
}

gboolean
qd_flow_layout_has_rotated_pole (const QdFlowLayout *layout)
{
  g_autofree char *name = qd_flow_layout_dup_projection (layout);

  return name != NULL && g_ascii_strcasecmp (name, "rotated_latitude_longitude") == 0;
}

/* @points hold x and y at first, here and below. */
static void
unproject (const Mapping *mapping, QdFlowLonLat *points, gsize n)
{
  for (gsize i = 0; i < n; i++)
    points[i] = (mapping->is_rotated ? unrotate : unproject_stereographic) (
        mapping, points[i].longitude - mapping->x_origin, points[i].latitude - mapping->y_origin);
}

static double
get_central_meridian (const QdVariable *variable)
{
  return get_number (variable, "longitude_of_central_meridian",
                     get_number (variable, "longitude_of_projection_origin", NAN));
}

static void
add_term (GString *system, const char *name, double value)
{
  g_string_append_printf (system, " +%s=", name);
  qd_text_append_double (system, value);
}

/* The false origin is in the axes' own @unit, which is given in metres. */
static gboolean
unproject_mercator (const QdVariable *variable,
                    double unit,
                    QdFlowLonLat *points,
                    gsize n,
                    GError **error)
{
  g_autoptr (GString) system = g_string_new ("+proj=tmerc");
  g_autoptr (QdCrs) from = NULL, to = NULL;
  double radius, e;

  read_ellipsoid (variable, &radius, &e);
  add_term (system, "a", radius);
  add_term (system, "b", radius * sqrt (1 - e * e));
  add_term (system, "to_meter", unit);
  add_term (system, "lon_0", get_central_meridian (variable));
  add_term (system, "lat_0", get_number (variable, "latitude_of_projection_origin", 0));
  add_term (system, "k",
            get_number (variable, "scale_factor_at_central_meridian",
                        get_number (variable, "scale_factor_at_projection_origin", 1)));
  add_term (system, "x_0", unit * get_number (variable, "false_easting", 0));
  add_term (system, "y_0", unit * get_number (variable, "false_northing", 0));
  return (from = qd_crs_new (system->str, error)) != NULL
         && (to = qd_crs_new (QD_GIS_LONLAT, error)) != NULL
         && qd_crs_convert (from, to, (double *) points, 2, n, error);
}

/* Fails unless the mapping is a known one, with all that it needs. */
static gboolean
read_mapping (const QdVariable *variable, double unit, Mapping *mapping)
{
  double radius, e;

  read_ellipsoid (variable, &radius, &e);
  if (qd_variable_text_is (variable, "grid_mapping_name", "rotated_latitude_longitude"))
    *mapping = (Mapping){ TRUE, get_number (variable, "grid_north_pole_longitude", NAN),
                          get_number (variable, "grid_north_pole_latitude", NAN),
                          get_number (variable, "north_pole_grid_longitude", 0) };
  else if (qd_variable_text_is (variable, "grid_mapping_name", "polar_stereographic"))
    *mapping = read_stereographic (variable, radius / unit, e);
  else
    return FALSE;
  return !isnan (mapping->longitude + mapping->latitude + mapping->scale);
}

gboolean
qd_flow_layout_unproject (const QdFlowLayout *layout, QdFlowPlaces *places, GError **error)
{
  const QdVariable *x_axis = qd_flow_layout_find_axis (layout, QD_ROLE_X),
                   *y_axis = qd_flow_layout_find_axis (layout, QD_ROLE_Y);
  const gsize n = (gsize) places->columns * places->rows;
  g_autofree char *units = x_axis != NULL ? qd_variable_dup_units (x_axis) : NULL;
  const double unit = units != NULL ? qd_flow_parse_length_units (units) : NAN;
  g_autofree double *x = NULL, *y = NULL;
  g_autofree QdFlowLonLat *points = NULL;
  gboolean is_mercator;
  QdVariable variable;
  Mapping mapping;

  if (x_axis == NULL || y_axis == NULL || !find_mapping_variable (layout, &variable))
    return TRUE;
  is_mercator = qd_variable_text_is (&variable, "grid_mapping_name", "transverse_mercator")
                && !isnan (unit + get_central_meridian (&variable));
  if (!is_mercator && !read_mapping (&variable, unit, &mapping))
    return TRUE;

  if ((x = qd_variable_read_coordinate (x_axis, error)) == NULL
      || (y = qd_variable_read_coordinate (y_axis, error)) == NULL
      || (points = qd_try_alloc (n, sizeof *points, error)) == NULL
      || (places->longitudes = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (places->latitudes = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    points[i] = (QdFlowLonLat){ x[i % places->columns], y[i / places->columns] };
  if (!is_mercator)
    unproject (&mapping, points, n);
  else if (!unproject_mercator (&variable, unit, points, n, error))
    return FALSE;

  for (gsize i = 0; i < n; i++)
    {
      const gboolean is_known = isfinite (points[i].longitude + points[i].latitude);

      places->longitudes[i] = is_known ? points[i].longitude : NAN;
      places->latitudes[i] = is_known ? points[i].latitude : NAN;
    }
  return TRUE;
}
