#include "qd-measure.h"

#include "qd-tasks.h"

#define IDLE_POLL_MS 300
#define ESTIMATE_AFTER_MS 1000
#define SPEEDUP_BUDGET_MS 400
#define TARGET_BUDGET_MS 1000

static int needs_all_cores, n_parallel_runs; /* atomic */

typedef struct
{
  QdScene *scene;
  QdTarget target;
  QdMeasurement measurement;
  QdTiming baseline;
} Request;

static void
request_free (gpointer request)
{
  qd_scene_unref (((Request *) request)->scene);
  g_free (request);
}

static gpointer
run_warm (const QdScene *scene, QdJob *job, double budget_ms, QdTiming *timing, GError **error)
{
  const QdRepeat repeat = { .warm_up = TRUE, .runs = 9, .budget_ms = budget_ms };
  const int is_parallel = qd_job_get_backend (job) != QD_BACKEND_SCALAR;
  gpointer result;

  g_atomic_int_add (&n_parallel_runs, is_parallel);
  result =
      qd_workload_run (scene->workload, scene->source, scene->params, job, &repeat, timing, error);
  g_atomic_int_add (&n_parallel_runs, -is_parallel);
  return result;
}

static gboolean
time_on (GTask *task, const QdTarget *target, double estimate_after_ms, QdTiming *timing)
{
  const QdScene *scene = ((Request *) g_task_get_task_data (task))->scene;
  g_autoptr (QdJob) job =
      qd_job_new (target, &(QdJobOptions){ .estimate_after_ms = estimate_after_ms },
                  g_task_get_cancellable (task));
  GError *error = NULL;
  gpointer result;

  /* The scalar baseline takes one core, and is not disturbed where there are others to spare. */
  g_atomic_int_set (&needs_all_cores,
                    target->backend != QD_BACKEND_SCALAR || g_get_num_processors () <= 2);
  result = run_warm (scene, job, SPEEDUP_BUDGET_MS, timing, &error);
  g_atomic_int_set (&needs_all_cores, FALSE);

  if (result != NULL)
    scene->workload->result_unref (result);
  else
    g_task_return_error (task, error);
  return result != NULL;
}

static void
measure_speedup (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  QdTiming *timing = &request->measurement.timing;

  /* A first run is slower by its allocations, which in a long one do not show. */
  *timing = request->scene->timing;
  if ((timing->total_ms > 4 * ESTIMATE_AFTER_MS || time_on (task, &request->target, 0, timing))
      && time_on (task, &QD_TARGET (qd_timing_get_baseline (timing)), ESTIMATE_AFTER_MS,
                  &request->baseline))
    g_task_return_pointer (task, request, NULL);
}

/* A draft, or a result from before the last change of colours, is not what a run gives now. */
static gpointer
get_reference (const QdScene *scene, GCancellable *cancellable, GError **error)
{
  g_autoptr (QdJob) job = NULL;

  if (!qd_scene_is_draft (scene) && !scene->reuses_result)
    return g_atomic_rc_box_acquire (scene->result);

  job = qd_job_new (&scene->target, NULL, cancellable);
  return qd_workload_run (scene->workload, scene->source, scene->params, job, QD_ONCE,
                          &(QdTiming){ 0 }, error);
}

static void
measure_target (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const QdScene *scene = request->scene;
  g_autoptr (QdJob) job = qd_job_new (&request->target, NULL, cancellable);
  GError *error = NULL;
  gpointer result = run_warm (scene, job, TARGET_BUDGET_MS, &request->measurement.timing, &error);
  gpointer reference = result != NULL ? get_reference (scene, cancellable, &error) : NULL;

  request->measurement.agrees = reference != NULL && scene->workload->agree (reference, result);
  g_clear_pointer (&reference, scene->workload->result_unref);
  g_clear_pointer (&result, scene->workload->result_unref);
  qd_task_return (task, &request->measurement, error);
}

static void
set_request (GTask *task, QdScene *scene, const QdTarget *target)
{
  const Request request = { qd_scene_ref (scene), *target };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
}

void
qd_speedup_stop (QdSpeedup *speedup)
{
  g_clear_handle_id (&speedup->wait_id, g_source_remove);
  g_cancellable_cancel (speedup->cancellable);
  g_clear_object (&speedup->cancellable);
  speedup->model = NULL;
}

static void
on_speedup_measured (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GObject) model = data;
  const Request *request = g_task_propagate_pointer (G_TASK (result), NULL);
  QdSpeedup *speedup;

  g_object_get (model, "speedup", &speedup, NULL);
  if (g_task_get_cancellable (G_TASK (result)) != speedup->cancellable)
    return;

  if (g_cancellable_is_cancelled (speedup->cancellable))
    qd_speedup_measure (speedup, speedup->scene, model);
  else
    qd_speedup_stop (speedup);
  if (request == NULL)
    return;

  *speedup = (QdSpeedup){ request->measurement.timing, request->baseline, .is_measured = TRUE };
  g_object_notify (model, "speedup");
}

static gboolean
start_when_idle (gpointer data)
{
  QdSpeedup *speedup = data;
  g_autoptr (GTask) task = NULL;

  if (!qd_tasks_are_idle ())
    return G_SOURCE_CONTINUE;

  speedup->wait_id = 0;
  speedup->cancellable = g_cancellable_new ();
  task =
      g_task_new (NULL, speedup->cancellable, on_speedup_measured, g_object_ref (speedup->model));
  set_request (task, speedup->scene, &speedup->scene->target);
  qd_task_run_alone (task, measure_speedup);
  return G_SOURCE_REMOVE;
}

void
qd_speedup_measure (QdSpeedup *speedup, QdScene *scene, gpointer model)
{
  qd_speedup_stop (speedup);
  speedup->model = model;
  speedup->scene = scene;
  speedup->wait_id = g_timeout_add (IDLE_POLL_MS, start_when_idle, speedup);
}

void
qd_measure_target_async (QdScene *scene,
                         const QdTarget *target,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  set_request (task, scene, target);
  qd_task_run (task, measure_target);
}

const QdMeasurement *
qd_measure_target_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

gboolean
qd_measure_needs_all_cores (void)
{
  return g_atomic_int_get (&needs_all_cores);
}

gboolean
qd_measure_is_parallel (void)
{
  return g_atomic_int_get (&n_parallel_runs) > 0;
}
