#include "qd-kriging.h"

#include "qd-command-line.h"
#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-kriging-precision.h"
#include "qd-kriging-programs.h"
#include "qd-kriging-write.h"
#include "qd-realisation-table.h"
#include "qd-site-report.h"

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

  qd_kriging_params_take_scores (&params);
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

static gpointer
run_kriging (gpointer site, gconstpointer params, QdJob *job, GError **error)
{
  return qd_site_krige (site, params, job, error);
}

static gpointer
run_simulation (gpointer site, gconstpointer params, QdJob *job, GError **error)
{
  return qd_site_simulate (site, params, job, error);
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
  return qd_site_cross_validate (site, params, job, error);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  return qd_kriging_results_agree (result, other);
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
  ".png .svg .pdf .html .tif .tiff .nc .asc .csv .vtk .vti " QD_GIS_LINE_FORMATS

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
