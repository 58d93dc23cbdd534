/* Takes blocks of a grid through a device, in batches. */

#include "qd-kriging-grid-private.h"

/* These bound a device's memory whatever the grid: the sets of one batch, the systems held at once,
 * and the correlations of one pass of global kriging. */
#define MAX_SET_ENTRIES (32 << 20)
#define MAX_SYSTEM_BYTES (768 << 20)
#define MAX_CORRELATIONS (32 << 20)

#define FACTOR_GROUP 64
#define CELL_GROUP 128

const QdProgram qd_kriging_global_program = { "kriging-global", .needs_double = TRUE };
const QdProgram qd_kriging_single_program = { "kriging-single", .needs_double = TRUE };

typedef struct
{
  QdKrigingGrid *grid;
  const QdKrigingProblem *problem;
  QdQueue *queue;
  QdKrigingBatch batch;
  guint n_cells; /* in the batch, with those beyond the grid's edges */
  gsize n_systems;
  QdBuffer *blocks, *lines, *samples, *coordinates, *curve, *results;
  QdBuffer *nodes, *points, *tally, *sets, *cell_systems, *panels;
} Run;

#define CELL_ARGS(run)                                                                             \
  QD_STRUCT ((run)->problem->plan), QD_STRUCT ((run)->batch), QD_BUF ((run)->blocks),              \
      QD_BUF ((run)->lines)

static gboolean
has_few (const QdKrigingPlan *plan)
{
  return plan->nmax <= QD_KRIGING_FEW;
}

/* The neighbours that a device makes room for. */
static guint
capacity_of (const QdKrigingProblem *problem)
{
  return problem->panels != NULL ? QD_KRIGING_FEW
                                 : MAX (QD_SYSTEM_ORDER (problem->plan.nmax), QD_KRIGING_FEW);
}

static void
send_inputs (Run *run)
{
  const QdKrigingResult *result = run->grid->result;
  const QdKrigingProblem *problem = run->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const guint64 stamp = result->index->stamp;
  QdQueue *queue = run->queue;

  run->blocks = qd_queue_send (queue, QD_SLOT_BLOCKS, stamp, run->grid->blocks,
                               run->grid->n_blocks * sizeof (guint32));
  run->lines = qd_queue_send (queue, QD_SLOT_LINES, stamp, problem->columns,
                              (plan->width + plan->height) * sizeof (QdKrigingLine));
  run->curve = qd_queue_send (queue, QD_SLOT_CURVE, stamp, problem->curve,
                              problem->curve != NULL ? sizeof (QdKrigingCurve) : 0);
  run->samples = qd_queue_send (queue, QD_SLOT_SAMPLES, result->samples->stamp, problem->samples,
                                plan->n_samples * sizeof (QdKrigingSample));
  if (problem->panels != NULL)
    {
      run->panels = qd_queue_send (queue, QD_SLOT_PANELS, result->factor->stamp, problem->panels,
                                   result->factor->n_entries * sizeof (double));
      return;
    }

  run->coordinates =
      qd_queue_send (queue, QD_SLOT_COORDINATES, stamp, problem->coordinates,
                     plan->n_drift > 1 ? plan->n_samples * sizeof (QdCoordinates) : 0);
  run->nodes = qd_queue_send (queue, QD_SLOT_NODES, stamp, problem->nodes,
                              2 * plan->first_leaf * sizeof (QdKrigingNode));
  run->points = qd_queue_send (queue, QD_SLOT_POINTS, stamp, problem->points,
                               plan->n_samples * sizeof (QdKrigingPoint));
}

static gboolean
read_tally (const Run *run, QdKrigingTally *tally, GError **error)
{
  qd_queue_download (run->queue, run->tally, 0, tally, sizeof *tally);
  return qd_queue_wait (run->queue, error);
}

static void
search (Run *run)
{
  static const QdKrigingTally none = { 0 };

  run->tally = qd_queue_send (run->queue, QD_SLOT_TALLY, 0, &none, sizeof none);
  run->sets =
      qd_queue_buffer (run->queue, QD_SLOT_SETS,
                       (gsize) run->n_cells * capacity_of (run->problem) * sizeof (guint32));
  run->cell_systems =
      qd_queue_buffer (run->queue, QD_SLOT_CELL_SYSTEMS, run->n_cells * sizeof (guint32));
  qd_queue_launch (run->queue,
                   run->problem->plan.per_quadrant > 0 ? "qd_kriging_search_by_quadrant"
                   : has_few (&run->problem->plan)     ? "qd_kriging_search_few"
                                                       : "qd_kriging_search_many",
                   QD_LAUNCH_1D (run->n_cells, QD_KRIGING_GROUP_CELLS),
                   QD_ARGS (CELL_ARGS (run), QD_BUF (run->nodes), QD_BUF (run->points),
                            QD_BUF (run->tally), QD_BUF (run->sets), QD_BUF (run->cell_systems)));
}

static void
solve (const Run *run, guint n_systems, gboolean is_single)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  const QdProgram *program = is_single ? &qd_kriging_single_program : NULL;
  const gsize group_bytes = QD_SYSTEM_ENTRIES (capacity_of (run->problem))
                            * (is_single ? sizeof (float) : sizeof (double))
                            * QD_KRIGING_INTERLEAVE;
  const gsize n_groups =
      CLAMP (qd_div_up (n_systems, QD_KRIGING_INTERLEAVE), 1, MAX_SYSTEM_BYTES / group_bytes);
  const guint room = n_groups * QD_KRIGING_INTERLEAVE;
  g_autofree char *variant =
      g_strconcat (has_few (plan) ? "few" : "many", is_single ? "_single" : "", NULL);
  g_autofree char *factor = g_strconcat ("qd_kriging_factor_", variant, NULL);
  g_autofree char *predict = g_strconcat ("qd_kriging_predict_", variant, NULL);
  QdBuffer *systems = qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, n_groups * group_bytes);

  /* With no system at all, one round still marks the cells as empty. */
  for (guint first = 0; first < MAX (n_systems, 1); first += room)
    {
      const guint count = MIN (room, n_systems - first);

      qd_queue_launch (run->queue, factor,
                       &(QdLaunch){ { count, 1 }, { FACTOR_GROUP, 1 }, program },
                       QD_ARGS (QD_STRUCT (*plan), QD_BUF (run->curve), QD_BUF (run->samples),
                                QD_BUF (run->coordinates), QD_BUF (run->sets), QD_U32 (first),
                                QD_U32 (count), QD_BUF (systems), QD_BUF (run->tally)));
      qd_queue_launch (run->queue, predict,
                       &(QdLaunch){ { run->n_cells, 1 }, { CELL_GROUP, 1 }, program },
                       QD_ARGS (CELL_ARGS (run), QD_BUF (run->curve), QD_BUF (run->samples),
                                QD_BUF (run->sets), QD_BUF (run->cell_systems), QD_U32 (first),
                                QD_U32 (count), QD_BUF (systems), QD_BUF (run->results)));
    }
}

/* Once a system proves too much for single precision, this batch and all later ones are done in
 * double. */
static gboolean
krige_locally (Run *run, GError **error)
{
  QdKrigingTally tally;

  search (run);
  if (!read_tally (run, &tally, error))
    return FALSE;
  run->n_systems += tally.n_systems;

  if (run->grid->is_single)
    {
      solve (run, tally.n_systems, TRUE);
      if (!read_tally (run, &tally, error))
        return FALSE;
      if (!tally.is_unsafe)
        return TRUE;
      run->grid->is_single = FALSE;
    }
  solve (run, tally.n_systems, FALSE);
  return TRUE;
}

static void
krige_globally (const Run *run)
{
  const QdProgram *program = &qd_kriging_global_program;
  const guint n_panels = qd_kriging_count_panels (&run->problem->plan),
              n_rows = n_panels * QD_PANEL_ROWS, n_bands = qd_div_up (n_rows, QD_GLOBAL_TILE);
  const guint room = MIN (MAX_CORRELATIONS / n_rows / CELL_GROUP * CELL_GROUP, run->n_cells);
  QdBuffer *correlations =
      qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, sizeof (double) * room * n_rows);
  QdBuffer *squares =
      qd_queue_buffer (run->queue, QD_SLOT_SQUARES, sizeof (double) * room * n_bands);

  for (guint first = 0; first < run->n_cells; first += room)
    {
      const guint count = MIN (room, run->n_cells - first);

      qd_queue_launch (run->queue, "qd_kriging_correlate",
                       &(QdLaunch){ { count, n_panels }, { CELL_GROUP, 1 }, program },
                       QD_ARGS (CELL_ARGS (run), QD_BUF (run->curve), QD_BUF (run->samples),
                                QD_U32 (first), QD_U32 (count), QD_BUF (correlations)));
      qd_queue_launch (run->queue, "qd_kriging_project",
                       &(QdLaunch){ { count / QD_GLOBAL_TILE * QD_GLOBAL_GROUP, n_bands },
                                    { QD_GLOBAL_GROUP, 1 },
                                    program },
                       QD_ARGS (QD_BUF (run->panels), QD_U32 (n_panels), QD_BUF (correlations),
                                QD_U32 (count), QD_BUF (squares)));
      qd_queue_launch (
          run->queue, "qd_kriging_finish", &(QdLaunch){ { count, 1 }, { CELL_GROUP, 1 }, program },
          QD_ARGS (CELL_ARGS (run), QD_STRUCT (run->problem->trend), QD_BUF (run->panels),
                   QD_U32 (n_panels), QD_BUF (correlations), QD_BUF (squares), QD_U32 (first),
                   QD_U32 (count), QD_BUF (run->results)));
    }
}

/* Kriges @range, @step blocks at a time, into the results that the batch describes, and fetches
 * them. */
static gboolean
fill_results (Run *run,
              QdRange range,
              guint step,
              double *prediction,
              double *variance,
              GError **error)
{
  const gsize bytes = run->batch.n_results * sizeof (double), end = range.first + range.count;

  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, 2 * bytes);
  for (gsize first = range.first; first < end; first += step)
    {
      run->batch.first_block = first;
      run->n_cells = MIN (step, end - first) * QD_KRIGING_BLOCK_CELLS;
      if (run->problem->panels != NULL)
        krige_globally (run);
      else if (!krige_locally (run, error))
        return FALSE;
    }

  qd_queue_download (run->queue, run->results, 0, prediction, bytes);
  qd_queue_download (run->queue, run->results, bytes, variance, bytes);
  return qd_queue_wait (run->queue, error);
}

/* Blocks in order come as whole rows of them. */
static gboolean
fill_rows (Run *run, QdRange range, GError **error)
{
  const QdKrigingResult *result = run->grid->result;
  const guint first_row = range.first / run->grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE;
  const guint n_rows = MIN (range.count / run->grid->blocks_per_row * QD_KRIGING_BLOCK_SIDE,
                            result->size.height - first_row);
  const gsize first_cell = (gsize) first_row * result->size.width;

  run->batch = (QdKrigingBatch){ .first_row = first_row, .n_results = n_rows * result->size.width };
  return fill_results (run, range, range.count, result->prediction + first_cell,
                       result->variance + first_cell, error);
}

static gboolean
fill_aside (Run *run, QdRange range, GError **error)
{
  double *prediction = run->grid->aside + range.first * QD_KRIGING_BLOCK_CELLS;

  run->batch =
      (QdKrigingBatch){ .is_packed = TRUE, .n_results = range.count * QD_KRIGING_BLOCK_CELLS };
  return fill_results (run, range, range.count, prediction,
                       prediction + (gsize) run->grid->n_blocks * QD_KRIGING_BLOCK_CELLS, error);
}

gboolean
qd_kriging_grid_run_on_device (QdKrigingGrid *grid,
                               QdQueue *queue,
                               QdRange range,
                               gboolean in_place,
                               GError **error)
{
  QdKrigingResult *result = grid->result;
  const guint grain = grid->aside != NULL ? 1 : grid->blocks_per_row;
  const guint step =
      MAX (MAX_SET_ENTRIES / capacity_of (&result->problem) / QD_KRIGING_BLOCK_CELLS / grain, 1)
      * grain;
  Run run = {
    grid, &result->problem, queue, { .n_results = qd_kriging_result_count_cells (result) }
  };
  gboolean done = TRUE;

  send_inputs (&run);
  if (grid->aside != NULL && in_place)
    done = fill_results (&run, range, step, result->prediction, result->variance, error);
  else
    for (gsize first = 0; first < range.count && done; first += step)
      done = (in_place ? fill_rows : fill_aside) (
          &run, (QdRange){ range.first + first, MIN (step, range.count - first) }, error);

  if (done)
    grid->n_systems += run.n_systems;
  return done;
}
