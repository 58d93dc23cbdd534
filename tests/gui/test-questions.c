/* A file that can be read in several ways is asked about in its pane. */

#include "qd-window-driver.h"

/* "Höhe" in Windows-1252. */
#define TABLE "x,y,H\xF6he\n0,0,1\n900,0,2\n0,900,4\n900,900,3\n400,500,2.5\n200,700,3.2\n"

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "heights.csv", NULL);

  fixture->window = qd_open_window ("kriging");
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));

  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  g_assert_true (g_file_set_contents (path, TABLE, -1, NULL));
  qd_window_open (fixture->window, (const char *[]){ path, NULL });
  qd_wait_until (qd_model_get_answers (fixture->model) != NULL
                 && !qd_model_is_busy (fixture->model));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  qd_close_window (fixture->window);
}

static GtkWidget *
get_card (const Fixture *fixture)
{
  return qd_find_widget (fixture->pane, "question", 0);
}

static GtkWidget *
find_answer (const Fixture *fixture, const char *label)
{
  GtkWidget *row = gtk_widget_get_first_child (qd_find_widget (fixture->pane, "answers", 0));

  while (row != NULL && !qd_shows_text (row, label))
    row = gtk_widget_get_next_sibling (row);
  g_assert_nonnull (row);
  return row;
}

static void
type_answer (const Fixture *fixture, const char *text)
{
  GtkWidget *entry = qd_find_widget (find_answer (fixture, "Another"), NULL, GTK_TYPE_ENTRY);

  gtk_editable_set_text (GTK_EDITABLE (entry), text);
  g_signal_emit_by_name (entry, "activate");
}

static void
test_the_cause_is_named_and_no_option (Fixture *fixture, gconstpointer data)
{
  g_assert_true (gtk_widget_get_visible (get_card (fixture)));
  g_assert_true (qd_shows_text (get_card (fixture), "heights.csv: Line 1 is not text in UTF-8"));
  g_assert_false (qd_shows_text (get_card (fixture), "--"));
}

static void
test_a_choice_opens_the_file (Fixture *fixture, gconstpointer data)
{
  g_autofree char *command = NULL;

  adw_action_row_activate (ADW_ACTION_ROW (find_answer (fixture, "Windows-1252")));
  qd_wait_until (!qd_model_get_scene (fixture->model)->is_example);

  g_assert_false (gtk_widget_get_visible (get_card (fixture)));
  g_assert_true (qd_shows_text (fixture->pane, "Höhe"));
  command = qd_scene_dup_command (qd_model_get_scene (fixture->model));
  g_assert_nonnull (strstr (command, "--encoding=Windows-1252"));
}

static void
test_a_wrong_answer_is_asked_about_again (Fixture *fixture, gconstpointer data)
{
  type_answer (fixture, "ASCII");
  qd_wait_until (qd_shows_text (get_card (fixture), "not text in ASCII"));
  type_answer (fixture, "KOI8-R");
  qd_wait_until (qd_shows_text (fixture->pane, "HЖhe"));
  g_assert_true (qd_shows_text (qd_find_widget (fixture->pane, "encoding", 0), "KOI8-R"));
}

static void
test_cancelling_keeps_what_was_open (Fixture *fixture, gconstpointer data)
{
  qd_activate (fixture->window, "cancel", NULL);
  g_assert_false (gtk_widget_get_visible (get_card (fixture)));
  g_assert_null (qd_model_get_error (fixture->model));
  g_assert_true (qd_model_get_scene (fixture->model)->is_example);
}

static void
test_cancelling_undoes_the_setting_that_asked (Fixture *fixture, gconstpointer data)
{
  const QdParamSpec *spec =
      qd_params_find (qd_model_get_workload (fixture->model)->params, "encoding");
  g_autofree char *encoding = NULL;

  type_answer (fixture, "Latin1");
  qd_wait_until (qd_shows_text (fixture->pane, "Höhe") && !qd_model_is_busy (fixture->model));
  qd_model_set_param (fixture->model, "encoding", "UTF-8", NULL);
  qd_wait_until (qd_model_get_answers (fixture->model) != NULL
                 && !qd_model_is_busy (fixture->model));
  qd_activate (fixture->window, "cancel", NULL);

  encoding = qd_param_format (spec, qd_model_get_params (fixture->model));
  g_assert_cmpstr (encoding, ==, "Latin1");
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);
  g_test_add ("/questions/cause", Fixture, NULL, set_up, test_the_cause_is_named_and_no_option,
              tear_down);
  g_test_add ("/questions/choice", Fixture, NULL, set_up, test_a_choice_opens_the_file, tear_down);
  g_test_add ("/questions/typed", Fixture, NULL, set_up, test_a_wrong_answer_is_asked_about_again,
              tear_down);
  g_test_add ("/questions/cancel-opening", Fixture, NULL, set_up,
              test_cancelling_keeps_what_was_open, tear_down);
  g_test_add ("/questions/cancel-setting", Fixture, NULL, set_up,
              test_cancelling_undoes_the_setting_that_asked, tear_down);
  return g_test_run ();
}
