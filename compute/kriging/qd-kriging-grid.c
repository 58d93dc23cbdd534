/* Runs the kriging kernels over a grid. The unit of work is a block of cells; a device takes whole
 * rows of blocks. */

#include "qd-kriging-private.h"

#include <stdatomic.h>

/* These bound a device's memory whatever the grid: the sets of one band of rows, and the systems
 * held at once. */
#define MAX_SET_ENTRIES (32 << 20)
#define MAX_SYSTEM_BYTES (384 << 20)

#define FACTOR_GROUP 64

typedef struct
{
  QdKrigingProblem problem;
  const QdKrigingResult *result;
  guint blocks_per_row;
  atomic_size_t n_systems;
} Grid;

/* Some rows on their way through a device. */
typedef struct
{
  const Grid *grid;
  QdQueue *queue;
  guint first_row, n_rows;
  QdBuffer *samples, *lines, *sets, *cell_systems, *results;
} Band;

static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Grid *grid = data;
  const QdKrigingPlan *plan = &grid->problem.plan;
  const guint column = tile.first % grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE,
              row = tile.first / grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE;
  const QdKrigingBlock block = { column, row, MIN (QD_KRIGING_BLOCK_SIDE, plan->width - column),
                                 MIN (QD_KRIGING_BLOCK_SIDE, plan->height - row) };

  grid->n_systems += qd_kriging_run_block (level, &grid->problem, block, scratch);
}

static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Grid *grid = data;

  return qd_cpu_lane_loop (
      lane, &(QdLoop){ run_tile, 1, qd_kriging_scratch_size (&grid->problem.plan), 1 }, data, range,
      error);
}

static gboolean
has_few (const QdKrigingPlan *plan)
{
  return plan->nmax <= QD_KRIGING_FEW;
}

/* The neighbours that a device makes room for. */
static guint
capacity_of (const QdKrigingPlan *plan)
{
  return MAX (plan->nmax, QD_KRIGING_FEW);
}

static gboolean
search_band (Band *band, guint32 *n_systems, GError **error)
{
  static const guint32 zero = 0;
  const QdKrigingProblem *problem = &band->grid->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const QdSamples *samples = band->grid->result->samples;
  const guint64 stamp = band->grid->result->index->stamp;
  const gsize n_cells = (gsize) band->n_rows * plan->width;
  QdQueue *queue = band->queue;
  QdBuffer *nodes = qd_queue_send (queue, QD_SLOT_NODES, stamp, problem->nodes,
                                   2 * plan->first_leaf * sizeof (QdKrigingNode));
  QdBuffer *points = qd_queue_send (queue, QD_SLOT_POINTS, stamp, problem->points,
                                    samples->n * sizeof (QdKrigingPoint));
  QdBuffer *counter = qd_queue_send (queue, QD_SLOT_COUNTER, 0, &zero, sizeof zero);

  band->samples = qd_queue_send (queue, QD_SLOT_SAMPLES, samples->stamp, samples->samples,
                                 samples->n * sizeof (QdKrigingSample));
  band->lines = qd_queue_send (queue, QD_SLOT_LINES, stamp, problem->columns,
                               (plan->width + plan->height) * sizeof (QdKrigingLine));
  band->sets =
      qd_queue_buffer (queue, QD_SLOT_SETS, n_cells * capacity_of (plan) * sizeof (guint32));
  band->cell_systems = qd_queue_buffer (queue, QD_SLOT_CELL_SYSTEMS, n_cells * sizeof (guint32));
  band->results = qd_queue_buffer (queue, QD_SLOT_RESULTS, 2 * n_cells * sizeof (double));

  qd_queue_launch (
      queue, has_few (plan) ? "qd_kriging_search_few" : "qd_kriging_search_many",
      QD_LAUNCH_2D (plan->width, band->n_rows, QD_KRIGING_GROUP_SIDE, QD_KRIGING_GROUP_SIDE),
      QD_ARGS (QD_STRUCT (*plan), QD_BUF (nodes), QD_BUF (points), QD_BUF (band->lines),
               QD_U32 (band->first_row), QD_U32 (band->n_rows), QD_BUF (counter),
               QD_BUF (band->sets), QD_BUF (band->cell_systems)));
  qd_queue_download (queue, counter, 0, n_systems, sizeof *n_systems);
  return qd_queue_wait (queue, error);
}

static gboolean
solve_band (const Band *band, guint n_systems, GError **error)
{
  const QdKrigingProblem *problem = &band->grid->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const gsize group_bytes =
      QD_SYSTEM_ENTRIES (capacity_of (plan)) * sizeof (double) * QD_KRIGING_INTERLEAVE;
  const gsize n_groups =
      CLAMP (qd_div_up (n_systems, QD_KRIGING_INTERLEAVE), 1, MAX_SYSTEM_BYTES / group_bytes);
  const guint room = n_groups * QD_KRIGING_INTERLEAVE;
  const gsize first_cell = (gsize) band->first_row * plan->width,
              bytes = sizeof (double) * band->n_rows * plan->width;
  QdBuffer *systems = qd_queue_buffer (band->queue, QD_SLOT_SYSTEMS, n_groups * group_bytes);

  /* With no system at all, one round still marks the cells as empty. */
  for (guint first = 0; first < MAX (n_systems, 1); first += room)
    {
      const guint count = MIN (room, n_systems - first);

      if (count > 0)
        qd_queue_launch (band->queue,
                         has_few (plan) ? "qd_kriging_factor_few" : "qd_kriging_factor_many",
                         QD_LAUNCH_1D (count, FACTOR_GROUP),
                         QD_ARGS (QD_STRUCT (*plan), QD_BUF (band->samples), QD_BUF (band->sets),
                                  QD_U32 (first), QD_U32 (count), QD_BUF (systems)));
      qd_queue_launch (band->queue,
                       has_few (plan) ? "qd_kriging_predict_few" : "qd_kriging_predict_many",
                       QD_LAUNCH_2D (plan->width, band->n_rows, QD_KRIGING_GROUP_SIDE,
                                     QD_KRIGING_GROUP_SIDE / 2),
                       QD_ARGS (QD_STRUCT (*plan), QD_BUF (band->lines), QD_U32 (band->first_row),
                                QD_U32 (band->n_rows), QD_BUF (band->cell_systems), QD_U32 (first),
                                QD_U32 (count), QD_BUF (systems), QD_BUF (band->results)));
    }

  qd_queue_download (band->queue, band->results, 0, problem->prediction + first_cell, bytes);
  qd_queue_download (band->queue, band->results, bytes, problem->variance + first_cell, bytes);
  return qd_queue_wait (band->queue, error);
}

static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Grid *grid = data;
  const QdKrigingPlan *plan = &grid->problem.plan;
  const guint end = MIN ((range.first + range.count) / grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE,
                         plan->height);
  const guint band_rows =
      MAX (MAX_SET_ENTRIES / capacity_of (plan) / plan->width / QD_KRIGING_GROUP_SIDE, 1)
      * QD_KRIGING_GROUP_SIDE;
  gsize total = 0;

  for (guint row = range.first / grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE; row < end;
       row += band_rows)
    {
      Band band = { grid, queue, row, MIN (band_rows, end - row) };
      guint32 n_systems = 0;

      if (!search_band (&band, &n_systems, error) || !solve_band (&band, n_systems, error))
        return FALSE;
      total += n_systems;
    }
  grid->n_systems += total;
  return TRUE;
}

static gboolean
make_plan (QdKrigingPlan *plan,
           const QdKrigingResult *result,
           const QdKrigingParams *params,
           GError **error)
{
  static const guint drift_terms[] = {
    [QD_KRIGING_ORDINARY] = 1, [QD_KRIGING_SIMPLE] = 0, [QD_KRIGING_UNIVERSAL] = 3
  };
  const QdSamples *samples = result->samples;
  const double range = result->model.range;
  double angle, ratio;

  if (!qd_kriging_params_get_anisotropy (params, &angle, &ratio, error))
    return FALSE;

  angle *= QD_RADIANS_PER_DEGREE;
  *plan = (QdKrigingPlan){
    .long_axis = { sin (angle) / range, cos (angle) / range },
    .short_axis = { cos (angle) / (range * ratio), -sin (angle) / (range * ratio) },
    .mean = isnan (params->mean) ? samples->mean : params->mean,
    .max_key = isnan (params->maxdist) ? INFINITY : params->maxdist * params->maxdist,
    .lonlat = samples->lonlat,
    .n_drift = drift_terms[params->kind],
    .nmin = MAX (params->nmin, 1),
    .nmax = params->nmax == 0 ? samples->n : MIN (samples->n, (guint) params->nmax),
    .first_leaf = result->index->first_leaf,
    .width = result->size.width,
    .height = result->size.height,
  };
  qd_variogram_model_apply (&result->model, plan);
  return TRUE;
}

/* The columns, then the rows. */
static QdKrigingLine *
make_lines (const QdKrigingResult *result)
{
  const QdSize size = result->size;
  QdKrigingLine *lines = g_new (QdKrigingLine, size.width + size.height);

  for (int i = 0; i < size.width; i++)
    lines[i] = qd_kriging_line (result->samples->lonlat,
                                qd_extent_column_centre (&result->extent, i, size.width));
  for (int i = 0; i < size.height; i++)
    lines[size.width + i] = qd_kriging_line (
        result->samples->lonlat, qd_extent_row_centre (&result->extent, i, size.height));
  return lines;
}

/* A rough cost on one core: a part for each cell, and a part for each of the systems, which are
 * about as many as samples times neighbours. */
static double
estimate_ns (const QdKrigingResult *result, double n)
{
  const double n_cells = qd_kriging_result_count_cells (result);

  return (result->samples->lonlat ? 2 : 1)
         * (n_cells * (20 + n * n / 8)
            + MIN (n_cells, n * result->samples->n) * (n * n + n * n * n / 30));
}

gboolean
qd_kriging_fill_grid (QdKrigingResult *result,
                      const QdKrigingParams *params,
                      QdJob *job,
                      GError **error)
{
  const gsize n_cells = qd_kriging_result_count_cells (result);
  g_autofree QdKrigingLine *lines = make_lines (result);
  Grid grid = { .result = result,
                .blocks_per_row = qd_div_up (result->size.width, QD_KRIGING_BLOCK_SIDE) };
  QdKrigingPlan plan;
  QdWork work = {
    .name = "kriging grid",
    .n_units = grid.blocks_per_row * qd_div_up (result->size.height, QD_KRIGING_BLOCK_SIDE),
    .grain = grid.blocks_per_row,
    .bus_bytes = 2.0 * sizeof (double) * n_cells + 80.0 * result->samples->n,
    .progress = 1 - qd_job_get_progress (job),
    .may_estimate = TRUE,
    .run_cpu = run_on_cpu,
    .run_device = run_on_device,
  };

  if ((result->index = qd_sample_index_new (result->samples, qd_job_get_threads (job), error))
          == NULL
      || !make_plan (&plan, result, params, error)
      || (result->prediction = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL
      || (result->variance = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL)
    return FALSE;

  grid.problem = (QdKrigingProblem){
    plan,  result->samples->samples, result->index->nodes, result->index->points,
    lines, lines + plan.width,       result->prediction,   result->variance
  };
  work.cpu_ns = estimate_ns (result, plan.nmax);
  if (!qd_job_run (job, &work, &grid, error))
    return FALSE;

  result->n_systems = grid.n_systems;
  return TRUE;
}
