#include "qd-flow-layout.h"

#include "qd-netcdf-mapping.h"
#include "qd-question.h"
#include "qd-text.h"

/* Nodes are indexed with 31 bits. */
#define MAX_NODES 1e9
#define MAX_AXIS_LENGTH 1e7

#define MAX_OFFERED_MEMBERS 8

static gboolean
has_role (const QdFlowLayout *layout, int dim)
{
  for (QdFlowRole role = 0; role < QD_FLOW_N_ROLES; role++)
    if (layout->dims[role] == dim)
      return TRUE;
  return dim == layout->member_dim;
}

static void
give_role (QdFlowLayout *layout,
           QdFlowRole role,
           const QdVariable *variable,
           int position,
           const QdVariable *coordinate)
{
  layout->dims[role] = variable->dims[position];
  layout->lengths[role] = variable->lengths[position];
  layout->coordinates[role] = coordinate;
}

static gboolean
lists_coordinate (const QdVariable *variable, const QdVariable *coordinate)
{
  return qd_variable_lists (variable, "coordinates", coordinate->name);
}

/* Whether the user gave @variable as the longitudes or the latitudes. */
static gboolean
is_chosen (const QdFlowLayout *layout, const QdVariable *variable, QdFlowRole role)
{
  const char *name = role == QD_FLOW_X   ? layout->params->lon_name
                     : role == QD_FLOW_Y ? layout->params->lat_name
                                         : NULL;

  return name != NULL && g_ascii_strcasecmp (variable->name, name) == 0;
}

/* Whether the variable lists @coordinate, whose name or title makes it that of @role. */
static gboolean
is_listed_as (const QdFlowLayout *layout, const QdVariable *coordinate, QdFlowRole role)
{
  static const char *const words[] = { "lon", "lat" }, *const letters[] = { "^x", "^y" };

  return role <= QD_FLOW_Y && lists_coordinate (layout->variable, coordinate)
         && !qd_flow_is_projected (coordinate)
         && (qd_flow_matches (words[role], coordinate->name)
             || qd_flow_text_matches (coordinate, "long_name", words[role])
             || (qd_flow_matches (letters[role], coordinate->name)
                 && qd_flow_text_matches (coordinate, "units", "^deg")));
}

/* A scalar level belongs to the variables that list it, as the height of a wind does, or else to
 * all. */
static gboolean
is_level_of_others (const QdFlowLayout *layout, const QdVariable *scalar)
{
  if (lists_coordinate (layout->variable, scalar))
    return FALSE;
  for (guint i = 0; i < layout->variables->len; i++)
    if (lists_coordinate (layout->variables->pdata[i], scalar))
      return TRUE;
  return FALSE;
}

/* The one named after its dimension comes first, but depths come before the levels' numbers. */
static int
rank_axis (const QdVariable *axis, QdFlowRole role)
{
  return g_str_equal (axis->name, axis->dim_names[0])
         + 2 * (role == QD_FLOW_LEVEL && !isnan (qd_flow_get_unit_metres (axis)));
}

/* The variable that gives @role along @dim, or with -1 as a scalar. */
static const QdVariable *
find_coordinate (const QdFlowLayout *layout, int dim, QdFlowRole role)
{
  const gboolean is_scalar_level = dim < 0 && role == QD_FLOW_LEVEL;
  const QdVariable *found = NULL;

  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];
      const gboolean lies_along =
          dim < 0 ? variable->n_dims == 0 : variable->n_dims == 1 && variable->dims[0] == dim;

      if (lies_along && is_chosen (layout, variable, role))
        return variable;
      if (lies_along
          && (qd_flow_is_coordinate (variable, role) || is_listed_as (layout, variable, role))
          && (found == NULL || (dim >= 0 && rank_axis (variable, role) > rank_axis (found, role))
              || (is_scalar_level && lists_coordinate (layout->variable, variable)))
          && !(is_scalar_level && is_level_of_others (layout, variable)))
        found = variable;
    }
  return found;
}

/* Longitude and latitude may share a dimension: the points are then scattered. */
static void
assign_axis (QdFlowLayout *layout, QdFlowRole role)
{
  const QdVariable *variable = layout->variable;

  for (int i = 0; i < variable->n_dims && layout->coordinates[role] == NULL; i++)
    {
      const QdVariable *coordinate = role <= QD_FLOW_Y || !has_role (layout, variable->dims[i])
                                         ? find_coordinate (layout, variable->dims[i], role)
                                         : NULL;

      if (coordinate != NULL)
        give_role (layout, role, variable, i, coordinate);
    }
  if (layout->coordinates[role] == NULL && role == QD_FLOW_LEVEL)
    layout->coordinates[role] = find_coordinate (layout, -1, role);
}

/* Higher is likelier. Models keep the coordinates of the cells, of u and of v on the same
 * dimensions, so the names must tell them apart. */
static int
rank_map (const QdFlowLayout *layout, const QdVariable *map, QdFlowRole role)
{
  static const char *const own_points[] = { "_u$|^(glamu|gphiu|ulong?|ulat)$",
                                            "_v$|^(glamv|gphiv|ulong?|ulat)$" };
  const gboolean is_users = is_chosen (layout, map, role);

  if (!is_users && !qd_flow_is_coordinate (map, role) && !is_listed_as (layout, map, role))
    return 0;
  return 1 + qd_flow_matches (own_points[layout->component], map->name) + 2 * !map->is_borrowed
         + 4 * lists_coordinate (layout->variable, map) + 8 * is_users;
}

/* A map of longitudes or latitudes over two of @shape's dimensions. Some files repeat it for every
 * time. */
static const QdVariable *
find_map_coordinate (const QdFlowLayout *layout, const QdVariable *shape, QdFlowRole role)
{
  const QdVariable *found = NULL;
  int best = 0;

  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *map = layout->variables->pdata[i];
      const int n = map->n_dims;
      const int rank = n >= 2 && n <= 3 && qd_variable_find_dim (shape, map->dims[n - 1]) >= 0
                               && qd_variable_find_dim (shape, map->dims[n - 2]) >= 0
                           ? rank_map (layout, map, role)
                           : 0;

      if (rank > best)
        {
          best = rank;
          found = map;
        }
    }
  return found;
}

static const QdVariable *
find_named_axis (const QdFlowLayout *layout, int dim)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *axis = layout->variables->pdata[i];

      if (axis->n_dims == 1 && axis->dims[0] == dim
          && g_ascii_strcasecmp (axis->name, axis->dim_names[0]) == 0)
        return axis;
    }
  return NULL;
}

const QdVariable *
qd_flow_layout_find_axis (const QdFlowLayout *layout, QdFlowRole role)
{
  return find_named_axis (layout, layout->dims[role]);
}

/* The last dimension is x, unless the one before it says that it is. */
void
qd_flow_layout_set_map (QdFlowLayout *layout,
                        const QdVariable *longitude,
                        const QdVariable *latitude)
{
  const QdVariable *shape = longitude != NULL ? longitude : layout->variable;
  const int last = shape->n_dims - 1;
  const QdVariable *axis = find_named_axis (layout, shape->dims[last - 1]);
  const gboolean is_swapped =
      qd_flow_matches ("^(n?x|xc|xi?_.*|xi|easting|[nr]?lon(gitude)?)$", shape->dim_names[last - 1])
      || (axis != NULL
          && (qd_variable_text_is (axis, "axis", "X")
              || qd_variable_text_is (axis, "standard_name",
                                      "projection_x_coordinate grid_longitude")));

  give_role (layout, QD_FLOW_X, shape, last - is_swapped, longitude);
  give_role (layout, QD_FLOW_Y, shape, last - !is_swapped, latitude);
}

gboolean
qd_flow_layout_find_map (QdFlowLayout *layout, const QdVariable *shape)
{
  const char *name = layout->params->lon_name;
  const QdVariable *chosen =
      name != NULL ? qd_netcdf_find_variable (layout->variables, name) : NULL;
  const QdVariable *longitude = find_map_coordinate (layout, shape, QD_FLOW_X),
                   *latitude = find_map_coordinate (layout, shape, QD_FLOW_Y);

  if (longitude == NULL || latitude == NULL || (chosen != NULL && chosen->n_dims == 1)
      || qd_variable_find_dim (latitude, longitude->dims[longitude->n_dims - 1]) < 0
      || qd_variable_find_dim (latitude, longitude->dims[longitude->n_dims - 2]) < 0)
    return FALSE;
  qd_flow_layout_set_map (layout, longitude, latitude);
  return TRUE;
}

/* Two-dimensional coordinates come before axes, which on a curvilinear grid are only nominal. A
 * tool that regrids may leave a stale grid mapping behind, but it gives the new axes standard
 * names. */
static void
assign_horizontal (QdFlowLayout *layout)
{
  const QdVariable **axes = layout->coordinates;
  g_autofree char *mapping = qd_variable_dup_mapping_name (layout->variable);

  if (qd_flow_layout_find_map (layout, layout->variable))
    return;

  assign_axis (layout, QD_FLOW_X);
  assign_axis (layout, QD_FLOW_Y);
  if (axes[QD_FLOW_X] == NULL || axes[QD_FLOW_Y] == NULL)
    {
      if (layout->variable->n_dims >= 2)
        qd_flow_layout_set_map (layout, NULL, NULL);
    }
  else if (layout->params->lon_name == NULL
           && qd_flow_matches ("^rotated_latitude_longitude$", mapping)
           && !qd_variable_text_is (axes[QD_FLOW_X], "standard_name", "longitude"))
    axes[QD_FLOW_X] = axes[QD_FLOW_Y] = NULL;
}

char *
qd_flow_layout_describe_member (const QdFlowLayout *layout, int member)
{
  const QdVariable *variable = layout->variable,
                   *axis = find_named_axis (layout, layout->member_dim);
  g_autofree double *values = axis != NULL ? qd_variable_read_coordinate (axis, NULL) : NULL;

  return g_strdup_printf ("%s %s",
                          variable->dim_names[qd_variable_find_dim (variable, layout->member_dim)],
                          qd_label_number (values != NULL ? values[member] : member, 6).text);
}

static gboolean
choose_member (QdFlowLayout *layout, int position, GError **error)
{
  const QdVariable *variable = layout->variable;
  const int n = MIN (variable->lengths[position], G_MAXINT);

  layout->member_dim = variable->dims[position];
  layout->n_members = n;
  if (layout->params->member >= n)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("There is no member %d: they are numbered from 0 to %d."),
                    layout->params->member, n - 1);
  if (layout->params->member != QD_PARAM_UNSET)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("“%s” has %d members along “%s”, which is neither time nor depth. Which is to be drawn?"),
      variable->name, n, variable->dim_names[position]);
  for (int i = 0; i < MIN (n, MAX_OFFERED_MEMBERS); i++)
    {
      g_autofree char *label = qd_flow_layout_describe_member (layout, i),
                      *index = g_strdup_printf ("%d", i);

      qd_offer (error, label, "member", index, NULL);
    }
  if (n > MAX_OFFERED_MEMBERS)
    qd_offer_typed (error, _ ("Another, counted from 0"), "member", "I");
  return FALSE;
}

/* @axis is the dimension's coordinate, or NULL. */
static QdFlowRole
guess_role (const QdVariable *axis, const char *name)
{
  if (!isnan (qd_flow_get_unit_metres (axis)))
    return QD_FLOW_LEVEL;
  if (!isnan (qd_flow_get_unit_seconds (axis)))
    return QD_FLOW_TIME;
  for (QdFlowRole role = QD_FLOW_TIME; axis != NULL && role <= QD_FLOW_LEVEL; role++)
    if (qd_flow_is_coordinate (axis, role))
      return role;
  return qd_flow_guess_role (name);
}

/* ROMS, SCHISM, D-Flow FM and SELFE. */
gboolean
qd_flow_layout_is_bottom_first (const QdFlowLayout *layout, const char *dim_name)
{
  return qd_flow_matches (layout->topology == NULL
                              ? "^s_rho$"
                              : "^(nSCHISM_vgrid_layers|laydim|nmesh2d_layer|mesh2d_nLayers|nv)$",
                          dim_name);
}

static gboolean
assign_other_dims (QdFlowLayout *layout, GError **error)
{
  const QdVariable *variable = layout->variable;
  int member = -1;

  for (int i = 0; i < variable->n_dims; i++)
    {
      const QdVariable *axis;
      QdFlowRole role;

      if (has_role (layout, variable->dims[i]) || variable->lengths[i] == 1
          || (i == variable->n_dims - 1 && qd_flow_is_vector (variable)))
        continue;

      axis = find_named_axis (layout, variable->dims[i]);
      role = qd_flow_layout_is_bottom_first (layout, variable->dim_names[i])
                 ? QD_FLOW_LEVEL
                 : guess_role (axis, variable->dim_names[i]);
      if (role != QD_FLOW_N_ROLES && layout->lengths[role] == 1)
        give_role (layout, role, variable, i, axis);
      else if (variable->lengths[i] == 0)
        return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” holds no values."), variable->name);
      else if (member < 0)
        member = i;
      else
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("“%s” has the dimensions “%s” and “%s” besides time, depth, latitude and longitude. Cut the file down to one index of either."),
            variable->name, variable->dim_names[member], variable->dim_names[i]);
    }
  return member < 0 || choose_member (layout, member, error);
}

static gboolean
check_size (const QdFlowLayout *layout, GError **error)
{
  const size_t *lengths = layout->lengths;

  if ((double) lengths[QD_FLOW_X] * lengths[QD_FLOW_Y] * lengths[QD_FLOW_TIME]
          * lengths[QD_FLOW_LEVEL]
      == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” holds no values."), layout->variable->name);
  if ((double) lengths[QD_FLOW_X] * lengths[QD_FLOW_Y] > MAX_NODES
      || MAX (MAX (lengths[QD_FLOW_X], layout->topology == NULL ? lengths[QD_FLOW_Y] : 0),
              MAX (lengths[QD_FLOW_TIME], lengths[QD_FLOW_LEVEL]))
             > MAX_AXIS_LENGTH)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” is too large: it has over a billion points to a map, or ten million along one dimension."),
        layout->variable->name);
  return TRUE;
}

gboolean
qd_flow_layout_assign_dims (QdFlowLayout *layout, GError **error)
{
  layout->member_dim = -1;
  layout->n_members = 1;
  for (QdFlowRole role = 0; role < QD_FLOW_N_ROLES; role++)
    {
      layout->dims[role] = -1;
      layout->lengths[role] = 1;
    }

  if (layout->topology != NULL)
    give_role (layout, QD_FLOW_Y, layout->variable,
               qd_variable_find_dim (layout->variable, layout->topology->dim), NULL);
  else
    assign_horizontal (layout);
  if (layout->dims[QD_FLOW_Y] < 0 || (layout->dims[QD_FLOW_X] < 0 && layout->topology == NULL))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("“%s” is not a map: it has no longitude and latitude dimensions."),
                    layout->variable->name);
  if (layout->dims[QD_FLOW_X] == layout->dims[QD_FLOW_Y])
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The currents are given at %d scattered positions, not on a grid."),
                    (int) layout->lengths[QD_FLOW_X]);

  assign_axis (layout, QD_FLOW_TIME);
  assign_axis (layout, QD_FLOW_LEVEL);
  return assign_other_dims (layout, error) && check_size (layout, error);
}

gboolean
qd_flow_layout_shares_map (const QdFlowLayout *layout, const QdFlowLayout *other)
{
  return layout->variables == other->variables && layout->dims[QD_FLOW_X] == other->dims[QD_FLOW_X]
         && layout->dims[QD_FLOW_Y] == other->dims[QD_FLOW_Y];
}

gboolean
qd_flow_layout_averages (const QdFlowLayout *layout, const QdVariable *variable)
{
  return layout->topology != NULL && qd_variable_find_dim (variable, layout->dims[QD_FLOW_Y]) < 0
         && qd_variable_find_dim (variable, layout->topology->other_dim) >= 0;
}

gboolean
qd_flow_layout_holds (const QdFlowLayout *layout, const QdVariable *variable)
{
  const int y = qd_flow_layout_averages (layout, variable) ? layout->topology->other_dim
                                                           : layout->dims[QD_FLOW_Y];

  for (int i = 0; i < variable->n_dims; i++)
    if (!has_role (layout, variable->dims[i]) && variable->dims[i] != y
        && variable->lengths[i] != 1)
      return FALSE;
  return (layout->topology != NULL || qd_variable_find_dim (variable, layout->dims[QD_FLOW_X]) >= 0)
         && qd_variable_find_dim (variable, y) >= 0;
}

static double *
read_strip (const QdFlowLayout *layout,
            const QdVariable *variable,
            const QdFlowStrip *strip,
            GError **error)
{
  const gsize columns = layout->lengths[QD_FLOW_X], rows = strip->n_rows;
  const int x = qd_variable_find_dim (variable, layout->dims[QD_FLOW_X]),
            y = qd_variable_find_dim (variable, layout->dims[QD_FLOW_Y]);
  const gboolean is_coordinate =
      variable == layout->coordinates[QD_FLOW_X] || variable == layout->coordinates[QD_FLOW_Y];
  const int threads = MAX (strip->threads, 1);
  size_t start[QD_VARIABLE_MAX_DIMS] = { 0 }, count[QD_VARIABLE_MAX_DIMS] = { 0 };
  g_autofree double *stored = NULL;
  double *map;

  for (int i = 0; i < variable->n_dims; i++)
    {
      start[i] = variable->dims[i] == layout->dims[QD_FLOW_TIME]    ? strip->time
                 : variable->dims[i] == layout->dims[QD_FLOW_LEVEL] ? strip->level
                 : variable->dims[i] == layout->member_dim          ? layout->params->member
                 : i == y                                           ? strip->first_row
                                                                    : 0;
      count[i] = i == x ? columns : i == y ? rows : 1;
    }
  if (variable == layout->variable && qd_flow_is_vector (variable))
    start[variable->n_dims - 1] = layout->component;

  stored = qd_variable_read (variable, start, count, !is_coordinate, threads, error);
  if (stored == NULL || y < x || x < 0)
    return g_steal_pointer (&stored);

  map = qd_try_alloc (columns * rows, sizeof *map, error);
  if (map == NULL)
    return NULL;
#pragma omp parallel for num_threads(threads)
  for (gsize i = 0; i < columns * rows; i++)
    map[i] = stored[i % columns * rows + i / columns];
  return map;
}

double *
qd_flow_layout_read (const QdFlowLayout *layout,
                     const QdVariable *variable,
                     const QdFlowStrip *strip,
                     GError **error)
{
  QdFlowLayout others = *layout;
  QdFlowStrip all = { strip->time, strip->level, .threads = strip->threads };
  g_autofree double *values = NULL;
  double *means;

  if (!qd_flow_layout_averages (layout, variable))
    return read_strip (layout, variable, strip, error);

  others.dims[QD_FLOW_Y] = layout->topology->other_dim;
  all.n_rows = variable->lengths[qd_variable_find_dim (variable, others.dims[QD_FLOW_Y])];
  if ((values = read_strip (&others, variable, &all, error)) == NULL
      || (means = qd_flow_topology_average (layout->topology, values, error)) == NULL)
    return NULL;
  return memmove (means, means + strip->first_row, strip->n_rows * sizeof *means);
}
