/* What the telemetry pane does beyond every pane, on its example. */

#include "qd-proofs.h"
#include "qd-telemetry.h"
#include "qd-window-driver.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
} Fixture;

static gpointer
find (Fixture *fixture, const char *name)
{
  return qd_find_widget (fixture->pane, name, 0);
}

static const QdPass *
wait_for_pass (Fixture *fixture)
{
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  return qd_model_get_scene (fixture->model)->result;
}

static void
wait_for_time (Fixture *fixture, const char *time)
{
  qd_wait_until (g_str_has_suffix (gtk_label_get_text (find (fixture, "time")), time));
}

static const char *
get_plots (Fixture *fixture)
{
  return ((const QdTelemetryParams *) qd_model_get_params (fixture->model))->output.plot;
}

static guint
count_rows (Fixture *fixture, const char *list)
{
  return g_list_model_get_n_items (G_LIST_MODEL (gtk_list_view_get_model (find (fixture, list))));
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->window = qd_open_window ("telemetry");
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  wait_for_pass (fixture);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  qd_close_window (fixture->window);
}

static void
test_an_event_seeks_and_steps_go_on_from_it (Fixture *fixture, gconstpointer data)
{
  const GArray *events = wait_for_pass (fixture)->events;
  guint index = 0;

  while (g_array_index (events, QdEvent, index).level != QD_ALARM_CRITICAL)
    index++;
  g_signal_emit_by_name (find (fixture, "events"), "activate", index);
  wait_for_time (fixture, "02:56:05");
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "play")));
  g_signal_emit_by_name (find (fixture, "step-on"), "clicked");
  wait_for_time (fixture, "02:56:10");
  g_signal_emit_by_name (find (fixture, "step-back"), "clicked");
  wait_for_time (fixture, "02:56:05");
}

static void
test_violations_stay_until_acknowledged (Fixture *fixture, gconstpointer data)
{
  const guint n_events = wait_for_pass (fixture)->events->len;

  g_assert_cmpstr (gtk_button_get_label (find (fixture, "show-events")), ==, "Events (2)");
  gtk_range_set_value (find (fixture, "position"), 0.99);
  qd_run_main_loop (200);
  g_assert_cmpuint (count_rows (fixture, "events"), ==, n_events);

  g_signal_emit_by_name (find (fixture, "acknowledge-all"), "clicked");
  g_assert_cmpuint (count_rows (fixture, "events"), ==, n_events - 2);
  qd_model_set_target (fixture->model, &QD_TARGET (QD_BACKEND_SCALAR));
  wait_for_pass (fixture);
  g_assert_cmpuint (count_rows (fixture, "events"), ==, n_events - 2);
  g_assert_cmpstr (gtk_button_get_label (find (fixture, "show-events")), ==, "Events");
}

static void
test_actions_seek_and_acknowledge_one (Fixture *fixture, gconstpointer data)
{
  const QdPass *pass = wait_for_pass (fixture);
  GtkWidget *pane = GTK_WIDGET (fixture->pane);

  gtk_widget_activate_action (pane, "replay.play", NULL);
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "play")));
  gtk_widget_activate_action (pane, "replay.seek", "d", pass->start + 3600);
  wait_for_time (fixture, "01:00:00");
  gtk_widget_activate_action (pane, "replay.overlay", NULL);
  g_assert_true (gtk_toggle_button_get_active (find (fixture, "overlay")));

  /* The first event is a fault, which stays. */
  gtk_widget_activate_action (pane, "replay.acknowledge", "u", 0);
  g_assert_cmpuint (count_rows (fixture, "events"), ==, pass->events->len);
  for (guint left = 2; left-- > 0;)
    {
      g_assert_true (gtk_widget_get_sensitive (find (fixture, "acknowledge-all")));
      g_signal_emit_by_name (find (fixture, "acknowledge"), "clicked");
      g_assert_cmpuint (count_rows (fixture, "events"), ==, pass->events->len - 2 + left);
    }
  g_assert_false (gtk_widget_get_sensitive (find (fixture, "acknowledge-all")));
}

static void
test_a_dropped_parameter_joins_the_plot_under_it (Fixture *fixture, gconstpointer data)
{
  GtkWidget *picture = find (fixture, "picture");
  GListModel *items = G_LIST_MODEL (gtk_list_view_get_model (find (fixture, "parameters")));
  g_auto (GValue) item = G_VALUE_INIT;
  gboolean is_taken;

  qd_wait_until (*gtk_label_get_text (find (fixture, "time")) != '\0'
                 && gtk_widget_get_width (picture) > 0);
  g_value_take_object (g_value_init (&item, g_type_from_name ("QdSeriesItem")),
                       g_list_model_get_item (items, 4));
  g_signal_emit_by_name (qd_find_controller (picture, GTK_TYPE_DROP_TARGET), "drop", &item, 200.0,
                         60.0, &is_taken);
  g_assert_true (is_taken);
  g_assert_true (g_str_has_prefix (get_plots (fixture), "100/ARRAY_CURRENT+100/BATTERY_CHARGE,"));
}

static void
test_a_tick_and_the_actions_change_the_plots (Fixture *fixture, gconstpointer data)
{
  GtkWidget *pane = GTK_WIDGET (fixture->pane);
  g_autofree char *before = g_strdup (get_plots (fixture));
  GtkCheckButton *check;

  gtk_widget_activate_action (pane, "replay.plot", "(ub)", 1000, TRUE);
  gtk_widget_activate_action (pane, "replay.add-plot", "(uu)", 1000, 0);
  g_assert_cmpstr (get_plots (fixture), ==, before);

  gtk_editable_set_text (find (fixture, "search"), "ellipsoid");
  qd_run_main_loop (100);
  check = qd_find_widget (find (fixture, "parameters"), NULL, GTK_TYPE_CHECK_BUTTON);
  gtk_check_button_set_active (check, TRUE);
  g_assert_true (g_str_has_suffix (get_plots (fixture), ",200/ALTITUDE"));
  gtk_check_button_set_active (check, FALSE);
  g_assert_cmpstr (get_plots (fixture), ==, before);
}

/* The settings here decode the open capture again. Those of the link would open it afresh. */
static void
test_a_capture_may_grow_or_vanish_but_not_shrink (Fixture *fixture, gconstpointer data)
{
  g_auto (GStrv) paths = NULL;
  guint64 n_packets;
  FILE *file;

  qd_enter_test_folder ();
  paths = qd_proofs_find ("telemetry")->write_example (".", 1, NULL);
  qd_pane_open (fixture->pane, (const char *const *) paths);
  n_packets = wait_for_pass (fixture)->counts.packets;

  file = fopen (paths[0], "a");
  g_assert_nonnull (file);
  fputs ("more bytes", file);
  fflush (file);
  g_remove (paths[0]);
  qd_model_set_param (fixture->model, "keep-duplicates", "true", NULL);
  g_assert_cmpuint (wait_for_pass (fixture)->counts.packets, ==, n_packets);
  g_assert_cmpuint (wait_for_pass (fixture)->counts.link.trailing_bytes, ==, 0);
  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "replay.play", NULL);
  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "replay.seek", "d",
                              wait_for_pass (fixture)->start + 7200);
  wait_for_time (fixture, "02:00:00");

  g_assert_cmpint (ftruncate (fileno (file), 1000), ==, 0);
  fclose (file);
  gtk_range_set_value (find (fixture, "position"), 0.99);
  qd_wait_until (qd_model_get_error (fixture->model) != NULL);
  g_assert_nonnull (strstr (qd_model_get_error (fixture->model), "cadu: The file was cut short"));
}

static void
test_plots_are_found_overlaid_and_stacked (Fixture *fixture, gconstpointer data)
{
  gtk_toggle_button_set_active (find (fixture, "overlay"), TRUE);
  gtk_editable_set_text (find (fixture, "search"), "200/ ellipsoid");
  g_signal_emit_by_name (find (fixture, "search"), "activate");
  g_assert_cmpuint (count_rows (fixture, "parameters"), ==, 1);
  g_assert_true (g_str_has_suffix (get_plots (fixture), "+100/BATTERY_TEMP+200/ALTITUDE"));
  gtk_toggle_button_set_active (find (fixture, "overlay"), FALSE);
  g_assert_null (strchr (get_plots (fixture), '+'));
}

static void
test_the_plots_stay_when_the_axis_changes (Fixture *fixture, gconstpointer data)
{
  gtk_toggle_button_set_active (find (fixture, "overlay"), TRUE);
  qd_model_set_param (fixture->model, "time-axis", "index", NULL);
  g_assert_cmpint (qd_pass_get_axis (wait_for_pass (fixture)), ==, QD_TIME_AXIS_INDEX);
  qd_wait_until (g_str_has_prefix (gtk_label_get_text (find (fixture, "time")), "packet"));
  g_assert_nonnull (strchr (get_plots (fixture), '+'));
}

static void
test_a_preset_is_saved_and_opened (Fixture *fixture, gconstpointer data)
{
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "pass.link", NULL);

  qd_model_set_param (fixture->model, "crc", "off", NULL);
  g_assert_cmpuint (wait_for_pass (fixture)->counts.link.crc_failed_frames, ==, 0);
  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "telemetry.save-preset", "s", path);
  qd_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));

  qd_model_set_param (fixture->model, "crc", "on", NULL);
  g_assert_cmpuint (wait_for_pass (fixture)->counts.link.crc_failed_frames, ==, 3);
  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "telemetry.open-preset", "s", path);
  g_assert_false (wait_for_pass (fixture)->capture->link.has_fecf);
  g_remove (path);
  g_rmdir (folder);
}

static void
test_all_values_are_exported_as_netcdf (Fixture *fixture, gconstpointer data)
{
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL), *bytes = NULL;
  g_autofree char *path = g_build_filename (folder, "values.nc", NULL);
  gsize size;

  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "telemetry.netcdf", "s", path);
  qd_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  g_assert_true (g_str_has_prefix (bytes, "CDF"));
  g_assert_nonnull (memmem (bytes, size, "apid300_NOTICE", strlen ("apid300_NOTICE")));
  g_remove (path);
  g_rmdir (folder);
}

static void
test_a_workspace_that_version_1_saved (Fixture *fixture, gconstpointer data)
{
  qd_open_file (fixture->window, g_test_get_filename (G_TEST_DIST, "formats",
                                                      "version-1-every-pane.quadrant", NULL));
  qd_window_show_pane (fixture->window, "telemetry");
  wait_for_time (fixture, "03:09:58");
  g_assert_true (wait_for_pass (fixture)->rules.link.keeps_duplicates);
  g_assert_cmpstr (get_plots (fixture), ==, "100/MODE");
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "play")));
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "loop")));
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "show-events")));
  g_assert_cmpuint (gtk_drop_down_get_selected (find (fixture, "speed")), ==, 2);
  g_assert_cmpstr (gtk_editable_get_text (find (fixture, "search")), ==, "battery");
}

/* In the same form, with an overlay, a radix and an acknowledgement. */
static void
test_a_version_1_workspace_opens_whole (Fixture *fixture, gconstpointer data)
{
  static const char workspace[] =
      "{\"format\": \"quadrant-workspace\", \"version\": 1, \"shown\": \"telemetry\", \"panes\": {"
      "\"telemetry\": {\"files\": [], \"backend\": \"openmp\","
      " \"settings\": {\"crc\": \"on\", \"plot\": \"100/MODE+200/ALTITUDE\"},"
      " \"view\": {\"unfolded\": {\"apid\": true}, \"position\": 2121127200.0, \"span\": 900.0,"
      " \"playing\": false, \"looping\": false, \"speed\": 3.0, \"has_plots\": true,"
      " \"acknowledged\": [\"100/BATTERY_VOLTAGE@95115:4033\"], \"search\": \"batt\","
      " \"radix\": \"hex\", \"shows_events\": false}}}}";

  qd_enter_test_folder ();
  qd_write_test_file ("old.quadrant", workspace, -1);
  qd_open_file (fixture->window, "old.quadrant");
  wait_for_time (fixture, "02:00:00");
  g_assert_true (wait_for_pass (fixture)->capture->link.has_fecf);
  g_assert_cmpstr (get_plots (fixture), ==, "100/MODE+200/ALTITUDE");
  g_assert_true (gtk_toggle_button_get_active (find (fixture, "overlay")));
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "play")));
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "loop")));
  g_assert_false (gtk_toggle_button_get_active (find (fixture, "show-events")));
  g_assert_cmpstr (gtk_button_get_label (find (fixture, "show-events")), ==, "Events (1)");
  g_assert_cmpuint (gtk_drop_down_get_selected (find (fixture, "speed")), ==, 2);
  g_assert_cmpuint (gtk_drop_down_get_selected (find (fixture, "radix")), ==, QD_RADIX_HEX);
  g_assert_cmpuint (count_rows (fixture, "parameters"), ==, 3);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);

  g_test_add ("/pane/seek", Fixture, NULL, set_up, test_an_event_seeks_and_steps_go_on_from_it,
              tear_down);
  g_test_add ("/pane/acknowledge", Fixture, NULL, set_up, test_violations_stay_until_acknowledged,
              tear_down);
  g_test_add ("/pane/actions", Fixture, NULL, set_up, test_actions_seek_and_acknowledge_one,
              tear_down);
  g_test_add ("/pane/drop", Fixture, NULL, set_up, test_a_dropped_parameter_joins_the_plot_under_it,
              tear_down);
  g_test_add ("/pane/overlay", Fixture, NULL, set_up, test_plots_are_found_overlaid_and_stacked,
              tear_down);
  g_test_add ("/pane/axis", Fixture, NULL, set_up, test_the_plots_stay_when_the_axis_changes,
              tear_down);
  g_test_add ("/pane/preset", Fixture, NULL, set_up, test_a_preset_is_saved_and_opened, tear_down);
  g_test_add ("/pane/netcdf", Fixture, NULL, set_up, test_all_values_are_exported_as_netcdf,
              tear_down);
  g_test_add ("/pane/version-1", Fixture, NULL, set_up, test_a_version_1_workspace_opens_whole,
              tear_down);
  g_test_add ("/pane/version-1-saved", Fixture, NULL, set_up, test_a_workspace_that_version_1_saved,
              tear_down);
  g_test_add ("/pane/tick", Fixture, NULL, set_up, test_a_tick_and_the_actions_change_the_plots,
              tear_down);
  g_test_add ("/pane/changing-capture", Fixture, NULL, set_up,
              test_a_capture_may_grow_or_vanish_but_not_shrink, tear_down);
  return g_test_run ();
}
