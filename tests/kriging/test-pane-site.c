/* The site in the Kriging pane: its boundary, points and drift, its transforms and its grid. */

#include "qd-hints.h"
#include "qd-pane-fixture.h"

#define SQUARE "name,WKT\nsite,\"POLYGON ((100 100, 500 100, 500 400, 100 400, 100 100))\"\n"

/* As the samples' heights, and only a little beyond them. */
#define RASTER                                                                                     \
  "ncols 4\nnrows 2\nxllcorner 0\nyllcorner 0\ndx 200\ndy 400\n0 10 20 30\n0 10 20 30\n"

static QdCanvas *
get_map (Fixture *fixture)
{
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0);

  qd_wait_until (qd_canvas_get_view (map) != NULL);
  return map;
}

static void
test_dropped_polygons_bound_the_samples (Fixture *fixture, gconstpointer data)
{
  g_autofree char *report = NULL, *text = NULL;
  QdSiteMean mean;

  open_field (fixture);
  set (fixture, "threshold", "110");
  qd_write_test_file ("site.csv", SQUARE, -1);
  qd_open_file (fixture->window, "site.csv");
  mean = get_analysis (fixture)->site->site_mean;
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 64);
  g_assert_cmpfloat (get_figure (fixture)->units.threshold, ==, 110);
  g_assert_cmpfloat_with_epsilon (mean.size, 400 * 300, 4000);
  g_assert_cmpfloat (qd_extent_height (&qd_canvas_get_view (get_map (fixture))->extent), <, 450);
  g_assert_true (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "site-mean", 0)));
  g_assert_true (qd_shows_text (fixture->pane, text = g_strdup_printf ("%.1f", mean.prediction)));

  /* Wholly off the boundary, and with another model so that nothing is taken over. */
  set (fixture, "extent", "600,600,700,700");
  set (fixture, "nmin", "1");
  g_assert_true (isnan (wait_for_result (fixture)->surface->prediction[0]));
  g_assert_cmpfloat_with_epsilon (get_analysis (fixture)->site->site_mean.prediction,
                                  mean.prediction, 1e-9);
  g_assert_nonnull (strstr (report = export(fixture, "report.html"), text));
}

static void
test_samples_and_boundary_open_together (Fixture *fixture, gconstpointer data)
{
  qd_write_test_file ("site.csv", SQUARE, -1);
  qd_write_test_file ("wells.csv", "x,y,v\n0,0,1\n300,300,3\n600,0,2\n", -1);
  qd_pane_open (fixture->pane, (const char *[]){ "site.csv", "wells.csv", NULL });
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 3);
  g_assert_nonnull (get_figure (fixture)->boundary);
}

static void
test_a_bad_file_is_named_and_dropped (Fixture *fixture, gconstpointer data)
{
  const QdKrigingParams *params = qd_model_get_params (fixture->model);

  open_field (fixture);
  qd_write_test_file ("site.csv", SQUARE, -1);
  qd_write_test_file ("far.wkt", "POLYGON ((90000 0, 90500 0, 90500 400, 90000 0))", -1);
  set (fixture, "mask", "site.csv");
  g_object_set (fixture->model, "mask", "far.wkt", NULL);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  g_assert_nonnull (strstr (qd_model_get_error (fixture->model), "far.wkt"));
  g_assert_cmpstr (params->site.mask, ==, "site.csv");
  g_assert_true (qd_shows_text (qd_find_widget (fixture->pane, "mask", 0), "site.csv"));

  g_assert_cmpfloat (set (fixture, "nugget", "5")->fit->model.nugget, ==, 5);
  gtk_widget_activate_action (qd_find_widget (fixture->pane, "mask", 0), "control.reset", NULL);
  g_assert_null (get_analysis (fixture)->site);
}

static void
test_points_are_validated_and_exported (Fixture *fixture, gconstpointer data)
{
  g_autofree char *command = NULL;

  open_field (fixture);
  qd_write_test_file ("points.csv", "x,y,zinc\n150,150,130\n420,260,80\n610,555,75\n", -1);
  g_assert_cmpint (set (fixture, "at", "points.csv")->surface->grid.size.width, ==, 64);
  g_assert_cmpuint (get_analysis (fixture)->site->point_validation->scores.n, ==, 3);
  qd_wait_until (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "point-scatter", 0)));
  command = assert_command_exports_the_same (fixture, "at.csv");
  g_assert_nonnull (strstr (command, "--at="));
}

static void
test_drift_has_a_margin_and_moves_with_its_workspace (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSettings *settings = qd_model_get_params (fixture->model);
  const QdKrigingSurface *surface;

  open_field (fixture);
  qd_write_test_file ("the ground.asc", RASTER, -1);
  qd_write_test_file ("site.csv", SQUARE, -1);
  g_assert_cmpuint (set (fixture, "drift-column", "height")->fit->samples->n_drift_variables, ==,
                    0);
  g_assert_cmpstr (set (fixture, "drift-raster", "the ground.asc")->fit->samples->drift_names[0],
                   ==, "height");

  surface = set (fixture, "grid-extent", "400,0,1200,500")->surface;
  g_assert_false (isnan (surface->prediction[0]));
  g_assert_true (isnan (surface->prediction[63]));
  g_free (assert_command_exports_the_same (fixture, "drift.csv"));

  set (fixture, "mask", "site.csv");
  reopen_elsewhere (fixture);
  g_assert_true (g_str_has_suffix (settings->drift_rasters[0], "/there/the ground.asc"));
  g_assert_true (g_str_has_suffix (settings->params.site.mask, "/there/site.csv"));
  g_assert_cmpstr (wait_for_result (fixture)->fit->samples->drift_names[0], ==, "height");
  g_assert_cmpfloat (wait_for_result (fixture)->surface->grid.extent.x_max, ==, 1200);
}

static void
test_a_dropped_grid_is_the_drift (Fixture *fixture, gconstpointer data)
{
  open_field (fixture);
  qd_write_test_file ("ground.asc", RASTER, -1);
  qd_open_file (fixture->window, "ground.asc");
  g_assert_cmpfloat (wait_for_result (fixture)->fit->samples->drift[0][63], ==, 30);
  g_assert_cmpuint (set (fixture, "drift-raster", NULL)->fit->samples->n_drift_variables, ==, 0);
}

static void
test_a_second_drift_has_controls_of_its_own (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSettings *settings = qd_model_get_params (fixture->model);
  const QdHint *second = qd_model_get_hint (fixture->model, "second-drift-raster");

  open_field (fixture);
  qd_write_test_file ("ground.asc", RASTER, -1);
  qd_write_test_file ("rain.asc",
                      "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 400\n5 5\n9 9\n", -1);
  g_assert_true (second->is_hidden);
  set (fixture, "drift-raster", "ground.asc");
  g_assert_false (second->is_hidden);
  set (fixture, "second-drift-raster", "rain.asc");
  g_assert_cmpuint (set (fixture, "drift-column", "height")->fit->samples->n_drift_variables, ==,
                    2);

  reopen_elsewhere (fixture);
  g_assert_true (g_str_has_suffix (settings->drift_rasters[1], "/there/rain.asc"));
  g_assert_cmpstr (set (fixture, "drift-raster", NULL)->fit->samples->drift_names[0], ==,
                   "rain raster");
  g_assert_null (settings->drift_rasters[1]);
}

static void
test_files_of_samples_replace_those_on_show (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) plots = g_string_new ("{\"type\": \"FeatureCollection\", \"features\": [");

  open_field (fixture);
  qd_write_test_file ("wells.asc", "x y v\n0 0 1\n300 300 3\n600 0 2\n", -1);
  qd_open_file (fixture->window, "wells.asc");
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 3);

  for (int i = 0; i < 12; i++)
    g_string_append_printf (
        plots,
        "%s{\"type\": \"Feature\", \"properties\": {\"yield\": %d.5}, \"geometry\": {\"type\": "
        "\"Polygon\", \"coordinates\": [[[%d, %d], [%d.5, %d], [%d, %d.5], [%d, %d]]]}}",
        i > 0 ? "," : "", i * i % 7, i % 4, i / 4, i % 4, i / 4, i % 4, i / 4, i % 4, i / 4);
  qd_write_test_file ("plots.geojson", g_string_append (plots, "]}")->str, -1);
  qd_open_file (fixture->window, "plots.geojson");
  if (qd_window_get_error (fixture->window) != NULL
      && strstr (qd_window_get_error (fixture->window), "GDAL") != NULL)
    {
      g_test_skip ("GeoJSON needs GDAL");
      return;
    }
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 12);
  g_assert_null (get_figure (fixture)->boundary);
}

static void
test_one_choice_sets_the_transform (Fixture *fixture, gconstpointer data)
{
  GtkEditable *threshold =
      qd_find_widget (qd_find_widget (fixture->pane, "threshold", 0), NULL, GTK_TYPE_ENTRY);

  open_field (fixture);
  set (fixture, "show", "exceedance");
  gtk_editable_set_text (threshold, "107.2.5");
  g_signal_emit_by_name (threshold, "activate");
  g_assert_nonnull (qd_model_get_error (fixture->model));
  gtk_editable_set_text (threshold, "107.25");
  g_signal_emit_by_name (threshold, "activate");
  g_assert_null (qd_model_get_error (fixture->model));
  set (fixture, "nugget", "40");

  g_assert_cmpfloat (set (fixture, "transform", "log")->fit->model.nugget, <, 1);
  g_assert_true (get_figure (fixture)->units.back_transforms);
  g_assert_cmpfloat (set (fixture, "transform", "indicator")->fit->samples->transform.limit, ==,
                     107.25);
  g_assert_cmpint (set (fixture, "transform", "normal-scores")->fit->samples->transform.kind, ==,
                   QD_TRANSFORM_NORMAL_SCORES);
  g_assert_cmpfloat (get_figure (fixture)->units.threshold, ==, 107.25);

  set (fixture, "quantiles", "0.1,0.9");
  g_free (assert_command_exports_the_same (fixture, "scores.csv"));
}

static void
test_a_typed_grid_stays_as_the_view_moves (Fixture *fixture, gconstpointer data)
{
  const QdKrigingResult *result;
  g_autofree char *raster = NULL;

  open_field (fixture);
  set (fixture, "block", "20,20");
  set (fixture, "error-column", "error");
  set (fixture, "cell-size", "20");
  result = set (fixture, "grid-extent", "105,203,505,403");
  qd_canvas_zoom_by_key (get_map (fixture), GDK_KEY_plus);
  g_assert_true (wait_for_result (fixture) == result);
  g_assert_cmpfloat (
      qd_extent_width (
          &((const QdKrigingPicture *) qd_model_get_scene (fixture->model)->presentation)->extent),
      <, 400);

  g_assert_nonnull (strstr (raster = export(fixture, "grid.csv"), "\n115,393,"));
  g_free (assert_command_exports_the_same (fixture, "grid.csv"));
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);

  qd_pane_test_add ("/site/dropped", test_dropped_polygons_bound_the_samples);
  qd_pane_test_add ("/site/together", test_samples_and_boundary_open_together);
  qd_pane_test_add ("/site/bad-file", test_a_bad_file_is_named_and_dropped);
  qd_pane_test_add ("/site/points", test_points_are_validated_and_exported);
  qd_pane_test_add ("/site/drift", test_drift_has_a_margin_and_moves_with_its_workspace);
  qd_pane_test_add ("/site/dropped-grid", test_a_dropped_grid_is_the_drift);
  qd_pane_test_add ("/site/second-drift", test_a_second_drift_has_controls_of_its_own);
  qd_pane_test_add ("/site/other-samples", test_files_of_samples_replace_those_on_show);
  qd_pane_test_add ("/site/transform", test_one_choice_sets_the_transform);
  qd_pane_test_add ("/site/grid", test_a_typed_grid_stays_as_the_view_moves);
  return g_test_run ();
}
