/* Shares the blocks of a grid among the lanes.
 *
 * Under hybrid the list of blocks is sorted by the samples in each, after Jiang and Zhang (2015).
 * Devices take the sparse ones from its start, where most cells share a system, and the CPU the
 * dense ones from its end. */

#include "qd-kriging-blocks.h"

#define MAX_COUNTED_SAMPLES 2500
#define MIN_BLOCKS_PER_THREAD 8
#define DENSITIES 256

static QdKrigingBlock
find_block (const QdKrigingGrid *grid, gsize position)
{
  const QdSize size = grid->result->size;
  const guint column = grid->blocks[position] % grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE,
              row = grid->blocks[position] / grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE;

  return (QdKrigingBlock){ column, row, MIN (QD_KRIGING_BLOCK_SIDE, size.width - column),
                           MIN (QD_KRIGING_BLOCK_SIDE, size.height - row) };
}

static QdKrigingOutput
output_in_place (const QdKrigingGrid *grid, QdKrigingBlock block)
{
  const QdKrigingResult *result = grid->result;
  const gsize cell = (gsize) block.row * result->size.width + block.column;

  return (QdKrigingOutput){ result->prediction + cell, result->variance + cell,
                            result->size.width };
}

static void
count_samples (const QdKrigingGrid *grid, guint8 *counts)
{
  const QdSamples *samples = grid->result->samples;
  const QdExtent *extent = &grid->result->extent;
  const QdSize size = grid->result->size;
  const double per_x = size.width / qd_extent_width (extent),
               per_y = size.height / qd_extent_height (extent);

  for (guint i = 0; i < samples->n; i += samples->n / MAX_COUNTED_SAMPLES + 1)
    {
      const QdCoordinates place = samples->coordinates[i];
      const double column =
                       ((samples->lonlat ? qd_longitude_from (place.x, extent->x_min) : place.x)
                        - extent->x_min)
                       * per_x,
                   row = (extent->y_max - place.y) * per_y;

      if (column >= 0 && column < size.width && row >= 0 && row < size.height)
        {
          guint8 *count = &counts[(guint) row / QD_KRIGING_BLOCK_SIDE * grid->blocks_per_row
                                  + (guint) column / QD_KRIGING_BLOCK_SIDE];

          *count += *count < DENSITIES - 1;
        }
    }
}

/* A counting sort. Blocks of equal density stay in the order of their rows. */
static void
sort_by_density (gpointer data)
{
  QdKrigingGrid *grid = data;
  g_autofree guint8 *counts = g_new0 (guint8, grid->n_blocks);
  guint starts[DENSITIES + 1] = { 0 };

  count_samples (grid, counts);
  for (guint block = 0; block < grid->n_blocks; block++)
    starts[counts[block] + 1]++;
  for (guint count = 0; count < DENSITIES; count++)
    starts[count + 1] += starts[count];
  for (guint block = 0; block < grid->n_blocks; block++)
    grid->blocks[starts[counts[block]]++] = block;
}

typedef struct
{
  QdKrigingGrid *grid;
  QdRange range;
  guint cuts; /* along each side of a block */
} CpuRange;

/* Backwards, so that the densest blocks start first and the threads finish together. */
static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const CpuRange *cpu = data;
  QdKrigingGrid *grid = cpu->grid;
  const gsize position =
      cpu->range.first + cpu->range.count - 1 - tile.first / cpu->cuts / cpu->cuts;
  const guint side = QD_KRIGING_BLOCK_SIDE / cpu->cuts, x = tile.first % cpu->cuts * side,
              y = tile.first / cpu->cuts % cpu->cuts * side;
  const QdKrigingBlock block = find_block (grid, position);
  QdKrigingOutput output = grid->aside != NULL ? qd_kriging_grid_find_aside (grid, position)
                                               : output_in_place (grid, block);

  if (x >= block.width || y >= block.height)
    return;

  output.prediction += y * output.stride + x;
  output.variance += y * output.stride + x;
  grid->n_systems += qd_kriging_run_block (level, &grid->result->problem,
                                           (QdKrigingBlock){ block.column + x, block.row + y,
                                                             MIN (side, block.width - x),
                                                             MIN (side, block.height - y) },
                                           output, scratch);
}

/* One dense block can outlast a GPU's whole grid, so a few are cut into quarters for the threads.
 */
static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  QdKrigingGrid *grid = data;
  const gsize threads = qd_job_get_threads (grid->job);
  const guint cuts = threads > 1 && range.count < MIN_BLOCKS_PER_THREAD * threads ? 2 : 1;

  if (threads > 1 && range.count == grid->n_blocks)
    sort_by_density (grid);
  memset (grid->is_aside + range.first, grid->aside != NULL, range.count);
  memset (grid->outcomes + range.first, QD_BLOCK_IN_DOUBLE, range.count);
  return qd_cpu_lane_loop (
      lane, &(QdLoop){ run_tile, 1, qd_kriging_scratch_size (&grid->result->problem), 1 },
      &(CpuRange){ grid, range, cuts }, (QdRange){ 0, range.count * cuts * cuts }, error);
}

static guint8
number_device (QdKrigingGrid *grid, QdDevice *device)
{
  QD_LOCK_SCOPE (&grid->lock);
  QdDevice **devices = grid->result->devices;
  guint8 number = 1;

  while (devices[number] != NULL && devices[number] != device)
    number++;
  devices[number] = device;
  return number;
}

static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  QdKrigingGrid *grid = data;
  guint8 lane;

  if (!qd_kriging_grid_run_on_device (grid, queue, range, error))
    return FALSE;

  lane = number_device (grid, qd_queue_get_device (queue));
  for (gsize position = range.first; position < range.first + range.count; position++)
    grid->result->block_lanes[grid->blocks[position]] = lane;
  return TRUE;
}

static void
put_back (const QdKrigingGrid *grid, int threads)
{
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (gsize position = 0; position < grid->n_blocks; position++)
    if (grid->is_aside[position])
      {
        const QdKrigingBlock block = find_block (grid, position);
        const QdKrigingOutput from = qd_kriging_grid_find_aside (grid, position),
                              to = output_in_place (grid, block);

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
estimate_ns (const QdKrigingResult *result)
{
  const double n_cells = qd_kriging_result_count_cells (result), n = result->problem.plan.nmax,
               metric = result->samples->lonlat ? 2 : 1;

  if (result->factor != NULL)
    return n_cells * n * (2 * metric + n / 40);
  return metric
         * (n_cells * (20 + n * n / 8 + 40 * metric * metric * result->problem.plan.per_quadrant)
            + MIN (n_cells, n * result->samples->n) * (n * n + n * n * n / 30));
}

/* Whole rows of blocks come back from a device in one copy, but a row can be too much for a slow
 * one. */
static gsize
choose_grain (const QdKrigingGrid *grid)
{
  const double most = MAX (QD_MAX_GRAIN_NS / grid->block_ns, 1);

  return grid->aside != NULL ? 1 : MIN (most, grid->blocks_per_row);
}

/* The CPU redoes the blocks that a device without doubles has left in doubt. */
static gboolean
settle_doubts (QdKrigingGrid *grid, GError **error)
{
  QdWork work = { .name = "kriging in doubt", .grain = 1, .run_cpu = run_on_cpu };

  for (guint position = 0; position < grid->n_blocks; position++)
    if (grid->outcomes[position] == QD_BLOCK_IN_DOUBT)
      {
        grid->result->block_lanes[grid->blocks[position]] = 0;
        grid->blocks[work.n_units++] = grid->blocks[position];
      }
  grid->aside = NULL;
  work.cpu_ns = grid->block_ns * work.n_units;
  return qd_job_run (grid->job, &work, grid, error);
}

static const char *
name_work (const QdKrigingGrid *grid)
{
  if (grid->result->factor != NULL)
    return "global kriging";
  if (grid->aside != NULL)
    return grid->tries_single ? "single kriging by density" : "kriging by density";
  return grid->tries_single ? "single kriging grid" : "kriging grid";
}

static gboolean
run_blocks (QdKrigingGrid *grid, QdJob *job, GError **error)
{
  const QdKrigingResult *result = grid->result;
  const gboolean by_density = grid->aside != NULL;
  const QdWork work = {
    .name = name_work (grid),
    .n_units = grid->n_blocks,
    .grain = choose_grain (grid),
    .cpu_ns = estimate_ns (result),
    .bus_bytes =
        2.0 * sizeof (double) * qd_kriging_result_count_cells (result) + 80.0 * result->samples->n,
    .progress = 1 - qd_job_get_progress (job),
    .may_estimate = TRUE,
    .run_cpu = run_on_cpu,
    .run_device = run_on_device,
    .needs_double = !grid->tries_single,
    .program = result->factor != NULL ? &qd_kriging_global_program
               : grid->tries_single   ? &qd_kriging_single_program
                                      : &qd_kriging_program,
    .sort_for_sharing = by_density ? sort_by_density : NULL,
  };

  for (guint block = 0; block < grid->n_blocks; block++)
    grid->blocks[block] = block;
  if (!qd_job_run (job, &work, grid, error))
    return FALSE;
  if (by_density && memchr (grid->is_aside, TRUE, grid->n_blocks) != NULL)
    put_back (grid, qd_job_get_threads (job));
  return TRUE;
}

gboolean
qd_kriging_fill_grid (QdKrigingResult *result,
                      const QdKrigingParams *params,
                      QdJob *job,
                      GError **error)
{
  const gsize n_cells = qd_kriging_result_count_cells (result);
  const guint per_row = qd_div_up (result->size.width, QD_KRIGING_BLOCK_SIDE),
              n_blocks = per_row * qd_div_up (result->size.height, QD_KRIGING_BLOCK_SIDE);
  const gboolean by_density = qd_job_get_backend (job) == QD_BACKEND_HYBRID
                              && params->split == QD_KRIGING_SPLIT_DENSITY
                              && result->factor == NULL;
  g_autofree guint32 *blocks = g_new (guint32, n_blocks);
  g_autofree guint8 *is_aside = g_new0 (guint8, n_blocks);
  g_autofree guint8 *outcomes = g_new0 (guint8, n_blocks);
  qd_automemory double *aside = NULL;
  QdKrigingGrid grid = {
    result,
    job,
    per_row,
    n_blocks,
    blocks,
    qd_stamp_new (),
    estimate_ns (result) / n_blocks,
    .is_aside = is_aside,
    .outcomes = outcomes,
    .tries_single =
        params->precision == QD_KRIGING_SINGLE && qd_kriging_rule_out_single (result) == NULL,
  };
  gboolean done;

  if ((result->prediction = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL
      || (result->variance = qd_job_alloc (job, n_cells, sizeof (double), error)) == NULL
      || (by_density
          && (grid.aside = aside =
                  qd_job_alloc (job, n_blocks, 2 * sizeof (double) * QD_KRIGING_BLOCK_CELLS, error))
                 == NULL))
    return FALSE;

  result->block_lanes = g_new0 (guint8, n_blocks);
  result->problem.plan.width = result->size.width;
  result->problem.plan.height = result->size.height;
  result->problem.columns = result->lines = make_lines (result);
  result->problem.rows = result->lines + result->size.width;

  if (grid.tries_single)
    grid.frame = qd_kriging_make_frame (result);
  g_mutex_init (&grid.lock);
  done = run_blocks (&grid, job, error);
  g_mutex_clear (&grid.lock);

  if (done)
    qd_kriging_grid_report_precision (&grid, params);
  done = done && (grid.n_doubts == 0 || settle_doubts (&grid, error));
  result->n_systems += grid.n_systems;
  return done;
}
