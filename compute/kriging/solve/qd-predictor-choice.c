#include "qd-predictor-choice.h"

#include "qd-cross-validation.h"

/* One predictor is clearly better than another if it cuts the error to this share. */
#define MAX_ERROR_SHARE 0.85
#define MIN_COMPARED_SAMPLES 50
#define PROBED_SAMPLES 500

/* Cross-validates the model of @other from the nearest samples. */
static QdCrossValidation *
validate_nearest (const QdKrigingPredictor *other, QdJob *job, GError **error)
{
  g_autoptr (QdKrigingPredictor) trial =
      qd_kriging_predictor_new (other->index, &other->model, &other->trend,
                                &(QdNeighbourhood){ QD_KRIGING_FEW, .radius = NAN }, job, error);

  return trial != NULL ? qd_cross_validate (trial, G_MAXUINT, FALSE, job, error) : NULL;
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
          || (of_nearest = validate_nearest (global, job, error)) == NULL)
        return NULL;
      if (!(of_nearest->scores.mae < MAX_ERROR_SHARE * of_all->scores.mae))
        return g_steal_pointer (&global);
    }
  near = qd_neighbourhood_choose_local (index->samples, params);
  return qd_kriging_predictor_new (index, model, trend, &near, job, error);
}
