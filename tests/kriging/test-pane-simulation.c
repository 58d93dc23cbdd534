/* Simulation in the Kriging pane, and its film. */

#include "qd-pane-fixture.h"
#include "qd-realisation-film.h"

static const QdKrigingResult *
simulate (Fixture *fixture)
{
  open_field (fixture);
  set (fixture, "realisations", "12");
  g_object_set (fixture->model, "playing", FALSE, NULL);
  qd_change_control (fixture->pane, "simulate");
  qd_wait_until (
      gtk_widget_get_width (qd_find_widget (fixture->pane, NULL, QD_TYPE_REALISATION_FILM)) > 0);
  return wait_for_result (fixture);
}

static void
test_the_switch_brings_scores_and_takes_them_away (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *result = simulate (fixture);

  g_assert_cmpint (result->fit->samples->transform.kind, ==, QD_TRANSFORM_NORMAL_SCORES);
  g_assert_true (result->fit->samples->transform.is_declustered);
  g_assert_true (get_figure (fixture)->surface == result->simulator->kriged);
  g_assert_true (set (fixture, "simulated", "deviation") == result);
  g_assert_true (get_figure (fixture)->surface == result->surface);
  g_assert_cmpint (get_figure (fixture)->layer, ==, QD_KRIGING_SHOW_DEVIATION);

  qd_change_control (fixture->pane, "simulate");
  g_assert_null (wait_for_result (fixture)->simulator);
  g_assert_cmpint (wait_for_result (fixture)->fit->samples->transform.kind, ==, QD_TRANSFORM_NONE);
}

static void
test_the_area_follows_the_threshold (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSurface *surface;

  simulate (fixture);
  surface = set (fixture, "threshold", "0")->surface;
  g_assert_cmpfloat_with_epsilon (
      surface->simulated->sizes_above[11],
      qd_extent_width (&surface->grid.extent) * qd_extent_height (&surface->grid.extent), 1e-3);
  g_assert_cmpfloat (set (fixture, "threshold", "1000")->surface->simulated->sizes_above[11], ==,
                     0);
  g_assert_true (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "sizes", 0)));
  g_assert_cmpstr (gtk_label_get_text (qd_find_widget (fixture->pane, "size-range", 0)), ==,
                   "0 – 0");
}

static void
test_exports_are_those_of_the_command (Fixture *fixture, gconstpointer data)
{
  g_autofree char *command = NULL;

  simulate (fixture);
  set (fixture, "seed", "7");
  command = assert_command_exports_the_same (fixture, "fields.csv");
  g_assert_true (g_str_has_prefix (command, "quadrant-cli simulate "));
  set (fixture, "transform", "none");
  g_free (assert_command_exports_the_same (fixture, "fields.csv"));

  reopen_elsewhere (fixture);
  g_assert_cmpuint (wait_for_result (fixture)->surface->simulated->n_realisations, ==, 12);
  g_assert_cmpuint (wait_for_result (fixture)->surface->simulated->seed, ==, 7);
  g_assert_cmpint (wait_for_result (fixture)->fit->samples->transform.kind, ==, QD_TRANSFORM_NONE);
}

static void
test_a_grid_is_exported_as_on_show (Fixture *fixture, gconstpointer data)
{
  g_autofree char *kriged = NULL, *mean = NULL, *alone = NULL;

  simulate (fixture);
  set (fixture, "nmax", "16");
  set (fixture, "transform", "none");
  kriged = export(fixture, "kriged.asc");
  set (fixture, "simulated", "mean");
  g_assert_cmpstr (mean = export(fixture, "mean.asc"), !=, kriged);
  set (fixture, "simulate", "false");
  g_assert_cmpstr (alone = export(fixture, "alone.asc"), ==, kriged);
}

/* The baseline and Compare run the scene's workload on another target. */
static void
test_the_baseline_simulates_too (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *shown = simulate (fixture);
  const QdScene *scene = qd_model_get_scene (fixture->model);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL);
  g_autoptr (QdKrigingResult) result = qd_workload_run (
      scene->workload, scene->source, scene->params, job, QD_ONCE, &(QdTiming){ 0 }, NULL);

  g_assert_cmpuint (result->surface->simulated->n_realisations, ==, 12);
  g_assert_true (scene->workload->agree (shown, result));
}

static void
test_the_film_steps_plays_and_follows_the_map (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *result = simulate (fixture);
  QdRealisationFilm *film = qd_find_widget (fixture->pane, NULL, QD_TYPE_REALISATION_FILM);
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0),
           *canvas = qd_find_widget (film, NULL, QD_TYPE_CANVAS);

  qd_change_control (fixture->pane, "previous-realisation");
  g_assert_true (qd_shows_text (fixture->pane, "12 of 12"));
  qd_canvas_zoom_by_key (canvas, GDK_KEY_plus);
  g_assert_true (wait_for_result (fixture) == result);
  g_assert_cmpfloat (qd_canvas_get_camera (map).zoom, ==, 1.5);
  qd_canvas_zoom_by_key (map, GDK_KEY_plus);
  g_assert_cmpfloat (qd_canvas_get_camera (canvas).zoom, ==, 2.25);

  qd_change_control (fixture->pane, "play");
  qd_wait_until (qd_realisation_film_get_number (film) == 2);
  qd_window_show_pane (fixture->window, "lab");
  qd_run_main_loop (800);
  g_assert_cmpint (qd_realisation_film_get_number (film), ==, 2);
}

static void
test_cancelling_goes_back_to_kriging (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSettings *settings = qd_model_get_params (fixture->model);

  open_field (fixture);
  set (fixture, "realisations", "1000000");
  qd_change_control (fixture->pane, "simulate");
  qd_run_main_loop (50);
  qd_activate (fixture->window, "cancel", NULL);
  g_assert_null (wait_for_result (fixture)->simulator);
  g_assert_false (settings->simulates || settings->params.samples.normal_scores);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);

  qd_pane_test_add ("/simulation/switch", test_the_switch_brings_scores_and_takes_them_away);
  qd_pane_test_add ("/simulation/area", test_the_area_follows_the_threshold);
  qd_pane_test_add ("/simulation/exports", test_exports_are_those_of_the_command);
  qd_pane_test_add ("/simulation/shown", test_a_grid_is_exported_as_on_show);
  qd_pane_test_add ("/simulation/baseline", test_the_baseline_simulates_too);
  qd_pane_test_add ("/simulation/film", test_the_film_steps_plays_and_follows_the_map);
  qd_pane_test_add ("/simulation/cancel", test_cancelling_goes_back_to_kriging);
  return g_test_run ();
}
