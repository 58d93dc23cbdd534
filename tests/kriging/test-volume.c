/* A volume in the kriging pane: it is kriged once, and then cut, turned and exported. */

#include "qd-canvas.h"
#include "qd-kriging-cut.h"
#include "qd-kriging-model.h"
#include "qd-mesh-render.h"
#include "qd-window-driver.h"

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
  QdCanvas *map;
} Fixture;

/* The map may ask for another picture once it has laid out the last. */
static const QdKrigingSurface *
wait_for_slice (Fixture *fixture)
{
  for (int i = 0; i < 2; i++)
    {
      qd_run_main_loop (40);
      qd_wait_for_pane (fixture->window);
    }
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  return qd_kriging_model_get_figure (fixture->model)->surface;
}

static const QdKrigingSurface *
set (Fixture *fixture, const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (fixture->model, name, text, NULL));
  return wait_for_slice (fixture);
}

/* Thirty holes at UTM coordinates, richer to the east and upwards. */
static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) table = g_string_new ("hole,x,y,z,grade\n");

  for (int hole = 0; hole < 30; hole++)
    for (int z = 2; z < 40; z += 4)
      g_string_append_printf (table, "%d,%d,%d,%d,%d\n", hole, 512005 + hole % 6 * 22,
                              5432005 + hole / 6 * 17, z, 10 * (hole % 6) + z + hole * z % 7);
  qd_enter_test_folder ();
  qd_write_test_file ("holes.csv", table->str, -1);

  fixture->window = qd_open_window ("kriging");
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  fixture->map = qd_find_widget (fixture->pane, "picture", 0);
  g_assert_false (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "cut", 0)));
  qd_open_file (fixture->window, "holes.csv");
  g_assert_true (qd_model_answer (fixture->model, 0, NULL, NULL));
  wait_for_slice (fixture);
  g_assert_true (qd_model_set_param (fixture->model, "size", "12x8x5", NULL));
  set (fixture, "grid-extent", "512000,5432000,0,512120,5432080,40");
  g_assert_true (gtk_widget_get_mapped (qd_find_widget (fixture->pane, "cut", 0)));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  qd_close_window (fixture->window);
}

static void
test_cuts_and_the_camera_krige_nothing (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSurface *slice = set (fixture, "level", "35"), *volume = slice->slice->volume;
  const QdColorbar bar = qd_kriging_model_get_figure (fixture->model)->bar;
  g_autoptr (QdScene) first = qd_scene_ref (qd_model_get_scene (fixture->model));
  g_autofree char *place = NULL, *command = NULL;

  g_assert_cmpfloat (slice->prediction[5], ==, volume->prediction[4 * 96 + 5]);
  qd_canvas_zoom_by_key (fixture->map, GDK_KEY_plus);
  g_assert_true (wait_for_slice (fixture)->slice->volume == volume);

  set (fixture, "cut", "west-east");
  gtk_range_set_value (
      qd_find_widget (qd_find_widget (fixture->pane, "northing", 0), NULL, GTK_TYPE_SCALE),
      5432063);
  slice = wait_for_slice (fixture);
  g_assert_true (slice->slice->volume == volume);
  g_assert_cmpfloat (slice->prediction[5], ==, volume->prediction[4 * 96 + 12 + 5]);
  g_assert_cmpfloat (qd_kriging_model_get_figure (fixture->model)->bar.high, ==, bar.high);
  g_assert_true (
      qd_extent_equal (&qd_canvas_get_view (fixture->map)->extent, &(QdExtent){ 0, 0, 120, 40 }));
  g_assert_cmpstr (place = qd_slice_describe_place (slice, 51, 39), ==,
                   "x 512055  y 5432065  z 36");
  command = qd_scene_dup_command (qd_model_get_scene (fixture->model));
  g_assert_nonnull (strstr (command, "--section=512000,5432065,512120,5432065"));
}

static void
test_a_section_is_typed_or_awaited (Fixture *fixture, gconstpointer data)
{
  const QdKrigingSettings *settings;

  g_assert_true (set (fixture, "section", "512000,5432000,512080,5432060")->slice->is_upright);
  g_assert_cmpfloat (qd_canvas_get_view (fixture->map)->extent.x_max, ==, 100);
  qd_change_control (fixture->pane, "draw-section");
  g_assert_false (wait_for_slice (fixture)->slice->is_upright);
  settings = qd_model_get_params (fixture->model);
  g_assert_true (qd_kriging_awaits_section (settings));

  set (fixture, "cut", "south-north");
  g_object_set (fixture->model, "z", NULL, "repeats", QD_REPEATS_MEAN, NULL);
  g_assert_null (wait_for_slice (fixture)->slice);
}

static void
test_a_draft_needs_only_the_cut (Fixture *fixture, gconstpointer data)
{
  static const char *const cuts[] = { "level", "west-east", "south-north" };

  for (guint i = 0; i < G_N_ELEMENTS (cuts); i++)
    {
      const QdKrigingSurface *slice = set (fixture, "cut", cuts[i]);
      const QdKrigingSample corner = qd_kriging_surface_get_place (
          slice, slice->grid.extent.x_min + 1, slice->grid.extent.y_min + 1);
      QdKrigingGrid grid = slice->slice->volume->grid;
      int column, row;

      qd_kriging_narrow_to_cut (&grid, qd_model_get_params (fixture->model), slice->samples);
      g_assert_cmpuint (qd_kriging_grid_count_cells (&grid), ==,
                        qd_kriging_grid_count_cells (&slice->grid));
      g_assert_true (qd_kriging_grid_find_cell (&grid, corner.x, corner.y, &column, &row));
      g_assert_true (corner.z > grid.z_min && corner.z < grid.z_max);
    }
}

static QdSurface *
take_picture (GtkWidget *widget)
{
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (widget);
  const int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  QdSurface *picture = qd_surface_new (width, height, NULL);
  cairo_t *cr = cairo_create (picture);
  GskRenderNode *node;

  g_free (qd_hash_picture (widget));
  gdk_paintable_snapshot (paintable, snapshot, width, height);
  node = gtk_snapshot_free_to_node (snapshot);
  gsk_render_node_draw (node, cr);
  gsk_render_node_unref (node);
  cairo_destroy (cr);
  return picture;
}

static void
test_opengl_and_the_export_draw_the_same (Fixture *fixture, gconstpointer data)
{
  GtkWidget *relief = qd_find_widget (fixture->pane, NULL, g_type_from_name ("QdRelief"));
  g_autoptr (QdSurface) shown = NULL, exported = NULL;
  const QdDiagram *diagram;
  QdMeshProjection projection;
  guint n_drawn = 0, n_different = 0;
  QdRect area;

  g_object_set (fixture->model, "view", QD_KRIGING_VIEW_RELIEF, "turn", 1.0, NULL);
  set (fixture, "cut", "west-east");
  diagram = ((const QdKrigingPicture *) qd_model_get_scene (fixture->model)->presentation)->diagram;
  for (guint i = 0; i < QD_DIAGRAM_N_MESHES; i++)
    g_assert_cmpuint (diagram->meshes[i].n_corners, >, 0);

  shown = take_picture (qd_find_widget (relief, NULL, GTK_TYPE_GL_AREA));
  area = qd_canvas_get_area (qd_find_widget (relief, NULL, QD_TYPE_CANVAS));
  projection = qd_diagram_project (diagram, qd_orbit_from_numbers (&diagram->camera), &area);
  exported = qd_meshes_render (diagram->meshes, QD_DIAGRAM_N_MESHES, &projection, 1, 2, NULL);
  for (int y = 0; y < projection.frame.height; y++)
    for (int x = 0; x < 4 * projection.frame.width; x++)
      {
        const int a = ((guint8 *) qd_surface_row (shown, y))[x],
                  b = ((guint8 *) qd_surface_row (exported, y))[x];

        n_drawn += b > 0;
        n_different += abs (a - b) > 12;
      }
  g_assert_cmpuint (n_drawn, >, 100000);
  g_assert_cmpuint (n_different, <, n_drawn / 40);
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add ("/volume/cuts", Fixture, NULL, set_up, test_cuts_and_the_camera_krige_nothing,
              tear_down);
  g_test_add ("/volume/section", Fixture, NULL, set_up, test_a_section_is_typed_or_awaited,
              tear_down);
  g_test_add ("/volume/draft", Fixture, NULL, set_up, test_a_draft_needs_only_the_cut, tear_down);
  g_test_add ("/volume/opengl", Fixture, NULL, set_up, test_opengl_and_the_export_draw_the_same,
              tear_down);
  return g_test_run ();
}
