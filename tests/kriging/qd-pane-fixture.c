#include "qd-pane-fixture.h"

#include "qd-tasks.h"

#include <glib/gstdio.h>

static void
set_up (Fixture *fixture, gconstpointer data)
{
  qd_enter_test_folder ();
  g_assert_no_errno (g_mkdir ("here", 0700));
  g_assert_no_errno (g_chdir ("here"));
  fixture->window = qd_open_window ("kriging");
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  set (fixture, "size", "64x40");
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  qd_close_window (fixture->window);
}

void
qd_pane_test_add (const char *path, void (*test) (Fixture *fixture, gconstpointer data))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

const QdKrigingResult *
wait_for_result (Fixture *fixture)
{
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  return qd_model_get_scene (fixture->model)->result;
}

const QdKrigingResult *
set (Fixture *fixture, const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (fixture->model, name, text, NULL));
  return wait_for_result (fixture);
}

const QdKrigingFigure *
get_figure (Fixture *fixture)
{
  return qd_kriging_model_get_figure (fixture->model);
}

const QdKrigingAnalysis *
get_analysis (Fixture *fixture)
{
  wait_for_result (fixture);
  return qd_model_get_scene (fixture->model)->analysis;
}

void
open_text (Fixture *fixture, const char *text)
{
  g_autofree char *path = g_canonicalize_filename ("table.csv", NULL);

  qd_write_test_file (path, text, -1);
  qd_pane_open (fixture->pane, (const char *[]){ path, NULL });
}

void
open_field (Fixture *fixture)
{
  g_autoptr (GString) table = g_string_new ("x,y,zinc,height,error\n");

  for (int i = 0; i < 64; i++)
    {
      const int x = i % 8 * 100 + i * 37 % 23, y = i / 8 * 100 + i * 53 % 19;

      g_string_append_printf (table, "%d,%d,%d,%d,%d\n", x, y,
                              (int) (100 + 30 * sin (x / 130.0) + 25 * cos (y / 110.0))
                                  + i * 7 % 11,
                              x / 200 * 10, 1 + i % 3);
    }
  open_text (fixture, table->str);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  if (qd_model_get_answers (fixture->model) != NULL)
    g_assert_true (qd_model_answer (fixture->model, 0, NULL, NULL));
  g_assert_cmpstr (qd_samples_name_values (wait_for_result (fixture)->fit->samples), ==, "zinc");
}

char *export(Fixture *fixture, const char *name)
{
  char *contents;

  wait_for_result (fixture);
  g_remove (name);
  qd_activate (fixture->window, "export-to", name);
  qd_tasks_drain ();
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  g_assert_true (g_file_get_contents (name, &contents, NULL, NULL));
  return contents;
}

char *
assert_command_exports_the_same (Fixture *fixture, const char *name)
{
  g_autofree char *exported = export(fixture, name);
  g_autoptr (QdScene) scene = qd_model_copy_scene (fixture->model);
  g_autofree char *command = qd_scene_dup_command (scene);
  g_autofree char *usual = g_strconcat ("kriging", qd_scene_get_usual_format (scene), NULL);
  g_autoptr (GString) line = g_string_new (command);
  g_autofree char *written = NULL, *report = NULL;
  int status;

  g_test_message ("%s", command);
  g_assert_no_errno (g_remove (name));
  g_assert_cmpuint (g_string_replace (line, usual, name, 1), ==, 1);
  g_assert_true (g_spawn_command_line_sync (line->str, &report, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_true (g_file_get_contents (name, &written, NULL, NULL));
  g_assert_true (g_str_equal (written, exported));
  return g_steal_pointer (&command);
}

void
reopen_elsewhere (Fixture *fixture)
{
  wait_for_result (fixture);
  qd_activate (fixture->window, "save-workspace-to", "site.quadrant");
  qd_tasks_drain ();
  qd_pane_open (fixture->pane, NULL);
  g_assert_true (wait_for_result (fixture)->fit->samples->is_synthetic);

  g_assert_no_errno (g_rename ("../here", "../there"));
  g_assert_no_errno (g_chdir ("../there"));
  qd_open_file (fixture->window, "site.quadrant");
  g_assert_false (wait_for_result (fixture)->fit->samples->is_synthetic);
}
