#include "qd-kriging-advice.h"

#include "qd-chunks.h"
#include "qd-text.h"
#include "qd-variogram-fit.h"

/* About this many cells, and this many samples, are looked at. */
#define PROBED_CELLS 4000
#define PROBED_SAMPLES 500

/* As multiples of the range of the samples' values. */
#define MAX_OVERSHOOT 0.5
#define NEAR_ZERO 0.25

/* A few cells just below zero are in most maps of rain or of a pollutant. */
#define MAX_NEGATIVE_SHARE 0.01

static gsize
get_stride (const QdKrigingSurface *surface)
{
  return (qd_kriging_grid_count_cells (&surface->grid) / PROBED_CELLS) | 1;
}

/* Smooth models and drifts can swing far beyond the data with no other sign of trouble. */
static void
warn_of_overshoot (const QdKrigingSurface *surface, QdJob *job)
{
  const QdSamples *samples = surface->samples;
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  const double leeway = MAX_OVERSHOOT * (samples->high - samples->low);

  for (gsize cell = 0; cell < n_cells && leeway > 0; cell += get_stride (surface))
    if (surface->prediction[cell] < samples->low - leeway
        || surface->prediction[cell] > samples->high + leeway)
      {
        qd_job_warn (
            job, "%s",
            surface->predictor->problem.plan.n_drift > 1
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
warn_of_high_means (const QdKrigingSurface *surface, QdJob *job)
{
  const QdSamples *samples = surface->samples;
  const double low = qd_transform_back (&samples->transform, samples->low),
               high = qd_transform_back (&samples->transform, samples->high);
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  const int threads = qd_chunks_cut (n_cells, qd_job_get_threads (job)).threads;
  double peak = -INFINITY;

#pragma omp parallel for num_threads(threads) reduction(max : peak)
  for (gsize cell = 0; cell < n_cells; cell++)
    peak = MAX (surface->log_means[cell], peak);
  peak = qd_transform_back (&samples->transform, peak);
  if (peak > high + MAX_OVERSHOOT * (high - low) && high > low)
    qd_job_warn (
        job,
        _ ("The back-transformed mean reaches %s, far beyond the highest sample, %s. It rests on the model’s variance; the median does not."),
        qd_label_number (peak, 3).text, qd_label_number (high, 3).text);
}

static void
warn_of_negatives (const QdKrigingSurface *surface, const QdKrigingUnitsParams *params, QdJob *job)
{
  const QdSamples *samples = surface->samples;
  const double low = qd_transform_back (&samples->transform, samples->low),
               high = qd_transform_back (&samples->transform, samples->high);
  const QdKrigingUnits units = qd_kriging_units (samples, params);
  guint n = 0, n_negative = 0;

  if (low < -1e-12 * samples->transform.log_offset || low > NEAR_ZERO * (high - low)
      || !isnan (params->floor) || !qd_kriging_units_are_measured (&units, QD_QUANTITY_PREDICTION))
    return;
  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (&surface->grid);
       cell += get_stride (surface))
    {
      n += !isnan (surface->prediction[cell]);
      n_negative +=
          qd_kriging_surface_get (surface, &units, QD_QUANTITY_PREDICTION, cell) < -1e-9 * high;
    }
  if (n_negative > MAX_NEGATIVE_SHARE * n)
    qd_job_warn (
        job,
        surface->targets->points != NULL
            ? _ (
                "About %s%% of the points get a negative prediction, although no sample is negative. A floor of 0 would raise them.")
            : _ (
                "About %s%% of the cells are negative, although no sample is. A floor of 0 would raise them."),
        qd_label_number (100.0 * n_negative / n, 2).text);
}

static gboolean
is_level_with_cells (const QdKrigingGrid *grid, double z)
{
  const double level = floor ((z - grid->z_min) / (grid->z_max - grid->z_min) * grid->depth);

  return grid->depth == 0
         || (level >= 0 && level < grid->depth && qd_kriging_grid_get_z (grid, level) == z);
}

/* Kriging honours a sample exactly, so a nugget leaves a spike in a cell that is centred on one. */
static void
warn_of_spikes (const QdKrigingSurface *surface, QdJob *job)
{
  const QdSamples *samples = surface->samples;
  guint n = 0, n_centred = 0;

  for (guint i = 0; i < samples->n; i += samples->n / PROBED_SAMPLES + 1, n++)
    {
      const QdCoordinates place = samples->coordinates[i];
      QdCoordinates centre;
      int column, row;

      if (!qd_kriging_grid_find_cell (&surface->grid, place.x, place.y, &column, &row))
        continue;
      centre = qd_kriging_grid_get_centre (&surface->grid, column, row);
      n_centred += centre.x == place.x && centre.y == place.y
                   && is_level_with_cells (&surface->grid, samples->samples[i].z);
    }
  if (4 * n_centred > n && qd_kriging_grid_count_cells (&surface->grid) > samples->n)
    qd_job_warn (
        job,
        _ ("Cells that are centred on samples take their values exactly, with a variance of 0, while the nugget smooths the cells beside them. To smooth them all, move the extent by a little."));
}

static gboolean
is_empty (const QdKrigingSurface *surface)
{
  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (&surface->grid); cell++)
    if (!isnan (surface->prediction[cell]))
      return FALSE;
  return TRUE;
}

/* A boundary and a drift's raster have warnings of their own. */
static void
explain_emptiness (const QdKrigingSurface *surface, QdJob *job)
{
  const QdKrigingPlan *plan = &surface->predictor->problem.plan;
  const gboolean are_points = surface->targets->points != NULL;

  if (surface->params.hull && surface->samples->hull->len < 3)
    qd_job_warn (
        job, _ ("The samples lie on one line, so their hull has no area and the grid is empty."));
  else if (surface->n_systems == 0 && (isfinite (plan->max_key) || plan->nmin > 1))
    qd_job_warn (
        job, "%s",
        are_points
            ? _ ("No point has enough samples within the search radius, so none has a prediction.")
            : _ ("No cell has enough samples within the search radius, so the grid is empty."));
  else if (surface->params.hull)
    qd_job_warn (job, "%s",
                 are_points
                     ? _ ("No point lies inside the samples’ hull, so none has a prediction.")
                     : _ ("No cell lies inside the samples’ hull, so the grid is empty."));
}

void
qd_kriging_advise (const QdKrigingSurface *surface, const QdKrigingUnitsParams *params, QdJob *job)
{
  const QdVariogramModel *model = &surface->predictor->model;
  const QdKrigingPlan *plan = &surface->predictor->problem.plan;
  const QdKrigingKind kind = surface->predictor->trend.kind;

  if (qd_variogram_model_has_shape (model, QD_SHAPE_GAUSSIAN) || !isnan (model->kappa)
      || plan->n_drift > 1)
    warn_of_overshoot (surface, job);
  if (surface->log_means != NULL)
    warn_of_high_means (surface, job);
  warn_of_negatives (surface, params, job);
  if (model->nugget > 1e-3 * qd_variogram_model_get_sill (model) && !plan->has_errors
      && surface->params.block.n == 0)
    warn_of_spikes (surface, job);
  /* The mean is all that simple kriging has far from the samples, and the sill is its variance. */
  if (model->has_no_sill && kind == QD_KRIGING_SIMPLE)
    qd_job_warn (job, "%s", qd_variogram_explain_no_sill ());
  if (is_empty (surface))
    explain_emptiness (surface, job);
}
