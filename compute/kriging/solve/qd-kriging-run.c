#include "qd-kriging-run.h"

#include "qd-kriging-formulas.h"
#include "qd-kriging-tables.h"

/* More than this makes no card faster: the cells and sets of one batch, and the systems held at
 * once. An integrated GPU has few threads, and factors all that it holds in one launch. */
#define MAX_BATCH_CELLS (2 << 20)
#define MAX_SET_ENTRIES (64 << 20)
#define MAX_SYSTEM_BYTES (768 << 20)
#define MAX_INTEGRATED_SYSTEM_BYTES (128 << 20)

/* For each cell beside its set: its system or patch, and its results and lines. */
#define CELL_BYTES                                                                                 \
  (sizeof (guint64) + sizeof (QdKrigingPatch) + 2 * sizeof (double) + 2 * sizeof (QdKrigingLine))

/* Where more of the cells have a set of their own, patches are too small to keep a group busy. */
#define MAX_SHARE_IN_PATCHES 0.6

/* Sets change faster in a volume, and a patch correlates every point of a block with its whole
 * fringe. In either case patches pay only with more neighbours than this. */
#define FEW_IN_VOLUME_OR_BLOCKS 32

/* Pilots are few and slow, so small groups spread them over more of a device. */
#define PILOT_GROUP 32

guint
qd_kriging_get_capacity (const QdKrigingProblem *problem)
{
  return problem->panels != NULL ? QD_KRIGING_FEW
                                 : MAX (QD_SYSTEM_ORDER (problem->plan.nmax), QD_KRIGING_FEW);
}

const char *
qd_kriging_name_size (const QdKrigingPlan *plan)
{
  return plan->nmax <= QD_KRIGING_FEW ? "few" : "many";
}

const QdProgram *
qd_kriging_choose_program (const QdKrigingProblem *problem)
{
  const guint few =
      problem->plan.is_3d || problem->plan.n_support > 0 ? FEW_IN_VOLUME_OR_BLOCKS : QD_KRIGING_FEW;

  return problem->plan.nmax
                 > (problem->share < MAX_SHARE_IN_PATCHES ? few : QD_KRIGING_MAX_PER_THREAD)
             ? &qd_kriging_patch_program
             : &qd_kriging_program;
}

QdKrigingRun
qd_kriging_run_start (const QdKrigingPredictor *predictor,
                      const QdKrigingProblem *problem,
                      const QdProgram *program,
                      QdQueue *queue)
{
  const QdDeviceInfo *device = qd_device_get_info (qd_queue_get_device (queue));
  const gsize room = qd_queue_get_room (queue), capacity = qd_kriging_get_capacity (problem);
  const gsize n_cells = MIN (MIN (MAX_BATCH_CELLS, MAX_SET_ENTRIES / capacity),
                             room / 4 / (capacity * sizeof (guint32) + CELL_BYTES));

  return (QdKrigingRun){
    predictor,
    problem,
    program,
    queue,
    device,
    MIN (room / 2, device->is_integrated ? MAX_INTEGRATED_SYSTEM_BYTES : MAX_SYSTEM_BYTES),
    MAX (n_cells / QD_KRIGING_BLOCK_CELLS, 1),
  };
}

static guint
count_external_variables (const QdKrigingPlan *plan)
{
  return plan->drift_is_external ? plan->n_drift - 1 : 0;
}

/* Of one variable. */
static gsize
count_drift_bytes (const QdKrigingProblem *problem)
{
  const QdKrigingPlan *plan = &problem->plan;

  return sizeof (double)
         * (problem->leaves_out ? plan->n_samples : (gsize) plan->width * plan->height);
}

void
qd_kriging_run_send_samples (QdKrigingRun *run)
{
  const QdKrigingProblem *problem = run->problem;

  /* A block's points are no part of the predictor. */
  run->tables = qd_queue_send (run->queue, QD_SLOT_TABLES,
                               problem->plan.n_support > 0 ? 0 : run->predictor->stamp,
                               problem->tables, qd_kriging_measure_tables (problem));
  run->samples =
      qd_queue_send (run->queue, QD_SLOT_SAMPLES, run->predictor->samples->stamp, problem->samples,
                     problem->plan.n_samples * sizeof (QdKrigingSample));

  /* Any buffer stands in for a variable that is not read. */
  for (guint i = 0; i < G_N_ELEMENTS (run->drift); i++)
    run->drift[i] = i < count_external_variables (&problem->plan) ? qd_queue_send (
                        run->queue, i == 0 ? QD_SLOT_FIRST_DRIFT : QD_SLOT_SECOND_DRIFT,
                        problem->drift_stamps[i], problem->drift[i], count_drift_bytes (problem))
                                                                  : run->samples;
}

gboolean
qd_kriging_run_send_index (QdKrigingRun *run, guint n_copies, GError **error)
{
  const QdKrigingProblem *problem = run->problem;
  const QdKrigingPlan *plan = &problem->plan;
  const guint64 stamp = run->predictor->index->stamp;
  const gsize node_bytes = 2 * sizeof (QdKrigingNode) * plan->first_leaf,
              point_bytes = plan->n_samples * sizeof (QdKrigingPoint),
              extra_bytes = problem->extras != NULL ? plan->n_samples * sizeof (QdKrigingExtra) : 0;
  const double all_bytes = (node_bytes + point_bytes) * n_copies + extra_bytes
                           + count_external_variables (plan) * count_drift_bytes (problem)
                           + plan->n_samples * sizeof (QdKrigingSample);

  /* Buffers are allocated with an eighth to spare. */
  if (1.125 * (all_bytes + qd_queue_get_room (run->queue)) > run->device->memory_bytes)
    return qd_fail (error, QD_ERROR_UNSUITED,
                    _ ("The samples and their index take %.0f MB, which is too much for %s."),
                    all_bytes / 1e6, qd_device_get_label (qd_queue_get_device (run->queue)));

  /* Only some predictors of one index need the extras. */
  run->extras = qd_queue_send (run->queue, QD_SLOT_EXTRAS, run->predictor->stamp, problem->extras,
                               extra_bytes);
  run->nodes = qd_queue_send (run->queue, QD_SLOT_NODES, stamp, problem->nodes, node_bytes);
  run->points = qd_queue_send (run->queue, QD_SLOT_POINTS, stamp, problem->points, point_bytes);
  return TRUE;
}

void
qd_kriging_run_set_list (QdKrigingRun *run, QdRange range)
{
  const QdKrigingProblem *problem = run->problem;
  const gsize bytes = range.count * sizeof (QdKrigingLine);

  run->batch = (QdKrigingBatch){ .n_results = range.count,
                                 .is_listed = TRUE,
                                 .leaves_out = problem->leaves_out };
  run->n_cells = qd_div_up (range.count, QD_KRIGING_BLOCK_CELLS) * QD_KRIGING_BLOCK_CELLS;
  run->list = qd_queue_send (run->queue, QD_SLOT_BLOCKS, 0, problem->list + range.first,
                             range.count * sizeof *problem->list);
  run->lines = qd_queue_buffer (run->queue, QD_SLOT_LINES, 2 * bytes);
  if (problem->leaves_out)
    qd_queue_launch (run->queue, "qd_kriging_draw_lines",
                     &(QdLaunch){ { range.count, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_program },
                     QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->samples), QD_BUF (run->extras)));
  else
    {
      qd_queue_upload (run->queue, run->lines, 0, problem->columns + range.first, bytes);
      qd_queue_upload (run->queue, run->lines, bytes, problem->rows + range.first, bytes);
    }
}

void
qd_kriging_run_begin_search (QdKrigingRun *run, gsize cell_bytes)
{
  static const QdKrigingTally none = { 0 };

  run->tally = qd_queue_send (run->queue, QD_SLOT_TALLY, 0, &none, sizeof none);
  run->sets = qd_queue_buffer (run->queue, QD_SLOT_SETS,
                               (gsize) run->n_cells * qd_kriging_get_capacity (run->problem)
                                   * sizeof (guint32));
  run->cell_systems = qd_queue_buffer (run->queue, QD_SLOT_CELL_SYSTEMS, run->n_cells * cell_bytes);
}

gboolean
qd_kriging_run_read_tally (const QdKrigingRun *run, QdKrigingTally *tally, GError **error)
{
  qd_queue_download (run->queue, run->tally, 0, tally, sizeof *tally);
  return qd_queue_wait (run->queue, error);
}

gboolean
qd_kriging_run_rounds (QdKrigingRun *run,
                       gsize system_bytes,
                       QdKrigingRound *solve,
                       gconstpointer data,
                       GError **error)
{
  const gsize group_bytes = QD_KRIGING_INTERLEAVE * system_bytes;
  QdKrigingTally tally;
  QdBuffer *systems;
  gsize n_groups, room;

  if (!qd_kriging_run_read_tally (run, &tally, error))
    return FALSE;
  n_groups = MAX (
      MIN (qd_div_up (tally.n_systems, QD_KRIGING_INTERLEAVE), run->working_bytes / group_bytes),
      1);
  room = n_groups * QD_KRIGING_INTERLEAVE;
  systems = qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, n_groups * group_bytes);

  /* With no system at all, one round still marks the cells as empty. The wait lets the job be
   * cancelled. */
  for (gsize first = 0; first < MAX (tally.n_systems, 1); first += room)
    {
      if (first > 0 && !qd_queue_wait (run->queue, error))
        return FALSE;
      solve (run, systems, (QdRange){ first, MIN (room, tally.n_systems - first) }, data);
    }
  run->n_systems += tally.n_systems;
  return TRUE;
}

static gboolean
is_few_and_plain (const QdKrigingPlan *plan)
{
  return plan->nmax <= QD_KRIGING_FEW && qd_kriging_is_plain (plan);
}

void
qd_kriging_run_factor (const QdKrigingRun *run, QdBuffer *systems, QdRange range)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  const char *factor = is_few_and_plain (plan) ? "qd_kriging_factor_few" : "qd_kriging_factor_many";

  qd_queue_launch (run->queue, factor,
                   &(QdLaunch){ { range.count, 1 }, { QD_FACTOR_GROUP, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_STRUCT (*plan), QD_BUF (run->tables), QD_BUF (run->samples),
                            QD_BUF (run->extras), QD_BUF (run->sets), QD_U32 (range.first),
                            QD_U32 (range.count), QD_BUF (systems)));
}

static void
solve_round (const QdKrigingRun *run, QdBuffer *systems, QdRange range, gconstpointer data)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  const char *predict = is_few_and_plain (plan)      ? "qd_kriging_predict_few"
                        : qd_kriging_is_plain (plan) ? "qd_kriging_predict_many"
                                                     : "qd_kriging_predict_any";

  qd_kriging_run_factor (run, systems, range);
  qd_queue_launch (run->queue, predict,
                   &(QdLaunch){ { run->n_cells, 1 }, { QD_CELL_GROUP, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->tables), QD_DRIFT_ARGS (run),
                            QD_BUF (run->cell_systems), QD_U32 (range.first), QD_U32 (range.count),
                            QD_BUF (systems), QD_BUF (run->results)));
}

void
qd_kriging_run_search (QdKrigingRun *run)
{
  const QdKrigingPlan *plan = &run->problem->plan;
  g_autofree char *search =
      g_strconcat ("qd_kriging_search_",
                   plan->per_quadrant > 0 ? "by_quadrant" : qd_kriging_name_size (plan), NULL);

  qd_kriging_run_begin_search (run, sizeof (guint32));
  qd_queue_launch (
      run->queue, search,
      &(QdLaunch){ { run->n_cells, 1 }, { QD_KRIGING_GROUP_CELLS, 1 }, &qd_kriging_program },
      QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->nodes), QD_BUF (run->points), QD_BUF (run->tally),
               QD_BUF (run->sets), QD_BUF (run->cell_systems)));
}

static gboolean
run_systems (QdKrigingRun *run, GError **error)
{
  const gsize capacity = qd_kriging_get_capacity (run->problem);

  qd_kriging_run_search (run);
  return qd_kriging_run_rounds (run, QD_SYSTEM_ENTRIES (capacity) * sizeof (double), solve_round,
                                NULL, error);
}

static void
launch_for_patches (const QdKrigingRun *run,
                    const char *name,
                    gsize n_threads,
                    gsize group,
                    const QdArgument *arguments,
                    guint n_arguments)
{
  qd_queue_launch (run->queue, name,
                   &(QdLaunch){ { n_threads, 1 }, { group, 1 }, &qd_kriging_patch_program },
                   arguments, n_arguments);
}

static void
list_neighbours (QdKrigingRun *run)
{
  const guint n_pilots = run->n_cells / QD_PATCH_CELLS;
  QdBuffer *reaches = qd_queue_buffer (run->queue, QD_SLOT_REACHES, n_pilots * sizeof (double));

  qd_kriging_run_begin_search (run, sizeof (guint64));
  if (run->problem->plan.per_quadrant == 0)
    launch_for_patches (run, "qd_kriging_measure_reaches", n_pilots, PILOT_GROUP,
                        QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->nodes), QD_BUF (run->points),
                                 QD_U32 (n_pilots), QD_BUF (reaches)));
  launch_for_patches (run, "qd_kriging_list_neighbours", run->n_cells, QD_CELL_GROUP,
                      QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->nodes), QD_BUF (run->points),
                               QD_BUF (reaches), QD_BUF (run->sets), QD_BUF (run->cell_systems),
                               QD_BUF (run->results)));
}

static gboolean
run_patches (QdKrigingRun *run, GError **error)
{
  const gsize matrix_bytes = QD_PATCH_ENTRIES (run->problem->plan.nmax) * sizeof (double);
  QdBuffer *patches =
      qd_queue_buffer (run->queue, QD_SLOT_PATCHES, run->n_cells * sizeof (QdKrigingPatch));
  QdBuffer *matrices;
  QdKrigingTally tally;
  gsize n_groups;

  list_neighbours (run);
  launch_for_patches (run, "qd_kriging_join_cells", run->n_cells, QD_PATCH_CELLS,
                      QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->extras), QD_BUF (run->sets),
                               QD_BUF (run->cell_systems), QD_BUF (run->tally), QD_BUF (patches)));
  if (!qd_kriging_run_read_tally (run, &tally, error))
    return FALSE;

  n_groups = MIN (tally.n_systems, MAX (run->working_bytes / matrix_bytes, 1));
  matrices = qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, n_groups * matrix_bytes);
  launch_for_patches (run, "qd_kriging_solve_patches", n_groups * QD_PATCH_CELLS, QD_PATCH_CELLS,
                      QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->tables), QD_DRIFT_ARGS (run),
                               QD_BUF (run->samples), QD_BUF (run->extras), QD_BUF (run->sets),
                               QD_BUF (run->cell_systems), QD_BUF (patches),
                               QD_U32 (tally.n_systems), QD_U32 (n_groups), QD_BUF (run->tally),
                               QD_BUF (matrices), QD_BUF (run->results)));
  run->n_systems += tally.n_systems;
  return TRUE;
}

gboolean
qd_kriging_run_locally (QdKrigingRun *run, GError **error)
{
  return qd_device_prepare (qd_queue_get_device (run->queue), run->program, error)
         && (run->program == &qd_kriging_patch_program ? run_patches : run_systems) (run, error);
}
