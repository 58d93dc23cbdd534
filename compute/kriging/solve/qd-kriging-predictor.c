#include "qd-kriging-predictor.h"

#include "qd-cholesky.h"
#include "qd-global-system.h"
#include "qd-kriging-rules.h"
#include "qd-kriging-tables.h"

#include <float.h>

#define ANTIPODE_KM 20000
#define MIN_THREADED_SAMPLES 50000

/* As a share of the sill. So small a defect in a model's validity does no harm. */
#define TOLERANCE 1e-9

QdTrendParams
qd_kriging_choose_trend (const QdSamples *samples, const QdTrendParams *params)
{
  const gboolean has_scores = samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES;
  QdTrendParams trend = *params;

  if (trend.kind == QD_PARAM_UNSET)
    trend.kind =
        has_scores && samples->n_drift_variables == 0 ? QD_KRIGING_SIMPLE : QD_KRIGING_ORDINARY;
  if (has_scores && trend.kind == QD_KRIGING_SIMPLE && isnan (trend.mean))
    trend.mean = 0;
  return trend;
}

gboolean
qd_kriging_check_trend (const QdSamples *samples, const QdTrendParams *params, GError **error)
{
  const QdTrendParams trend = qd_kriging_choose_trend (samples, params);

  if (samples->n_drift_variables > 0 && trend.kind != QD_KRIGING_ORDINARY)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("An external drift sets the mean, so it cannot be combined with simple or universal kriging."));
  if (samples->is_3d && trend.kind == QD_KRIGING_UNIVERSAL)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Universal kriging fits a plane, which a volume does not have. For a trend with depth, take the column of heights as an external drift."));
  return isnan (trend.mean) || trend.kind == QD_KRIGING_SIMPLE
         || qd_fail (error, QD_ERROR_USAGE, _ ("Only simple kriging takes a mean."));
}

/* A power of two, so that scaling is exact. */
static double
find_scale (const double *values, guint n)
{
  double most = DBL_MIN;

  for (guint i = 0; i < n; i++)
    most = MAX (most, fabs (values[i]));
  return ldexp (1, -ilogb (most));
}

static void
set_trend (QdKrigingProblem *problem, const QdSamples *samples, const QdTrendParams *trend)
{
  static const guint drift_terms[] = {
    [QD_KRIGING_ORDINARY] = 1, [QD_KRIGING_SIMPLE] = 0, [QD_KRIGING_UNIVERSAL] = 3
  };
  QdKrigingPlan *plan = &problem->plan;

  plan->mean = isnan (trend->mean) ? samples->mean : trend->mean;
  plan->drift_is_external = samples->n_drift_variables > 0;
  plan->n_drift =
      plan->drift_is_external ? 1 + samples->n_drift_variables : drift_terms[trend->kind];
  plan->drift_has_longitude = samples->lonlat && plan->n_drift > 1 && !plan->drift_is_external;
  for (guint i = 0; i < samples->n_drift_variables; i++)
    {
      plan->drift_scales[i] = find_scale (samples->drift[i], samples->n);
      problem->drift[i] = samples->drift[i];
    }
}

static gboolean
list_extras (QdKrigingPredictor *self, int threads, GError **error)
{
  const QdSamples *samples = self->samples;
  const QdKrigingPlan *plan = &self->problem.plan;

  self->problem.extras = self->extras =
      qd_memory_new (samples->n * sizeof *self->extras, NULL, error);
  if (self->extras == NULL)
    return FALSE;

#pragma omp parallel for num_threads(threads) if (samples->n > MIN_THREADED_SAMPLES)
  for (guint i = 0; i < samples->n; i++)
    self->extras[i] = (QdKrigingExtra){
      qd_kriging_get_drift (plan, samples->coordinates[i], samples->drift[0], samples->drift[1], i),
      plan->has_errors ? qd_kriging_get_error_variance (self, i) / plan->sill : 0,
    };
  return TRUE;
}

QdKrigingPredictor *
qd_kriging_predictor_new (QdSampleIndex *index,
                          const QdVariogramModel *model,
                          const QdTrendParams *trend,
                          const QdNeighbourhood *near,
                          QdJob *job,
                          GError **error)
{
  const QdSamples *samples = index->samples;
  const guint nmax =
      near->is_global ? samples->n
      : near->per_quadrant > 0
          ? near->nmax
          : MIN (samples->n, near->nmax > 0 ? near->nmax : QD_KRIGING_MAX_NEIGHBOURS);
  g_autoptr (QdKrigingPredictor) self = g_atomic_rc_box_new (QdKrigingPredictor);
  QdKrigingPlan *plan = &self->problem.plan;

  *self = (QdKrigingPredictor){ g_atomic_rc_box_acquire (index),
                                samples,
                                *model,
                                qd_kriging_choose_trend (samples, trend),
                                *near,
                                qd_sample_index_get_search (index, nmax, near->per_quadrant),
                                .stamp = qd_stamp_new () };
  plan->max_key = isnan (near->radius) ? INFINITY : near->radius * near->radius;
  plan->nmin = MAX (near->nmin, 1);
  set_trend (&self->problem, samples, &self->trend);
  self->tables = qd_kriging_set_model (&self->problem, model, &samples->bulk);
  plan->has_errors =
      plan->sill > 0 && (model->error_variance > 0 || samples->error_variances != NULL);

  if ((plan->has_errors || plan->n_drift > 1)
      && !list_extras (self, qd_job_get_threads (job), error))
    return NULL;
  if (near->is_global
      && (self->panels = qd_global_system_factor (&self->problem, &samples->extent, job, error))
             == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

static void
clear_predictor (gpointer data)
{
  QdKrigingPredictor *self = data;

  qd_sample_index_unref (self->index);
  g_free (self->tables);
  qd_memory_free (self->extras);
  g_free (self->panels);
}

void
qd_kriging_predictor_unref (QdKrigingPredictor *predictor)
{
  g_atomic_rc_box_release_full (predictor, clear_predictor);
}

/* The defect comes from the correlation that is left at the antipode. A global system was checked
 * when it was factored. */
gboolean
qd_kriging_may_be_invalid (const QdKrigingPredictor *predictor)
{
  const QdVariogramModel *model = &predictor->model;
  gboolean is_smooth = model->kappa > 0.5;

  for (guint i = 0; i < model->n_structures; i++)
    is_smooth |= model->structures[i].shape == QD_SHAPE_GAUSSIAN;
  return !predictor->neighbourhood.is_global && predictor->samples->lonlat && is_smooth
         && qd_variogram_model_evaluate (model, ANTIPODE_KM)
                < (1 - TOLERANCE) * qd_variogram_model_get_sill (model);
}

gboolean
qd_kriging_check_validity (const QdKrigingPredictor *predictor,
                           QdKrigingSample place,
                           guint left_out,
                           QdJob *job,
                           GError **error)
{
  const QdKrigingProblem *problem = &predictor->problem;
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);
  g_autofree double *matrix = g_new (double, (gsize) problem->plan.nmax * problem->plan.nmax);
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, left_out, &set);
  for (gsize i = 0; i < set.count; i++)
    {
      for (gsize j = 0; j < i; j++)
        matrix[i * set.count + j] =
            qd_kriging_correlation (&model, qd_place_of (problem->samples[set.samples[i]]),
                                    qd_place_of (problem->samples[set.samples[j]]));
      /* A valid model needs none of its nugget or errors, so half of those is kept as a margin for
       * the neighbourhoods that are not tried. */
      matrix[i * set.count + i] = (1 + problem->plan.correlated) / 2 + TOLERANCE;
      if (problem->plan.has_errors)
        matrix[i * set.count + i] += problem->extras[set.samples[i]].error / 2;
    }
  if (qd_cholesky_invert (matrix, set.count, 0, job, NULL))
    return TRUE;
  return !qd_job_check_cancelled (job, error)
         && qd_fail (
             error, QD_ERROR_INPUT,
             _ ("On the globe, a smooth model with so long a range has no solution for these samples. Give it a larger nugget or a shorter range, or use the spherical or exponential model."));
}
