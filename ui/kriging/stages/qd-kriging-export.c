#include "qd-kriging-export.h"

#include "qd-file.h"
#include "qd-kriging-analysis.h"
#include "qd-kriging-cut.h"
#include "qd-kriging-simulation.h"
#include "qd-kriging-view-grid.h"

static const char *
choose_command (gconstpointer settings)
{
  return qd_kriging_get_workload (settings)->command;
}

static const char *
choose_format (gconstpointer result)
{
  const QdKrigingSurface *surface = ((const QdKrigingResult *) result)->surface;

  return surface != NULL && surface->targets->site->points != NULL ? ".csv" : ".png";
}

static gboolean
write_result (gpointer result, gconstpointer settings, const char *path, QdJob *job, GError **error)
{
  return qd_kriging_get_workload (settings)->write (result, settings, path, job, error);
}

/* The command sees only one step of a series, and so is told the scale of them all. */
static void
pin_scale (const QdKrigingSource *source, QdKrigingSurface *surface, QdKrigingFigureParams *params)
{
  const QdKrigingUnits units = qd_kriging_surface_get_units (surface, &params->units, TRUE);
  const QdShownCells shown = { .surface = surface,
                               .units = &units,
                               .quantity = qd_kriging_layer_get_quantity (params->show, &units) };
  QdColorbar bar;

  params->shared = source->span;
  if (source->span.n_sets > 0 && qd_colour_scale_choose (&bar, &shown, params, NULL)
      && bar.low < bar.high)
    {
      params->limits[0] = bar.low;
      params->limits[1] = bar.high;
    }
}

static void
pin_grid (const QdKrigingGrid *grid, QdKrigingGridParams *params)
{
  params->extent = grid->extent;
  if (grid->depth > 0)
    {
      params->z_min = grid->z_min;
      params->z_max = grid->z_max;
    }
  if (isnan (params->cell_size))
    {
      params->size = grid->size;
      params->depth = grid->depth;
    }
}

/* The grid is chosen again, because a draft's own is coarser. */
static void
pin_params (const QdScene *scene, gpointer data)
{
  const QdKrigingSource *source = scene->source;
  QdKrigingSurface *surface = ((const QdKrigingResult *) scene->result)->surface;
  const QdKrigingSettings *settings = data;
  QdKrigingParams *params = data;
  QdKrigingGrid grid;

  params->samples = qd_kriging_get_sample_params (settings);
  if (!settings->simulates)
    {
      qd_param_reset (qd_params_find (scene->workload->params, "realisations"), params);
      qd_param_reset (qd_params_find (scene->workload->params, "seed"), params);
    }
  if (source->failure != NULL || !qd_kriging_choose_view_grid (&grid, source, settings, NULL))
    return;

  params->figure = qd_kriging_get_figure_params (settings, &grid);
  if (settings->simulates)
    {
      params->figure.units = qd_kriging_get_simulated_units (settings, source->samples);
      params->no_scores = !params->samples.normal_scores && qd_kriging_params_imply_scores (params);
    }
  params->site.empty_gaps = source->site->rasters[0] != NULL && surface->targets->is_inside != NULL;
  pin_scale (source, surface, &params->figure);
  if (source->site->points == NULL)
    pin_grid (&grid, &params->grid);
  else
    params->grid =
        (QdKrigingGridParams){ QD_EXTENT_UNSET, NAN, NAN, .cell_size = NAN, .cell_height = NAN };
}

/* A report is about the whole site, and a table about its points if it has any. A simulation's
 * table has all its realisations, and its other files have the surface on show. */
static gboolean
prepare_export (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  const QdKrigingSource *source = scene->source;
  QdKrigingSettings *settings = scene->params;
  QdSimulator *simulator = ((const QdKrigingResult *) scene->result)->simulator;
  QdKrigingResult *result;

  if (source->samples == NULL)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("There is nothing to export until the columns are chosen."));

  settings->params.figure = qd_kriging_get_figure_params (
      settings, &((const QdKrigingResult *) scene->result)->surface->grid);
  settings->params.figure.shared = source->span;
  if (settings->simulates)
    settings->params.figure.units = qd_kriging_get_simulated_units (settings, source->samples);

  if (qd_file_has_extension (path, ".html"))
    {
      for (char **warning = scene->warnings; *warning != NULL; warning++)
        qd_job_warn (job, "%s", *warning);
      result = qd_kriging_cover_site (scene, job, error);
      settings->params.grid.extent = QD_EXTENT_UNSET;
      pin_params (scene, settings);
    }
  else if (qd_file_has_extension (path, ".csv") && source->site->points != NULL)
    result = qd_kriging_input_solve (scene->input, NULL, settings, job, error);
  else if (simulator != NULL && settings->summary == QD_SIMULATED_KRIGING)
    {
      result = g_atomic_rc_box_new0 (QdKrigingResult);
      result->fit = g_atomic_rc_box_acquire (((const QdKrigingResult *) scene->result)->fit);
      result->simulator = g_atomic_rc_box_acquire (simulator);
      result->surface = g_atomic_rc_box_acquire (simulator->kriged);
    }
  else
    return TRUE;

  qd_kriging_result_unref (scene->result);
  return (scene->result = result) != NULL;
}

void
qd_kriging_export_install (QdModelClass *klass)
{
  klass->workload.write = write_result;
  klass->presenter.choose_command = choose_command;
  klass->presenter.choose_format = choose_format;
  klass->presenter.prepare_export = prepare_export;
  klass->presenter.pin_params = pin_params;
}
