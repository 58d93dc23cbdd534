/* What only the flow pane does: playing, probing, the globe, films, and asking for variables. */

#include <glib/gstdio.h>

#include "qd-flow-model.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"

static QdWindow *window;
static QdPane *pane;
static QdModel *model;

static const QdFlowSettings *
get_used (void)
{
  return qd_model_get_scene (model)->params;
}

static const QdFlowPicture *
get_result (void)
{
  return ((const QdFlowShow *) qd_model_get_scene (model)->presentation)->picture;
}

static void
settle (void)
{
  qd_run_main_loop (100);
  qd_wait_until (!qd_model_is_busy (model));
}

static void
set (const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (model, name, text, NULL));
  settle ();
}

static char *
name_file (const char *name)
{
  return g_build_filename (g_get_user_cache_dir (), name, NULL);
}

/* The scalar backend is too slow to keep up at full size. */
static void
test_playing_blends_drafts_and_pausing_sharpens (void)
{
  const int width = get_result ()->view.size.width;

  set ("steps", "100");
  qd_model_set_target (model, &QD_TARGET (QD_BACKEND_SCALAR));
  settle ();
  qd_change_control (pane, "play");
  qd_wait_until (get_used ()->blend > 0 && get_result ()->view.size.width < width);

  qd_model_set_target (model, &QD_TARGET (QD_BACKEND_AUTO));
  qd_change_control (pane, "play");
  set ("steps", NULL);
  g_assert_cmpfloat (get_used ()->blend, ==, 0);
  g_assert_cmpint (get_result ()->view.size.width, ==, width);
}

static void
test_a_probe_gets_its_history (void)
{
  GtkWidget *plot = qd_find_widget (pane, "plot", 0);
  GtkLabel *caption = qd_find_widget (pane, "tool-status", GTK_TYPE_LABEL);

  g_assert_false (gtk_widget_get_visible (plot));
  gtk_widget_activate_action (qd_find_widget (pane, "picture", QD_TYPE_CANVAS), "flow.use-tool",
                              NULL);
  qd_wait_until (strstr (gtk_label_get_text (caption), "m/s towards") != NULL);
  g_assert_nonnull (strstr (gtk_label_get_text (caption), "35.50°N 35.50°W"));
  g_assert_true (gtk_widget_get_visible (plot));

  set ("units", "knots");
  g_assert_nonnull (strstr (gtk_label_get_text (caption), "knots"));
  qd_change_control (pane, "clear");
  qd_wait_until (!gtk_widget_get_visible (plot));
  settle ();
}

static void
test_the_globe_starts_from_the_map (void)
{
  const QdFlowView map = get_result ()->view;

  set ("projection", "globe");
  g_assert_cmpfloat (get_result ()->view.projection.zoom, >, 3);
  g_assert_cmpfloat_with_epsilon (get_result ()->view.projection.centre.longitude, -35.5, 0.1);
  g_assert_cmpint (get_result ()->view.size.height, >, map.size.height);

  set ("projection", NULL);
  g_assert_false (qd_projection_is_azimuthal (&get_result ()->view.projection));
  g_assert_cmpint (get_result ()->view.size.width, ==, map.size.width);
}

static void
test_a_range_belongs_to_its_colouring (void)
{
  set ("colour", "vorticity");
  set ("range", "-1,3");
  g_assert_cmpfloat (get_result ()->view.scale.high, ==, 3);
  set ("colour", NULL);
  g_assert_true (isnan (get_used ()->params.view.range[0]));
}

static void
test_a_film_has_the_frames (void)
{
  g_autofree char *folder = name_file ("flow-frames"),
                  *last = name_file ("flow-frames/frame-00003.png");

  g_remove (last);
  set ("times", "2:4");
  gtk_widget_activate_action (qd_find_widget (pane, "film", 0), "flow.film-to", "s", folder);
  qd_tasks_drain ();
  g_assert_null (qd_model_get_error (model));
  g_assert_true (g_file_test (last, G_FILE_TEST_EXISTS));

  g_assert_true (gtk_widget_get_visible (qd_find_widget (pane, "batch", 0)));
  g_assert_cmpstr (gtk_label_get_text (qd_find_widget (pane, "batch-headline", 0)), ==, "2 frames");
  gtk_widget_activate_action (qd_find_widget (pane, "film", 0), "flow.film-to", "s", folder);
  qd_tasks_drain ();
  g_assert_nonnull (strstr (gtk_label_get_text (qd_find_widget (pane, "batch-detail", 0)),
                            "2 were there already"));
  qd_change_control (pane, "close-batch");
  qd_wait_until (!gtk_widget_get_visible (qd_find_widget (pane, "batch", 0)));
}

/* Opens a file of 2 × 2 cells with these additions to its axes. Fails, and skips, without ncgen. */
static gboolean
open_small_file (const char *dimensions, const char *variables, const char *data)
{
  g_autofree char *source = name_file ("small.cdl"), *path = name_file ("small.nc");
  g_autofree char *text = g_strdup_printf (
      "netcdf a { dimensions: lon = 2; lat = 2; %s variables: float lon(lon), lat(lat), %s;"
      " data: lon = 0, 1; lat = 0, 1; %s }",
      dimensions, variables, data);
  g_autoptr (GSubprocess) ncgen = NULL;

  g_file_set_contents (source, text, -1, NULL);
  g_remove (path);
  ncgen = g_subprocess_new (0, NULL, "ncgen", "-o", path, source, NULL);
  if (ncgen == NULL || !g_subprocess_wait_check (ncgen, NULL, NULL))
    {
      g_test_skip ("no ncgen");
      return FALSE;
    }

  qd_pane_open (pane, (const char *[]){ path, NULL });
  settle ();
  return TRUE;
}

static void
answer (guint index, guint n_answers)
{
  g_assert_cmpuint (qd_model_get_answers (model)->len, ==, n_answers);
  g_assert_true (qd_model_answer (model, index, NULL, NULL));
  settle ();
}

static void
test_unknown_variables_can_be_chosen (void)
{
  if (!open_small_file ("", "p(lat, lon), q(lat, lon)", "p = .75, .75, .75, .75; q = 1, 1, 1, 1;"))
    return;

  answer (0, 2);
  answer (0, 1);
  g_assert_null (qd_model_get_error (model));
  g_assert_cmpfloat (get_result ()->slice->field->max_speed, ==, 1.25);
}

static void
test_a_member_and_a_layer_can_be_chosen (void)
{
  if (!open_small_file ("member = 2; layer = 2;",
                        "u(member, layer, lat, lon), v(member, layer, lat, lon)",
                        "u = 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4;"
                        " v = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0;"))
    return;

  answer (1, 2);
  answer (1, 2);
  g_assert_cmpfloat (get_result ()->slice->field->max_speed, ==, 4);
  set ("member", "0");
  g_assert_cmpfloat (get_result ()->slice->field->max_speed, ==, 2);
}

static void
test_a_version_1_workspace_opens_whole (void)
{
  const QdFlowSettings *settings = qd_model_get_params (model);
  const QdFlowView *view;

  qd_window_open (window, (const char *[]){ g_test_get_filename (G_TEST_DIST, "..", "flow",
                                                                 "version-1.quadrant", NULL),
                                            NULL });
  qd_wait_until (qd_model_get_scene (model)->is_example
                 && !isnan (get_used ()->params.view.centre.latitude));
  settle ();

  view = &get_result ()->view;
  g_assert_null (qd_window_get_error (window));
  g_assert_cmpint (get_result ()->slice->which.time, ==, 7);
  g_assert_cmpfloat (view->projection.centre.longitude, ==, -30.25);
  g_assert_cmpfloat (view->projection.centre.latitude, ==, 38.5);
  g_assert_cmpfloat (view->projection.zoom, ==, 6.5);
  g_assert_cmpfloat (view->scale.high, ==, 4);
  g_assert_cmpint (view->steps, ==, 12);
  g_assert_true (settings->is_still && !settings->is_playing);
  g_assert_cmpint (settings->params.film.substeps, ==, 4);
  qd_wait_until (strstr (gtk_label_get_text (qd_find_widget (pane, "tool-status", GTK_TYPE_LABEL)),
                         "cm/s towards")
                 != NULL);
}

int
main (int argc, char **argv)
{
  int status;

  qd_window_test_init (&argc, &argv);

  window = qd_open_window ("flow");
  pane = qd_window_get_pane (window);
  model = qd_pane_get_model (pane);
  qd_wait_until (qd_model_get_scene (model) != NULL && get_used ()->params.view.size.width > 0);
  settle ();

  g_test_add_func ("/flow/pane/playing", test_playing_blends_drafts_and_pausing_sharpens);
  g_test_add_func ("/flow/pane/probe", test_a_probe_gets_its_history);
  g_test_add_func ("/flow/pane/globe", test_the_globe_starts_from_the_map);
  g_test_add_func ("/flow/pane/range", test_a_range_belongs_to_its_colouring);
  g_test_add_func ("/flow/pane/film", test_a_film_has_the_frames);
  g_test_add_func ("/flow/pane/variables", test_unknown_variables_can_be_chosen);
  g_test_add_func ("/flow/pane/member", test_a_member_and_a_layer_can_be_chosen);
  g_test_add_func ("/flow/pane/version-1", test_a_version_1_workspace_opens_whole);
  status = g_test_run ();

  qd_close_window (window);
  return status;
}
