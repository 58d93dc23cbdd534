#include "qd-flow-names.h"

#include "qd-text.h"
#include "qd-udunits.h"

static const struct
{
  const char *standard_names, *names, *units, *axis;
} coordinates[QD_FLOW_N_ROLES] = {
  [QD_FLOW_X] = { "longitude", "^((nav_|geo|[tuvx])?lon(g|gitude|s)?(2d|_.*)?|glam[tuv])$",
                  "degrees_east degree_east degrees-east degrees_e degree_e degreese degreee", "" },
  [QD_FLOW_Y] = { "latitude", "^((nav_|geo|[tuvx])?lat(itude|s)?(2d|_.*)?|gphi[tuv])$",
                  "degrees_north degree_north degrees-north degrees_n degree_n degreesn degreen",
                  "" },
  [QD_FLOW_TIME] = { "time forecast_reference_time", "^(time|t|(ocean|valid)_time|time_counter)$",
                     "", "T" },
  [QD_FLOW_LEVEL] = { "depth height altitude height_above_sea_floor model_level_number",
                      "^(depth[tuv]?|z|z_t|lev|level|s_rho)$", "", "Z" },
};

/* A long series asks the same questions of every file, so each pattern is compiled once. */
static GRegex *
compile (const char *pattern)
{
  static GHashTable *compiled;
  GRegex *regex;

  if (compiled == NULL)
    compiled = g_hash_table_new (NULL, NULL);
  regex = g_hash_table_lookup (compiled, pattern);
  if (regex == NULL)
    {
      regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
      g_hash_table_insert (compiled, (gpointer) pattern, regex);
    }
  return regex;
}

gboolean
qd_flow_matches (const char *pattern, const char *text)
{
  return pattern != NULL && text != NULL && g_regex_match (compile (pattern), text, 0, NULL);
}

gboolean
qd_flow_text_matches (const QdVariable *variable, const char *attribute, const char *pattern)
{
  g_autofree char *text = qd_variable_dup_text (variable, attribute);

  return qd_flow_matches (pattern, text);
}

static double
measure_unit (const QdVariable *variable, const char *base)
{
  g_autofree char *units = variable != NULL ? qd_variable_dup_units (variable) : NULL;

  return qd_udunits_measure (units, base);
}

double
qd_flow_get_unit_metres (const QdVariable *variable)
{
  return measure_unit (variable, "m");
}

double
qd_flow_get_unit_seconds (const QdVariable *variable)
{
  return measure_unit (variable, "s");
}

gboolean
qd_flow_is_sigma (const QdVariable *level)
{
  return qd_flow_text_matches (level, "standard_name", "^ocean_(s|sigma|double_sigma)_");
}

gboolean
qd_flow_is_in_radians (const QdVariable *variable)
{
  g_autofree char *units = qd_variable_dup_units (variable);

  return qd_flow_matches ("^rad", units);
}

gboolean
qd_flow_is_projected (const QdVariable *variable)
{
  return !isnan (qd_flow_get_unit_metres (variable))
         || qd_variable_text_is (
             variable, "standard_name",
             "grid_longitude grid_latitude projection_x_coordinate projection_y_coordinate")
         || (variable->n_dims == 1 && qd_flow_text_matches (variable, "long_name", "\\brotated"));
}

gboolean
qd_flow_is_coordinate (const QdVariable *variable, QdFlowRole role)
{
  g_autofree char *units = qd_variable_dup_units (variable);

  if (role == QD_FLOW_TIME && variable->n_dims >= 1 && units != NULL
      && strstr (units, " since ") != NULL)
    return TRUE;
  if (role == QD_FLOW_LEVEL
      && (qd_variable_text_is (variable, "positive", "up down") || qd_flow_is_sigma (variable)))
    return TRUE;

  return ((units != NULL
           && qd_text_is_one_of (g_strdelimit (units, " ", '_'), coordinates[role].units))
          || qd_variable_text_is (variable, "standard_name", coordinates[role].standard_names)
          || qd_variable_text_is (variable, "axis", coordinates[role].axis)
          || (qd_flow_matches (coordinates[role].names, variable->name)
              && (role > QD_FLOW_Y || units == NULL || variable->n_dims == 1
                  || qd_flow_matches ("deg|^rad|°", units))))
         && (role > QD_FLOW_Y || !qd_flow_is_projected (variable));
}

gboolean
qd_flow_is_lon_or_lat (const QdVariable *variable)
{
  return qd_flow_is_coordinate (variable, QD_FLOW_X) || qd_flow_is_coordinate (variable, QD_FLOW_Y);
}

gboolean
qd_flow_is_projected_as (const QdVariable *variable, QdFlowRole role)
{
  static const char *const names[] = { "^(x([czuv]|cor|_.*)?|east.*|glam.|nav_lon|lon.*)$",
                                       "^(y([czuv]|cor|_.*)?|north.*|gphi.|nav_lat|lat.*)$" },
                           *const standard_names[] = { "projection_x_coordinate",
                                                       "projection_y_coordinate" };

  return (qd_flow_matches (names[role], variable->name)
          || qd_variable_text_is (variable, "standard_name", standard_names[role]))
         && qd_flow_is_projected (variable);
}

/* NEMO and MITgcm call their x "zonal", so that word tells nothing. */
QdFlowAxes
qd_flow_find_axes (const QdVariable *u, const QdFlowReadParams *params)
{
  const double follows_grid = qd_variable_get_number (u, "GRIB_uvRelativeToGrid", NAN);

  if (params->axes != QD_FLOW_AXES_AUTO)
    return params->axes;
  if (qd_flow_text_matches (u, "standard_name", "eastward|_speed$") || follows_grid == 0)
    return QD_FLOW_AXES_EARTH;
  if (qd_flow_text_matches (u, "standard_name", "(^|_)x_") || follows_grid == 1
      || qd_flow_text_matches (
          u, "long_name",
          "grid.x|x.direction|along [ix]\\b|\\b(i|xi).axis|\\(x\\)|grid.relative|^i-|"
          "\\b(x|xi).(velocity|current)|\\b(i|xi).(direction|component)"))
    return QD_FLOW_AXES_GRID;
  if (qd_flow_matches ("east|^(urot|water_u|ugosa?|ucur|ewct|evel|vozocrte)$", u->name)
      || qd_flow_text_matches (u, "long_name", "\\beast|earth.relative|geographic|true north"))
    return QD_FLOW_AXES_EARTH;
  return QD_FLOW_AXES_AUTO;
}

gboolean
qd_flow_is_vector (const QdVariable *variable)
{
  const int last = variable->n_dims - 1;

  return last > 1 && variable->lengths[last] == 2
         && strstr (variable->dim_names[1], "hgrid") != NULL
         && g_str_equal (variable->dim_names[last], "two");
}

QdFlowRole
qd_flow_guess_role (const char *dim_name)
{
  if (qd_flow_matches (
          "time|^(n?t|mt|record|step|date|lead.*|(n_?)?(hour|day|week|month|season|year)s?|"
          "dayofyear|doy)$",
          dim_name))
    return QD_FLOW_TIME;
  return qd_flow_matches ("dep|lev|lay|sig|height|^pres|^(n?[zk]|s)([0-9ctlu]|_.*|max.*|md.*)?$",
                          dim_name)
             ? QD_FLOW_LEVEL
             : QD_FLOW_N_ROLES;
}

double
qd_flow_parse_speed_units (const char *units)
{
  return qd_udunits_measure (units, "m/s");
}

char *
qd_flow_find_speed_units (const QdVariable *variable)
{
  char *units = qd_variable_dup_units (variable);
  g_autofree char *title = units == NULL ? qd_variable_dup_text (variable, "long_name") : NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (title != NULL
      && g_regex_match (compile ("\\b([ckm]?m ?/ ?[a-z]+|[ckm]?m[ .]?[a-z]+\\^?-1|knots)\\b"),
                        title, 0, &match))
    return g_match_info_fetch (match, 0);
  return units;
}
