#include "qd-kriging-predict.h"

#include "qd-chunks.h"
#include "qd-kriging-list.h"
#include "qd-kriging-precision.h"
#include "qd-kriging-predict-blocks.h"

#define VALIDITY_PROBES_PER_SIDE 16

static gboolean
predict_points (QdKrigingSurface *surface,
                const QdKrigingLayout *layout,
                QdJob *job,
                GError **error)
{
  const gsize n = surface->grid.size.width;
  qd_automemory double *results = qd_job_alloc (job, n, 2 * sizeof *results, error);

  if (results == NULL
      || !qd_kriging_predict_list (surface->predictor, &layout->problem,
                                   (QdKrigingOutput){ results, results + n }, &surface->n_systems,
                                   job, error))
    return FALSE;

#pragma omp parallel for num_threads(qd_chunks_cut(n, qd_job_get_threads(job)).threads)
  for (gsize i = 0; i < n; i++)
    {
      surface->prediction[layout->list[i]] = results[i];
      surface->variance[layout->list[i]] = results[n + i];
    }
  qd_kriging_report_precision (&(QdKrigingBlocks){ surface, layout->problem, job },
                               surface->params.precision);
  return TRUE;
}

/* Fills in the surface's predictions, which it allocates, and its variances. With @gives_log_means,
 * each prediction is the logarithm of a lognormal mean. */
static gboolean
fill_cells (QdKrigingSurface *surface,
            QdKrigingLayout *layout,
            gboolean gives_log_means,
            QdJob *job,
            GError **error)
{
  layout->problem.plan.lognormal_sill = gives_log_means ? layout->problem.plan.sill : 0;
  surface->n_systems = surface->predictor->neighbourhood.is_global;
  surface->prediction =
      qd_job_alloc (job, qd_kriging_grid_count_cells (&surface->grid), sizeof (double), error);
  if (surface->prediction == NULL
      || !(layout->list != NULL ? predict_points : qd_kriging_predict_blocks) (surface, layout, job,
                                                                               error))
    return FALSE;

  qd_kriging_layout_mask (layout, surface->prediction, qd_job_get_threads (job));
  qd_kriging_layout_mask (layout, surface->variance, qd_job_get_threads (job));
  return TRUE;
}

static gboolean
check_cell (const QdKrigingSurface *surface, gsize cell, QdJob *job, GError **error)
{
  const QdSitePoints *points = surface->targets->points;
  const int width = surface->grid.size.width;
  const QdCoordinates at =
      points != NULL ? points->coordinates[cell]
                     : qd_kriging_grid_get_centre (&surface->grid, cell % width, cell / width);

  return qd_kriging_check_validity (surface->predictor, qd_kriging_place (TRUE, at.x, at.y),
                                    QD_KRIGING_NO_SAMPLE, job, error);
}

/* The first of the cells that are farthest from the mean. */
static gsize
find_farthest (const QdKrigingSurface *surface, int threads)
{
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  const double mean = surface->samples->mean;
  gsize farthest = n_cells;
  double most = 0;

#pragma omp parallel for num_threads(threads) reduction(max : most)
  for (gsize cell = 0; cell < n_cells; cell++)
    most = MAX (fabs (surface->prediction[cell] - mean), most);
#pragma omp parallel for num_threads(threads) reduction(min : farthest)
  for (gsize cell = 0; cell < n_cells; cell++)
    if (fabs (surface->prediction[cell] - mean) == most)
      farthest = MIN (farthest, cell);
  return farthest < n_cells ? farthest : 0;
}

/* Tries the neighbourhoods of some cells, and of the one that is farthest from the mean. */
static gboolean
check_validity (const QdKrigingSurface *surface, QdJob *job, GError **error)
{
  const gsize width = surface->grid.size.width, height = surface->grid.size.height;
  /* A list is one row, and gets all the probes. */
  const gsize per_row =
      VALIDITY_PROBES_PER_SIDE * VALIDITY_PROBES_PER_SIDE / MIN (height, VALIDITY_PROBES_PER_SIDE);

  for (gsize row = 0; row < height; row += qd_div_up (height, VALIDITY_PROBES_PER_SIDE))
    for (gsize column = 0; column < width; column += qd_div_up (width, per_row))
      if (!check_cell (surface, row * width + column, job, error))
        return FALSE;
  return check_cell (surface, find_farthest (surface, qd_job_get_threads (job)), job, error);
}

QdKrigingSurface *
qd_kriging_predict (QdKrigingPredictor *predictor,
                    QdKrigingTargets *targets,
                    const QdKrigingSurfaceParams *params,
                    gboolean adds_log_means,
                    QdJob *job,
                    GError **error)
{
  const QdKrigingGrid *grid = &targets->grid;
  g_autoptr (QdKrigingSurface) surface = g_atomic_rc_box_new (QdKrigingSurface);
  g_autoptr (QdKrigingLayout) layout = NULL;

  *surface = (QdKrigingSurface){ g_atomic_rc_box_acquire (predictor), predictor->samples, *grid,
                                 g_atomic_rc_box_acquire (targets), *params };
  surface->variance =
      qd_job_alloc (job, qd_kriging_grid_count_cells (grid), sizeof (double), error);
  /* The means take a pass of their own, so that the kernels have two outputs and no more. */
  if (surface->variance == NULL
      || (layout = qd_kriging_layout_new (predictor, targets, params, job, error)) == NULL
      || (adds_log_means && !fill_cells (surface, layout, TRUE, job, error)))
    return NULL;
  surface->log_means = g_steal_pointer (&surface->prediction);

  if (!fill_cells (surface, layout, FALSE, job, error)
      || (qd_kriging_may_be_invalid (predictor) && !check_validity (surface, job, error)))
    return NULL;
  return g_steal_pointer (&surface);
}
