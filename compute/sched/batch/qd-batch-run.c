/* The pipeline. A lane has one worker more than it computes tasks at once, so that one can read
 * ahead. Computed tasks go to a pool of writers, and only so many tasks are under way, so memory
 * does not grow with their number. Every function here but the threads' own holds the batch's lock.
 */

#include "qd-batch-private.h"
#include "qd-dispatcher.h"

/* Waiting threads look this often for a cancellation, or for a lane that has become overdue. */
#define POLL_US (20 * 1000)

#define FIRST_BIN_SECONDS 1e-3

typedef struct
{
  gpointer item;
  gboolean is_written;
} Task;

typedef struct
{
  QdBatch *batch;
  const QdBatchWork *work;
  gpointer data;
  QdDispatcher *dispatcher;
  GThreadPool *writers;
  Task *tasks;

  GCond changed;
  guint n_under_way, max_under_way;
  guint n_unwritten;                 /* computed, but not yet written and appended */
  double counted_busy[QD_MAX_LANES]; /* each lane's busy time, up to its last finished task */
  GError *error;
} Run;

typedef struct
{
  Run *run;
  guint lane;
  QdJob *job;
  GThread *thread;
} Worker;

static void
keep_error (Run *run, const GError *error)
{
  if (run->error == NULL)
    run->error = g_error_copy (error);
  g_cond_broadcast (&run->changed);
}

static gboolean
is_over (Run *run)
{
  return run->error != NULL || run->batch->status.n_done == run->work->n_tasks
         || qd_job_check_cancelled (run->batch->job, &run->error);
}

static void
wait_for_change (Run *run)
{
  g_cond_wait_until (&run->changed, &run->batch->lock, g_get_monotonic_time () + POLL_US);
}

/* Runs its statement without the lock, and with @count one higher. */
#define WHILE_COUNTED(run, count, statement)                                                       \
  G_STMT_START                                                                                     \
  {                                                                                                \
    qd_batch_advance ((run)->batch);                                                               \
    (count)++;                                                                                     \
    g_mutex_unlock (&(run)->batch->lock);                                                          \
    statement;                                                                                     \
    g_mutex_lock (&(run)->batch->lock);                                                            \
    qd_batch_advance ((run)->batch);                                                               \
    (count)--;                                                                                     \
    g_cond_broadcast (&(run)->changed);                                                            \
  }                                                                                                \
  G_STMT_END

static void
finish_task (Run *run, Task *task)
{
  g_clear_pointer (&task->item, run->work->free_item);
  run->n_under_way--;
  run->n_unwritten--;
  qd_job_set_progress (run->batch->job, (double) ++run->batch->status.n_done / run->work->n_tasks);
  g_cond_broadcast (&run->changed);
}

static void
mark_written (Run *run, Task *task)
{
  task->is_written = TRUE;
  if (run->work->append == NULL)
    finish_task (run, task);
  else
    g_cond_broadcast (&run->changed);
}

static void
run_writer (gpointer task, gpointer data)
{
  Run *run = data;
  QD_LOCK_SCOPE (&run->batch->lock);
  g_autoptr (GError) error = NULL;

  if (is_over (run))
    return;

  WHILE_COUNTED (run, run->batch->n_writing,
                 run->work->write (run->data, ((Task *) task)->item, &error));
  if (error != NULL)
    keep_error (run, error);
  else
    mark_written (run, task);
}

/* Where writing is what holds a GPU up, the cores are better spent on that. */
static gboolean
yields_to_writers (const Run *run, guint lane)
{
  const QdBatchStatus *status = &run->batch->status;

  if (status->lanes[lane].backend > QD_BACKEND_OPENMP || run->n_unwritten <= run->batch->n_writers
      || (run->batch->n_writing == 0 && !run->batch->is_appending))
    return FALSE;
  for (guint i = 0; i < status->n_lanes; i++)
    if (!status->lanes[i].has_failed
        && status->lanes[i].task_seconds < status->lanes[lane].task_seconds)
      return TRUE;
  return FALSE;
}

static gboolean
take (Worker *worker, guint *task)
{
  Run *run = worker->run;

  for (; !is_over (run) && !run->batch->status.lanes[worker->lane].has_failed;
       wait_for_change (run))
    if (run->n_under_way < run->max_under_way && !yields_to_writers (run, worker->lane)
        && qd_dispatcher_take (run->dispatcher, worker->lane, qd_batch_advance (run->batch), task))
      {
        run->n_under_way++;
        return TRUE;
      }
  return FALSE;
}

static void
compute_timed (Worker *worker, gpointer item, QdTiming *timing, GError **error)
{
  qd_job_begin (worker->job);
  worker->run->work->compute (worker->run->data, item, worker->job, error);
  qd_job_end (worker->job, timing);
}

static void
compute (Worker *worker, gpointer item, GError **error)
{
  Run *run = worker->run;
  QdBatchEngine *engine = &run->batch->engines[worker->lane];
  QdTiming timing;

  while (engine->n_computing == engine->n_slots)
    wait_for_change (run);

  WHILE_COUNTED (run, engine->n_computing, compute_timed (worker, item, &timing, error));
  run->batch->phase_ms[QD_PHASE_UPLOAD] += timing.upload_ms;
  run->batch->phase_ms[QD_PHASE_KERNEL] += timing.kernel_ms;
  run->batch->phase_ms[QD_PHASE_DOWNLOAD] += timing.download_ms;
  run->batch->has_used_gpu |= timing.is_on_gpu;
}

static void
finish_computing (Worker *worker, guint index)
{
  Run *run = worker->run;
  Task *task = &run->tasks[index];
  QdBatchLane *lane = &run->batch->status.lanes[worker->lane];

  qd_dispatcher_finish (run->dispatcher, worker->lane, index, run->batch->status.elapsed,
                        task->item != NULL ? lane->meter.busy - run->counted_busy[worker->lane]
                                           : NAN);
  run->n_unwritten++;
  if (task->item != NULL)
    {
      run->counted_busy[worker->lane] = lane->meter.busy;
      lane->n_done++;
    }

  if (task->item != NULL && run->work->write != NULL)
    g_thread_pool_push (run->writers, task, NULL);
  else
    mark_written (run, task);
}

static void
fail_task (Worker *worker, guint index, const GError *error)
{
  Run *run = worker->run;

  g_clear_pointer (&run->tasks[index].item, run->work->free_item);
  run->n_under_way--;
  run->batch->status.lanes[worker->lane].has_failed =
      g_error_matches (error, QD_ERROR, QD_ERROR_DEVICE);
  if (!qd_job_excuse_device (run->batch->job, error)
      || !qd_dispatcher_fail (run->dispatcher, worker->lane, index))
    keep_error (run, error);
}

static gpointer
run_worker (gpointer data)
{
  Worker *worker = data;
  Run *run = worker->run;
  QD_LOCK_SCOPE (&run->batch->lock);
  guint index;

  while (take (worker, &index))
    {
      gpointer *item = &run->tasks[index].item;
      g_autoptr (GError) error = NULL;

      WHILE_COUNTED (run, run->batch->n_reading,
                     run->work->read (run->data, index, worker->job, item, &error));
      if (error == NULL && *item != NULL)
        compute (worker, *item, &error);

      if (error == NULL)
        finish_computing (worker, index);
      else
        fail_task (worker, index, error);
    }
  return NULL;
}

static void
append_until_over (Run *run)
{
  QD_LOCK_SCOPE (&run->batch->lock);

  while (run->work->append != NULL && !is_over (run))
    {
      Task *next = &run->tasks[run->batch->status.n_done];
      g_autoptr (GError) error = NULL;

      if (!next->is_written)
        {
          wait_for_change (run);
          continue;
        }

      if (next->item != NULL)
        WHILE_COUNTED (run, run->batch->is_appending,
                       run->work->append (run->data, next->item, &error));
      if (error != NULL)
        keep_error (run, error);
      else
        finish_task (run, next);
    }
}

static void
worker_clear (gpointer data)
{
  Worker *worker = data;
  g_auto (GStrv) warnings = NULL;

  g_clear_pointer (&worker->thread, g_thread_join);
  warnings = qd_job_dup_warnings (worker->job);
  for (guint i = 0; warnings[i] != NULL; i++)
    qd_job_warn (worker->run->batch->job, "%s", warnings[i]);
  qd_job_unref (worker->job);
}

/* Dropping the array waits for its threads. */
static GArray *
create_workers (Run *run, GError **error)
{
  g_autoptr (GArray) workers = g_array_new (FALSE, FALSE, sizeof (Worker));
  const QdBatchEngine *engines = run->batch->engines;

  g_array_set_clear_func (workers, worker_clear);
  for (guint lane = 0; lane < run->batch->status.n_lanes; lane++)
    for (guint i = 0; i <= engines[lane].n_slots; i++)
      {
        const Worker worker = {
          run, lane, qd_batch_new_job (run->batch, &engines[lane].target, run->work->program, error)
        };

        if (worker.job == NULL)
          return NULL;
        g_array_append_val (workers, worker);
      }
  return g_steal_pointer (&workers);
}

/* Fills in what every policy would do, and returns the dispatcher of the chosen one. */
static QdDispatcher *
plan (QdBatchStatus *status)
{
  g_autoptr (QdCosts) costs = qd_costs_new (status->n_tasks, status->n_lanes);
  QdDispatcher *dispatcher = NULL;

  for (guint task = 0; task < status->n_tasks; task++)
    for (guint lane = 0; lane < status->n_lanes; lane++)
      qd_costs_set (costs, task, lane, status->lanes[lane].task_seconds);

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      g_autoptr (QdPlan) made = qd_plan_new (costs, policy);

      status->forecasts[policy] = made->makespan;
      status->lower_bound = MAX (status->lower_bound, made->lower_bound);
      if (policy != status->policy)
        continue;
      dispatcher = qd_dispatcher_new (costs, made, policy);
      for (guint task = 0; task < status->n_tasks; task++)
        status->lanes[made->devices[task]].n_planned++;
    }
  return dispatcher;
}

static QdDispatcher *
begin (QdBatch *batch, const QdBatchWork *work)
{
  const double start_ms = qd_now_ms ();
  QdBatchStatus status = batch->status;
  QdDispatcher *dispatcher;

  status.n_tasks = work->n_tasks;
  status.policy = work->policy;
  status.bin_width = FIRST_BIN_SECONDS;
  status.is_running = TRUE;
  dispatcher = plan (&status);

  g_mutex_lock (&batch->lock);
  batch->status = status;
  batch->start_ms = start_ms;
  batch->n_writers = qd_target_get_threads (qd_job_get_target (batch->job));
  g_mutex_unlock (&batch->lock);
  return dispatcher;
}

static void
end (QdBatch *batch)
{
  QD_LOCK_SCOPE (&batch->lock);

  qd_batch_advance (batch);
  batch->status.is_running = FALSE;
}

gboolean
qd_batch_run (QdBatch *batch, const QdBatchWork *work, gpointer data, GError **error)
{
  g_autofree Task *tasks = g_new0 (Task, work->n_tasks);
  g_autoptr (QdDispatcher) dispatcher = NULL;
  Run run = { batch, work, data, .tasks = tasks };
  GArray *workers;

  g_return_val_if_fail (batch->status.n_lanes > 0 && batch->status.n_tasks == 0, FALSE);

  workers = create_workers (&run, error);
  if (workers == NULL)
    return FALSE;

  run.dispatcher = dispatcher = begin (batch, work);
  run.max_under_way = CLAMP (QD_BATCH_MAX_BYTES / MAX (work->item_bytes, 1), batch->status.n_lanes,
                             workers->len + batch->n_writers + 2);
  run.writers = g_thread_pool_new (run_writer, &run, batch->n_writers, FALSE, NULL);
  g_cond_init (&run.changed);
  for (guint i = 0; i < workers->len; i++)
    g_array_index (workers, Worker, i).thread =
        g_thread_new ("batch", run_worker, &g_array_index (workers, Worker, i));

  append_until_over (&run);
  g_array_unref (workers);
  g_thread_pool_free (run.writers, FALSE, TRUE);
  g_cond_clear (&run.changed);
  end (batch);

  for (guint i = 0; i < work->n_tasks; i++)
    g_clear_pointer (&tasks[i].item, work->free_item);
  if (run.error != NULL)
    g_propagate_error (error, run.error);
  return run.error == NULL;
}
