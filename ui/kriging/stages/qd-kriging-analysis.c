#include "qd-kriging-analysis.h"

#include "qd-kriging-advice.h"
#include "qd-kriging-view-grid.h"
#include "qd-param-value.h"
#include "qd-point-validation.h"

/* So that cross-validation keeps up with a slider. The table of samples has every error. */
#define MAX_VALIDATED 2000

/* What the assessment of a site depends on, beside the model. */
#define SITE_SETTINGS                                                                              \
  "grid-extent size cell-size cell-height hull block block-points back-transform estimate floor realisations seed"

void
qd_kriging_analysis_free (gpointer data)
{
  g_autofree QdKrigingAnalysis *analysis = data;

  g_clear_pointer (&analysis->validation, qd_cross_validation_unref);
  g_clear_pointer (&analysis->variogram_map, g_atomic_rc_box_release);
  g_clear_pointer (&analysis->site, qd_kriging_result_unref);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingAnalysis, qd_kriging_analysis_free)

QdKrigingResult *
qd_kriging_cover_site (const QdScene *scene, QdJob *job, GError **error)
{
  const QdKrigingSource *source = scene->source;
  const QdKrigingResult *shown = scene->result;
  QdKrigingSettings whole = *(const QdKrigingSettings *) scene->params;
  QdKrigingResult *result;
  QdKrigingGrid grid;

  if (qd_extent_is_set (&whole.params.grid.extent))
    {
      whole.params.grid.extent = QD_EXTENT_UNSET;
      return qd_kriging_choose_view_grid (&grid, source, &whole, error)
                 ? qd_kriging_input_predict (scene->input, &grid, &whole.params, job, error)
                 : NULL;
    }

  result = g_atomic_rc_box_new0 (QdKrigingResult);
  result->fit = g_atomic_rc_box_acquire (shown->fit);
  result->surface = g_atomic_rc_box_acquire (shown->surface);
  result->simulator = shown->simulator != NULL ? g_atomic_rc_box_acquire (shown->simulator) : NULL;
  return result;
}

static QdKrigingResult *
assess_site (const QdScene *scene, QdJob *job, GError **error)
{
  const QdSite *site = ((const QdKrigingSource *) scene->source)->site;
  const QdKrigingParams *params = scene->params;
  const QdKrigingUnits units = qd_kriging_surface_get_units (
      ((const QdKrigingResult *) scene->result)->surface, &params->figure.units, TRUE);
  g_autoptr (QdKrigingResult) result = site->boundary != NULL
                                           ? qd_kriging_cover_site (scene, job, error)
                                           : g_atomic_rc_box_new0 (QdKrigingResult);
  g_autoptr (QdKrigingResult) at_points = NULL;

  if (result == NULL
      || (site->boundary != NULL
          && !qd_site_mean_compute (&result->site_mean, result->surface, &units, job, error))
      || (site->points != NULL
          && (at_points = qd_kriging_input_predict (scene->input, NULL, params, job, error))
                 == NULL))
    return NULL;
  if (at_points != NULL)
    result->point_validation = qd_point_validation_new (at_points->surface, job);
  return g_steal_pointer (&result);
}

/* It has the bins of the plot, and outlasts a change of the model. */
static QdVariogramMap *
map_variogram (const QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  const QdKrigingInput *input = scene->input;
  const QdVariogram *plotted = &input->variogram.main;
  const QdKrigingAnalysis *known =
      last != NULL && last->source == scene->source ? last->analysis : NULL;
  QdBinParams bins = plotted->params;

  if (known != NULL && known->variogram_map != NULL && known->variogram_map->width == plotted->width
      && !qd_named_params_differ (scene->workload->params, "cutoff kind", scene->params,
                                  last->params))
    return g_atomic_rc_box_acquire (known->variogram_map);

  bins.cutoff = plotted->cutoff;
  bins.width = plotted->width;
  return qd_variogram_map_new (input->source->samples, &bins, job, error);
}

gpointer
qd_kriging_analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  const QdKrigingInput *input = scene->input;
  const QdKrigingParams *params = scene->params;
  const QdParamTable *table = scene->workload->params;
  const QdKrigingAnalysis *known = last != NULL && last->input == input ? last->analysis : NULL;
  g_autoptr (QdKrigingAnalysis) self = g_new0 (QdKrigingAnalysis, 1);

  if (input->predictor == NULL)
    return g_steal_pointer (&self);

  if (params->is_map && (self->variogram_map = map_variogram (scene, last, job, error)) == NULL)
    return NULL;
  if (params->cross_validate)
    {
      const gboolean is_known =
          known != NULL && known->validation != NULL
          && !qd_named_params_differ (table, "lists-samples", params, last->params);

      self->validation =
          is_known
              ? g_atomic_rc_box_acquire (known->validation)
              : qd_cross_validate (
                  input->predictor,
                  ((const QdKrigingSettings *) params)->lists_samples ? G_MAXUINT : MAX_VALIDATED,
                  TRUE, job, error);
      if (self->validation == NULL)
        return NULL;
    }
  if (input->source->site->boundary != NULL || input->source->site->points != NULL)
    {
      self->site =
          known != NULL && !qd_named_params_differ (table, SITE_SETTINGS, params, last->params)
              ? g_atomic_rc_box_acquire (known->site)
              : assess_site (scene, job, error);
      if (self->site == NULL)
        return NULL;
    }
  if (((const QdKrigingResult *) scene->result)->simulator == NULL)
    qd_kriging_advise (((const QdKrigingResult *) scene->result)->surface, &params->figure.units,
                       job);
  return g_steal_pointer (&self);
}
