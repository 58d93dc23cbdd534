#include "qd-kriging-analysis.h"

#include "qd-kriging-advice.h"

/* So that cross-validation keeps up with a slider. */
#define MAX_VALIDATED 2000

void
qd_kriging_analysis_free (gpointer data)
{
  g_autofree QdKrigingAnalysis *analysis = data;

  g_clear_pointer (&analysis->validation, qd_cross_validation_unref);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingAnalysis, qd_kriging_analysis_free)

gpointer
qd_kriging_analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  const QdKrigingInput *input = scene->input;
  const QdKrigingParams *params = scene->params;
  const QdKrigingAnalysis *known = last != NULL && last->input == input ? last->analysis : NULL;
  g_autoptr (QdKrigingAnalysis) self = g_new0 (QdKrigingAnalysis, 1);

  if (input->predictor == NULL)
    return g_steal_pointer (&self);

  if (params->cross_validate)
    {
      self->validation =
          known != NULL && known->validation != NULL
              ? g_atomic_rc_box_acquire (known->validation)
              : qd_cross_validate (input->predictor, MAX_VALIDATED, TRUE, job, error);
      if (self->validation == NULL)
        return NULL;
    }
  qd_kriging_advise (((const QdKrigingResult *) scene->result)->surface, &params->figure.units,
                     job);
  return g_steal_pointer (&self);
}
