#include "qd-flow-file.h"

#include "qd-flow-names.h"
#include "qd-text.h"

#define MAX_FLAG_VALUES 32

/* Nodes are indexed with 31 bits. */
#define MAX_NODES 1e9

/* No water moves this fast, in m/s: such a value is a fill that the file did not declare. */
#define MAX_SPEED 200

/* A mask or a quality flag: where it has one of these values, there is no current. */
typedef struct
{
  const QdVariable *variable;
  double rejected[MAX_FLAG_VALUES];
  int n_rejected;
} Filter;

struct _QdFlowFile
{
  QdFlowContents contents;
  int id;
  GPtrArray *variables;
  const QdVariable *components[2];
  double to_m_per_s[2];
  GArray *filters;

  /* For each role; -1, 1 and NULL where the currents lack it. */
  int dims[QD_N_ROLES];
  size_t lengths[QD_N_ROLES];
  const QdVariable *coordinates[QD_N_ROLES];
};

static int
find_dim (const QdVariable *variable, int dim)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (variable->dims[i] == dim)
      return i;
  return -1;
}

/* The variable that gives @role along @dim, or with -1 as a scalar; preferably the one named after
 * @dim. */
static const QdVariable *
find_coordinate (const QdFlowFile *file, int dim, QdRole role)
{
  const QdVariable *found = NULL;
  char dim_name[NC_MAX_NAME + 1] = "";

  if (dim >= 0)
    nc_inq_dimname (file->components[0]->file, dim, dim_name);
  for (guint i = 0; i < file->variables->len; i++)
    {
      const QdVariable *variable = file->variables->pdata[i];
      const gboolean lies_along =
          dim < 0 ? variable->n_dims == 0 : variable->n_dims == 1 && variable->dims[0] == dim;

      if (lies_along && qd_flow_is_coordinate (variable, role)
          && (found == NULL || g_str_equal (variable->name, dim_name)))
        found = variable;
    }
  return found;
}

static gboolean
has_role (const QdFlowFile *file, int dim)
{
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    if (file->dims[role] == dim)
      return TRUE;
  return FALSE;
}

static void
assign_coordinates (QdFlowFile *file)
{
  const QdVariable *u = file->components[0];

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      file->dims[role] = -1;
      file->lengths[role] = 1;
    }

  /* Longitude and latitude may share a dimension, which check_rectilinear () then reports. */
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      for (int i = 0; i < u->n_dims && file->coordinates[role] == NULL; i++)
        if ((role <= QD_ROLE_Y || !has_role (file, u->dims[i]))
            && (file->coordinates[role] = find_coordinate (file, u->dims[i], role)) != NULL)
          {
            file->dims[role] = u->dims[i];
            file->lengths[role] = u->lengths[i];
          }
      if (file->coordinates[role] == NULL && role >= QD_ROLE_TIME)
        file->coordinates[role] = find_coordinate (file, -1, role);
    }
}

/* A dimension with no coordinate is taken for time or depth, whichever its name suggests. */
static gboolean
assign_other_dims (QdFlowFile *file, QdJob *job, GError **error)
{
  const QdVariable *u = file->components[0];

  for (int i = 0; i < u->n_dims; i++)
    {
      char raw_name[NC_MAX_NAME + 1] = "";
      g_autofree char *name = NULL;
      QdRole role;

      if (has_role (file, u->dims[i]) || u->lengths[i] == 1)
        continue;

      nc_inq_dimname (u->file, u->dims[i], raw_name);
      name = g_utf8_make_valid (raw_name, -1);
      role = g_regex_match_simple ("time|^t$|^record$", name, G_REGEX_CASELESS, 0) ? QD_ROLE_TIME
                                                                                   : QD_ROLE_LEVEL;
      if (file->lengths[role] > 1)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("“%s” has a dimension “%s” besides time, depth, latitude and longitude. Cut the file down to one index of it."),
            u->name, name);
      if (role == QD_ROLE_LEVEL)
        qd_job_warn (job, _ ("The dimension “%s” is taken for depth, with the surface first."),
                     name);

      file->dims[role] = u->dims[i];
      file->lengths[role] = u->lengths[i];
      file->coordinates[role] = NULL;
    }
  return TRUE;
}

static gboolean
check_rectilinear (const QdFlowFile *file, GError **error)
{
  const QdVariable *u = file->components[0], *v = file->components[1];
  gboolean share_dims = u->n_dims == v->n_dims;

  for (int i = 0; i < u->n_dims; i++)
    share_dims = share_dims && find_dim (v, u->dims[i]) >= 0;

  if (!share_dims)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” and “%s” lie on different points, as on a staggered grid. Only currents on one grid of longitudes and latitudes can be shown: regrid the file first."),
        u->name, v->name);
  if (file->dims[QD_ROLE_X] < 0 || file->dims[QD_ROLE_Y] < 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” has no longitude and latitude axes. Curvilinear and projected grids cannot be shown: regrid the file first."),
        u->name);
  if (file->dims[QD_ROLE_X] == file->dims[QD_ROLE_Y])
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The currents are given at %d scattered positions, not on a grid."),
                    (int) file->lengths[QD_ROLE_X]);
  return TRUE;
}

static gboolean
read_grid (QdFlowFile *file, GError **error)
{
  const size_t *lengths = file->lengths;
  g_autofree double *longitudes = NULL, *latitudes = NULL;

  if (lengths[QD_ROLE_X] * lengths[QD_ROLE_Y] * lengths[QD_ROLE_TIME] * lengths[QD_ROLE_LEVEL] == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” holds no values."), file->components[0]->name);
  if ((double) lengths[QD_ROLE_X] * lengths[QD_ROLE_Y] > MAX_NODES
      || MAX (lengths[QD_ROLE_TIME], lengths[QD_ROLE_LEVEL]) > MAX_NODES)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” is too large: it has over a billion points to a map, or as many maps."),
        file->components[0]->name);

  return (longitudes = qd_variable_read_coordinate (file->coordinates[QD_ROLE_X], error)) != NULL
         && (latitudes = qd_variable_read_coordinate (file->coordinates[QD_ROLE_Y], error)) != NULL
         && (file->contents.grid = qd_flow_grid_new (longitudes, lengths[QD_ROLE_X], latitudes,
                                                     lengths[QD_ROLE_Y], error))
                != NULL;
}

/* Times that cannot be dated cost only their labels. */
static gboolean
read_dates (QdFlowFile *file, QdJob *job, GError **error)
{
  const QdVariable *time = file->coordinates[QD_ROLE_TIME];
  QdFlowContents *contents = &file->contents;
  g_autofree char *units = NULL, *calendar = NULL;
  g_autofree double *values = NULL;
  g_autoptr (GError) problem = NULL;
  QdFlowClock clock;

  contents->n_times = file->lengths[QD_ROLE_TIME];
  contents->dates = qd_try_alloc (contents->n_times, sizeof (QdFlowDate), error);
  if (contents->dates == NULL || time == NULL)
    return contents->dates != NULL;

  units = qd_variable_dup_units (time);
  calendar = qd_variable_dup_text (time, "calendar");
  if (!qd_flow_clock_parse (&clock, units != NULL ? units : "", calendar, &problem))
    {
      qd_job_warn (job, _ ("%s The time steps are numbered instead."), problem->message);
      return TRUE;
    }

  values = qd_variable_read_coordinate (time, error);
  for (int i = 0; values != NULL && i < contents->n_times; i++)
    contents->dates[i] = qd_flow_clock_read (&clock, values[i]);
  return values != NULL;
}

/* The surface is the level nearest to zero, whether depths or heights are counted. */
static gboolean
read_levels (QdFlowFile *file, GError **error)
{
  const QdVariable *level = file->coordinates[QD_ROLE_LEVEL];
  QdFlowContents *contents = &file->contents;

  contents->n_levels = file->lengths[QD_ROLE_LEVEL];
  if (level == NULL)
    return TRUE;

  contents->level_units = qd_variable_dup_units (level);
  contents->levels = qd_variable_read_coordinate (level, error);
  for (int i = 0; contents->levels != NULL && i < contents->n_levels; i++)
    if (fabs (contents->levels[i]) < fabs (contents->levels[contents->surface_level]))
      contents->surface_level = i;
  return contents->levels != NULL;
}

static gboolean
read_speed_units (QdFlowFile *file, QdJob *job, GError **error)
{
  for (int c = 0; c < 2; c++)
    {
      const char *name = file->components[c]->name;
      g_autofree char *units = qd_variable_dup_units (file->components[c]);

      file->to_m_per_s[c] = units != NULL ? qd_flow_parse_speed_units (units) : 1;
      if (units == NULL)
        qd_job_warn (job, _ ("“%s” has no units. It is taken to be in m/s."), name);
      else if (isnan (file->to_m_per_s[c]))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("“%s” is in “%s”, which is not a known unit of speed. Known are m/s, cm/s, mm/s and knots."),
            name, units);
    }
  return TRUE;
}

static gboolean
lies_on_grid (const QdFlowFile *file, const QdVariable *variable)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (!has_role (file, variable->dims[i]) && variable->lengths[i] != 1)
      return FALSE;
  return find_dim (variable, file->dims[QD_ROLE_X]) >= 0
         && find_dim (variable, file->dims[QD_ROLE_Y]) >= 0;
}

static gboolean
is_ancillary (const QdFlowFile *file, const QdVariable *variable)
{
  for (int c = 0; c < 2; c++)
    {
      g_autofree char *names = qd_variable_dup_text (file->components[c], "ancillary_variables");

      if (names != NULL && qd_text_is_one_of (variable->name, g_strdelimit (names, ",", ' ')))
        return TRUE;
    }
  return FALSE;
}

static void
reject_bad_flags (Filter *filter)
{
  g_autofree char *text = qd_variable_dup_text (filter->variable, "flag_meanings");
  g_auto (GStrv) meanings = g_regex_split_simple ("[\\s,]+", text != NULL ? text : "", 0, 0);
  double values[MAX_FLAG_VALUES];
  const gsize n =
      qd_variable_get_numbers (filter->variable, "flag_values", values, MAX_FLAG_VALUES);

  for (gsize i = 0; i < n && meanings[i] != NULL; i++)
    if (g_regex_match_simple ("(^|_)(bad|fail|failed|suspect|missing|land)(_|$)", meanings[i],
                              G_REGEX_CASELESS, 0))
      filter->rejected[filter->n_rejected++] = values[i];
}

static void
find_filters (QdFlowFile *file, QdJob *job)
{
  for (guint i = 0; i < file->variables->len; i++)
    {
      const QdVariable *variable = file->variables->pdata[i];
      Filter filter = { variable };

      if (!lies_on_grid (file, variable))
        continue;

      if (qd_variable_text_is (variable, "standard_name", "sea_binary_mask")
          || g_str_equal (variable->name, "mask_rho"))
        filter = (Filter){ variable, { 0 }, 1 };
      else if (qd_variable_text_is (variable, "standard_name", "land_binary_mask"))
        filter = (Filter){ variable, { 1 }, 1 };
      else if (is_ancillary (file, variable))
        {
          reject_bad_flags (&filter);
          if (filter.n_rejected > 0)
            qd_job_warn (job,
                         _ ("Currents that the file’s quality flags mark as bad are left out."));
        }

      if (filter.n_rejected > 0)
        g_array_append_val (file->filters, filter);
    }
}

QdFlowFile *
qd_flow_file_open (const char *path,
                   const char *u_name,
                   const char *v_name,
                   QdJob *job,
                   GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = g_new0 (QdFlowFile, 1);

  file->id = -1;
  file->filters = g_array_new (FALSE, FALSE, sizeof (Filter));
  if (!qd_netcdf_open (path, &file->id, error))
    return NULL;

  file->variables = qd_netcdf_list_variables (file->id);
  if (!qd_flow_find_components (file->variables, u_name, v_name, file->components, error))
    return NULL;

  assign_coordinates (file);
  if (!check_rectilinear (file, error) || !assign_other_dims (file, job, error)
      || !read_grid (file, error) || !read_dates (file, job, error) || !read_levels (file, error)
      || !read_speed_units (file, job, error))
    return NULL;

  find_filters (file, job);
  file->contents.u_name = file->components[0]->name;
  file->contents.v_name = file->components[1]->name;
  file->contents.is_synthetic =
      qd_variable_text_is (&(QdVariable){ file->id, NC_GLOBAL }, "source", "synthetic");
  return g_steal_pointer (&file);
}

void
qd_flow_file_close (QdFlowFile *file)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();

  if (file->id >= 0)
    nc_close (file->id);
  g_clear_pointer (&file->variables, g_ptr_array_unref);
  g_clear_pointer (&file->contents.grid, qd_flow_grid_unref);
  g_array_unref (file->filters);
  g_free (file->contents.dates);
  g_free (file->contents.levels);
  g_free (file->contents.level_units);
  g_free (file);
}

const QdFlowContents *
qd_flow_file_get_contents (const QdFlowFile *file)
{
  return &file->contents;
}

/* One map of @variable in the file's own order of columns and rows, a row after another. */
static double *
read_map (const QdFlowFile *file, const QdVariable *variable, int time, int level, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const gsize columns = file->lengths[QD_ROLE_X], rows = file->lengths[QD_ROLE_Y];
  const int x = find_dim (variable, file->dims[QD_ROLE_X]),
            y = find_dim (variable, file->dims[QD_ROLE_Y]);
  size_t start[QD_VARIABLE_MAX_DIMS], count[QD_VARIABLE_MAX_DIMS];
  g_autofree double *stored = NULL;
  double *map;

  for (int i = 0; i < variable->n_dims; i++)
    {
      start[i] = variable->dims[i] == file->dims[QD_ROLE_TIME]    ? time
                 : variable->dims[i] == file->dims[QD_ROLE_LEVEL] ? level
                                                                  : 0;
      count[i] = i == x || i == y ? variable->lengths[i] : 1;
    }

  stored = qd_variable_read (variable, start, count, error);
  if (stored == NULL || y < x)
    return g_steal_pointer (&stored);

  map = qd_try_alloc (columns * rows, sizeof *map, error);
  for (gsize i = 0; map != NULL && i < columns * rows; i++)
    map[i] = stored[i % columns * rows + i / columns];
  return map;
}

static gboolean
apply_filter (const QdFlowFile *file,
              const Filter *filter,
              int time,
              int level,
              double *east,
              GError **error)
{
  g_autofree double *flags = read_map (file, filter->variable, time, level, error);

  for (gsize i = 0; flags != NULL && i < file->lengths[QD_ROLE_X] * file->lengths[QD_ROLE_Y]; i++)
    for (int k = 0; k < filter->n_rejected; k++)
      if (fabs (flags[i] - filter->rejected[k]) < 0.5)
        east[i] = NAN;
  return flags != NULL;
}

/* Converts to m/s, leaves NaN in @east wherever there is no current, and counts the rest. */
static void
settle (const QdFlowFile *file, double *east, double *north, QdFlowField *field)
{
  double max_square = 0;

  for (gsize i = 0; i < file->lengths[QD_ROLE_X] * file->lengths[QD_ROLE_Y]; i++)
    {
      const double u = east[i] * file->to_m_per_s[0], v = north[i] * file->to_m_per_s[1],
                   square = u * u + v * v;
      const gboolean is_wet = square < MAX_SPEED * MAX_SPEED;

      east[i] = is_wet ? u : NAN;
      north[i] = v;
      field->wet_cells += is_wet;
      if (is_wet)
        max_square = MAX (max_square, square);
    }
  field->max_speed = field->wet_cells > 0 ? sqrt (max_square) : NAN;
}

QdFlowField *
qd_flow_file_read (const QdFlowFile *file, int time, int level, GError **error)
{
  QdFlowGrid *grid = file->contents.grid;
  g_autoptr (QdFlowField) field = NULL;
  g_autofree double *east = NULL, *north = NULL;

  if ((east = read_map (file, file->components[0], time, level, error)) == NULL
      || (north = read_map (file, file->components[1], time, level, error)) == NULL)
    return NULL;
  for (guint i = 0; i < file->filters->len; i++)
    if (!apply_filter (file, &g_array_index (file->filters, Filter, i), time, level, east, error))
      return NULL;

  field = qd_flow_field_new (grid, error);
  if (field == NULL)
    return NULL;

  settle (file, east, north, field);
  for (gsize row = 0; row < (gsize) grid->y.count; row++)
    for (int column = 0; column < grid->x.count; column++)
      {
        const gsize i =
            grid->y.stored_at[row] * file->lengths[QD_ROLE_X] + grid->x.stored_at[column];

        if (!isnan (east[i]))
          field->nodes[row * grid->x.count + column] = (QdFlowNode){ east[i], north[i], .wet = 1 };
      }
  qd_flow_field_finish (field);
  return g_steal_pointer (&field);
}
