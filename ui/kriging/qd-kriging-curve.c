#include "qd-kriging-curve.h"

#include "qd-hints.h"

static gboolean
holds_numbers (const QdVariogramModelParams *given)
{
  return !isnan (given->nugget) || !isnan (given->psill) || !isnan (given->range);
}

/* A number that was set by hand belongs to one shape of curve. So it pins the shape, and becomes
 * automatic again with that. */
void
qd_kriging_adjust_curve (QdModel *model, QdKrigingParams *wanted)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (qd_model_get_scene (model));
  const QdKrigingParams *before = qd_model_get_params (model);
  QdVariogramModelParams *given = &wanted->model;

  if (before->model.shape != QD_PARAM_UNSET && given->shape == QD_PARAM_UNSET)
    given->nugget = given->psill = given->range = NAN;
  if (given->shape == QD_PARAM_UNSET && figure != NULL && holds_numbers (given))
    {
      given->shape = figure->surface->predictor->model.structures[0].shape;
      given->kappa = figure->surface->predictor->model.kappa;
    }
  if (given->shape != QD_SHAPE_MATERN)
    given->kappa = NAN;
}

QdVariogramModel
qd_kriging_model_get_curve (QdModel *model)
{
  const QdVariogramModelParams *given =
      &((const QdKrigingParams *) qd_model_get_params (model))->model;

  if (given->shape == QD_PARAM_UNSET || !qd_variogram_model_is_given (given))
    return qd_kriging_get_figure (qd_model_get_shown (model))->surface->predictor->model;
  return qd_variogram_model_make (given->shape, given->nugget, given->psill, given->range,
                                  given->kappa);
}

void
qd_kriging_model_set_curve (QdModel *model, const QdVariogramModel *curve)
{
  QdKrigingParams *params = qd_model_dup_params (model);

  params->model.shape = curve->structures[0].shape;
  params->model.kappa = curve->kappa;
  params->model.nugget = qd_round_dragged (curve->nugget);
  params->model.psill = qd_round_dragged (curve->structures[0].psill);
  params->model.range = qd_round_dragged (curve->structures[0].range);
  qd_model_take_params (model, params);
}

/* Each slider has room round its value. While any is set by hand, only new samples change that. */
void
qd_kriging_hint_curve (QdModel *model)
{
  const QdScene *scene = qd_model_get_shown (model);
  const QdVariogramFit *fit = ((const QdKrigingResult *) scene->result)->fit;
  const QdVariogramModelParams *given = &((const QdKrigingParams *) scene->params)->model;
  const QdVariogramModel *curve = &fit->model;
  const double highest =
                   fit->empirical->highest > 0 ? fit->empirical->highest : fit->samples->variance,
               cutoff = fit->empirical->cutoff;

  if (!holds_numbers (given) || scene->is_new_file || scene->is_reloaded)
    {
      qd_model_set_range (model, "nugget", 0, MAX (highest, curve->nugget));
      qd_model_set_range (model, "psill", highest / 100,
                          2 * MAX (highest, curve->structures[0].psill));
      qd_model_set_range (model, "range", cutoff / 200,
                          MAX (cutoff, 2 * curve->structures[0].range));
    }
  qd_model_set_automatic (
      model, "model",
      given->shape == QD_PARAM_UNSET ? (int) curve->structures[0].shape : QD_PARAM_UNSET, "nugget",
      curve->nugget, "psill", curve->structures[0].psill, "range", curve->structures[0].range,
      "kappa", curve->kappa, "cutoff", cutoff, NULL);
}
