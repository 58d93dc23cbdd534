/* What goes in and out of the real window besides data: workspaces, the clipboard and saved
 * benchmarks; and the pages of the Speed Lab. */

#include "qd-proofs.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"
#include "qd-workloads.h"

#include <glib/gstdio.h>

typedef struct
{
  QdWindow *window;
  char *folder;
} Fixture;

static QdModel *
get_model (Fixture *fixture)
{
  return qd_pane_get_model (qd_window_get_pane (fixture->window));
}

static void
wait_for_scene (Fixture *fixture)
{
  qd_run_main_loop (200);
  qd_wait_until (qd_model_get_scene (get_model (fixture)) != NULL
                 && !qd_model_is_busy (get_model (fixture)));
}

static void
set_up (Fixture *fixture, gconstpointer pane)
{
  fixture->folder = g_build_filename (g_get_user_data_dir (), g_test_get_path (), NULL);
  g_mkdir_with_parents (fixture->folder, 0700);
  fixture->window = qd_open_window (pane);
}

static void
tear_down (Fixture *fixture, gconstpointer pane)
{
  qd_close_window (fixture->window);
  g_free (fixture->folder);
}

static void
open_file (Fixture *fixture, const char *path)
{
  qd_window_open (fixture->window, (const char *[]){ path, NULL });
  qd_tasks_drain ();
}

static char *
get_setting (Fixture *fixture, const char *name)
{
  return qd_param_format (
      qd_params_find (qd_model_get_workload (get_model (fixture))->params, name),
      qd_model_get_params (get_model (fixture)));
}

static void
assert_setting (Fixture *fixture, const char *name, const char *expected)
{
  g_autofree char *value = get_setting (fixture, name);

  g_assert_cmpstr (value, ==, expected);
}

static QdCanvas *
get_picture (Fixture *fixture)
{
  return qd_find_widget (qd_window_get_pane (fixture->window), "picture", QD_TYPE_CANVAS);
}

static char *
dup_command (Fixture *fixture)
{
  g_autoptr (QdScene) scene = qd_model_copy_scene (get_model (fixture));

  return qd_scene_dup_command (scene);
}

static const char *
get_setting_to_change (const char *pane, const char **value)
{
  static const char *const changes[][3] = { { "kriging", "size", "320x200" },
                                            { "image", "op", "median:5 sobel" },
                                            { "telemetry", "plot", "100/MODE" },
                                            { "flow", "steps", "12" },
                                            { "search", "pattern", "-it's $(x)" } };
  guint i = 0;

  while (!g_str_equal (changes[i][0], pane))
    i++;
  *value = changes[i][2];
  return changes[i][1];
}

static guint
count_ticks (GtkWidget *widget)
{
  guint count =
      GTK_IS_CHECK_BUTTON (widget) && gtk_check_button_get_active (GTK_CHECK_BUTTON (widget));

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    count += count_ticks (child);
  return count;
}

/* The folder is renamed in between, which only relative paths survive. */
static void
test_a_workspace_reopens_whole (Fixture *fixture, gconstpointer pane)
{
  g_autofree char *first = g_build_filename (fixture->folder, "first", NULL);
  g_autofree char *moved = g_build_filename (fixture->folder, "it's moved", NULL);
  g_autofree char *saved = g_build_filename (first, "work.quadrant", NULL);
  g_autofree char *reopened = g_build_filename (moved, "work.quadrant", NULL);
  g_autofree char *command = NULL;
  g_autofree char *expected = NULL;
  g_auto (GStrv) paths = NULL;
  const char *value, *name = get_setting_to_change (pane, &value);
  const gboolean has_map = qd_text_is_one_of (pane, "kriging image flow");
  int status;

  g_mkdir (first, 0700);
  paths = qd_proofs_find (pane)->write_example (first, 1, NULL);
  qd_pane_open (qd_window_get_pane (fixture->window), (const char *const *) paths);
  wait_for_scene (fixture);
  qd_model_set_param (get_model (fixture), name, value, NULL);
  if (has_map)
    qd_canvas_set_camera (get_picture (fixture), (QdCamera){ 0.5, -0.5, 3 });
  wait_for_scene (fixture);
  qd_activate (fixture->window, "save-workspace-to", saved);
  qd_close_window (fixture->window);

  g_assert_cmpint (g_rename (first, moved), ==, 0);
  fixture->window = qd_open_window ("search");
  open_file (fixture, reopened);
  g_assert_cmpstr (qd_model_get_workload (get_model (fixture))->name, ==, pane);
  qd_wait_until (qd_model_get_scene (get_model (fixture)) != NULL
                 && !qd_model_get_scene (get_model (fixture))->is_example);
  wait_for_scene (fixture);
  g_assert_null (qd_window_get_error (fixture->window));
  g_assert_cmpuint (g_strv_length (qd_model_get_scene (get_model (fixture))->paths), ==,
                    g_strv_length (paths));
  assert_setting (fixture, name, value);
  if (g_str_equal (pane, "telemetry"))
    g_assert_cmpuint (count_ticks (GTK_WIDGET (qd_window_get_pane (fixture->window))), ==, 1);
  if (has_map)
    g_assert_cmpfloat (qd_canvas_get_camera (get_picture (fixture)).zoom, ==, 3);

  /* The copied command runs in a shell, and writes its result. */
  command = dup_command (fixture);
  expected =
      g_strconcat (fixture->folder, "/", pane,
                   qd_scene_get_usual_format (qd_model_get_scene (get_model (fixture))), NULL);
  g_assert_true (g_spawn_sync (fixture->folder, (char *[]){ "bash", "-c", command, NULL }, NULL,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_true (g_file_test (expected, G_FILE_TEST_EXISTS));
}

static void
test_a_copied_command_gives_the_same_grid (Fixture *fixture, gconstpointer pane)
{
  g_autofree char *ours = g_build_filename (fixture->folder, "window.asc", NULL);
  g_autofree char *command = NULL;
  g_autoptr (GString) script = NULL;
  int status;

  qd_model_set_param (get_model (fixture), "size", "40x25", NULL);
  wait_for_scene (fixture);
  qd_activate (fixture->window, "export-to", ours);
  qd_tasks_drain ();

  command = dup_command (fixture);
  script = g_string_new (command);
  g_string_replace (script, "kriging.png", "command.asc", 1);
  g_string_append (script, " && cmp window.asc command.asc");
  g_assert_true (g_spawn_sync (fixture->folder, (char *[]){ "bash", "-c", script->str, NULL }, NULL,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
}

static void
test_the_shortcuts_and_about_open_without_warnings (Fixture *fixture, gconstpointer pane)
{
  static const char *const actions[] = { "show-help-overlay", "about" };

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_autoptr (GList) windows = NULL;
      guint n_shown = 0;

      qd_activate (fixture->window, actions[i], NULL);
      qd_run_main_loop (300);
      windows = gtk_window_list_toplevels ();
      for (const GList *link = windows; link != NULL; link = link->next)
        if (gtk_window_get_transient_for (link->data) == GTK_WINDOW (fixture->window)
            && gtk_widget_get_visible (link->data))
          {
            n_shown++;
            gtk_window_close (link->data);
          }
      g_assert_cmpuint (n_shown, ==, 1);
    }
}

static void
test_the_first_workspace_format_opens (Fixture *fixture, gconstpointer pane)
{
  open_file (fixture, g_test_get_filename (G_TEST_DIST, "formats", "version-1.quadrant", NULL));
  wait_for_scene (fixture);
  assert_setting (fixture, "op", "median:7 sharpen");
  assert_setting (fixture, "view", "difference");
  assert_setting (fixture, "noise", "5");
  g_assert_cmpfloat (qd_canvas_get_camera (get_picture (fixture)).x, ==, 120);
  g_assert_cmpstr (qd_lab_model_get_chart (qd_lab_get_model (qd_window_get_lab (fixture->window)))
                       ->subject->name,
                   ==, "median7");
}

static void
test_a_bad_workspace_changes_nothing (Fixture *fixture, gconstpointer pane)
{
  static const char *const files[][2] = {
    { "{\"format\": \"quadrant-workspace\", \"version\": 3}", "newer Quadrant" },
    { "{\"format\": ", "damaged" },
    { "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested" }
  };
  g_autofree char *path = g_build_filename (fixture->folder, "bad.quadrant", NULL);

  wait_for_scene (fixture);
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_file_set_contents (path, files[i][0], -1, NULL);
      open_file (fixture, path);
      g_assert_nonnull (strstr (qd_window_get_error (fixture->window), files[i][1]));
      assert_setting (fixture, "op", "median:3");
    }
}

static void
test_a_copied_image_pastes (Fixture *fixture, gconstpointer pane)
{
  g_autoptr (QdScene) copied = NULL;
  const QdScene *pasted;

  wait_for_scene (fixture);
  copied = qd_scene_ref (qd_model_get_scene (get_model (fixture)));
  qd_activate (fixture->window, "copy", NULL);
  qd_tasks_drain ();
  qd_model_set_param (get_model (fixture), "op", NULL, NULL);
  qd_activate (fixture->window, "paste", NULL);
  qd_wait_until (!qd_model_get_scene (get_model (fixture))->is_example);

  pasted = qd_model_get_scene (get_model (fixture));
  g_assert_nonnull (strstr (pasted->paths[0], "pasted-"));
  g_assert_true (pasted->workload->agree (pasted->result, copied->result));
}

static void
test_search_follows_typing (Fixture *fixture, gconstpointer pane)
{
  QdPane *search = qd_window_get_pane (fixture->window);
  GtkEditable *entry = qd_find_widget (search, "pattern", GTK_TYPE_SEARCH_ENTRY);
  GListModel *list = G_LIST_MODEL (
      gtk_list_view_get_model (qd_find_widget (search, "matches", GTK_TYPE_LIST_VIEW)));

  gtk_editable_set_text (entry, "Synthetic");
  wait_for_scene (fixture);
  g_assert_cmpuint (g_list_model_get_n_items (list), ==, 4);

  gtk_editable_set_text (entry, "e");
  wait_for_scene (fixture);
  g_assert_cmpuint (g_list_model_get_n_items (list), ==, 100000);
  g_assert_nonnull (
      strstr (gtk_label_get_text (qd_find_widget (search, "count", GTK_TYPE_LABEL)), "the first"));
}

static void
assert_headline (Fixture *fixture, const char *part)
{
  g_autofree char *headline = NULL;

  qd_wait_until (qd_window_is_settled (fixture->window));
  headline = qd_chart_dup_headline (
      qd_lab_model_get_chart (qd_lab_get_model (qd_window_get_lab (fixture->window))));
  g_assert_null (qd_window_get_error (fixture->window));
  g_assert_nonnull (headline);
  g_assert_nonnull (strstr (headline, part));
}

static void
test_the_lab_measures_what_a_pane_has_open (Fixture *fixture, gconstpointer pane)
{
  QdLab *lab = qd_window_get_lab (fixture->window);
  g_autofree char *path = g_build_filename (fixture->folder, "run.json", NULL);

  wait_for_scene (fixture);
  qd_activate (fixture->window, "lab-subject", "median3");
  gtk_drop_down_set_selected (qd_find_widget (lab, "lab-input", GTK_TYPE_DROP_DOWN), 1);
  qd_activate (fixture->window, "show-pane", "lab");
  assert_headline (fixture, "best CPU code");
  qd_activate (fixture->window, "lab-page", "timeline");
  assert_headline (fixture, "of work in");
  qd_activate (fixture->window, "export-to", path);
  qd_tasks_drain ();
  g_assert_true (qd_json_sniff (path, QD_REPORT_FORMAT));

  /* Esc stops a measurement, and closing stops the next. */
  qd_activate (fixture->window, "lab-subject", "kriging");
  g_assert_true (qd_lab_model_is_busy (qd_lab_get_model (lab)));
  qd_activate (fixture->window, "cancel", NULL);
  g_assert_false (qd_lab_model_is_busy (qd_lab_get_model (lab)));
  qd_activate (fixture->window, "lab-subject", "lic");
  qd_run_main_loop (300);
}

static void
test_the_lab_shows_a_saved_run (Fixture *fixture, gconstpointer pane)
{
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  QdLab *lab = qd_window_get_lab (fixture->window);

  open_file (fixture, g_test_get_filename (G_TEST_DIST, "formats", "version-1.json", NULL));
  qd_activate (fixture->window, "lab-subject", "frames");
  g_assert_null (qd_window_get_pane (fixture->window));
  assert_headline (fixture, "CUDA runs at");

  before = qd_hash_picture (qd_find_widget (lab, "chart", QD_TYPE_CANVAS));
  qd_activate (fixture->window, "present", NULL);
  qd_run_main_loop (200);
  after = qd_hash_picture (qd_find_widget (lab, "chart", QD_TYPE_CANVAS));
  g_assert_cmpstr (before, !=, after);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);

  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      g_autofree char *path = g_strconcat ("/workspace/", qd_workloads[i]->name, NULL);

      g_test_add (path, Fixture, qd_workloads[i]->name, set_up, test_a_workspace_reopens_whole,
                  tear_down);
    }
  g_test_add ("/workspace/version-1", Fixture, "search", set_up,
              test_the_first_workspace_format_opens, tear_down);
  g_test_add ("/workspace/bad", Fixture, "image", set_up, test_a_bad_workspace_changes_nothing,
              tear_down);
  g_test_add ("/clipboard/command", Fixture, "kriging", set_up,
              test_a_copied_command_gives_the_same_grid, tear_down);
  g_test_add ("/help", Fixture, "search", set_up,
              test_the_shortcuts_and_about_open_without_warnings, tear_down);
  g_test_add ("/clipboard/image", Fixture, "image", set_up, test_a_copied_image_pastes, tear_down);
  g_test_add ("/lab/search", Fixture, "search", set_up, test_search_follows_typing, tear_down);
  g_test_add ("/lab/own-input", Fixture, "image", set_up,
              test_the_lab_measures_what_a_pane_has_open, tear_down);
  g_test_add ("/lab/saved", Fixture, "search", set_up, test_the_lab_shows_a_saved_run, tear_down);
  return g_test_run ();
}
