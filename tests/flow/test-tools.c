/* The flow pane's tools and dates: particles, sections and means, and what is saved of them. */

#include "qd-flow-model.h"
#include "qd-flow-playback.h"
#include "qd-flow-section.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"

#define JET ((QdLonLat){ -44, 33.2 })
#define RING ((QdLonLat){ -35, 31.5 })
#define LAND ((QdLonLat){ -45, 39 })

static QdWindow *window;
static QdPane *pane;
static QdModel *model;
static QdCanvas *canvas;
static const QdFlowSettings *settings;

static void
settle (void)
{
  qd_run_main_loop (20);
  qd_wait_until (!qd_model_is_busy (model));
}

static void
set (const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (model, name, text, NULL));
  settle ();
}

static const QdTrails *
get_trails (void)
{
  return qd_flow_get_moment (model)->trails;
}

static const char *
get_status (void)
{
  return gtk_label_get_text (qd_find_widget (pane, "tool-status", 0));
}

static void
start (const char *tool)
{
  qd_enter_test_folder ();
  qd_pane_open (pane, NULL);
  qd_wait_for_pane (window);
  qd_change_control (pane, tool);
}

static QdVector3
find_pixel (QdLonLat place)
{
  return qd_viewport_project (&(QdViewport){ *qd_canvas_get_view (canvas) }, place);
}

/* The gesture knows no start of its own, so the offset is the place. */
static void
drag (QdLonLat from, QdLonLat to)
{
  const gpointer gesture = qd_find_controller (canvas, GTK_TYPE_GESTURE_DRAG);

  g_signal_emit_by_name (gesture, "drag-begin", find_pixel (from).x, find_pixel (from).y);
  g_signal_emit_by_name (gesture, "drag-update", find_pixel (to).x, find_pixel (to).y);
  g_signal_emit_by_name (gesture, "drag-end", 0.0, 0.0);
}

static void
click (QdLonLat place)
{
  g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_GESTURE_DRAG), "drag-begin", 0.0,
                         0.0);
  g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_GESTURE_CLICK), "released", 1,
                         find_pixel (place).x, find_pixel (place).y);
}

static void
type_date (const char *name, const char *text)
{
  GtkEntry *entry = qd_find_widget (qd_find_widget (pane, name, 0), NULL, GTK_TYPE_ENTRY);

  gtk_editable_set_text (GTK_EDITABLE (entry), text);
  g_signal_emit_by_name (entry, "activate");
  settle ();
}

static char *export(const char *name)
{
  char *text;

  qd_activate (window, "export-to", name);
  qd_tasks_drain ();
  g_assert_null (qd_window_get_error (window));
  g_assert_true (g_file_get_contents (name, &text, NULL, NULL));
  return text;
}

static void
assert_command_has (const char *part, gboolean has)
{
  g_autoptr (QdScene) scene = qd_model_copy_scene (model);
  g_autofree char *command = qd_scene_dup_command (scene);

  g_test_message ("%s", command);
  g_assert_cmpint (strstr (command, part) != NULL, ==, has);
}

/* Against a drift of its own that goes there in one run, as the command's does. */
static void
assert_drifted (double days)
{
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  QdFlowParams params = settings->params;
  g_autoptr (QdTracks) tracks = NULL;

  params.slice.time = settings->released;
  params.release = qd_flow_choose_release (settings);
  params.drift.days = days;
  tracks = qd_workload_run (&qd_drift_workload, qd_model_get_scene (model)->source, &params, job,
                            QD_ONCE, &(QdTiming){ 0 }, NULL);
  g_assert_cmpmem (get_trails ()->cloud->places, get_trails ()->cloud->n * sizeof (QdLonLat),
                   tracks->cloud->places, tracks->cloud->n * sizeof (QdLonLat));
}

static void
test_one_click_starts_the_show (void)
{
  start ("drift-tool");
  set ("time", "3");
  click (LAND);
  qd_wait_until (qd_shows_text (window, "no current here"));
  g_assert_null (settings->params.release.places);

  click (JET);
  qd_wait_until (get_trails () != NULL && get_trails ()->cloud->elapsed_s > 0);
  g_assert_true (settings->is_playing && !settings->is_backward);
  g_assert_nonnull (strstr (get_status (), "● Afloat: 200"));

  click (RING);
  qd_wait_until (get_trails ()->cloud->n == 400);
  g_assert_cmpint (get_trails ()->release->slice->which.time, ==, 3);

  qd_change_control (pane, "clear");
  settle ();
  g_assert_null (get_trails ());
  g_assert_false (settings->is_playing);
}

static void
test_the_last_step_drifts_backwards_to_the_first (void)
{
  start ("drift-tool");
  set ("time", "47");
  click (RING);
  qd_wait_until (get_trails () != NULL && get_trails ()->cloud->elapsed_s > 0);
  g_assert_true (get_trails ()->is_backward);

  qd_flow_seek (model, 0.5);
  qd_wait_until (!settings->is_playing);
  settle ();
  assert_drifted (-47);
}

static void
test_the_cloud_belongs_to_the_moment (void)
{
  static const double positions[] = { 20, 14, 14.5, 12.25, 4, 10, 30 };

  start ("drift-tool");
  set ("time", "10");
  set ("diffusivity", "50");
  set ("release", "-44,33.2");
  for (guint i = 0; i < G_N_ELEMENTS (positions); i++)
    {
      qd_flow_seek (model, 40);
      qd_model_flush (model);
      qd_flow_seek (model, positions[i]);
      settle ();
      assert_drifted (positions[i] - 10);
    }
  set ("seed", "2");
  assert_drifted (20);

  set ("release", "-45,39");
  g_assert_nonnull (strstr (get_status (), "on land"));
  g_assert_null (qd_model_get_error (model));
}

static void
test_exports_and_the_command_are_the_drift (void)
{
  g_autofree char *tracks = NULL, *density = NULL, *figure = NULL, *probe = NULL;

  start ("drift-tool");
  set ("time", "2");
  set ("probe", "-35,31.5");
  set ("release", "-44,33.2");
  set ("radius", "20");
  set ("time", "5");
  assert_command_has ("quadrant-cli drift --release=-44,33.2 --count=200 --radius=20 ", TRUE);
  assert_command_has (" --time=2 ", TRUE);
  assert_command_has (" --days=3 ", TRUE);
  assert_command_has ("--probe", FALSE);

  g_assert_nonnull (strstr (tracks = export("tracks.csv"), "2030-03-06"));
  g_assert_null (strstr (tracks, "2030-03-07"));
  set ("save", "density");
  g_assert_nonnull (strstr (density = export("density.geojson"), "per_km2"));
  g_assert_true (g_str_has_prefix (figure = export("cloud.png"), "\x89PNG"));
  set ("interval", "129600");
  gtk_widget_activate_action (qd_find_widget (pane, "film", 0), "flow.film-to", "s", "frames");
  qd_tasks_drain ();
  g_assert_true (g_file_test ("frames/frame-00002.png", G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test ("frames/frame-00003.png", G_FILE_TEST_EXISTS));
  qd_change_control (pane, "probe-tool");
  g_assert_nonnull (strstr (probe = export("probe.csv"), "east_m_s"));

  set ("release", NULL);
  assert_command_has ("quadrant-cli flow ", TRUE);
  assert_command_has ("--count", FALSE);
}

static const QdFlowSection *
wait_for_section (void)
{
  const QdFlowGauge *gauge = qd_flow_model_get_gauge (QD_FLOW_MODEL (model));

  settle ();
  qd_wait_until (gauge->running == NULL);
  return ((GPtrArray *) gauge->done->result)->pdata[0];
}

/* The example's jet carries twice its speed times its width, less what leaks into the coast. */
static void
test_a_section_is_drawn_and_moved (void)
{
  const QdLonLat north = { -30, 38 }, south = { -30, 34 }, further = { -29, 33 };
  double transport;

  start ("section-tool");
  qd_wait_for_pane (window);
  g_assert_true (gtk_widget_get_visible (qd_find_widget (pane, "plot", 0)));
  drag (south, north);
  transport = wait_for_section ()->transport.m2_per_s;
  g_assert_cmpfloat_with_epsilon (wait_for_section ()->length_m, 444780, 10);
  g_assert_cmpfloat_with_epsilon (transport, 132e3, 40e3);
  g_assert_nonnull (strstr (get_status (), "m²/s to the right"));

  set ("time", "9");
  g_assert_cmpfloat (wait_for_section ()->transport.m2_per_s, !=, transport);
  drag (south, further);
  g_assert_cmpfloat_with_epsilon (wait_for_section ()->ends[0].longitude, -29, 1e-5);
  g_assert_cmpfloat_with_epsilon (wait_for_section ()->ends[1].latitude, 38, 1e-5);
  assert_command_has (" --section=-29.000000,33.000000,-30.000000,38.000000 ", TRUE);
}

static void
test_dates_choose_a_step_and_a_period (void)
{
  g_autoptr (GDateTime) day = g_date_time_new_local (2030, 3, 20, 0, 0, 0);

  start ("probe-tool");
  type_date ("date", "2030-04-02");
  g_assert_cmpint (qd_flow_get_moment (model)->slice->which.time, ==, 32);
  type_date ("date", "1999-01-01");
  g_assert_cmpint (settings->params.slice.time, ==, 32);
  gtk_calendar_select_day (
      qd_find_widget (qd_find_widget (pane, "date", 0), NULL, GTK_TYPE_CALENDAR), day);
  g_assert_cmpint (settings->params.slice.time, ==, 19);

  set ("colour", "eke");
  type_date ("from", "2030-03-05");
  type_date ("to", "2030-03-14");
  g_assert_cmpint (qd_flow_get_moment (model)->slice->which.time, ==, 4);
  g_assert_cmpint (qd_flow_get_moment (model)->slice->which.n_averaged, ==, 10);
  assert_command_has (" --times=4:14 --mean ", TRUE);

  qd_change_control (pane, "mean");
  settle ();
  g_assert_null (qd_model_get_error (model));
  g_assert_cmpstr (settings->params.slice.colouring, ==, "speed");
  g_assert_null (settings->params.film.times);
  set ("times", "2:6");
  assert_command_has ("--times", FALSE);
}

static gboolean
has_marks (void)
{
  return ((const QdFlowShow *) qd_model_get_shown (model)->presentation)->marks != NULL;
}

static void
test_a_worker_draws_the_arrows_of_a_still (void)
{
  start ("probe-tool");
  set ("still", "false");
  g_assert_false (has_marks ());
  set ("still", "true");
  g_assert_true (has_marks ());
  set ("no-arrows", "true");
  g_assert_false (has_marks ());
  set ("no-arrows", NULL);
}

static void
test_a_workspace_keeps_the_tools (void)
{
  start ("drift-tool");
  qd_write_test_file ("places.csv", "lon,lat\n-35,31.5\n", -1);
  set ("time", "6");
  click (JET);
  qd_wait_until (settings->is_playing);
  set ("playing", "false");
  set ("releases", "places.csv");
  set ("radius", "15");
  set ("section", "-30,34,-30,38");
  set ("projection", "polar");
  set ("time", "1");
  qd_activate (window, "save-workspace-to", "saved.quadrant");
  qd_tasks_drain ();

  start ("probe-tool");
  set ("count", "7");
  qd_open_file (window, "saved.quadrant");
  g_assert_null (qd_window_get_error (window));
  g_assert_cmpint (settings->tool, ==, QD_FLOW_TOOL_DRIFT);
  g_assert_cmpstr (settings->params.figure.sections[0], ==, "-30,34,-30,38");
  g_assert_cmpint (settings->params.view.projection, ==, QD_PROJECTION_POLAR);
  g_assert_cmpuint (get_trails ()->cloud->n, ==, 400);
  g_assert_cmpfloat (get_trails ()->release->radius_km, ==, 15);
  assert_drifted (-5);
}

int
main (int argc, char **argv)
{
  int status;

  qd_window_test_init_quiet (&argc, &argv);

  window = qd_open_window ("flow");
  gtk_window_set_default_size (GTK_WINDOW (window), 1024, 600);
  pane = qd_window_get_pane (window);
  model = qd_wait_for_pane (window);
  settings = qd_flow_get_settings (model);
  canvas = qd_find_widget (pane, "picture", QD_TYPE_CANVAS);
  g_object_set (model, "count", 200, "steps", 10, "passes", 1, NULL);

  g_test_add_func ("/flow/tools/click", test_one_click_starts_the_show);
  g_test_add_func ("/flow/tools/last-step", test_the_last_step_drifts_backwards_to_the_first);
  g_test_add_func ("/flow/tools/moment", test_the_cloud_belongs_to_the_moment);
  g_test_add_func ("/flow/tools/export", test_exports_and_the_command_are_the_drift);
  g_test_add_func ("/flow/tools/section", test_a_section_is_drawn_and_moved);
  g_test_add_func ("/flow/tools/dates", test_dates_choose_a_step_and_a_period);
  g_test_add_func ("/flow/tools/arrows", test_a_worker_draws_the_arrows_of_a_still);
  g_test_add_func ("/flow/tools/workspace", test_a_workspace_keeps_the_tools);
  status = g_test_run ();

  qd_close_window (window);
  return status;
}
