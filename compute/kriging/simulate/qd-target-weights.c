#include "qd-target-weights.h"

#include "qd-kriging-target.h"

#define LISTED_AT_ONCE 64

/* The units of work are the blocks that have a cell inside the boundary, or runs of a list. */
typedef struct
{
  const QdKrigingLayout *layout;
  QdTargetWeights *weights;
  guint32 *blocks;
} Task;

static QdKrigingBlock
find_block (const Task *task, gsize unit)
{
  const guint first = unit * LISTED_AT_ONCE;

  if (task->blocks != NULL)
    return qd_kriging_grid_get_block (task->layout->grid, task->blocks[unit]);
  return (QdKrigingBlock){ first, 0, MIN (LISTED_AT_ONCE, task->layout->problem.plan.width - first),
                           1 };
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
  guint n_units = qd_div_up (n_cells, LISTED_AT_ONCE);
  g_autofree guint32 *blocks =
      problem->list == NULL ? qd_kriging_layout_list_blocks (layout, &n_units) : NULL;
  const QdWork work = {
    .name = "kriging weights",
    .n_units = n_units,
    .grain = 1,
    .cpu_ns =
        problem->panels != NULL ? n : n_cells * qd_kriging_estimate_ns (problem, layout->share),
    .may_estimate = qd_job_get_cpu_level (job) == QD_CPU_SCALAR,
    .run_cpu = run_on_cpu,
  };

  if ((self->neighbours = qd_job_alloc (job, n, sizeof *self->neighbours, error)) == NULL
      || (self->weights = qd_job_alloc (job, n, sizeof *self->weights, error)) == NULL)
    return FALSE;
  /* An estimate leaves blocks out, and the later steps must still find samples there. */
  if (work.may_estimate)
    memset (self->neighbours, 0, n * sizeof *self->neighbours);
  return qd_job_run (job, &work, &(Task){ layout, self, blocks }, error);
}
