#include "qd-target-weights.h"

#include "qd-kriging-run.h"
#include "qd-kriging-target.h"

#define LISTED_AT_ONCE 64

/* The units of work are the blocks of a grid, or runs of a list. */
typedef struct
{
  const QdKrigingPredictor *predictor;
  const QdKrigingLayout *layout;
  QdTargetWeights *weights;
  guint per_row;
} Task;

static QdKrigingBlock
find_block (const Task *task, gsize unit)
{
  const QdKrigingProblem *problem = &task->layout->problem;
  const guint first = unit * LISTED_AT_ONCE;

  if (problem->list == NULL)
    return qd_kriging_grid_get_block (task->layout->grid, unit);
  return (QdKrigingBlock){ first, 0, MIN (LISTED_AT_ONCE, problem->plan.width - first), 1 };
}

static void
weigh_drift (const QdKrigingProblem *problem, QdKrigingTarget target, QdTargetWeights *weights)
{
  const QdKrigingPlan *plan = &problem->plan;

  for (gsize term = 0, at = (gsize) target.number * plan->n_drift; term < plan->n_drift;
       term++, at++)
    {
      weights->neighbours[at] = plan->n_samples + term;
      weights->weights[at] = 0;
      for (guint i = 0; i <= term; i++)
        weights->weights[at] += problem->trend.solve[term][i]
                                * qd_kriging_drift_term (plan, i, target.drift.x, target.drift.y,
                                                         problem->trend.origin);
    }
}

static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Task *task = data;
  const QdKrigingProblem *problem = &task->layout->problem;
  const QdKrigingBlock block = find_block (task, tile.first);
  double unused[QD_KRIGING_BLOCK_CELLS];

  if (problem->panels == NULL)
    qd_kriging_run_block (level, problem, block,
                          (QdKrigingOutput){ unused, unused, block.width, *task->weights },
                          scratch);
  else
    for (guint row = block.row; row < block.row + block.height; row++)
      for (guint column = block.column; column < block.column + block.width; column++)
        weigh_drift (problem, qd_kriging_get_target (problem, column, row), task->weights);
}

static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Task *task = data;

  return qd_cpu_lane_loop (
      lane, &(QdLoop){ run_tile, 1, qd_kriging_scratch_size (&task->layout->problem), 1 }, data,
      range, error);
}

static void
weigh_round (const QdKrigingRun *run, QdBuffer *systems, QdRange range, gconstpointer neighbours)
{
  qd_kriging_run_factor (run, systems, range);
  qd_queue_launch (run->queue, "qd_simulation_weigh",
                   &(QdLaunch){ { run->n_cells, 1 }, { QD_CELL_GROUP, 1 }, &qd_simulation_program },
                   QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->tables), QD_DRIFT_ARGS (run),
                            QD_BUF (run->sets), QD_BUF (run->cell_systems),
                            QD_U32 (qd_kriging_get_capacity (run->problem)), QD_U32 (range.first),
                            QD_U32 (range.count), QD_BUF (systems),
                            QD_BUF ((QdBuffer *) neighbours), QD_BUF (run->results)));
}

/* @blocks are whole rows of them, so that their weights come back in one piece. */
static gboolean
run_batch (const Task *task, QdKrigingRun *run, QdRange blocks, GError **error)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  const QdKrigingBlock first = find_block (task, blocks.first),
                       last = find_block (task, blocks.first + blocks.count - 1);
  const gsize n_cells = (gsize) (last.row + last.height - first.row) * plan->width,
              start = (gsize) first.row * plan->width * plan->nmax, n = n_cells * plan->nmax;
  QdBuffer *neighbours = qd_queue_buffer (run->queue, QD_SLOT_NEIGHBOURS, n * sizeof (guint32));
  g_autofree guint32 *list = g_new (guint32, blocks.count);

  for (gsize i = 0; i < blocks.count; i++)
    list[i] = blocks.first + i;
  run->list = qd_queue_send (run->queue, QD_SLOT_BLOCKS, 0, list, blocks.count * sizeof *list);
  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, n * sizeof (double));
  run->batch =
      (QdKrigingBatch){ .first_row = first.row, .n_columns = plan->width, .n_results = n_cells };
  run->n_cells = blocks.count * QD_KRIGING_BLOCK_CELLS;
  qd_kriging_run_search (run);
  if (!qd_kriging_run_rounds (
          run, QD_SYSTEM_ENTRIES (qd_kriging_get_capacity (run->problem)) * sizeof (double),
          weigh_round, neighbours, error))
    return FALSE;

  qd_queue_download (run->queue, neighbours, 0, task->weights->neighbours + start,
                     n * sizeof (guint32));
  qd_queue_download (run->queue, run->results, 0, task->weights->weights + start,
                     n * sizeof (double));
  return qd_queue_wait (run->queue, error);
}

/* With its weights, a cell takes up to four times the room that it does in kriging. */
static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Task *task = data;
  const QdKrigingProblem *problem = &task->layout->problem;
  QdKrigingRun run = qd_kriging_run_start (task->predictor, problem, &qd_kriging_program, queue);
  const gsize step = MAX (run.max_blocks / 4 / task->per_row, 1) * (gsize) task->per_row,
              end = range.first + range.count;

  if (!qd_device_prepare (qd_queue_get_device (queue), &qd_kriging_program, error)
      || !qd_kriging_run_send_index (&run, 1, error))
    return FALSE;
  qd_kriging_run_send_samples (&run);
  run.lines = qd_queue_send (queue, QD_SLOT_LINES, 0, problem->columns,
                             (problem->plan.width + problem->plan.height) * sizeof (QdKrigingLine));
  for (gsize first = range.first; first < end; first += step)
    if (!run_batch (task, &run, (QdRange){ first, MIN (step, end - first) }, error))
      return FALSE;
  return TRUE;
}

gboolean
qd_target_weights_compute (QdTargetWeights *self,
                           const QdKrigingPredictor *predictor,
                           const QdKrigingLayout *layout,
                           QdJob *job,
                           GError **error)
{
  const QdKrigingProblem *problem = &layout->problem;
  const gsize n_cells = qd_kriging_grid_count_cells (layout->grid),
              n = n_cells * qd_target_weights_count (problem);
  const gboolean is_grid = problem->list == NULL,
                 suits_devices = is_grid && problem->panels == NULL
                                 && problem->plan.nmax <= QD_KRIGING_MAX_PER_THREAD;
  Task task = { predictor, layout, self, qd_div_up (problem->plan.width, QD_KRIGING_BLOCK_SIDE) };
  const QdWork work = {
    .name = "kriging weights",
    .n_units =
        is_grid ? qd_kriging_grid_count_blocks (layout->grid) : qd_div_up (n_cells, LISTED_AT_ONCE),
    .grain = is_grid ? task.per_row : 1,
    .bus_bytes = n * (sizeof *self->neighbours + sizeof *self->weights),
    .cpu_ns = problem->panels != NULL ? n : n_cells * qd_kriging_estimate_ns (problem),
    .may_estimate = qd_job_get_cpu_level (job) == QD_CPU_SCALAR,
    .run_cpu = run_on_cpu,
    .run_device = suits_devices ? run_on_device : NULL,
    .needs_double = TRUE,
    .program = &qd_simulation_program,
  };

  if ((self->neighbours = qd_job_alloc (job, n, sizeof *self->neighbours, error)) == NULL
      || (self->weights = qd_job_alloc (job, n, sizeof *self->weights, error)) == NULL)
    return FALSE;
  /* An estimate leaves blocks out, and the later steps must still find samples there. */
  if (work.may_estimate)
    memset (self->neighbours, 0, n * sizeof *self->neighbours);
  return qd_job_run (job, &work, &task, error);
}
