#include "qd-kriging-private.h"
#include "qd-text.h"

#include <unistd.h>

#define MAX_EDGE 1e16

/* In standard deviations and sills. A fitted range is only found to about the root of the rounding
 * error. */
#define AGREEMENT 1e-6

static const QdProgram program = { "kriging", .needs_double = TRUE };

static void
clear_result (gpointer data)
{
  QdKrigingResult *result = data;

  qd_samples_unref (result->samples);
  g_free (result->variogram);
  g_clear_pointer (&result->index, qd_sample_index_free);
  qd_memory_free (result->prediction);
  qd_memory_free (result->variance);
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

static QdMatch
sniff (const guint8 *head, gsize size)
{
  return qd_text_sniff (head, size) ? QD_MATCH_PLAUSIBLE : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  if (paths[0] == NULL || paths[1] != NULL)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("Kriging takes one table at a time."));
  return qd_samples_read (paths[0], params, job, error);
}

static gboolean
check_geometry (const QdSamples *samples, const QdKrigingParams *params, GError **error)
{
  if (samples->lonlat && (params->anisotropy != NULL || !isnan (params->direction)))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Anisotropy and directions need planar coordinates, and these are longitude and latitude."));
  if (samples->lonlat && params->kind == QD_KRIGING_UNIVERSAL)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Universal kriging needs planar coordinates, and these are longitude and latitude."));
  return TRUE;
}

static gboolean
check_neighbours (const QdSamples *samples, const QdKrigingParams *params, GError **error)
{
  if (params->nmax == 0 && samples->n > QD_KRIGING_MAX_NEIGHBOURS)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Kriging from all %u samples at once is not available. Use %d neighbours or fewer."),
        samples->n, QD_KRIGING_MAX_NEIGHBOURS);
  if (params->nmax > 0 && params->nmin > params->nmax)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("No cell can have at least %d neighbours and at most %d."), params->nmin,
                    params->nmax);
  if (!isnan (params->mean) && params->kind != QD_KRIGING_SIMPLE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Only simple kriging takes a mean."));
  return TRUE;
}

static gboolean
check_grid (const QdSamples *samples, const QdKrigingParams *params, GError **error)
{
  const QdExtent *extent = &params->extent;
  const double room = (double) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 2;
  const double shrink =
      sqrt (room / (2.0 * sizeof (double) * params->size.width * params->size.height));

  if (samples->lonlat && (extent->y_min < -90 || extent->y_max > 90))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent runs from latitude %g to %g, but latitudes end at ±90°."),
                    extent->y_min, extent->y_max);
  if (MAX (MAX (-extent->x_min, extent->x_max), MAX (-extent->y_min, extent->y_max)) > MAX_EDGE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The extent is too large to work with."));
  if (shrink < 1)
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("A grid of %d×%d cells does not fit in this computer’s memory. %d×%d would."),
        params->size.width, params->size.height, (int) (params->size.width * shrink),
        (int) (params->size.height * shrink));
  return TRUE;
}

/* Sums the window's variogram before the clock starts, so that every timed run does the same work.
 */
static gpointer
fetch (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  const QdKrigingParams *params = data;
  QdVariogram variogram;

  if (!check_geometry (source, params, error)
      || (params->is_interactive && !qd_variogram_compute (&variogram, source, params, job, error)))
    return NULL;
  return qd_samples_ref (source);
}

static QdKrigingResult *
find_model (QdSamples *samples,
            const QdKrigingParams *params,
            gboolean needs_variogram,
            QdJob *job,
            GError **error)
{
  g_autoptr (QdKrigingResult) result = g_atomic_rc_box_new0 (QdKrigingResult);

  result->samples = qd_samples_ref (samples);
  if (needs_variogram)
    {
      result->variogram = g_new (QdVariogram, 1);
      if (!qd_variogram_compute (result->variogram, samples, params, job, error))
        return NULL;
    }
  return qd_variogram_fit (&result->model, result->variogram, samples, params, job, error)
             ? g_steal_pointer (&result)
             : NULL;
}

static gpointer
run_variogram (gpointer samples, gconstpointer params, QdJob *job, GError **error)
{
  return find_model (samples, params, TRUE, job, error);
}

static gpointer
run_kriging (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  QdSamples *samples = source;
  const QdKrigingParams *params = data;
  g_autoptr (QdKrigingResult) result = NULL;

  if (!check_neighbours (samples, params, error) || !check_grid (samples, params, error))
    return NULL;

  result = find_model (samples, params,
                       params->is_interactive || !qd_variogram_model_is_given (params), job, error);
  if (result == NULL)
    return NULL;

  result->size = params->size;
  result->extent = params->extent;
  if (!qd_extent_is_set (&result->extent))
    result->extent = params->is_interactive ? samples->home : samples->extent;
  if (!qd_kriging_fill_grid (result, params, job, error))
    return NULL;

  if (result->n_systems == 0)
    qd_job_warn (job,
                 _ ("No cell has enough samples within the search radius, so the grid is empty."));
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
  const gsize n = qd_kriging_result_count_cells (a);

  return n == qd_kriging_result_count_cells (b) && a->model.shape == b->model.shape
         && are_close (&a->model.nugget, &b->model.nugget, 1, AGREEMENT * sill)
         && are_close (a->prediction, b->prediction, n, AGREEMENT * sqrt (sill))
         && are_close (a->variance, b->variance, n, AGREEMENT * sill);
}

#define SHARED_BY_BOTH                                                                             \
  .program = &program, .sniff = sniff, .load = load,                                               \
  .source_unref = (GDestroyNotify) qd_samples_unref, .fetch = fetch,                               \
  .fetched_unref = (GDestroyNotify) qd_samples_unref,                                              \
  .result_unref = (GDestroyNotify) qd_kriging_result_unref, .agree = agree,                        \
  .write = qd_kriging_write, .write_example = qd_kriging_write_example, .check = qd_kriging_check

const QdWorkload qd_kriging_workload = {
  .name = "kriging",
  .title = N_ ("Kriging"),
  .params = &qd_kriging_params,
  .output_formats = ".png .svg .pdf .csv .asc",
  .run = run_kriging,
  SHARED_BY_BOTH,
};

const QdWorkload qd_variogram_workload = {
  .name = "variogram",
  .title = N_ ("Variogram"),
  .params = &qd_variogram_params,
  .output_formats = ".png .svg .pdf .csv",
  .run = run_variogram,
  SHARED_BY_BOTH,
};
