#include "qd-variogram-result.h"

#include "qd-variogram-axes.h"
#include "qd-variogram-samples.h"

static gboolean
make_map (QdVariogramResult *self,
          const QdBinParams *bins,
          const QdVariogramModelParams *model,
          QdJob *job,
          GError **error)
{
  if (!isnan (bins->direction) || !isnan (bins->dip) || !qd_variogram_model_is_open (model)
      || !isnan (model->error_variance))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A variogram map shows all directions, and has no model."));

  qd_variogram_warn_of_selection (self->samples, job);
  return (self->map = qd_variogram_map_new (self->samples, bins, job, error)) != NULL;
}

static gboolean
fit_bins (QdVariogramResult *self,
          QdBinParams bins,
          const QdVariogramModelParams *model,
          QdJob *job,
          GError **error)
{
  QdVariogramAxes axes;

  bins.has_short_axis = TRUE;
  if (!qd_variogram_axes_compute (&axes, self->samples, &bins, job, error)
      || (self->fit = qd_variogram_fit_new (self->samples, &axes, model, job, error)) == NULL)
    return FALSE;

  if (self->fit->model.has_no_sill)
    qd_job_warn (job, "%s", qd_variogram_explain_no_sill ());
  self->variogram = axes.main;
  return axes.main.params.band == 0
         || qd_variogram_compute (&self->variogram, self->samples, &bins, job, error);
}

QdVariogramResult *
qd_variogram_result_new (QdSamples *samples,
                         const QdBinParams *bins,
                         const QdVariogramModelParams *model,
                         gboolean is_map,
                         QdJob *job,
                         GError **error)
{
  g_autoptr (QdVariogramResult) self = g_new0 (QdVariogramResult, 1);

  self->samples = g_atomic_rc_box_acquire (samples);
  return (is_map ? make_map (self, bins, model, job, error)
                 : fit_bins (self, *bins, model, job, error))
             ? g_steal_pointer (&self)
             : NULL;
}

void
qd_variogram_result_free (QdVariogramResult *result)
{
  qd_samples_unref (result->samples);
  g_clear_pointer (&result->fit, qd_variogram_fit_unref);
  g_clear_pointer (&result->map, g_atomic_rc_box_release);
  g_free (result);
}
