#include "qd-kriging-curve.h"

#include "qd-hints.h"

static const QdVariogramModelParams *
get_given (QdModel *model)
{
  return &((const QdKrigingParams *) qd_model_get_params (model))->model;
}

const QdVariogramFit *
qd_kriging_model_get_fit (QdModel *model)
{
  const QdScene *scene = qd_model_get_shown (model);

  return scene != NULL ? ((const QdKrigingResult *) scene->result)->fit : NULL;
}

static gboolean
holds_numbers (const QdVariogramModelParams *given)
{
  return !isnan (given->nugget) || !isnan (given->psill) || !isnan (given->range);
}

static QdStructure
round_structure (QdStructure structure)
{
  structure.psill = qd_round_dragged (structure.psill);
  structure.range = qd_round_dragged (structure.range);
  structure.anisotropy.ratio = qd_round_dragged (structure.anisotropy.ratio);
  structure.anisotropy.vertical_ratio = qd_round_dragged (structure.anisotropy.vertical_ratio);
  return structure;
}

/* A list of one structure is the same as the settings of the sliders, which a longer one replaces.
 * Returns whether the model is nested. */
static gboolean
adjust_structures (QdVariogramModelParams *given)
{
  QdStructure only = { .psill = NAN, .range = NAN, .anisotropy = QD_ISOTROPY };
  guint n_anisotropy;

  if (given->structures == NULL)
    return FALSE;

  given->shape = QD_PARAM_UNSET;
  if (g_strv_length (given->structures) == 1
      && qd_structure_parse (&only, &n_anisotropy, *given->structures, NULL))
    {
      g_clear_pointer (&given->structures, g_strfreev);
      given->shape = only.shape;
    }
  given->psill = only.psill;
  given->range = only.range;
  given->anisotropy = qd_anisotropy_to_numbers (&only.anisotropy);
  return given->structures != NULL;
}

static gboolean
takes_kappa (const QdVariogramModelParams *given)
{
  QdVariogramModelParams rest = *given;
  QdVariogramModel model;

  rest.kappa = NAN;
  qd_variogram_model_read (&model, &rest, TRUE, NULL);
  return qd_variogram_model_has_shape (&model, QD_SHAPE_MATERN);
}

/* A fitted anisotropy is pinned by whatever would otherwise lose it: on a map any other setting,
 * and in three dimensions the range. It goes again with the shape, or with the samples. */
static void
adjust_anisotropy (QdModel *model, QdKrigingParams *wanted, const QdVariogramFit *fit)
{
  const QdParamSpec *spec = qd_model_find_param (model, "anisotropy");
  const QdKrigingParams *before = qd_model_get_params (model),
                        *fitted = qd_model_get_hint (model, spec->name)->automatic;
  const QdVariogramModelParams *given = &wanted->model;
  const gboolean is_reloaded =
      qd_params_differ (qd_model_get_workload (model)->params, before, wanted, QD_PARAM_RELOADS);

  if (fitted == NULL || !qd_param_equal (spec, before, wanted))
    return;

  if (qd_param_equal (spec, fitted, wanted) && !holds_numbers (given)
      && (is_reloaded || given->shape == QD_PARAM_UNSET))
    qd_param_reset (spec, wanted);
  else if (given->anisotropy.n == 0 && !is_reloaded
           && (fit->samples->is_3d
                   ? isnan (before->model.range) && !isnan (given->range)
                   : qd_variogram_model_is_open (&before->model) && given->shape != QD_PARAM_UNSET))
    qd_param_copy (spec, wanted, fitted);
}

/* A number that was set by hand belongs to one shape of curve. So it pins the shape, and becomes
 * automatic again with that. */
void
qd_kriging_adjust_curve (QdModel *model, QdKrigingParams *wanted)
{
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  QdVariogramModelParams *given = &wanted->model;

  if (!adjust_structures (given))
    {
      if (get_given (model)->shape != QD_PARAM_UNSET && given->shape == QD_PARAM_UNSET)
        given->nugget = given->psill = given->range = NAN;
      if (given->shape == QD_PARAM_UNSET && fit != NULL && holds_numbers (given))
        {
          given->shape = fit->model.structures->shape;
          given->kappa = fit->model.kappa;
        }
      if (fit != NULL)
        adjust_anisotropy (model, wanted, fit);
    }
  if (!takes_kappa (given))
    given->kappa = NAN;
}

QdVariogramModel
qd_kriging_model_get_curve (QdModel *model)
{
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  QdVariogramModel curve;

  return qd_variogram_model_is_given (get_given (model))
                 && qd_variogram_model_read (&curve, get_given (model), fit->samples->is_3d, NULL)
             ? curve
             : fit->model;
}

void
qd_kriging_model_set_curve (QdModel *model, const QdVariogramModel *curve)
{
  QdKrigingParams *params = qd_model_dup_params (model);

  params->model.kappa = curve->kappa;
  params->model.nugget = qd_round_dragged (curve->nugget);
  g_strfreev (params->model.structures);
  params->model.structures = g_new0 (char *, curve->n_structures + 1);
  for (guint i = 0; i < curve->n_structures; i++)
    {
      const QdStructure rounded = round_structure (curve->structures[i]);

      params->model.structures[i] = qd_structure_format (&rounded);
    }
  qd_model_take_params (model, params);
}

/* The new one is left to the fit. The first keeps its shape, and whatever was set by hand. */
void
qd_kriging_model_add_structure (QdModel *model)
{
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  QdKrigingParams *params = qd_model_dup_params (model);
  QdVariogramModelParams *given = &params->model;
  QdStructure first = fit->model.structures[0];
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  g_autofree char *text = NULL;

  first.psill = given->psill;
  first.range = given->range;
  if (fit->samples->is_3d && given->anisotropy.n == 0)
    first.anisotropy = QD_ISOTROPY;
  text = qd_structure_format (&first);

  g_strv_builder_addv (list, given->structures != NULL ? (const char **) given->structures
                                                       : (const char *[]){ text, NULL });
  g_strv_builder_add (list, first.shape == QD_SHAPE_SPHERICAL ? "exp" : "sph");
  g_strfreev (given->structures);
  given->structures = g_strv_builder_end (list);
  given->kappa = fit->model.kappa;
  qd_model_take_params (model, params);
}

void
qd_kriging_model_set_structure (QdModel *model, guint index, const char *text)
{
  GStrv old = get_given (model)->structures;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) list = NULL;

  for (guint i = 0; old != NULL && old[i] != NULL; i++)
    if (i != index || text != NULL)
      g_strv_builder_add (builder, i == index ? text : old[i]);
  list = g_strv_builder_end (builder);
  g_object_set (model, "structure", *list != NULL ? list : NULL, NULL);
}

void
qd_kriging_hint_curve_settings (QdModel *model)
{
  const QdVariogramModelParams *given = get_given (model);

  qd_model_set_applies (model, "model", given->structures == NULL);
  qd_model_set_applies (model, "psill", given->structures == NULL);
  qd_model_set_applies (model, "range", given->structures == NULL);
  qd_model_set_applies (model, "kappa", takes_kappa (given));
}

static void
hint_anisotropy (QdModel *model, const QdStructure *fitted)
{
  const QdStructure rounded = round_structure (*fitted);
  QdKrigingParams *params = qd_model_dup_params (model);

  params->model.anisotropy = qd_anisotropy_to_numbers (&rounded.anisotropy);
  qd_model_copy_automatic (model, "anisotropy", params);
  qd_params_free (qd_model_get_workload (model)->params, params);
}

/* Each slider has room round its value. While any is set by hand, only new samples change that. */
void
qd_kriging_hint_curve (QdModel *model)
{
  const QdScene *scene = qd_model_get_shown (model);
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  const QdVariogramModelParams *given = &((const QdKrigingParams *) scene->params)->model;
  const QdVariogramModel *curve = &fit->model;
  const QdStructure *first = curve->structures;
  const double highest =
                   fit->empirical->highest > 0 ? fit->empirical->highest : fit->samples->variance,
               cutoff = fit->empirical->cutoff;

  if (!holds_numbers (given) || scene->is_new_file || scene->is_reloaded)
    {
      qd_model_set_range (model, "nugget", 0, MAX (highest, curve->nugget));
      qd_model_set_range (model, "psill", highest / 100, 2 * MAX (highest, first->psill));
      qd_model_set_range (model, "range", cutoff / 200, MAX (cutoff, 2 * first->range));
    }
  if (given->anisotropy.n == 0)
    hint_anisotropy (model, first);
  qd_model_set_applies (model, "dip", fit->samples->is_3d);
  qd_model_set_automatic (
      model, "model", given->shape == QD_PARAM_UNSET ? (int) first->shape : QD_PARAM_UNSET,
      "nugget", curve->nugget, "psill", first->psill, "range", first->range, "kappa", curve->kappa,
      "cutoff", cutoff, "width", fit->empirical->width, NULL);
}
