#include "qd-predictor-choice.h"

#include "qd-cross-validation.h"
#include "qd-text.h"
#include "qd-variogram-fit.h"
#include "qd-variogram-pairs.h"

/* One predictor is clearly better than another if it cuts the error to this share. */
#define MAX_ERROR_SHARE 0.85
#define MIN_COMPARED_SAMPLES 50
#define MAX_ANISOTROPY_SAMPLES 5000
#define PROBED_SAMPLES 500

/* Cross-validates @model from the nearest samples, with the samples and the trend of @other. */
static gboolean
score_nearest (const QdKrigingPredictor *other,
               const QdVariogramModel *model,
               guint most,
               QdValidationScores *scores,
               QdJob *job,
               GError **error)
{
  g_autoptr (QdKrigingPredictor) trial =
      qd_kriging_predictor_new (other->index, model, &other->trend,
                                &(QdNeighbourhood){ QD_KRIGING_FEW, .radius = NAN }, job, error);

  return trial != NULL && qd_cross_validation_score (trial, most, scores, job, error);
}

/* All the samples within a radius can be more than a local system holds. */
static void
warn_of_truncation (const QdSampleIndex *index, double radius, QdJob *job)
{
  const QdSamples *samples = index->samples;

  for (guint i = 0; i < samples->n && samples->n > QD_KRIGING_MAX_NEIGHBOURS;
       i += samples->n / PROBED_SAMPLES + 1)
    if (qd_sample_index_find (index, samples->samples[i], QD_KRIGING_MAX_NEIGHBOURS * 7 / 8, NULL)
        <= radius)
      {
        qd_job_warn (
            job,
            _ ("Where more than %d samples lie within the search radius, only that many of the nearest are used."),
            QD_KRIGING_MAX_NEIGHBOURS);
        return;
      }
}

QdKrigingPredictor *
qd_kriging_predictor_choose (QdSampleIndex *index,
                             const QdVariogramModel *model,
                             const QdTrendParams *trend,
                             const QdNeighbourhoodParams *params,
                             QdJob *job,
                             GError **error)
{
  QdNeighbourhood near = qd_neighbourhood_choose (index->samples, params);
  g_autoptr (QdKrigingPredictor) global = NULL;
  g_autoptr (GError) failure = NULL;
  QdValidationScores of_all, of_nearest;

  if (params->nmax == 0 && !near.is_global)
    warn_of_truncation (index, near.radius, job);
  if (params->nmax == 0 || !near.is_global)
    return qd_kriging_predictor_new (index, model, trend, &near, job, error);

  global = qd_kriging_predictor_new (index, model, trend, &near, job, &failure);
  if (global == NULL && !g_error_matches (failure, QD_ERROR, QD_ERROR_INPUT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  /* Beyond the model's range a global system predicts the mean of all the samples, which in a
   * region of wet coasts and a dry interior is far from the values nearby. */
  if (global != NULL)
    {
      if (index->samples->n < MIN_COMPARED_SAMPLES || near.nmin > QD_KRIGING_FEW)
        return g_steal_pointer (&global);
      if (!qd_cross_validation_score (global, G_MAXUINT, &of_all, job, error)
          || !score_nearest (global, model, G_MAXUINT, &of_nearest, job, error))
        return NULL;
      if (!(of_nearest.mae < MAX_ERROR_SHARE * of_all.mae))
        return g_steal_pointer (&global);
    }
  near = qd_neighbourhood_choose_local (index->samples, params);
  return qd_kriging_predictor_new (index, model, trend, &near, job, error);
}

/* A slope also makes the values change less in one direction, so cross-validation decides. */
gboolean
qd_kriging_suggest_anisotropy (const QdKrigingPredictor *predictor,
                               const QdVariogram *variogram,
                               QdJob *job,
                               GError **error)
{
  static const double ratios[] = { 0.5, 0.25, 0.1 };
  const QdSamples *samples = predictor->samples;
  const double angle = fmod (5 * round (samples->continuity_azimuth / 5), 180);
  QdBinParams bins = variogram->params;
  QdVariogram along;
  QdVariogramModel model;
  QdValidationScores plain, trial;
  double best = INFINITY, best_ratio = 1;

  if (isnan (angle) || samples->n > MAX_ANISOTROPY_SAMPLES || !isnan (bins.direction)
      || variogram->is_close_up)
    return TRUE;

  bins.direction = angle;
  bins.allows_close_up = FALSE;
  if (!qd_variogram_compute (&along, samples, &bins, job, error)
      || !score_nearest (predictor, &predictor->model, PROBED_SAMPLES, &plain, job, error))
    return FALSE;

  model = qd_variogram_fit_freely (&along);
  for (guint i = 0; i < G_N_ELEMENTS (ratios) && model.psill > 0; i++)
    {
      model.anisotropy = (QdAnisotropy){ angle, ratios[i] };
      if (!score_nearest (predictor, &model, PROBED_SAMPLES, &trial, job, error))
        return FALSE;
      best_ratio = trial.rmse < best ? ratios[i] : best_ratio;
      best = fmin (best, trial.rmse);
    }
  if (best < MAX_ERROR_SHARE * plain.rmse)
    qd_job_warn (
        job,
        _ ("The values change less along azimuth %.0f° than across it. An anisotropy with that angle and a ratio of %g would cut the leave-one-out error from %s to %s."),
        angle, best_ratio, qd_label_number (plain.rmse, 3).text, qd_label_number (best, 3).text);
  return TRUE;
}
