#include "qd-kriging-predictor.h"

#include "qd-cholesky.h"
#include "qd-global-system.h"
#include "qd-kriging-rules.h"
#include "qd-matern.h"

#define ANTIPODE_KM 20000

/* As a share of the sill. So small a defect in a model's validity does no harm. */
#define TOLERANCE 1e-9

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

/* The defect comes from the correlation that is left at the antipode. A global system was checked
 * when it was factored. */
gboolean
qd_kriging_may_be_invalid (const QdKrigingPredictor *predictor)
{
  const QdVariogramModel *model = &predictor->model;

  return !predictor->neighbourhood.is_global && predictor->samples->lonlat
         && (model->structures[0].shape == QD_SHAPE_GAUSSIAN || model->kappa > 0.5)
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
  const QdCovariance model = qd_covariance (&problem->plan, problem->curve);
  g_autofree double *matrix = g_new (double, (gsize) problem->plan.nmax * problem->plan.nmax);
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, left_out, &set);
  for (gsize i = 0; i < set.count; i++)
    {
      for (gsize j = 0; j < i; j++)
        matrix[i * set.count + j] =
            qd_kriging_correlation (&model, qd_place_of (problem->samples[set.samples[i]]),
                                    qd_place_of (problem->samples[set.samples[j]]));
      /* A valid model needs none of its nugget, so half of it is kept as a margin for the
       * neighbourhoods that are not tried. */
      matrix[i * set.count + i] = (1 + problem->plan.correlated) / 2 + TOLERANCE;
    }
  if (qd_cholesky_invert (matrix, set.count, 0, job, NULL))
    return TRUE;
  return !qd_job_check_cancelled (job, error)
         && qd_fail (
             error, QD_ERROR_INPUT,
             _ ("On the globe, a smooth model with so long a range has no solution for these samples. Give it a larger nugget or a shorter range, or use the spherical or exponential model."));
}
