/* Takes blocks of a grid through a device, in batches that fit its room. Half of that is for the
 * systems, a quarter for a batch's sets and results, and a quarter for the results of a whole grid.
 */

#include "qd-kriging-device.h"

/* More than this makes no card faster: the sets of one batch, and the systems held at once. An
 * integrated GPU has few threads, and factors all that it holds in one launch. */
#define MAX_SET_ENTRIES (32 << 20)
#define MAX_SYSTEM_BYTES (768 << 20)
#define MAX_INTEGRATED_SYSTEM_BYTES (128 << 20)

#define MAX_WHOLE_GRID_CELLS (1 << 24)
#define RESULT_BYTES (2 * sizeof (double))

static gboolean
send_inputs (QdKrigingRun *run, GError **error)
{
  const QdKrigingSurface *surface = run->blocks->surface;
  const QdKrigingProblem *problem = run->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const guint64 stamp = run->blocks->stamp;
  QdQueue *queue = run->queue;

  if (problem->panels != NULL)
    qd_kriging_run_send_panels (run);
  else if (!qd_kriging_run_send_index (run, error))
    return FALSE;

  run->list = qd_queue_send (queue, QD_SLOT_BLOCKS, stamp, run->blocks->list,
                             run->blocks->n_blocks * sizeof (guint32));
  run->lines = qd_queue_send (queue, QD_SLOT_LINES, stamp, problem->columns,
                              (plan->width + plan->height) * sizeof (QdKrigingLine));
  run->curve = qd_queue_send (queue, QD_SLOT_CURVE, stamp, problem->curve,
                              problem->curve != NULL ? sizeof (QdKrigingCurve) : 0);
  run->samples = qd_queue_send (queue, QD_SLOT_SAMPLES, surface->samples->stamp, problem->samples,
                                plan->n_samples * sizeof (QdKrigingSample));
  return TRUE;
}

/* Kriges @range, @step blocks at a time, into the results that the batch describes, and fetches
 * them into @output. */
static gboolean
fill_results (QdKrigingRun *run, QdRange range, guint step, QdKrigingOutput output, GError **error)
{
  const gsize bytes = run->batch.n_results * sizeof (double), end = range.first + range.count;
  const gsize stretch =
      output.stride == run->batch.n_columns ? bytes : run->batch.n_columns * sizeof (double);

  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, 2 * bytes);
  for (gsize first = range.first; first < end; first += step)
    {
      run->batch.first_block = first;
      run->n_cells = MIN (step, end - first) * QD_KRIGING_BLOCK_CELLS;
      if (!(run->problem->panels != NULL ? qd_kriging_run_globally (run, error)
                                         : qd_kriging_run_locally (run, error)))
        return FALSE;
    }

  for (gsize i = 0; i < bytes / stretch; i++)
    {
      qd_queue_download (run->queue, run->results, i * stretch,
                         output.prediction + i * output.stride, stretch);
      qd_queue_download (run->queue, run->results, bytes + i * stretch,
                         output.variance + i * output.stride, stretch);
    }
  return qd_queue_wait (run->queue, error);
}

/* Of @count blocks in order from number @first, those that make a rectangle: whole rows of them, or
 * a part of one. */
static gsize
count_rectangle (const QdKrigingBlocks *blocks, gsize first, gsize count)
{
  const gsize per_row = blocks->per_row;

  return first % per_row == 0 && count >= per_row ? count / per_row * per_row
                                                  : MIN (count, per_row - first % per_row);
}

/* Kriges the blocks of @range into the rectangle that the blocks of @shape would make if the list
 * were in order. */
static gboolean
fill_rectangle (QdKrigingRun *run, QdRange range, guint step, QdRange shape, GError **error)
{
  const QdKrigingSurface *surface = run->blocks->surface;
  const gsize per_row = run->blocks->per_row;
  const guint column = shape.first % per_row * QD_KRIGING_BLOCK_SIDE,
              row = shape.first / per_row * QD_KRIGING_BLOCK_SIDE;
  const guint n_columns =
                  MIN (shape.count * QD_KRIGING_BLOCK_SIDE, surface->grid.size.width - column),
              n_rows = MIN (qd_div_up (shape.count, per_row) * QD_KRIGING_BLOCK_SIDE,
                            surface->grid.size.height - row);
  const gsize cell = (gsize) row * surface->grid.size.width + column;

  run->batch = (QdKrigingBatch){ .first_column = column,
                                 .first_row = row,
                                 .n_columns = n_columns,
                                 .n_results = n_rows * n_columns };
  return fill_results (run, range, step,
                       (QdKrigingOutput){ surface->prediction + cell, surface->variance + cell,
                                          surface->grid.size.width },
                       error);
}

static gboolean
fill_staging (QdKrigingRun *run, QdRange range, GError **error)
{
  const QdKrigingOutput output = qd_kriging_blocks_find_staged (run->blocks, range.first);

  run->batch = (QdKrigingBatch){ .is_packed = TRUE,
                                 .n_columns = output.stride,
                                 .n_results = range.count * QD_KRIGING_BLOCK_CELLS };
  return fill_results (run, range, range.count, output, error);
}

static gboolean
fill_in_steps (QdKrigingRun *run, guint step, GError **error)
{
  const gsize end = run->range.first + run->range.count;

  for (QdRange part = { run->range.first, 0 }; part.first < end; part.first += part.count)
    {
      part.count = MIN (step, end - part.first);
      if (run->blocks->staging == NULL)
        part.count = count_rectangle (run->blocks, part.first, part.count);
      if (!(run->blocks->staging == NULL ? fill_rectangle (run, part, step, part, error)
                                         : fill_staging (run, part, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
qd_kriging_run_on_device (QdKrigingBlocks *blocks, QdQueue *queue, QdRange range, GError **error)
{
  QdKrigingSurface *surface = blocks->surface;
  const QdDeviceInfo *device = qd_device_get_info (qd_queue_get_device (queue));
  const gsize room = qd_queue_get_room (queue),
              capacity = qd_kriging_get_capacity (&blocks->problem);
  const gsize cell_bytes = (capacity + 1) * sizeof (guint32) + RESULT_BYTES;
  const guint step =
      MAX (MIN (MAX_SET_ENTRIES / capacity, room / 4 / cell_bytes) / QD_KRIGING_BLOCK_CELLS, 1);
  const gboolean sends_whole_grid = blocks->staging != NULL && 2 * range.count > blocks->n_blocks
                                    && qd_kriging_grid_count_cells (&surface->grid)
                                           <= MIN (MAX_WHOLE_GRID_CELLS, room / 4 / RESULT_BYTES);
  QdKrigingRun run = {
    blocks, &blocks->problem,
    queue,  device,
    range,  MIN (room / 2, device->is_integrated ? MAX_INTEGRATED_SYSTEM_BYTES : MAX_SYSTEM_BYTES)
  };

  if (!send_inputs (&run, error)
      || !(sends_whole_grid
               ? fill_rectangle (&run, range, step, (QdRange){ 0, blocks->n_blocks }, error)
               : fill_in_steps (&run, step, error)))
    return FALSE;

  memset (blocks->is_staged + range.first, blocks->staging != NULL && !sends_whole_grid,
          range.count);
  blocks->n_systems += run.n_systems;
  return TRUE;
}
