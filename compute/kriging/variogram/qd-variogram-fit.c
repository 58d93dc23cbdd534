/* For a given range the nugget and the partial sill are a linear problem, so only the range is
 * searched for. */

#include "qd-variogram-fit.h"

#include "qd-text.h"

#define SCAN_STEPS 80
#define GOLDEN_STEPS 40

/* As multiples of the last bin's distance. Without a sill, the range would grow for ever. */
#define MAX_RANGE 20
#define MAX_PRACTICAL_RANGE 2

/* The orders of the Matérn model that a fit tries. */
static const double kappas[] = { 0.5, 1.5, 2.5, 3.5, 0.25, 0.75, 1, 2, 5 };

/* The bins as a fit takes them, over a thousand times. */
typedef struct
{
  guint n;
  double distances[QD_KRIGING_MAX_BINS], gammas[QD_KRIGING_MAX_BINS], weights[QD_KRIGING_MAX_BINS];
} Points;

static Points
weigh_bins (const QdVariogram *variogram, double least_distance)
{
  Points points = { variogram->n_bins };

  for (guint i = 0; i < points.n; i++)
    {
      const QdVariogramBin *bin = &variogram->bins[i];
      const double distance = MAX (bin->distance, least_distance);

      points.distances[i] = bin->distance;
      points.gammas[i] = bin->gamma;
      points.weights[i] = bin->pairs / (distance * distance);
    }
  return points;
}

/* @shares are those of the partial sill that @model reaches at the @points. */
static double
sum_errors (const QdVariogramModel *model, const double *shares, const Points *points)
{
  double sum = 0;

  for (guint i = 0; i < points->n; i++)
    {
      const double residual =
          points->gammas[i] - (model->nugget + model->structures[0].psill * shares[i]);

      sum += points->weights[i] * residual * residual;
    }
  return sum;
}

/* Completes @model, whose nugget and partial sill may be NaN, for this @range. Neither goes below
 * zero. */
static QdVariogramModel
fit_sills (QdVariogramModel model, double range, const Points *points)
{
  double shares[QD_KRIGING_MAX_BINS], w = 0, r = 0, rr = 0, g = 0, rg = 0;

  model.structures[0].range = range;
  qd_variogram_model_get_shares (&model, points->distances, points->n, shares);
  for (guint i = 0; i < points->n; i++)
    {
      const double weight = points->weights[i], share = shares[i];

      w += weight;
      r += weight * share;
      rr += weight * share * share;
      g += weight * points->gammas[i];
      rg += weight * share * points->gammas[i];
    }

  if (isnan (model.nugget) && isnan (model.structures[0].psill))
    {
      const double spread = rr - r * r / w;
      const double psill = spread > 1e-12 * rr ? MAX ((rg - r * g / w) / spread, 0) : 0;

      model.nugget = MAX ((g - psill * r) / w, 0);
      if (model.nugget > 0)
        model.structures[0].psill = psill;
    }
  if (isnan (model.structures[0].psill))
    model.structures[0].psill = rr > 0 ? MAX ((rg - model.nugget * r) / rr, 0) : 0;
  if (isnan (model.nugget))
    model.nugget = MAX ((g - model.structures[0].psill * r) / w, 0);

  model.sse = sum_errors (&model, shares, points);
  return model;
}

/* A logarithmic scan brackets the minimum, and a golden-section search refines it. */
static QdVariogramModel
fit_range (QdVariogramModel given, const QdVariogram *variogram)
{
  const double least = variogram->bins[0].distance / 10,
               most = variogram->bins[variogram->n_bins - 1].distance * MAX_RANGE;
  const double ratio = pow (most / least, 1.0 / SCAN_STEPS), golden = (sqrt (5) - 1) / 2;
  const Points points = weigh_bins (variogram, variogram->least_distance);
  QdVariogramModel best = fit_sills (
      given, isnan (given.structures[0].range) ? least : given.structures[0].range, &points);
  double low, high;

  if (!isnan (given.structures[0].range))
    return best;

  for (int step = 1; step <= SCAN_STEPS; step++)
    {
      const QdVariogramModel trial = fit_sills (given, least * pow (ratio, step), &points);

      if (trial.sse < best.sse)
        best = trial;
    }

  low = MAX (best.structures[0].range / ratio, least);
  high = MIN (best.structures[0].range * ratio, most);
  for (int step = 0; step < GOLDEN_STEPS; step++)
    {
      const QdVariogramModel left = fit_sills (given, high - golden * (high - low), &points);
      const QdVariogramModel right = fit_sills (given, low + golden * (high - low), &points);

      if (left.sse <= right.sse)
        high = right.structures[0].range;
      else
        low = left.structures[0].range;
      if (left.sse < best.sse)
        best = left;
    }
  return best;
}

/* Smooth models need a nugget, or close samples make their systems nearly singular. */
static gboolean
is_smooth (const QdVariogramModel *model)
{
  return model->structures[0].shape == QD_SHAPE_GAUSSIAN || model->kappa >= 1;
}

static gboolean
reaches_sill (const QdVariogramModel *model, const QdVariogram *variogram)
{
  return qd_variogram_model_get_share (model, MAX_PRACTICAL_RANGE
                                                  * variogram->bins[variogram->n_bins - 1].distance)
         >= 0.95;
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
        QdVariogramModel trial = qd_variogram_model_make (
            shape, given.nugget, given.structures[0].psill, given.structures[0].range,
            shape == QD_SHAPE_MATERN && isnan (given.kappa) ? kappas[i] : given.kappa);

        /* Matérn at 0.5 is the exponential model again, and other orders are slower to krige. */
        if (any_shape ? trial.kappa < 1 || !qd_variogram_model_has_closed_form (&trial)
                      : shape != given.structures[0].shape)
          continue;

        trial = fit_range (trial, variogram);
        /* A smooth model is not chosen automatically if it would overshoot for lack of a nugget, or
         * only imitates a trend. */
        if (any_shape && is_smooth (&trial)
            && !(trial.nugget >= 0.005 * trial.structures[0].psill
                 && reaches_sill (&trial, variogram)))
          continue;
        if (isnan (best.sse) || trial.sse < best.sse * (1 - 1e-9))
          best = trial;
      }
  return best;
}

QdVariogramModel
qd_variogram_fit_freely (const QdVariogram *variogram)
{
  const QdVariogramModel nothing = qd_variogram_model_make (QD_SHAPE_SPHERICAL, NAN, NAN, NAN, NAN);

  return variogram->n_bins >= QD_VARIOGRAM_MIN_BINS ? fit_shapes (nothing, TRUE, variogram)
                                                    : nothing;
}

const char *
qd_variogram_explain_no_sill (void)
{
  return _ (
      "The variogram reaches no sill within the cutoff. The model serves for nearby samples, but its sill and range mean little.");
}

/* This describes the data, so it uses a fit of the chosen shape with no number held fixed. */
static void
check_correlation (const QdVariogram *variogram, QdVariogramModel *chosen, QdJob *job)
{
  const QdVariogramModel model = fit_range (
      qd_variogram_model_make (chosen->structures[0].shape, NAN, NAN, NAN, chosen->kappa),
      variogram);

  if (model.structures[0].psill == 0)
    qd_job_warn (
        job,
        _ ("The values show no spatial correlation. A model fitted to them predicts just the mean of the neighbours."));
  else
    chosen->has_no_sill = !variogram->is_close_up && !reaches_sill (&model, variogram);
}

static void
ensure_nugget (QdVariogramModel *model, QdJob *job)
{
  const double least =
      model->structures[0].psill * (model->structures[0].shape == QD_SHAPE_GAUSSIAN ? 1e-4 : 1e-6);

  if (is_smooth (model) && model->nugget < least)
    {
      model->nugget = least;
      qd_job_warn (
          job,
          _ ("So smooth a model is unstable without a nugget, so the nugget was raised to %g. The surface may still overshoot."),
          least);
    }
}

static void
warn_of_selection (const QdVariogram *variogram, const QdSamples *samples, QdJob *job)
{
  if (samples->n > QD_VARIOGRAM_MAX_SAMPLES)
    qd_job_warn (job,
                 _ ("The variogram uses the pairs of a seeded random sample: %s of the %s points."),
                 qd_label_count (QD_VARIOGRAM_MAX_SAMPLES).text, qd_label_count (samples->n).text);
  if (variogram->is_close_up)
    qd_job_warn (
        job,
        _ ("The usual bins are too wide to show how neighbours differ, so the model is fitted up to a distance of %s, without far outliers."),
        qd_label_number (variogram->cutoff, 3).text);
}

/* As gstat reports it, with every bin at its own distance. */
static double
sum_plain_errors (const QdVariogramModel *model, const QdVariogram *variogram)
{
  const Points points = weigh_bins (variogram, 0);
  double shares[QD_KRIGING_MAX_BINS];

  qd_variogram_model_get_shares (model, points.distances, points.n, shares);
  return sum_errors (model, shares, &points);
}

static QdKrigingShape
given_shape (const QdVariogramModelParams *params)
{
  if (params->shape != QD_PARAM_UNSET)
    return params->shape;
  return isnan (params->kappa) ? QD_SHAPE_SPHERICAL : QD_SHAPE_MATERN;
}

gboolean
qd_variogram_model_is_given (const QdVariogramModelParams *params)
{
  return !isnan (params->nugget + params->psill + params->range)
         && (given_shape (params) != QD_SHAPE_MATERN || !isnan (params->kappa));
}

QdVariogramFit *
qd_variogram_fit_new (QdSamples *samples,
                      const QdVariogram *empirical,
                      const QdVariogramModelParams *params,
                      QdJob *job,
                      GError **error)
{
  const gboolean is_given = qd_variogram_model_is_given (params);
  const gboolean any_shape =
      params->shape == QD_PARAM_UNSET && isnan (params->range) && isnan (params->kappa);
  const gboolean is_isotropic = params->anisotropy.n == 0;
  QdVariogramModel model = qd_variogram_model_make (given_shape (params), params->nugget,
                                                    params->psill, params->range, params->kappa);
  QdVariogramFit *fit;

  g_return_val_if_fail (empirical != NULL || is_given, NULL);

  if (empirical != NULL)
    warn_of_selection (empirical, samples, job);
  if (!isnan (model.kappa) && model.structures[0].shape != QD_SHAPE_MATERN)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("Only the Matérn model has a kappa."));
  if (model.nugget == 0 && model.structures[0].psill == 0)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("The nugget and the partial sill cannot both be 0."));

  if (!is_given && samples->variance == 0)
    {
      model = qd_variogram_model_make (QD_SHAPE_SPHERICAL, 0, 0, empirical->cutoff, NAN);
      qd_job_warn (job, _ ("All the values are the same, so the surface is flat."));
    }
  else if (!is_given && empirical->n_bins < QD_VARIOGRAM_MIN_BINS)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s: The samples fill only %u of the variogram’s bins, and a fit needs %d. Raise the cutoff, or give the nugget, partial sill and range."),
        samples->name, empirical->n_bins, QD_VARIOGRAM_MIN_BINS);
  else if (!is_given)
    model = fit_shapes (model, any_shape, empirical);

  if (empirical != NULL && empirical->n_bins >= QD_VARIOGRAM_MIN_BINS && samples->variance > 0)
    check_correlation (empirical, &model, job);
  ensure_nugget (&model, job);
  model.sse = empirical != NULL ? sum_plain_errors (&model, empirical) : NAN;
  model.structures[0].anisotropy =
      qd_anisotropy_from_numbers (params->anisotropy.values, params->anisotropy.n);
  model.error_variance = isnan (params->error_variance) ? 0 : params->error_variance;
  fit = g_atomic_rc_box_new (QdVariogramFit);
  *fit =
      (QdVariogramFit){ g_atomic_rc_box_acquire (samples), g_memdup2 (empirical, sizeof *empirical),
                        model, any_shape && is_isotropic };
  return fit;
}

static void
clear_fit (gpointer data)
{
  QdVariogramFit *fit = data;

  qd_samples_unref (fit->samples);
  g_free (fit->empirical);
}

void
qd_variogram_fit_unref (QdVariogramFit *fit)
{
  g_atomic_rc_box_release_full (fit, clear_fit);
}
