/* The commands krige, variogram and cross-validate, and their reports. */

#include "qd-cli.h"

#include "qd-chunks.h"
#include "qd-kriging-notes.h"
#include "qd-kriging.h"
#include "qd-text.h"

#define PLACEHOLDER "{}"
#define SUMMED_AT_ONCE 256

/* With the notes. @predictor and @figure may be NULL. */
static void
report_samples (QdCall *call,
                const QdSamples *samples,
                const QdKrigingPredictor *predictor,
                const QdKrigingFigureParams *figure)
{
  g_auto (GStrv) notes = qd_kriging_list_notes (samples, predictor, figure);
  g_autofree char *values = qd_samples_describe_values (samples);

  qd_json_add_int (call->json, "samples", samples->n);
  qd_json_add_int (call->json, "duplicates_merged", samples->record.duplicates_merged);
  qd_json_add_int (call->json, "rows_skipped", samples->record.rows_skipped);
  qd_json_add_int (call->json, "non_detects", samples->record.non_detects);
  qd_json_add_string (call->json, "coordinates", samples->lonlat ? "lonlat" : "planar");
  qd_json_add_string (call->json, "crs", samples->crs != NULL ? samples->crs->name : NULL);
  qd_call_print (call,
                 samples->lonlat ? qd_ngettext ("%s sample of %s; distances in km",
                                                "%s samples of %s; distances in km", samples->n)
                                 : qd_ngettext ("%s sample of %s", "%s samples of %s", samples->n),
                 qd_label_count (samples->n).text, values);
  if (samples->crs != NULL)
    qd_call_print (call, _ ("Coordinate system: %s"), samples->crs->name);

  qd_json_add_strings (call->json, "notes", (const char *const *) notes);
  for (char **note = notes; *note != NULL; note++)
    qd_call_print (call, "%s", *note);
  if (predictor == NULL)
    return;

  qd_json_add_int (call->json, "nmax", predictor->neighbourhood.nmax);
  qd_json_add_int (call->json, "per_quadrant", predictor->neighbourhood.per_quadrant);
}

static void
report_model (QdCall *call, const QdVariogramModel *model)
{
  g_autofree char *name = qd_variogram_model_name (model);

  qd_json_begin_object (call->json, "model");
  qd_json_add_string (call->json, "type", qd_kriging_shapes[model->structures[0].shape].name);
  qd_json_add_double (call->json, "nugget", model->nugget);
  qd_json_add_double (call->json, "psill", model->structures[0].psill);
  qd_json_add_double (call->json, "range", model->structures[0].range);
  qd_json_add_double (call->json, "kappa", model->kappa);
  qd_json_add_double (call->json, "sse", model->sse);
  qd_json_end_object (call->json);
  qd_call_print (call, _ ("%s: nugget %g, partial sill %g, range %g"), name, model->nugget,
                 model->structures[0].psill, model->structures[0].range);
}

static void
report_scores (QdCall *call, const QdValidationScores *scores)
{
  qd_json_begin_object (call->json, "cross_validation");
  qd_json_add_int (call->json, "n", scores->n);
  qd_json_add_double (call->json, "mean_error", scores->mean_error);
  qd_json_add_double (call->json, "mae", scores->mae);
  qd_json_add_double (call->json, "rmse", scores->rmse);
  qd_json_add_double (call->json, "mean_z", scores->mean_z);
  qd_json_add_double (call->json, "mean_z2", scores->mean_z2);
  qd_json_add_double (call->json, "correlation", scores->correlation);
  qd_json_end_object (call->json);
  if (scores->n == 0)
    return;

  qd_call_print (
      call,
      _ ("Leaving out each of %s samples: mean error %.4g, MAE %.4g, RMSE %.4g, correlation %.3f"),
      qd_label_count (scores->n).text, scores->mean_error, scores->mae, scores->rmse,
      scores->correlation);
  if (isfinite (scores->mean_z2))
    qd_call_print (
        call, _ ("Standardised errors: mean %.3f, mean square %.3f (1 if the variance is honest)"),
        scores->mean_z, scores->mean_z2);
}

static void
report_validation (QdCall *call, gconstpointer data)
{
  const QdCrossValidation *validation = data;

  report_samples (call, validation->predictor->samples, validation->predictor, NULL);
  report_model (call, &validation->predictor->model);
  report_scores (call, &validation->scores);
}

/* Over the cells that are not empty. */
typedef struct
{
  long double prediction, variance, exceedance;
  gsize count;
} Sums;

static long double
add_values (long double sum, const double *values, gsize n)
{
  for (gsize i = 0; i < n; i++)
    sum += values[i];
  return sum;
}

/* Cells are converted first and added afterwards, because a long sum that is kept across calls is
 * slow. */
static Sums
sum_chunk (const QdKrigingSurface *surface,
           const QdKrigingUnits *units,
           gboolean has_threshold,
           QdChunk chunk)
{
  double predictions[SUMMED_AT_ONCE], variances[SUMMED_AT_ONCE], exceedances[SUMMED_AT_ONCE];
  Sums sums = { 0 };

  for (gsize first = chunk.first; first < chunk.end; first += SUMMED_AT_ONCE)
    {
      gsize n = 0;

      for (gsize cell = first; cell < MIN (first + SUMMED_AT_ONCE, chunk.end); cell++)
        if (!isnan (surface->prediction[cell]))
          {
            predictions[n] = qd_kriging_surface_get (surface, units, QD_QUANTITY_PREDICTION, cell);
            variances[n] = qd_kriging_surface_get (surface, units, QD_QUANTITY_VARIANCE, cell);
            if (has_threshold)
              exceedances[n] =
                  qd_kriging_surface_get (surface, units, QD_QUANTITY_EXCEEDANCE, cell);
            n++;
          }
      sums = (Sums){ add_values (sums.prediction, predictions, n),
                     add_values (sums.variance, variances, n),
                     add_values (sums.exceedance, exceedances, has_threshold ? n : 0),
                     sums.count + n };
    }
  return sums;
}

static Sums
sum_cells (const QdKrigingSurface *surface,
           const QdKrigingUnits *units,
           gboolean has_threshold,
           int threads)
{
  const QdChunks chunks = qd_chunks_cut (qd_kriging_grid_count_cells (&surface->grid), threads);
  Sums parts[QD_MAX_CHUNKS], sums = { 0 };

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    parts[i] = sum_chunk (surface, units, has_threshold, qd_chunks_get (chunks, i));
  for (const Sums *part = parts; part < parts + chunks.n; part++)
    sums = (Sums){ sums.prediction + part->prediction, sums.variance + part->variance,
                   sums.exceedance + part->exceedance, sums.count + part->count };
  return sums;
}

static double
get_mean (long double sum, gsize count)
{
  return count > 0 ? (double) (sum / count) : NAN;
}

static void
report_means (QdCall *call, const QdKrigingSurface *surface)
{
  const QdKrigingParams *params = call->params;
  const QdKrigingUnits units = qd_kriging_units (surface->samples, &params->figure.units);
  const gboolean has_threshold = !isnan (params->figure.units.threshold);
  const Sums sums = sum_cells (surface, &units, has_threshold, qd_job_get_threads (call->job));
  const double prediction = get_mean (sums.prediction, sums.count),
               variance = get_mean (sums.variance, sums.count),
               exceedance = has_threshold ? get_mean (sums.exceedance, sums.count) : NAN;
  g_autofree char *name = qd_kriging_units_name (&units);

  qd_json_add_string (call->json, "units", name);
  qd_json_add_string (call->json, "back_transform",
                      !units.back_transforms              ? NULL
                      : units.estimate == QD_KRIGING_MEAN ? "mean"
                                                          : "median");
  qd_json_add_double (call->json, "mean_prediction", prediction);
  qd_json_add_double (call->json, "mean_variance", variance);
  qd_json_add_double (call->json, "mean_exceedance", exceedance);

  if (units.back_transforms)
    qd_call_print (call,
                   units.estimate == QD_KRIGING_MEAN
                       ? _ ("Each cell has the mean and the variance of a lognormal %s.")
                       : _ ("Each cell has the median and the variance of a lognormal %s."),
                   name);
  if (!isnan (prediction))
    qd_call_print (call, _ ("Mean prediction %.8g, mean variance %.8g"), prediction, variance);
  if (!isnan (exceedance))
    qd_call_print (call, _ ("Mean probability of exceeding %g: %.4f"), units.threshold, exceedance);
}

static void
report_weights (QdCall *call, const QdKrigingSurface *surface)
{
  const QdSamples *samples = surface->samples;
  const QdCoordinates at = ((const QdKrigingParams *) call->params)->figure.weights_at;
  g_autofree QdWeights *weights = NULL;

  if (isnan (at.x))
    return;

  weights = qd_kriging_weigh (surface->predictor, at);
  qd_call_print (call, "%16s %16s %14s %10s", "x", "y", "value", "weight");
  qd_json_begin_array (call->json, "weights");
  for (const QdWeight *weight = weights->weights; weight < weights->weights + weights->n; weight++)
    {
      const QdCoordinates place = samples->coordinates[weight->sample];

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "x", place.x);
      qd_json_add_double (call->json, "y", place.y);
      qd_json_add_double (call->json, "value", samples->samples[weight->sample].value);
      qd_json_add_double (call->json, "weight", weight->weight);
      qd_json_end_object (call->json);
      qd_call_print (call, "%16.10g %16.10g %14.7g %10.5f", place.x, place.y,
                     samples->samples[weight->sample].value, weight->weight);
    }
  qd_json_end_array (call->json);
}

static void
report_grid (QdCall *call, gconstpointer data)
{
  const QdKrigingResult *result = data;
  const QdKrigingSurface *surface = result->surface;
  const QdKrigingGrid *grid = &surface->grid;
  const QdKrigingParams *params = call->params;
  const double edges[] = { grid->extent.x_min, grid->extent.y_min, grid->extent.x_max,
                           grid->extent.y_max };

  report_samples (call, surface->samples, surface->predictor, &params->figure);
  report_model (call, &result->fit->model);

  qd_json_begin_array (call->json, "extent");
  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    qd_json_add_double (call->json, NULL, edges[i]);
  qd_json_end_array (call->json);
  qd_json_begin_array (call->json, "size");
  qd_json_add_int (call->json, NULL, grid->size.width);
  qd_json_add_int (call->json, NULL, grid->size.height);
  qd_json_end_array (call->json);
  qd_json_add_int (call->json, "cells", qd_kriging_grid_count_cells (grid));
  qd_json_add_int (call->json, "systems", surface->n_systems);
  qd_json_add_string (call->json, "precision", surface->is_single ? "single" : "double");

  qd_call_print (call, _ ("%d×%d cells over %.9g,%.9g,%.9g,%.9g; systems solved: %s"),
                 grid->size.width, grid->size.height, edges[0], edges[1], edges[2], edges[3],
                 qd_label_count (surface->n_systems).text);
  report_means (call, surface);
  report_weights (call, surface);
  if (result->validation != NULL)
    report_scores (call, &result->validation->scores);
}

static void
report_variogram (QdCall *call, gconstpointer data)
{
  const QdVariogramFit *fit = data;
  const QdVariogram *variogram = fit->empirical;

  report_samples (call, fit->samples, NULL, NULL);
  qd_json_add_double (call->json, "cutoff", variogram->cutoff);
  qd_json_add_double (call->json, "width", variogram->width);

  qd_call_print (call, "%12s %14s %14s", "np", "dist", "gamma");
  qd_json_begin_array (call->json, "bins");
  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    {
      qd_json_begin_object (call->json, NULL);
      qd_json_add_int (call->json, "np", bin->pairs);
      qd_json_add_double (call->json, "dist", bin->distance);
      qd_json_add_double (call->json, "gamma", bin->gamma);
      qd_json_end_object (call->json);
      qd_call_print (call, "%12.0f %14.7g %14.7g", bin->pairs, bin->distance, bin->gamma);
    }
  qd_json_end_array (call->json);

  report_model (call, &fit->model);
}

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

  common.output = output;
  group.common = &common;
  group.params = qd_params_copy (table, call->params);
  select_group (group.params, value);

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
    return report_result (call, qd_call_run_workload (call, error));
  if (call->common->output != NULL && strstr (call->common->output, PLACEHOLDER) == NULL)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("With --by, the name after -o needs {} where each value goes, as in map-{}.png."));

  all_rows.where = NULL;
  whole =
      qd_sample_table_read (call->arguments[0], &all_rows, qd_job_get_threads (call->job), error);
  if (whole == NULL || (values = list_groups (whole, params, error)) == NULL)
    return FALSE;
  qd_job_count_reading (call->job, start_ms);

  qd_json_add_string (call->json, "by", params->by);
  qd_json_begin_array (call->json, "results");
  for (char **value = values; *value != NULL; value++)
    if (!run_group (call, whole, *value, &n_timed, error))
      return FALSE;
  qd_json_end_array (call->json);
  return TRUE;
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
  .report = report_grid,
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
  .report = report_variogram,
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
  .report = report_validation,
};

const QdCommand *const qd_kriging_commands[] = { &krige_command, &variogram_command,
                                                 &validation_command, NULL };
