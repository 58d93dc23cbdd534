#include "qd-variogram-model.h"

#include "qd-kriging-rules.h"
#include "qd-kriging-search.h"
#include "qd-matern.h"

const QdParamChoice qd_kriging_shapes[] = {
  { "sph", N_ ("Spherical") },
  { "exp", N_ ("Exponential") },
  { "gau", N_ ("Gaussian") },
  { "mat", N_ ("Matérn") },
  { 0 },
};

QdVariogramModel
qd_variogram_model_make (QdKrigingShape shape,
                         double nugget,
                         double psill,
                         double range,
                         double kappa)
{
  return (QdVariogramModel){ nugget, kappa, 1, { { shape, psill, range, QD_ISOTROPY } } };
}

QdAnisotropy
qd_anisotropy_from_numbers (const double *numbers, guint n)
{
  if (n == 5)
    return (QdAnisotropy){ numbers[0], numbers[3], numbers[1], numbers[2], numbers[4] };
  return n == 2 ? (QdAnisotropy){ numbers[0], numbers[1], 0, 0, 1 } : QD_ISOTROPY;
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
qd_variogram_model_has_closed_form (const QdVariogramModel *model)
{
  return model->structures[0].shape != QD_SHAPE_MATERN
         || (model->kappa < 4 && model->kappa - floor (model->kappa) == 0.5);
}

static void
apply_curve (const QdVariogramModel *model, QdKrigingPlan *plan)
{
  static const double matern[][3] = { { 0 }, { 1 }, { 1, 1.0 / 3 }, { 1, 2.0 / 5, 1.0 / 15 } };

  plan->shape =
      qd_variogram_model_has_closed_form (model) ? model->structures[0].shape : QD_SHAPE_TABULATED;
  plan->sill = model->nugget + model->structures[0].psill;
  plan->correlated = plan->sill > 0 ? model->structures[0].psill / plan->sill : 0;
  plan->inverse_range = 1 / model->structures[0].range;
  memcpy (plan->matern, matern[plan->shape == QD_SHAPE_MATERN ? (int) model->kappa : 0],
          sizeof plan->matern);
}

char *
qd_variogram_model_name (const QdVariogramModel *model)
{
  const char *label = _ (qd_kriging_shapes[model->structures[0].shape].label);

  return isnan (model->kappa) ? g_strdup (label)
                              : g_strdup_printf ("%s, κ = %g", label, model->kappa);
}

void
qd_variogram_model_get_shares (const QdVariogramModel *model,
                               const double *distances,
                               guint n,
                               double *shares)
{
  QdKrigingPlan plan = { 0 };
  QdCovariance curve;

  apply_curve (model, &plan);
  curve = qd_covariance (&plan, NULL);
  for (guint i = 0; i < n; i++)
    shares[i] = 1
                - (plan.shape == QD_SHAPE_TABULATED
                       ? qd_matern (model->kappa, distances[i] / model->structures[0].range)
                       : qd_kriging_shape (&curve, distances[i] / model->structures[0].range));
}

double
qd_variogram_model_get_share (const QdVariogramModel *model, double distance)
{
  double share;

  qd_variogram_model_get_shares (model, &distance, 1, &share);
  return share;
}

double
qd_variogram_model_evaluate (const QdVariogramModel *model, double distance)
{
  return model->nugget
         + model->structures[0].psill * qd_variogram_model_get_share (model, distance);
}

double
qd_variogram_model_get_practical_range (const QdVariogramModel *model)
{
  double ranges = model->structures[0].shape == QD_SHAPE_SPHERICAL ? 1 : 0.1;

  while (qd_variogram_model_get_share (model, ranges * model->structures[0].range) < 0.95)
    ranges *= 1.02;
  return ranges;
}

void
qd_variogram_model_apply (const QdVariogramModel *model,
                          const QdExtent *region,
                          QdKrigingPlan *plan)
{
  const double east = sin (model->structures[0].anisotropy.angle * QD_RADIANS_PER_DEGREE),
               north = cos (model->structures[0].anisotropy.angle * QD_RADIANS_PER_DEGREE),
               ratio = model->structures[0].anisotropy.ratio;
  const QdKrigingLine x = qd_kriging_line (TRUE, (region->x_min + region->x_max) / 2),
                      y = qd_kriging_line (TRUE, (region->y_min + region->y_max) / 2);
  const double to_east[] = { -x.sine, x.cosine, 0 },
               to_north[] = { -y.sine * x.cosine, -y.sine * x.sine, y.cosine };

  apply_curve (model, plan);
  plan->long_axis[0] = east * plan->inverse_range;
  plan->long_axis[1] = north * plan->inverse_range;
  plan->short_axis[0] = north * plan->inverse_range / ratio;
  plan->short_axis[1] = -east * plan->inverse_range / ratio;
  for (int i = 0; i < 3; i++)
    plan->stretch[i] = (north * to_east[i] - east * to_north[i]) * QD_WGS84_RADIUS_KM
                       * sqrt (1 / (ratio * ratio) - 1);
}
