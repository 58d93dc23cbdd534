/* Quitting in the middle of an export. The window hears of an export's end in its main loop, so one
 * that was just started is still running, however small it is. */

#include "qd-exports.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"

static QdWindow *
open_window (const char *pane)
{
  QdWindow *window = qd_open_window (pane);

  qd_enter_test_folder ();
  qd_wait_for_pane (window);
  return g_object_ref (window);
}

static gboolean
is_open (QdWindow *window)
{
  return gtk_widget_get_realized (GTK_WIDGET (window));
}

static AdwMessageDialog *
quit (QdWindow *window)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), "app.quit", NULL));
  g_assert_true (is_open (window));
  g_assert_nonnull (qd_find_toplevel (ADW_TYPE_MESSAGE_DIALOG));
  return qd_find_toplevel (ADW_TYPE_MESSAGE_DIALOG);
}

/* As a user does, by the button. */
static void
respond (GtkWidget *dialog_part, const char *label)
{
  if (GTK_IS_BUTTON (dialog_part) && qd_shows_text (dialog_part, label))
    g_signal_emit_by_name (dialog_part, "clicked");
  else
    for (GtkWidget *child = gtk_widget_get_first_child (dialog_part); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      if (qd_shows_text (child, label))
        {
          respond (child, label);
          return;
        }
}

static void
test_the_window_waits_and_closes (void)
{
  g_autoptr (QdWindow) window = open_window ("image");

  qd_activate (window, "export-to", "out.png");
  g_assert_nonnull (strstr (adw_message_dialog_get_body (quit (window)), "out.png"));
  qd_tasks_drain ();
  g_assert_false (is_open (window));
  g_assert_true (g_file_test ("out.png", G_FILE_TEST_EXISTS));
  g_assert_null (qd_find_toplevel (ADW_TYPE_MESSAGE_DIALOG));
}

static void
test_every_failure_is_shown (void)
{
  QdWindow *window = open_window ("telemetry");

  gtk_widget_activate_action (GTK_WIDGET (qd_window_get_pane (window)), "telemetry.report", "s",
                              "none/pass.html");
  qd_activate (window, "export-to", "none/plots.png");
  qd_activate (window, "save-workspace-to", "none/work.quadrant");
  qd_window_show_pane (window, "image");
  gtk_window_close (GTK_WINDOW (window));
  qd_tasks_drain ();

  g_assert_true (is_open (window));
  g_assert_null (qd_find_toplevel (ADW_TYPE_MESSAGE_DIALOG));
  g_assert_true (qd_exports_failed_on_leaving (qd_exports_get (window)));
  g_assert_nonnull (strstr (qd_window_get_error (window), "pass.html"));
  g_assert_nonnull (strstr (qd_window_get_error (window), "plots.png"));
  g_assert_nonnull (strstr (qd_window_get_error (window), "work.quadrant"));
  g_object_unref (window);
  qd_close_window (window);
}

static void
test_a_film_goes_on_or_is_stopped (void)
{
  g_autoptr (QdWindow) window = open_window ("flow");
  g_autoptr (GDir) frames = NULL;
  guint n_files = 0;

  qd_model_set_param (qd_wait_for_pane (window), "substeps", "24", NULL);
  qd_wait_for_pane (window);
  gtk_widget_activate_action (qd_find_widget (window, "film", 0), "flow.film-to", "s", "frames");
  respond (GTK_WIDGET (quit (window)), "Keep Working");
  qd_run_main_loop (50);
  g_assert_null (qd_find_toplevel (ADW_TYPE_MESSAGE_DIALOG));

  respond (GTK_WIDGET (quit (window)), "Stop and Quit");
  qd_wait_until (!is_open (window));
  qd_tasks_drain ();
  g_assert_false (qd_exports_failed_on_leaving (qd_exports_get (window)));

  frames = g_dir_open ("frames", 0, NULL);
  while (frames != NULL && g_dir_read_name (frames) != NULL)
    n_files++;
  g_assert_cmpuint (n_files, <, 1000);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/leaving/waits", test_the_window_waits_and_closes);
  g_test_add_func ("/leaving/failure", test_every_failure_is_shown);
  g_test_add_func ("/leaving/film", test_a_film_goes_on_or_is_stopped);
  return g_test_run ();
}
