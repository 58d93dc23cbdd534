/* Files that change while the real window has them open. */

#include "qd-tasks.h"
#include "qd-window-driver.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define N_LINES 20000

typedef struct
{
  QdWindow *window;
  QdModel *model;
  char *path;
} Fixture;

static void
wait_for_model (Fixture *fixture)
{
  qd_run_main_loop (200);
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));
}

static void
append_lines (const char *path, int count)
{
  FILE *file = g_fopen (path, "a");

  g_assert (file != NULL);
  for (int i = 0; i < count; i++)
    fprintf (file, "entry %d is %s\n", i, i % 1000 == 0 ? "late" : "on time");
  g_assert_cmpint (fclose (file), ==, 0);
}

static void
open_log (Fixture *fixture)
{
  qd_window_open (fixture->window, (const char *[]){ fixture->path, NULL });
  qd_tasks_drain ();
  wait_for_model (fixture);
}

/* Returns how many matches are then listed. */
static guint
type (Fixture *fixture, const char *text)
{
  QdPane *pane = qd_window_get_pane (fixture->window);

  gtk_editable_set_text (qd_find_widget (pane, "pattern", GTK_TYPE_SEARCH_ENTRY), text);
  wait_for_model (fixture);
  return g_list_model_get_n_items (G_LIST_MODEL (
      gtk_list_view_get_model (qd_find_widget (pane, "matches", GTK_TYPE_LIST_VIEW))));
}

static void
set_up (Fixture *fixture, gconstpointer is_resident)
{
  fixture->path = g_build_filename (g_get_user_data_dir (), "station.log", NULL);
  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  append_lines (fixture->path, N_LINES);
  fixture->window = qd_open_window ("search");
  fixture->model = qd_pane_get_model (qd_window_get_pane (fixture->window));
  qd_model_set_param (fixture->model, "resident", is_resident, NULL);
  open_log (fixture);
  g_assert_cmpuint (type (fixture, "late"), ==, N_LINES / 1000);
}

static void
tear_down (Fixture *fixture, gconstpointer is_resident)
{
  qd_close_window (fixture->window);
  g_unlink (fixture->path);
  g_free (fixture->path);
}

static void
test_an_emptied_log_is_an_error_in_the_pane (Fixture *fixture, gconstpointer is_resident)
{
  append_lines (fixture->path, N_LINES);
  g_assert_cmpuint (type (fixture, "is late"), ==, N_LINES / 1000);
  g_assert_cmpstr (qd_window_get_error (fixture->window), ==, NULL);

  g_assert_cmpint (truncate (fixture->path, 0), ==, 0);
  type (fixture, "entry");
  g_assert_true (qd_shows_text (fixture->window, "station.log: The file was cut short"));
  g_assert_true (qd_shows_text (fixture->window, "entry 1000 is late"));

  append_lines (fixture->path, 3);
  open_log (fixture);
  g_assert_cmpuint (type (fixture, "entry"), ==, 3);
  g_assert_cmpstr (qd_window_get_error (fixture->window), ==, NULL);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);
  g_test_add ("/changes/emptied-log/resident", Fixture, "true", set_up,
              test_an_emptied_log_is_an_error_in_the_pane, tear_down);
  g_test_add ("/changes/emptied-log/streamed", Fixture, "false", set_up,
              test_an_emptied_log_is_an_error_in_the_pane, tear_down);
  return g_test_run ();
}
