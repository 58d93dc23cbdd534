/* The rows of a table in the Kriging pane: stepping through them, and listing the samples. */

#include "qd-pane-fixture.h"
#include "qd-sample-panel.h"
#include "qd-tasks.h"

/* The dates are out of order, and the last has fewer wells. Each is ten times the one before. */
static void
open_lab_table (Fixture *fixture)
{
  static const char *const dates[] = { "15/03/2024", "20/11/2023", "02/06/2024" };
  static const int factors[] = { 10, 1, 100 };
  g_autoptr (GString) table = g_string_new ("x,y,date,analyte,result\n");

  for (int date = 0; date < 3; date++)
    for (int i = 0; i < (date == 2 ? 20 : 25); i++)
      for (int metal = 0; metal < 2; metal++)
        g_string_append_printf (table, "%d,%d,%s,%s,%d\n", i % 5 * 100 + i, i / 5 * 100,
                                dates[date], metal == 0 ? "arsenic" : "lead",
                                (1 + i % 7) * factors[date] * (metal == 0 ? 1 : 1000));
  open_text (fixture, table->str);
  for (int question = 0; question < 2; question++)
    {
      qd_wait_until (qd_model_get_answers (fixture->model) != NULL);
      g_assert_true (qd_model_answer (fixture->model, 0, NULL, NULL));
    }
  g_assert_cmpfloat (wait_for_result (fixture)->fit->samples->high, ==, 70);
}

static double
step (Fixture *fixture, const char *action, int distance)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (fixture->pane), action, "i", distance));
  return wait_for_result (fixture)->fit->samples->high;
}

static void
test_dates_share_a_scale_and_keep_the_view (Fixture *fixture, gconstpointer data)
{
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0);
  g_autofree char *command = NULL;
  QdExtent view;

  open_lab_table (fixture);
  set (fixture, "threshold", "5");
  set (fixture, "interval", "50");
  qd_canvas_zoom_by_key (map, GDK_KEY_plus);
  view = wait_for_result (fixture)->surface->grid.extent;

  g_assert_cmpfloat (step (fixture, "kriging.step-series", -1), ==, 7);
  g_assert_cmpfloat (step (fixture, "kriging.step-series", -1), ==, 7);
  g_assert_cmpfloat (get_figure (fixture)->bar.high, ==, 700);
  g_assert_nonnull (
      strstr (command = assert_command_exports_the_same (fixture, "first.csv"), "--limits=1,700"));

  g_signal_emit_by_name (qd_find_widget (qd_find_widget (fixture->pane, "series-1", 0), "next", 0),
                         "clicked");
  g_assert_cmpfloat (step (fixture, "kriging.step-series", 1), ==, 700);
  g_assert_cmpfloat (get_figure (fixture)->bar.low, ==, 1);
  g_assert_cmpfloat (get_figure (fixture)->units.threshold, ==, 5);
  g_assert_cmpfloat (get_figure (fixture)->contours->levels.step, ==, 50);
  g_assert_cmpfloat_with_epsilon (wait_for_result (fixture)->surface->grid.extent.y_max, view.y_max,
                                  1e-6);
}

static void
test_each_analyte_has_its_own_settings (Fixture *fixture, gconstpointer data)
{
  const QdKrigingParams *params = qd_model_get_params (fixture->model);

  open_lab_table (fixture);
  set (fixture, "threshold", "5");
  set (fixture, "colour-map", "tide");
  g_assert_cmpfloat (step (fixture, "kriging.step-second-series", 1), ==, 70000);
  g_assert_cmpfloat (get_figure (fixture)->bar.low, ==, 1000);
  g_assert_cmpint (get_figure (fixture)->bar.map, ==, QD_COLORMAP_TIDE);
  g_assert_true (isnan (params->figure.units.threshold));

  set (fixture, "threshold", "9000");
  step (fixture, "kriging.step-second-series", -1);
  g_assert_cmpfloat (params->figure.units.threshold, ==, 5);
  step (fixture, "kriging.step-second-series", 1);
  g_assert_cmpfloat (params->figure.units.threshold, ==, 9000);
}

static void
wait_for_table (Fixture *fixture)
{
  wait_for_result (fixture);
  qd_tasks_drain ();
}

static GtkColumnView *
open_table (Fixture *fixture)
{
  GtkColumnView *table = qd_find_widget (fixture->pane, "sample-table", 0);

  open_field (fixture);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (gtk_column_view_get_model (table))), ==,
                    0);
  qd_change_control (fixture->pane, "lists-samples");
  qd_wait_until (gtk_widget_get_width (GTK_WIDGET (table)) > 0);
  wait_for_table (fixture);
  return table;
}

static QdLeftOutRow
get_selected (Fixture *fixture)
{
  QdLeftOutRow sample;

  g_assert_true (
      qd_sample_panel_get_selected (qd_find_widget (fixture->pane, "sample-panel", 0), &sample));
  return sample;
}

static void
select_first_by (Fixture *fixture, GtkColumnView *table, const char *title)
{
  GListModel *columns = gtk_column_view_get_columns (table);

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);

      if (g_strcmp0 (gtk_column_view_column_get_title (column), title) == 0)
        gtk_column_view_sort_by_column (table, column, GTK_SORT_DESCENDING);
    }
  wait_for_table (fixture);
  gtk_selection_model_select_item (gtk_column_view_get_model (table), 0, TRUE);
}

static void
test_the_highest_is_found_left_out_and_put_back (Fixture *fixture, gconstpointer data)
{
  GtkColumnView *table = open_table (fixture);
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0);
  const double highest = wait_for_result (fixture)->fit->samples->high;
  g_autofree char *command = NULL;
  const QdView *view;
  QdLeftOutRow sample;

  qd_canvas_set_camera (map, (QdCamera){ 0, 0, 20 });
  select_first_by (fixture, table, "zinc");
  sample = get_selected (fixture);
  view = qd_canvas_get_view (map);
  g_assert_cmpfloat (sample.measurement, ==, highest);
  g_assert_true (qd_rect_contains (&view->frame, qd_view_to_x (view, sample.place.x),
                                   qd_view_to_y (view, sample.place.y)));

  g_signal_emit_by_name (table, "activate", 0);
  wait_for_table (fixture);
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 63);
  g_assert_cmpuint (get_selected (fixture).line, ==, sample.line);
  g_assert_cmpfloat (qd_canvas_get_camera (map).zoom, >, 15);
  g_assert_nonnull (
      strstr (command = assert_command_exports_the_same (fixture, "less.csv"), "--leave-out="));

  g_signal_emit_by_name (table, "activate", 0);
  g_assert_cmpuint (wait_for_result (fixture)->fit->samples->n, ==, 64);
}

static void
test_a_click_finds_the_row (Fixture *fixture, gconstpointer data)
{
  GtkSingleSelection *selection =
      GTK_SINGLE_SELECTION (gtk_column_view_get_model (open_table (fixture)));
  QdCanvas *map = qd_find_widget (fixture->pane, "picture", 0);
  const QdCoordinates place = wait_for_result (fixture)->fit->samples->coordinates[42];

  g_signal_emit_by_name (qd_find_controller (map, GTK_TYPE_GESTURE_CLICK), "released", 1,
                         qd_view_to_x (qd_canvas_get_view (map), place.x) + 3,
                         qd_view_to_y (qd_canvas_get_view (map), place.y));
  qd_wait_until (gtk_single_selection_get_selected (selection) == 42);
  g_assert_cmpuint (get_selected (fixture).line, ==, 44);
  g_assert_null (get_figure (fixture)->weights);
}

static void
test_samples_sort_by_their_errors (Fixture *fixture, gconstpointer data)
{
  GtkColumnView *table = open_table (fixture);
  const QdSamples *samples = set (fixture, "cross-validate", "true")->fit->samples;
  const QdValidationPoint *points = get_analysis (fixture)->validation->points, *worst = points;

  for (const QdValidationPoint *point = points; point < points + samples->n; point++)
    if (samples->samples[point->sample].value - point->prediction
        > samples->samples[worst->sample].value - worst->prediction)
      worst = point;
  wait_for_table (fixture);
  select_first_by (fixture, table, "Error");
  g_assert_cmpuint (get_selected (fixture).line, ==, samples->lines[worst->sample]);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);

  qd_pane_test_add ("/samples/dates", test_dates_share_a_scale_and_keep_the_view);
  qd_pane_test_add ("/samples/analytes", test_each_analyte_has_its_own_settings);
  qd_pane_test_add ("/samples/leave-out", test_the_highest_is_found_left_out_and_put_back);
  qd_pane_test_add ("/samples/click", test_a_click_finds_the_row);
  qd_pane_test_add ("/samples/errors", test_samples_sort_by_their_errors);
  return g_test_run ();
}
