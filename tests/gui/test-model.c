/* A model's settings as typed properties, its backend, and the line that its warnings fold into. */

#include "qd-window-driver.h"

static void
count (guint *n_calls)
{
  ++*n_calls;
}

static void
test_rows_are_typed_properties (void)
{
  QdWindow *window = qd_open_window ("image");
  QdModel *model = qd_wait_for_pane (window);
  guint n_rows = 0, n_settings = 0, n_scenes = 0;
  double divider, black;

  g_signal_connect_swapped (model, "notify::divider", G_CALLBACK (count), &n_rows);
  g_signal_connect_swapped (model, "notify::settings", G_CALLBACK (count), &n_settings);
  g_signal_connect_swapped (model, "notify::scene", G_CALLBACK (count), &n_scenes);

  g_object_set (model, "divider", 50.0, "black", NAN, NULL);
  g_assert_cmpuint (n_rows + n_settings, ==, 0);

  g_object_set (model, "divider", 250.0, "black", 0.1, NULL);
  g_object_get (model, "divider", &divider, "black", &black, NULL);
  g_assert_cmpfloat (divider, ==, 100);
  g_assert_cmpfloat (black, ==, 0.1);
  g_assert_cmpuint (n_rows, ==, 1);
  g_assert_cmpuint (n_settings, ==, 1);
  g_assert_false (qd_model_is_busy (model));

  /* Two changes in one turn of the main loop are one job. */
  g_object_set (model, "noise", 3.0, NULL);
  g_object_set (model, "seed", 2, NULL);
  g_assert_true (qd_model_is_busy (model));
  qd_wait_for_pane (window);
  g_assert_cmpuint (n_scenes, ==, 1);

  gtk_widget_activate_action (GTK_WIDGET (qd_window_get_pane (window)), "model.reduce-depth", NULL);
  g_assert_cmpuint (n_settings, ==, 4);
  qd_close_window (window);
}

static void
test_warnings_take_one_line (void)
{
  QdWindow *window = qd_open_window ("kriging");
  GtkWidget *line = qd_find_widget (qd_window_get_pane (window), "warnings", GTK_TYPE_MENU_BUTTON);
  g_autofree char *counted = NULL;
  GStrv warnings;

  qd_enter_test_folder ();
  qd_write_test_file (
      "rough.csv",
      "x,y,v\n0,0,1\n900,0,2\n0,900,4\n900,900,3\n400,500,2.5\n200,700,3.2\n200,700,3\n50,60,\n300,100,<0.5\n",
      -1);
  qd_open_file (window, "rough.csv");
  warnings = qd_model_get_scene (qd_window_get_model (window))->warnings;
  g_assert_cmpuint (g_strv_length (warnings), >, 1);

  counted = g_strdup_printf ("%u warnings", g_strv_length (warnings));
  g_assert_true (qd_shows_text (line, counted));
  qd_wait_until (gtk_widget_get_height (line) > 0);
  g_assert_cmpint (gtk_widget_get_height (line), <, 36);
  for (guint i = 0; warnings[i] != NULL; i++)
    g_assert_true (
        qd_shows_text (gtk_menu_button_get_popover (GTK_MENU_BUTTON (line)), warnings[i]));
  qd_close_window (window);
}

static void
test_a_row_of_the_strip_chooses_the_backend (void)
{
  QdWindow *window = qd_open_window ("image");
  QdModel *model = qd_wait_for_pane (window);
  GtkMenuButton *button = qd_find_widget (qd_window_get_pane (window), "backend", 0);
  GtkListBox *list = qd_find_widget (button, NULL, GTK_TYPE_LIST_BOX);

  qd_wait_until (qd_model_get_targets (model) != NULL);
  gtk_menu_button_popup (button);
  gtk_widget_activate (GTK_WIDGET (gtk_list_box_get_row_at_index (list, 1)));
  g_assert_cmpint (qd_model_get_target (model)->backend, ==, QD_BACKEND_SCALAR);
  g_assert_false (gtk_widget_get_visible (GTK_WIDGET (gtk_menu_button_get_popover (button))));
  qd_close_window (window);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/model/properties", test_rows_are_typed_properties);
  g_test_add_func ("/model/warnings", test_warnings_take_one_line);
  g_test_add_func ("/model/backend", test_a_row_of_the_strip_chooses_the_backend);
  return g_test_run ();
}
