/* The file dialogs, answered as a user would: by typing a path and accepting it. */

#include "qd-tasks.h"
#include "qd-window-driver.h"

typedef struct
{
  const char *pane, *action, *name;
  const char *start; /* of the file that is written */
} Case;

static gpointer
find_dialog (void)
{
  return qd_find_toplevel (GTK_TYPE_FILE_CHOOSER_DIALOG);
}

/* On a window that shows its example. */
static gpointer
ask (QdWindow *window, const char *action)
{
  QdPane *pane = qd_window_get_pane (window);

  qd_wait_until (qd_model_get_scene (qd_pane_get_model (pane)) != NULL);
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (pane), action,
                                             g_str_has_prefix (action, "win.") ? NULL : "s", ""));
  qd_wait_until (find_dialog () != NULL);
  return find_dialog ();
}

/* The dialog takes no answer until it has listed the folder. */
static gboolean
accept_answer (void)
{
  if (find_dialog () != NULL)
    gtk_dialog_response (find_dialog (), GTK_RESPONSE_ACCEPT);
  qd_run_main_loop (300);
  return find_dialog () == NULL;
}

static void
test_a_chosen_file_is_written (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), test->name, NULL);
  g_autofree char *contents = NULL;
  QdWindow *window = qd_open_window (test->pane);

  gtk_file_chooser_set_current_name (ask (window, test->action), path);
  qd_wait_until (accept_answer ());
  qd_tasks_drain ();
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_true (g_str_has_prefix (contents, test->start));
  qd_close_window (window);
}

static void
test_cancelling_keeps_the_pane (void)
{
  QdWindow *window = qd_open_window ("image");
  QdModel *model = qd_pane_get_model (qd_window_get_pane (window));

  gtk_dialog_response (ask (window, "win.open"), GTK_RESPONSE_CANCEL);
  qd_tasks_drain ();
  g_assert_null (find_dialog ());
  g_assert_true (qd_model_get_scene (model)->is_example);
  g_assert_null (qd_model_get_error (model));
  qd_close_window (window);
}

static void
test_closing_the_window_closes_its_dialog (void)
{
  QdWindow *window = qd_open_window ("image");

  ask (window, "win.export");
  qd_close_window (window);
  g_assert_null (find_dialog ());
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "kriging", "win.export", "surface.asc", "ncols" },
    { "image", "win.save-workspace", "work.quadrant", "{" },
    { "telemetry", "telemetry.report", "pass.html", "<!DOCTYPE html" },
  };

  qd_window_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/dialogs/", cases[i].action, NULL);

      g_test_add_data_func (path, &cases[i], test_a_chosen_file_is_written);
    }
  g_test_add_func ("/dialogs/cancel", test_cancelling_keeps_the_pane);
  g_test_add_func ("/dialogs/close", test_closing_the_window_closes_its_dialog);
  return g_test_run ();
}
