#include "qd-kriging-hints.h"

#include "qd-hints.h"
#include "qd-kriging-curve.h"
#include "qd-kriging-cut.h"

static const char *const optional_columns[] = { "z", "error-column", "drift-column",
                                                "second-drift-column" };

static void
hint_settings (QdModel *model)
{
  const QdKrigingSettings *settings = qd_model_get_params (model);
  const QdKrigingParams *params = &settings->params;
  gboolean uses_all;

  g_object_get (model, "use-all", &uses_all, NULL);
  qd_model_set_applies (model, "nmax", !uses_all);
  qd_model_set_applies (model, "show", !settings->simulates);
  qd_model_set_applies (model, "simulated", settings->simulates);
  qd_model_set_applies (model, "threshold",
                        params->figure.show == QD_KRIGING_SHOW_EXCEEDANCE || settings->simulates
                            || !isnan (params->figure.units.threshold)
                            || qd_kriging_shows_blocks (settings));
  qd_model_set_applies (model, "quantiles",
                        params->figure.show == QD_KRIGING_SHOW_QUANTILE
                            || params->figure.units.quantiles.n > 0);
  qd_model_set_applies (model, "indicator", settings->transform == QD_TRANSFORM_INDICATOR);
  qd_model_set_applies (model, "decluster", params->samples.normal_scores);
  qd_model_set_applies (model, "drift-column",
                        params->samples.drift != NULL || params->samples.z != NULL);
  qd_model_set_applies (model, "second-drift-raster", params->samples.drift != NULL);
  qd_model_set_applies (model, "second-drift-column", settings->drift_rasters[1] != NULL);
  qd_model_set_applies (model, "block-points", params->surface.block.n > 0);
  qd_model_set_applies (model, "mask-layer", params->site.mask_layer != NULL);
  qd_model_set_applies (model, "at-layer", params->site.at_layer != NULL);
  qd_model_set_applies (model, "split", params->figure.show == QD_KRIGING_SHOW_DEVICES);
  qd_kriging_hint_curve_settings (model);
  qd_model_set_applies (model, "mean", params->trend.kind == QD_KRIGING_SIMPLE);
  qd_model_set_applies (model, "log-offset", params->samples.log);
  qd_model_set_applies (model, "back-transform", params->samples.log && !settings->simulates);
  qd_model_set_applies (model, "estimate",
                        params->samples.log && params->figure.units.back_transform);
  g_object_notify (G_OBJECT (model), "use-all");
}

static void
hint_table (QdModel *model, const QdKrigingSource *source)
{
  static const char *const roles[QD_N_ROLES] = { "x", "y", "value" };
  const QdSamples *samples = source->samples;

  qd_model_set_applies (model, "layer",
                        source->layers != NULL && g_strv_length (source->layers) > 1);
  if (source->layers != NULL)
    {
      qd_model_set_options (model, "layer", (const char *const *) source->layers, NULL);
      qd_model_set_automatic (model, "layer", source->layers[source->layer], NULL);
    }
  for (guint i = 0; i < G_N_ELEMENTS (optional_columns); i++)
    qd_model_set_options (model, optional_columns[i], (const char *const *) source->column_names,
                          NULL);

  for (QdColumnRole role = 0; role < QD_N_ROLES; role++)
    {
      qd_model_set_options (model, roles[role], (const char *const *) source->column_names, NULL);
      qd_model_set_automatic (model, roles[role],
                              samples != NULL ? source->column_names[samples->columns[role]] : NULL,
                              NULL);
    }
  qd_model_set_automatic (model, "coordinates",
                          samples == NULL   ? QD_PARAM_UNSET
                          : samples->lonlat ? QD_KRIGING_LONLAT
                                            : QD_KRIGING_PLANAR,
                          NULL);
}

static void
hint_samples (QdModel *model, const QdSamples *samples)
{
  const QdSampleRecord *record = &samples->record;
  const char *crs = samples->crs != NULL ? samples->crs->name : NULL;

  qd_model_set_applies (model, "non-detects", record->non_detects > 0);
  qd_model_set_applies (model, "detection-limit", record->non_detects > 0);
  qd_model_set_applies (model, "repeats", record->duplicates_merged > 0);
  qd_model_set_automatic (model, "repeats", QD_REPEATS_MEAN, "mean", samples->mean, "crs",
                          record->converted_from != NULL ? record->converted_from->name : crs,
                          NULL);
  qd_model_set_range (model, "threshold", qd_transform_back (&samples->transform, samples->low),
                      qd_transform_back (&samples->transform, samples->high));
}

static void
hint_figure (QdModel *model, const QdKrigingFigure *figure)
{
  const QdKrigingPlan *plan = &figure->surface->predictor->problem.plan;
  const QdKrigingFigureParams *params =
      &((const QdKrigingParams *) qd_model_get_params (model))->figure;
  const char *length_unit = qd_kriging_find_length_unit (figure->surface->samples, params);

  qd_model_set_automatic (model, "kind", figure->surface->predictor->trend.kind, "size",
                          &figure->surface->grid.size, "nmax", (int) plan->nmax, "per-quadrant",
                          plan->per_quadrant > 0 ? (int) plan->per_quadrant : QD_PARAM_UNSET,
                          "threshold", figure->units.threshold, "interval",
                          figure->contours != NULL ? figure->contours->levels.step : NAN,
                          "colour-map", (int) figure->bar.map, NULL);
  qd_model_set_applies (model, "length-unit",
                        params->length_unit != QD_PARAM_UNSET || length_unit == NULL);
  qd_model_set_applies (model, "no-scale-bar", length_unit != NULL);
  qd_model_set_applies (model, "no-coast", figure->has_coast || params->no_coast);
}

static void
on_scene (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdKrigingFigure *figure = qd_kriging_get_figure (qd_model_get_scene (model));

  if (scene->is_new_file || scene->is_reloaded)
    hint_table (model, scene->source);
  hint_settings (model);
  if (figure == NULL)
    return;

  hint_samples (model, figure->surface->samples);
  qd_kriging_hint_curve (model);
  hint_figure (model, figure);
}

/* A draft has the true fit, so the other sliders follow the one that is dragged. */
static void
on_painted (QdModel *model)
{
  if (qd_kriging_get_figure (qd_model_get_shown (model)) != NULL)
    qd_kriging_hint_curve (model);
}

void
qd_kriging_hints_attach (QdModel *model)
{
  qd_model_set_range (model, "kappa", 0.1, 5);
  qd_model_set_range (model, "nmax", 1, QD_KRIGING_MAX_NEIGHBOURS);
  qd_model_set_optional (model, "length-unit");
  for (guint i = 0; i < G_N_ELEMENTS (optional_columns); i++)
    qd_model_set_optional (model, optional_columns[i]);
  hint_settings (model);
  g_signal_connect (model, "notify::settings", G_CALLBACK (hint_settings), NULL);
  g_signal_connect (model, "notify::painted", G_CALLBACK (on_painted), NULL);
  g_signal_connect (model, "notify::scene", G_CALLBACK (on_scene), NULL);
}
