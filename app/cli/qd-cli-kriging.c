/* The commands krige, simulate, variogram and cross-validate, once or for each group of rows. */

#include "qd-cli-kriging-report.h"
#include "qd-coast.h"
#include "qd-figure.h"
#include "qd-file.h"
#include "qd-kriging-figure.h"
#include "qd-kriging.h"

#define PLACEHOLDER "{}"

/* About the pixels across the map of a PNG. */
#define MAP_WIDTH 1920

/* Takes over @result, which is NULL after an error. */
static gboolean
report_result (QdCall *call, gpointer result)
{
  if (result == NULL)
    return FALSE;
  call->command->report (call, result);
  call->command->workload->result_unref (result);
  return TRUE;
}

/* A cell's text must not put the file in another folder, or hide it. */
static char *
name_output (const char *pattern, const char *value)
{
  g_autofree char *name = g_strdelimit (g_strdup (*value != '\0' ? value : "blank"), "/\\", '-');
  GString *path = g_string_new (pattern);

  for (char *c = name; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c) || (c == name && *c == '.'))
      *c = '_';
  g_string_replace (path, PLACEHOLDER, name, 0);
  return g_string_free (path, FALSE);
}

/* Conditions on one column are alternatives, so the group's takes the place of the others there. */
static void
select_group (QdKrigingParams *params, const char *value)
{
  g_autoptr (GStrvBuilder) where = g_strv_builder_new ();
  g_autofree char *condition = g_strconcat (params->by, "=", value, NULL);

  for (char **other = params->table.where; other != NULL && *other != NULL; other++)
    if (g_ascii_strncasecmp (*other, condition, strlen (params->by) + 1) != 0)
      g_strv_builder_add (where, *other);
  g_strv_builder_add (where, condition);
  g_strfreev (params->table.where);
  params->table.where = g_strv_builder_end (where);
}

static void
name_group (char **title, const char *value)
{
  GString *text;

  if (*title == NULL)
    return;
  text = g_string_new (*title);
  g_string_replace (text, PLACEHOLDER, value, 0);
  g_free (*title);
  *title = g_string_free (text, FALSE);
}

static QdSite *
load_group (QdCall *call, const QdSampleTable *whole, GError **error)
{
  const QdKrigingParams *params = call->params;
  g_autoptr (QdSampleTable) table = NULL;
  QdSite *site = NULL;
  double start_ms;

  if (!qd_call_set_up (call, error))
    return NULL;

  start_ms = qd_now_ms ();
  if ((table = qd_sample_table_select (whole, params->table.where, error)) != NULL)
    site = qd_site_read (table, &params->samples, &params->site, call->job, error);
  qd_job_count_reading (call->job, start_ms);
  return site;
}

/* Hands the warnings and the times of a group's @own job on to that of the whole command. */
static void
merge_job (QdJob *job, QdJob *own)
{
  g_auto (GStrv) warnings = qd_job_dup_warnings (own);
  const QdWait wait = qd_job_get_wait (own);

  for (char **warning = warnings; *warning != NULL; warning++)
    qd_job_warn (job, "%s", *warning);
  qd_job_count_reading (job, qd_now_ms () - wait.read_ms);
  qd_job_count_writing (job, qd_now_ms () - wait.write_ms);
}

/* A group with too few samples does not stop the others. @n_timed counts those that succeed. */
static gboolean
run_group (QdCall *call,
           const QdSampleTable *whole,
           const char *value,
           guint *n_timed,
           GError **error)
{
  const QdParamTable *table = call->command->workload->params;
  g_autofree char *output =
      call->common->output != NULL ? name_output (call->common->output, value) : NULL;
  g_autoptr (GError) problem = NULL;
  QdCommonOptions common = *call->common;
  QdCall group = *call;
  g_autoptr (QdJob) own = NULL;

  /* A report lists the warnings of its job, which must not have those of other groups. */
  if (output != NULL && qd_file_has_extension (output, ".html"))
    group.job = own = qd_job_new (&common.target, &(QdJobOptions){ .runs_once = TRUE },
                                  qd_job_get_cancellable (call->job));
  common.output = output;
  group.common = &common;
  group.params = qd_params_copy (table, call->params);
  select_group (group.params, value);
  name_group (&((QdKrigingParams *) group.params)->figure.title, value);

  qd_json_begin_object (call->json, NULL);
  qd_json_add_string (call->json, "value", value);
  qd_json_add_string (call->json, "output", output);
  if (report_result (&group,
                     qd_call_use_source (&group, load_group (&group, whole, &problem), &problem)))
    qd_call_add_timing (call, &group.timing, (*n_timed)++);
  else if (g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT))
    {
      qd_json_add_string (call->json, "error", problem->message);
      qd_job_warn (call->job, _ ("There is no result for “%s”. %s"), value, problem->message);
      call->has_failed = TRUE;
      g_clear_error (&problem);
    }
  if (own != NULL)
    merge_job (call->job, own);
  qd_json_end_object (call->json);
  qd_call_print (call, "%s", "");
  call->fonts = group.fonts;
  call->has_run = group.has_run;
  qd_params_free (table, group.params);

  if (problem == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static GStrv
list_groups (const QdSampleTable *whole, const QdKrigingParams *params, GError **error)
{
  g_autoptr (QdSampleTable) table = qd_sample_table_select (whole, params->table.where, error);

  return table != NULL ? qd_sample_table_list_values (table, params->by, error) : NULL;
}

/* Gives the figures of all the dates one colour scale. What is wrong with a group is told when its
 * turn comes.
 */
static void
share_scale (QdCall *call, const QdSampleTable *whole, GStrv values)
{
  const QdParamTable *table = call->command->workload->params;
  QdKrigingParams *params = call->params, *group;
  g_autoptr (QdJob) job = NULL;

  if (call->common->output == NULL
      || !qd_file_has_extension (call->common->output, QD_FIGURE_FORMATS)
      || qd_params_find (table, "limits") == NULL || !isnan (params->figure.limits[0])
      || !qd_sample_table_has_steps (whole, params->by, values))
    return;

  job = qd_job_new (&call->common->target, NULL, qd_job_get_cancellable (call->job));
  group = qd_params_copy (table, params);
  for (char **value = values; *value != NULL; value++)
    {
      g_autoptr (QdSampleTable) rows = NULL;
      g_autoptr (QdSamples) samples = NULL;

      select_group (group, *value);
      if ((rows = qd_sample_table_select (whole, group->table.where, NULL)) != NULL
          && (samples = qd_samples_read (rows, &group->samples, job, NULL)) != NULL)
        qd_scale_span_add (&params->figure.shared, samples);
    }
  qd_params_free (table, group);
}

/* Loading netCDF-C for the coast takes as long as many a kriging. */
static gboolean
run_once (QdCall *call, GError **error)
{
  QdSite *site = qd_call_load (call, error);
  const gboolean reads_ahead =
      site != NULL && call->common->output != NULL && qd_job_get_threads (call->job) > 1
      && qd_file_has_extension (call->common->output, QD_FIGURE_FORMATS " .html")
      && qd_params_find (call->command->workload->params, "no-coast") != NULL
      && qd_kriging_wants_coast (site->samples, &((QdKrigingParams *) call->params)->figure);
  GThread *reader = reads_ahead ? qd_coast_start_reading (&site->samples->extent, MAP_WIDTH) : NULL;
  gpointer result = qd_call_use_source (call, site, error);

  g_clear_pointer (&reader, g_thread_join);
  return report_result (call, result);
}

/* Once or, with --by, for each value of that column. */
static gboolean
run_groups (QdCall *call, GError **error)
{
  const QdKrigingParams *params = call->params;
  const double start_ms = qd_now_ms ();
  QdSampleTableParams all_rows = params->table;
  g_autoptr (QdSampleTable) whole = NULL;
  g_auto (GStrv) values = NULL;
  guint n_timed = 0;

  if (params->by == NULL)
    return run_once (call, error);
  if (call->common->output != NULL && strstr (call->common->output, PLACEHOLDER) == NULL)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("With --by, the name after -o needs {} where each value goes, as in map-{}.png."));

  all_rows.where = NULL;
  whole =
      qd_sample_table_read (call->arguments[0], &all_rows, qd_job_get_threads (call->job), error);
  if (whole == NULL || (values = list_groups (whole, params, error)) == NULL)
    return FALSE;
  share_scale (call, whole, values);
  qd_job_count_reading (call->job, start_ms);

  qd_json_add_string (call->json, "by", params->by);
  qd_json_begin_array (call->json, "results");
  for (char **value = values; *value != NULL; value++)
    if (!run_group (call, whole, *value, &n_timed, error))
      return FALSE;
  qd_json_end_array (call->json);
  return TRUE;
}

/* With --by the workload does not load the samples, and so cannot choose their transform. */
static gboolean
run_simulations (QdCall *call, GError **error)
{
  qd_kriging_params_take_scores (call->params);
  return run_groups (call, error);
}

static const QdCommand krige_command = {
  .name = "krige",
  .usage = "FILE",
  .summary = N_ ("Interpolate a table of measurements onto a grid, with the variance"),
  .example = "gauges.csv --value rain --size 640x400 -o rain.png",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_kriging_workload,
  .run = run_groups,
  .report = qd_cli_report_surface,
};

static const QdCommand simulate_command = {
  .name = "simulate",
  .usage = "FILE",
  .summary = N_ ("Draw equally likely fields that honour a table of measurements"),
  .example = "soil.csv --value Cd --realisations 500 --threshold 0.8 -o cadmium.nc",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_simulation_workload,
  .run = run_simulations,
  .report = qd_cli_report_simulation,
};

static const QdCommand variogram_command = {
  .name = "variogram",
  .usage = "FILE",
  .summary = N_ ("Bin the semivariance of a table of measurements and fit a model"),
  .example = "gauges.csv --model exp --cutoff 100 -o variogram.svg",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_variogram_workload,
  .run = run_groups,
  .report = qd_cli_report_variogram,
};

static const QdCommand validation_command = {
  .name = "cross-validate",
  .usage = "FILE",
  .summary = N_ ("Krige each measurement from the others, and report the errors"),
  .example = "gauges.csv --model exp --nmax 24 -o errors.csv",
  .min_arguments = 1,
  .max_arguments = 1,
  .workload = &qd_validation_workload,
  .run = run_groups,
  .report = qd_cli_report_validation,
};

const QdCommand *const qd_kriging_commands[] = { &krige_command, &simulate_command,
                                                 &variogram_command, &validation_command, NULL };
