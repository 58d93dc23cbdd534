/* All of the window fits a projector of 1024 × 600, in the language that is the argument. */

#include "qd-init.h"
#include "qd-window-driver.h"

#include <locale.h>
#include <unistd.h>

/* Less the frame that a window has without a compositor. */
#define WIDTH 1014
#define HEIGHT 590

static const char *language;

static void
assert_fits (gpointer widget)
{
  int width, height;

  gtk_widget_measure (widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure (widget, GTK_ORIENTATION_VERTICAL, MAX (width, WIDTH), &height, NULL, NULL,
                      NULL);
  g_test_message ("%s needs %d x %d", G_OBJECT_TYPE_NAME (widget), width, height);
  g_assert_cmpint (width, <=, WIDTH);
  g_assert_cmpint (height, <=, HEIGHT);
}

static void
assert_popover_fits (QdWindow *window, const char *name)
{
  GtkMenuButton *button = qd_find_widget (qd_window_get_pane (window), name, GTK_TYPE_MENU_BUTTON);

  gtk_menu_button_popup (button);
  qd_run_main_loop (50);
  assert_fits (gtk_menu_button_get_popover (button));
  gtk_menu_button_popdown (button);
}

static void
unfold (GtkWidget *widget)
{
  if (GTK_IS_EXPANDER (widget))
    gtk_expander_set_expanded (GTK_EXPANDER (widget), TRUE);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    unfold (child);
}

static void
test_panes_with_long_names (void)
{
  static const char *const panes[] = { "kriging", "image", "telemetry", "flow", "search" };
  g_autofree char *word = g_strnfill (200, 'W'), *path = g_strconcat (word, ".csv", NULL);
  g_autofree char *table =
      g_strdup_printf ("x,y,%s\n0,0,1\n1,0,2\n0,1,4\n1,1,3\n2,1,5\n2,2,n/a\n", word);
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (QdTargetStatus));
  QdWindow *window = qd_open_window ("image");
  GtkWidget *content = adw_application_window_get_content (ADW_APPLICATION_WINDOW (window));

  /* Before the window has its own list. */
  for (int i = 0; i < 10; i++)
    g_array_append_vals (targets, &(QdTargetStatus){ { QD_BACKEND_OPENCL, i }, word, word }, 1);
  qd_model_set_targets (qd_pane_get_model (qd_window_get_pane (window)), targets);

  qd_enter_test_folder ();
  qd_write_test_file (path, table, -1);
  gtk_window_set_default_size (GTK_WINDOW (window), 1024, 600);
  qd_open_file (window, path);
  g_assert_null (qd_window_get_error (window));
  g_assert_cmpint (qd_shows_text (window, "Telemetry"), ==, language == NULL);

  for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
    {
      qd_window_show_pane (window, panes[i]);
      qd_model_set_error (qd_wait_for_pane (window), path);
    }
  unfold (content);

  for (int is_presenting = FALSE; is_presenting <= TRUE; is_presenting++)
    {
      qd_window_show_pane (window, "image");
      qd_run_main_loop (100);
      assert_popover_fits (window, "backend");
      assert_popover_fits (window, "compare");
      assert_fits (qd_find_widget (window, NULL, ADW_TYPE_HEADER_BAR));
      for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
        {
          qd_window_show_pane (window, panes[i]);
          qd_run_main_loop (50);
          assert_fits (qd_window_get_pane (window));
          assert_fits (content);
        }
      qd_activate (window, "present", NULL);
    }
  g_assert_cmpint (gtk_widget_get_width (GTK_WIDGET (window)), <=, 1024);
  qd_close_window (window);
}

static void
test_dialogs (void)
{
  static const struct
  {
    const char *action;
    GType (*get_type) (void);
  } dialogs[] = { { "show-help-overlay", gtk_shortcuts_window_get_type },
                  { "about", adw_about_window_get_type },
                  { "save-workspace", gtk_file_chooser_dialog_get_type } };
  QdWindow *window = qd_open_window ("image");

  for (guint i = 0; i < G_N_ELEMENTS (dialogs); i++)
    {
      GtkWindow *dialog;

      qd_activate (window, dialogs[i].action, NULL);
      qd_wait_until ((dialog = qd_find_toplevel (dialogs[i].get_type ())) != NULL);
      assert_fits (dialog);
      gtk_window_close (dialog);
    }
  qd_close_window (window);
}

/* Newer C libraries translate nothing in C.UTF-8, and no other locale need be installed. So that
 * one is given the language's name. */
static void
choose_language (void)
{
  g_autofree char *name = g_strdup_printf ("%s.UTF-8", language);
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), name, NULL);

  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS)
                 || symlink ("/usr/lib/locale/C.utf8", path) == 0);
  g_setenv ("LOCPATH", g_get_user_data_dir (), TRUE);
  g_assert_nonnull (setlocale (LC_MESSAGES, name));
  g_unsetenv ("LOCPATH");
}

int
main (int argc, char **argv)
{
  language = argc > 1 && *argv[1] != '-' ? argv[1] : NULL;
  if (language != NULL)
    g_setenv ("LANGUAGE", language, TRUE);

  qd_init ();

  /* GLib decides whether to translate while GTK starts, which then resets the locale. */
  if (language != NULL)
    choose_language ();
  qd_window_test_init_quiet (&argc, &argv);
  if (language != NULL)
    choose_language ();

  g_test_add_func ("/fit/panes", test_panes_with_long_names);
  g_test_add_func ("/fit/dialogs", test_dialogs);
  return g_test_run ();
}
