#include "qd-background.h"

#include "qd-devices.h"

#define IDLE_SECONDS 30

typedef struct
{
  gpointer owner;
  void (*work) (gpointer data);
  void (*done) (gpointer owner, gpointer data);
  gpointer data;
  GDestroyNotify free_data;
} Errand;

static guint n_running;
static guint idle_id;

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Errand *errand = data;

  errand->work (errand->data);
  g_task_return_boolean (task, TRUE);
}

static void
release_memory (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  qd_devices_release_memory ();
  g_task_return_boolean (task, TRUE);
}

static void
memory_released (GObject *source, GAsyncResult *result, gpointer data)
{
  n_running--;
}

/* Devices keep their buffers for the next run, and a laptop's other programs need that memory. */
static gboolean
on_idle (gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, memory_released, NULL);

  idle_id = 0;
  n_running++;
  g_task_run_in_thread (task, release_memory);
  return G_SOURCE_REMOVE;
}

static void
finish (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Errand *errand = data;

  errand->done (errand->owner, errand->data);
  errand->free_data (errand->data);
  g_object_unref (errand->owner);
  n_running--;

  g_clear_handle_id (&idle_id, g_source_remove);
  idle_id = g_timeout_add_seconds (IDLE_SECONDS, on_idle, qd_devices_release_memory);
}

/* The owner is not the task's source object, whose last reference a worker might drop. */
void
qd_background_run (gpointer owner,
                   void (*work) (gpointer data),
                   void (*done) (gpointer owner, gpointer data),
                   gpointer data,
                   GDestroyNotify free_data)
{
  Errand *errand =
      g_memdup2 (&(Errand){ g_object_ref (owner), work, done, data, free_data }, sizeof (Errand));
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, errand);

  n_running++;
  g_clear_handle_id (&idle_id, g_source_remove);
  g_task_set_task_data (task, errand, NULL);
  g_task_run_in_thread (task, run_in_thread);
}

void
qd_background_drain (void)
{
  while (n_running > 0)
    g_main_context_iteration (NULL, TRUE);
}
