/* Where real key and wheel events go, which xdotool sends through the X server. */

#include "qd-window-driver.h"

/* Returns once the window has handled the events. */
G_GNUC_PRINTF (1, 2) static void xdotool (const char *format, ...)
{
  g_autofree char *words = NULL, *command = NULL;
  va_list arguments;
  int status;

  va_start (arguments, format);
  words = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  command = g_strconcat ("xdotool ", words, NULL);
  g_assert_true (g_spawn_command_line_sync (command, NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  gdk_display_sync (gdk_display_get_default ());
  qd_run_main_loop (60);
}

static QdWindow *
open_focused (const char *pane)
{
  QdWindow *window = qd_open_window (pane);

  gtk_window_set_default_size (GTK_WINDOW (window), 1024, 600);
  qd_wait_for_pane (window);
  xdotool ("search --sync --onlyvisible --name ^Quadrant$ windowfocus --sync");
  qd_wait_until (gtk_window_is_active (GTK_WINDOW (window)));
  return window;
}

/* With no window manager, the window is in the corner of the screen. */
static void
point_at (gpointer widget)
{
  GtkNative *window = gtk_widget_get_native (widget);
  graphene_rect_t bounds;
  double x, y;

  g_assert_true (gtk_widget_compute_bounds (widget, GTK_WIDGET (window), &bounds));
  gtk_native_get_surface_transform (window, &x, &y);
  xdotool ("mousemove %d %d", (int) (x + bounds.origin.x + bounds.size.width / 2),
           (int) (y + bounds.origin.y + bounds.size.height / 2));
}

static gpointer
find (QdWindow *window, const char *name, GType type)
{
  return qd_find_widget (qd_window_get_pane (window), name, type);
}

static char *
get_setting (QdWindow *window, const char *name)
{
  QdModel *model = qd_pane_get_model (qd_window_get_pane (window));

  return qd_param_format (qd_params_find (qd_model_get_workload (model)->params, name),
                          qd_model_get_params (model));
}

static gboolean
is_playing (QdWindow *window)
{
  return strstr (gtk_button_get_icon_name (find (window, "play", GTK_TYPE_BUTTON)), "pause")
         != NULL;
}

static void
assert_keys_move_the_picture (QdWindow *window)
{
  QdCanvas *picture = find (window, "picture", QD_TYPE_CANVAS);

  xdotool ("key plus plus Right");
  qd_wait_until (qd_canvas_get_camera (picture).zoom > 2 && qd_canvas_get_camera (picture).x > 0);
  xdotool ("key Home");
  qd_wait_until (qd_canvas_get_camera (picture).zoom == 1);
}

static void
test_keys_reach_a_fresh_pane (void)
{
  QdWindow *window = open_focused ("flow");
  g_autofree char *probe = NULL;

  xdotool ("key space");
  qd_wait_until (is_playing (window));
  xdotool ("key space Return");
  qd_wait_until (!is_playing (window) && (probe = get_setting (window, "probe")) != NULL);
  assert_keys_move_the_picture (window);

  /* The first button of the switcher. */
  point_at (qd_find_widget (qd_find_widget (window, NULL, ADW_TYPE_VIEW_SWITCHER), NULL,
                            GTK_TYPE_TOGGLE_BUTTON));
  xdotool ("click 1");
  qd_wait_until (g_str_equal (qd_pane_get_name (qd_window_get_pane (window)), "kriging"));
  qd_wait_for_pane (window);
  assert_keys_move_the_picture (window);

  xdotool ("key alt+2");
  qd_wait_until (find (window, "twin", 0) != NULL);
  qd_wait_for_pane (window);
  assert_keys_move_the_picture (window);

  gtk_widget_grab_focus (find (window, "add", GTK_TYPE_BUTTON));
  xdotool ("key plus");
  qd_wait_until (qd_canvas_get_camera (find (window, "picture", QD_TYPE_CANVAS)).zoom > 1);

  g_assert_null (qd_find_toplevel (GTK_TYPE_FILE_CHOOSER_DIALOG));
  qd_close_window (window);
}

static void
test_an_entry_keeps_its_keys (void)
{
  QdWindow *window = open_focused ("telemetry");
  GtkEditable *search = find (window, "search", GTK_TYPE_SEARCH_ENTRY);

  xdotool ("key space");
  qd_wait_until (!is_playing (window));

  qd_model_set_error (qd_wait_for_pane (window), "An error");
  gtk_widget_grab_focus (GTK_WIDGET (search));
  xdotool ("key plus space minus 0 Home a Escape");
  qd_wait_until (qd_window_get_error (window) == NULL);
  g_assert_cmpstr (gtk_editable_get_text (search), ==, "a+ -0");
  g_assert_false (is_playing (window));
  qd_close_window (window);
}

static void
test_the_wheel_scrolls_the_sidebar (void)
{
  static const char *const names[] = { "size", "op", "divider", "noise" };
  QdWindow *window = open_focused ("image");
  GtkAdjustment *sidebar =
      gtk_scrolled_window_get_vadjustment (find (window, NULL, GTK_TYPE_SCROLLED_WINDOW));
  const QdScene *scene = qd_model_get_scene (qd_wait_for_pane (window));
  g_autofree char *divider = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      GtkWidget *control = find (window, names[i], 0),
                *slider = qd_find_widget (control, NULL, GTK_TYPE_SCALE);

      gtk_adjustment_set_value (sidebar, 0);
      gtk_test_widget_wait_for_draw (control);
      point_at (slider != NULL ? slider : control);
      xdotool ("click 5");
      qd_wait_until (gtk_adjustment_get_value (sidebar) > 0);
    }

  divider = get_setting (window, "divider");
  g_assert_cmpstr (divider, ==, "50");
  g_assert_true (qd_model_get_scene (qd_wait_for_pane (window)) == scene);
  qd_close_window (window);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/input/fresh-pane", test_keys_reach_a_fresh_pane);
  g_test_add_func ("/input/entry", test_an_entry_keeps_its_keys);
  g_test_add_func ("/input/wheel", test_the_wheel_scrolls_the_sidebar);
  return g_test_run ();
}
