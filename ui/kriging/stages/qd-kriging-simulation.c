#include "qd-kriging-simulation.h"

#include "qd-param-value.h"

QdKrigingUnitsParams
qd_kriging_get_simulated_units (const QdKrigingSettings *settings, const QdSamples *samples)
{
  QdKrigingUnitsParams units = settings->params.figure.units;

  units.threshold = qd_kriging_units (samples, &units).threshold;
  return units;
}

QdKrigingResult *
qd_kriging_input_solve (const QdKrigingInput *input,
                        const QdKrigingGrid *grid,
                        const QdKrigingSettings *settings,
                        QdJob *job,
                        GError **error)
{
  const QdKrigingUnitsParams units =
      qd_kriging_get_simulated_units (settings, input->source->samples);
  g_autoptr (QdKrigingResult) result =
      qd_kriging_input_predict (input, grid, &settings->params, job, error);

  if (result == NULL || !settings->simulates)
    return g_steal_pointer (&result);
  if (!qd_simulation_check (input->source->samples, &settings->params.surface, error)
      || (result->simulator = qd_simulator_new (result->surface, job, error)) == NULL)
    return NULL;

  qd_kriging_surface_unref (result->surface);
  result->surface =
      qd_simulator_summarise (result->simulator, &settings->params.simulation, &units, job, error);
  return result->surface != NULL ? g_steal_pointer (&result) : NULL;
}

gboolean
qd_kriging_needs_simulating (const QdScene *scene, const QdScene *last)
{
  return ((const QdKrigingSettings *) scene->params)->simulates
         && qd_named_params_differ (scene->workload->params, "threshold floor quantiles",
                                    scene->params, last->params);
}

QdScene *
qd_kriging_prepare_realisation (const QdScene *shown, const QdKrigingFigure *figure, guint number)
{
  QdScene *scene = qd_scene_copy (shown, shown->params);
  QdKrigingSettings *settings = scene->params;
  QdKrigingFigureParams *params = &settings->params.figure;

  /* Beside a map of something else, the samples give a scale that holds still. */
  if (params->show == QD_KRIGING_SHOW_DEVIATION || params->show == QD_KRIGING_SHOW_EXCEEDANCE)
    {
      params->limits[0] = params->limits[1] = NAN;
      params->colours = QD_PARAM_UNSET;
      params->log_scale = FALSE;
      qd_scale_span_add (&params->shared, figure->surface->samples);
    }
  else
    {
      params->limits[0] = figure->bar.low;
      params->limits[1] = figure->bar.high;
    }
  settings->view = QD_KRIGING_VIEW_MAP;
  settings->params.simulation.shown = number;
  params->show = QD_KRIGING_SHOW_PREDICTION;
  params->weights_at = (QdCoordinates){ NAN, NAN };
  params->no_contours = TRUE;
  g_clear_pointer (&params->title, g_free);
  return scene;
}

gboolean
qd_kriging_present_realisation (QdScene *scene, GError **error)
{
  const QdKrigingParams *params = scene->params;
  g_autoptr (QdKrigingResult) summary = scene->result;
  g_autoptr (QdJob) job = qd_scene_new_side_job (scene, NULL);
  QdKrigingResult *result = scene->result = g_atomic_rc_box_new0 (QdKrigingResult);

  result->fit = g_atomic_rc_box_acquire (summary->fit);
  if (!qd_workload_set_up (scene->workload, params, job, error)
      || (result->surface =
              qd_simulator_draw (summary->simulator, &params->simulation, params->simulation.shown,
                                 &params->figure.units, job, error))
             == NULL)
    return FALSE;

  scene->job = job;
  scene->presentation = scene->presenter->present (scene, error);
  scene->job = NULL;
  return scene->presentation != NULL;
}
