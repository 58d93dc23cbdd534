#include "qd-point-validation.h"

/* A measurement beyond those that were ranked has the score of the last. */
static double
transform_observed (const QdTransform *transform, double observed)
{
  const double value = qd_transform_forward (transform, observed);

  return transform->kind == QD_TRANSFORM_NORMAL_SCORES
             ? CLAMP (value, transform->scores[0], transform->scores[transform->n_scores - 1])
             : value;
}

QdCrossValidation *
qd_point_validation_new (const QdKrigingSurface *surface, QdJob *job)
{
  const QdSitePoints *points = surface->targets->points;
  g_autoptr (QdCrossValidation) self = NULL;
  guint n = 0;

  if (points == NULL || points->observed == NULL || surface->simulated != NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (QdCrossValidation);
  self->predictor = g_atomic_rc_box_acquire (surface->predictor);
  self->observed = self->listed = g_new0 (QdKrigingSample, points->n);
  if ((self->points = qd_memory_new (points->n * sizeof *self->points, NULL, NULL)) == NULL)
    return NULL;

  for (guint i = 0; i < points->n; i++)
    {
      self->listed[i].value =
          transform_observed (&surface->samples->transform, points->observed[i]);
      if (isfinite (self->listed[i].value + surface->prediction[i]))
        self->points[n++] = (QdValidationPoint){ i, surface->prediction[i], surface->variance[i] };
    }
  if (n == 0)
    return NULL;
  self->scores = qd_validation_score (self, n, qd_job_get_threads (job));
  return g_steal_pointer (&self);
}
