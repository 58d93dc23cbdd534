/* Kriging from neighbours on a device in single precision, a batch at a time. */

#include "qd-kriging-device.h"

/* A device without doubles gives up a grid once it has left so many blocks to the CPU, and those
 * are most of what it has tried. */
#define MIN_DOUBTS 32
#define MAX_DOUBTS_PER_SINGLE 3

void
qd_kriging_run_convert_index (QdKrigingRun *run, const QdKrigingFrame *frame)
{
  const QdKrigingPlan *plan = &run->problem->plan;

  run->single_nodes = qd_queue_buffer (run->queue, QD_SLOT_SINGLE_NODES,
                                       2 * sizeof (QdKrigingNode) * plan->first_leaf);
  run->single_points = qd_queue_buffer (run->queue, QD_SLOT_SINGLE_POINTS,
                                        plan->n_samples * sizeof (QdKrigingPoint));
  qd_queue_launch (run->queue, "qd_kriging_convert_index",
                   &(QdLaunch){ { MAX (plan->n_samples, 2 * plan->first_leaf), 1 },
                                { QD_CELL_GROUP, 1 },
                                &qd_kriging_single_program },
                   QD_ARGS (QD_STRUCT (*plan), QD_STRUCT (*frame), QD_BUF (run->nodes),
                            QD_BUF (run->points), QD_BUF (run->single_nodes),
                            QD_BUF (run->single_points)));
}

static void
search (QdKrigingRun *run, const QdKrigingFrame *frame)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  g_autofree char *name = g_strconcat (
      "qd_kriging_search_", plan->per_quadrant > 0 ? "by_quadrant" : qd_kriging_name_size (plan),
      "_single", NULL);

  qd_kriging_run_begin_search (run, sizeof (guint32));
  run->doubts = qd_queue_buffer (run->queue, QD_SLOT_DOUBTS,
                                 run->n_cells / QD_KRIGING_BLOCK_CELLS * sizeof (guint32));
  qd_queue_launch (
      run->queue, name,
      &(QdLaunch){ { run->n_cells, 1 }, { QD_KRIGING_GROUP_CELLS, 1 }, &qd_kriging_single_program },
      QD_ARGS (QD_CELL_ARGS (run), QD_STRUCT (*frame), QD_BUF (run->single_nodes),
               QD_BUF (run->single_points), QD_BUF (run->samples), QD_BUF (run->tally),
               QD_BUF (run->sets), QD_BUF (run->cell_systems), QD_BUF (run->doubts)));
}

static void
solve_round (const QdKrigingRun *run, QdBuffer *systems, QdRange range, gconstpointer data)
{
  const QdKrigingFrame *frame = data;
  const QdKrigingPlan *plan = &run->problem->plan;
  g_autofree char *factor =
      g_strconcat ("qd_kriging_factor_", qd_kriging_name_size (plan), "_single", NULL);
  g_autofree char *predict =
      g_strconcat ("qd_kriging_predict_", qd_kriging_name_size (plan), "_single", NULL);

  qd_queue_launch (
      run->queue, factor,
      &(QdLaunch){ { range.count, 1 }, { QD_FACTOR_GROUP, 1 }, &qd_kriging_single_program },
      QD_ARGS (QD_STRUCT (*plan), QD_STRUCT (*frame), QD_BUF (run->tables), QD_BUF (run->samples),
               QD_BUF (run->sets), QD_U32 (range.first), QD_U32 (range.count), QD_BUF (systems)));
  qd_queue_launch (
      run->queue, predict,
      &(QdLaunch){ { run->n_cells, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_single_program },
      QD_ARGS (QD_CELL_ARGS (run), QD_STRUCT (*frame), QD_BUF (run->tables), QD_BUF (run->samples),
               QD_BUF (run->sets), QD_BUF (run->cell_systems), QD_U32 (range.first),
               QD_U32 (range.count), QD_BUF (systems), QD_BUF (run->results), QD_BUF (run->tally),
               QD_BUF (run->doubts)));
}

static void
mark_blocks (const QdKrigingRun *run, QdKrigingBlocks *blocks, const guint32 *doubts)
{
  for (guint i = 0; i < run->n_cells / QD_KRIGING_BLOCK_CELLS; i++)
    blocks->outcomes[run->batch.first_block + i] =
        doubts != NULL && doubts[i] ? QD_BLOCK_IN_DOUBT : QD_BLOCK_IN_SINGLE;
}

static gboolean
leave_doubts_to_cpu (const QdKrigingRun *run, QdKrigingBlocks *blocks, GError **error)
{
  const guint n_blocks = run->n_cells / QD_KRIGING_BLOCK_CELLS;
  g_autofree guint32 *doubts = g_new (guint32, n_blocks);

  if (blocks->n_doubts >= MIN (MIN_DOUBTS, blocks->n_blocks)
      && blocks->n_doubts > MAX_DOUBTS_PER_SINGLE * blocks->n_singles)
    return qd_fail (error, QD_ERROR_UNSUITED, _ ("%s cannot compute in double precision."),
                    qd_device_get_label (qd_queue_get_device (run->queue)));

  qd_queue_download (run->queue, run->doubts, 0, doubts, n_blocks * sizeof *doubts);
  if (!qd_queue_wait (run->queue, error))
    return FALSE;
  mark_blocks (run, blocks, doubts);
  return TRUE;
}

gboolean
qd_kriging_run_in_single (QdKrigingRun *run, QdKrigingBlocks *blocks, GError **error)
{
  const gsize capacity = qd_kriging_get_capacity (run->problem);
  QdKrigingTally tally;

  search (run, &blocks->frame);
  if (!qd_kriging_run_rounds (run, QD_SINGLE_SYSTEM_ENTRIES (capacity) * sizeof (float),
                              solve_round, &blocks->frame, error)
      || !qd_kriging_run_read_tally (run, &tally, error))
    return FALSE;

  blocks->n_doubts += tally.n_doubts;
  blocks->n_singles += run->n_cells / QD_KRIGING_BLOCK_CELLS - tally.n_doubts;
  if (tally.n_doubts == 0)
    {
      mark_blocks (run, blocks, NULL);
      return TRUE;
    }
  if (!run->device->has_double)
    return leave_doubts_to_cpu (run, blocks, error);

  run->n_systems -= tally.n_systems;
  return qd_kriging_run_locally (run, error);
}
