#include "qd-kriging-list.h"

#include "qd-kriging-run.h"

#include <stdatomic.h>

/* What a device copies for each place that it predicts. */
#define RESULT_BYTES 20.0

#define TILE_PLACES 64

typedef struct
{
  const QdKrigingPredictor *predictor;
  const QdKrigingProblem *problem;
  const QdProgram *program;
  QdKrigingOutput output;
  double block_ns; /* the rough cost on one core of as many places as a block has */
  atomic_size_t n_systems;
} Task;

static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Task *task = data;

  task->n_systems += qd_kriging_run_block (
      level, task->problem, (QdKrigingBlock){ tile.first, 0, tile.count, 1 },
      (QdKrigingOutput){ task->output.prediction + tile.first, task->output.variance + tile.first },
      scratch);
}

static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Task *task = data;

  return qd_cpu_lane_loop (
      lane,
      &(QdLoop){ run_tile, task->problem->panels != NULL ? QD_GLOBAL_PASS_CELLS : TILE_PLACES,
                 qd_kriging_scratch_size (task->problem), 1 },
      data, range, error);
}

static gboolean
run_batch (const Task *task, QdKrigingRun *run, QdRange range, GError **error)
{
  const gsize bytes = range.count * sizeof (double);

  qd_kriging_run_set_list (run, range);
  run->results = qd_queue_buffer (run->queue, QD_SLOT_RESULTS, 2 * bytes);
  if (!(task->problem->panels != NULL ? qd_kriging_run_globally (
            run, range.count <= QD_KRIGING_BLOCK_CELLS ? task->block_ns : 0, error)
                                      : qd_kriging_run_locally (run, error)))
    return FALSE;

  qd_queue_download (run->queue, run->results, 0, task->output.prediction + range.first, bytes);
  qd_queue_download (run->queue, run->results, bytes, task->output.variance + range.first, bytes);
  return qd_queue_wait (run->queue, error);
}

static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Task *task = data;
  QdKrigingRun run = qd_kriging_run_start (task->predictor, task->problem, task->program, queue);
  const gsize step = (gsize) run.max_blocks * QD_KRIGING_BLOCK_CELLS,
              end = range.first + range.count;

  if (task->problem->leaves_out
      && !qd_device_prepare (qd_queue_get_device (queue), &qd_kriging_program, error))
    return FALSE;
  if (task->problem->panels != NULL)
    qd_kriging_run_send_panels (&run);
  else if (!qd_kriging_run_send_index (&run, 1, error))
    return FALSE;
  qd_kriging_run_send_samples (&run);

  for (gsize first = range.first; first < end; first += step)
    if (!run_batch (task, &run, (QdRange){ first, MIN (step, end - first) }, error))
      return FALSE;
  task->n_systems += run.n_systems;
  return TRUE;
}

gboolean
qd_kriging_predict_list (const QdKrigingPredictor *predictor,
                         const QdKrigingProblem *problem,
                         QdKrigingOutput output,
                         gsize *n_systems,
                         QdJob *job,
                         GError **error)
{
  const QdKrigingPlan *plan = &problem->plan;
  const gboolean is_global = problem->panels != NULL, are_points = !problem->leaves_out;
  const double place_ns = qd_kriging_estimate_ns (problem);
  Task task = { predictor, problem,
                is_global ? &qd_kriging_global_program : qd_kriging_choose_program (problem),
                output, place_ns * QD_KRIGING_BLOCK_CELLS };
  const QdWork work = {
    .name = is_global    ? "global kriging at points"
            : are_points ? "kriging at points"
                         : "kriging validation",
    .n_units = plan->width,
    .grain = QD_KRIGING_BLOCK_CELLS,
    .cpu_ns = plan->width * place_ns,
    .bus_bytes = QD_INDEX_BYTES * plan->n_samples
                 + (RESULT_BYTES + 2.0 * are_points * sizeof (QdKrigingLine)) * plan->width,
    .progress = are_points ? 1 - qd_job_get_progress (job) : 0,
    .run_cpu = run_on_cpu,
    .run_device = run_on_device,
    .needs_double = TRUE,
    .program = task.program,
  };

  if (!qd_job_run (job, &work, &task, error))
    return FALSE;
  if (n_systems != NULL)
    *n_systems += task.n_systems;
  return TRUE;
}
