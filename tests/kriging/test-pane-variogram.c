/* The model's controls: nested structures, anisotropy, the handles and the variogram map. */

#include "qd-canvas.h"
#include "qd-group.h"
#include "qd-kriging-analysis.h"
#include "qd-pane-fixture.h"
#include "qd-variogram-plots.h"

static void
unfold (Fixture *fixture)
{
  g_autoptr (GSList) folds = qd_widget_list_all (fixture->pane, GTK_TYPE_EXPANDER);

  for (const GSList *fold = folds; fold != NULL; fold = fold->next)
    if (g_strcmp0 (qd_expander_get_fold_key (fold->data), "structure") == 0)
      gtk_expander_set_expanded (fold->data, TRUE);
}

static QdVariogramModel
get_model (Fixture *fixture)
{
  return wait_for_result (fixture)->fit->model;
}

/* The first row is called "anisotropy", and the others "structure". */
static QdVariogramModel
type (Fixture *fixture, const char *row, const char *field, const char *text)
{
  GtkEditable *entry = qd_find_widget (qd_find_widget (fixture->pane, row, 0), field, 0);

  g_assert_true (gtk_widget_is_visible (GTK_WIDGET (entry)));
  gtk_editable_set_text (entry, text);
  g_signal_emit_by_name (entry, "activate");
  return get_model (fixture);
}

/* From one place on a series' plot to another, in its units. */
static QdVariogramModel
drag (Fixture *fixture, guint index, QdPoint from, QdPoint to)
{
  QdCanvas *plot = qd_find_widget (fixture->pane, "variogram", 0);
  gpointer gesture = qd_find_controller (plot, GTK_TYPE_GESTURE_DRAG);
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];
  const QdView *view = &series[index].view;
  QdRect area;

  g_free (qd_hash_picture (GTK_WIDGET (plot)));
  area = qd_rect_inset (qd_canvas_get_area (plot), 6, 8, 0, 6);
  g_assert_cmpuint (qd_variogram_lay_out (&area, wait_for_result (fixture)->fit, series), >, index);
  g_signal_emit_by_name (gesture, "drag-begin", qd_view_to_x (view, from.x),
                         qd_view_to_y (view, from.y));
  g_signal_emit_by_name (gesture, "drag-update", qd_view_to_x (view, to.x),
                         qd_view_to_y (view, to.y));
  return get_model (fixture);
}

/* Waves that are five times as long from west to east as from south to north. With @n_levels, as
 * holes through thin layers. */
static void
open_waves (Fixture *fixture, guint n_places, guint n_levels)
{
  g_autoptr (GString) text = g_string_new (n_levels > 1 ? "x,y,z,grade\n" : "x,y,grade\n");
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  QdKrigingParams *params;

  for (guint i = 0; i < n_places; i++)
    {
      const int x = g_rand_int_range (rand, 1000, 2000), y = g_rand_int_range (rand, 1000, 2000);

      for (guint z = 0; z < n_levels; z++)
        {
          const double value = sin (x / 150.0 + z / 2.0)
                               + sin (y / (n_levels > 1 ? 150.0 : 30) + z / 3.0)
                               + sin (y / 47.0 + x / 400.0);

          g_string_append_printf (text, n_levels > 1 ? "%d,%d,%u," : "%d,%d,", x, y, z);
          g_string_append_printf (text, "%d\n",
                                  (int) (500 + 100 * value) + g_rand_int_range (rand, 0, 30));
        }
    }
  params = qd_model_dup_params_for_files (fixture->model);
  params->samples.z = g_strdup (n_levels > 1 ? "z" : NULL);
  params->grid.size = (QdSize){ 16, 16 };
  qd_write_test_file ("waves.csv", text->str, -1);
  qd_model_open_with (fixture->model, (const char *[]){ "waves.csv", NULL }, params);
  wait_for_result (fixture);
}

static void
test_structures_are_added_edited_and_removed (Fixture *fixture, gconstpointer data)
{
  const QdKrigingParams *params;
  QdVariogramModel model;

  unfold (fixture);
  qd_change_control (fixture->pane, "add-structure");
  g_assert_cmpuint (get_model (fixture).n_structures, ==, 2);
  g_assert_false (gtk_widget_get_visible (qd_find_widget (fixture->pane, "range", 0)));

  type (fixture, "structure", "structure-range", "12,5");
  type (fixture, "structure", "azimuth", "30");
  model = type (fixture, "structure", "ratio", "0.4");
  g_assert_cmpfloat (model.structures[1].range, ==, 12.5);
  g_assert_cmpfloat (model.structures[1].anisotropy.angle, ==, 30);
  g_assert_cmpfloat (model.structures[1].anisotropy.ratio, ==, 0.4);
  g_free (assert_command_exports_the_same (fixture, "nested.csv"));

  qd_change_control (fixture->pane, "remove-structure");
  model = get_model (fixture);
  params = qd_model_get_params (fixture->model);
  g_assert_null (params->model.structures);
  g_assert_cmpfloat (params->model.range, ==, 12.5);
  g_assert_cmpfloat (model.structures[0].anisotropy.ratio, ==, 0.4);
  g_assert_cmpfloat (type (fixture, "anisotropy", "ratio", "").structures[0].anisotropy.ratio, ==,
                     1);
}

static void
test_a_nested_handle_leaves_the_sill (Fixture *fixture, gconstpointer data)
{
  QdVariogramModel model;

  set (fixture, "structure", "sph,20000,60 sph,15000,20");
  set (fixture, "nugget", "1000");
  model = drag (fixture, 0, (QdPoint){ 20, 16000 }, (QdPoint){ 30, 26000 });
  g_assert_cmpfloat (model.structures[1].range, ==, 30);
  g_assert_cmpfloat (model.structures[1].psill, ==, 25000);
  g_assert_cmpfloat (model.structures[0].psill, ==, 10000);
  g_assert_cmpfloat (model.structures[0].range, ==, 60);
}

static void
test_a_slider_keeps_the_fitted_anisotropy (Fixture *fixture, gconstpointer data)
{
  QdVariogramModel found, held;

  open_waves (fixture, 150, 1);
  found = get_model (fixture);
  g_assert_cmpfloat (found.anisotropy_gain, >, 0.1);
  g_assert_cmpfloat_with_epsilon (found.structures->anisotropy.angle, 90, 16);

  held = set (fixture, "nugget", "300")->fit->model;
  g_assert_cmpfloat (held.anisotropy_gain, ==, 0);
  g_assert_cmpfloat (held.structures->anisotropy.ratio, ==, found.structures->anisotropy.ratio);
  g_assert_cmpfloat (set (fixture, "model", NULL)->fit->model.anisotropy_gain, ==,
                     found.anisotropy_gain);

  unfold (fixture);
  g_assert_cmpfloat (type (fixture, "anisotropy", "ratio", "1").structures->anisotropy.ratio, ==,
                     1);
}

static void
test_the_vertical_range_has_a_handle (Fixture *fixture, gconstpointer data)
{
  QdVariogramModel model;
  double ratio;

  open_waves (fixture, 30, 12);
  ratio = set (fixture, "model", "sph")->fit->model.structures->anisotropy.vertical_ratio;
  g_assert_cmpfloat (ratio, <, 0.2);
  model = set (fixture, "range", "200")->fit->model;
  g_assert_cmpfloat_with_epsilon (model.structures->anisotropy.vertical_ratio, ratio, 1e-3 * ratio);

  set (fixture, "anisotropy", "0,0,0,1,0.02");
  set (fixture, "nugget", "0");
  set (fixture, "psill", "10000");
  model = drag (fixture, 1, (QdPoint){ 4, 10000 }, (QdPoint){ 6, 10000 });
  g_assert_cmpfloat (model.structures->anisotropy.vertical_ratio, ==, 0.03);
  g_assert_cmpfloat (model.structures->range, ==, 200);
}

static void
test_the_map_follows_the_bins_and_is_saved (Fixture *fixture, gconstpointer data)
{
  open_field (fixture);
  g_assert_null (get_analysis (fixture)->variogram_map);
  set (fixture, "variogram-map", "true");
  set (fixture, "width", "50");
  g_assert_cmpfloat (get_analysis (fixture)->variogram_map->width, ==, 50);

  set (fixture, "structure", "exp,5,70,20,0.5 gau");
  set (fixture, "error-variance", "0.01");
  reopen_elsewhere (fixture);
  g_assert_cmpfloat (get_analysis (fixture)->variogram_map->width, ==, 50);
  g_assert_cmpfloat (get_model (fixture).structures[0].anisotropy.angle, ==, 20);
  g_assert_cmpint (get_model (fixture).structures[1].shape, ==, QD_SHAPE_GAUSSIAN);
  g_assert_cmpfloat (get_model (fixture).error_variance, ==, 0.01);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  qd_pane_test_add ("/variogram/structures", test_structures_are_added_edited_and_removed);
  qd_pane_test_add ("/variogram/nested-handle", test_a_nested_handle_leaves_the_sill);
  qd_pane_test_add ("/variogram/anisotropy", test_a_slider_keeps_the_fitted_anisotropy);
  qd_pane_test_add ("/variogram/vertical", test_the_vertical_range_has_a_handle);
  qd_pane_test_add ("/variogram/map", test_the_map_follows_the_bins_and_is_saved);
  return g_test_run ();
}
