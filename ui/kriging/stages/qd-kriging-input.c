#include "qd-kriging-input.h"

#include "qd-anisotropy-choice.h"
#include "qd-kriging-predict.h"
#include "qd-predictor-choice.h"

static void
clear_input (gpointer data)
{
  QdKrigingInput *input = data;

  g_clear_pointer (&input->fit, qd_variogram_fit_unref);
  g_clear_pointer (&input->predictor, qd_kriging_predictor_unref);
  g_strfreev (input->warnings);
}

void
qd_kriging_input_unref (gpointer input)
{
  g_atomic_rc_box_release_full (input, clear_input);
}

QdNeighbourhoodParams
qd_kriging_get_neighbours (const QdKrigingSettings *settings, const QdSamples *samples)
{
  return settings->simulates
             ? qd_simulation_choose_neighbours (samples, &settings->params.neighbourhood)
             : settings->params.neighbourhood;
}

/* A search for an anisotropy that found none serves a model that seeks none too. */
static gboolean
has_bins (const QdVariogramAxes *axes, const QdBinParams *bins)
{
  QdBinParams known = axes->params;

  if (axes->found.anisotropy_gain == 0 && !bins->seeks_anisotropy)
    known.seeks_anisotropy = FALSE;
  /* They are compared by their bits, so that NaN equals NaN. */
  return memcmp ((gconstpointer) bins, (gconstpointer) &known, sizeof known) == 0;
}

/* The variogram is made before the clock starts, so that every timed run does the same work. */
gpointer
qd_kriging_input_new (gpointer data, gconstpointer settings, QdJob *job, GError **error)
{
  QdKrigingSource *source = data;
  const QdKrigingParams *params = settings;
  const QdSamples *samples = source->samples;
  const QdNeighbourhoodParams near =
      samples != NULL ? qd_kriging_get_neighbours (settings, samples) : params->neighbourhood;
  QdBinParams bins = qd_kriging_params_get_bins (
      params, samples != NULL && qd_neighbourhood_choose (samples, &near).nmax > 0);
  QD_LOCK_SCOPE (&source->lock);

  bins.has_short_axis = TRUE;
  if (samples != NULL && !(source->has_variogram && has_bins (&source->variogram, &bins)))
    {
      source->has_variogram =
          qd_variogram_axes_choose (&source->variogram, source->index, &bins, job, error);
      if (!source->has_variogram)
        return NULL;
    }
  return g_atomic_rc_box_dup (sizeof (QdKrigingInput),
                              (&(QdKrigingInput){ source, source->variogram }));
}

/* The pane needs some model before it can offer sliders for a better one. */
static QdVariogramFit *
fit_or_guess (const QdKrigingInput *input, QdVariogramModelParams model, QdJob *job, GError **error)
{
  QdSamples *samples = input->source->samples;

  if (qd_variogram_axes_count_bins (&input->variogram) < QD_VARIOGRAM_MIN_BINS
      && samples->variance > 0 && !qd_variogram_model_is_given (&model) && model.structures == NULL)
    {
      model.nugget = isnan (model.nugget) ? 0 : model.nugget;
      model.psill = isnan (model.psill) ? samples->variance : model.psill;
      model.range = isnan (model.range) ? 3 * input->variogram.main.cutoff : model.range;
      model.kappa = isnan (model.kappa) && model.shape == QD_SHAPE_MATERN ? 0.5 : model.kappa;
      qd_job_warn (
          job,
          _ ("There are too few pairs of samples to fit a variogram, so the model is a guess. Set it by hand."));
    }
  return qd_variogram_fit_new (samples, &input->variogram, &model, job, error);
}

static gboolean
fit_model (QdKrigingInput *input, const QdKrigingSettings *settings, QdJob *job, GError **error)
{
  const QdKrigingParams *params = &settings->params;
  const QdNeighbourhoodParams near = qd_kriging_get_neighbours (settings, input->source->samples);
  QdTrendParams trend;

  if (!qd_kriging_params_check (params, input->source->samples, error)
      || (input->fit = fit_or_guess (input, params->model, job, error)) == NULL)
    return FALSE;

  trend = qd_kriging_params_get_trend (params, input->fit);
  input->predictor = qd_kriging_predictor_choose (input->source->index, &input->fit->model, &trend,
                                                  &near, job, error);
  input->warnings = qd_job_dup_warnings (job);
  return input->predictor != NULL;
}

QdKrigingInput *
qd_kriging_input_fit (QdKrigingInput *input,
                      const QdKrigingSettings *settings,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (QdKrigingInput) fitted = NULL;

  if (input->predictor != NULL)
    return g_atomic_rc_box_acquire (input);

  fitted = g_atomic_rc_box_dup (sizeof *input, input);
  return fit_model (fitted, settings, job, error) ? g_steal_pointer (&fitted) : NULL;
}

static void
repeat_warnings (GStrv warnings, QdJob *job)
{
  for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
    qd_job_warn (job, "%s", warnings[i]);
}

/* Whether the rows from the bins to the neighbourhood are the same. */
static gboolean
have_same_model (const QdScene *scene, const QdScene *last)
{
  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (spec->offset >= offsetof (QdKrigingParams, bins)
        && spec->offset < offsetof (QdKrigingParams, grid)
        && !qd_param_equal (spec, scene->params, last->params))
      return FALSE;
  return ((const QdKrigingSettings *) scene->params)->simulates
         == ((const QdKrigingSettings *) last->params)->simulates;
}

gpointer
qd_kriging_input_fit_for_scene (const QdScene *scene, GError **error)
{
  g_autoptr (QdKrigingInput) input = NULL;

  if (scene->last != NULL && have_same_model (scene, scene->last))
    {
      input = g_atomic_rc_box_acquire (scene->last->input);
      repeat_warnings (input->warnings, scene->job);
    }
  else if ((input = qd_kriging_input_new (scene->source, scene->params, scene->job, error)) == NULL
           || (input->source->samples != NULL
               && !fit_model (input, scene->params, scene->job, error)))
    return NULL;
  return g_steal_pointer (&input);
}

QdKrigingResult *
qd_kriging_input_predict (const QdKrigingInput *input,
                          const QdKrigingGrid *grid,
                          const QdKrigingParams *params,
                          QdJob *job,
                          GError **error)
{
  const QdKrigingUnits units = qd_kriging_units (input->fit->samples, &params->figure.units);
  const gboolean needs_means = qd_kriging_units_need_log_means (&units);
  g_autoptr (QdKrigingResult) result = g_atomic_rc_box_new0 (QdKrigingResult);
  g_autoptr (QdKrigingTargets) targets =
      grid != NULL
          ? qd_kriging_targets_new_for_view (input->source->site, grid, job, error)
          : qd_kriging_targets_new (input->source->site, &(QdKrigingGrid){ 0 }, job, error);

  if (targets == NULL)
    return NULL;
  result->fit = g_atomic_rc_box_acquire (input->fit);
  result->surface =
      qd_kriging_predict (input->predictor, targets, &params->surface, needs_means, job, error);
  return result->surface != NULL ? g_steal_pointer (&result) : NULL;
}
