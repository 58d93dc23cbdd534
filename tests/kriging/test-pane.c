/* What the kriging pane does beyond every pane: it keeps the model's settings consistent. */

#include "qd-hints.h"
#include "qd-pane-fixture.h"
#include "qd-variogram-plots.h"

static void
test_a_slider_pins_the_shape (Fixture *fixture, gconstpointer data)
{
  const QdVariogramModel fitted = wait_for_result (fixture)->fit->model;

  g_assert_cmpint (fitted.structures[0].shape, ==, QD_SHAPE_EXPONENTIAL);
  qd_change_control (fixture->pane, "range");
  g_assert_cmpfloat (wait_for_result (fixture)->fit->model.structures[0].range, !=,
                     fitted.structures[0].range);
  g_assert_cmpint (wait_for_result (fixture)->fit->model.structures[0].shape, ==,
                   fitted.structures[0].shape);
  g_assert_cmpfloat (set (fixture, "model", NULL)->fit->model.structures[0].range, ==,
                     fitted.structures[0].range);
}

static void
test_kappa_goes_with_its_shape (Fixture *fixture, gconstpointer data)
{
  set (fixture, "model", "mat");
  g_assert_cmpfloat (set (fixture, "kappa", "2.5")->fit->model.kappa, ==, 2.5);
  g_assert_true (isnan (set (fixture, "model", "sph")->fit->model.kappa));
}

static void
test_other_values_get_their_own_fit (Fixture *fixture, gconstpointer data)
{
  g_assert_cmpfloat (set (fixture, "nugget", "9000")->fit->model.nugget, ==, 9000);
  g_assert_cmpfloat (set (fixture, "log", "true")->fit->model.nugget, <, 1);
}

static void
test_the_cutoff_sums_the_pairs_again (Fixture *fixture, gconstpointer data)
{
  const double pairs = wait_for_result (fixture)->fit->empirical->bins[0].pairs;

  g_assert_cmpfloat (set (fixture, "cutoff", "30")->fit->empirical->bins[0].pairs, <, pairs);
  g_assert_cmpfloat (set (fixture, "cutoff", NULL)->fit->empirical->bins[0].pairs, ==, pairs);
}

static void
test_layers_need_no_new_run (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *result = wait_for_result (fixture);
  GtkWidget *map = qd_find_widget (fixture->pane, "picture", 0);
  g_autoptr (GHashTable) pictures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (QdKrigingLayer layer = 0; layer < QD_KRIGING_SHOW_DEVICES; layer++)
    {
      g_assert_true (g_hash_table_add (pictures, qd_hash_picture (map)));
      qd_change_control (fixture->pane, "show");
      g_assert_true (wait_for_result (fixture) == result);
      g_assert_cmpint (get_figure (fixture)->layer, ==, layer + 1);
    }
  g_assert_cmpstr (get_figure (fixture)->lanes[0], ==, "CPU: 100% of the blocks");
}

static void
click_map (Fixture *fixture, double x, double y)
{
  const QdWeights *before = get_figure (fixture)->weights;

  g_signal_emit_by_name (
      qd_find_controller (qd_find_widget (fixture->pane, "picture", 0), GTK_TYPE_GESTURE_CLICK),
      "released", 1, x, y);
  qd_wait_until (get_figure (fixture)->weights != before);
}

static void
test_a_click_shows_the_weights (Fixture *fixture, gconstpointer data)
{
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0);
  const QdKrigingResult *result;
  const QdWeights *weights;
  double prediction = 0;
  int column = 0, row = 0;

  qd_wait_until (qd_canvas_get_view (map) != NULL);
  result = wait_for_result (fixture);
  click_map (fixture, 400, 350);
  weights = get_figure (fixture)->weights;
  for (guint i = 0; i < weights->n; i++)
    prediction += weights->weights[i].weight
                  * result->fit->samples->samples[weights->weights[i].sample].value;
  g_assert_true (qd_kriging_grid_find_cell (
      &result->surface->grid, qd_view_from_x (qd_canvas_get_view (map), 400),
      qd_view_from_y (qd_canvas_get_view (map), 350), &column, &row));
  g_assert_cmpfloat_with_epsilon (
      prediction, result->surface->prediction[row * result->surface->grid.size.width + column],
      1e-6);

  click_map (fixture, qd_view_to_x (qd_canvas_get_view (map), weights->at.x),
             qd_view_to_y (qd_canvas_get_view (map), weights->at.y));
  g_assert_null (get_figure (fixture)->weights);
}

/* A synthetic drag starts at 0, 0, so its offsets are positions. */
static void
test_the_nugget_can_be_dragged (Fixture *fixture, gconstpointer data)
{
  GtkWidget *plot = qd_find_widget (fixture->pane, "variogram", 0);
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];
  const QdVariogramModel fitted = wait_for_result (fixture)->fit->model;
  gpointer drag = qd_find_controller (plot, GTK_TYPE_GESTURE_DRAG);
  QdVariogramModel dragged;
  QdRect area;
  QdView view;

  qd_wait_until (gtk_widget_get_width (plot) > 0);
  area = qd_rect_inset ((QdRect){ 0, 0, gtk_widget_get_width (plot), gtk_widget_get_height (plot) },
                        6, 8, 0, 6);
  qd_variogram_lay_out (&area, wait_for_result (fixture)->fit, series);
  view = series->view;
  g_signal_emit_by_name (drag, "drag-begin", view.frame.x, qd_view_to_y (&view, fitted.nugget));
  g_signal_emit_by_name (drag, "drag-update", view.frame.x, qd_view_to_y (&view, 20000));

  dragged = wait_for_result (fixture)->fit->model;
  g_assert_cmpfloat (dragged.nugget, ==, 20000);
  g_assert_cmpfloat_with_epsilon (dragged.nugget + dragged.structures[0].psill,
                                  fitted.nugget + fitted.structures[0].psill, 10);
  g_assert_cmpfloat_with_epsilon (dragged.structures[0].range, fitted.structures[0].range, 0.01);
}

static void
test_the_relief_turns_or_says_why_not (Fixture *fixture, gconstpointer data)
{
  GtkWidget *relief = qd_find_widget (fixture->pane, NULL, g_type_from_name ("QdRelief"));
  GtkGLArea *area = qd_find_widget (relief, NULL, GTK_TYPE_GL_AREA);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  g_object_set (fixture->model, "view", QD_KRIGING_VIEW_RELIEF, NULL);
  qd_wait_until (gtk_widget_get_realized (GTK_WIDGET (area)));
  if (g_strcmp0 (g_getenv ("GDK_DEBUG"), "gl-disable") == 0
      || g_strcmp0 (g_getenv ("GDK_DISABLE"), "gl") == 0)
    {
      qd_wait_until (qd_model_get_error (fixture->model) != NULL);
      g_assert_true (g_str_has_prefix (qd_model_get_error (fixture->model),
                                       "The 3-D surface is not available. "));
      g_assert_true (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "picture", 0)));
      return;
    }

  wait_for_result (fixture);
  g_assert_no_error (gtk_gl_area_get_error (area));
  before = qd_hash_picture (GTK_WIDGET (area));
  g_signal_emit_by_name (
      qd_find_controller (qd_find_widget (relief, NULL, QD_TYPE_CANVAS), GTK_TYPE_GESTURE_DRAG),
      "drag-update", 80.0, 0.0);
  after = qd_hash_picture (GTK_WIDGET (area));
  g_assert_cmpstr (before, !=, after);

  /* As a setting, the camera goes into a workspace. */
  g_assert_cmpfloat (((const QdKrigingSettings *) qd_model_get_params (fixture->model))->orbit.turn,
                     >, 0);
}

static void
test_all_samples_and_validation (Fixture *fixture, gconstpointer data)
{
  qd_change_control (fixture->pane, "cross-validate");
  g_assert_cmpfloat (get_analysis (fixture)->validation->scores.correlation, >, 0.8);
  gtk_switch_set_active (qd_find_widget (fixture->pane, "global", 0), TRUE);
  g_assert_cmpuint (wait_for_result (fixture)->surface->n_systems, ==, 1);
  g_assert_cmpfloat (get_analysis (fixture)->validation->scores.correlation, >, 0.8);
}

static void
test_square_cells_stay_put_as_the_view_moves (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *result = set (fixture, "cell-size", "4");

  g_assert_cmpfloat (qd_extent_width (&result->surface->grid.extent), ==,
                     4 * result->surface->grid.size.width);
  result = set (fixture, "extent", "101,41,149,79");
  g_assert_cmpfloat (result->surface->grid.extent.x_min, ==, 100);
  g_assert_cmpfloat (result->surface->grid.extent.y_max, ==, 80);
  g_assert_cmpint (result->surface->grid.size.width, ==, 13);
  g_assert_cmpint (result->surface->grid.size.height, ==, 10);
}

static void
test_columns_that_defeat_the_guess_can_be_chosen (Fixture *fixture, gconstpointer data)
{
  GtkWidget *chooser = qd_find_widget (fixture->pane, "chooser", 0);

  open_text (fixture, "lon,lat,depth,e,n\n,,3,10,20\n,,4,30,25\n,,6,15,60\n");
  g_assert_null (wait_for_result (fixture)->surface);
  g_assert_true (qd_shows_text (chooser, "No row has numbers"));
  qd_wait_until (gtk_widget_get_mapped (chooser));

  qd_model_set_param (fixture->model, "x", "e", NULL);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  g_assert_cmpuint (set (fixture, "y", "n")->fit->samples->n, ==, 3);
  g_assert_false (gtk_widget_get_mapped (chooser));
}

static void
test_two_samples_open_with_a_guess (Fixture *fixture, gconstpointer data)
{
  open_text (fixture, "x,y,v\n0,0,1\n300,400,3\n");
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 2);
  g_assert_nonnull (strstr (qd_model_get_scene (fixture->model)->warnings[0], "guess"));

  g_object_set (fixture->model, "nugget", 0.0, "psill", 1.0, "range", 900.0, NULL);
  wait_for_result (fixture);
  g_assert_null (qd_model_get_scene (fixture->model)->warnings[0]);
}

static void
test_a_date_is_asked_for_and_can_be_changed (Fixture *fixture, gconstpointer data)
{
  open_text (fixture, "x,y,date,v\n0,0,2015,1\n0,0,2024,10\n300,400,2015,3\n300,400,2024,30\n");
  qd_wait_until (qd_model_get_answers (fixture->model) != NULL);
  g_assert_true (qd_model_answer (fixture->model, 0, NULL, NULL));
  qd_wait_until (!qd_model_get_scene (fixture->model)->is_example);
  g_assert_cmpfloat (wait_for_result (fixture)->fit->samples->mean, ==, 2);

  gtk_drop_down_set_selected (
      qd_find_widget (qd_find_widget (fixture->pane, "series-0", 0), NULL, GTK_TYPE_DROP_DOWN), 1);
  g_assert_cmpfloat (wait_for_result (fixture)->fit->samples->mean, ==, 20);
}

static void
test_a_small_set_uses_all_samples_until_told_not_to (Fixture *fixture, gconstpointer data)
{
  GtkSwitch *global = qd_find_widget (fixture->pane, "global", 0);
  g_autoptr (GString) table = g_string_new ("x,y,v\n");

  g_assert_false (gtk_switch_get_active (global));
  for (int i = 0; i < 30; i++)
    g_string_append_printf (table, "%d,%d,%s%d\n", i % 6 * 100, i / 6 * 90, i < 3 ? "<" : "",
                            i + 1);
  open_text (fixture, table->str);
  g_assert_cmpuint (wait_for_result (fixture)->surface->n_systems, ==, 1);
  g_assert_true (gtk_switch_get_active (global));
  g_assert_true (qd_shows_text (fixture->pane, "3 non-detects"));

  gtk_switch_set_active (global, FALSE);
  g_assert_cmpuint (wait_for_result (fixture)->surface->predictor->problem.plan.nmax, ==, 16);
}

static void
test_the_colour_bar_gives_a_hot_spots_value (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) table = g_string_new ("x,y,v\n");

  for (int i = 0; i < 400; i++)
    g_string_append_printf (table, "%d,%d,%d\n", i % 20 * 10, i / 20 * 10,
                            i == 210 ? 2400 : 40 + i % 20);
  open_text (fixture, table->str);
  wait_for_result (fixture);
  g_assert_true (get_figure (fixture)->bar.clips_high);
  g_assert_cmpfloat_with_epsilon (get_figure (fixture)->bar.highest, 2400, 1e-6);
}

static void
test_a_new_nugget_reuses_earlier_stages (Fixture *fixture, gconstpointer data)
{
  const guint64 index = wait_for_result (fixture)->surface->predictor->index->stamp;
  QdKrigingSource *source = qd_model_get_scene (fixture->model)->source;

  /* A variogram that was computed again would lose this mark. */
  g_mutex_lock (&source->lock);
  source->variogram.main.bins[0].pairs = 12345;
  g_mutex_unlock (&source->lock);
  g_assert_cmpfloat (set (fixture, "nugget", "9000")->fit->empirical->bins[0].pairs, ==, 12345);
  g_assert_cmpuint (wait_for_result (fixture)->surface->predictor->index->stamp, ==, index);
}

/* The baseline and Compare run the scene's workload on another target. */
static void
test_the_baseline_times_the_same_stages (Fixture *fixture, gconstpointer data)
{
  const QdSampleIndex *index = wait_for_result (fixture)->surface->predictor->index;
  const QdScene *scene = qd_model_get_scene (fixture->model);
  QdKrigingSource *source = scene->source;
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL);
  g_autoptr (QdKrigingResult) result = NULL;

  g_mutex_lock (&source->lock);
  source->variogram.main.bins[0].pairs = 12345;
  g_mutex_unlock (&source->lock);
  result = qd_workload_run (scene->workload, source, scene->params, job, QD_ONCE, &(QdTiming){ 0 },
                            NULL);
  g_assert_true (result->surface->predictor->index == index);
  g_assert_cmpfloat (result->fit->empirical->bins[0].pairs, ==, 12345);
}

static void
test_a_place_is_a_pair_of_numbers (Fixture *fixture, gconstpointer data)
{
  const QdParamSpec *spec = qd_model_find_param (fixture->model, "weights-at");
  g_autofree QdCoordinates *place = NULL;
  g_autofree char *text = NULL;

  g_object_set (fixture->model, "weights-at", &(QdCoordinates){ 100.25, -3 }, NULL);
  g_assert_false (qd_model_set_param (fixture->model, "weights-at", "7,north", NULL));
  text = qd_param_format (spec, qd_model_get_params (fixture->model));
  g_assert_cmpstr (text, ==, "100.25,-3");

  set (fixture, "weights-at", "50,60.5");
  g_object_get (fixture->model, "weights-at", &place, NULL);
  g_assert_cmpfloat (place->y, ==, 60.5);
}

/* The file was saved by the window of format 1, with the 3-D view on show. */
static void
test_a_version_1_workspace_opens_whole (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSettings *settings = qd_model_get_params (fixture->model);
  const QdKrigingResult *result;

  qd_open_file (fixture->window,
                g_test_get_filename (G_TEST_DIST, "..", "kriging", "version-1.quadrant", NULL));
  result = wait_for_result (fixture);
  g_assert_cmpint (settings->view, ==, QD_KRIGING_VIEW_RELIEF);
  g_assert_cmpfloat (settings->orbit.turn, ==, 1.25);
  g_assert_cmpfloat (settings->orbit.tilt, ==, 0.9);
  g_assert_cmpfloat (settings->orbit.zoom, ==, 1.5);
  g_assert_cmpint (settings->coordinates, ==, QD_KRIGING_PLANAR);
  g_assert_true (qd_extent_equal (&result->surface->grid.extent, &(QdExtent){ 80, 50, 240, 150 }));
  g_assert_true (result->fit->samples->transform.kind == QD_TRANSFORM_LOG);
  g_assert_false (get_figure (fixture)->units.back_transforms);
  g_assert_cmpfloat (result->fit->model.kappa, ==, 1.5);
  g_assert_cmpfloat (result->fit->model.nugget, ==, 0.004);
  g_assert_cmpuint (result->surface->predictor->neighbourhood.nmax, ==, 12);
  g_assert_nonnull (get_analysis (fixture)->validation);
  g_assert_cmpint (get_figure (fixture)->layer, ==, QD_KRIGING_SHOW_DEVIATION);
  g_assert_true (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "cutoff", 0)));

  /* The model is set by hand, and the sliders still span these samples. */
  g_assert_cmpfloat (
      qd_model_get_hint (fixture->model, "range")->max, <=,
      MAX (result->fit->empirical->cutoff, 2 * result->fit->model.structures[0].range));
  g_assert_cmpfloat (qd_model_get_hint (fixture->model, "nugget")->max, <, 1);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);

  qd_pane_test_add ("/pane/shape", test_a_slider_pins_the_shape);
  qd_pane_test_add ("/pane/kappa", test_kappa_goes_with_its_shape);
  qd_pane_test_add ("/pane/values", test_other_values_get_their_own_fit);
  qd_pane_test_add ("/pane/cutoff", test_the_cutoff_sums_the_pairs_again);
  qd_pane_test_add ("/pane/two-samples", test_two_samples_open_with_a_guess);
  qd_pane_test_add ("/pane/layers", test_layers_need_no_new_run);
  qd_pane_test_add ("/pane/weights", test_a_click_shows_the_weights);
  qd_pane_test_add ("/pane/handles", test_the_nugget_can_be_dragged);
  qd_pane_test_add ("/pane/relief", test_the_relief_turns_or_says_why_not);
  qd_pane_test_add ("/pane/global", test_all_samples_and_validation);
  qd_pane_test_add ("/pane/cells", test_square_cells_stay_put_as_the_view_moves);
  qd_pane_test_add ("/pane/chooser", test_columns_that_defeat_the_guess_can_be_chosen);
  qd_pane_test_add ("/pane/dates", test_a_date_is_asked_for_and_can_be_changed);
  qd_pane_test_add ("/pane/small-set", test_a_small_set_uses_all_samples_until_told_not_to);
  qd_pane_test_add ("/pane/hot-spot", test_the_colour_bar_gives_a_hot_spots_value);
  qd_pane_test_add ("/pane/reuse", test_a_new_nugget_reuses_earlier_stages);
  qd_pane_test_add ("/pane/baseline", test_the_baseline_times_the_same_stages);
  qd_pane_test_add ("/pane/place", test_a_place_is_a_pair_of_numbers);
  qd_pane_test_add ("/pane/version-1", test_a_version_1_workspace_opens_whole);
  return g_test_run ();
}
