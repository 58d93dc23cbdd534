#include "qd-flow-time-axis.h"

/* Some 30,000 years. */
#define MAX_PERIOD_S 1e12

/* Whether @variable has one value for each step, or with @is_pair two. */
static gboolean
lies_along_time (const QdFlowLayout *layout, const QdVariable *variable, gboolean is_pair)
{
  if (is_pair && (variable->n_dims == 0 || variable->lengths[variable->n_dims - 1] != 2))
    return FALSE;
  for (int i = 0; i < variable->n_dims - is_pair; i++)
    if (variable->dims[i] != layout->dims[QD_FLOW_TIME] && variable->dims[i] != layout->member_dim
        && variable->lengths[i] != 1)
      return FALSE;
  return !variable->is_borrowed;
}

static gboolean
changes_with_time (const QdFlowLayout *layout, const QdVariable *variable)
{
  return layout->lengths[QD_FLOW_TIME] == 1
         || qd_variable_find_dim (variable, layout->dims[QD_FLOW_TIME]) >= 0;
}

/* @width values for each step. One that does not change with time is repeated. */
static double *
read_along_time (const QdFlowLayout *layout,
                 const QdVariable *variable,
                 gsize width,
                 GError **error)
{
  const gsize n = layout->lengths[QD_FLOW_TIME] * width;
  size_t start[QD_VARIABLE_MAX_DIMS] = { 0 }, count[QD_VARIABLE_MAX_DIMS] = { 0 };
  g_autofree double *values = NULL;
  double *repeated;

  for (int i = 0; i < variable->n_dims; i++)
    {
      const gboolean is_member = variable->dims[i] == layout->member_dim;

      start[i] = is_member ? layout->params->member : 0;
      count[i] = is_member ? 1 : variable->lengths[i];
    }
  values = qd_variable_read (variable, start, count, FALSE, 1, error);
  if (values == NULL || changes_with_time (layout, variable))
    return g_steal_pointer (&values);

  repeated = qd_try_alloc (n, sizeof *repeated, error);
  for (gsize i = 0; repeated != NULL && i < n; i++)
    repeated[i] = values[i % width];
  return repeated;
}

static gboolean
is_reference_time (const QdVariable *variable)
{
  return qd_variable_text_is (variable, "standard_name", "forecast_reference_time")
         || qd_flow_matches ("^(ref_?time|time_run|run_?time|init(ial)?_time)", variable->name);
}

/* A date comes before a bare number, and the time that a forecast is for before its start. */
static int
rank_time (const QdFlowLayout *layout, const QdVariable *variable)
{
  g_autofree char *units = NULL;

  if (!lies_along_time (layout, variable, FALSE)
      || (variable != layout->coordinates[QD_FLOW_TIME]
          && !qd_flow_is_coordinate (variable, QD_FLOW_TIME)))
    return 0;

  units = qd_variable_dup_units (variable);
  if (is_reference_time (variable))
    return 16 + changes_with_time (layout, variable);
  if (!changes_with_time (layout, variable))
    return 0;
  return 1 + (variable == layout->coordinates[QD_FLOW_TIME])
         + 2 * (qd_variable_find_dim (variable, layout->member_dim) >= 0)
         + 4 * qd_variable_text_is (variable, "standard_name", "time")
         + 32 * qd_flow_matches (" (since|after|from) ", units);
}

static const QdVariable *
find_time (const QdFlowLayout *layout)
{
  const QdVariable *found = NULL;
  int best = 0;

  for (guint i = 0; i < layout->variables->len; i++)
    {
      const int rank = rank_time (layout, layout->variables->pdata[i]);

      if (rank > best)
        {
          best = rank;
          found = layout->variables->pdata[i];
        }
    }
  return found;
}

/* How long after its start a forecast is valid. */
static const QdVariable *
find_lead (const QdFlowLayout *layout)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];

      if (lies_along_time (layout, variable, FALSE) && !isnan (qd_flow_get_unit_seconds (variable))
          && (qd_variable_text_is (variable, "standard_name", "forecast_period")
              || qd_flow_matches ("^(step|lead.*|forecast_.*|time_offset)$", variable->name)))
        return variable;
    }
  return NULL;
}

static gboolean
add_lead (const QdFlowLayout *layout,
          const QdVariable *time,
          QdFlowMetadata *metadata,
          GError **error)
{
  const QdVariable *lead = find_lead (layout);
  g_autofree double *values = lead != NULL ? read_along_time (layout, lead, 1, error) : NULL;
  const double unit_s = qd_flow_get_unit_seconds (lead);

  if (lead == NULL)
    {
      for (int i = 0; i < metadata->n_times && !changes_with_time (layout, time); i++)
        metadata->times[i].seconds = NAN;
      qd_flow_notes_add (metadata->notes, N_ ("The file dates only the start of its forecast."),
                         NULL, NULL);
      return TRUE;
    }

  for (int i = 0; values != NULL && i < metadata->n_times; i++)
    metadata->times[i].seconds += round (values[i] * unit_s);
  return values != NULL;
}

static const QdVariable *
find_bounds (const QdFlowLayout *layout, const QdVariable *time, const char *attribute)
{
  g_autofree char *name = qd_variable_dup_text (time, attribute);
  const QdVariable *bounds =
      name != NULL ? qd_netcdf_find_variable (layout->variables, name) : NULL;

  return bounds != NULL && lies_along_time (layout, bounds, TRUE)
                 && changes_with_time (layout, bounds)
             ? bounds
             : NULL;
}

/* A mean that is stamped with its end, as CESM's are, is dated by its middle. Bounds that are far
 * from their stamp were left behind by a tool that shifted it. */
static gboolean
read_periods (const QdFlowLayout *layout,
              const QdVariable *time,
              const QdFlowTimeUnits *time_units,
              QdFlowMetadata *metadata,
              GError **error)
{
  const QdVariable *climatology = find_bounds (layout, time, "climatology"),
                   *bounds =
                       climatology != NULL ? climatology : find_bounds (layout, time, "bounds");
  g_autofree char *units = bounds != NULL ? qd_variable_dup_units (bounds) : NULL;
  g_autofree double *values = NULL;
  QdFlowTimeUnits own = *time_units;

  if (bounds == NULL || qd_flow_text_matches (layout->variable, "cell_methods", "time\\w*: *point"))
    return TRUE;
  if ((values = read_along_time (layout, bounds, 2, error)) == NULL)
    return FALSE;
  if (units != NULL && !qd_flow_time_units_reparse (&own, units))
    own = *time_units;

  metadata->is_climatology = climatology != NULL;
  for (gsize i = 0; i < (gsize) metadata->n_times; i++)
    {
      QdFlowTime *step = &metadata->times[i];
      const double start = qd_flow_time_units_to_seconds (&own, values[2 * i]),
                   end = qd_flow_time_units_to_seconds (&own, values[2 * i + 1]);

      if (!(end > start && end - start < MAX_PERIOD_S && fabs (step->seconds - start) < MAX_PERIOD_S
            && (metadata->is_climatology
                || fabs (step->seconds - (start + end) / 2) <= end - start)))
        continue;
      step->start = start;
      step->end = end;
      if (step->seconds >= end && !metadata->is_climatology)
        step->seconds = round ((start + end) / 2);
    }
  return TRUE;
}

static gboolean
counts_months (const QdVariable *time, const QdFlowMetadata *metadata)
{
  for (int i = 0; i < metadata->n_times; i++)
    if (!(metadata->times[i].seconds >= 1 && metadata->times[i].seconds <= 12)
        || fmod (metadata->times[i].seconds, 1) != 0)
      return FALSE;
  return qd_flow_matches ("^months?$", time->name)
         && !qd_flow_text_matches (time, "units", " since ");
}

/* ICON and CDO write a date as its digits, such as 20200131.5. */
static double
read_date_digits (QdFlowTimeUnits units, double value)
{
  const double day = floor (value);
  g_autofree char *text = g_strdup_printf ("days since %.0f-%.0f-%.0f", floor (day / 10000),
                                           fmod (floor (day / 100), 100), fmod (day, 100));

  return qd_flow_time_units_reparse (&units, text)
             ? qd_flow_time_units_to_seconds (&units, value - day)
             : NAN;
}

/* ADCIRC may leave a comment of its input in the units. SCHISM may give only a "base_date": year,
 * month, day, hour, and the hours that this is behind UTC. */
static char *
dup_time_units (const QdVariable *time)
{
  char *units = qd_variable_dup_units (time);
  double base[5];

  if (units != NULL)
    units[strcspn (units, "!")] = '\0';
  else if (qd_variable_get_numbers (time, "base_date", base, 5) == 5)
    {
      const double minutes = 60 * base[4];

      units = g_strdup_printf ("seconds since %.0f-%.0f-%.0f %.0f:%.0f %c%02.0f:%02.0f", base[0],
                               base[1], base[2], floor (base[3]), 60 * fmod (base[3], 1),
                               minutes > 0 ? '-' : '+', floor (fabs (base[4])),
                               fmod (fabs (minutes), 60));
    }
  return units;
}

/* FVCOM's time is a float, which can be minutes off. The exact one is in days and milliseconds, or
 * in text. It is taken only where it agrees: a tool that shifts the time leaves it behind. */
static void
refine_times (const QdFlowLayout *layout,
              const QdFlowTimeUnits *units,
              const double *values,
              QdFlowMetadata *metadata)
{
  const QdVariable *part = qd_netcdf_find_variable (layout->variables, "Itime2");
  g_autofree double *milliseconds = part != NULL && lies_along_time (layout, part, FALSE)
                                        ? read_along_time (layout, part, 1, NULL)
                                        : NULL;
  g_auto (GStrv) texts = qd_netcdf_read_texts (layout->variable->file, "Times", metadata->n_times);

  for (int i = 0; i < metadata->n_times; i++)
    {
      g_autofree char *text = texts != NULL ? g_strconcat ("days since ", texts[i], NULL) : NULL;
      double *seconds = &metadata->times[i].seconds, exact = NAN;
      QdFlowTimeUnits own = *units;

      if (text != NULL && qd_flow_time_units_reparse (&own, text))
        exact = qd_flow_time_units_to_seconds (&own, 0);
      else if (milliseconds != NULL)
        exact = *seconds + round (remainder (milliseconds[i] / 1000 - *seconds, 86400));
      if (fabs (exact - *seconds) <= 1 + fabs (values[i]) * units->unit_s * FLT_EPSILON)
        *seconds = exact;
    }
}

gboolean
qd_flow_read_times (const QdFlowLayout *layout,
                    QdFlowMetadata *metadata,
                    QdJob *job,
                    GError **error)
{
  const QdVariable *time = find_time (layout);
  const char *given_calendar = layout->params->calendar;
  g_autofree char *units = NULL, *calendar = NULL;
  g_autofree double *values = NULL;
  g_autoptr (GError) problem = NULL;
  QdFlowTimeUnits time_units;
  gboolean has_digits;

  metadata->n_times = layout->lengths[QD_FLOW_TIME];
  metadata->is_mean =
      qd_flow_text_matches (layout->variable, "cell_methods", "time\\w*: *(\\w+: *)*mean")
      || qd_flow_text_matches (layout->variable, "long_name", "time.averaged");
  if ((metadata->times = qd_try_alloc (metadata->n_times, sizeof (QdFlowTime), error)) == NULL
      || (time != NULL && (values = read_along_time (layout, time, 1, error)) == NULL))
    return FALSE;

  for (int i = 0; i < metadata->n_times; i++)
    metadata->times[i].seconds = values != NULL ? values[i] : NAN;
  if (time == NULL)
    return TRUE;

  units = dup_time_units (time);
  calendar =
      given_calendar != NULL ? g_strdup (given_calendar) : qd_variable_dup_text (time, "calendar");
  has_digits = g_strcmp0 (units, "day as %Y%m%d.%f") == 0;
  if (!qd_flow_time_units_parse (&time_units,
                                 has_digits      ? "days since 2000-01-01"
                                 : units != NULL ? units
                                                 : "",
                                 calendar, &problem))
    {
      metadata->counts_months = counts_months (time, metadata);
      if (job != NULL && units != NULL && !metadata->counts_months)
        qd_job_warn (job, _ ("%s The time steps are numbered instead."), problem->message);
      return TRUE;
    }

  metadata->calendar = time_units.calendar;
  for (int i = 0; i < metadata->n_times; i++)
    metadata->times[i].seconds = has_digits
                                     ? read_date_digits (time_units, values[i])
                                     : qd_flow_time_units_to_seconds (&time_units, values[i]);
  if (time->type == NC_FLOAT && layout->topology != NULL)
    refine_times (layout, &time_units, values, metadata);
  if (is_reference_time (time) ? !add_lead (layout, time, metadata, error)
                               : !read_periods (layout, time, &time_units, metadata, error))
    return FALSE;
  for (int i = 0; i < metadata->n_times; i++)
    metadata->times[i].date = qd_flow_date_at (time_units.calendar, metadata->times[i].seconds);
  return TRUE;
}
