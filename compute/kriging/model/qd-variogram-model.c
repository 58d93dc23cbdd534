#include "qd-variogram-model.h"

#include "qd-matern.h"
#include "qd-text.h"

QdVariogramModel
qd_variogram_model_make (QdKrigingShape shape,
                         double nugget,
                         double psill,
                         double range,
                         double kappa)
{
  return (QdVariogramModel){ nugget, kappa, 1, { { shape, psill, range, QD_ISOTROPY } } };
}

static gboolean
add_structure (QdVariogramModel *model,
               QdStructure structure,
               guint n_anisotropy,
               gboolean is_3d,
               GError **error)
{
  if (model->n_structures == QD_KRIGING_MAX_STRUCTURES)
    return qd_fail (error, QD_ERROR_USAGE, _ ("A model has at most %d structures."),
                    QD_KRIGING_MAX_STRUCTURES);
  if (n_anisotropy == 5 && !is_3d)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("An anisotropy of five numbers needs samples in three dimensions. On a map it is ANGLE,RATIO."));

  if (is_3d && n_anisotropy == 0 && isnan (structure.range))
    structure.anisotropy.vertical_ratio = NAN;
  model->structures[model->n_structures++] = structure;
  return TRUE;
}

static gboolean
add_structures (QdVariogramModel *model,
                const QdVariogramModelParams *params,
                gboolean is_3d,
                GError **error)
{
  const int usual = isnan (params->kappa) ? QD_SHAPE_SPHERICAL : QD_SHAPE_MATERN;
  guint n = params->anisotropy.n;
  QdStructure structure = { params->shape != QD_PARAM_UNSET ? params->shape : usual, params->psill,
                            params->range,
                            qd_anisotropy_from_numbers (params->anisotropy.values, n) };

  if (params->structures == NULL || *params->structures == NULL)
    return add_structure (model, structure, n, is_3d, error);
  if (params->shape != QD_PARAM_UNSET || !isnan (params->psill) || !isnan (params->range) || n > 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Each structure has its own shape, partial sill, range and anisotropy, so those cannot also be set for the whole model."));

  for (char **text = params->structures; *text != NULL; text++)
    if (!qd_structure_parse (&structure, &n, *text, error)
        || !add_structure (model, structure, n, is_3d, error))
      return FALSE;
  return TRUE;
}

gboolean
qd_variogram_model_read (QdVariogramModel *model,
                         const QdVariogramModelParams *params,
                         gboolean is_3d,
                         GError **error)
{
  *model = (QdVariogramModel){ params->nugget, params->kappa,
                               .error_variance = fmax (params->error_variance, 0), .sse = NAN };
  if (!add_structures (model, params, is_3d, error))
    return FALSE;
  if (!isnan (model->kappa) && !qd_variogram_model_has_shape (model, QD_SHAPE_MATERN))
    return qd_fail (error, QD_ERROR_USAGE, _ ("Only the Matérn model has a kappa."));
  return qd_variogram_model_get_sill (model) != 0
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The nugget and the partial sill cannot both be 0."));
}

/* Nothing is fitted for a model that is not valid. */
gboolean
qd_variogram_model_is_given (const QdVariogramModelParams *params)
{
  QdVariogramModel model;

  if (!qd_variogram_model_read (&model, params, TRUE, NULL))
    return TRUE;
  for (guint i = 0; i < model.n_structures; i++)
    if (isnan (model.structures[i].range))
      return FALSE;
  return !isnan (qd_variogram_model_get_sill (&model))
         && !(isnan (model.kappa) && qd_variogram_model_has_shape (&model, QD_SHAPE_MATERN));
}

gboolean
qd_variogram_model_is_open (const QdVariogramModelParams *params)
{
  return params->shape == QD_PARAM_UNSET && params->structures == NULL && params->anisotropy.n == 0
         && isnan (params->nugget) && isnan (params->psill) && isnan (params->range)
         && isnan (params->kappa);
}

double
qd_variogram_model_get_sill (const QdVariogramModel *model)
{
  double sill = model->nugget;

  for (guint i = 0; i < model->n_structures; i++)
    sill += model->structures[i].psill;
  return sill;
}

gboolean
qd_variogram_model_has_shape (const QdVariogramModel *model, QdKrigingShape shape)
{
  for (guint i = 0; i < model->n_structures; i++)
    if (model->structures[i].shape == shape)
      return TRUE;
  return FALSE;
}

double
qd_variogram_model_get_long_axis (const QdVariogramModel *model)
{
  double azimuth = NAN, largest = -1;

  for (const QdStructure *s = model->structures; s < model->structures + model->n_structures; s++)
    {
      const QdAnisotropy *a = &s->anisotropy;
      const double difference = qd_anisotropy_get_ratio_along (a, a->angle, 0)
                                - qd_anisotropy_get_ratio_along (a, a->angle + 90, 0);

      if (fabs (difference) > 1e-9 && !(s->psill <= largest))
        {
          azimuth = a->angle;
          largest = s->psill;
        }
    }
  return azimuth;
}

QdVariogramModel
qd_variogram_model_along (const QdVariogramModel *model, double azimuth, double dip)
{
  QdVariogramModel along = *model;

  for (QdStructure *s = along.structures; s < along.structures + along.n_structures; s++)
    {
      s->range *= qd_anisotropy_get_ratio_along (&s->anisotropy, azimuth, dip);
      s->anisotropy = QD_ISOTROPY;
    }
  return along;
}

double
qd_variogram_model_evaluate (const QdVariogramModel *model, double distance)
{
  double gamma = model->nugget;

  for (const QdStructure *s = model->structures; s < model->structures + model->n_structures; s++)
    gamma += s->psill * qd_structure_get_share (s, model->kappa, distance);
  return gamma;
}

gboolean
qd_variogram_model_has_closed_form (const QdVariogramModel *model)
{
  return !qd_variogram_model_has_shape (model, QD_SHAPE_MATERN)
         || (model->kappa < 4 && model->kappa - floor (model->kappa) == 0.5);
}

static void
append_shape (GString *text, QdKrigingShape shape, double kappa)
{
  g_string_append (text, _ (qd_kriging_shapes[shape].label));
  if (shape == QD_SHAPE_MATERN)
    g_string_append_printf (text, ", κ = %g", kappa);
}

char *
qd_variogram_model_name (const QdVariogramModel *model)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < model->n_structures; i++)
    append_shape (g_string_append (text, i > 0 ? " + " : ""), model->structures[i].shape,
                  model->kappa);
  return g_string_free (text, FALSE);
}

static void
append_numbers (GString *text, const QdStructure *structure, int digits)
{
  const QdAnisotropy *a = &structure->anisotropy;
  const guint n = qd_anisotropy_to_numbers (a).n;
  const QdLabel range = qd_label_number (structure->range, digits),
                second = qd_label_number (structure->range * a->ratio, digits),
                third = qd_label_number (structure->range * a->vertical_ratio, digits);

  g_string_append_printf (text, _ ("partial sill %s, "),
                          qd_label_number (structure->psill, digits).text);
  if (n == 0)
    g_string_append_printf (text, _ ("range %s"), range.text);
  else if (n == 2)
    g_string_append_printf (text, _ ("range %s along %g° and %s across"), range.text, a->angle,
                            second.text);
  else if (a->ratio == 1 && a->dip == 0 && a->tilt == 0)
    g_string_append_printf (text, _ ("range %s horizontally and %s vertically"), range.text,
                            third.text);
  else
    g_string_append_printf (text, _ ("ranges %s × %s × %s at azimuth %g°, dip %g°, tilt %g°"),
                            range.text, second.text, third.text, a->angle, a->dip, a->tilt);
}

char *
qd_variogram_model_describe (const QdVariogramModel *model, int digits, const char *separator)
{
  const QdLabel nugget = qd_label_number (model->nugget, digits);
  GString *text = g_string_new (NULL);

  if (model->n_structures > 1)
    g_string_append_printf (text, _ ("Nugget %s"), nugget.text);
  for (const QdStructure *s = model->structures; s < model->structures + model->n_structures; s++)
    {
      append_shape (g_string_append (text, text->len > 0 ? separator : ""), s->shape, model->kappa);
      g_string_append (text, ": ");
      if (model->n_structures == 1)
        g_string_append_printf (text, _ ("nugget %s, "), nugget.text);
      append_numbers (text, s, digits);
    }
  if (model->error_variance > 0)
    g_string_append_printf (g_string_append (text, separator), _ ("Error variance %s"),
                            qd_label_number (model->error_variance, digits).text);
  return g_string_free (text, FALSE);
}

char *
qd_variogram_model_format (const QdVariogramModel *model)
{
  GString *text = g_string_new ("--nugget ");

  qd_text_append_double (text, model->nugget);
  for (guint i = 0; i < model->n_structures; i++)
    {
      g_autofree char *structure = qd_structure_format (&model->structures[i]);

      g_string_append_printf (text, " --structure %s", structure);
    }
  if (!isnan (model->kappa))
    qd_text_append_double (g_string_append (text, " --kappa "), model->kappa);
  if (model->error_variance > 0)
    qd_text_append_double (g_string_append (text, " --error-variance "), model->error_variance);
  return g_string_free (text, FALSE);
}
