/* Under hybrid the list of blocks is sorted by the samples in each, after Jiang and Zhang (2015).
 * Devices take the sparse ones from its start, where most cells share a system, and the CPU the
 * dense ones from its end. */

#include "qd-kriging-predict-blocks.h"

#include "qd-kriging-device.h"
#include "qd-kriging-precision.h"

#define MAX_COUNTED_SAMPLES 2500
#define MIN_UNCUT_BLOCKS 128
#define DENSITIES 256

static QdKrigingBlock
find_block (const QdKrigingBlocks *blocks, gsize position)
{
  return qd_kriging_grid_get_block (&blocks->surface->grid, blocks->list[position]);
}

static QdKrigingOutput
output_in_place (const QdKrigingBlocks *blocks, QdKrigingBlock block)
{
  const QdKrigingSurface *surface = blocks->surface;
  const gsize cell = (gsize) block.row * surface->grid.size.width + block.column;

  return (QdKrigingOutput){ surface->prediction + cell, surface->variance + cell,
                            surface->grid.size.width };
}

/* A counting sort. Blocks of equal density stay in the order of their rows, as those of a volume
 * all do. */
static void
sort_by_density (gpointer data)
{
  QdKrigingBlocks *blocks = data;
  const QdSamples *samples = blocks->surface->samples;
  const QdKrigingGrid *grid = &blocks->surface->grid;
  g_autofree guint8 *counts = g_new0 (guint8, qd_kriging_grid_count_blocks (grid));
  g_autofree guint32 *list = g_memdup2 (blocks->list, blocks->n_blocks * sizeof *list);
  guint starts[DENSITIES + 1] = { 0 };

  for (guint i = 0; i < samples->n && grid->depth == 0; i += samples->n / MAX_COUNTED_SAMPLES + 1)
    {
      int column, row;

      if (qd_kriging_grid_find_sample (grid, samples, i, &column, &row))
        {
          guint8 *count = &counts[qd_kriging_grid_find_block (grid, column, row)];

          *count += *count < DENSITIES - 1;
        }
    }
  for (guint i = 0; i < blocks->n_blocks; i++)
    starts[counts[list[i]] + 1]++;
  for (guint count = 0; count < DENSITIES; count++)
    starts[count + 1] += starts[count];
  for (guint i = 0; i < blocks->n_blocks; i++)
    blocks->list[starts[counts[list[i]]]++] = list[i];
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
    .cpu_ns = blocks->block_ns * blocks->n_blocks,
    .bus_bytes = 2.0 * sizeof (double) * qd_kriging_grid_count_cells (&surface->grid)
                 + QD_INDEX_BYTES * surface->samples->n,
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

  if (!qd_job_run (job, &work, blocks, error))
    return FALSE;
  if (by_density && memchr (blocks->is_staged, TRUE, blocks->n_blocks) != NULL)
    unstage (blocks, qd_job_get_threads (job));
  return TRUE;
}

gboolean
qd_kriging_predict_blocks (QdKrigingSurface *surface,
                           const QdKrigingLayout *layout,
                           QdJob *job,
                           GError **error)
{
  const QdKrigingGrid *grid = &surface->grid;
  const QdKrigingSurfaceParams *params = &surface->params;
  const guint n_all = qd_kriging_grid_count_blocks (grid);
  const gboolean by_density = qd_job_get_backend (job) == QD_BACKEND_HYBRID
                              && params->split == QD_KRIGING_SPLIT_DENSITY
                              && layout->problem.panels == NULL && grid->depth == 0;
  guint n_blocks;
  g_autofree guint32 *list = qd_kriging_layout_list_blocks (layout, &n_blocks);
  g_autofree guint8 *is_staged = g_new0 (guint8, n_blocks), *outcomes = g_new0 (guint8, n_blocks);
  qd_automemory double *staging = NULL;
  QdKrigingBlocks blocks = { surface,
                             layout->problem,
                             job,
                             qd_div_up (grid->size.width, QD_KRIGING_BLOCK_SIDE),
                             n_blocks,
                             list,
                             qd_stamp_new (),
                             qd_kriging_estimate_ns (&layout->problem)
                                 * qd_kriging_grid_count_cells (grid) / n_all,
                             qd_kriging_choose_program (&layout->problem),
                             .is_staged = is_staged,
                             .outcomes = outcomes };

  g_free (surface->block_lanes);
  surface->block_lanes = g_new0 (guint8, n_all);
  if (n_blocks == 0)
    return TRUE;
  if (by_density
      && (blocks.staging = staging =
              qd_job_alloc (job, n_blocks, 2 * sizeof (double) * QD_KRIGING_BLOCK_CELLS, error))
             == NULL)
    return FALSE;

  qd_kriging_choose_precision (&blocks, params->precision);
  if (!run_blocks (&blocks, job, error))
    return FALSE;

  qd_kriging_report_precision (&blocks, params->precision);
  if (blocks.n_doubts > 0 && !redo_doubts (&blocks, error))
    return FALSE;
  surface->n_systems += blocks.n_systems;
  return TRUE;
}
