#include "qd-predictor-choice.h"

#include "qd-cross-validation.h"
#include "qd-text.h"

/* One predictor is clearly better than another if it cuts the error to this share. */
#define MAX_ERROR_SHARE 0.85
#define MIN_COMPARED_SAMPLES 50
#define MAX_ANISOTROPY_SAMPLES 5000
#define PROBED_SAMPLES 500

/* Cross-validates @model from the nearest samples, with the samples and the trend of @other. */
static QdCrossValidation *
validate_nearest (const QdKrigingPredictor *other,
                  const QdVariogramModel *model,
                  guint most,
                  QdJob *job,
                  GError **error)
{
  g_autoptr (QdKrigingPredictor) trial =
      qd_kriging_predictor_new (other->index, model, &other->trend,
                                &(QdNeighbourhood){ QD_KRIGING_FEW, .radius = NAN }, job, error);

  return trial != NULL ? qd_cross_validate (trial, most, FALSE, job, error) : NULL;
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
  g_autoptr (QdCrossValidation) of_all = NULL, of_nearest = NULL;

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
      if ((of_all = qd_cross_validate (global, G_MAXUINT, FALSE, job, error)) == NULL
          || (of_nearest = validate_nearest (global, model, G_MAXUINT, job, error)) == NULL)
        return NULL;
      if (!(of_nearest->scores.mae < MAX_ERROR_SHARE * of_all->scores.mae))
        return g_steal_pointer (&global);
    }
  near = qd_neighbourhood_choose_local (index->samples, params);
  return qd_kriging_predictor_new (index, model, trend, &near, job, error);
}

/* A slope also makes the values change less in one direction, so cross-validation decides. */
gboolean
qd_kriging_suggest_anisotropy (const QdKrigingPredictor *predictor,
                               const QdVariogramFit *fit,
                               QdJob *job,
                               GError **error)
{
  static const double ratios[] = { 0.5, 0.25, 0.1 };
  const QdSamples *samples = predictor->samples;
  const double angle = fmod (5 * round (samples->continuity_azimuth / 5), 180);
  g_autoptr (QdCrossValidation) plain = NULL;
  QdBinParams bins;
  QdVariogram along;
  QdVariogramModel model;
  double best = INFINITY, best_ratio = 1;

  if (!fit->is_automatic || isnan (angle) || samples->n > MAX_ANISOTROPY_SAMPLES
      || !isnan (fit->empirical->params.direction) || fit->empirical->is_close_up)
    return TRUE;

  bins = fit->empirical->params;
  bins.direction = angle;
  bins.allows_close_up = FALSE;
  if (!qd_variogram_compute (&along, samples, &bins, job, error)
      || (plain = validate_nearest (predictor, &fit->model, PROBED_SAMPLES, job, error)) == NULL)
    return FALSE;

  model = qd_variogram_fit_freely (&along);
  for (guint i = 0; i < G_N_ELEMENTS (ratios) && model.structures[0].psill > 0; i++)
    {
      g_autoptr (QdCrossValidation) trial = NULL;

      model.structures[0].anisotropy = (QdAnisotropy){ angle, ratios[i], 0, 0, 1 };
      if ((trial = validate_nearest (predictor, &model, PROBED_SAMPLES, job, error)) == NULL)
        return FALSE;
      best_ratio = trial->scores.rmse < best ? ratios[i] : best_ratio;
      best = fmin (best, trial->scores.rmse);
    }
  if (best < MAX_ERROR_SHARE * plain->scores.rmse)
    qd_job_warn (
        job,
        _ ("The values change less along azimuth %.0f° than across it. An anisotropy with that angle and a ratio of %g would cut the leave-one-out error from %s to %s."),
        angle, best_ratio, qd_label_number (plain->scores.rmse, 3).text,
        qd_label_number (best, 3).text);
  return TRUE;
}
