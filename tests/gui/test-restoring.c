/* What a workspace brings back besides files, settings and cameras, and what outranks it. */

#include "qd-tasks.h"

#include "qd-window-driver.h"

static QdWindow *window;

static QdModel *
set_up (const char *pane)
{
  qd_enter_test_folder ();
  window = qd_open_window (pane);
  return qd_wait_for_pane (window);
}

static gpointer
find (const char *name, GType type)
{
  return qd_find_widget (qd_window_get_pane (window), name, type);
}

static JsonNode *
save (const char *path)
{
  qd_activate (window, "save-workspace-to", path);
  qd_tasks_drain ();
  return qd_json_read (path, QD_WORKSPACE_FORMAT, QD_WORKSPACE_VERSION, NULL);
}

/* In a new window, which must then save the same of @pane, unless that is NULL. */
static void
save_and_reopen (const char *pane)
{
  g_autoptr (JsonNode) first = save ("first.quadrant"), second = NULL;
  g_autofree char *before = NULL, *after = NULL;

  qd_close_window (window);
  window = qd_open_window ("image");
  qd_open_file (window, "first.quadrant");
  g_assert_cmpstr (qd_window_get_error (window), ==, NULL);
  if (pane == NULL)
    return;

  second = save ("second.quadrant");
  before = json_to_string (qd_json_get (qd_json_get (first, "panes"), pane), FALSE);
  after = json_to_string (qd_json_get (qd_json_get (second, "panes"), pane), FALSE);
  g_assert_cmpstr (after, ==, before);
}

static guint
count_events (void)
{
  return g_list_model_get_n_items (
      G_LIST_MODEL (gtk_list_view_get_model (find ("events", GTK_TYPE_LIST_VIEW))));
}

static void
test_the_replay (void)
{
  guint n_events;
  g_autofree char *restored = NULL;

  set_up ("telemetry");
  n_events = count_events ();
  gtk_widget_activate_action (GTK_WIDGET (qd_window_get_pane (window)), "telemetry.save-preset",
                              "s", "link.preset");
  qd_tasks_drain ();
  gtk_widget_activate_action (GTK_WIDGET (qd_window_get_pane (window)), "telemetry.open-preset",
                              "s", "link.preset");
  qd_wait_for_pane (window);

  gtk_toggle_button_set_active (find ("play", 0), FALSE);
  gtk_toggle_button_set_active (find ("loop", 0), FALSE);
  gtk_toggle_button_set_active (find ("overlay", 0), TRUE);
  gtk_range_set_value (find ("position", GTK_TYPE_SCALE), 0.75);
  gtk_drop_down_set_selected (find ("radix", 0), 1);
  gtk_drop_down_set_selected (find ("speed", GTK_TYPE_DROP_DOWN), 0);
  gtk_editable_set_text (find ("search", GTK_TYPE_SEARCH_ENTRY), "battery");
  gtk_expander_set_expanded (find (NULL, GTK_TYPE_EXPANDER), TRUE);
  qd_canvas_zoom_by_key (find ("picture", 0), GDK_KEY_plus);
  qd_change_control (qd_window_get_pane (window), "acknowledge-all");
  gtk_toggle_button_set_active (find ("show-events", 0), FALSE);
  g_assert_cmpuint (count_events (), <, n_events);

  save_and_reopen ("telemetry");
  qd_wait_until (fabs (gtk_range_get_value (find ("position", GTK_TYPE_SCALE)) - 0.75) < 1e-6);
  g_assert_false (gtk_toggle_button_get_active (find ("play", 0)));
  g_assert_false (gtk_toggle_button_get_active (find ("loop", 0)));
  g_assert_false (gtk_toggle_button_get_active (find ("show-events", 0)));
  g_assert_true (gtk_toggle_button_get_active (find ("overlay", 0)));
  g_assert_true (gtk_expander_get_expanded (find (NULL, GTK_TYPE_EXPANDER)));
  g_assert_cmpuint (gtk_drop_down_get_selected (find ("radix", 0)), ==, 1);
  g_assert_cmpuint (gtk_drop_down_get_selected (find ("speed", GTK_TYPE_DROP_DOWN)), ==, 0);
  g_assert_cmpstr (gtk_editable_get_text (find ("search", GTK_TYPE_SEARCH_ENTRY)), ==, "battery");
  g_assert_cmpuint (count_events (), <, n_events);
  restored = qd_scene_dup_command (qd_model_get_scene (qd_wait_for_pane (window)));
  g_assert_nonnull (strstr (restored, "/link.preset"));
  qd_close_window (window);
}

static char *
dup_zoom (void)
{
  QdModel *model = qd_wait_for_pane (window);

  return qd_param_format (qd_params_find (qd_model_get_workload (model)->params, "zoom"),
                          qd_model_get_params (model));
}

static void
test_the_globe_and_playing (void)
{
  g_autofree char *saved = NULL, *restored = NULL;

  qd_model_set_param (set_up ("flow"), "view", "globe", NULL);
  qd_wait_for_pane (window);
  qd_canvas_zoom_by_key (find ("picture", 0), GDK_KEY_minus);
  saved = dup_zoom ();
  qd_change_control (qd_window_get_pane (window), "play");
  qd_activate (window, "save-workspace-to", "first.quadrant");
  qd_close_window (window);

  window = qd_open_window ("image");
  qd_window_open (window, (const char *[]){ "first.quadrant", NULL });
  qd_wait_until (find ("play", 0) != NULL
                 && g_str_equal (gtk_button_get_icon_name (find ("play", 0)),
                                 "media-playback-pause-symbolic"));
  qd_change_control (qd_window_get_pane (window), "play");
  restored = dup_zoom ();
  g_assert_cmpstr (restored, ==, saved);
  qd_close_window (window);
}

static void
test_a_setting_that_is_still_being_computed (void)
{
  g_autofree char *command = NULL;

  qd_model_set_param (set_up ("image"), "op", "sobel", NULL);
  save_and_reopen ("image");
  command = qd_scene_dup_command (qd_model_get_scene (qd_wait_for_pane (window)));
  g_assert_nonnull (strstr (command, "--op=sobel"));
  qd_close_window (window);
}

static const QdChart *
get_chart (void)
{
  return qd_lab_model_get_chart (qd_lab_get_model (qd_window_get_lab (window)));
}

/* The rows of one workload, from the run of the first format. */
static void
write_run (const char *path, const char *workload)
{
  g_autoptr (QdReport) report =
      qd_report_read (g_test_get_filename (G_TEST_DIST, "formats", "version-1.json", NULL), NULL);

  for (guint i = report->rows->len; i-- > 0;)
    if (!g_str_equal (g_array_index (report->rows, QdBenchRow, i).workload, workload))
      g_array_remove_index (report->rows, i);
  g_assert_true (qd_chart_write (&(QdChart){ report, qd_subjects }, path, NULL));
}

static void
test_a_run_of_one_workload (void)
{
  g_autofree char *headline = NULL;

  set_up ("image");
  write_run ("run.json", "telemetry");
  qd_activate (window, "lab-page", "sizes");
  qd_open_file (window, "run.json");
  g_assert_null (qd_window_get_pane (window));
  g_assert_cmpstr (get_chart ()->subject->workload, ==, "telemetry");
  g_assert_nonnull (headline = qd_chart_dup_headline (get_chart ()));

  qd_activate (window, "lab-page", "timeline");
  qd_activate (window, "present", NULL);
  qd_lab_model_set_traced (qd_lab_get_model (qd_window_get_lab (window)), QD_BACKEND_CUDA);
  save_and_reopen (NULL);
  g_assert_true (get_chart ()->report->is_saved);
  g_assert_cmpstr (get_chart ()->subject->workload, ==, "telemetry");
  g_assert_cmpint (get_chart ()->kind, ==, QD_CHART_TIMELINE);
  g_assert_cmpint (get_chart ()->traced, ==, QD_BACKEND_CUDA);
  g_assert_true (gtk_widget_has_css_class (GTK_WIDGET (window), "presenting"));
  qd_close_window (window);
}

static void
test_the_lab_studies_the_pane_again (void)
{
  set_up ("image");
  qd_activate (window, "lab-subject", "median3");
  gtk_drop_down_set_selected (qd_find_widget (window, "lab-input", 0), 1);
  save_and_reopen (NULL);
  g_assert_nonnull (strstr (get_chart ()->subject->title, "synthetic-landscape"));
  qd_close_window (window);
}

static void
test_options_outrank_a_workspace (void)
{
  const char *const paths[] = { "w.quadrant", NULL };

  qd_model_set_target (set_up ("image"), &QD_TARGET (QD_BACKEND_OPENMP));
  json_node_unref (save (paths[0]));

  qd_window_open_with (window, paths, "telemetry", &QD_TARGET (QD_BACKEND_SCALAR));
  qd_tasks_drain ();
  g_assert_cmpstr (qd_model_get_workload (qd_wait_for_pane (window))->name, ==, "telemetry");
  qd_window_show_pane (window, "image");
  g_assert_cmpint (qd_model_get_scene (qd_wait_for_pane (window))->target.backend, ==,
                   QD_BACKEND_SCALAR);

  qd_open_file (window, paths[0]);
  g_assert_cmpint (qd_model_get_scene (qd_wait_for_pane (window))->target.backend, ==,
                   QD_BACKEND_OPENMP);
  qd_close_window (window);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/restoring/replay", test_the_replay);
  g_test_add_func ("/restoring/globe", test_the_globe_and_playing);
  g_test_add_func ("/restoring/latest-setting", test_a_setting_that_is_still_being_computed);
  g_test_add_func ("/restoring/run", test_a_run_of_one_workload);
  g_test_add_func ("/restoring/lab-input", test_the_lab_studies_the_pane_again);
  g_test_add_func ("/restoring/options", test_options_outrank_a_workspace);
  return g_test_run ();
}
