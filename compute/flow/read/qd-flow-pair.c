#include "qd-flow-pair.h"

#include "qd-flow-topology.h"
#include "qd-question.h"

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
  { "usurf", "vsurf" },
  { "uvel_surface", "vvel_surface" },
  { "ssu", "ssv" },
  { "uos", "vos" },
  { "u_velocity", "v_velocity" },
  { "ewct", "nsct" },
  { "eastward_eulerian_current_velocity", "northward_eulerian_current_velocity" },
  { "vozocrtx", "vomecrty" },
  { "vozocrte", "vomecrtn" },
  { "sozocrtx", "somecrty" },
  { "uoce", "voce" },
  { "ucurr", "vcurr" },
  { "u_current", "v_current" },
  { "current_u", "current_v" },
  { "uocn", "vocn" },
  { "evel", "nvel" },
  { "u-vel", "v-vel" },
  { "hvel", "hvel" },
  { "horizontalVelX", "horizontalVelY" },
  { "mesh2d_ucx", "mesh2d_ucy" },
  { "ucx", "ucy" },
  { "v_x", "v_y" },
  { "unod", "vnod" },
  { "velocityZonal", "velocityMeridional" },
  { "timeMonthly_avg_velocityZonal", "timeMonthly_avg_velocityMeridional" },
  { "ubar", "vbar" },
  { "ua", "va" },
  { "dahv", "dahv" },
  { "depthAverageVelX", "depthAverageVelY" },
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

/* The kinds of current, in the order in which they are preferred, with patterns for the standard
 * name, the name and the long name. A variable is of the last kind that it matches. */
static const struct
{
  const char *title, *standard_name, *name, *long_name;
  QdFlowMedium medium;
} quantities[] = {
  { N_ ("Ocean currents") },
  { N_ ("Geostrophic currents"), "geostrophic", "^ugos$",
    "^(?!.*(total|ekman|wind|\\+)).*\\bgeostrophic" },
  { N_ ("Currents without tides"), "assuming_no_tide", "detided|no_?tide",
    "de-?tided|without tide" },
  { N_ ("Depth mean currents"), "barotropic", "^u_?bar(_|$)|barotropic|^dahv$|^depthAverage",
    "^(?!.*\\+).*(barotropic|depth.(mean|averag)|vertical(ly)?.(mean|averag|integr))" },
  { N_ ("Currents at the sea floor"), "at_sea_floor", "bottom|_bot$|^ubot$",
    "^(?!.*\\bto\\b).*\\b(bottom|sea.?bed|sea.?floor)\\b" },
  { N_ ("One part of the currents"), "_due_to_", NULL,
    "^(?!.*(total|\\+)).*(bolus|eddy.induced|ageostrophic)" },
  { N_ ("Tidal currents"), "due_to_tide", "^u_?tide$",
    "^(?!.*(total|\\+|non.|sub.|includ|with)).*(tide.induced|\\btidal (current|velocit))" },
  { N_ ("Ekman currents"), "ekman", "ekman", "^(?!.*(total|geostrophic|\\+)).*ekman" },
  { N_ ("Current anomalies"), "anomaly|assuming_(mean_)?sea_level_for_geoid", "^ugosa$|anom",
    "^(?!.*(from|absolute)).*anomal" },
  { N_ ("Stokes drift"), "stokes", "stokes|^u_?(sd|st|ss)$|^vsdx$",
    "^(?!.*(total|navier|includ|with|\\+)).*stokes" },
  { N_ ("Sea ice drift"), "sea_ice_", "^(si)?u_?ice|^ice_?u|^siu$",
    "^(?!.*(current|ocean|water|under|shelf|free)).*\\bice\\b", QD_FLOW_OF_ICE },
  { N_ ("Winds"), "(^|[_ ])wind$", "wi?nd|^u10m?$|^uas$|^uatm$",
    "^(?!.*(current|ocean|water|driven|induced|forc)).*\\bwinds?\\b", QD_FLOW_OF_AIR },
};

/* Some producers put the standard name at the end of the variable's own. */
static guint
find_standard_row (const QdVariable *variable, const char *given, int component)
{
  g_autofree char *name = g_ascii_strdown (variable->name, -1);
  guint row = 0;

  while (row < G_N_ELEMENTS (standard_names)
         && !(given != NULL ? g_ascii_strcasecmp (given, standard_names[row][component]) == 0
                            : g_str_has_suffix (name, standard_names[row][component])))
    row++;
  return row;
}

/* Some producers give a current's error the current's own standard name. */
static gboolean
is_uncertainty (const QdVariable *variable)
{
  return qd_flow_matches ("(^|_)(err|error|std|sd|stdev|uncertainty)(_|$)", variable->name);
}

/* A map on a mesh may have one dimension, and the mesh's own tables have two. */
static gboolean
is_gridded (const QdVariable *variable)
{
  return (variable->n_dims >= 2 || qd_flow_text_matches (variable, "location", "node|face"))
         && !qd_flow_text_matches (variable, "cf_role", "connectivity");
}

static char *
list_gridded (const GPtrArray *variables)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0, n = 0; i < variables->len && n <= MAX_LISTED; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      if (!is_gridded (variable))
        continue;
      g_string_append_printf (list, "%s%s", n > 0 ? ", " : "",
                              n < MAX_LISTED ? variable->name : "…");
      n++;
    }
  return g_string_free (list, FALSE);
}

/* What has a standard name of sea water is neither wind nor ice, whatever else it is called. */
static int
find_quantity (const QdVariable *u)
{
  g_autofree char *standard_name = qd_variable_dup_text (u, "standard_name"),
                  *long_name = qd_variable_dup_text (u, "long_name");
  const gboolean is_water = qd_flow_matches ("sea_water", standard_name);

  for (int q = G_N_ELEMENTS (quantities) - 1; q > 0; q--)
    if (qd_flow_matches (quantities[q].standard_name, standard_name))
      return q;
  for (int q = G_N_ELEMENTS (quantities) - 1; q > 0; q--)
    if ((!is_water || quantities[q].medium == QD_FLOW_OF_WATER)
        && (qd_flow_matches (quantities[q].long_name, long_name)
            || qd_flow_matches (quantities[q].name, u->name)))
      return q;
  return 0;
}

/* Whether the long name says that this is a component of the current. Any other word, such as
 * "error" or "amplitude", rules it out. */
static gboolean
is_described_as_current (const QdVariable *variable, int component)
{
  static const char *const directions[] = { "\\b(eastward|zonal|u)\\b",
                                            "\\b(northward|meridional|v)\\b" };
  g_autofree char *title =
      variable->n_dims >= 2 ? qd_variable_dup_text (variable, "long_name") : NULL;

  return qd_flow_matches (directions[component], title)
         && qd_flow_matches (
             "^(?=.*(current|water|ocean))(\\W*+(eastward|northward|zonal|meridional|"
             "u|v|sea|ocean|water|surface|total|currents?|velocity|component|of|the)"
             "\\b)++\\W*$",
             title);
}

/* Lower is likelier: by standard name, then by name, and last by long name. Negative for what is no
 * such component. */
static int
rank_component (const QdVariable *variable, int component)
{
  static const char *const other_standard_names[] = {
    "^(?!.*(product|square|tendency|derivative| ))(?=.*sea_water.*velocity).*(eastward|(^|_)x_)",
    "^(?!.*(product|square|tendency|derivative| ))(?=.*sea_water.*velocity).*(northward|(^|_)y_)",
  };
  g_autofree char *given = NULL;
  guint standard, usual = 0;

  if (variable->n_dims == 0 || variable->is_borrowed)
    return -1;

  given = qd_variable_dup_text (variable, "standard_name");
  standard = find_standard_row (variable, given, component);
  if (standard == G_N_ELEMENTS (standard_names)
      && !qd_flow_matches (other_standard_names[component], given))
    standard++;
  while (usual < G_N_ELEMENTS (usual_names)
         && g_ascii_strcasecmp (variable->name, usual_names[usual][component]) != 0)
    usual++;

  if ((standard > G_N_ELEMENTS (standard_names) && usual == G_N_ELEMENTS (usual_names)
       && !is_described_as_current (variable, component))
      || is_uncertainty (variable))
    return -1;
  return 2 * (standard * (G_N_ELEMENTS (usual_names) + 1) + usual)
         + (g_ascii_isupper (variable->name[0]) != 0);
}

/* Whether two names differ only as u does from v, or east from north. */
static gboolean
are_partners (const char *u, const char *v)
{
  static const char *const words[][2] = {
    { "u", "v" }, { "uu", "vv" }, { "x", "y" }, { "east", "north" }, { "zonal", "meridional" }
  };

  for (guint row = 0; row < G_N_ELEMENTS (usual_names); row++)
    if (g_ascii_strcasecmp (u, usual_names[row][0]) == 0)
      return g_ascii_strcasecmp (v, usual_names[row][1]) == 0;

  for (gsize at = 0; u[at] != '\0' && v[at] != '\0' && (at == 0 || u[at - 1] == v[at - 1]); at++)
    for (guint w = 0; w < G_N_ELEMENTS (words); w++)
      if (g_ascii_strncasecmp (u + at, words[w][0], strlen (words[w][0])) == 0
          && g_ascii_strncasecmp (v + at, words[w][1], strlen (words[w][1])) == 0
          && g_str_equal (u + at + strlen (words[w][0]), v + at + strlen (words[w][1])))
        return TRUE;
  return FALSE;
}

/* @c is the component that @variable is. Of several, one in its own group and case comes first. */
static const QdVariable *
find_partner_by_name (const GPtrArray *others, const QdVariable *variable, int c)
{
  const QdVariable *found = NULL;

  for (guint i = 0; i < others->len; i++)
    {
      const QdVariable *other = others->pdata[i];

      if (other != variable
          && are_partners ((c == 0 ? variable : other)->name, (c == 0 ? other : variable)->name))
        {
          if (other->file == variable->file
              && !g_ascii_isupper (*other->name) == !g_ascii_isupper (*variable->name))
            return other;
          found = found != NULL ? found : other;
        }
    }
  return found;
}

/* Standard names pair two variables only if neither could belong to another. */
static const QdVariable *
find_partner (GPtrArray *const variables[2], const QdVariable *variable, int c)
{
  const QdVariable *found =
      qd_flow_is_vector (variable) ? variable : find_partner_by_name (variables[!c], variable, c);
  g_autofree char *own = found == NULL ? qd_variable_dup_text (variable, "standard_name") : NULL;

  for (guint i = 0; own != NULL && i < variables[!c]->len; i++)
    {
      const QdVariable *other = variables[!c]->pdata[i];
      g_autofree char *theirs = qd_variable_dup_text (other, "standard_name");

      if (theirs == NULL || !are_partners (c == 0 ? own : theirs, c == 0 ? theirs : own)
          || is_uncertainty (other) || find_partner_by_name (variables[c], other, !c) != NULL)
        continue;
      if (found != NULL)
        return NULL;
      found = other;
    }
  return found;
}

static int
find_heading (const QdVariable *direction)
{
  if (qd_flow_text_matches (direction, "standard_name",
                            "^direction_of_sea_(water|ice)_velocity$|^(?!.*wave).*_to_direction$"))
    return 1;
  return qd_flow_text_matches (direction, "standard_name", "^(?!.*wave).*_from_direction$") ? -1
                                                                                            : 0;
}

/* The speed (0) or the direction (1) of the water. */
static const QdVariable *
find_polar (const GPtrArray *variables, int component)
{
  static const char *const names[] = {
    "sea_water_speed",
    "sea_water_velocity_to_direction sea_water_velocity_from_direction sea_water_to_direction "
    "sea_water_from_direction direction_of_sea_water_velocity",
  };

  for (guint i = 0; i < variables->len; i++)
    if (qd_variable_text_is (variables->pdata[i], "standard_name", names[component])
        && !is_uncertainty (variables->pdata[i]))
      return variables->pdata[i];
  return NULL;
}

const QdVariable *
qd_flow_find_component (const GPtrArray *variables, int component, const char *name)
{
  const QdVariable *found = NULL;
  int best = G_MAXINT;

  if (name != NULL)
    return qd_netcdf_find_variable (variables, name);

  for (guint i = 0; i < variables->len; i++)
    {
      const int rank = rank_component (variables->pdata[i], component);

      if (rank >= 0 && rank < best)
        {
          best = rank;
          found = variables->pdata[i];
        }
    }
  return found != NULL ? found : find_polar (variables, component);
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const QdFlowPair *p = a, *q = b;
  const int by_places =
      qd_flow_is_on_lines (p->components[0]) - qd_flow_is_on_lines (q->components[0]);

  if (by_places != 0)
    return by_places;
  return p->quantity != q->quantity ? p->quantity - q->quantity : p->rank - q->rank;
}

/* The likeliest first. */
static GArray *
list_candidates (GPtrArray *const variables[2])
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (QdFlowPair));
  const QdVariable *speed = find_polar (variables[0], 0),
                   *direction = speed != NULL ? find_polar (variables[1], 1) : NULL;

  for (guint i = 0; i < variables[0]->len; i++)
    {
      const QdVariable *u = variables[0]->pdata[i];
      const int rank = rank_component (u, 0);
      const QdVariable *v = rank >= 0 ? find_partner (variables, u, 0) : NULL;

      if (v != NULL)
        g_array_append_val (candidates, ((QdFlowPair){ { u, v }, find_quantity (u), rank }));
    }

  if (direction != NULL)
    g_array_append_val (candidates,
                        ((QdFlowPair){ { speed, direction }, find_quantity (speed), G_MAXINT }));
  g_array_sort (candidates, compare_candidates);
  return candidates;
}

static void
offer_pair (GError **error, const QdVariable *u, const QdVariable *v)
{
  g_autofree char *title = qd_variable_dup_text (u, "long_name");
  g_autofree char *label = title != NULL ? g_strdup_printf ("%s, %s (%s)", u->name, v->name, title)
                                         : g_strdup_printf ("%s, %s", u->name, v->name);

  qd_offer (error, label, "u", u->name, "v", v->name, NULL);
}

/* Takes the first candidate, or asks if the second is as likely. It does not ask about two of one
 * name, in different groups, since no answer could tell them apart. */
static gboolean
choose (const GArray *candidates, QdFlowPair *pair, GError **error)
{
  const QdFlowPair *all = (const QdFlowPair *) candidates->data;
  g_autofree char *standard_name = qd_variable_dup_text (all[0].components[0], "standard_name");

  *pair = all[0];
  if (candidates->len > 1 && compare_candidates (&all[0], &all[1]) == 0
      && !g_str_equal (pair->components[0]->name, all[1].components[0]->name))
    {
      (void) qd_ask (error, _ ("The file holds several pairs of currents. Which is to be drawn?"));
      for (guint i = 0; i < MIN (candidates->len, MAX_LISTED); i++)
        offer_pair (error, all[i].components[0], all[i].components[1]);
      return FALSE;
    }

  /* A depth mean, or a current on other places, is no rival. */
  for (guint i = 1; i < candidates->len && standard_name != NULL && pair->runner_up == NULL; i++)
    if (qd_variable_text_is (all[i].components[0], "standard_name", standard_name)
        && all[i].components[0]->n_dims == pair->components[0]->n_dims
        && !qd_flow_is_on_lines (all[i].components[0]))
      pair->runner_up = all[i].components[0];
  return TRUE;
}

static gboolean
may_be_current (const QdVariable *variable)
{
  g_autofree char *units = qd_variable_dup_units (variable);

  return is_gridded (variable) && !variable->is_borrowed
         && (units == NULL || !isnan (qd_flow_parse_speed_units (units)))
         && !qd_flow_is_lon_or_lat (variable)
         && !qd_flow_matches ("bnds|bounds|mask", variable->name);
}

/* Offers every variable but @taken that could be component @c. */
static void
offer_components (const GPtrArray *variables, int c, const QdVariable *taken, GError **error)
{
  for (guint i = 0, n = 0; i < variables->len && n < MAX_LISTED; i++)
    if (variables->pdata[i] != taken && may_be_current (variables->pdata[i]))
      {
        const char *name = ((const QdVariable *) variables->pdata[i])->name;
        g_autofree char *label = g_strdup_printf (
            c == 0 ? _ ("%s is the eastward current") : _ ("%s is the northward current"), name);

        qd_offer (error, label, c == 0 ? "u" : "v", name, NULL);
        n++;
      }
}

static gboolean
ask_for_partner (GPtrArray *const variables[2], const QdVariable *found, int c, GError **error)
{
  (void) qd_ask (
      error,
      c == 0
          ? _ (
              "There is an eastward current “%s” but no northward one. If that has a file of its own, open both together.")
          : _ (
              "There is a northward current “%s” but no eastward one. If that has a file of its own, open both together."),
      found->name);
  offer_components (variables[!c], !c, found, error);
  return FALSE;
}

static gboolean
ask_for_names (GPtrArray *const variables[2], GError **error)
{
  g_autofree char *choices = list_gridded (variables[0]);
  int n_offered = 0;

  for (int c = 0; c < 2; c++)
    {
      const QdVariable *found = qd_flow_find_component (variables[c], c, NULL);

      if (found != NULL && rank_component (found, c) >= 0)
        return ask_for_partner (variables, found, c, error);
    }
  if (*choices == '\0')
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The file has no currents, nor any other variable on a grid."));

  (void) qd_ask (error, _ ("No currents were found. The file has: %s."), choices);
  for (guint i = 0; i < variables[0]->len && n_offered < MAX_LISTED; i++)
    {
      const QdVariable *u = variables[0]->pdata[i];
      const QdVariable *v = may_be_current (u) ? find_partner (variables, u, 0) : NULL;

      if (v != NULL)
        {
          offer_pair (error, u, v);
          n_offered++;
        }
    }
  if (n_offered == 0)
    offer_components (variables[0], 0, NULL, error);
  return FALSE;
}

static gboolean
find_named (GPtrArray *const variables[2], const char *names[2], QdFlowPair *pair, GError **error)
{
  const QdVariable **found = pair->components;

  for (int c = 0; c < 2; c++)
    if (names[c] != NULL && (found[c] = qd_netcdf_find_variable (variables[c], names[c])) == NULL)
      {
        g_autofree char *choices = list_gridded (variables[c]);

        return qd_fail (error, QD_ERROR_INPUT, _ ("There is no variable “%s”. The file has: %s."),
                        names[c], choices);
      }
  for (int c = 0; c < 2; c++)
    if (found[c] != NULL && found[!c] == NULL
        && (found[!c] = find_partner (variables, found[c], c)) == NULL)
      return ask_for_partner (variables, found[c], c, error);

  pair->quantity = find_quantity (found[0]);
  return TRUE;
}

gboolean
qd_flow_find_pair (GPtrArray *const variables[2],
                   const QdFlowReadParams *params,
                   QdFlowPair *pair,
                   GError **error)
{
  const char *names[] = { params->u_name, params->v_name };
  const gboolean is_named = params->u_name != NULL || params->v_name != NULL;
  g_autoptr (GArray) candidates = is_named ? NULL : list_candidates (variables);

  if (!is_named && candidates->len == 0)
    return ask_for_names (variables, error);
  if (is_named ? !find_named (variables, names, pair, error) : !choose (candidates, pair, error))
    return FALSE;

  if (qd_flow_text_matches (pair->components[0], "flag_meanings", "^\\S*\\d"))
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” holds the numbers of classes, not speeds."),
                    pair->components[0]->name);

  pair->title = quantities[pair->quantity].title;
  pair->medium = quantities[pair->quantity].medium;
  pair->heading = find_heading (pair->components[1]);
  return TRUE;
}
