/* Under hybrid the list of blocks is sorted by the samples in each, after Jiang and Zhang (2015).
 * Devices take the sparse ones from its start, where most cells share a system, and the CPU the
 * dense ones from its end. */

#include "qd-kriging-predict.h"

#include "qd-convex-hull.h"
#include "qd-kriging-device.h"
#include "qd-kriging-precision.h"

#define MAX_COUNTED_SAMPLES 2500
#define MIN_UNCUT_BLOCKS 128
#define DENSITIES 256
#define VALIDITY_PROBES_PER_SIDE 16

static QdKrigingBlock
find_block (const QdKrigingBlocks *blocks, gsize position)
{
  const QdSize size = blocks->surface->grid.size;
  const guint column = blocks->list[position] % blocks->per_row * QD_KRIGING_BLOCK_SIDE,
              row = blocks->list[position] / blocks->per_row * QD_KRIGING_BLOCK_SIDE;

  return (QdKrigingBlock){ column, row, MIN (QD_KRIGING_BLOCK_SIDE, size.width - column),
                           MIN (QD_KRIGING_BLOCK_SIDE, size.height - row) };
}

static QdKrigingOutput
output_in_place (const QdKrigingBlocks *blocks, QdKrigingBlock block)
{
  const QdKrigingSurface *surface = blocks->surface;
  const gsize cell = (gsize) block.row * surface->grid.size.width + block.column;

  return (QdKrigingOutput){ surface->prediction + cell, surface->variance + cell,
                            surface->grid.size.width };
}

/* A counting sort. Blocks of equal density stay in the order of their rows. */
static void
sort_by_density (gpointer data)
{
  QdKrigingBlocks *blocks = data;
  const QdSamples *samples = blocks->surface->samples;
  const QdKrigingGrid *grid = &blocks->surface->grid;
  g_autofree guint8 *counts = g_new0 (guint8, blocks->n_blocks);
  guint starts[DENSITIES + 1] = { 0 };

  for (guint i = 0; i < samples->n; i += samples->n / MAX_COUNTED_SAMPLES + 1)
    {
      const QdCoordinates place = samples->coordinates[i];
      const double x = samples->lonlat ? qd_longitude_from (place.x, grid->extent.x_min) : place.x;
      int column, row;

      if (qd_kriging_grid_find_cell (grid, x, place.y, &column, &row))
        {
          guint8 *count = &counts[qd_kriging_grid_find_block (grid, column, row)];

          *count += *count < DENSITIES - 1;
        }
    }
  for (guint block = 0; block < blocks->n_blocks; block++)
    starts[counts[block] + 1]++;
  for (guint count = 0; count < DENSITIES; count++)
    starts[count + 1] += starts[count];
  for (guint block = 0; block < blocks->n_blocks; block++)
    blocks->list[starts[counts[block]]++] = block;
}

typedef struct
{
  QdKrigingBlocks *blocks;
  QdRange range;
  guint cuts; /* along each side of a block */
} CpuRange;

/* Backwards, so that the densest blocks start first and the threads finish together. */
static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const CpuRange *cpu = data;
  QdKrigingBlocks *blocks = cpu->blocks;
  const gsize position =
      cpu->range.first + cpu->range.count - 1 - tile.first / cpu->cuts / cpu->cuts;
  const guint side = QD_KRIGING_BLOCK_SIDE / cpu->cuts, x = tile.first % cpu->cuts * side,
              y = tile.first / cpu->cuts % cpu->cuts * side;
  const QdKrigingBlock block = find_block (blocks, position);
  QdKrigingOutput output = blocks->staging != NULL
                               ? qd_kriging_blocks_find_staged (blocks, position)
                               : output_in_place (blocks, block);

  if (x >= block.width || y >= block.height)
    return;

  output.prediction += y * output.stride + x;
  output.variance += y * output.stride + x;
  blocks->n_systems += qd_kriging_run_block (level, &blocks->problem,
                                             (QdKrigingBlock){ block.column + x, block.row + y,
                                                               MIN (side, block.width - x),
                                                               MIN (side, block.height - y) },
                                             output, scratch);
}

/* One dense block can take longer than a GPU's whole grid, so a short range is cut into quarter
 * blocks for the threads. The cuts move the last digits, so they are the same for any number. */
static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  QdKrigingBlocks *blocks = data;
  const gsize threads = qd_job_get_threads (blocks->job);
  const guint cuts = range.count < MIN_UNCUT_BLOCKS ? 2 : 1;

  if (threads > 1 && range.count == blocks->n_blocks)
    sort_by_density (blocks);
  memset (blocks->is_staged + range.first, blocks->staging != NULL, range.count);
  memset (blocks->outcomes + range.first, QD_BLOCK_IN_DOUBLE, range.count);
  return qd_cpu_lane_loop (
      lane, &(QdLoop){ run_tile, 1, qd_kriging_scratch_size (&blocks->problem), 1 },
      &(CpuRange){ blocks, range, cuts }, (QdRange){ 0, range.count * cuts * cuts }, error);
}

static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  QdKrigingBlocks *blocks = data;
  QdDevice *device = qd_queue_get_device (queue), **devices = blocks->surface->devices;
  guint8 lane = 1;

  if (!qd_kriging_run_on_device (blocks, queue, range, error))
    return FALSE;

  /* A device takes the first free number, unless it has one. */
  while (!g_atomic_pointer_compare_and_exchange (&devices[lane], NULL, device)
         && g_atomic_pointer_get (&devices[lane]) != device)
    lane++;
  for (gsize position = range.first; position < range.first + range.count; position++)
    blocks->surface->block_lanes[blocks->list[position]] = lane;
  return TRUE;
}

static void
unstage (const QdKrigingBlocks *blocks, int threads)
{
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (gsize position = 0; position < blocks->n_blocks; position++)
    if (blocks->is_staged[position])
      {
        const QdKrigingBlock block = find_block (blocks, position);
        const QdKrigingOutput from = qd_kriging_blocks_find_staged (blocks, position),
                              to = output_in_place (blocks, block);

        for (gsize y = 0; y < block.height; y++)
          {
            memcpy (to.prediction + y * to.stride, from.prediction + y * from.stride,
                    block.width * sizeof (double));
            memcpy (to.variance + y * to.stride, from.variance + y * from.stride,
                    block.width * sizeof (double));
          }
      }
}

/* The columns, then the rows. */
static QdKrigingLine *
make_lines (const QdKrigingGrid *grid, gboolean lonlat)
{
  const QdSize size = grid->size;
  QdKrigingLine *lines = g_new (QdKrigingLine, size.width + size.height);

  for (int i = 0; i < size.width; i++)
    lines[i] = qd_kriging_line (lonlat, qd_kriging_grid_get_centre (grid, i, 0).x);
  for (int i = 0; i < size.height; i++)
    lines[size.width + i] = qd_kriging_line (lonlat, qd_kriging_grid_get_centre (grid, 0, i).y);
  return lines;
}

/* Of the cells, those with a set of their own. There are about as many sets as samples on the grid
 * times neighbours, until the cells are too few to meet them all. */
static double
estimate_share (const QdKrigingSurface *surface)
{
  const QdKrigingPlan *plan = &surface->predictor->problem.plan;
  const QdExtent *grid = &surface->grid.extent, *bulk = &surface->samples->bulk;
  const double n_sets = (double) plan->nmax * plan->n_samples
                        * fmin (qd_extent_width (grid) / qd_extent_width (bulk), 1)
                        * fmin (qd_extent_height (grid) / qd_extent_height (bulk), 1);

  return n_sets / (n_sets + qd_kriging_grid_count_cells (&surface->grid));
}

/* A rough cost on one core. */
static double
estimate_ns (const QdKrigingSurface *surface)
{
  const QdKrigingPlan *plan = &surface->predictor->problem.plan;
  const double n_cells = qd_kriging_grid_count_cells (&surface->grid), n = plan->nmax;

  if (surface->predictor->panels != NULL)
    return n_cells * n * ((plan->lonlat ? 4 : 2) + n / 40);
  return n_cells * qd_kriging_estimate_ns (plan, estimate_share (surface));
}

/* The CPU redoes the blocks that a device without doubles has left in doubt. */
static gboolean
redo_doubts (QdKrigingBlocks *blocks, GError **error)
{
  QdWork work = { .name = "kriging in doubt", .grain = 1, .run_cpu = run_on_cpu };

  for (guint position = 0; position < blocks->n_blocks; position++)
    if (blocks->outcomes[position] == QD_BLOCK_IN_DOUBT)
      {
        blocks->surface->block_lanes[blocks->list[position]] = 0;
        blocks->list[work.n_units++] = blocks->list[position];
      }
  blocks->staging = NULL;
  work.cpu_ns = blocks->block_ns * work.n_units;
  return qd_job_run (blocks->job, &work, blocks, error);
}

static const char *
name_work (const QdKrigingBlocks *blocks)
{
  if (blocks->problem.panels != NULL)
    return "global kriging";
  if (blocks->staging != NULL)
    return blocks->tries_single ? "single kriging by density" : "kriging by density";
  return blocks->tries_single ? "single kriging grid" : "kriging grid";
}

static gboolean
run_blocks (QdKrigingBlocks *blocks, QdJob *job, GError **error)
{
  const QdKrigingSurface *surface = blocks->surface;
  const gboolean by_density = blocks->staging != NULL;
  const QdWork work = {
    .name = name_work (blocks),
    .n_units = blocks->n_blocks,
    /* Whole rows of blocks come back from a device in one copy, but a row can be too much for a
     * slow one. */
    .grain = by_density ? 1 : CLAMP (QD_MAX_GRAIN_NS / blocks->block_ns, 1, blocks->per_row),
    .cpu_ns = estimate_ns (surface),
    .bus_bytes = 2.0 * sizeof (double) * qd_kriging_grid_count_cells (&surface->grid)
                 + 80.0 * surface->samples->n,
    .progress = 1 - qd_job_get_progress (job),
    .may_estimate = TRUE,
    .run_cpu = run_on_cpu,
    .run_device = run_on_device,
    .needs_double = !blocks->tries_single,
    .program = blocks->problem.panels != NULL ? &qd_kriging_global_program
               : blocks->tries_single         ? &qd_kriging_single_program
                                              : blocks->program,
    .sort_for_sharing = by_density ? sort_by_density : NULL,
  };

  for (guint block = 0; block < blocks->n_blocks; block++)
    blocks->list[block] = block;
  if (!qd_job_run (job, &work, blocks, error))
    return FALSE;
  if (by_density && memchr (blocks->is_staged, TRUE, blocks->n_blocks) != NULL)
    unstage (blocks, qd_job_get_threads (job));
  return TRUE;
}

/* Fills in the surface's predictions, which it allocates, and its variances. With @gives_log_means,
 * each prediction is the logarithm of a lognormal mean. */
static gboolean
fill_cells (QdKrigingSurface *surface,
            const QdKrigingSurfaceParams *params,
            gboolean gives_log_means,
            QdJob *job,
            GError **error)
{
  const QdKrigingGrid *grid = &surface->grid;
  const guint per_row = qd_div_up (grid->size.width, QD_KRIGING_BLOCK_SIDE),
              n_blocks = per_row * qd_div_up (grid->size.height, QD_KRIGING_BLOCK_SIDE);
  const gboolean is_global = surface->predictor->neighbourhood.is_global,
                 by_density = qd_job_get_backend (job) == QD_BACKEND_HYBRID
                              && params->split == QD_KRIGING_SPLIT_DENSITY && !is_global;
  g_autofree QdKrigingLine *lines = make_lines (grid, surface->samples->lonlat);
  g_autofree guint32 *list = g_new (guint32, n_blocks);
  g_autofree guint8 *is_staged = g_new0 (guint8, n_blocks), *outcomes = g_new0 (guint8, n_blocks);
  qd_automemory double *staging = NULL;
  QdKrigingBlocks blocks = { surface,
                             surface->predictor->problem,
                             job,
                             per_row,
                             n_blocks,
                             list,
                             qd_stamp_new (),
                             estimate_ns (surface) / n_blocks,
                             .is_staged = is_staged,
                             .outcomes = outcomes };
  QdKrigingPlan *plan = &blocks.problem.plan;

  surface->prediction =
      qd_job_alloc (job, qd_kriging_grid_count_cells (grid), sizeof (double), error);
  if (surface->prediction == NULL
      || (by_density
          && (blocks.staging = staging =
                  qd_job_alloc (job, n_blocks, 2 * sizeof (double) * QD_KRIGING_BLOCK_CELLS, error))
                 == NULL))
    return FALSE;

  g_free (surface->block_lanes);
  surface->block_lanes = g_new0 (guint8, n_blocks);
  plan->width = grid->size.width;
  plan->height = grid->size.height;
  plan->shares_systems = !params->no_sharing;
  plan->lognormal_sill = gives_log_means ? plan->sill : 0;
  blocks.problem.columns = lines;
  blocks.problem.rows = lines + grid->size.width;
  blocks.program = qd_kriging_choose_program (plan, estimate_share (surface));
  qd_kriging_choose_precision (&blocks, params->precision);
  if (!run_blocks (&blocks, job, error))
    return FALSE;

  qd_kriging_report_precision (&blocks, params->precision);
  if (blocks.n_doubts > 0 && !redo_doubts (&blocks, error))
    return FALSE;
  surface->n_systems = blocks.n_systems + is_global;
  return TRUE;
}

static gboolean
check_cell (const QdKrigingSurface *surface, gsize cell, QdJob *job, GError **error)
{
  const int width = surface->grid.size.width;
  const QdCoordinates at = qd_kriging_grid_get_centre (&surface->grid, cell % width, cell / width);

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

  for (gsize row = 0; row < height; row += qd_div_up (height, VALIDITY_PROBES_PER_SIDE))
    for (gsize column = 0; column < width; column += qd_div_up (width, VALIDITY_PROBES_PER_SIDE))
      if (!check_cell (surface, row * width + column, job, error))
        return FALSE;
  return check_cell (surface, find_farthest (surface, qd_job_get_threads (job)), job, error);
}

static void
mask_to_hull (QdKrigingSurface *surface, int threads)
{
  const QdSamples *samples = surface->samples;

#pragma omp parallel for num_threads(threads)
  for (int row = 0; row < surface->grid.size.height; row++)
    {
      double west, east;

      qd_convex_hull_span (samples->hull, qd_kriging_grid_get_centre (&surface->grid, 0, row).y,
                           &west, &east);
      for (int column = 0; column < surface->grid.size.width; column++)
        {
          const gsize cell = (gsize) row * surface->grid.size.width + column;
          const double x = qd_kriging_grid_get_centre (&surface->grid, column, row).x;

          if (!(samples->lonlat ? qd_longitude_from (x, west) <= east : x >= west && x <= east))
            {
              surface->prediction[cell] = surface->variance[cell] = NAN;
              if (surface->log_means != NULL)
                surface->log_means[cell] = NAN;
            }
        }
    }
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

  *surface = (QdKrigingSurface){ g_atomic_rc_box_acquire (predictor),
                                 predictor->samples,
                                 *grid,
                                 g_atomic_rc_box_acquire (targets),
                                 *params,
                                 .is_masked = params->hull || targets->is_inside != NULL };
  surface->variance =
      qd_job_alloc (job, qd_kriging_grid_count_cells (grid), sizeof (double), error);
  /* The means take a pass of their own, so that the kernels have two outputs and no more. */
  if (surface->variance == NULL
      || (adds_log_means && !fill_cells (surface, params, TRUE, job, error)))
    return NULL;
  surface->log_means = g_steal_pointer (&surface->prediction);

  if (!fill_cells (surface, params, FALSE, job, error)
      || (qd_kriging_may_be_invalid (predictor) && !check_validity (surface, job, error)))
    return NULL;
  if (params->hull)
    mask_to_hull (surface, qd_job_get_threads (job));
  return g_steal_pointer (&surface);
}
