#include "qd-variogram-fit.h"

#include "qd-least-squares.h"
#include "qd-text.h"
#include "qd-variogram-samples.h"

/* As a multiple of the last bin's distance. */
#define MAX_PRACTICAL_RANGE 2

/* The orders of the Matérn model that a fit tries. */
static const double kappas[] = { 0.5, 1.5, 2.5, 3.5, 0.25, 0.75, 1, 2, 5 };

static const QdVariogram no_variogram;

/* The least nugget that keeps the systems of close samples from being nearly singular. It is 0 if
 * any structure rises steeply from the origin. */
static double
find_least_nugget (const QdVariogramModel *model)
{
  double least = 0;

  for (const QdStructure *s = model->structures; s < model->structures + model->n_structures; s++)
    if (s->shape == QD_SHAPE_GAUSSIAN)
      least += 1e-4 * s->psill;
    else if (s->shape == QD_SHAPE_MATERN && model->kappa >= 1)
      least += 1e-6 * s->psill;
    else if (s->psill > 0)
      return 0;
  return least;
}

static double
sum_partial_sills (const QdVariogramModel *model)
{
  return qd_variogram_model_get_sill (model) - model->nugget;
}

static gboolean
reaches_sill (const QdVariogramModel *model, const QdFitTarget *target)
{
  const QdVariogram *variogram = target->main->n_bins > 0 ? target->main : target->second;
  const double distance = MAX_PRACTICAL_RANGE * variogram->bins[variogram->n_bins - 1].distance;

  return qd_variogram_model_evaluate (model, distance) - model->nugget
         >= 0.95 * sum_partial_sills (model);
}

static void
keep_better (QdVariogramModel *best, const QdVariogramModel *trial)
{
  if (isnan (best->sse) || trial->sse < best->sse * (1 - 1e-9))
    *best = *trial;
}

static QdVariogramModel
fit_kappa (QdVariogramModel open, const QdFitTarget *target)
{
  QdVariogramModel best = { .sse = NAN };

  if (!isnan (open.kappa) || !qd_variogram_model_has_shape (&open, QD_SHAPE_MATERN))
    return qd_least_squares_fit (&open, target);

  for (guint i = 0; i < G_N_ELEMENTS (kappas); i++)
    {
      QdVariogramModel trial;

      open.kappa = kappas[i];
      trial = qd_least_squares_fit (&open, target);
      keep_better (&best, &trial);
    }
  return best;
}

/* Matérn at 0.5 is the exponential model again, and other orders than these are slower to krige. A
 * smooth model is not chosen if it would overshoot for lack of a nugget, or only imitates a trend.
 */
static QdVariogramModel
fit_shape (QdVariogramModel open, const QdFitTarget *target)
{
  static const struct
  {
    QdKrigingShape shape;
    double kappa;
  } curves[] = { { QD_SHAPE_SPHERICAL, NAN }, { QD_SHAPE_EXPONENTIAL, NAN },
                 { QD_SHAPE_GAUSSIAN, NAN },  { QD_SHAPE_MATERN, 1.5 },
                 { QD_SHAPE_MATERN, 2.5 },    { QD_SHAPE_MATERN, 3.5 } };
  QdVariogramModel best = { .sse = NAN };

  for (guint i = 0; i < G_N_ELEMENTS (curves); i++)
    {
      QdVariogramModel trial;

      open.structures->shape = curves[i].shape;
      open.kappa = curves[i].kappa;
      trial = qd_least_squares_fit (&open, target);
      if (curves[i].shape < QD_SHAPE_GAUSSIAN
          || (trial.nugget + target->error_variance >= 0.005 * sum_partial_sills (&trial)
              && reaches_sill (&trial, target)))
        keep_better (&best, &trial);
    }
  return best;
}

QdVariogramModel
qd_variogram_fit_freely (const QdVariogram *variogram)
{
  const QdVariogramModel nothing = qd_variogram_model_make (QD_SHAPE_SPHERICAL, NAN, NAN, NAN, NAN);

  return variogram->n_bins >= QD_VARIOGRAM_MIN_BINS
             ? fit_shape (nothing, &(QdFitTarget){ variogram, &no_variogram })
             : nothing;
}

const char *
qd_variogram_explain_no_sill (void)
{
  return _ (
      "The variogram reaches no sill within the cutoff. The model serves for nearby samples, but its sill and range mean little.");
}

/* This describes the data, so it uses a fit of the chosen shapes with no number held fixed. */
static void
check_correlation (const QdFitTarget *target, QdVariogramModel *chosen, QdJob *job)
{
  QdVariogramModel model = *chosen;

  model.nugget = NAN;
  for (guint i = 0; i < model.n_structures; i++)
    model.structures[i].psill = model.structures[i].range = NAN;
  model = qd_least_squares_fit (&model, target);

  if (sum_partial_sills (&model) == 0)
    qd_job_warn (
        job,
        _ ("The values show no spatial correlation. A model fitted to them predicts just the mean of the neighbours."));
  else
    chosen->has_no_sill = !target->main->is_close_up && !reaches_sill (&model, target);
}

/* An error variance steadies the systems as a nugget does. */
static void
ensure_nugget (QdVariogramModel *model, double least_error, QdJob *job)
{
  const double least = find_least_nugget (model);

  if (model->nugget + least_error < least)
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
  qd_variogram_warn_of_selection (samples, job);
  if (variogram->is_close_up)
    qd_job_warn (
        job,
        _ ("The usual bins are too wide to show how neighbours differ, so the model is fitted up to a distance of %s, without far outliers."),
        qd_label_number (variogram->cutoff, 3).text);
}

/* The mean of the measurements' error variances, and the @least of them. */
static double
measure_errors (const QdSamples *samples, double common, double *least)
{
  double sum = 0;

  *least = common;
  if (samples->error_variances == NULL && samples->n_repeats == NULL)
    return common;

  *least = INFINITY;
  for (guint i = 0; i < samples->n; i++)
    {
      const double variance = qd_samples_get_error_variance (samples, common, i);

      sum += variance;
      *least = MIN (*least, variance);
    }
  return sum / samples->n;
}

QdVariogramModel
qd_variogram_fit_automatically (const QdSamples *samples,
                                const QdVariogram *variogram,
                                double psill,
                                QdAnisotropy anisotropy)
{
  QdVariogramModel model = qd_variogram_model_make (QD_SHAPE_SPHERICAL, NAN, psill, NAN, NAN);
  double least;
  const QdFitTarget target = { variogram, &no_variogram, measure_errors (samples, 0, &least) };

  model.structures->anisotropy = anisotropy;
  model = fit_shape (model, &target);
  model.nugget = MAX (model.nugget, find_least_nugget (&model) - least);
  model.has_no_sill = !variogram->is_close_up && !reaches_sill (&model, &target);
  return model;
}

double
qd_variogram_measure_misfit (const QdSamples *samples,
                             const QdVariogramAxes *axes,
                             const QdVariogramModel *model)
{
  double least;

  return qd_least_squares_get_sse (
      model, &(QdFitTarget){ &axes->main, &axes->across, measure_errors (samples, 0, &least) });
}

/* It was found for measurements without a common error. */
static QdVariogramModel
take_found (QdVariogramModel found, const QdSamples *samples, double common)
{
  double least;
  const double added =
      measure_errors (samples, common, &least) - measure_errors (samples, 0, &least);

  found.error_variance = common;
  found.nugget = MAX (found.nugget - added, 0);
  return found;
}

QdVariogramFit *
qd_variogram_fit_new (QdSamples *samples,
                      const QdVariogramAxes *axes,
                      const QdVariogramModelParams *params,
                      QdJob *job,
                      GError **error)
{
  const gboolean is_given = qd_variogram_model_is_given (params);
  const gboolean any_shape = params->shape == QD_PARAM_UNSET && params->structures == NULL
                             && isnan (params->range) && isnan (params->kappa);
  const guint n_bins = axes != NULL ? qd_variogram_axes_count_bins (axes) : 0;
  QdFitTarget target = { &no_variogram, &no_variogram };
  QdVariogramModel model;
  QdVariogramFit *fit;
  double error_variance, least_error;

  g_return_val_if_fail (axes != NULL || is_given, NULL);

  if (!qd_variogram_model_read (&model, params, samples->is_3d, error))
    return NULL;
  error_variance = measure_errors (samples, model.error_variance, &least_error);
  if (axes != NULL)
    {
      target = (QdFitTarget){ &axes->main, &axes->vertical, error_variance };
      warn_of_selection (&axes->main, samples, job);
    }

  if (!is_given && samples->variance == 0)
    {
      model = qd_variogram_model_make (QD_SHAPE_SPHERICAL, 0, 0, axes->main.cutoff, NAN);
      qd_job_warn (job, _ ("All the values are the same, so the surface is flat."));
    }
  else if (!is_given && n_bins < QD_VARIOGRAM_MIN_BINS)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s: The samples fill only %u of the variogram’s bins, and a fit needs %d. Raise the cutoff, or give the nugget, partial sill and range."),
        samples->name, n_bins, QD_VARIOGRAM_MIN_BINS);
  else if (!is_given && axes->found.anisotropy_gain > 0)
    model = take_found (axes->found, samples, model.error_variance);
  else if (!is_given)
    model = any_shape ? fit_shape (model, &target) : fit_kappa (model, &target);

  if (!is_given && qd_variogram_model_get_sill (&model) == 0 && error_variance > 0)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s: An error variance of %s is more than the values vary by, so it leaves nothing to fit a model to."),
        samples->name, qd_label_number (error_variance, 3).text);
  if (n_bins >= QD_VARIOGRAM_MIN_BINS && samples->variance > 0 && model.anisotropy_gain == 0)
    check_correlation (&target, &model, job);
  ensure_nugget (&model, least_error, job);
  model.sse = axes != NULL ? qd_least_squares_get_sse (&model, &target) : NAN;

  fit = g_atomic_rc_box_new (QdVariogramFit);
  *fit = (QdVariogramFit){ g_atomic_rc_box_acquire (samples), g_memdup2 (axes, sizeof *axes), NULL,
                           model, error_variance };
  fit->empirical = axes != NULL ? &fit->axes->main : NULL;
  return fit;
}

static void
clear_fit (gpointer data)
{
  QdVariogramFit *fit = data;

  qd_samples_unref (fit->samples);
  g_free (fit->axes);
}

void
qd_variogram_fit_unref (QdVariogramFit *fit)
{
  g_atomic_rc_box_release_full (fit, clear_fit);
}
