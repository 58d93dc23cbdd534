#include "qd-flow-layout.h"

#include "qd-text.h"

/* Nodes are indexed with 31 bits. */
#define MAX_NODES 1e9
#define MAX_AXIS_LENGTH 1e7

static int
find_dim (const QdVariable *variable, int dim)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (variable->dims[i] == dim)
      return i;
  return -1;
}

static gboolean
has_role (const QdFlowLayout *layout, int dim)
{
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    if (layout->dims[role] == dim)
      return TRUE;
  return FALSE;
}

static void
give_role (QdFlowLayout *layout,
           QdRole role,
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
  g_autofree char *named = qd_variable_dup_text (variable, "coordinates");

  return named != NULL && qd_text_is_one_of (coordinate->name, g_strdelimit (named, ",", ' '));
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

/* The variable that gives @role along @dim, or with -1 as a scalar; preferably the one named after
 * @dim. */
static const QdVariable *
find_coordinate (const QdFlowLayout *layout, int dim, QdRole role)
{
  g_autofree char *dim_name = qd_variable_dup_dim_name (layout->variable, dim);
  const gboolean is_scalar_level = dim < 0 && role == QD_ROLE_LEVEL;
  const QdVariable *found = NULL;

  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];
      const gboolean lies_along =
          dim < 0 ? variable->n_dims == 0 : variable->n_dims == 1 && variable->dims[0] == dim;

      if (lies_along && qd_flow_is_coordinate (variable, role)
          && (found == NULL || g_str_equal (variable->name, dim_name)
              || (is_scalar_level && lists_coordinate (layout->variable, variable)))
          && !(is_scalar_level && is_level_of_others (layout, variable)))
        found = variable;
    }
  return found;
}

/* Longitude and latitude may share a dimension: the points are then scattered. */
static void
assign_axis (QdFlowLayout *layout, QdRole role)
{
  const QdVariable *variable = layout->variable;

  for (int i = 0; i < variable->n_dims && layout->coordinates[role] == NULL; i++)
    {
      const QdVariable *coordinate = role <= QD_ROLE_Y || !has_role (layout, variable->dims[i])
                                         ? find_coordinate (layout, variable->dims[i], role)
                                         : NULL;

      if (coordinate != NULL)
        give_role (layout, role, variable, i, coordinate);
    }
  if (layout->coordinates[role] == NULL && role >= QD_ROLE_TIME)
    layout->coordinates[role] = find_coordinate (layout, -1, role);
}

/* A map of longitudes or latitudes over two of the variable's dimensions. Some files repeat it for
 * every time. */
static const QdVariable *
find_map_coordinate (const QdFlowLayout *layout, QdRole role, const char *among)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *found = layout->variables->pdata[i];
      const int n = found->n_dims;

      if (n >= 2 && n <= 3 && find_dim (layout->variable, found->dims[n - 1]) >= 0
          && find_dim (layout->variable, found->dims[n - 2]) >= 0
          && (among == NULL || qd_text_is_one_of (found->name, among))
          && qd_flow_is_coordinate (found, role))
        return found;
    }
  return NULL;
}

static const QdVariable *
find_named_axis (const QdFlowLayout *layout, int dim)
{
  g_autofree char *name = qd_variable_dup_dim_name (layout->variable, dim);
  const QdVariable *axis = qd_netcdf_find_variable (layout->variables, name);

  return axis != NULL && axis->n_dims == 1 && axis->dims[0] == dim ? axis : NULL;
}

const QdVariable *
qd_flow_layout_find_axis (const QdFlowLayout *layout, QdRole role)
{
  return find_named_axis (layout, layout->dims[role]);
}

/* The last dimension of @shape is x, unless the one before it says that it is. */
static void
assign_last_dims (QdFlowLayout *layout,
                  const QdVariable *shape,
                  const QdVariable *longitude,
                  const QdVariable *latitude)
{
  const int last = shape->n_dims - 1;
  g_autofree char *name = qd_variable_dup_dim_name (shape, shape->dims[last - 1]);
  const QdVariable *axis = find_named_axis (layout, shape->dims[last - 1]);
  const gboolean is_swapped =
      g_regex_match_simple ("^(n?x|xc|xi(_.*)?|[nr]?lon(gitude)?)$", name, G_REGEX_CASELESS, 0)
      || (axis != NULL
          && (qd_variable_text_is (axis, "axis", "X")
              || qd_variable_text_is (axis, "standard_name",
                                      "projection_x_coordinate grid_longitude")));

  give_role (layout, QD_ROLE_X, shape, last - is_swapped, longitude);
  give_role (layout, QD_ROLE_Y, shape, last - !is_swapped, latitude);
}

void
qd_flow_layout_set_map (QdFlowLayout *layout,
                        const QdVariable *longitude,
                        const QdVariable *latitude)
{
  assign_last_dims (layout, longitude, longitude, latitude);
}

static gboolean
assign_map (QdFlowLayout *layout, const char *among)
{
  const QdVariable *longitude = find_map_coordinate (layout, QD_ROLE_X, among),
                   *latitude = find_map_coordinate (layout, QD_ROLE_Y, among);

  if (longitude == NULL || latitude == NULL
      || find_dim (latitude, longitude->dims[longitude->n_dims - 1]) < 0
      || find_dim (latitude, longitude->dims[longitude->n_dims - 2]) < 0)
    return FALSE;
  qd_flow_layout_set_map (layout, longitude, latitude);
  return TRUE;
}

/* Maps that the variable names come before axes, which on a curvilinear grid are only nominal. */
static void
assign_horizontal (QdFlowLayout *layout)
{
  g_autofree char *named = qd_variable_dup_text (layout->variable, "coordinates");

  if (named != NULL && assign_map (layout, g_strdelimit (named, ",", ' ')))
    return;

  assign_axis (layout, QD_ROLE_X);
  assign_axis (layout, QD_ROLE_Y);
  if ((layout->dims[QD_ROLE_X] < 0 || layout->dims[QD_ROLE_Y] < 0) && !assign_map (layout, NULL)
      && layout->variable->n_dims >= 2)
    assign_last_dims (layout, layout->variable, NULL, NULL);
}

/* A dimension with no coordinate is taken for time or depth, whichever its name suggests. */
static gboolean
assign_other_dims (QdFlowLayout *layout, QdJob *job, GError **error)
{
  const QdVariable *variable = layout->variable;

  for (int i = 0; i < variable->n_dims; i++)
    {
      g_autofree char *name = qd_variable_dup_dim_name (variable, variable->dims[i]);
      const QdRole role = g_regex_match_simple ("time|^t$|^record$", name, G_REGEX_CASELESS, 0)
                              ? QD_ROLE_TIME
                              : QD_ROLE_LEVEL;

      if (has_role (layout, variable->dims[i]) || variable->lengths[i] == 1)
        continue;

      if (layout->lengths[role] > 1)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("“%s” has a dimension “%s” besides time, depth, latitude and longitude. Cut the file down to one index of it."),
            variable->name, name);
      if (role == QD_ROLE_LEVEL && !g_str_equal (name, QD_FLOW_ROMS_LEVELS))
        qd_job_warn (job, _ ("The dimension “%s” is taken for depth, with the surface first."),
                     name);
      give_role (layout, role, variable, i, NULL);
    }
  return TRUE;
}

static gboolean
check_size (const QdFlowLayout *layout, GError **error)
{
  const size_t *lengths = layout->lengths;

  if ((double) lengths[QD_ROLE_X] * lengths[QD_ROLE_Y] * lengths[QD_ROLE_TIME]
          * lengths[QD_ROLE_LEVEL]
      == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” holds no values."), layout->variable->name);
  if ((double) lengths[QD_ROLE_X] * lengths[QD_ROLE_Y] > MAX_NODES
      || MAX (MAX (lengths[QD_ROLE_X], lengths[QD_ROLE_Y]),
              MAX (lengths[QD_ROLE_TIME], lengths[QD_ROLE_LEVEL]))
             > MAX_AXIS_LENGTH)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” is too large: it has over a billion points to a map, or ten million along one dimension."),
        layout->variable->name);
  return TRUE;
}

gboolean
qd_flow_layout_init (QdFlowLayout *layout,
                     const GPtrArray *variables,
                     const QdVariable *variable,
                     QdJob *job,
                     GError **error)
{
  *layout = (QdFlowLayout){ variables, variable, { -1, -1, -1, -1 }, { 1, 1, 1, 1 } };

  assign_horizontal (layout);
  if (layout->dims[QD_ROLE_X] < 0 || layout->dims[QD_ROLE_Y] < 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("“%s” is not a map: it has no longitude and latitude dimensions."),
                    variable->name);
  if (layout->dims[QD_ROLE_X] == layout->dims[QD_ROLE_Y])
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The currents are given at %d scattered positions, not on a grid."),
                    (int) layout->lengths[QD_ROLE_X]);

  assign_axis (layout, QD_ROLE_TIME);
  assign_axis (layout, QD_ROLE_LEVEL);
  return assign_other_dims (layout, job, error) && check_size (layout, error);
}

gboolean
qd_flow_layout_shares_map (const QdFlowLayout *layout, const QdFlowLayout *other)
{
  return layout->variables == other->variables && layout->dims[QD_ROLE_X] == other->dims[QD_ROLE_X]
         && layout->dims[QD_ROLE_Y] == other->dims[QD_ROLE_Y];
}

gboolean
qd_flow_layout_holds (const QdFlowLayout *layout, const QdVariable *variable)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (!has_role (layout, variable->dims[i]) && variable->lengths[i] != 1)
      return FALSE;
  return find_dim (variable, layout->dims[QD_ROLE_X]) >= 0
         && find_dim (variable, layout->dims[QD_ROLE_Y]) >= 0;
}

double *
qd_flow_layout_read (const QdFlowLayout *layout,
                     const QdVariable *variable,
                     const QdFlowStrip *strip,
                     GError **error)
{
  const gsize columns = layout->lengths[QD_ROLE_X], rows = strip->n_rows;
  const int x = find_dim (variable, layout->dims[QD_ROLE_X]),
            y = find_dim (variable, layout->dims[QD_ROLE_Y]);
  const gboolean is_coordinate =
      variable == layout->coordinates[QD_ROLE_X] || variable == layout->coordinates[QD_ROLE_Y];
  size_t start[QD_VARIABLE_MAX_DIMS] = { 0 }, count[QD_VARIABLE_MAX_DIMS] = { 0 };
  g_autofree double *stored = NULL;
  double *map;

  for (int i = 0; i < variable->n_dims; i++)
    {
      start[i] = variable->dims[i] == layout->dims[QD_ROLE_TIME]    ? strip->time
                 : variable->dims[i] == layout->dims[QD_ROLE_LEVEL] ? strip->level
                 : i == y                                           ? strip->first_row
                                                                    : 0;
      count[i] = i == x ? columns : i == y ? rows : 1;
    }

  stored = qd_variable_read (variable, start, count, !is_coordinate, error);
  if (stored == NULL || y < x)
    return g_steal_pointer (&stored);

  map = qd_try_alloc (columns * rows, sizeof *map, error);
  for (gsize i = 0; map != NULL && i < columns * rows; i++)
    map[i] = stored[i % columns * rows + i / columns];
  return map;
}

/* Models that skip blocks of land leave one number, 0 or -1, as both coordinates of all their
 * points. */
static void
forget_placeholders (QdFlowPlaces *places)
{
  double *x = places->longitudes, *y = places->latitudes, placeholder = NAN;
  const gsize n = (gsize) places->columns * places->rows;

  for (gsize i = 1; i < n && isnan (placeholder); i++)
    if (x[i] == y[i] && x[i] == x[i - 1] && y[i] == y[i - 1])
      placeholder = x[i];
  for (gsize i = 0; i < n; i++)
    if (!(fabs (x[i]) <= 1080 && fabs (y[i]) <= 90.001)
        || (x[i] == placeholder && y[i] == placeholder))
      x[i] = y[i] = NAN;
}

/* Maps that only repeat two axes become those axes. */
static void
collapse (QdFlowPlaces *places)
{
  const gsize columns = places->columns, rows = places->rows;
  double *x = places->longitudes, *y = places->latitudes;

  if (columns < 2 || rows < 2)
    return;
  for (gsize j = 0, at = 0; j < rows; j++)
    for (gsize i = 0; i < columns; i++, at++)
      if (!(fabs (x[at] - x[i]) <= fabs (remainder (x[1] - x[0], 360)) / 1000
            && fabs (y[at] - y[j * columns]) <= fabs (y[columns] - y[0]) / 1000))
        return;

  for (gsize j = 0; j < rows; j++)
    y[j] = y[j * columns];
  places->is_rectilinear = TRUE;
}

gboolean
qd_flow_layout_read_places (const QdFlowLayout *layout, QdFlowPlaces *places, GError **error)
{
  const QdVariable *longitude = layout->coordinates[QD_ROLE_X],
                   *latitude = layout->coordinates[QD_ROLE_Y];
  const QdFlowStrip all = { .n_rows = layout->lengths[QD_ROLE_Y] };

  *places = (QdFlowPlaces){ layout->lengths[QD_ROLE_X], layout->lengths[QD_ROLE_Y] };
  if (longitude == NULL)
    return qd_flow_layout_unproject (layout, places, error);

  places->is_rectilinear = longitude->n_dims == 1;
  if (places->is_rectilinear)
    return (places->longitudes = qd_variable_read_coordinate (longitude, error)) != NULL
           && (places->latitudes = qd_variable_read_coordinate (latitude, error)) != NULL;

  if ((places->longitudes = qd_flow_layout_read (layout, longitude, &all, error)) == NULL
      || (places->latitudes = qd_flow_layout_read (layout, latitude, &all, error)) == NULL)
    return FALSE;
  forget_placeholders (places);
  collapse (places);
  return TRUE;
}

void
qd_flow_places_clear (QdFlowPlaces *places)
{
  g_clear_pointer (&places->longitudes, g_free);
  g_clear_pointer (&places->latitudes, g_free);
}
