#include "qd-kriging-result.h"

#include "qd-anisotropy-choice.h"
#include "qd-kriging-advice.h"
#include "qd-kriging-predict.h"
#include "qd-point-validation.h"
#include "qd-predictor-choice.h"

/* In standard deviations and sills. A fitted range is only found to about the root of the rounding
 * error. */
#define AGREEMENT 1e-6
#define SINGLE_AGREEMENT 1e-4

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
  const QdTrendParams trend = qd_kriging_params_get_trend (params, fit);

  return qd_kriging_predictor_choose (index, &fit->model, &trend, &params->neighbourhood, job,
                                      error);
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
  const QdKrigingUnits units = qd_kriging_units (samples, &params->figure.units);
  g_autoptr (QdKrigingResult) result = g_atomic_rc_box_new0 (QdKrigingResult);
  g_autoptr (QdKrigingTargets) targets = NULL;
  g_autoptr (QdSampleIndex) index = NULL;
  g_autoptr (QdKrigingPredictor) predictor = NULL;
  QdKrigingGrid grid;

  if (params->figure.units.back_transform && samples->transform.kind == QD_TRANSFORM_NONE)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("There is nothing to transform back without --log."));
  if (!qd_kriging_params_check (params, samples, error)
      || !qd_kriging_grid_choose (&grid, site, &params->grid, &params->surface.block, error)
      || (targets = qd_kriging_targets_new (site, &grid, job, error)) == NULL
      || (index = qd_sample_index_new (samples, job, error)) == NULL
      || (result->fit = find_model (index, params, job, error)) == NULL
      || (predictor = make_predictor (result->fit, index, params, job, error)) == NULL)
    return NULL;
  if (params->cross_validate
      && (result->validation = qd_cross_validate (predictor, G_MAXUINT, TRUE, job, error)) == NULL)
    return NULL;

  result->surface = qd_kriging_predict (predictor, targets, &params->surface,
                                        qd_kriging_units_need_log_means (&units), job, error);
  return result->surface != NULL ? g_steal_pointer (&result) : NULL;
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

QdKrigingResult *
qd_site_krige (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error)
{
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
QdKrigingResult *
qd_site_simulate (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error)
{
  QdKrigingParams smooth = *params;
  g_autoptr (QdKrigingResult) result = NULL;

  smooth.neighbourhood = qd_simulation_choose_neighbours (site->samples, &params->neighbourhood);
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

QdCrossValidation *
qd_site_cross_validate (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error)
{
  QdSamples *samples = site->samples;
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

gboolean
qd_kriging_results_agree (const QdKrigingResult *result, const QdKrigingResult *other)
{
  const QdKrigingSurface *a = result->surface, *b = other->surface;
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
