#include "qd-flow-series.h"

#include "qd-file.h"
#include "qd-question.h"

/* A file that gives no depth is of the surface, as is one at most this many metres down. */
#define NEAR_SURFACE 15

#define DAY_S 86400

static const char *const month_names[] = {
  N_ ("January"),   N_ ("February"), N_ ("March"),    N_ ("April"),
  N_ ("May"),       N_ ("June"),     N_ ("July"),     N_ ("August"),
  N_ ("September"), N_ ("October"),  N_ ("November"), N_ ("December"),
};

int
qd_flow_compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* A folder without such files stays: it may be a Zarr store. */
static GStrv
expand_folders (const char *const *paths)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (; *paths != NULL; paths++)
    {
      g_autoptr (GDir) folder = g_dir_open (*paths, 0, NULL);
      g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (1, g_free, TRUE);

      for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
        if (name[0] != '.' && qd_file_has_extension (name, ".nc .nc4 .cdf .grb .grb2 .grib .grib2"))
          g_ptr_array_add (files, g_build_filename (*paths, name, NULL));
      if (files->len == 0)
        g_ptr_array_add (files, g_strdup (*paths));
      g_ptr_array_sort (files, qd_flow_compare_strings);
      g_strv_builder_addv (builder, (const char **) files->pdata);
    }
  return g_strv_builder_end (builder);
}

char *
qd_flow_dup_schism_mesh_path (const char *path)
{
  const char *word = g_strrstr (path, "horizontalVelX");

  return word != NULL && strchr (word, '/') == NULL ? g_strdup_printf (
             "%.*sout2d%s", (int) (word - path), path, word + strlen ("horizontalVelX"))
                                                    : NULL;
}

QdFlowSeries *
qd_flow_series_new (const char *const *paths, const QdFlowReadParams *params)
{
  QdFlowSeries *series = g_new (QdFlowSeries, 1);

  *series = (QdFlowSeries){
    .paths = expand_folders (paths),
    .states = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .grid_paths = g_ptr_array_new (),
    .parts = g_ptr_array_new_with_free_func (g_free),
    .params = *params,
    .stamp = qd_stamp_new (),
  };
  series->params.lon_name = g_strdup (params->lon_name);
  series->params.lat_name = g_strdup (params->lat_name);
  series->params.speed_units = g_strdup (params->speed_units);
  series->params.calendar = g_strdup (params->calendar);

  for (guint i = 0; series->paths[i] != NULL; i++)
    {
      QdFileState *state = g_new0 (QdFileState, 1);

      /* If this fails, opening the file will say what is wrong. */
      qd_file_state_note (state, series->paths[i], NULL);
      g_hash_table_insert (series->states, series->paths[i], state);
    }
  return series;
}

void
qd_flow_series_free (QdFlowSeries *series)
{
  g_strfreev (series->paths);
  g_hash_table_unref (series->states);
  g_ptr_array_unref (series->grid_paths);
  g_ptr_array_unref (series->parts);
  g_clear_pointer (&series->open_sides, g_array_unref);
  g_free (series->params.lon_name);
  g_free (series->params.lat_name);
  g_free (series->params.speed_units);
  g_free (series->params.calendar);
  g_clear_pointer (&series->metadata, qd_flow_metadata_unref);
  g_free (series->steps);
  g_free (series);
}

/* @metadata has depths, and another file of the series does not. */
static gboolean
check_lone_depth (const QdFlowMetadata *metadata, QdJob *job, GError **error)
{
  g_autofree char *depth = qd_flow_metadata_describe_depth (metadata, 0);

  if (metadata->n_levels == 1 && fabs (metadata->levels[0]) * metadata->level_metres > NEAR_SURFACE)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Some of the files are at %s and others give no depth, so they cannot be one series."),
        depth);
  qd_job_warn (job, _ ("Only some of the files give a depth. All are taken to be at the same."));
  return TRUE;
}

gboolean
qd_flow_series_check_compatible (const QdFlowSeries *series,
                                 const QdFlowMetadata *metadata,
                                 QdJob *job,
                                 GError **error)
{
  const QdFlowMetadata *first = series->metadata;
  g_autofree char *depth = NULL, *first_depth = NULL;

  if (!qd_flow_grid_equal (metadata->grid, series->grid) || metadata->n_levels != first->n_levels)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Its grid differs from the first file’s, so they cannot be one series."));
  if (qd_flow_metadata_differ_in_depth (metadata, first, &depth, &first_depth))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Its currents are at %s and the first file’s at %s, so they cannot be one series."),
        depth, first_depth);
  if (metadata->lacks_units != first->lacks_units)
    {
      (void) qd_ask (error, _ ("Only some of the files give units. What are they all in?"));
      return qd_flow_offer_speed_units (error);
    }
  if (!g_str_equal (metadata->subject, first->subject))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("It holds “%s” and the first file “%s”, so they cannot be one series."),
                    _ (metadata->subject), _ (first->subject));
  return (metadata->levels == NULL) == (first->levels == NULL)
         || check_lone_depth (first->levels != NULL ? first : metadata, job, error);
}

const QdFlowScalar *
qd_flow_series_find_scalar (const QdFlowSeries *series, const char *colouring)
{
  const GArray *scalars = series->metadata->scalars;

  if (qd_flow_is_speed (colouring) || qd_flow_is_vorticity (colouring)
      || qd_flow_is_ftle (colouring))
    return NULL;
  for (guint i = 0; i < scalars->len; i++)
    if (g_strcmp0 (g_array_index (scalars, QdFlowScalar, i).name, colouring) == 0)
      return &g_array_index (scalars, QdFlowScalar, i);
  return NULL;
}

static gboolean
resolve_colouring (const QdFlowSeries *series,
                   gboolean is_mean,
                   const char **colouring,
                   GError **error)
{
  const QdFlowStatistic statistic = qd_flow_find_statistic (*colouring);
  const QdFlowScalar *scalar = qd_flow_series_find_scalar (series, *colouring);
  const GArray *scalars = series->metadata->scalars;
  g_autoptr (GString) choices = NULL;

  if (statistic != QD_FLOW_N_STATISTICS && is_mean)
    scalar = &qd_flow_statistics[statistic];
  else if (statistic != QD_FLOW_N_STATISTICS && scalar == NULL)
    {
      (void) qd_ask (error, _ ("Only a mean over a period can be coloured by “%s”."), *colouring);
      qd_offer (error, _ ("Take the mean"), "mean", "true", NULL);
      return FALSE;
    }

  if (scalar != NULL || qd_flow_is_speed (*colouring) || qd_flow_is_vorticity (*colouring)
      || qd_flow_is_ftle (*colouring))
    {
      *colouring = scalar != NULL                  ? scalar->name
                   : qd_flow_is_speed (*colouring) ? NULL
                   : qd_flow_is_ftle (*colouring)  ? QD_FLOW_FTLE
                                                   : QD_FLOW_VORTICITY;
      return TRUE;
    }

  choices = g_string_new (QD_FLOW_SPEED ", " QD_FLOW_VORTICITY ", " QD_FLOW_FTLE);
  for (guint i = 0; i < scalars->len; i++)
    g_string_append_printf (choices, ", %s", g_array_index (scalars, QdFlowScalar, i).name);
  return qd_fail (error, QD_ERROR_USAGE, _ ("The map cannot be coloured by “%s”. Choose from: %s."),
                  *colouring, choices->str);
}

static gboolean
ask_for_level (const QdFlowMetadata *metadata, GError **error)
{
  g_autofree char *last = g_strdup_printf ("%d", metadata->n_levels - 1);

  (void) qd_ask (
      error,
      _ ("The file does not say which of the %d levels of “%s” is the surface. Which is to be drawn?"),
      metadata->n_levels, metadata->u_name);
  qd_offer (error, _ ("The first"), "level", "0", NULL);
  qd_offer (error, _ ("The last"), "level", last, NULL);
  return FALSE;
}

gboolean
qd_flow_series_check_step (const QdFlowSeries *series, int step, GError **error)
{
  return (step >= 0 && step < series->n_steps)
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("There is no time step %d: they are numbered from 0 to %d."), step,
                     series->n_steps - 1);
}

gboolean
qd_flow_series_resolve (const QdFlowSeries *series, QdFlowSliceParams *which, GError **error)
{
  const QdFlowMetadata *metadata = series->metadata;

  if (which->level == QD_PARAM_UNSET && metadata->lacks_surface && metadata->n_levels > 1)
    return ask_for_level (metadata, error);
  if (which->level == QD_PARAM_UNSET)
    which->level = metadata->surface_level;

  if (!qd_flow_series_check_step (series, which->time, error))
    return FALSE;
  if (which->level < 0 || which->level >= metadata->n_levels)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("There is no level %d: they are numbered from 0 to %d."), which->level,
                    metadata->n_levels - 1);
  return resolve_colouring (series, which->n_averaged > 0, &which->colouring, error);
}

/* Steps a day apart stand for their whole days. */
QdFlowTime
qd_flow_series_get_time (const QdFlowSeries *series, QdFlowSliceParams which)
{
  const QdFlowTime *first = &series->steps[which.time].time,
                   *last = &series->steps[which.time + MAX (which.n_averaged - 1, 0)].time;
  QdFlowTime time = { .start = first->seconds, .end = last->seconds };

  if (first == last)
    return *first;
  if (first->end > first->start && last->end > last->start)
    time = (QdFlowTime){ .start = first->start, .end = last->end };
  else if (series->interval_s == DAY_S)
    time = (QdFlowTime){ .start = first->seconds - first->date.second,
                         .end = last->seconds - last->date.second + DAY_S };

  time.seconds = round ((time.start + time.end) / 2);
  if (qd_flow_date_is_known (&first->date))
    time.date = qd_flow_date_at (series->metadata->calendar, time.seconds);
  return time;
}

static char *
describe_date (QdFlowDate date, gboolean has_time_of_day)
{
  if (has_time_of_day)
    return g_strdup_printf ("%04d-%02d-%02d %02d:%02d UTC", date.year, date.month, date.day,
                            date.second / 3600, date.second / 60 % 60);
  return g_strdup_printf ("%04d-%02d-%02d", date.year, date.month, date.day);
}

/* Whole days, months and years are named as such, up to and including the last. */
static char *
describe_period (const QdFlowMetadata *metadata, const QdFlowTime *time)
{
  const QdFlowDate start = qd_flow_date_at (metadata->calendar, time->start),
                   end = qd_flow_date_at (metadata->calendar, time->end),
                   last = qd_flow_date_at (metadata->calendar, time->end - 1);
  const gboolean has_time_of_day = start.second != 0 || end.second != 0,
                 is_months = !has_time_of_day && start.day == 1 && end.day == 1;
  g_autofree char *from = describe_date (start, has_time_of_day),
                  *to = describe_date (has_time_of_day ? end : last, has_time_of_day);

  if (!qd_flow_date_is_known (&start) || !qd_flow_date_is_known (&last))
    return describe_date (time->date, TRUE);
  if (is_months && metadata->is_climatology && last.year > start.year)
    return start.month == last.month
               ? g_strdup_printf (_ ("%s, %04d–%04d"), _ (month_names[start.month - 1]), start.year,
                                  last.year)
               : g_strdup_printf (_ ("%s to %s, %04d–%04d"), _ (month_names[start.month - 1]),
                                  _ (month_names[last.month - 1]), start.year, last.year);
  if (is_months && start.year == last.year && start.month == last.month)
    /* Translators: a month and its year. */
    return g_strdup_printf (_ ("%s %04d"), _ (month_names[start.month - 1]), start.year);
  if (is_months && start.year == last.year && start.month == 1 && last.month == 12)
    return g_strdup_printf (_ ("Year %04d"), start.year);
  if (g_str_equal (from, to))
    return g_steal_pointer (&from);
  return g_strdup_printf ("%.*s – %s", (int) (strlen (from) - has_time_of_day * strlen (" UTC")),
                          from, to);
}

char *
qd_flow_series_describe_step (const QdFlowSeries *series, int step)
{
  const QdFlowTime *time = &series->steps[step].time;

  if (series->metadata->counts_months && time->seconds >= 1 && time->seconds <= 12)
    return g_strdup (_ (month_names[(int) time->seconds - 1]));
  if (!qd_flow_date_is_known (&time->date))
    return g_strdup_printf (_ ("Time step %d of %d"), step + 1, series->n_steps);
  if (time->end > time->start)
    return describe_period (series->metadata, time);
  return describe_date (time->date, series->has_time_of_day);
}

char *
qd_flow_series_describe_moment (const QdFlowSeries *series, int step, double blend)
{
  const QdFlowTime *time = &series->steps[step].time;
  const double interval = blend > 0 ? series->steps[step + 1].time.seconds - time->seconds : 0;
  g_autofree char *from = NULL, *to = NULL;

  if (blend == 0)
    return qd_flow_series_describe_step (series, step);
  if (qd_flow_date_is_known (&time->date) && !isnan (interval) && !(time->end > time->start))
    return describe_date (
        qd_flow_date_at (series->metadata->calendar, time->seconds + blend * interval), TRUE);

  from = qd_flow_series_describe_step (series, step);
  to = qd_flow_series_describe_step (series, step + 1);
  return g_strdup_printf ("%s → %s", from, to);
}

char *
qd_flow_series_describe_mean (const QdFlowSeries *series, QdFlowSliceParams which)
{
  const QdFlowTime time = qd_flow_series_get_time (series, which);
  const int last = which.time + which.n_averaged - 1;
  g_autofree char *from = qd_flow_series_describe_step (series, which.time),
                  *to = qd_flow_series_describe_step (series, last);

  if (last == which.time)
    return g_steal_pointer (&from);

  /* A period in whole days is named without its end, which here would be the last step. */
  if (qd_flow_date_is_known (&time.date) && time.end > time.start
      && (time.end > series->steps[last].time.seconds || series->steps[last].time.date.second != 0))
    return describe_period (series->metadata, &time);
  return g_strdup_printf ("%s – %s", from, to);
}
