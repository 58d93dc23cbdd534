/* The pipeline, on a fake GPU and the CPU, with tasks that only sleep. */

#include "qd-batch.h"
#include "qd-fake-driver.h"

#define N_TASKS 120
#define NEVER G_MAXUINT

typedef struct
{
  double gpu_seconds; /* as measured; the CPU's are 0.002 */
  gulong gpu_us, write_us;
  guint gpu_fails_at, write_fails_at, cancel_at;
  GCancellable *cancellable;

  int n_alive, most_alive, n_on_gpu;
  int times_written[N_TASKS];
  guint n_appended;
} Script;

typedef struct
{
  Script *script;
  guint task;
  gboolean is_computed;
} Item;

static gboolean
measure (gpointer data, QdJob *job, double *seconds, GError **error)
{
  *seconds = qd_job_get_device (job, 0) != NULL ? ((Script *) data)->gpu_seconds : 0.002;
  return TRUE;
}

/* Every tenth task needs no work. */
static gboolean
read_item (gpointer data, guint task, QdJob *job, gpointer *item, GError **error)
{
  Script *script = data;
  int alive;

  if (task % 10 == 9)
    return TRUE;

  alive = g_atomic_int_add (&script->n_alive, 1) + 1;
  if (alive > g_atomic_int_get (&script->most_alive))
    g_atomic_int_set (&script->most_alive, alive);
  *item = g_memdup2 (&(Item){ script, task }, sizeof (Item));
  return TRUE;
}

static gboolean
compute (gpointer data, gpointer item, QdJob *job, GError **error)
{
  Script *script = data;
  const gboolean is_gpu = qd_job_get_device (job, 0) != NULL;

  g_usleep (is_gpu ? script->gpu_us : 2000);
  if (is_gpu && (guint) g_atomic_int_add (&script->n_on_gpu, 1) >= script->gpu_fails_at)
    return qd_fail (error, QD_ERROR_DEVICE, "The card fell off the bus.");
  if (((Item *) item)->task == script->cancel_at)
    g_cancellable_cancel (script->cancellable);
  return ((Item *) item)->is_computed = TRUE;
}

static gboolean
write_item (gpointer data, gpointer item, GError **error)
{
  Script *script = data;
  const guint task = ((Item *) item)->task;

  g_assert_true (((Item *) item)->is_computed);
  g_usleep (script->write_us);
  g_atomic_int_inc (&script->times_written[task]);
  return task != script->write_fails_at || qd_fail (error, QD_ERROR_OUTPUT, "The disk is full.");
}

static gboolean
append (gpointer data, gpointer item, GError **error)
{
  Script *script = data;

  g_assert_cmpuint (((Item *) item)->task, ==, script->n_appended + script->n_appended / 9);
  g_assert_cmpint (script->times_written[((Item *) item)->task], ==, 1);
  script->n_appended++;
  return TRUE;
}

static void
free_item (gpointer item)
{
  g_atomic_int_add (&((Item *) item)->script->n_alive, -1);
  g_free (item);
}

static const Script usual = { 0.001, 3000, 0, NEVER, NEVER, NEVER };

static gboolean
play (Script *script, QdBackend backend, QdPolicy policy, QdBatchStatus *status, GError **error)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (QdJob) job = qd_job_new (&(QdTarget){ backend, QD_PARAM_UNSET, 2 }, NULL, cancellable);
  g_autoptr (QdBatch) batch = qd_batch_new (job);
  const QdBatchWork work = { &qd_probe_program, N_TASKS, policy,     1,      measure,
                             read_item,         compute, write_item, append, free_item };
  gboolean done;

  script->cancellable = cancellable;
  done =
      qd_batch_measure (batch, &work, script, error) && qd_batch_run (batch, &work, script, error);
  qd_batch_get_status (batch, status);
  g_assert_cmpint (script->n_alive, ==, 0);
  if (done)
    {
      g_assert_cmpuint (script->n_appended, ==, N_TASKS * 9 / 10);
      g_assert_cmpuint (status->lanes[0].n_done + status->lanes[1].n_done, ==, script->n_appended);
      g_assert_cmpfloat (qd_job_get_progress (job), ==, 1);
    }
  return done;
}

static void
test_every_policy (void)
{
  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      Script script = usual;
      QdBatchStatus status;
      double binned = 0;

      g_assert_true (play (&script, QD_BACKEND_HYBRID, policy, &status, NULL));
      g_assert_cmpuint (status.lanes[0].n_planned, ==, policy == QD_POLICY_EVEN ? 60 : 80);
      g_assert_cmpuint (status.lanes[0].n_done, >, 0);
      g_assert_cmpuint (status.lanes[1].n_done, >, 0);
      g_assert_cmpfloat_with_epsilon (status.forecasts[QD_POLICY_EVEN], 0.12, 1e-9);
      g_assert_cmpfloat_with_epsilon (status.lower_bound, 0.08, 1e-9);

      for (guint i = 0; i < QD_BATCH_BINS; i++)
        binned += status.lanes[1].meter.bins[i];
      g_assert_cmpfloat_with_epsilon (binned / status.lanes[1].meter.busy, 1, 1e-4);
      g_assert_cmpfloat (binned, >=, 0.002 * status.lanes[1].n_done * 0.999);
    }
}

static void
test_an_idle_lane_takes_work (void)
{
  Script script = usual;
  QdBatchStatus status;

  script.gpu_seconds = 1e-5;
  script.gpu_us = 100 * 1000;
  g_assert_true (play (&script, QD_BACKEND_HYBRID, QD_POLICY_LST, &status, NULL));
  g_assert_cmpuint (status.lanes[1].n_planned, ==, 0);
  g_assert_cmpuint (status.lanes[1].n_done, >, 0);
}

static void
test_a_failed_task_is_redone_elsewhere (void)
{
  g_autoptr (GError) error = NULL;
  QdBatchStatus status;
  Script script;

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      script = usual;
      script.gpu_fails_at = 2;
      g_assert_true (play (&script, QD_BACKEND_HYBRID, policy, &status, NULL));
      g_assert_true (status.lanes[0].has_failed);
      g_assert_cmpuint (status.lanes[0].n_done, ==, 2);
    }

  script = usual;
  script.gpu_fails_at = 2;
  g_assert_false (play (&script, QD_BACKEND_CUDA, QD_POLICY_LST, &status, &error));
  g_assert_error (error, QD_ERROR, QD_ERROR_DEVICE);
}

static void
test_a_device_that_is_too_small_is_left_out (void)
{
  Script script = usual;
  QdBatchStatus status;

  script.gpu_seconds = INFINITY;
  g_assert_true (play (&script, QD_BACKEND_HYBRID, QD_POLICY_EVEN, &status, NULL));
  g_assert_cmpint (script.n_on_gpu, ==, 0);
  g_assert_false (play (&script, QD_BACKEND_CUDA, QD_POLICY_EVEN, &status, NULL));
}

static void
test_slow_writers_hold_the_lanes_back (void)
{
  Script script = usual;
  QdBatchStatus status;

  script.gpu_us = 0;
  script.write_us = 3000;
  g_assert_true (play (&script, QD_BACKEND_HYBRID, QD_POLICY_LST, &status, NULL));
  g_assert_cmpint (script.most_alive, <=, 10);
}

static void
test_stopping (void)
{
  g_autoptr (GError) full = NULL, cancelled = NULL;
  Script script = usual;
  QdBatchStatus status;

  script.write_fails_at = 20;
  g_assert_false (play (&script, QD_BACKEND_HYBRID, QD_POLICY_LST, &status, &full));
  g_assert_error (full, QD_ERROR, QD_ERROR_OUTPUT);

  script = usual;
  script.cancel_at = 20;
  g_assert_false (play (&script, QD_BACKEND_HYBRID, QD_POLICY_LST, &status, &cancelled));
  g_assert_error (cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (status.n_done, <=, 21);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  qd_fake_driver_install ();
  g_test_add_func ("/batch/every-policy", test_every_policy);
  g_test_add_func ("/batch/idle-lane-takes-work", test_an_idle_lane_takes_work);
  g_test_add_func ("/batch/failed-task-is-redone", test_a_failed_task_is_redone_elsewhere);
  g_test_add_func ("/batch/small-device-is-left-out", test_a_device_that_is_too_small_is_left_out);
  g_test_add_func ("/batch/slow-writers", test_slow_writers_hold_the_lanes_back);
  g_test_add_func ("/batch/stopping", test_stopping);
  return g_test_run ();
}
