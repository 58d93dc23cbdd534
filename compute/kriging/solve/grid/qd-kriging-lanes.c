/* Under hybrid the list of blocks is sorted by the samples in each, after Jiang and Zhang (2015).
 * Devices take the sparse ones from its start, where most cells share a system, and the CPU the
 * dense ones from its end. */

#include "qd-kriging-lanes.h"

#include "qd-kriging-device.h"
#include "qd-kriging-precision.h"

#define MAX_COUNTED_SAMPLES 2500
#define MIN_BLOCKS_PER_THREAD 8
#define DENSITIES 256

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

static void
count_samples (const QdKrigingBlocks *blocks, guint8 *counts)
{
  const QdSamples *samples = blocks->surface->samples;
  const QdExtent *extent = &blocks->surface->grid.extent;
  const QdSize size = blocks->surface->grid.size;
  const double per_x = size.width / qd_extent_width (extent),
               per_y = size.height / qd_extent_height (extent);

  for (guint i = 0; i < samples->n; i += samples->n / MAX_COUNTED_SAMPLES + 1)
    {
      const QdCoordinates place = samples->coordinates[i];
      const double x = samples->lonlat ? qd_longitude_from (place.x, extent->x_min) : place.x;
      const double column = (x - extent->x_min) * per_x, row = (extent->y_max - place.y) * per_y;

      if (column >= 0 && column < size.width && row >= 0 && row < size.height)
        {
          guint8 *count = &counts[(guint) row / QD_KRIGING_BLOCK_SIDE * blocks->per_row
                                  + (guint) column / QD_KRIGING_BLOCK_SIDE];

          *count += *count < DENSITIES - 1;
        }
    }
}

/* A counting sort. Blocks of equal density stay in the order of their rows. */
static void
sort_by_density (gpointer data)
{
  QdKrigingBlocks *blocks = data;
  g_autofree guint8 *counts = g_new0 (guint8, blocks->n_blocks);
  guint starts[DENSITIES + 1] = { 0 };

  count_samples (blocks, counts);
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
 * blocks for the threads. */
static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  QdKrigingBlocks *blocks = data;
  const gsize threads = qd_job_get_threads (blocks->job);
  const guint cuts = threads > 1 && range.count < MIN_BLOCKS_PER_THREAD * threads ? 2 : 1;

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

/* A rough cost on one core: a part for each cell, and a part for each of the systems, which are
 * about as many as samples times neighbours. */
static double
estimate_ns (const QdKrigingSurface *surface)
{
  const double n_cells = qd_kriging_grid_count_cells (&surface->grid),
               n = surface->predictor->problem.plan.nmax, metric = surface->samples->lonlat ? 2 : 1;

  if (surface->predictor->panels != NULL)
    return n_cells * n * (2 * metric + n / 40);
  return metric
         * (n_cells
                * (20 + n * n / 8
                   + 40 * metric * metric * surface->predictor->problem.plan.per_quadrant)
            + MIN (n_cells, n * surface->samples->n) * (n * n + n * n * n / 30));
}

/* Whole rows of blocks come back from a device in one copy, but a row can be too much for a slow
 * one. */
static gsize
choose_grain (const QdKrigingBlocks *blocks)
{
  const double most = MAX (QD_MAX_GRAIN_NS / blocks->block_ns, 1);

  return blocks->staging != NULL ? 1 : MIN (most, blocks->per_row);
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
    .grain = choose_grain (blocks),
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
                                              : &qd_kriging_program,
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

QdKrigingSurface *
qd_kriging_run_lanes (QdKrigingPredictor *predictor,
                      const QdKrigingGrid *grid,
                      const QdKrigingSurfaceParams *params,
                      gboolean gives_log_means,
                      QdJob *job,
                      GError **error)
{
  const gsize n_cells = qd_kriging_grid_count_cells (grid);
  const guint per_row = qd_div_up (grid->size.width, QD_KRIGING_BLOCK_SIDE),
              n_blocks = per_row * qd_div_up (grid->size.height, QD_KRIGING_BLOCK_SIDE);
  const gboolean is_global = predictor->neighbourhood.is_global,
                 by_density = qd_job_get_backend (job) == QD_BACKEND_HYBRID
                              && params->split == QD_KRIGING_SPLIT_DENSITY && !is_global;
  g_autoptr (QdKrigingSurface) surface = g_atomic_rc_box_new (QdKrigingSurface);
  g_autofree QdKrigingLine *lines = make_lines (grid, predictor->samples->lonlat);
  g_autofree guint32 *list = g_new (guint32, n_blocks);
  g_autofree guint8 *is_staged = g_new0 (guint8, n_blocks), *outcomes = g_new0 (guint8, n_blocks);
  qd_automemory double *staging = NULL;
  QdKrigingBlocks blocks = { surface, predictor->problem, job, per_row, n_blocks, list };
  QdKrigingPlan *plan = &blocks.problem.plan;

  *surface = (QdKrigingSurface){ g_atomic_rc_box_acquire (predictor), predictor->samples, *grid,
                                 .block_lanes = g_new0 (guint8, n_blocks) };
  if ((surface->prediction = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL
      || (surface->variance = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL
      || (by_density
          && (staging =
                  qd_job_alloc (job, n_blocks, 2 * sizeof (double) * QD_KRIGING_BLOCK_CELLS, error))
                 == NULL))
    return NULL;

  plan->width = grid->size.width;
  plan->height = grid->size.height;
  plan->shares_systems = !params->no_sharing;
  plan->lognormal_sill = gives_log_means ? plan->sill : 0;
  blocks.problem.columns = lines;
  blocks.problem.rows = lines + grid->size.width;
  blocks.staging = staging;
  blocks.is_staged = is_staged;
  blocks.outcomes = outcomes;
  blocks.stamp = qd_stamp_new ();
  blocks.block_ns = estimate_ns (surface) / n_blocks;
  qd_kriging_choose_precision (&blocks, params->precision);
  if (!run_blocks (&blocks, job, error))
    return NULL;

  qd_kriging_report_precision (&blocks, params->precision);
  if (blocks.n_doubts > 0 && !redo_doubts (&blocks, error))
    return NULL;
  surface->n_systems = blocks.n_systems + is_global;
  return g_steal_pointer (&surface);
}
