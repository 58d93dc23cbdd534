/* Each pane of the real window: opening, controls, errors, cancelling, closing. */

#include "qd-proofs.h"
#include "qd-window-driver.h"
#include "qd-workloads.h"

typedef struct
{
  const char *name;
  const char *control;      /* one that changes the picture */
  int large_scale;          /* of an example that keeps the scalar backend busy for a good while */
  const char *stops_motion; /* the control that holds a moving picture still */
} PaneCase;

static const PaneCase cases[] = {
  { "kriging", "nmax", 2 },
  { "image", "op", 9 },
  { "telemetry", "position", 200, "play" },
  { "flow", "steps", 1, "still" },
};

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
  char *folder;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  const PaneCase *test = data;

  fixture->folder = g_build_filename (g_get_user_cache_dir (), "test-window", NULL);
  g_mkdir_with_parents (fixture->folder, 0700);
  fixture->window = qd_open_window (test->name);
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  g_assert_cmpstr (qd_model_get_workload (fixture->model)->name, ==, test->name);

  qd_wait_until (qd_model_get_scene (fixture->model) != NULL);
  qd_run_main_loop (200);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  g_assert_true (qd_model_get_scene (fixture->model)->is_example);
}

/* Whatever was running, closing must leave no pane or model behind. */
static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_object_add_weak_pointer (G_OBJECT (fixture->pane), (gpointer *) &fixture->pane);
  g_object_add_weak_pointer (G_OBJECT (fixture->model), (gpointer *) &fixture->model);
  qd_close_window (fixture->window);
  qd_wait_until (fixture->pane == NULL && fixture->model == NULL);
  g_free (fixture->folder);
}

static const char *
get_label (Fixture *fixture, const char *name)
{
  return gtk_label_get_text (qd_find_widget (fixture->pane, name, GTK_TYPE_LABEL));
}

static char *
hash_picture (Fixture *fixture)
{
  return qd_hash_picture (qd_find_widget (fixture->pane, "picture", QD_TYPE_CANVAS));
}

static void
open_files (Fixture *fixture, const char *const *paths)
{
  g_action_group_activate_action (G_ACTION_GROUP (fixture->window), "open-files",
                                  g_variant_new_strv (paths, -1));
}

static void
open_example_files (Fixture *fixture, int scale)
{
  g_auto (GStrv) paths = qd_proofs_find (qd_model_get_workload (fixture->model)->name)
                             ->write_example (fixture->folder, scale, NULL);
  g_autofree char *name = g_path_get_basename (paths[0]);

  /* The files' content has to bring the window back to this pane. */
  qd_activate (fixture->window, "show-pane",
               g_str_equal (qd_pane_get_name (fixture->pane), qd_workloads[0]->name)
                   ? qd_workloads[1]->name
                   : qd_workloads[0]->name);
  open_files (fixture, (const char *const *) paths);
  qd_wait_until (!qd_model_get_scene (fixture->model)->is_example);
  qd_run_main_loop (200);
  qd_wait_until (!qd_model_is_busy (fixture->model));

  g_assert_true (qd_window_get_pane (fixture->window) == fixture->pane);
  g_assert_nonnull (strstr (get_label (fixture, "file-name"), name));
}

static gboolean
shows_picture (Fixture *fixture, const char *hash)
{
  g_autofree char *now = hash_picture (fixture);

  return g_str_equal (now, hash);
}

/* Returns the hash of the picture once it has been the same for several frames. */
static char *
wait_for_stillness (Fixture *fixture)
{
  g_autofree char *last = NULL;

  for (int frame = 0, still = 0; still < 4; frame++)
    {
      char *now;

      qd_run_main_loop (50);
      now = hash_picture (fixture);
      still = g_strcmp0 (now, last) == 0 && !qd_model_is_busy (fixture->model) ? still + 1 : 0;
      g_free (last);
      last = now;
      g_assert_cmpint (frame, <, 300);
    }
  return g_steal_pointer (&last);
}

static void
test_controls_change_the_picture (Fixture *fixture, gconstpointer data)
{
  const PaneCase *test = data;
  g_autofree char *before = NULL;

  open_example_files (fixture, 1);
  if (test->stops_motion != NULL)
    {
      g_autofree char *first_frame = hash_picture (fixture);

      qd_wait_until (!shows_picture (fixture, first_frame));
      qd_change_control (fixture->pane, test->stops_motion);
    }

  before = wait_for_stillness (fixture);
  qd_change_control (fixture->pane, test->control);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  qd_wait_until (!shows_picture (fixture, before));
  g_assert_null (qd_model_get_error (fixture->model));
}

static void
test_the_speedup_is_measured (Fixture *fixture, gconstpointer data)
{
  const QdSpeedup *speedup = qd_model_get_speedup (fixture->model);
  const QdTiming *baseline = &speedup->baseline;

  qd_wait_until (qd_window_is_settled (fixture->window));
  g_assert_true (speedup->is_measured);
  g_assert_cmpfloat (baseline->total_ms, >, 0);
  g_assert_cmpint (baseline->backend, !=, speedup->timing.backend);
  g_assert_nonnull (
      strstr (get_label (fixture, "speedup"), qd_backend_get_label (baseline->backend)));
  g_assert_true (g_str_has_suffix (get_label (fixture, "total"), "s"));
}

static void
test_a_bad_file_changes_nothing (Fixture *fixture, gconstpointer data)
{
  static const struct
  {
    const char *name, *content, *cause;
  } files[] = {
    { "missing.dat", NULL, "No such file" },
    { "empty.dat", "", "is empty" },
    { "sky.fits", "SIMPLE  =                    T", "in the FITS format" },
    { "photo.webp", "RIFFsizeWEBPVP8 ", "in the WebP format" },
    { "<b>&wrong.dat", "\x01\x02\x03\x04\x05\x06\x07", "<b>&wrong.dat" },
  };
  g_autoptr (QdScene) scene = qd_scene_ref (qd_model_get_scene (fixture->model));

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *path = g_build_filename (fixture->folder, files[i].name, NULL);

      if (files[i].content != NULL)
        g_file_set_contents (path, files[i].content, -1, NULL);
      open_files (fixture, (const char *[]){ path, NULL });
      qd_wait_until (qd_model_get_error (fixture->model) != NULL);

      g_assert_nonnull (strstr (get_label (fixture, "error"), files[i].cause));
      g_assert_true (qd_model_get_scene (fixture->model) == scene);
      qd_activate (fixture->window, "cancel", NULL);
      g_assert_null (qd_model_get_error (fixture->model));
    }
}

static void
start_long_job (Fixture *fixture, const PaneCase *test)
{
  open_example_files (fixture, test->large_scale);
  qd_model_set_target (fixture->model, &QD_TARGET (QD_BACKEND_SCALAR));
  qd_wait_until (qd_model_get_progress (fixture->model) > 0);
  g_assert_true (qd_model_is_busy (fixture->model));
}

static void
test_cancelling_keeps_the_old_result (Fixture *fixture, gconstpointer data)
{
  start_long_job (fixture, data);
  qd_activate (fixture->window, "cancel", NULL);
  g_assert_false (qd_model_is_busy (fixture->model));

  qd_wait_until (qd_model_get_progress (fixture->model) == 0);
  g_assert_cmpint (qd_model_get_scene (fixture->model)->timing.backend, !=, QD_BACKEND_SCALAR);
  g_assert_cmpint (qd_model_get_target (fixture->model)->backend, ==, QD_BACKEND_AUTO);
  g_assert_null (qd_model_get_error (fixture->model));
}

/* The closing and its checks are in tear_down (). */
static void
test_closing_during_a_job (Fixture *fixture, gconstpointer data)
{
  start_long_job (fixture, data);
}

static void
test_export (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = g_build_filename (fixture->folder, "export.png", NULL);
  g_autoptr (GdkTexture) exported = NULL;

  remove (path);
  qd_activate (fixture->window, "export-to", path);
  qd_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  exported = gdk_texture_new_from_filename (path, NULL);
  g_assert_cmpint (gdk_texture_get_width (exported), >, 400);
}

static void
test_presenting_enlarges_the_picture (Fixture *fixture, gconstpointer data)
{
  GtkWidget *picture = qd_find_widget (fixture->pane, "picture", QD_TYPE_CANVAS);
  const int width = gtk_widget_get_width (picture);
  graphene_rect_t shown;

  qd_activate (fixture->window, "present", NULL);
  qd_wait_until (gtk_widget_get_width (picture) < 0.8 * width);
  g_assert_true (gtk_widget_compute_bounds (picture, GTK_WIDGET (fixture->window), &shown));
  g_assert_cmpfloat (shown.size.width, ==, 1.5 * gtk_widget_get_width (picture));
  g_assert_cmpfloat (qd_get_pixel_density (picture), ==, 1.5);

  qd_activate (fixture->window, "present", NULL);
  qd_wait_until (gtk_widget_get_width (picture) > 0.8 * width);
  g_assert_cmpfloat (qd_get_pixel_density (picture), ==, 1);
}

static void
test_compare (Fixture *fixture, gconstpointer data)
{
  GtkWidget *button = qd_find_widget (fixture->pane, "compare", GTK_TYPE_MENU_BUTTON);

  qd_wait_until (gtk_widget_get_sensitive (button));
  gtk_menu_button_popup (GTK_MENU_BUTTON (button));
  g_assert_true (qd_shows_text (button, "Measuring…"));
  qd_wait_until (!qd_shows_text (button, "Measuring…"));
  g_assert_true (qd_shows_text (button, "Agrees"));
  g_assert_false (qd_shows_text (button, "Differs"));
  gtk_menu_button_popdown (GTK_MENU_BUTTON (button));
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*function) (Fixture *fixture, gconstpointer data);
  } tests[] = {
    { "controls", test_controls_change_the_picture },
    { "speedup", test_the_speedup_is_measured },
    { "bad-files", test_a_bad_file_changes_nothing },
    { "cancel", test_cancelling_keeps_the_old_result },
    { "close", test_closing_during_a_job },
    { "export", test_export },
    { "present", test_presenting_enlarges_the_picture },
    { "compare", test_compare },
  };

  qd_window_test_init (&argc, &argv);

  for (guint pane = 0; pane < G_N_ELEMENTS (cases); pane++)
    for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
      {
        g_autofree char *path = g_strdup_printf ("/%s/%s", cases[pane].name, tests[i].name);

        g_test_add (path, Fixture, &cases[pane], set_up, tests[i].function, tear_down);
      }
  return g_test_run ();
}
