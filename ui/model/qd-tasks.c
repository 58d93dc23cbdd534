#include "qd-tasks.h"

#include "qd-devices.h"

#define RELEASE_AFTER_MS 30000

static guint n_running, n_busy, release_id;
static GCancellable *running_alone;

static void
release_memory (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  qd_devices_release_memory ();
  g_task_return_boolean (task, TRUE);
}

/* Devices keep their buffers for the next run, and a laptop's other programs need that memory.
 * The timer's data only lets a test find it. */
static void
start_releasing (gpointer unused)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

  release_id = 0;
  g_task_set_source_tag (task, release_memory);
  qd_task_run (task, release_memory);
}

static void
on_completed (GTask *task)
{
  if (g_task_get_cancellable (task) == running_alone)
    running_alone = NULL;
  g_task_set_task_data (task, NULL, NULL);
  qd_tasks_unmark_busy ();
  if (--n_running == 0 && g_task_get_source_tag (task) != release_memory)
    release_id = g_timeout_add_once (RELEASE_AFTER_MS, start_releasing, qd_devices_release_memory);
}

static void
count_task (GTask *task)
{
  n_running++;
  qd_tasks_mark_busy ();
  g_clear_handle_id (&release_id, g_source_remove);
  g_signal_connect (task, "notify::completed", G_CALLBACK (on_completed), NULL);
}

void
qd_task_run (GTask *task, GTaskThreadFunc work)
{
  count_task (task);
  g_task_run_in_thread (task, work);
}

static void
run_work (gpointer data, gpointer work)
{
  g_autoptr (GTask) task = data;

  ((GTaskThreadFunc) work) (task, NULL, g_task_get_task_data (task), g_task_get_cancellable (task));
}

void
qd_task_run_on (GThreadPool **thread, GTask *task, GTaskThreadFunc work)
{
  if (*thread == NULL)
    *thread = g_thread_pool_new (run_work, work, 1, TRUE, NULL);
  count_task (task);
  g_thread_pool_push (*thread, g_object_ref (task), NULL);
}

void
qd_task_run_alone (GTask *task, GTaskThreadFunc work)
{
  qd_task_run (task, work);
  running_alone = g_task_get_cancellable (task);
}

void
qd_task_return (GTask *task, gpointer result, GError *error)
{
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, NULL);
}

QdJob *
qd_task_job_new (const QdTarget *target)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  return qd_job_new (target, NULL, cancellable);
}

void
qd_tasks_mark_busy (void)
{
  n_busy++;
  g_cancellable_cancel (running_alone);
}

void
qd_tasks_unmark_busy (void)
{
  n_busy--;
}

gboolean
qd_tasks_are_idle (void)
{
  return n_busy == 0;
}

void
qd_tasks_drain (void)
{
  while (n_running > 0)
    g_main_context_iteration (NULL, TRUE);
}
