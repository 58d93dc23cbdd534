#include "qd-kriging-predictor.h"

#include "qd-global-system.h"
#include "qd-matern.h"

QdKrigingPredictor *
qd_kriging_predictor_new (QdSampleIndex *index,
                          const QdVariogramModel *model,
                          const QdTrendParams *trend,
                          const QdNeighbourhood *near,
                          QdJob *job,
                          GError **error)
{
  static const guint drift_terms[] = {
    [QD_KRIGING_ORDINARY] = 1, [QD_KRIGING_SIMPLE] = 0, [QD_KRIGING_UNIVERSAL] = 3
  };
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
                                *trend,
                                *near,
                                qd_sample_index_get_search (index, nmax, near->per_quadrant),
                                .stamp = qd_stamp_new () };
  plan->mean = isnan (trend->mean) ? samples->mean : trend->mean;
  plan->n_drift = drift_terms[trend->kind];
  plan->max_key = isnan (near->radius) ? INFINITY : near->radius * near->radius;
  plan->nmin = MAX (near->nmin, 1);
  qd_variogram_model_apply (model, &samples->bulk, plan);
  if (plan->shape == QD_SHAPE_TABULATED)
    {
      self->curve = qd_matern_tabulate (model->kappa);
      self->problem.curve = g_bytes_get_data (self->curve, NULL);
    }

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
  g_bytes_unref (self->curve);
  g_free (self->panels);
}

void
qd_kriging_predictor_unref (QdKrigingPredictor *predictor)
{
  g_atomic_rc_box_release_full (predictor, clear_predictor);
}
