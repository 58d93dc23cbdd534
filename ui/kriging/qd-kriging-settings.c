#include "qd-kriging-settings.h"

/* Cells times samples squared: a few seconds of one core. */
#define GLOBAL_BUDGET 1e11
#define MIN_GLOBAL_SCALE 0.1

const QdKrigingFigure *
qd_kriging_get_figure (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdKrigingFigure *figure = scene != NULL ? scene->presentation : NULL;

  return figure != NULL && figure->image != NULL ? figure : NULL;
}

static gboolean
reads_differently (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);

  for (guint i = 0; i < qd_kriging_params.n_specs && scene != NULL; i++)
    if (qd_kriging_params.specs[i].flags & QD_PARAM_RELOADS)
      {
        g_autofree char *shown = qd_param_format (&qd_kriging_params.specs[i], scene->params);
        g_autofree char *wanted =
            qd_param_format (&qd_kriging_params.specs[i], qd_model_get_params (model));

        if (g_strcmp0 (shown, wanted) != 0)
          return TRUE;
      }
  return FALSE;
}

static void
release (QdModel *model, const char *const *names)
{
  for (; *names != NULL; names++)
    qd_model_set_param (model, *names, NULL, NULL);
}

gboolean
qd_kriging_holds_numbers (const QdKrigingParams *params)
{
  return !isnan (params->nugget) || !isnan (params->psill) || !isnan (params->range);
}

static void
pin_shape (QdModel *model, const QdVariogramModel *fitted)
{
  qd_model_set_param (model, "model", qd_kriging_shapes[fitted->shape].name, NULL);
  if (fitted->shape == QD_SHAPE_MATERN)
    qd_model_set_number (model, "kappa", fitted->kappa);
}

/* A number set by hand belongs to one shape of curve and to one column of values, so it pins the
 * shape, and is let go with either. */
void
qd_kriging_reconcile (QdModel *model, QdKrigingHistory *history)
{
  const QdKrigingParams *params = qd_model_get_params (model);
  const QdKrigingHistory before = *history;

  *history = (QdKrigingHistory){ params->model != QD_PARAM_UNSET, params->log };
  if (reads_differently (model))
    release (model, (const char *[]){ "nugget", "psill", "range", "cutoff", "maxdist", "mean",
                                      "extent", "cell-size", "threshold", "interval", "limits",
                                      "floor", "weights-at", NULL });
  if (before.had_shape && params->model == QD_PARAM_UNSET)
    release (model, (const char *[]){ "nugget", "psill", "range", NULL });
  if (before.had_log != params->log)
    qd_model_set_param (model, "back-transform", params->log ? "true" : NULL, NULL);

  if (params->model == QD_PARAM_UNSET && qd_kriging_get_figure (model) != NULL
      && qd_kriging_holds_numbers (params))
    pin_shape (model, &qd_kriging_get_figure (model)->result->model);
  if (params->model != QD_SHAPE_MATERN)
    qd_model_set_param (model, "kappa", NULL, NULL);
  if (params->kind != QD_KRIGING_SIMPLE)
    qd_model_set_param (model, "mean", NULL, NULL);
}

QdVariogramModel
qd_kriging_get_curve (QdModel *model)
{
  const QdKrigingParams *params = qd_model_get_params (model);

  if (params->model == QD_PARAM_UNSET || !qd_variogram_model_is_given (params))
    return qd_kriging_get_figure (model)->result->model;
  return (QdVariogramModel){ params->model, params->nugget, params->psill,
                             params->range, params->kappa,  NAN };
}

static void
set_rounded (QdModel *model, const char *name, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_model_set_param (model, name, g_ascii_formatd (text, sizeof text, "%.4g", value), NULL);
}

void
qd_kriging_set_curve (QdModel *model, const QdVariogramModel *curve)
{
  pin_shape (model, curve);
  set_rounded (model, "nugget", curve->nugget);
  set_rounded (model, "psill", curve->psill);
  set_rounded (model, "range", curve->range);
}

/* Whether the samples that are shown are few enough to be all used unasked. */
static gboolean
is_small_set (QdModel *model)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (model);
  QdKrigingParams params = *(const QdKrigingParams *) qd_model_get_params (model);

  params.nmax = QD_PARAM_UNSET;
  return figure != NULL && !figure->result->falls_back
         && qd_kriging_choose_neighbourhood (figure->result->samples, &params).nmax == 0;
}

gboolean
qd_kriging_uses_all (QdModel *model)
{
  const QdKrigingParams *params = qd_model_get_params (model);

  return params->nmax == QD_PARAM_UNSET ? is_small_set (model) : params->nmax == 0;
}

void
qd_kriging_set_global (QdModel *model, gboolean is_global)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (model);
  const QdSize size = figure != NULL ? figure->result->size : (QdSize){ 0 };
  const double scale =
      figure != NULL ? sqrt (GLOBAL_BUDGET / size.width / size.height) / figure->result->samples->n
                     : 1;
  g_autofree char *coarser = NULL;

  if (is_global == qd_kriging_uses_all (model))
    return;

  qd_model_set_param (model, "per-quadrant", NULL, NULL);
  if (is_small_set (model))
    {
      qd_model_set_param (model, "nmax", is_global ? NULL : G_STRINGIFY (QD_KRIGING_FEW), NULL);
      return;
    }

  if (is_global && scale < 1)
    coarser = g_strdup_printf ("%.0fx%.0f", ceil (size.width * MAX (scale, MIN_GLOBAL_SCALE)),
                               ceil (size.height * MAX (scale, MIN_GLOBAL_SCALE)));
  qd_model_set_param (model, "nmax", is_global ? "0" : NULL, NULL);
  if (!is_global || coarser != NULL)
    qd_model_set_param (model, "size", coarser, NULL);
}

void
qd_kriging_pick_cell (QdModel *model, double x, double y)
{
  const QdKrigingResult *result = qd_kriging_get_figure (model)->result;
  g_autoptr (GString) place = g_string_new (NULL);
  int column, row;

  if (!qd_kriging_result_find_cell (result, x, y, &column, &row))
    return;

  qd_text_append_double (place, result->problem.columns[column].position);
  g_string_append_c (place, ',');
  qd_text_append_double (place, result->problem.rows[row].position);
  qd_model_set_param (model, "weights-at", place->str, NULL);
}
