/* Looks a result over for what its user would not expect, and says what would change it. */

#include "qd-kriging-private.h"
#include "qd-text.h"

/* A grid is judged by about this many of its cells, and this many of the samples. */
#define JUDGED_CELLS 4000
#define JUDGED_SAMPLES 500

/* In ranges of the samples' values. */
#define MAX_OVERSHOOT 0.5
#define NEAR_ZERO 0.25

/* A few cells just below zero are in most maps of rain or of a pollutant. */
#define MAX_NEGATIVE_SHARE 0.01

/* Anisotropy is worth telling of where it cuts the error of cross-validation to this share. */
#define MAX_ERROR_SHARE 0.85
#define MAX_TRIAL_SAMPLES 5000

static gsize
get_stride (const QdKrigingResult *result)
{
  return (qd_kriging_result_count_cells (result) / JUDGED_CELLS) | 1;
}

/* Smooth models and drifts can swing far beyond the data with no other sign of trouble. */
static void
warn_of_overshoot (const QdKrigingResult *result, QdJob *job)
{
  const QdSamples *samples = result->samples;
  const gsize n_cells = qd_kriging_result_count_cells (result);
  const double leeway = MAX_OVERSHOOT * (samples->high - samples->low);

  for (gsize cell = 0; cell < n_cells && leeway > 0; cell += get_stride (result))
    if (result->prediction[cell] < samples->low - leeway
        || result->prediction[cell] > samples->high + leeway)
      {
        qd_job_warn (
            job, "%s",
            result->problem.plan.n_drift > 1
                ? _ (
                    "The drift carries the surface far beyond the range of the samples. More neighbours, a smaller extent or ordinary kriging would steady it.")
                : _ (
                    "The surface swings far beyond the range of the samples. A larger nugget or a rougher model would steady it."));
        return;
      }
}

/* A lognormal mean grows with the exponential of the variance, and so with any error in the model.
 */
static void
warn_of_high_means (const QdKrigingResult *result, QdJob *job)
{
  const QdSamples *samples = result->samples;
  const double low = qd_samples_undo_log (samples, samples->low),
               high = qd_samples_undo_log (samples, samples->high);
  double peak = -INFINITY;

  for (gsize cell = 0; cell < qd_kriging_result_count_cells (result); cell++)
    peak = fmax (peak, result->log_means[cell]);
  peak = qd_samples_undo_log (samples, peak);
  if (peak > high + MAX_OVERSHOOT * (high - low) && high > low)
    qd_job_warn (
        job,
        _ ("The back-transformed mean reaches %s, far beyond the highest sample, %s. It rests on the model’s variance; the median does not."),
        qd_label_number (peak, 3).text, qd_label_number (high, 3).text);
}

static void
warn_of_negatives (const QdKrigingResult *result, const QdKrigingParams *params, QdJob *job)
{
  const QdSamples *samples = result->samples;
  const double low = qd_samples_undo_log (samples, samples->low),
               high = qd_samples_undo_log (samples, samples->high);
  const QdKrigingUnits units = qd_kriging_units (samples, params);
  guint n = 0, n_negative = 0;

  if (low < -1e-12 * samples->log_offset || low > NEAR_ZERO * (high - low) || !isnan (params->floor)
      || (samples->is_log && !units.back_transforms))
    return;
  for (gsize cell = 0; cell < qd_kriging_result_count_cells (result); cell += get_stride (result))
    {
      n += !isnan (result->prediction[cell]);
      n_negative +=
          qd_kriging_result_get (result, &units, QD_QUANTITY_PREDICTION, cell) < -1e-9 * high;
    }
  if (n_negative > MAX_NEGATIVE_SHARE * n)
    qd_job_warn (
        job,
        _ ("About %s%% of the cells are negative, although no sample is. A floor of 0 would raise them."),
        qd_label_number (100.0 * n_negative / n, 2).text);
}

/* Kriging honours a sample exactly, so a nugget leaves a spike in a cell that is centred on one. */
static void
warn_of_spikes (const QdKrigingResult *result, QdJob *job)
{
  const QdSamples *samples = result->samples;
  guint n = 0, n_centred = 0;

  for (guint i = 0; i < samples->n; i += samples->n / JUDGED_SAMPLES + 1, n++)
    {
      const QdCoordinates place = samples->coordinates[i];
      int column, row;

      n_centred += qd_kriging_result_find_cell (result, place.x, place.y, &column, &row)
                   && result->problem.columns[column].position == place.x
                   && result->problem.rows[row].position == place.y;
    }
  if (4 * n_centred > n && qd_kriging_result_count_cells (result) > samples->n)
    qd_job_warn (
        job,
        _ ("Cells that are centred on samples take their values exactly, with a variance of 0, while the nugget smooths the cells beside them. To smooth them all, move the extent by a little."));
}

void
qd_kriging_advise_on_grid (const QdKrigingResult *result, const QdKrigingParams *params, QdJob *job)
{
  if (result->model.shape >= QD_SHAPE_GAUSSIAN || params->kind == QD_KRIGING_UNIVERSAL)
    warn_of_overshoot (result, job);
  if (result->log_means != NULL)
    warn_of_high_means (result, job);
  warn_of_negatives (result, params, job);
  if (result->model.nugget > 1e-3 * result->model.psill)
    warn_of_spikes (result, job);
  /* The mean is all that simple kriging has far from the samples, and the sill is its variance. */
  if (result->model.has_no_sill && params->kind == QD_KRIGING_SIMPLE)
    qd_job_warn (job, "%s", qd_variogram_explain_no_sill ());
  if (params->hull && result->samples->hull->len < 3)
    qd_job_warn (
        job, _ ("The samples lie on one line, so their hull has no area and the grid is empty."));
  if (result->n_systems == 0)
    qd_job_warn (job,
                 _ ("No cell has enough samples within the search radius, so the grid is empty."));
}

/* The leave-one-out error of @model from the nearest samples, or NaN after an error. */
static double
try_model (const QdKrigingResult *result,
           const QdVariogramModel *model,
           double angle,
           double ratio,
           QdJob *job,
           GError **error)
{
  QdKrigingProblem problem = result->problem;
  g_autofree QdValidation *validation = NULL;

  problem.panels = NULL;
  problem.plan.nmax = QD_KRIGING_FEW;
  problem.plan.nmin = 1;
  problem.plan.per_quadrant = 0;
  problem.plan.max_key = INFINITY;
  qd_variogram_model_apply (model, &problem.plan);
  qd_kriging_set_anisotropy (&problem.plan, &result->samples->bulk, angle, ratio);
  validation = qd_kriging_validate (&problem, JUDGED_SAMPLES, job, error);
  return validation != NULL ? validation->rmse : NAN;
}

/* A slope gives the samples a grain too, so cross-validation has the last word. */
gboolean
qd_kriging_advise_on_anisotropy (const QdKrigingResult *result,
                                 const QdKrigingParams *params,
                                 QdJob *job,
                                 GError **error)
{
  static const double ratios[] = { 0.5, 0.25, 0.1 };
  const double angle = fmod (5 * round (result->samples->grain_azimuth / 5), 180);
  QdKrigingParams along = *params;
  QdVariogram variogram;
  QdVariogramModel model;
  double plain, best = INFINITY, best_ratio = 1;

  if (isnan (angle) || result->samples->n > MAX_TRIAL_SAMPLES || params->anisotropy != NULL
      || !isnan (params->direction) || params->model != QD_PARAM_UNSET || !isnan (params->range)
      || !isnan (params->kappa) || result->variogram == NULL || result->variogram->is_close_up)
    return TRUE;

  along.direction = angle;
  along.is_interactive = FALSE;
  if (!qd_variogram_compute (&variogram, result->samples, &along, FALSE, job, error)
      || isnan (plain = try_model (result, &result->model, 0, 1, job, error)))
    return error == NULL || *error == NULL;

  model = qd_variogram_fit_freely (&variogram);
  for (guint i = 0; i < G_N_ELEMENTS (ratios) && model.psill > 0; i++)
    {
      const double rmse = try_model (result, &model, angle, ratios[i], job, error);

      if (isnan (rmse))
        return error == NULL || *error == NULL;
      best_ratio = rmse < best ? ratios[i] : best_ratio;
      best = MIN (best, rmse);
    }
  if (best < MAX_ERROR_SHARE * plain)
    qd_job_warn (
        job,
        _ ("The values change less along azimuth %.0f° than across it. An anisotropy with that angle and a ratio of %g would cut the leave-one-out error from %s to %s."),
        angle, best_ratio, qd_label_number (plain, 3).text, qd_label_number (best, 3).text);
  return TRUE;
}
