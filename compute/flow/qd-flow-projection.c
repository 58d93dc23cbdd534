/* Longitudes and latitudes for a file that has only projected axes and a CF grid mapping. The three
 * mappings that ocean models use most are known. */

#include "qd-flow-layout.h"
#include "qd-flow-mesh.h"

#define WGS84_RADIUS 6378137.0
#define WGS84_INVERSE_FLATTENING 298.257223563

typedef struct _Mapping Mapping;

struct _Mapping
{
  QdFlowLonLat (*unproject) (const Mapping *mapping, double x, double y);
  double longitude,
      latitude; /* of the rotated pole; or the meridian that is upright, and the pole */
  double x_origin, y_origin;
  double eccentricity, scale; /* a point lies scale * find_reach () from the pole */
  double
      series[3]; /* of a transverse Mercator, whose scale is the length of a radian of meridian */
};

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

/* The reverse. */
static double
find_latitude (double e, double reach)
{
  double latitude = 0;

  for (int i = 0; i < (e > 0 ? 5 : 1); i++)
    latitude = G_PI / 2 - 2 * atan (reach / find_bulge (e, latitude));
  return latitude;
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

static QdFlowLonLat
unproject_stereographic (const Mapping *mapping, double x, double y)
{
  const double side = mapping->latitude > 0 ? 1 : -1;
  const double latitude = find_latitude (mapping->eccentricity, hypot (x, y) / mapping->scale);

  return (QdFlowLonLat){ mapping->longitude + atan2 (x, -side * y) / QD_RADIANS_PER_DEGREE,
                         side * latitude / QD_RADIANS_PER_DEGREE };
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

  return (Mapping){ unproject_stereographic,
                    get_number (variable, "straight_vertical_longitude_from_pole",
                                get_number (variable, "longitude_of_projection_origin", 0)),
                    get_number (variable, "latitude_of_projection_origin", parallel),
                    get_number (variable, "false_easting", 0),
                    get_number (variable, "false_northing", 0),
                    e,
                    scale * radius };
}

/* Krüger's series to the third order, which is good to a millimetre within a zone. */
static QdFlowLonLat
unproject_mercator (const Mapping *mapping, double x, double y)
{
  const double up = y / mapping->scale, across = x / mapping->scale;
  double xi = up, eta = across, conformal;

  for (int k = 2; k <= 6; k += 2)
    {
      xi -= mapping->series[k / 2 - 1] * sin (k * up) * cosh (k * across);
      eta -= mapping->series[k / 2 - 1] * cos (k * up) * sinh (k * across);
    }
  conformal = asin (sin (xi) / cosh (eta));
  return (QdFlowLonLat){ mapping->longitude + atan2 (sinh (eta), cos (xi)) / QD_RADIANS_PER_DEGREE,
                         find_latitude (mapping->eccentricity, find_reach (0, conformal))
                             / QD_RADIANS_PER_DEGREE };
}

static Mapping
read_mercator (const QdVariable *variable, double radius, double e)
{
  const double ratio = sqrt (1 - e * e), n = (1 - ratio) / (1 + ratio);
  const double origin =
      get_number (variable, "latitude_of_projection_origin", 0) * QD_RADIANS_PER_DEGREE;
  const double scale = get_number (variable, "scale_factor_at_central_meridian",
                                   get_number (variable, "scale_factor_at_projection_origin", 1))
                       * radius / (1 + n) * (1 + n * n / 4);
  const double arc = origin - (1.5 * n - 9 * n * n * n / 16) * sin (2 * origin)
                     + 15 * n * n / 16 * sin (4 * origin) - 35 * n * n * n / 48 * sin (6 * origin);

  return (Mapping){
    unproject_mercator,
    get_number (variable, "longitude_of_central_meridian",
                get_number (variable, "longitude_of_projection_origin", NAN)),
    .x_origin = get_number (variable, "false_easting", 0),
    .y_origin = get_number (variable, "false_northing", 0) - scale * arc,
    .eccentricity = e,
    .scale = scale,
    .series = { n / 2 - 2 * n * n / 3 + 37 * n * n * n / 96, n * n / 48 + n * n * n / 15,
                17 * n * n * n / 480 },
  };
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
  return nc_inq_varid (variable->file, name, &variable->id) == NC_NOERR;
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

static gboolean
find_mapping (const QdFlowLayout *layout, const QdVariable *x_axis, Mapping *mapping)
{
  g_autofree char *units = qd_variable_dup_units (x_axis);
  const double unit = units != NULL ? qd_flow_parse_length_units (units) : NAN;
  QdVariable variable;
  double radius, e;

  if (!find_mapping_variable (layout, &variable))
    return FALSE;

  read_ellipsoid (&variable, &radius, &e);
  if (qd_flow_layout_has_rotated_pole (layout))
    *mapping = (Mapping){ unrotate, get_number (&variable, "grid_north_pole_longitude", NAN),
                          get_number (&variable, "grid_north_pole_latitude", NAN),
                          get_number (&variable, "north_pole_grid_longitude", 0) };
  else if (qd_variable_text_is (&variable, "grid_mapping_name", "polar_stereographic"))
    *mapping = read_stereographic (&variable, radius / unit, e);
  else if (qd_variable_text_is (&variable, "grid_mapping_name", "transverse_mercator"))
    *mapping = read_mercator (&variable, radius / unit, e);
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
  g_autofree double *x = NULL, *y = NULL;
  Mapping mapping;

  if (x_axis == NULL || y_axis == NULL || !find_mapping (layout, x_axis, &mapping))
    return TRUE;
  if ((x = qd_variable_read_coordinate (x_axis, error)) == NULL
      || (y = qd_variable_read_coordinate (y_axis, error)) == NULL
      || (places->longitudes = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (places->latitudes = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    {
      const QdFlowLonLat place =
          mapping.unproject (&mapping, x[i % places->columns] - mapping.x_origin,
                             y[i / places->columns] - mapping.y_origin);

      places->longitudes[i] = place.longitude;
      places->latitudes[i] = place.latitude;
    }
  return TRUE;
}
