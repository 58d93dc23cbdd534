#include "qd-netcdf-mapping.h"

#include "qd-text.h"
#include "qd-udunits.h"

#define WGS84_RADIUS 6378137.0

/* CF's appendix F in PROJ's terms. A mapping needs at least one of the terms beside it. */
static const struct
{
  const char *name, *projection, *needs;
} mappings[] = {
  { "albers_conical_equal_area", "aea", "lat_1" },
  { "azimuthal_equidistant", "aeqd", "lat_0" },
  { "geostationary", "geos", "h" },
  { "lambert_azimuthal_equal_area", "laea", "lat_0" },
  { "lambert_conformal_conic", "lcc", "lat_1" },
  { "lambert_cylindrical_equal_area", "cea", "lon_0" },
  { "latitude_longitude", "longlat" },
  { "mercator", "merc", "lon_0" },
  { "oblique_mercator", "omerc +gamma=0", "alpha" },
  { "orthographic", "ortho", "lat_0" },
  { "polar_stereographic", "stere", "lat_0" },
  { "rotated_latitude_longitude", "ob_tran +o_proj=longlat", "o_lat_p" },
  { "sinusoidal", "sinu", "lon_0" },
  { "stereographic", "stere", "lat_0" },
  { "transverse_mercator", "tmerc", "lon_0" },
  { "universal_transverse_mercator", "utm", "zone" },
  { "vertical_perspective", "nsper", "h" },
};

/* Of a term that is given twice, PROJ takes the first. It ignores those that it has no use for. */
static const char *const parameters[][2] = {
  { "straight_vertical_longitude_from_pole", "lon_0" },
  { "longitude_of_central_meridian", "lon_0" },
  { "longitude_of_projection_origin", "lon_0" },
  { "longitude_of_projection_origin", "lonc" },
  { "latitude_of_projection_origin", "lat_0" },
  { "scale_factor_at_central_meridian", "k_0" },
  { "scale_factor_at_projection_origin", "k_0" },
  { "azimuth_of_central_line", "alpha" },
  { "perspective_point_height", "h" },
  { "grid_north_pole_latitude", "o_lat_p" },
  { "north_pole_grid_longitude", "o_lon_p" },
  { "longitude_of_prime_meridian", "pm" },
  { "utm_zone_number", "zone" },
};

/* A term that is NaN is left out. */
static void
add_term (GString *system, const char *name, double value)
{
  if (!isnan (value))
    qd_text_append_double (
        g_string_append_c (g_string_append (g_string_append (system, " +"), name), '='), value);
}

static double
get_number (const QdVariable *crs, const char *attribute)
{
  return qd_variable_get_number (crs, attribute, NAN);
}

static void
add_ellipsoid (GString *system, const QdVariable *crs)
{
  const double major = qd_variable_get_number (crs, "semi_major_axis",
                                               get_number (crs, "earth_radius")),
               inverse = get_number (crs, "inverse_flattening"),
               minor = qd_variable_get_number (crs, "semi_minor_axis",
                                               inverse > 0 ? major - major / inverse : NAN);
  const double unit = major < 10000 ? 1000 : 1;
  double shift[7];
  const gsize n_shifts = qd_variable_get_numbers (crs, "towgs84", shift, G_N_ELEMENTS (shift));

  if (isnan (major)
      || (major == WGS84_RADIUS && isnan (minor) && isnan (inverse)
          && isnan (get_number (crs, "earth_radius"))))
    g_string_append (system, " +ellps=WGS84");
  else
    {
      add_term (system, "a", unit * major);
      add_term (system, "b", unit * (isnan (minor) ? major : minor));
    }
  for (gsize i = 0; i < n_shifts; i++)
    qd_text_append_double (g_string_append (system, i == 0 ? " +towgs84=" : ","), shift[i]);
}

/* The false origin is in the units of the axes, which are @unit metres. */
static void
add_parameters (GString *system, const QdVariable *crs, double unit)
{
  const gboolean is_polar = qd_variable_text_is (crs, "grid_mapping_name", "polar_stereographic");
  double parallels[2] = { NAN, NAN };

  qd_variable_get_numbers (crs, "standard_parallel", parallels, 2);
  if (is_polar)
    add_term (system, "lat_0",
              copysign (90, qd_variable_get_number (crs, "latitude_of_projection_origin",
                                                    isnan (parallels[0]) ? 90 : parallels[0])));
  for (guint i = 0; i < G_N_ELEMENTS (parameters); i++)
    add_term (system, parameters[i][1], get_number (crs, parameters[i][0]));
  add_term (system, "lon_0", get_number (crs, "grid_north_pole_longitude") + 180);
  add_term (system, "lat_1", parallels[0]);
  add_term (system, "lat_2", parallels[1]);
  add_term (system, "lat_ts", parallels[0]);
  add_term (system, "x_0", unit * get_number (crs, "false_easting"));
  add_term (system, "y_0", unit * get_number (crs, "false_northing"));
  if (qd_variable_text_is (crs, "sweep_angle_axis", "x")
      || qd_variable_text_is (crs, "fixed_angle_axis", "y"))
    g_string_append (system, " +sweep=x");
  add_ellipsoid (system, crs);
}

/* NULL unless @crs has the name and the parameters of a mapping. */
static char *
translate_mapping (const QdVariable *crs, double unit)
{
  for (guint i = 0; i < G_N_ELEMENTS (mappings); i++)
    if (qd_variable_text_is (crs, "grid_mapping_name", mappings[i].name))
      {
        g_autoptr (GString) system = g_string_new ("+type=crs +proj=");
        g_autofree char *needed = g_strconcat (" +", mappings[i].needs, "=", NULL);

        add_parameters (g_string_append (system, mappings[i].projection), crs, unit);
        return strstr (system->str, needed) != NULL ? g_strdup (system->str) : NULL;
      }
  return NULL;
}

static char *
dup_any_text (const QdVariable *holder, const char *attributes)
{
  g_auto (GStrv) names = g_strsplit (attributes, " ", -1);
  char *text = NULL;

  for (guint i = 0; names[i] != NULL && text == NULL; i++)
    text = qd_variable_dup_text (holder, names[i]);
  return text;
}

/* As in "EPSG:32633" or "+init=epsg:32633"; or 0. @text may be NULL. */
static double
find_epsg_code (const char *text)
{
  const char *mark = text != NULL ? strcasestr (text, "EPSG:") : NULL;

  return mark != NULL ? g_ascii_strtod (mark + strlen ("EPSG:"), NULL) : 0;
}

/* WKT and codes come first, because they know the datum. Placeholders such as "none" and "EPSG:0"
 * name nothing. */
static char *
read_system (const QdVariable *holder, double unit)
{
  g_autofree char *wkt = dup_any_text (holder, "crs_wkt spatial_ref wkt esri_pe_string"),
                  *code = dup_any_text (holder, "epsg_code epsg crs"),
                  *terms =
                      dup_any_text (holder, "proj4 proj4_params proj4_string proj4string proj4text "
                                            "CoordinateProjection");
  const double epsg = qd_variable_get_number (
      holder, "epsg", qd_variable_get_number (holder, "epsg_code", find_epsg_code (code)));
  char *translated;

  if (wkt != NULL && strchr (wkt, '[') != NULL)
    return g_steal_pointer (&wkt);
  if (epsg >= 1 && epsg < 1e7)
    return g_strdup_printf ("EPSG:%d", (int) epsg);
  if ((translated = translate_mapping (holder, unit)) != NULL)
    return translated;
  if (find_epsg_code (terms) >= 1)
    return g_strdup_printf ("EPSG:%.0f", find_epsg_code (terms));
  return terms != NULL && strchr (terms, '=') != NULL ? g_strconcat (terms, " +type=crs", NULL)
                                                      : NULL;
}

/* The long form of the attribute is "crs: x y". */
static gboolean
find_mapping (const QdVariable *variable, QdVariable *crs)
{
  g_autofree char *name = qd_variable_dup_text (variable, "grid_mapping");

  if (name == NULL)
    return FALSE;
  name[strcspn (name, ":")] = '\0';
  return qd_netcdf_find_holder (variable->file, name, crs);
}

char *
qd_variable_dup_mapping_name (const QdVariable *variable)
{
  QdVariable crs;

  return find_mapping (variable, &crs) ? qd_variable_dup_text (&crs, "grid_mapping_name") : NULL;
}

gboolean
qd_variable_find_system (const QdVariable *variable,
                         const QdVariable *axis,
                         char **system,
                         GError **error)
{
  g_autofree char *units = qd_variable_dup_units (axis), *name = NULL;
  const double metres = qd_udunits_measure (units, "m"), unit = isnan (metres) ? 1 : metres;
  QdVariable crs;

  if (!find_mapping (variable, &crs) && !find_mapping (axis, &crs)
      && !qd_netcdf_find_holder (axis->file, "crs", &crs)
      && !qd_netcdf_find_holder (axis->file, "projected_coordinate_system", &crs))
    crs = (QdVariable){ axis->file, NC_GLOBAL };

  *system = read_system (&crs, unit);
  name = qd_variable_dup_text (&crs, "grid_mapping_name");
  return *system != NULL || name == NULL || g_ascii_strncasecmp (name, "unknown", 7) == 0
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("The grid mapping “%s” of “%s” is not one of CF’s, or lacks a parameter."),
                     name, variable->name);
}
