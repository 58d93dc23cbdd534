/* Weighted least squares. For a given range the nugget and the partial sill are a linear problem,
 * so only the range is searched for. */

#include "qd-kriging-rules.h"
#include "qd-matern.h"
#include "qd-variogram.h"

#define MIN_BINS 3
#define SCAN_STEPS 80
#define GOLDEN_STEPS 40

/* In distances of the last bin. A variogram with no sill would push the range out for ever. */
#define MAX_RANGE 20
#define MAX_PRACTICAL_RANGE 2

/* Those that a fit tries. */
static const double kappas[] = { 0.5, 1.5, 2.5, 3.5, 0.25, 0.75, 1, 2, 5 };

static gboolean
has_closed_form (const QdVariogramModel *model)
{
  return model->shape != QD_SHAPE_MATERN
         || (model->kappa < 4 && model->kappa - floor (model->kappa) == 0.5);
}

void
qd_variogram_model_apply (const QdVariogramModel *model, QdKrigingPlan *plan)
{
  static const double matern[][3] = { { 0 }, { 1 }, { 1, 1.0 / 3 }, { 1, 2.0 / 5, 1.0 / 15 } };

  plan->shape = has_closed_form (model) ? model->shape : QD_SHAPE_TABULATED;
  plan->sill = model->nugget + model->psill;
  plan->correlated = plan->sill > 0 ? model->psill / plan->sill : 0;
  plan->inverse_range = 1 / model->range;
  memcpy (plan->matern, matern[plan->shape == QD_SHAPE_MATERN ? (int) model->kappa : 0],
          sizeof plan->matern);
}

char *
qd_variogram_model_name (const QdVariogramModel *model)
{
  const char *label = _ (qd_kriging_shapes[model->shape].label);

  return isnan (model->kappa) ? g_strdup (label)
                              : g_strdup_printf ("%s, κ = %g", label, model->kappa);
}

/* How much of the partial sill is reached at @distance. */
static double
rise (const QdVariogramModel *model, double distance)
{
  QdKrigingPlan plan = { 0 };
  QdKrigingModel curve;

  qd_variogram_model_apply (model, &plan);
  if (plan.shape == QD_SHAPE_TABULATED)
    return 1 - qd_matern (model->kappa, distance / model->range);
  curve = qd_kriging_model (&plan, NULL);
  return 1 - qd_kriging_shape (&curve, distance / model->range);
}

double
qd_variogram_model_evaluate (const QdVariogramModel *model, double distance)
{
  return model->nugget + model->psill * rise (model, distance);
}

double
qd_variogram_model_get_reach (const QdVariogramModel *model)
{
  double reach = model->shape == QD_SHAPE_SPHERICAL ? 1 : 0.1;

  while (rise (model, reach * model->range) < 0.95)
    reach *= 1.02;
  return reach;
}

static double
weight_of (const QdVariogramBin *bin, double least_distance)
{
  const double distance = MAX (bin->distance, least_distance);

  return bin->pairs / (distance * distance);
}

static double
sum_errors (const QdVariogramModel *model, const QdVariogram *variogram, double least_distance)
{
  double sum = 0;

  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    {
      const double residual = bin->gamma - qd_variogram_model_evaluate (model, bin->distance);

      sum += weight_of (bin, least_distance) * residual * residual;
    }
  return sum;
}

/* Completes @model, whose nugget and partial sill may be NaN, for this @range. Neither goes below
 * zero. */
static QdVariogramModel
fit_sills (QdVariogramModel model, double range, const QdVariogram *variogram)
{
  double w = 0, r = 0, rr = 0, g = 0, rg = 0;

  model.range = range;
  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    {
      const double weight = weight_of (bin, variogram->least_distance),
                   risen = rise (&model, bin->distance);

      w += weight;
      r += weight * risen;
      rr += weight * risen * risen;
      g += weight * bin->gamma;
      rg += weight * risen * bin->gamma;
    }

  if (isnan (model.nugget) && isnan (model.psill))
    {
      const double spread = rr - r * r / w;
      const double psill = spread > 1e-12 * rr ? MAX ((rg - r * g / w) / spread, 0) : 0;

      model.nugget = MAX ((g - psill * r) / w, 0);
      if (model.nugget > 0)
        model.psill = psill;
    }
  if (isnan (model.psill))
    model.psill = rr > 0 ? MAX ((rg - model.nugget * r) / rr, 0) : 0;
  if (isnan (model.nugget))
    model.nugget = MAX ((g - model.psill * r) / w, 0);

  model.sse = sum_errors (&model, variogram, variogram->least_distance);
  return model;
}

/* A scan in equal ratios finds the best valley, and golden sections find its floor. */
static QdVariogramModel
fit_range (QdVariogramModel given, const QdVariogram *variogram)
{
  const double least = variogram->bins[0].distance / 10,
               most = variogram->bins[variogram->n_bins - 1].distance * MAX_RANGE;
  const double ratio = pow (most / least, 1.0 / SCAN_STEPS), golden = (sqrt (5) - 1) / 2;
  QdVariogramModel best = fit_sills (given, isnan (given.range) ? least : given.range, variogram);
  double low, high;

  if (!isnan (given.range))
    return best;

  for (int step = 1; step <= SCAN_STEPS; step++)
    {
      const QdVariogramModel trial = fit_sills (given, least * pow (ratio, step), variogram);

      if (trial.sse < best.sse)
        best = trial;
    }

  low = MAX (best.range / ratio, least);
  high = MIN (best.range * ratio, most);
  for (int step = 0; step < GOLDEN_STEPS; step++)
    {
      const QdVariogramModel left = fit_sills (given, high - golden * (high - low), variogram);
      const QdVariogramModel right = fit_sills (given, low + golden * (high - low), variogram);

      if (left.sse <= right.sse)
        high = right.range;
      else
        low = left.range;
      if (left.sse < best.sse)
        best = left;
    }
  return best;
}

/* Smooth models need a nugget, or close samples make their systems nearly singular. */
static gboolean
is_smooth (const QdVariogramModel *model)
{
  return model->shape == QD_SHAPE_GAUSSIAN || model->kappa >= 1;
}

static gboolean
reaches_sill (const QdVariogramModel *model, const QdVariogram *variogram)
{
  return rise (model, MAX_PRACTICAL_RANGE * variogram->bins[variogram->n_bins - 1].distance)
         >= 0.95;
}

/* Unasked, a smooth model is no safe choice where it overshoots for lack of a nugget, or merely
 * mimics a trend. */
static gboolean
is_safe_choice (const QdVariogramModel *model, const QdVariogram *variogram)
{
  return !is_smooth (model)
         || (model->nugget >= 0.005 * model->psill && reaches_sill (model, variogram));
}

/* Tries every shape and smoothness that is left open. */
static QdVariogramModel
fit_shapes (QdVariogramModel given, gboolean any_shape, const QdVariogram *variogram)
{
  QdVariogramModel best = { .sse = NAN };

  for (QdKrigingShape shape = 0; shape < QD_N_SHAPES; shape++)
    for (guint i = 0;
         i < (shape == QD_SHAPE_MATERN && isnan (given.kappa) ? G_N_ELEMENTS (kappas) : 1); i++)
      {
        QdVariogramModel trial = { shape, given.nugget, given.psill, given.range,
                                   shape == QD_SHAPE_MATERN && isnan (given.kappa) ? kappas[i]
                                                                                   : given.kappa };

        /* Matérn at 0.5 is the exponential model again, and other orders are slower to krige. */
        if (any_shape ? trial.kappa < 1 || !has_closed_form (&trial) : shape != given.shape)
          continue;

        trial = fit_range (trial, variogram);
        if (any_shape && !is_safe_choice (&trial, variogram))
          continue;
        if (isnan (best.sse) || trial.sse < best.sse * (1 - 1e-9))
          best = trial;
      }
  return best;
}

QdVariogramModel
qd_variogram_fit_freely (const QdVariogram *variogram)
{
  const QdVariogramModel nothing = { QD_SHAPE_SPHERICAL, NAN, NAN, NAN, NAN };

  return variogram->n_bins >= MIN_BINS ? fit_shapes (nothing, TRUE, variogram) : nothing;
}

const char *
qd_variogram_explain_no_sill (void)
{
  return _ (
      "The variogram reaches no sill within the cutoff. The model serves for nearby samples, but its sill and range mean little.");
}

/* The verdict is on the data, so it comes from a fit of this shape with nothing held. */
static void
judge_variogram (const QdVariogram *variogram, QdVariogramModel *chosen, QdJob *job)
{
  const QdVariogramModel model =
      fit_range ((QdVariogramModel){ chosen->shape, NAN, NAN, NAN, chosen->kappa }, variogram);

  if (model.psill == 0)
    qd_job_warn (
        job,
        _ ("The values show no spatial correlation. A model fitted to them predicts just the mean of the neighbours."));
  else
    chosen->has_no_sill = !variogram->is_close_up && !reaches_sill (&model, variogram);
}

/* The window needs some model before it can offer sliders for a better one. */
static void
guess (QdVariogramModel *model, const QdVariogram *variogram, const QdSamples *samples, QdJob *job)
{
  if (isnan (model->nugget))
    model->nugget = 0;
  if (isnan (model->psill))
    model->psill = samples->variance;
  if (isnan (model->range))
    model->range = 3 * variogram->plan.cutoff;
  if (isnan (model->kappa) && model->shape == QD_SHAPE_MATERN)
    model->kappa = kappas[0];
  qd_job_warn (
      job,
      _ ("There are too few pairs of samples to fit a variogram, so the model is a guess. Set it by hand."));
}

static void
steady (QdVariogramModel *model, QdJob *job)
{
  const double least = model->psill * (model->shape == QD_SHAPE_GAUSSIAN ? 1e-4 : 1e-6);

  if (is_smooth (model) && model->nugget < least)
    {
      model->nugget = least;
      qd_job_warn (
          job,
          _ ("So smooth a model is unstable without a nugget, so the nugget was raised to %g. The surface may still overshoot."),
          least);
    }
}

static gboolean
check_given (const QdVariogramModel *model, GError **error)
{
  if (!isnan (model->kappa) && model->shape != QD_SHAPE_MATERN)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Only the Matérn model has a kappa."));
  if (model->nugget == 0 && model->psill == 0)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The nugget and the partial sill cannot both be 0."));
  return TRUE;
}

static QdKrigingShape
given_shape (const QdKrigingParams *params)
{
  if (params->model != QD_PARAM_UNSET)
    return params->model;
  return isnan (params->kappa) ? QD_SHAPE_SPHERICAL : QD_SHAPE_MATERN;
}

gboolean
qd_variogram_model_is_given (const QdKrigingParams *params)
{
  return !isnan (params->nugget + params->psill + params->range)
         && (given_shape (params) != QD_SHAPE_MATERN || !isnan (params->kappa));
}

gboolean
qd_variogram_fit (QdVariogramModel *model,
                  const QdVariogram *variogram,
                  const QdSamples *samples,
                  const QdKrigingParams *params,
                  QdJob *job,
                  GError **error)
{
  *model = (QdVariogramModel){ given_shape (params), params->nugget, params->psill,
                               params->range,        params->kappa,  NAN };
  if (!check_given (model, error))
    return FALSE;

  if (!qd_variogram_model_is_given (params) && samples->variance == 0)
    {
      *model = (QdVariogramModel){ QD_SHAPE_SPHERICAL, 0, 0, variogram->plan.cutoff, NAN };
      qd_job_warn (job, _ ("All the values are the same, so the surface is flat."));
    }
  else if (params->is_interactive && variogram->n_bins < MIN_BINS)
    guess (model, variogram, samples, job);
  else if (!qd_variogram_model_is_given (params))
    {
      if (variogram->n_bins < MIN_BINS)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("%s: The samples fill only %u of the variogram’s bins, and a fit needs %d. Raise the cutoff, or give the nugget, partial sill and range."),
            samples->name, variogram->n_bins, MIN_BINS);
      *model = fit_shapes (
          *model, params->model == QD_PARAM_UNSET && isnan (params->range) && isnan (params->kappa),
          variogram);
    }

  if (variogram != NULL && variogram->n_bins >= MIN_BINS && samples->variance > 0)
    judge_variogram (variogram, model, job);
  steady (model, job);
  model->sse = variogram != NULL ? sum_errors (model, variogram, 0) : NAN;
  return TRUE;
}
