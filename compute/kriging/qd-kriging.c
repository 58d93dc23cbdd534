#include "qd-kriging.h"

#include "qd-anisotropy-choice.h"
#include "qd-command-line.h"
#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-kriging-advice.h"
#include "qd-kriging-precision.h"
#include "qd-kriging-predict.h"
#include "qd-kriging-programs.h"
#include "qd-kriging-write.h"
#include "qd-point-validation.h"
#include "qd-predictor-choice.h"
#include "qd-realisation-table.h"
#include "qd-site-report.h"

/* In standard deviations and sills. A fitted range is only found to about the root of the rounding
 * error. */
#define AGREEMENT 1e-6
#define SINGLE_AGREEMENT 1e-4

static QdMatch
sniff (const guint8 *head, gsize size)
{
  if (qd_gis_sniff (head, size))
    return QD_MATCH_CERTAIN;
  return qd_text_sniff (head, size) ? QD_MATCH_PLAUSIBLE : QD_MATCH_NONE;
}

QdSampleTable *
qd_kriging_read_table (const char *const *paths,
                       const QdKrigingParams *params,
                       QdJob *job,
                       GError **error)
{
  if (paths[0] == NULL || paths[1] != NULL)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("Kriging takes one table at a time."));
  return qd_sample_table_read (paths[0], &params->table, qd_job_get_threads (job), error);
}

static gpointer
load (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  const QdKrigingParams *params = data;
  g_autoptr (QdSampleTable) table = qd_kriging_read_table (paths, params, job, error);

  return table != NULL ? qd_site_read (table, &params->samples, &params->site, job, error) : NULL;
}

static gpointer
load_for_simulation (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  QdKrigingParams params = *(const QdKrigingParams *) data;

  params.samples.normal_scores |= qd_kriging_params_imply_scores (&params);
  return load (paths, &params, job, error);
}

static gboolean
set_up_for_doubles (gconstpointer params, QdJob *job, GError **error)
{
  return qd_kriging_set_up_job (job, QD_KRIGING_DOUBLE, TRUE, error);
}

/* Single precision has only what a plain grid from neighbours needs. */
static gboolean
set_up_for_grid (gconstpointer data, QdJob *job, GError **error)
{
  const QdKrigingParams *params = data;
  const QdNeighbourhoodParams *near = &params->neighbourhood;
  const gboolean is_global =
      near->nmax == 0 && near->per_quadrant == QD_PARAM_UNSET && isnan (near->maxdist);
  const GStrv structures = params->model.structures;
  const gboolean has_drift =
      params->trend.kind == QD_KRIGING_UNIVERSAL || params->samples.drift != NULL;
  const gboolean has_errors =
      params->model.error_variance > 0 || params->samples.error_column != NULL;
  const gboolean is_plain = (structures == NULL || g_strv_length (structures) < 2)
                            && params->samples.z == NULL && params->surface.block.n == 0;

  return qd_kriging_set_up_job (
      job, params->surface.precision,
      is_global || has_drift || has_errors || !is_plain || params->site.at != NULL, error);
}

/* A model that is given whole needs no empirical variogram. */
static QdVariogramFit *
find_model (QdSampleIndex *index, const QdKrigingParams *params, QdJob *job, GError **error)
{
  QdSamples *samples = index->samples;
  const QdBinParams bins = qd_kriging_params_get_bins (
      params, qd_neighbourhood_choose (samples, &params->neighbourhood).nmax > 0);
  const gboolean is_given = qd_variogram_model_is_given (&params->model);
  QdVariogramAxes axes;

  if (!is_given && !qd_variogram_axes_choose (&axes, index, &bins, job, error))
    return NULL;
  return qd_variogram_fit_new (samples, is_given ? NULL : &axes, &params->model, job, error);
}

static QdKrigingPredictor *
make_predictor (const QdVariogramFit *fit,
                QdSampleIndex *index,
                const QdKrigingParams *params,
                QdJob *job,
                GError **error)
{
  return qd_kriging_predictor_choose (index, &fit->model, &params->trend, &params->neighbourhood,
                                      job, error);
}

/* The stages after the fit. */
static QdKrigingResult *
solve (QdVariogramFit *fit,
       QdSampleIndex *index,
       QdKrigingTargets *targets,
       const QdKrigingParams *params,
       QdJob *job,
       GError **error)
{
  const QdKrigingUnits units = qd_kriging_units (fit->samples, &params->figure.units);
  const gboolean needs_means = qd_kriging_units_need_log_means (&units);
  g_autoptr (QdKrigingPredictor) predictor = make_predictor (fit, index, params, job, error);
  g_autoptr (QdKrigingResult) result = g_atomic_rc_box_new0 (QdKrigingResult);

  result->fit = g_atomic_rc_box_acquire (fit);
  if (predictor == NULL
      || (params->cross_validate
          && (result->validation = qd_cross_validate (predictor, G_MAXUINT, TRUE, job, error))
                 == NULL)
      || (result->surface =
              qd_kriging_predict (predictor, targets, &params->surface, needs_means, job, error))
             == NULL)
    return NULL;
  return g_steal_pointer (&result);
}

static void
clear_result (gpointer data)
{
  QdKrigingResult *result = data;

  g_clear_pointer (&result->fit, qd_variogram_fit_unref);
  g_clear_pointer (&result->validation, qd_cross_validation_unref);
  g_clear_pointer (&result->point_validation, qd_cross_validation_unref);
  g_clear_pointer (&result->surface, qd_kriging_surface_unref);
  g_clear_pointer (&result->simulator, qd_simulator_unref);
}

void
qd_kriging_result_unref (QdKrigingResult *result)
{
  g_atomic_rc_box_release_full (result, clear_result);
}

static QdKrigingResult *
krige (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error)
{
  QdSamples *samples = site->samples;
  g_autoptr (QdKrigingTargets) targets = NULL;
  g_autoptr (QdVariogramFit) fit = NULL;
  g_autoptr (QdSampleIndex) index = NULL;
  QdKrigingGrid grid;

  if (params->figure.units.back_transform && samples->transform.kind == QD_TRANSFORM_NONE)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("There is nothing to transform back without --log."));
  if (!qd_kriging_params_check (params, samples, error)
      || !qd_kriging_grid_choose (&grid, site, &params->grid, &params->surface.block, error)
      || (targets = qd_kriging_targets_new (site, &grid, job, error)) == NULL
      || (index = qd_sample_index_new (samples, job, error)) == NULL
      || (fit = find_model (index, params, job, error)) == NULL)
    return NULL;
  return solve (fit, index, targets, params, job, error);
}

static QdKrigingResult *
summarise (QdKrigingResult *result, const QdKrigingParams *params, QdJob *job, GError **error)
{
  const QdKrigingSurface *surface = result->surface;
  const QdKrigingUnits units = qd_kriging_surface_get_units (surface, &params->figure.units, FALSE);

  result->point_validation = qd_point_validation_new (
      result->simulator != NULL ? result->simulator->kriged : surface, job);
  if (surface->targets->site->boundary != NULL && surface->targets->points == NULL
      && !qd_site_mean_compute (&result->site_mean, surface, &units, job, error))
    return NULL;
  return g_atomic_rc_box_acquire (result);
}

static gpointer
run_kriging (gpointer site, gconstpointer data, QdJob *job, GError **error)
{
  const QdKrigingParams *params = data;
  g_autoptr (QdKrigingResult) result = krige (site, params, job, error);

  if (result == NULL)
    return NULL;
  qd_kriging_advise (result->surface, &params->figure.units, job);
  return summarise (result, params, job, error);
}

static gboolean
check_simulation (const QdSite *site, const QdKrigingParams *params, GError **error)
{
  const QdSimulationParams *simulation = &params->simulation;
  QdKrigingGrid grid;

  if (params->no_scores && site->samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Normal scores are both asked for and ruled out."));
  if (simulation->shown > simulation->realisations)
    return qd_fail (error, QD_ERROR_USAGE, _ ("There is no realisation %d among %d."),
                    simulation->shown, simulation->realisations);
  if (simulation->shown > 0
      && (params->figure.show == QD_KRIGING_SHOW_DEVIATION
          || params->figure.show == QD_KRIGING_SHOW_QUANTILE))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("One realisation has no standard deviation and no quantiles to show."));
  return qd_simulation_check (site->samples, &params->surface, error)
         && qd_kriging_grid_choose (&grid, site, &params->grid, &params->surface.block, error)
         && (site->points != NULL
             || qd_simulation_check_size (
                 &grid, qd_neighbourhood_choose (site->samples, &params->neighbourhood).nmax,
                 error));
}

/* The kriging is done in the units that are simulated, whatever the outputs are in. */
static gpointer
run_simulation (gpointer site, gconstpointer data, QdJob *job, GError **error)
{
  const QdSamples *samples = ((QdSite *) site)->samples;
  const QdKrigingParams *params = data;
  QdKrigingParams smooth = *params;
  g_autoptr (QdKrigingResult) result = NULL;

  smooth.neighbourhood = qd_simulation_choose_neighbours (samples, &params->neighbourhood);
  smooth.figure.units.back_transform = FALSE;
  smooth.figure.units.estimate = QD_KRIGING_MEDIAN;
  if (!check_simulation (site, &smooth, error)
      || (result = krige (site, &smooth, job, error)) == NULL
      || (result->simulator = qd_simulator_new (result->surface, job, error)) == NULL)
    return NULL;

  qd_kriging_surface_unref (result->surface);
  result->surface = qd_simulator_summarise (result->simulator, &params->simulation,
                                            &params->figure.units, job, error);
  return result->surface != NULL ? summarise (result, params, job, error) : NULL;
}

static gpointer
run_variogram (gpointer site, gconstpointer data, QdJob *job, GError **error)
{
  QdSamples *samples = ((QdSite *) site)->samples;
  const QdKrigingParams *params = data;
  const QdBinParams bins = qd_kriging_params_get_bins (params, FALSE);

  return qd_variogram_result_new (samples, &bins, &params->model, params->is_map, job, error);
}

static gpointer
run_validation (gpointer site, gconstpointer params, QdJob *job, GError **error)
{
  QdSamples *samples = ((QdSite *) site)->samples;
  g_autoptr (QdVariogramFit) fit = NULL;
  g_autoptr (QdSampleIndex) index = NULL;
  g_autoptr (QdKrigingPredictor) predictor = NULL;

  if (!qd_kriging_params_check_predictor (params, samples, error)
      || (index = qd_sample_index_new (samples, job, error)) == NULL
      || (fit = find_model (index, params, job, error)) == NULL
      || (predictor = make_predictor (fit, index, params, job, error)) == NULL)
    return NULL;
  return qd_cross_validate (predictor, G_MAXUINT, TRUE, job, error);
}

static gboolean
are_close (const double *a, const double *b, gsize n, double tolerance)
{
  for (gsize i = 0; i < n; i++)
    if (!(fabs (a[i] - b[i]) <= tolerance) && !(isnan (a[i]) && isnan (b[i])))
      return FALSE;
  return TRUE;
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdKrigingSurface *a = ((const QdKrigingResult *) result)->surface,
                         *b = ((const QdKrigingResult *) other)->surface;
  const QdVariogramModel *model = &a->predictor->model, *other_model = &b->predictor->model;
  const double sill = qd_variogram_model_get_sill (model);
  const double agreement = a->is_single || b->is_single ? SINGLE_AGREEMENT : AGREEMENT;
  const gsize n = qd_kriging_grid_count_cells (&a->grid);

  return n == qd_kriging_grid_count_cells (&b->grid)
         && model->structures[0].shape == other_model->structures[0].shape
         && are_close (&model->nugget, &other_model->nugget, 1, AGREEMENT * sill)
         && are_close (a->prediction, b->prediction, n, agreement * sqrt (sill))
         && are_close (a->variance, b->variance, n, agreement * sill);
}

/* One group of --by has its condition among the others. */
static char *
format_command (const QdKrigingResult *result, QdKrigingParams params)
{
  const QdWorkload *workload =
      result->simulator != NULL ? &qd_simulation_workload : &qd_kriging_workload;
  GStrv files = result->surface->samples->files;
  GString *line = g_string_new ("quadrant-cli ");

  params.by = NULL;
  g_string_append (line, workload->command);
  qd_command_line_add_word (line, "", files != NULL && files[0] != NULL ? files[0] : "FILE");
  qd_command_line_add_options (line, workload->params, &params);
  g_string_append (line, " -o report.html");
  return g_string_free (line, FALSE);
}

static gboolean
write_report (const QdKrigingResult *result,
              const QdKrigingParams *params,
              const char *path,
              QdJob *job,
              GError **error)
{
  g_autofree char *command = format_command (result, *params);
  const QdSiteReport report = { result->surface,
                                result->fit,
                                result->validation,
                                result->simulator,
                                qd_kriging_params_get_bins (params, FALSE),
                                &params->grid,
                                &params->simulation,
                                &params->figure,
                                command };

  return qd_file_check_not_input (path, (const char *const *) result->surface->samples->files,
                                  error)
         && qd_site_report_write (&report, path, job, error);
}

static gboolean
write_surface (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  if (qd_file_has_extension (path, ".html"))
    return write_report (result, params, path, job, error);
  return qd_kriging_write (((QdKrigingResult *) result)->surface,
                           &((const QdKrigingParams *) params)->figure, path, job, error);
}

static gboolean
write_simulation (gpointer data,
                  gconstpointer options,
                  const char *path,
                  QdJob *job,
                  GError **error)
{
  const QdKrigingParams *params = options;
  QdKrigingResult shown = *(QdKrigingResult *) data;
  g_autoptr (QdKrigingSurface) one = NULL;

  if (qd_file_has_extension (path, ".csv"))
    return qd_realisation_table_write (shown.simulator, &params->simulation, &params->figure.units,
                                       path, job, error);
  if (params->simulation.shown > 0 && !qd_file_has_extension (path, ".html"))
    shown.surface = one =
        qd_simulator_draw (shown.simulator, &params->simulation, params->simulation.shown,
                           &params->figure.units, job, error);
  return shown.surface != NULL && write_surface (&shown, params, path, job, error);
}

static gboolean
write_variogram (gpointer result,
                 gconstpointer params,
                 const char *path,
                 QdJob *job,
                 GError **error)
{
  return qd_variogram_write (result, path, job, error);
}

static gboolean
write_validation (gpointer data, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  return qd_cross_validation_write (data, path, job, error);
}

#define SURFACE_FORMATS                                                                            \
  ".png .svg .pdf .html .tif .tiff .nc .vtk .vti .asc .csv " QD_GIS_LINE_FORMATS

#define READS_SAMPLES(reader)                                                                      \
  .program = &qd_kriging_program, .sniff = sniff, .load = (reader),                                \
  .source_unref = (GDestroyNotify) qd_site_unref

const QdWorkload qd_kriging_workload = {
  .name = "kriging",
  .command = "krige",
  .title = N_ ("Kriging"),
  .params = &qd_kriging_params,
  .output_formats = SURFACE_FORMATS,
  .set_up = set_up_for_grid,
  .run = run_kriging,
  .result_unref = (GDestroyNotify) qd_kriging_result_unref,
  .agree = agree,
  .write = write_surface,
  READS_SAMPLES (load),
};

const QdWorkload qd_simulation_workload = {
  .name = "simulation",
  .command = "simulate",
  .title = N_ ("Simulation"),
  .params = &qd_simulation_params,
  .output_formats = SURFACE_FORMATS,
  .set_up = set_up_for_doubles,
  .run = run_simulation,
  .result_unref = (GDestroyNotify) qd_kriging_result_unref,
  .agree = agree,
  .write = write_simulation,
  READS_SAMPLES (load_for_simulation),
};

const QdWorkload qd_variogram_workload = {
  .name = "variogram",
  .title = N_ ("Variogram"),
  .params = &qd_variogram_params,
  .output_formats = ".png .svg .pdf .csv",
  .set_up = set_up_for_doubles,
  .run = run_variogram,
  .result_unref = (GDestroyNotify) qd_variogram_result_free,
  .write = write_variogram,
  READS_SAMPLES (load),
};

const QdWorkload qd_validation_workload = {
  .name = "cross-validation",
  .title = N_ ("Cross-validation"),
  .params = &qd_validation_params,
  .output_formats = ".png .svg .pdf .csv",
  .set_up = set_up_for_doubles,
  .run = run_validation,
  .result_unref = (GDestroyNotify) qd_cross_validation_unref,
  .write = write_validation,
  READS_SAMPLES (load),
};
