#include "qd-encoding.h"
#include "qd-kriging-private.h"
#include "qd-text.h"

/* In standard deviations and sills. A fitted range is only found to about the root of the rounding
 * error. */
#define AGREEMENT 1e-6
#define SINGLE_AGREEMENT 1e-4

/* The window validates no more samples than this, so that it keeps up with a slider. */
#define INTERACTIVE_VALIDATION 2000

static void
clear_result (gpointer data)
{
  QdKrigingResult *result = data;

  qd_samples_unref (result->samples);
  g_free (result->variogram);
  g_clear_pointer (&result->index, qd_sample_index_free);
  g_clear_pointer (&result->curve, g_bytes_unref);
  g_clear_pointer (&result->factor, qd_kriging_factor_unref);
  g_free (result->lines);
  g_free (result->validation);
  g_free (result->block_lanes);
  qd_memory_free (result->prediction);
  qd_memory_free (result->variance);
  qd_memory_free (result->log_means);
}

QdKrigingResult *
qd_kriging_result_ref (QdKrigingResult *result)
{
  return g_atomic_rc_box_acquire (result);
}

void
qd_kriging_result_unref (QdKrigingResult *result)
{
  g_atomic_rc_box_release_full (result, clear_result);
}

gboolean
qd_kriging_result_find_cell (const QdKrigingResult *result,
                             double x,
                             double y,
                             int *column,
                             int *row)
{
  const double across = (x - result->extent.x_min) / qd_extent_width (&result->extent),
               down = (result->extent.y_max - y) / qd_extent_height (&result->extent);

  if (!(across >= 0 && across < 1 && down >= 0 && down < 1))
    return FALSE;
  *column = across * result->size.width;
  *row = down * result->size.height;
  return TRUE;
}

static gboolean
parse_place (const QdSamples *samples, const char *text, QdCoordinates *place, GError **error)
{
  double numbers[2];

  if (!qd_parse_numbers (text, ",", numbers, 2) || fabs (numbers[0]) > QD_KRIGING_MAX_EDGE
      || fabs (numbers[1]) > (samples->lonlat ? 90 : QD_KRIGING_MAX_EDGE))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” is not a place. Give it as X,Y, with the longitude first."), text);
  *place = (QdCoordinates){ numbers[0], numbers[1] };
  return TRUE;
}

gboolean
qd_kriging_result_weigh (const QdKrigingResult *result,
                         const QdKrigingParams *params,
                         QdWeights **weights,
                         GError **error)
{
  QdCoordinates place;

  *weights = NULL;
  if (params->weights_at == NULL)
    return TRUE;
  if (!parse_place (result->samples, params->weights_at, &place, error))
    return FALSE;
  *weights = qd_kriging_weigh (&result->problem, place);
  return TRUE;
}

static QdMatch
sniff (const guint8 *head, gsize size)
{
  if (qd_gis_sniff (head, size))
    return QD_MATCH_CERTAIN;
  return qd_text_sniff (head, size) ? QD_MATCH_PLAUSIBLE : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  QdSamples *samples;

  if (paths[0] == NULL || paths[1] != NULL)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("Kriging takes one table at a time."));

  samples = qd_samples_read (paths[0], params, job, error);
  if (samples != NULL)
    samples->path = g_strdup (paths[0]);
  return samples;
}

static gboolean
check_neighbours (const QdSamples *samples, const QdKrigingParams *params, GError **error)
{
  const QdNeighbourhood near = qd_kriging_choose_neighbourhood (samples, params);

  if (params->nmax != QD_PARAM_UNSET && params->per_quadrant != QD_PARAM_UNSET && params->nmax != 0
      && params->nmax < 4 * params->per_quadrant)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("%d neighbours in each quadrant are more than %d in all."),
                    params->per_quadrant, params->nmax);
  if (near.is_global && !qd_kriging_check_global (samples, error))
    return FALSE;
  if (near.nmax > 0 && (guint) params->nmin > near.nmax)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("No cell can have at least %d neighbours and at most %d."), params->nmin,
                    (int) near.nmax);
  if (!isnan (params->mean) && params->kind != QD_KRIGING_SIMPLE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Only simple kriging takes a mean."));
  return TRUE;
}

static gboolean
check_presentation (const QdSamples *samples, const QdKrigingParams *params, GError **error)
{
  if (params->weights_at != NULL
      && !parse_place (samples, params->weights_at, &(QdCoordinates){ 0 }, error))
    return FALSE;
  if (!qd_kriging_params_get_limits (params, &(double){ 0 }, &(double){ 0 }, error))
    return FALSE;
  if (params->back_transform && !params->log && !params->is_interactive)
    return qd_fail (error, QD_ERROR_USAGE, _ ("There is nothing to transform back without --log."));
  return TRUE;
}

/* Sums the window's variogram before the clock starts, so that every timed run does the same work.
 */
static gpointer
fetch (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  const QdSamples *samples = source;
  const QdKrigingParams *params = data;
  QdVariogram variogram;

  if (params->is_interactive && samples->problem == NULL
      && !qd_variogram_compute (&variogram, source, params,
                                qd_kriging_choose_neighbourhood (samples, params).nmax > 0, job,
                                error))
    return NULL;
  return qd_samples_ref (source);
}

static QdKrigingResult *
new_result (QdSamples *samples)
{
  QdKrigingResult *result = g_atomic_rc_box_new0 (QdKrigingResult);

  result->samples = qd_samples_ref (samples);
  return result;
}

static gboolean
add_variogram (QdKrigingResult *result,
               const QdKrigingParams *params,
               gboolean is_for_neighbours,
               QdJob *job,
               GError **error)
{
  result->variogram = g_new (QdVariogram, 1);
  return qd_variogram_compute (result->variogram, result->samples, params, is_for_neighbours, job,
                               error);
}

static gpointer
run_variogram (gpointer samples, gconstpointer params, QdJob *job, GError **error)
{
  g_autoptr (QdKrigingResult) result = new_result (samples);

  if (!add_variogram (result, params, FALSE, job, error)
      || !qd_variogram_fit (&result->model, result->variogram, samples, params, job, error))
    return NULL;
  if (result->model.has_no_sill)
    qd_job_warn (job, "%s", qd_variogram_explain_no_sill ());
  return g_steal_pointer (&result);
}

static QdKrigingResult *
prepare (QdSamples *samples,
         const QdKrigingParams *params,
         gboolean validates,
         QdJob *job,
         GError **error)
{
  g_autoptr (QdKrigingResult) result = new_result (samples);
  const gboolean needs_variogram = params->is_interactive || !qd_variogram_model_is_given (params);

  result->neighbourhood = qd_kriging_choose_neighbourhood (samples, params);
  if (!check_neighbours (samples, params, error)
      || (needs_variogram
          && !add_variogram (result, params, result->neighbourhood.nmax > 0, job, error))
      || !qd_variogram_fit (&result->model, result->variogram, samples, params, job, error)
      || !qd_kriging_pose_problem (result, params, job, error)
      || !qd_kriging_advise_on_anisotropy (result, params, job, error)
      || (validates
          && (result->validation = qd_kriging_validate (
                  &result->problem, params->is_interactive ? INTERACTIVE_VALIDATION : G_MAXUINT,
                  job, error))
                 == NULL))
    return NULL;
  return g_steal_pointer (&result);
}

static gpointer
run_validation (gpointer samples, gconstpointer params, QdJob *job, GError **error)
{
  return prepare (samples, params, TRUE, job, error);
}

static void
mask_to_hull (QdKrigingResult *result)
{
  const QdSamples *samples = result->samples;

  for (int row = 0; row < result->size.height; row++)
    {
      double west, east;

      qd_samples_span_hull (samples, result->problem.rows[row].position, &west, &east);
      for (int column = 0; column < result->size.width; column++)
        {
          const gsize cell = (gsize) row * result->size.width + column;
          const double x = result->problem.columns[column].position;

          if (!(samples->lonlat ? qd_longitude_from (x, west) <= east : x >= west && x <= east))
            {
              result->prediction[cell] = result->variance[cell] = NAN;
              if (result->log_means != NULL)
                result->log_means[cell] = NAN;
            }
        }
    }
}

/* The means take a pass of their own, so that the kernels have two outputs and no more. */
static gboolean
add_log_means (QdKrigingResult *result, const QdKrigingParams *params, QdJob *job, GError **error)
{
  const gsize n_systems = result->n_systems;

  result->problem.plan.lognormal_sill = result->problem.plan.sill;
  if (!qd_kriging_fill_grid (result, params, job, error))
    return FALSE;

  result->problem.plan.lognormal_sill = 0;
  result->n_systems = n_systems;
  result->log_means = g_steal_pointer (&result->prediction);
  g_clear_pointer (&result->variance, qd_memory_free);
  g_clear_pointer (&result->block_lanes, g_free);
  g_clear_pointer (&result->lines, g_free);
  return TRUE;
}

static gpointer
run_kriging (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  QdSamples *samples = source;
  const QdKrigingParams *params = data;
  g_autoptr (QdKrigingResult) result = NULL;
  QdExtent extent;
  QdSize size;

  if (samples->problem != NULL)
    return new_result (samples);
  if (!check_presentation (samples, params, error)
      || !qd_kriging_lay_cells (samples, params, &extent, &size, error)
      || (result = prepare (samples, params, params->cross_validate, job, error)) == NULL)
    return NULL;

  result->size = size;
  result->extent = extent;
  if ((samples->is_log && params->back_transform && params->estimate == QD_KRIGING_MEAN
       && !add_log_means (result, params, job, error))
      || !qd_kriging_fill_grid (result, params, job, error)
      || !qd_kriging_check_validity (result, job, error))
    return NULL;

  if (params->hull)
    mask_to_hull (result);
  qd_kriging_advise_on_grid (result, params, job);
  return g_steal_pointer (&result);
}

static gboolean
are_close (const double *a, const double *b, gsize n, double tolerance)
{
  for (gsize i = 0; i < n; i++)
    if (!(fabs (a[i] - b[i]) <= tolerance) && !(isnan (a[i]) && isnan (b[i])))
      return FALSE;
  return TRUE;
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdKrigingResult *a = result, *b = other;
  const double sill = a->model.nugget + a->model.psill;
  const double agreement = a->is_single || b->is_single ? SINGLE_AGREEMENT : AGREEMENT;
  const gsize n = qd_kriging_result_count_cells (a);

  return n == qd_kriging_result_count_cells (b) && a->model.shape == b->model.shape
         && are_close (&a->model.nugget, &b->model.nugget, 1, AGREEMENT * sill)
         && are_close (a->prediction, b->prediction, n, agreement * sqrt (sill))
         && are_close (a->variance, b->variance, n, agreement * sill);
}

#define SHARED_BY_ALL                                                                              \
  .program = &qd_kriging_program, .sniff = sniff, .load = load,                                    \
  .source_unref = (GDestroyNotify) qd_samples_unref, .fetch = fetch,                               \
  .fetched_unref = (GDestroyNotify) qd_samples_unref,                                              \
  .result_unref = (GDestroyNotify) qd_kriging_result_unref, .agree = agree,                        \
  .write = qd_kriging_write

static void
pin_params (gconstpointer data, gpointer values)
{
  const QdKrigingResult *result = data;
  QdKrigingParams *params = values;

  params->extent = result->extent;
  if (isnan (params->cell_size))
    params->size = result->size;
  if (params->coordinates != QD_PARAM_UNSET)
    {
      params->lonlat = params->coordinates == QD_KRIGING_LONLAT;
      params->planar = !params->lonlat;
    }
}

const QdWorkload qd_kriging_workload = {
  .name = "kriging",
  .command = "krige",
  .title = N_ ("Kriging"),
  .params = &qd_kriging_params,
  .output_formats = ".png .svg .pdf .tif .tiff .nc .asc .csv " QD_GIS_LINE_FORMATS,
  .set_up = qd_kriging_set_up,
  .pin_params = pin_params,
  .run = run_kriging,
  SHARED_BY_ALL,
};

const QdWorkload qd_variogram_workload = {
  .name = "variogram",
  .title = N_ ("Variogram"),
  .params = &qd_variogram_params,
  .output_formats = ".png .svg .pdf .csv",
  .set_up = qd_kriging_set_up_for_doubles,
  .run = run_variogram,
  SHARED_BY_ALL,
};

const QdWorkload qd_validation_workload = {
  .name = "cross-validation",
  .title = N_ ("Cross-validation"),
  .params = &qd_validation_params,
  .output_formats = ".png .svg .pdf .csv",
  .set_up = qd_kriging_set_up_for_doubles,
  .run = run_validation,
  SHARED_BY_ALL,
};
