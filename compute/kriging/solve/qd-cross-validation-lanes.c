#include "qd-cross-validation-lanes.h"

#include "qd-kriging-run.h"

/* What a device copies for each sample of the table, and for each that it predicts. */
#define INDEX_BYTES 80.0
#define RESULT_BYTES 20.0

/* What it costs for each neighbour that samples cannot share a search as the cells of a block do.
 */
#define SEARCH_NS 60
#define QUADRANT_SEARCH_NS 220

typedef struct
{
  const QdKrigingPredictor *predictor;
  const guint32 *list;
  double *predictions, *variances;
} Task;

static void
validate_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Task *task = data;

  qd_kriging_validate (
      level, &task->predictor->problem, task->list + tile.first, tile.count,
      (QdKrigingOutput){ task->predictions + tile.first, task->variances + tile.first }, scratch);
}

static gboolean
validate_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Task *task = data;

  return qd_cpu_lane_loop (lane,
                           &(QdLoop){ validate_tile, QD_KRIGING_VALIDATED_AT_ONCE,
                                      qd_kriging_scratch_size (&task->predictor->problem), 1 },
                           data, range, error);
}

static gboolean
validate_batch (const Task *task, QdKrigingRun *run, QdRange range, GError **error)
{
  const gsize bytes = range.count * sizeof (double);

  run->batch = (QdKrigingBatch){ .n_results = range.count, .leaves_out = TRUE };
  run->n_cells = qd_div_up (range.count, QD_KRIGING_BLOCK_CELLS) * QD_KRIGING_BLOCK_CELLS;
  run->list = qd_queue_send (run->queue, QD_SLOT_BLOCKS, 0, task->list + range.first,
                             range.count * sizeof *task->list);
  run->lines =
      qd_queue_buffer (run->queue, QD_SLOT_LINES, 2 * range.count * sizeof (QdKrigingLine));
  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, 2 * bytes);
  qd_queue_launch (run->queue, "qd_kriging_draw_lines",
                   &(QdLaunch){ { range.count, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->samples), QD_BUF (run->coordinates)));
  if (!qd_kriging_run_locally (run, error))
    return FALSE;

  qd_queue_download (run->queue, run->results, 0, task->predictions + range.first, bytes);
  qd_queue_download (run->queue, run->results, bytes, task->variances + range.first, bytes);
  return qd_queue_wait (run->queue, error);
}

static gboolean
validate_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Task *task = data;
  QdKrigingProblem problem = task->predictor->problem;
  QdKrigingRun run = qd_kriging_run_start (task->predictor, &problem,
                                           qd_kriging_choose_program (&problem.plan, 1), queue);
  const gsize step = (gsize) run.max_blocks * QD_KRIGING_BLOCK_CELLS,
              end = range.first + range.count;

  problem.plan.shares_systems = TRUE;
  if (!qd_device_prepare (qd_queue_get_device (queue), &qd_kriging_program, error)
      || !qd_kriging_run_send_index (&run, 1, error))
    return FALSE;
  qd_kriging_run_send_samples (&run);

  for (gsize first = range.first; first < end; first += step)
    if (!validate_batch (task, &run, (QdRange){ first, MIN (step, end - first) }, error))
      return FALSE;
  return TRUE;
}

gboolean
qd_cross_validate_on_lanes (const QdKrigingPredictor *predictor,
                            const guint32 *list,
                            guint n,
                            double *predictions,
                            double *variances,
                            QdJob *job,
                            GError **error)
{
  const QdKrigingPlan *plan = &predictor->problem.plan;
  const double search_ns = (plan->per_quadrant > 0 ? QUADRANT_SEARCH_NS : SEARCH_NS) * plan->nmax;
  const QdWork work = {
    .name = "kriging validation",
    .n_units = n,
    .grain = QD_KRIGING_BLOCK_CELLS,
    .cpu_ns = n * (qd_kriging_estimate_ns (plan, 1) + search_ns),
    .bus_bytes = INDEX_BYTES * plan->n_samples + RESULT_BYTES * n,
    .run_cpu = validate_on_cpu,
    .run_device = validate_on_device,
    .needs_double = TRUE,
    .program = qd_kriging_choose_program (plan, 1),
  };

  return qd_job_run (job, &work, &(Task){ predictor, list, predictions, variances }, error);
}
