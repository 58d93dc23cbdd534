/* Opening a file, and working out what it holds. */

#include "qd-flow-file-private.h"

#include "qd-text.h"

/* The layout's times, all unknown if they cannot be dated: that costs only their labels. */
static QdFlowDate *
read_dates (const QdFlowLayout *layout, const char *given_calendar, QdJob *job, GError **error)
{
  const QdVariable *time = layout->coordinates[QD_ROLE_TIME];
  g_autofree QdFlowDate *dates = qd_try_alloc (layout->lengths[QD_ROLE_TIME], sizeof *dates, error);
  g_autofree char *units = NULL, *calendar = NULL;
  g_autofree double *values = NULL;
  g_autoptr (GError) problem = NULL;
  QdFlowClock clock;

  if (dates == NULL || time == NULL)
    return g_steal_pointer (&dates);

  units = qd_variable_dup_units (time);
  calendar =
      given_calendar != NULL ? g_strdup (given_calendar) : qd_variable_dup_text (time, "calendar");
  if (!qd_flow_clock_parse (&clock, units != NULL ? units : "", calendar, &problem))
    {
      qd_job_warn (job, _ ("%s The time steps are numbered instead."), problem->message);
      return g_steal_pointer (&dates);
    }

  values = qd_variable_read_coordinate (time, error);
  for (gsize i = 0; values != NULL && i < layout->lengths[QD_ROLE_TIME]; i++)
    dates[i] = qd_flow_clock_read (&clock, values[i]);
  return values != NULL ? g_steal_pointer (&dates) : NULL;
}

static gboolean
read_times (QdFlowFile *file, const QdFlowReading *reading, QdJob *job, GError **error)
{
  const QdFlowLayout *u = &file->components[0], *v = &file->components[1];
  QdFlowContents *contents = file->contents;
  g_autofree QdFlowDate *v_dates = NULL;

  contents->n_times = u->lengths[QD_ROLE_TIME];
  if ((contents->dates = read_dates (u, reading->calendar, job, error)) == NULL
      || (v_dates = read_dates (v, reading->calendar, job, error)) == NULL)
    return FALSE;

  if (u->lengths[QD_ROLE_TIME] != v->lengths[QD_ROLE_TIME]
      || u->lengths[QD_ROLE_LEVEL] != v->lengths[QD_ROLE_LEVEL]
      || memcmp (contents->dates, v_dates, contents->n_times * sizeof *v_dates) != 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("“%s” and “%s” are not given at the same times and depths."),
                    u->variable->name, v->variable->name);
  return TRUE;
}

/* Whether the levels rise from the sea floor. Other lengths, and pressures, start at the surface
 * whichever way they say is positive. */
static gboolean
counts_from_floor (const QdFlowContents *contents, const QdVariable *level, gboolean is_roms)
{
  if (contents->is_above_floor || contents->level_metres > 0)
    return contents->is_above_floor;
  return (is_roms || qd_variable_text_is (level, "positive", "up"))
         && !g_regex_match_simple ("depth|height|altitude", level->name, G_REGEX_CASELESS, 0)
         && !qd_variable_text_is (level, "standard_name", "depth height altitude")
         && (contents->level_units == NULL
             || !qd_text_is_one_of (contents->level_units, QD_FLOW_PRESSURE_UNITS));
}

/* The surface is the highest of levels that rise from the floor, and otherwise the nearest to zero,
 * whether depths or heights are counted. */
static gboolean
read_levels (const QdFlowLayout *layout, QdFlowContents *contents, GError **error)
{
  const QdVariable *level = layout->coordinates[QD_ROLE_LEVEL];
  g_autofree char *name = qd_variable_dup_dim_name (layout->variable, layout->dims[QD_ROLE_LEVEL]);
  const gboolean is_roms = g_str_equal (name, QD_FLOW_ROMS_LEVELS);
  gboolean rises;

  contents->n_levels = layout->lengths[QD_ROLE_LEVEL];
  if (level == NULL)
    {
      contents->surface_level = is_roms ? contents->n_levels - 1 : 0;
      return TRUE;
    }

  if ((contents->levels = qd_variable_read_coordinate (level, error)) == NULL)
    return FALSE;
  contents->level_units = qd_variable_dup_units (level);
  if (contents->level_units != NULL)
    contents->level_metres = qd_flow_parse_length_units (contents->level_units);
  contents->is_above_floor = qd_variable_text_is (level, "standard_name", "height_above_sea_floor");

  rises = counts_from_floor (contents, level, is_roms);
  for (int i = 0; i < contents->n_levels; i++)
    {
      const double value = contents->levels[i], top = contents->levels[contents->surface_level];

      if (rises ? value > top : fabs (value) < fabs (top))
        contents->surface_level = i;
    }
  return TRUE;
}

static gboolean
check_v_levels (const QdFlowFile *file, GError **error)
{
  g_autoptr (QdFlowContents) v = g_atomic_rc_box_new0 (QdFlowContents);
  g_autofree char *u_depth = NULL, *v_depth = NULL;

  if (!read_levels (&file->components[1], v, error))
    return FALSE;
  return !qd_flow_contents_differ_in_depth (file->contents, v, &u_depth, &v_depth)
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("“%s” is at %s but “%s” is at %s. Give both at the same depths."),
                     file->components[0].variable->name, u_depth,
                     file->components[1].variable->name, v_depth);
}

static gboolean
read_speed_units (QdFlowFile *file, const char *given, QdJob *job, GError **error)
{
  for (int c = 0; c < 2; c++)
    {
      const QdVariable *variable = file->components[c].variable;
      g_autofree char *units = given != NULL ? g_strdup (given) : qd_variable_dup_units (variable);

      file->to_m_per_s[c] = units != NULL ? qd_flow_parse_speed_units (units) : 1;
      if (units == NULL)
        qd_job_warn (
            job, _ ("“%s” has no units. It is taken to be in m/s; --file-units says otherwise."),
            variable->name);
      else if (isnan (file->to_m_per_s[c]))
        return qd_fail (
            error, given != NULL ? QD_ERROR_USAGE : QD_ERROR_INPUT,
            _ ("“%s” is in “%s”, which is not a known unit of speed. Name one with --file-units: m/s, cm/s, mm/s or knots."),
            variable->name, units);
    }
  return TRUE;
}

static gboolean
is_ancillary (const QdFlowFile *file, const QdVariable *variable)
{
  for (int c = 0; c < 2; c++)
    {
      g_autofree char *names =
          qd_variable_dup_text (file->components[c].variable, "ancillary_variables");

      if (names != NULL && qd_text_is_one_of (variable->name, g_strdelimit (names, ",", ' ')))
        return TRUE;
    }
  return FALSE;
}

/* Rejects the flag values whose meaning has a word that matches @words. */
static QdFlowFilter
reject_flags (const QdVariable *variable, const char *words)
{
  g_autofree char *text = qd_variable_dup_text (variable, "flag_meanings");
  g_autofree char *pattern = g_strdup_printf ("(^|_)(%s)(_|$)", words);
  g_auto (GStrv) meanings = g_regex_split_simple ("[\\s,]+", text != NULL ? text : "", 0, 0);
  double values[QD_FLOW_MAX_FLAG_VALUES];
  const gsize n = qd_variable_get_numbers (variable, "flag_values", values, G_N_ELEMENTS (values));
  QdFlowFilter filter = { variable };

  for (gsize i = 0; i < n && meanings[i] != NULL; i++)
    if (g_regex_match_simple (pattern, meanings[i], G_REGEX_CASELESS, 0))
      filter.rejected[filter.n_rejected++] = values[i];
  return filter;
}

/* Rejects nothing unless @variable tells land from water. */
static QdFlowFilter
read_mask (const QdVariable *variable)
{
  if (qd_variable_text_is (variable, "standard_name", "sea_binary_mask")
      || qd_variable_text_is (variable, "option_0", "land")
      || qd_text_is_one_of (variable->name, "mask_rho mask_u mask_v"))
    return (QdFlowFilter){ variable, { 0 }, 1 };
  if (qd_variable_text_is (variable, "standard_name", "land_binary_mask")
      || qd_variable_text_is (variable, "option_1", "land"))
    return (QdFlowFilter){ variable, { 1 }, 1 };
  if (g_regex_match_simple ("mask|^lsm$", variable->name, G_REGEX_CASELESS, 0))
    return reject_flags (variable, "land");
  return (QdFlowFilter){ variable };
}

static void
add_filters (const QdFlowFile *file,
             GArray *filters,
             const QdFlowLayout *layout,
             gboolean keeps_flagged,
             QdJob *job)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];
      QdFlowFilter filter;

      if (!qd_flow_layout_holds (layout, variable))
        continue;

      filter = read_mask (variable);
      if (filter.n_rejected == 0 && !keeps_flagged && is_ancillary (file, variable))
        {
          filter = reject_flags (variable, "bad|fail|failed|suspect|missing|land");
          if (filter.n_rejected > 0)
            qd_job_warn (
                job,
                _ ("Currents that the file’s quality flags mark as bad are left out; --keep-flagged shows them."));
        }
      if (filter.n_rejected > 0)
        g_array_append_val (filters, filter);
    }
}

/* On one map, what makes u missing already makes the cell dry. Faces that share their dimensions
 * with the centres cannot be told from them, and rely on their fill values. */
static void
find_filters (QdFlowFile *file, gboolean keeps_flagged, QdJob *job)
{
  const QdFlowLayout *u = &file->components[0], *v = &file->components[1],
                     *centres = &file->geometry.centres;
  const gboolean is_staggered = file->geometry.is_staggered,
                 shares_map = qd_flow_layout_shares_map (u, v);

  if (!is_staggered || !shares_map)
    add_filters (file, file->filters[0], u, keeps_flagged, job);
  if (!shares_map)
    add_filters (file, file->filters[1], v, keeps_flagged, job);
  if (is_staggered && !qd_flow_layout_shares_map (u, centres))
    add_filters (file, file->centre_filters, centres, keeps_flagged, job);
}

static gboolean
is_measurement (const QdVariable *variable)
{
  return variable->n_dims >= 2 && !qd_flow_is_coordinate (variable, QD_ROLE_X)
         && !qd_flow_is_coordinate (variable, QD_ROLE_Y) && read_mask (variable).n_rejected == 0;
}

static void
clear_tint (gpointer data)
{
  QdFlowTint *tint = data;

  g_free (tint->name);
  g_free (tint->title);
  g_free (tint->units);
}

static GArray *
list_tints (const QdFlowLayout *centres)
{
  GArray *tints = g_array_new (FALSE, FALSE, sizeof (QdFlowTint));

  g_array_set_clear_func (tints, clear_tint);
  for (guint i = 0; i < centres->variables->len; i++)
    {
      const QdVariable *variable = centres->variables->pdata[i];

      if (qd_flow_layout_holds (centres, variable) && is_measurement (variable))
        {
          char *title = qd_variable_dup_text (variable, "long_name");
          const QdFlowTint tint = { g_strdup (variable->name),
                                    title != NULL ? title : g_strdup (variable->name),
                                    qd_variable_dup_units (variable) };

          g_array_append_val (tints, tint);
        }
    }
  return tints;
}

static QdFlowFile *
file_new (const char *const paths[2], GError **error)
{
  g_autoptr (QdFlowFile) file = g_new (QdFlowFile, 1);

  *file = (QdFlowFile){ g_atomic_rc_box_new0 (QdFlowContents),
                        { -1, -1 },
                        .centre_filters = g_array_new (FALSE, FALSE, sizeof (QdFlowFilter)) };
  for (int c = 0; c < 2; c++)
    file->filters[c] = g_array_new (FALSE, FALSE, sizeof (QdFlowFilter));

  for (int c = 0; c < 2; c++)
    {
      if (paths[c] != NULL && !qd_netcdf_open (paths[c], &file->ids[c], error))
        return NULL;
      file->variables[c] = paths[c] != NULL ? qd_netcdf_list_variables (file->ids[c])
                                            : g_ptr_array_ref (file->variables[0]);
    }
  return g_steal_pointer (&file);
}

static gboolean
find_components (QdFlowFile *file, const QdFlowReading *reading, QdJob *job, GError **error)
{
  const QdVariable *found[2];

  if (!qd_flow_find_components (file->variables, reading->u_name, reading->v_name, found, error))
    return FALSE;
  if (reading->u_name == NULL && qd_text_is_one_of (found[0]->name, "ubar ugosa"))
    qd_job_warn (
        job,
        _ ("“%s” is a mean over depth or an anomaly, not the current itself. Nothing better was found."),
        found[0]->name);

  return qd_flow_layout_init (&file->components[0], file->variables[0], found[0], job, error)
         && qd_flow_layout_init (&file->components[1], file->variables[1], found[1], job, error);
}

QdFlowFile *
qd_flow_file_open (const char *const paths[2],
                   const QdFlowReading *reading,
                   QdFlowGrid *known,
                   QdJob *job,
                   GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = file_new (paths, error);
  QdFlowContents *contents;

  if (file == NULL || !find_components (file, reading, job, error)
      || !qd_flow_geometry_init (&file->geometry, file->components, reading->axes, known, job,
                                 error)
      || !read_times (file, reading, job, error)
      || !read_levels (&file->components[0], file->contents, error) || !check_v_levels (file, error)
      || !read_speed_units (file, reading->speed_units, job, error))
    return NULL;

  find_filters (file, reading->keeps_flagged, job);
  contents = file->contents;
  contents->grid = g_atomic_rc_box_acquire (file->geometry.grid);
  contents->u_name = g_strdup (file->components[0].variable->name);
  contents->v_name = g_strdup (file->components[1].variable->name);
  contents->subject =
      qd_variable_text_is (&(QdVariable){ file->ids[0], NC_GLOBAL }, "source", "synthetic")
          ? _ ("Synthetic currents")
          : qd_flow_name_subject (file->components[0].variable);
  contents->is_staggered = file->geometry.is_staggered;
  contents->is_turned = file->geometry.turns != NULL;
  contents->tints = list_tints (&file->geometry.centres);
  return g_steal_pointer (&file);
}

void
qd_flow_file_close (QdFlowFile *file)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();

  for (int c = 0; c < 2; c++)
    {
      if (file->ids[c] >= 0)
        nc_close (file->ids[c]);
      g_clear_pointer (&file->variables[c], g_ptr_array_unref);
      g_array_unref (file->filters[c]);
    }
  g_array_unref (file->centre_filters);
  qd_flow_geometry_clear (&file->geometry);
  qd_flow_contents_unref (file->contents);
  g_free (file);
}

QdFlowContents *
qd_flow_file_get_contents (const QdFlowFile *file)
{
  return file->contents;
}

gboolean
qd_flow_file_survey (const char *path,
                     const QdFlowReading *reading,
                     QdFlowSurvey *survey,
                     GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = file_new ((const char *[]){ path, NULL }, error);
  g_autoptr (QdJob) unheard = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL);
  g_autoptr (GStrvBuilder) maps = g_strv_builder_new ();

  if (file == NULL)
    return FALSE;

  *survey = (QdFlowSurvey){ 0 };
  for (int c = 0; c < 2; c++)
    {
      const QdVariable *component = qd_flow_find_component (
          file->variables[0], c, c == 0 ? reading->u_name : reading->v_name);
      g_autofree QdFlowDate *dates = NULL;
      QdFlowLayout layout;

      survey->has[c] = component != NULL;
      if (component != NULL
          && qd_flow_layout_init (&layout, file->variables[0], component, unheard, NULL)
          && (dates = read_dates (&layout, reading->calendar, unheard, NULL)) != NULL)
        survey->start = dates[0];
    }

  for (guint i = 0; i < file->variables[0]->len; i++)
    if (is_measurement (file->variables[0]->pdata[i]))
      g_strv_builder_add (maps, ((const QdVariable *) file->variables[0]->pdata[i])->name);
  survey->maps = g_strv_builder_end (maps);
  return TRUE;
}
