/* The three shaded panes in the real window, on GTK's OpenGL renderer or without any OpenGL. */

#include "qd-gl-layer.h"
#include "qd-kriging-map.h"
#include "qd-kriging-model.h"
#include "qd-likeness.h"
#include "qd-paint-bands.h"
#include "qd-tasks.h"
#include "qd-window-driver.h"

#include <glib/gstdio.h>

/* In levels of 255. OpenGL and cairo round differently when they interpolate and blend, and a
 * kriged cell on the border of two colours may get either. */
#define TOLERANCE 1
#define KRIGING_TOLERANCE 4

/* Where an exported flow figure has its frame. */
#define PAPER_LEFT 62
#define PAPER_TOP 46

static gboolean has_opengl;
static QdWindow *window;
static QdModel *model;
static QdCanvas *canvas;

static void
set (const char *name, const char *text)
{
  g_assert_true (qd_model_set_param (model, name, text, NULL));
}

/* Until the picture has been drawn, and that has asked for no other. */
static void
settle (void)
{
  const QdScene *drawn;

  do
    {
      drawn = qd_model_get_shown (qd_wait_for_pane (window));
      gtk_widget_queue_draw (GTK_WIDGET (canvas));
      gtk_test_widget_wait_for_draw (GTK_WIDGET (canvas));
      qd_run_main_loop (20);
    }
  while (qd_model_is_busy (model) || qd_model_get_shown (model) != drawn);
  g_assert_cmpstr (qd_model_get_error (model), ==, NULL);
}

static void
show_pane (const char *name)
{
  if (window == NULL)
    {
      window = qd_open_window (name);
      gtk_window_set_default_size (GTK_WINDOW (window), 1024, 600);

      /* The pointer would bring up a read-out. */
      gtk_widget_set_can_target (GTK_WIDGET (window), FALSE);
    }
  qd_activate (window, "show-pane", name);
  model = qd_pane_get_model (qd_window_get_pane (window));
  canvas = qd_find_widget (qd_window_get_pane (window), "picture", QD_TYPE_CANVAS);
  qd_wait_until (qd_model_get_scene (model) != NULL);
  if (g_str_equal (name, "flow"))
    {
      set ("still", "true");
      set ("steps", "10");
    }
  else if (g_str_equal (name, "kriging"))
    set ("size", "200x130");
  settle ();
}

static cairo_surface_t *
download (GdkTexture *texture)
{
  const int width = gdk_texture_get_width (texture);
  cairo_surface_t *picture = qd_surface_new (width, gdk_texture_get_height (texture), NULL);

  gdk_texture_download (texture, cairo_image_surface_get_data (picture), 4 * width);
  cairo_surface_mark_dirty (picture);
  return picture;
}

static cairo_surface_t *
capture (void)
{
  g_autoptr (GdkTexture) texture = qd_widget_capture (GTK_WIDGET (canvas));

  return download (texture);
}

static cairo_surface_t *
export_png (void)
{
  g_autoptr (GdkTexture) texture = NULL;

  qd_enter_test_folder ();
  qd_activate (window, "export-to", "figure.png");
  qd_wait_until ((texture = gdk_texture_new_from_filename ("figure.png", NULL)) != NULL);
  qd_tasks_drain ();
  return download (texture);
}

static void
add_textures (GPtrArray *textures, GskRenderNode *node, GType type)
{
  const GskRenderNodeType kind = gsk_render_node_get_node_type (node);

  if (kind == GSK_TEXTURE_NODE && G_OBJECT_TYPE (gsk_texture_node_get_texture (node)) == type)
    g_ptr_array_add (textures, g_object_ref (gsk_texture_node_get_texture (node)));
  else if (kind == GSK_CLIP_NODE)
    add_textures (textures, gsk_clip_node_get_child (node), type);
  else if (kind == GSK_TRANSFORM_NODE)
    add_textures (textures, gsk_transform_node_get_child (node), type);
  else if (kind == GSK_OPACITY_NODE)
    add_textures (textures, gsk_opacity_node_get_child (node), type);
  else if (kind == GSK_CONTAINER_NODE)
    for (guint i = 0; i < gsk_container_node_get_n_children (node); i++)
      add_textures (textures, gsk_container_node_get_child (node, i), type);
}

/* Those of @type in the canvas's last frame. */
static GPtrArray *
list_textures (GType type)
{
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (GTK_WIDGET (canvas));
  GPtrArray *textures = g_ptr_array_new_with_free_func (g_object_unref);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  g_autoptr (GskRenderNode) node = NULL;

  gdk_paintable_snapshot (paintable, snapshot, 100, 100);
  node = gtk_snapshot_free_to_node (snapshot);
  add_textures (textures, node, type);
  return textures;
}

static void
assert_is_shaded (gboolean expected)
{
  g_autoptr (GPtrArray) textures = list_textures (GDK_TYPE_GL_TEXTURE);

  g_assert_cmpuint (textures->len, ==, expected);
}

static void
test_flow_is_as_exported (void)
{
  g_autoptr (QdSurface) shown = NULL, exported = NULL;
  int difference;

  show_pane ("flow");
  assert_is_shaded (has_opengl);
  shown = capture ();
  exported = export_png ();
  difference = qd_measure_difference (shown, qd_canvas_get_view (canvas)->frame, exported,
                                      PAPER_LEFT, PAPER_TOP);
  g_test_message ("The greatest difference is %d", difference);
  g_assert_cmpint (difference, <=, TOLERANCE);
}

/* Each enlarged pixel, in its middle, below the badge. */
static void
test_image_is_as_exported (void)
{
  g_autoptr (QdSurface) shown = NULL, exported = NULL;
  const QdView *view;

  show_pane ("image");
  set ("divider", "0");
  qd_canvas_set_camera (canvas, (QdCamera){ .x = 11, .y = -7, .zoom = 8 });
  settle ();
  assert_is_shaded (has_opengl);
  shown = capture ();
  exported = export_png ();

  view = qd_canvas_get_view (canvas);
  for (int y = -qd_view_from_y (view, 80); y < -view->extent.y_min - 1; y++)
    for (int x = qd_view_from_x (view, 80); x < view->extent.x_max - 1; x++)
      g_assert_cmphex (
          qd_surface_row (shown, qd_view_to_y (view, -y - 0.5))[(int) qd_view_to_x (view, x + 0.5)],
          ==, qd_surface_row (exported, y)[x]);
}

/* The same as qd_compare_pictures (), but a pixel may be like any of its neighbours. cairo places
 * the edge of a crisp cell only to within a pixel. */
static int
compare_loosely (cairo_surface_t *a, cairo_surface_t *b)
{
  int greatest = 0;

  for (int y = 1; y < cairo_image_surface_get_height (a) - 1; y++)
    for (int x = 1; x < cairo_image_surface_get_width (a) - 1; x++)
      {
        int least = qd_compare_colors (qd_surface_row (a, y)[x], qd_surface_row (b, y)[x]);

        for (int i = 0; i < 9 && least > greatest; i++)
          least = MIN (least, qd_compare_colors (qd_surface_row (a, y)[x],
                                                 qd_surface_row (b, y + i / 3 - 1)[x + i % 3 - 1]));
        greatest = MAX (greatest, least);
      }
  return greatest;
}

/* An exported page has a size of its own, so its function draws one of the canvas's size. */
static void
test_kriging_is_as_exported (void)
{
  static const char *const settings[][2] = { { "show", "prediction" },
                                             { "limits", "700,1200" },
                                             { "weights-at", "100,60" },
                                             { "size", "53x37" } };

  show_pane ("kriging");
  qd_canvas_set_camera (canvas, (QdCamera){ .x = 3, .zoom = 1.3 });
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      const gboolean is_crisp = g_str_equal (settings[i][0], "size");
      const QdKrigingParams *params;
      const QdRect area = qd_canvas_get_area (canvas);
      g_autoptr (QdSurface) shown = NULL, page = qd_surface_new (area.width, area.height, NULL);
      g_autoptr (QdKrigingFigure) figure = NULL;
      cairo_t *cr = cairo_create (page);
      int difference;

      if (is_crisp)
        g_object_set (model, "no-contours", TRUE, "no-samples", TRUE, "weights-at", NULL, NULL);
      set (settings[i][0], settings[i][1]);
      settle ();
      assert_is_shaded (has_opengl);
      shown = capture ();

      params = qd_model_get_params (model);
      figure = qd_kriging_figure_new (qd_kriging_model_get_figure (model)->surface, &params->figure,
                                      1, NULL);
      qd_paint_set_threads (cr, 2);
      qd_paint_fill (cr, &area, qd_canvas_get_theme ()->background);
      qd_kriging_map_draw (figure, cr, qd_canvas_get_view (canvas), qd_canvas_get_theme ());
      cairo_destroy (cr);
      difference = is_crisp ? compare_loosely (shown, page) : qd_compare_pictures (shown, page);
      g_test_message ("The greatest difference is %d", difference);
      g_assert_cmpint (difference, <=, KRIGING_TOLERANCE);
    }
}

/* The picture has changed, and the CPU has made no texture for that. */
static void
assert_only_shaded_again (const GPtrArray *made, char **hash)
{
  g_autofree char *last = g_steal_pointer (hash);
  g_autoptr (GPtrArray) now = NULL;

  *hash = qd_hash_picture (GTK_WIDGET (canvas));
  g_assert_cmpstr (*hash, !=, last);
  now = list_textures (GDK_TYPE_MEMORY_TEXTURE);
  g_assert_cmpmem (now->pdata, now->len * sizeof (gpointer), made->pdata,
                   made->len * sizeof (gpointer));
}

static void
test_moving_draws_nothing_on_the_cpu (void)
{
  g_autoptr (GPtrArray) of_image = NULL, of_flow = NULL;
  g_autofree char *hash = NULL;

  show_pane ("image");
  qd_canvas_set_camera (canvas, (QdCamera){ .zoom = 4 });
  hash = qd_hash_picture (GTK_WIDGET (canvas));
  of_image = list_textures (GDK_TYPE_MEMORY_TEXTURE);
  set ("divider", "30");
  assert_only_shaded_again (of_image, &hash);
  set ("white", "200");
  assert_only_shaded_again (of_image, &hash);
  qd_canvas_set_camera (canvas, (QdCamera){ .x = 20, .zoom = 5 });
  assert_only_shaded_again (of_image, &hash);

  show_pane ("flow");
  set ("still", "false");
  settle ();
  g_free (hash);
  hash = qd_hash_picture (GTK_WIDGET (canvas));
  of_flow = list_textures (GDK_TYPE_MEMORY_TEXTURE);
  assert_only_shaded_again (of_flow, &hash);
  set ("still", "true");
}

/* GLib looks for each resource in this folder first. */
static char *
name_overlay (const char *file)
{
  return g_build_filename (g_getenv ("XDG_DATA_HOME"), "overlay", file, NULL);
}

/* First, since it needs a window that has built no shader. */
static void
test_the_cpu_stands_in_for_a_broken_shader (void)
{
  static const char *const panes[] = { "flow", "image", "kriging" };
  g_autofree char *path = name_overlay ("common.glsl");
  AdwStyleManager *style = adw_style_manager_get_default ();
  cairo_surface_t *on_cpu[G_N_ELEMENTS (panes)];

  adw_style_manager_set_color_scheme (style, ADW_COLOR_SCHEME_FORCE_DARK);
  qd_write_test_file (path, "This is no GLSL.", -1);
  for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
    {
      show_pane (panes[i]);
      assert_is_shaded (FALSE);
      on_cpu[i] = capture ();
    }

  g_remove (path);
  g_clear_pointer (&window, qd_close_window);
  for (guint i = 0; i < G_N_ELEMENTS (panes); i++)
    {
      g_autoptr (QdSurface) expected = on_cpu[i], shown = NULL;

      show_pane (panes[i]);
      assert_is_shaded (TRUE);
      shown = capture ();
      g_assert_cmpint (qd_compare_pictures (shown, expected), <=,
                       i == 2 ? KRIGING_TOLERANCE : TOLERANCE);
    }
  adw_style_manager_set_color_scheme (style, ADW_COLOR_SCHEME_DEFAULT);
}

/* Last, since it lasts for the display. */
static void
test_emulated_opengl_is_left_to_cairo (void)
{
  g_clear_pointer (&window, qd_close_window);
  g_unsetenv ("GSK_RENDERER");
  qd_gl_avoid_emulation ();
  if (!g_str_has_prefix ((const char *) glGetString (GL_RENDERER), "llvmpipe"))
    {
      g_test_skip ("this OpenGL is not emulated");
      return;
    }

  window = qd_open_window ("search");
  g_assert_true (qd_widget_is_drawn_by_cairo (window));
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = name_overlay (NULL),
                  *overlay = g_strconcat ("/app/quadrant/Quadrant/shaders=", folder, NULL);
  int status;

  has_opengl = g_strcmp0 (g_getenv ("GDK_DEBUG"), "gl-disable") != 0
               && g_strcmp0 (g_getenv ("GDK_DISABLE"), "gl") != 0;
  if (has_opengl)
    g_setenv ("GSK_RENDERER", "opengl", TRUE);
  else
    g_unsetenv ("GSK_RENDERER");
  g_setenv ("G_RESOURCE_OVERLAYS", overlay, TRUE);
  qd_window_test_init_quiet (&argc, &argv);

  g_test_add_func ("/fallback/broken-shader", test_the_cpu_stands_in_for_a_broken_shader);
  g_test_add_func ("/exported/flow", test_flow_is_as_exported);
  g_test_add_func ("/exported/image", test_image_is_as_exported);
  g_test_add_func ("/exported/kriging", test_kriging_is_as_exported);
  g_test_add_func ("/shaded/moving", test_moving_draws_nothing_on_the_cpu);
  g_test_add_func ("/shaded/emulated", test_emulated_opengl_is_left_to_cairo);
  status = g_test_run ();

  g_clear_pointer (&window, qd_close_window);
  return status;
}
