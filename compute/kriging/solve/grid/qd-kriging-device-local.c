/* Kriging from neighbours on a device, a batch at a time, in either precision. */

#include "qd-kriging-device.h"

#define FACTOR_GROUP 64

/* A device without doubles gives up a grid once it has left so many blocks to the CPU, and those
 * are most of what it has tried. */
#define MIN_DOUBTS 32
#define MAX_DOUBTS_PER_SINGLE 3

static const char *
name_size (const QdKrigingPlan *plan)
{
  return plan->nmax <= QD_KRIGING_FEW ? "few" : "many";
}

guint
qd_kriging_get_capacity (const QdKrigingProblem *problem)
{
  return problem->panels != NULL ? QD_KRIGING_FEW
                                 : MAX (QD_SYSTEM_ORDER (problem->plan.nmax), QD_KRIGING_FEW);
}

/* Once a cell proves too much for single precision, a device that has doubles goes on in those. */
static gboolean
works_in_single (const QdKrigingRun *run)
{
  return run->blocks->tries_single && (!run->device->has_double || run->blocks->n_doubts == 0);
}

gboolean
qd_kriging_run_send_index (QdKrigingRun *run, GError **error)
{
  const QdKrigingProblem *problem = run->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const QdKrigingPredictor *predictor = run->blocks->surface->predictor;
  const guint64 stamp = predictor->index->stamp;
  const gboolean is_single = works_in_single (run);
  const gsize node_bytes = 2 * sizeof (QdKrigingNode) * plan->first_leaf,
              point_bytes = plan->n_samples * sizeof (QdKrigingPoint),
              coordinate_bytes = plan->n_drift > 1 ? plan->n_samples * sizeof (QdCoordinates) : 0;
  const double all_bytes = (node_bytes + point_bytes) * (is_single ? 2 : 1) + coordinate_bytes
                           + plan->n_samples * sizeof (QdKrigingSample);

  /* Buffers are allocated with an eighth to spare. */
  if (1.125 * (all_bytes + qd_queue_get_room (run->queue)) > run->device->memory_bytes)
    return qd_fail (error, QD_ERROR_UNSUITED,
                    _ ("The samples and their index take %.0f MB, which is too much for %s."),
                    all_bytes / 1e6, qd_device_get_label (qd_queue_get_device (run->queue)));

  /* Only some predictors of one index need the coordinates. */
  run->coordinates = qd_queue_send (run->queue, QD_SLOT_COORDINATES, predictor->stamp,
                                    problem->coordinates, coordinate_bytes);
  run->nodes = qd_queue_send (run->queue, QD_SLOT_NODES, stamp, problem->nodes, node_bytes);
  run->points = qd_queue_send (run->queue, QD_SLOT_POINTS, stamp, problem->points, point_bytes);
  if (!is_single)
    return TRUE;

  run->single_nodes = qd_queue_buffer (run->queue, QD_SLOT_SINGLE_NODES, node_bytes);
  run->single_points = qd_queue_buffer (run->queue, QD_SLOT_SINGLE_POINTS, point_bytes);
  qd_queue_launch (run->queue, "qd_kriging_convert_index",
                   &(QdLaunch){ { MAX (plan->n_samples, 2 * plan->first_leaf), 1 },
                                { QD_CELL_GROUP, 1 },
                                &qd_kriging_single_program },
                   QD_ARGS (QD_STRUCT (*plan), QD_STRUCT (run->blocks->frame), QD_BUF (run->nodes),
                            QD_BUF (run->points), QD_BUF (run->single_nodes),
                            QD_BUF (run->single_points)));
  return TRUE;
}

static gboolean
read_tally (const QdKrigingRun *run, QdKrigingTally *tally, GError **error)
{
  qd_queue_download (run->queue, run->tally, 0, tally, sizeof *tally);
  return qd_queue_wait (run->queue, error);
}

static void
search (QdKrigingRun *run, gboolean is_single)
{
  static const QdKrigingTally none = { 0 };
  const QdKrigingPlan *plan = &run->problem->plan;
  const QdLaunch launch = { { run->n_cells, 1 },
                            { QD_KRIGING_GROUP_CELLS, 1 },
                            is_single ? &qd_kriging_single_program : &qd_kriging_program };
  g_autofree char *name =
      g_strconcat ("qd_kriging_search_", plan->per_quadrant > 0 ? "by_quadrant" : name_size (plan),
                   is_single ? "_single" : "", NULL);

  run->tally = qd_queue_send (run->queue, QD_SLOT_TALLY, 0, &none, sizeof none);
  run->sets = qd_queue_buffer (run->queue, QD_SLOT_SETS,
                               (gsize) run->n_cells * qd_kriging_get_capacity (run->problem)
                                   * sizeof (guint32));
  run->cell_systems =
      qd_queue_buffer (run->queue, QD_SLOT_CELL_SYSTEMS, run->n_cells * sizeof (guint32));
  if (is_single)
    {
      run->doubts = qd_queue_buffer (run->queue, QD_SLOT_DOUBTS,
                                     run->n_cells / QD_KRIGING_BLOCK_CELLS * sizeof (guint32));
      qd_queue_launch (run->queue, name, &launch,
                       QD_ARGS (QD_CELL_ARGS (run), QD_STRUCT (run->blocks->frame),
                                QD_BUF (run->single_nodes), QD_BUF (run->single_points),
                                QD_BUF (run->samples), QD_BUF (run->tally), QD_BUF (run->sets),
                                QD_BUF (run->cell_systems), QD_BUF (run->doubts)));
    }
  else
    qd_queue_launch (run->queue, name, &launch,
                     QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->nodes), QD_BUF (run->points),
                              QD_BUF (run->tally), QD_BUF (run->sets), QD_BUF (run->cell_systems)));
}

/* Each factors @count systems from number @first on, and predicts their cells. */
static void
solve_round_in_double (const QdKrigingRun *run, QdBuffer *systems, guint first, guint count)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  g_autofree char *factor = g_strconcat ("qd_kriging_factor_", name_size (plan), NULL);
  g_autofree char *predict = g_strconcat ("qd_kriging_predict_", name_size (plan), NULL);

  qd_queue_launch (run->queue, factor,
                   &(QdLaunch){ { count, 1 }, { FACTOR_GROUP, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_STRUCT (*plan), QD_BUF (run->curve), QD_BUF (run->samples),
                            QD_BUF (run->coordinates), QD_BUF (run->sets), QD_U32 (first),
                            QD_U32 (count), QD_BUF (systems)));
  qd_queue_launch (run->queue, predict,
                   &(QdLaunch){ { run->n_cells, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->curve), QD_BUF (run->cell_systems),
                            QD_U32 (first), QD_U32 (count), QD_BUF (systems),
                            QD_BUF (run->results)));
}

static void
solve_round_in_single (const QdKrigingRun *run, QdBuffer *systems, guint first, guint count)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  g_autofree char *factor = g_strconcat ("qd_kriging_factor_", name_size (plan), "_single", NULL);
  g_autofree char *predict = g_strconcat ("qd_kriging_predict_", name_size (plan), "_single", NULL);

  qd_queue_launch (run->queue, factor,
                   &(QdLaunch){ { count, 1 }, { FACTOR_GROUP, 1 }, &qd_kriging_single_program },
                   QD_ARGS (QD_STRUCT (*plan), QD_STRUCT (run->blocks->frame), QD_BUF (run->curve),
                            QD_BUF (run->samples), QD_BUF (run->sets), QD_U32 (first),
                            QD_U32 (count), QD_BUF (systems)));
  qd_queue_launch (
      run->queue, predict,
      &(QdLaunch){ { run->n_cells, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_single_program },
      QD_ARGS (QD_CELL_ARGS (run), QD_STRUCT (run->blocks->frame), QD_BUF (run->curve),
               QD_BUF (run->samples), QD_BUF (run->sets), QD_BUF (run->cell_systems),
               QD_U32 (first), QD_U32 (count), QD_BUF (systems), QD_BUF (run->results),
               QD_BUF (run->tally), QD_BUF (run->doubts)));
}

static gboolean
solve (const QdKrigingRun *run, guint n_systems, gboolean is_single, GError **error)
{
  const gsize capacity = qd_kriging_get_capacity (run->problem);
  const gsize group_bytes = QD_KRIGING_INTERLEAVE
                            * (is_single ? QD_SINGLE_SYSTEM_ENTRIES (capacity) * sizeof (float)
                                         : QD_SYSTEM_ENTRIES (capacity) * sizeof (double));
  const gsize n_groups =
      MAX (MIN (qd_div_up (n_systems, QD_KRIGING_INTERLEAVE), run->working_bytes / group_bytes), 1);
  const guint room = n_groups * QD_KRIGING_INTERLEAVE;
  QdBuffer *systems = qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, n_groups * group_bytes);

  /* With no system at all, one round still marks the cells as empty. The wait lets the job be
   * cancelled. */
  for (guint first = 0; first < MAX (n_systems, 1); first += room)
    {
      if (first > 0 && !qd_queue_wait (run->queue, error))
        return FALSE;
      (is_single ? solve_round_in_single : solve_round_in_double) (run, systems, first,
                                                                   MIN (room, n_systems - first));
    }
  return TRUE;
}

static void
mark_blocks (const QdKrigingRun *run, const guint32 *doubts)
{
  QdKrigingBlocks *blocks = run->blocks;

  for (guint i = 0; i < run->n_cells / QD_KRIGING_BLOCK_CELLS; i++)
    blocks->outcomes[run->batch.first_block + i] =
        doubts != NULL && doubts[i] ? QD_BLOCK_IN_DOUBT : QD_BLOCK_IN_SINGLE;
}

static gboolean
leave_doubts_to_cpu (const QdKrigingRun *run, GError **error)
{
  const QdKrigingBlocks *blocks = run->blocks;
  const guint n_blocks = run->n_cells / QD_KRIGING_BLOCK_CELLS;
  g_autofree guint32 *doubts = g_new (guint32, n_blocks);

  if (blocks->n_doubts >= MIN (MIN_DOUBTS, blocks->n_blocks)
      && blocks->n_doubts > MAX_DOUBTS_PER_SINGLE * blocks->n_singles)
    return qd_fail (error, QD_ERROR_UNSUITED, _ ("%s cannot compute in double precision."),
                    qd_device_get_label (qd_queue_get_device (run->queue)));

  qd_queue_download (run->queue, run->doubts, 0, doubts, n_blocks * sizeof *doubts);
  if (!qd_queue_wait (run->queue, error))
    return FALSE;
  mark_blocks (run, doubts);
  return TRUE;
}

gboolean
qd_kriging_run_locally (QdKrigingRun *run, GError **error)
{
  const gboolean is_single = works_in_single (run);
  QdKrigingTally tally;

  if (!is_single
      && !qd_device_prepare (qd_queue_get_device (run->queue), &qd_kriging_program, error))
    return FALSE;

  search (run, is_single);
  if (!read_tally (run, &tally, error) || !solve (run, tally.n_systems, is_single, error))
    return FALSE;
  run->n_systems += tally.n_systems;
  if (!is_single)
    return TRUE;

  if (!read_tally (run, &tally, error))
    return FALSE;
  run->blocks->n_doubts += tally.n_doubts;
  run->blocks->n_singles += run->n_cells / QD_KRIGING_BLOCK_CELLS - tally.n_doubts;
  if (tally.n_doubts == 0)
    {
      mark_blocks (run, NULL);
      return TRUE;
    }
  if (!run->device->has_double)
    return leave_doubts_to_cpu (run, error);
  return qd_device_prepare (qd_queue_get_device (run->queue), &qd_kriging_program, error)
         && solve (run, tally.n_systems, FALSE, error);
}
