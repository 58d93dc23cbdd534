/* Each pane of the real window on a GPU that runs out of memory, or fails midway. */

#include "qd-fake-driver.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"

typedef struct
{
  const char *pane;
  QdFault fault;
  QdBackend backend;
} Case;

static void
wait_for_scene (QdModel *model)
{
  qd_run_main_loop (200);
  qd_wait_until (qd_model_get_scene (model) != NULL && !qd_model_is_busy (model));
}

static void
test_the_cpu_finishes_and_says_so (gconstpointer data)
{
  const Case *test = data;
  QdWindow *window;
  QdModel *model;
  const QdScene *scene;

  /* Speeds that an earlier case or run has learnt could keep `auto` off the device. */
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  /* The device passes its first check. One CPU thread makes it look worth using. */
  g_array_unref (qd_targets_survey ());
  g_ptr_array_unref (qd_devices_list_gpus ());
  qd_fake_driver_fail (test->fault, 0);
  window = qd_open_window (test->pane);
  model = qd_pane_get_model (qd_window_get_pane (window));
  qd_model_set_target (model, &(QdTarget){ test->backend, QD_PARAM_UNSET, 1 });
  wait_for_scene (model);

  scene = qd_model_get_scene (model);
  g_assert_cmpstr (qd_window_get_error (window), ==, NULL);
  g_assert_false (scene->timing.is_on_gpu);
  g_assert_true (qd_shows_text (window, "The fake GPU failed. The CPU does the work instead."));

  /* Asked for by name, it fails, and the picture stays. */
  qd_model_set_target (model, &QD_TARGET (QD_BACKEND_CUDA));
  wait_for_scene (model);
  g_assert_nonnull (strstr (qd_window_get_error (window), "The fake GPU failed."));
  g_assert_true (qd_model_get_scene (model) == scene);
  qd_close_window (window);
}

/* The timer is found by its data, and made to run out at once. */
static void
test_an_idle_window_gives_memory_back (void)
{
  QdWindow *window = qd_open_window ("image");
  gsize in_use;

  qd_model_set_target (qd_wait_for_pane (window), &QD_TARGET (QD_BACKEND_CUDA));
  qd_wait_until (qd_window_is_settled (window));
  qd_tasks_drain ();
  in_use = qd_fake_driver_count_bytes ();
  g_assert_cmpuint (in_use, >, 0);

  g_source_set_ready_time (
      g_main_context_find_source_by_user_data (NULL, qd_devices_release_memory), 0);
  qd_wait_until (qd_fake_driver_count_bytes () < in_use);
  qd_close_window (window);
}

int
main (int argc, char **argv)
{
  /* `auto` rightly leaves the telemetry example to the CPU. */
  static const Case cases[] = {
    { "kriging", QD_FAULT_ALLOCATE },
    { "kriging", QD_FAULT_LAUNCH },
    { "image", QD_FAULT_ALLOCATE },
    { "image", QD_FAULT_LAUNCH },
    { "telemetry", QD_FAULT_ALLOCATE, QD_BACKEND_HYBRID },
    { "telemetry", QD_FAULT_LAUNCH, QD_BACKEND_HYBRID },
    { "flow", QD_FAULT_ALLOCATE },
    { "flow", QD_FAULT_LAUNCH },
  };

  /* with-display.sh gives each run an empty folder for data. */
  g_setenv ("XDG_CACHE_HOME", g_getenv ("XDG_DATA_HOME"), TRUE);
  qd_window_test_init (&argc, &argv);
  qd_fake_driver_install ();
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      g_autofree char *path = g_strdup_printf (
          "/%s/%s", test->pane, test->fault == QD_FAULT_ALLOCATE ? "out-of-memory" : "midway");

      g_test_add_data_func (path, test, test_the_cpu_finishes_and_says_so);
    }
  g_test_add_func ("/idle/memory", test_an_idle_window_gives_memory_back);
  return g_test_run ();
}
