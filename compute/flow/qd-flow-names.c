#include "qd-flow-names.h"

#include "qd-text.h"

#define MAX_LISTED 12

/* The likeliest first. */
static const char *const usual_names[][2] = {
  { "u", "v" },
  { "uo", "vo" },
  { "water_u", "water_v" },
  { "utotal", "vtotal" },
  { "ugos", "vgos" },
  { "ucur", "vcur" },
  { "uvel", "vvel" },
  { "u_eastward", "v_northward" },
  { "urot", "vrot" },
  { "u_sur", "v_sur" },
  { "ssu", "ssv" },
  { "uos", "vos" },
  { "u_velocity", "v_velocity" },
  { "ewct", "nsct" },
  { "eastward_eulerian_current_velocity", "northward_eulerian_current_velocity" },
  { "vozocrtx", "vomecrty" },
  { "sozocrtx", "somecrty" },
  { "uoce", "voce" },
  { "ucurr", "vcurr" },
  { "u_current", "v_current" },
  { "current_u", "current_v" },
  { "ubar", "vbar" },
  { "ugosa", "vgosa" },
};

static const char *const standard_names[][2] = {
  { "eastward_sea_water_velocity", "northward_sea_water_velocity" },
  { "surface_eastward_sea_water_velocity", "surface_northward_sea_water_velocity" },
  { "surface_geostrophic_eastward_sea_water_velocity",
    "surface_geostrophic_northward_sea_water_velocity" },
  { "geostrophic_eastward_sea_water_velocity", "geostrophic_northward_sea_water_velocity" },
  { "baroclinic_eastward_sea_water_velocity", "baroclinic_northward_sea_water_velocity" },
  { "sea_water_x_velocity", "sea_water_y_velocity" },
  { "x_sea_water_velocity", "y_sea_water_velocity" },
  { "sea_water_surface_x_velocity", "sea_water_surface_y_velocity" },
  { "surface_sea_water_x_velocity", "surface_sea_water_y_velocity" },
  { "sea_water_x_velocity_at_u_location", "sea_water_y_velocity_at_v_location" },
};

#define N_CANDIDATES (G_N_ELEMENTS (standard_names) + G_N_ELEMENTS (usual_names))

static const struct
{
  const char *standard_names, *names, *units, *axis;
} coordinates[QD_N_ROLES] = {
  [QD_ROLE_X] = { "longitude",
                  "lon longitude long lons nav_lon lon_rho lon_u lon_v lon2d ulong geolon",
                  "degrees_east degree_east degrees-east degrees_e degree_e degreese degreee", "" },
  [QD_ROLE_Y] = { "latitude", "lat latitude lats nav_lat lat_rho lat_u lat_v lat2d ulat geolat",
                  "degrees_north degree_north degrees-north degrees_n degree_n degreesn degreen",
                  "" },
  [QD_ROLE_TIME] = { "time", "time t ocean_time time_counter", "", "T" },
  [QD_ROLE_LEVEL] = { "depth height altitude", "depth z lev level z_t deptht depthu depthv s_rho",
                      "", "Z" },
};

/* Some producers put the standard name at the end of the variable's own. */
static gboolean
has_standard_name (const QdVariable *variable, const char *standard_name)
{
  g_autofree char *given = qd_variable_dup_text (variable, "standard_name");
  g_autofree char *name = g_ascii_strdown (variable->name, -1);

  return given != NULL ? g_ascii_strcasecmp (given, standard_name) == 0
                       : g_str_has_suffix (name, standard_name);
}

/* Some producers give a current's error the current's own standard name. */
static gboolean
is_uncertainty (const QdVariable *variable)
{
  return g_regex_match_simple ("(^|_)(err|error|std|sd|stdev|uncertainty)(_|$)", variable->name,
                               G_REGEX_CASELESS, 0);
}

static const QdVariable *
find_standard (const GPtrArray *variables, const char *standard_name)
{
  for (guint i = 0; i < variables->len; i++)
    if (has_standard_name (variables->pdata[i], standard_name)
        && !is_uncertainty (variables->pdata[i]))
      return variables->pdata[i];
  return NULL;
}

/* The variable that a row of the tables names for one component. Standard names come first. */
static const QdVariable *
find_candidate (const GPtrArray *variables, guint row, int component)
{
  return row < G_N_ELEMENTS (standard_names)
             ? find_standard (variables, standard_names[row][component])
             : qd_netcdf_find_variable (
                 variables, usual_names[row - G_N_ELEMENTS (standard_names)][component]);
}

static char *
list_gridded (const GPtrArray *variables)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0, n = 0; i < variables->len && n <= MAX_LISTED; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      if (variable->n_dims < 2)
        continue;
      g_string_append_printf (list, "%s%s", n > 0 ? ", " : "",
                              n < MAX_LISTED ? variable->name : "…");
      n++;
    }
  return g_string_free (list, FALSE);
}

const QdVariable *
qd_flow_find_component (const GPtrArray *variables, int component, const char *name)
{
  const QdVariable *found = name != NULL ? qd_netcdf_find_variable (variables, name) : NULL;

  for (guint row = 0; row < N_CANDIDATES && name == NULL && found == NULL; row++)
    found = find_candidate (variables, row, component);
  return found;
}

gboolean
qd_flow_find_components (GPtrArray *const variables[2],
                         const char *u_name,
                         const char *v_name,
                         const QdVariable *components[2],
                         GError **error)
{
  const char *names[2] = { u_name, v_name };
  const QdVariable *named[2] = { NULL, NULL };
  g_autofree char *choices = list_gridded (variables[0]);

  for (int c = 0; c < 2; c++)
    if (names[c] != NULL && (named[c] = qd_netcdf_find_variable (variables[c], names[c])) == NULL)
      return qd_fail (error, QD_ERROR_INPUT, _ ("There is no variable “%s”. The file has: %s."),
                      names[c], choices);

  components[0] = named[0];
  components[1] = named[1];
  for (guint row = 0; row < N_CANDIDATES && (components[0] == NULL || components[1] == NULL); row++)
    {
      const QdVariable *u = find_candidate (variables[0], row, 0),
                       *v = find_candidate (variables[1], row, 1);
      const gboolean is_better =
          (u != NULL && v != NULL) || (components[0] == NULL && components[1] == NULL);

      /* A component that the user named is only ever paired with its own partner. */
      if (is_better && (named[0] == NULL || named[0] == u) && (named[1] == NULL || named[1] == v))
        {
          components[0] = u;
          components[1] = v;
        }
    }

  if (components[0] != NULL && components[1] != NULL)
    return TRUE;
  if (components[0] != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("There is an eastward current “%s” but no northward one. Open its file together with this one, or name it with --v."),
        components[0]->name);
  if (components[1] != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("There is a northward current “%s” but no eastward one. Open its file together with this one, or name it with --u."),
        components[1]->name);
  if (*choices == '\0')
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The file has no currents, nor any other variable on a grid."));
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("No currents were found. Name them with --u and --v; the file has: %s."),
                  choices);
}

gboolean
qd_flow_is_coordinate (const QdVariable *variable, QdRole role)
{
  g_autofree char *units = qd_variable_dup_units (variable);

  /* The axes of a rotated pole are in degrees too, but are not the Earth's. */
  if (qd_variable_text_is (
          variable, "standard_name",
          "grid_longitude grid_latitude projection_x_coordinate projection_y_coordinate"))
    return FALSE;
  if (role == QD_ROLE_TIME && variable->n_dims == 1 && units != NULL
      && strstr (units, " since ") != NULL)
    return TRUE;
  if (role == QD_ROLE_LEVEL && qd_variable_text_is (variable, "positive", "up down"))
    return TRUE;

  return qd_text_is_one_of (variable->name, coordinates[role].names)
         || qd_variable_text_is (variable, "standard_name", coordinates[role].standard_names)
         || qd_variable_text_is (variable, "axis", coordinates[role].axis)
         || (units != NULL && qd_text_is_one_of (units, coordinates[role].units));
}

static gboolean
says (const QdVariable *variable, const char *attribute, const char *pattern)
{
  g_autofree char *text =
      attribute != NULL ? qd_variable_dup_text (variable, attribute) : g_strdup (variable->name);

  return text != NULL && g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

/* NEMO calls its x "zonal", so on a staggered grid that word counts for nothing. */
QdFlowAxes
qd_flow_find_axes (const QdVariable *u, gboolean is_staggered)
{
  if (says (u, "standard_name", "eastward"))
    return QD_FLOW_AXES_EARTH;
  if (says (u, "standard_name", "(^|_)x_")
      || says (u, "long_name", "grid.x|x.direction|along [ix]\\b|xi.axis"))
    return QD_FLOW_AXES_GRID;
  if (says (u, NULL, "east|^urot$")
      || says (u, "long_name", is_staggered ? "eastward" : "east|zonal"))
    return QD_FLOW_AXES_EARTH;
  return is_staggered ? QD_FLOW_AXES_GRID : QD_FLOW_AXES_AUTO;
}

const char *
qd_flow_name_subject (const QdVariable *u)
{
  if (says (u, "standard_name", "^(eastward|x)_wind$")
      || says (u, "long_name", "\\bwind( component| velocity)?$"))
    return _ ("Winds");
  return says (u, "standard_name", "sea_ice_") ? _ ("Sea ice drift") : _ ("Ocean currents");
}

double
qd_flow_parse_length_units (const char *units)
{
  static const struct
  {
    const char *names;
    double metres;
  } lengths[] = {
    { "m meter meters metre metres", 1 },
    { "cm centimeter centimeters centimetre centimetres", 0.01 },
    { "mm millimeter millimeters millimetre millimetres", 0.001 },
    { "km kilometer kilometers kilometre kilometres", 1000 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    if (qd_text_is_one_of (units, lengths[i].names))
      return lengths[i].metres;
  return NAN;
}

double
qd_flow_parse_speed_units (const char *units)
{
  g_auto (GStrv) parts = g_regex_split_simple (
      "(?: */ *|[ _]per[ _])(?:s|secs?|seconds?)$|[ .*_]*(?:s|sec|second)(?:\\^|\\*\\*)?[{(]?-1[})]?$",
      units, G_REGEX_CASELESS, 0);

  if (qd_text_is_one_of (units, "knot knots kt kts kn"))
    return 1852 / 3600.0;
  return g_strv_length (parts) == 2 ? qd_flow_parse_length_units (parts[0]) : NAN;
}
