/* Takes blocks of a grid through a device, in batches that fit its room. The last quarter of that
 * is for the results of a whole grid. */

#include "qd-kriging-device.h"

#define MAX_WHOLE_GRID_CELLS (1 << 24)
#define RESULT_BYTES (2 * sizeof (double))

typedef struct
{
  QdKrigingRun run;
  QdKrigingBlocks *blocks;
  QdRange range;
} DeviceRange;

/* Once a cell proves too much for single precision, a device that has doubles goes on in those. */
static gboolean
works_in_single (const DeviceRange *self)
{
  return self->blocks->tries_single
         && (!self->run.device->has_double || self->blocks->n_doubts == 0);
}

static gboolean
send_inputs (DeviceRange *self, GError **error)
{
  const QdKrigingBlocks *blocks = self->blocks;
  const QdKrigingPlan *plan = &blocks->problem.plan;
  const gboolean is_single = works_in_single (self);
  QdKrigingRun *run = &self->run;

  if (blocks->problem.panels != NULL)
    qd_kriging_run_send_panels (run);
  else if (!qd_kriging_run_send_index (run, is_single ? 2 : 1, error))
    return FALSE;
  if (is_single)
    qd_kriging_run_convert_index (run, &blocks->frame);

  run->list = qd_queue_send (run->queue, QD_SLOT_BLOCKS, blocks->stamp, blocks->list,
                             blocks->n_blocks * sizeof (guint32));
  run->lines = qd_queue_send (run->queue, QD_SLOT_LINES, blocks->stamp, blocks->problem.columns,
                              (plan->width + plan->height) * sizeof (QdKrigingLine));
  qd_kriging_run_send_samples (run);
  return TRUE;
}

static gboolean
run_batch (DeviceRange *self, GError **error)
{
  if (self->blocks->problem.panels != NULL)
    return qd_kriging_run_globally (&self->run, self->range.count == 1 ? self->blocks->block_ns : 0,
                                    error);
  return works_in_single (self) ? qd_kriging_run_in_single (&self->run, self->blocks, error)
                                : qd_kriging_run_locally (&self->run, error);
}

/* Kriges @range into the results that the batch describes, and fetches them into @output. */
static gboolean
fill_results (DeviceRange *self, QdRange range, QdKrigingOutput output, GError **error)
{
  QdKrigingRun *run = &self->run;
  const gsize bytes = run->batch.n_results * sizeof (double), end = range.first + range.count;
  const gsize stretch =
      output.stride == run->batch.n_columns ? bytes : run->batch.n_columns * sizeof (double);

  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, 2 * bytes);
  for (gsize first = range.first; first < end; first += run->max_blocks)
    {
      run->batch.first_block = first;
      run->n_cells = MIN (run->max_blocks, end - first) * QD_KRIGING_BLOCK_CELLS;
      if (!run_batch (self, error))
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
fill_rectangle (DeviceRange *self, QdRange range, QdRange shape, GError **error)
{
  const QdKrigingSurface *surface = self->blocks->surface;
  const gsize per_row = self->blocks->per_row;
  const guint column = shape.first % per_row * QD_KRIGING_BLOCK_SIDE,
              row = shape.first / per_row * QD_KRIGING_BLOCK_SIDE;
  const guint n_columns =
                  MIN (shape.count * QD_KRIGING_BLOCK_SIDE, surface->grid.size.width - column),
              n_rows = MIN (qd_div_up (shape.count, per_row) * QD_KRIGING_BLOCK_SIDE,
                            self->blocks->problem.plan.height - row);
  const gsize cell = (gsize) row * surface->grid.size.width + column;

  self->run.batch = (QdKrigingBatch){ .first_column = column,
                                      .first_row = row,
                                      .n_columns = n_columns,
                                      .n_results = n_rows * n_columns };
  return fill_results (self, range,
                       (QdKrigingOutput){ surface->prediction + cell, surface->variance + cell,
                                          surface->grid.size.width },
                       error);
}

static gboolean
fill_staging (DeviceRange *self, QdRange range, GError **error)
{
  const QdKrigingOutput output = qd_kriging_blocks_find_staged (self->blocks, range.first);

  self->run.batch = (QdKrigingBatch){ .is_packed = TRUE,
                                      .n_columns = output.stride,
                                      .n_results = range.count * QD_KRIGING_BLOCK_CELLS };
  return fill_results (self, range, output, error);
}

/* Kriges the start of @part as a rectangle, and cuts @part to that. The list is in order, but
 * masked blocks leave gaps in it. */
static gboolean
fill_next_rectangle (DeviceRange *self, QdRange *part, GError **error)
{
  const guint32 *list = self->blocks->list + part->first;
  const gsize span = MIN (self->run.max_blocks, list[part->count - 1] + 1 - list[0]);
  const QdRange shape = { list[0], count_rectangle (self->blocks, list[0], span) };

  while (list[part->count - 1] >= shape.first + shape.count)
    part->count--;
  return fill_rectangle (self, *part, shape, error);
}

static gboolean
fill_in_steps (DeviceRange *self, GError **error)
{
  const gsize end = self->range.first + self->range.count;

  for (QdRange part = { self->range.first, 0 }; part.first < end; part.first += part.count)
    {
      part.count = MIN (self->run.max_blocks, end - part.first);
      if (!(self->blocks->staging == NULL ? fill_next_rectangle (self, &part, error)
                                          : fill_staging (self, part, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
qd_kriging_run_on_device (QdKrigingBlocks *blocks, QdQueue *queue, QdRange range, GError **error)
{
  const QdKrigingSurface *surface = blocks->surface;
  const gboolean sends_whole_grid =
      blocks->staging != NULL && 2 * range.count > blocks->n_blocks
      && qd_kriging_grid_count_cells (&surface->grid)
             <= MIN (MAX_WHOLE_GRID_CELLS, qd_queue_get_room (queue) / 4 / RESULT_BYTES);
  DeviceRange self = { qd_kriging_run_start (surface->predictor, &blocks->problem, blocks->program,
                                             queue),
                       blocks, range };

  if (!send_inputs (&self, error)
      || !(sends_whole_grid ? fill_rectangle (
               &self, range, (QdRange){ 0, qd_kriging_grid_count_blocks (&surface->grid) }, error)
                            : fill_in_steps (&self, error)))
    return FALSE;

  memset (blocks->is_staged + range.first, blocks->staging != NULL && !sends_whole_grid,
          range.count);
  blocks->n_systems += self.run.n_systems;
  return TRUE;
}
