/* Longitudes and latitudes for a file that has only projected axes and a CF grid mapping. The two
 * mappings that ocean models use are known. */

#include "qd-flow-layout.h"
#include "qd-flow-mesh.h"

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

static Mapping
read_stereographic (const QdVariable *variable, double unit)
{
  const double sphere = get_number (variable, "earth_radius", NAN);
  const double radius =
      get_number (variable, "semi_major_axis", isnan (sphere) ? WGS84_RADIUS : sphere);
  const double inverse =
      get_number (variable, "inverse_flattening",
                  radius == WGS84_RADIUS && isnan (sphere) ? WGS84_INVERSE_FLATTENING : 0);
  const double minor =
      get_number (variable, "semi_minor_axis", inverse > 0 ? radius - radius / inverse : radius);
  const double e = sqrt (1 - minor * minor / (radius * radius));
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
                    scale * radius / unit };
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

static gboolean
find_mapping (const QdFlowLayout *layout, const QdVariable *x_axis, Mapping *mapping)
{
  g_autofree char *name = qd_variable_dup_text (layout->variable, "grid_mapping");
  g_autofree char *units = qd_variable_dup_units (x_axis);
  QdVariable variable = { layout->variable->file };

  /* It is often text, and so not among the listed variables. */
  if (name == NULL || nc_inq_varid (variable.file, name, &variable.id) != NC_NOERR)
    return FALSE;

  if (qd_variable_text_is (&variable, "grid_mapping_name", "rotated_latitude_longitude"))
    *mapping = (Mapping){ TRUE, get_number (&variable, "grid_north_pole_longitude", 180),
                          get_number (&variable, "grid_north_pole_latitude", 90),
                          get_number (&variable, "north_pole_grid_longitude", 0) };
  else if (qd_variable_text_is (&variable, "grid_mapping_name", "polar_stereographic")
           && units != NULL && !isnan (qd_flow_parse_length_units (units)))
    *mapping = read_stereographic (&variable, qd_flow_parse_length_units (units));
  else
    return FALSE;
  return TRUE;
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
      const QdFlowLonLat place = (mapping.is_rotated ? unrotate : unproject_stereographic) (
          &mapping, x[i % places->columns] - mapping.x_origin,
          y[i / places->columns] - mapping.y_origin);

      places->longitudes[i] = place.longitude;
      places->latitudes[i] = place.latitude;
    }
  return TRUE;
}
