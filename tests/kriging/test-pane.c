/* What the kriging pane does beyond every pane: it keeps the model's settings consistent. */

#include "qd-application.h"
#include "qd-background.h"
#include "qd-kriging.h"
#include "qd-window-driver.h"

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
} Fixture;

static AdwApplication *application;

static const QdKrigingResult *
wait_for_result (Fixture *fixture)
{
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  return qd_model_get_scene (fixture->model)->result;
}

static const QdKrigingResult *
set (Fixture *fixture, const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (fixture->model, name, text, NULL));
  return wait_for_result (fixture);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->window = qd_window_new (GTK_APPLICATION (application));
  g_action_group_activate_action (G_ACTION_GROUP (fixture->window), "show-pane",
                                  g_variant_new_string ("kriging"));
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  gtk_window_present (GTK_WINDOW (fixture->window));
  set (fixture, "size", "64x40");
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  gtk_window_close (GTK_WINDOW (fixture->window));
  qd_background_drain ();
}

static void
test_a_slider_pins_the_shape (Fixture *fixture, gconstpointer data)
{
  const QdVariogramModel fitted = wait_for_result (fixture)->model;

  g_assert_cmpint (fitted.shape, ==, QD_SHAPE_EXPONENTIAL);
  qd_change_control (fixture->pane, "range");
  g_assert_cmpfloat (wait_for_result (fixture)->model.range, !=, fitted.range);
  g_assert_cmpint (wait_for_result (fixture)->model.shape, ==, fitted.shape);
  g_assert_cmpfloat (set (fixture, "model", NULL)->model.range, ==, fitted.range);
}

static void
test_kappa_goes_with_its_shape (Fixture *fixture, gconstpointer data)
{
  set (fixture, "model", "mat");
  g_assert_cmpfloat (set (fixture, "kappa", "2.5")->model.kappa, ==, 2.5);
  g_assert_true (isnan (set (fixture, "model", "sph")->model.kappa));
}

static void
test_other_values_get_their_own_fit (Fixture *fixture, gconstpointer data)
{
  g_assert_cmpfloat (set (fixture, "nugget", "9000")->model.nugget, ==, 9000);
  g_assert_cmpfloat (set (fixture, "log", "true")->model.nugget, <, 1);
}

static void
test_the_cutoff_sums_the_pairs_again (Fixture *fixture, gconstpointer data)
{
  const double pairs = wait_for_result (fixture)->variogram->bins[0].pairs;

  g_assert_cmpfloat (set (fixture, "cutoff", "30")->variogram->bins[0].pairs, <, pairs);
  g_assert_cmpfloat (set (fixture, "cutoff", NULL)->variogram->bins[0].pairs, ==, pairs);
}

static void
test_two_samples_open_with_a_guess (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = g_build_filename (g_get_user_cache_dir (), "two-samples.csv", NULL);

  wait_for_result (fixture);
  g_assert_true (g_file_set_contents (path, "x,y,v\n0,0,1\n300,400,3\n", -1, NULL));
  qd_pane_open (fixture->pane, (const char *[]){ path, NULL });
  g_assert_cmpuint (wait_for_result (fixture)->samples->n, ==, 2);
  g_assert_nonnull (strstr (qd_model_get_scene (fixture->model)->warnings[0], "guess"));
}

int
main (int argc, char **argv)
{
  gtk_test_init (&argc, &argv, NULL);
  application = qd_application_new ();
  g_application_register (G_APPLICATION (application), NULL, NULL);

  g_test_add ("/pane/shape", Fixture, NULL, set_up, test_a_slider_pins_the_shape, tear_down);
  g_test_add ("/pane/kappa", Fixture, NULL, set_up, test_kappa_goes_with_its_shape, tear_down);
  g_test_add ("/pane/values", Fixture, NULL, set_up, test_other_values_get_their_own_fit,
              tear_down);
  g_test_add ("/pane/cutoff", Fixture, NULL, set_up, test_the_cutoff_sums_the_pairs_again,
              tear_down);
  g_test_add ("/pane/two-samples", Fixture, NULL, set_up, test_two_samples_open_with_a_guess,
              tear_down);
  return g_test_run ();
}
