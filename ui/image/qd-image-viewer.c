/* Before and after: under a divider, side by side or as their difference. Side by side there are
 * two canvases, each of which follows the other. */

#include "qd-image-widgets.h"

#include "qd-axes.h"
#include "qd-gaps.h"

#define GRAB_DISTANCE 16
#define KNOB_RADIUS 15
#define CHECKER_SIZE 8

typedef enum
{
  LAYER_BEFORE,
  LAYER_AFTER,
  LAYER_CHANGE,
  N_LAYERS
} Layer;

#define QD_TYPE_IMAGE_VIEWER (qd_image_viewer_get_type ())
G_DECLARE_FINAL_TYPE (QdImageViewer, qd_image_viewer, QD, IMAGE_VIEWER, GtkBox)

typedef struct
{
  QdImageViewer *viewer;
  QdCanvas *canvas;
  QdSurface *rendered[N_LAYERS];
} Frame;

struct _QdImageViewer
{
  GtkBox parent_instance;

  QdModel *model;
  Frame main, twin;
  QdStretch stretch; /* of what is rendered */
  gboolean is_following;
};

G_DEFINE_FINAL_TYPE (QdImageViewer, qd_image_viewer, GTK_TYPE_BOX)

static const QdImageParams *
get_params (const Frame *frame)
{
  return qd_model_get_params (frame->viewer->model);
}

/* NULL while there is nothing to draw. */
static const QdScene *
get_scene (const Frame *frame)
{
  return qd_canvas_get_view (frame->canvas) != NULL ? qd_model_get_scene (frame->viewer->model)
                                                    : NULL;
}

static double
get_divider_x (const Frame *frame)
{
  const QdRect *box = &qd_canvas_get_view (frame->canvas)->frame;

  return round (box->x + get_params (frame)->divider / 100 * box->width);
}

static void
draw_checkerboard (cairo_t *cr, const QdRect *frame, const QdTheme *theme)
{
  g_autoptr (QdSurface) tile =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 2 * CHECKER_SIZE, 2 * CHECKER_SIZE);
  cairo_t *tile_cr = cairo_create (tile);

  for (int i = 0; i < 2; i++)
    qd_paint_fill (tile_cr,
                   &(QdRect){ i * CHECKER_SIZE, i * CHECKER_SIZE, CHECKER_SIZE, CHECKER_SIZE },
                   theme->grid);
  cairo_destroy (tile_cr);

  cairo_set_source_surface (cr, tile, frame->x, frame->y);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_REPEAT);
  cairo_rectangle (cr, frame->x, frame->y, frame->width, frame->height);
  cairo_fill (cr);
}

static void
draw_divider (cairo_t *cr, const QdRect *frame, double x)
{
  const QdColor shadow = { 0, 0, 0, 0.35 }, white = { 1, 1, 1, 1 };
  const double y = round (frame->y + frame->height / 2);

  qd_paint_fill (cr, &(QdRect){ x - 2, frame->y, 4, frame->height }, shadow);
  cairo_arc (cr, x, y, KNOB_RADIUS + 1, 0, 2 * G_PI);
  cairo_fill (cr);
  qd_paint_fill (cr, &(QdRect){ x - 1, frame->y, 2, frame->height }, white);
  cairo_arc (cr, x, y, KNOB_RADIUS, 0, 2 * G_PI);
  cairo_fill (cr);

  for (int direction = -1; direction <= 1; direction += 2)
    {
      cairo_move_to (cr, x + 4 * direction, y - 4.5);
      cairo_line_to (cr, x + 8.5 * direction, y);
      cairo_line_to (cr, x + 4 * direction, y + 4.5);
    }
  qd_paint_set_color (cr, qd_theme_get (FALSE)->text);
  cairo_set_line_width (cr, 2);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_stroke (cr);
}

/* Draws the part of a layer from @left to @right, with its name in the corner that @align gives. */
static void
draw_layer (Frame *frame, cairo_t *cr, Layer layer, double left, double right, double align)
{
  const QdScene *scene = get_scene (frame);
  const QdImageResult *result = scene->result;
  const QdImageStatistics *statistics = scene->presentation;
  const QdView *view = qd_canvas_get_view (frame->canvas);
  const QdRect *box = &view->frame;
  g_autofree char *chain = qd_filter_chain_describe (&result->chain);

  if (frame->rendered[layer] == NULL)
    frame->rendered[layer] = qd_pixels_render (
        layer == LAYER_BEFORE ? result->input->noisy : result->filtered,
        layer == LAYER_CHANGE ? result->input->noisy : NULL,
        (QdRenderOptions){ statistics->band,
                           layer == LAYER_CHANGE ? (QdStretch){ 0, statistics->large_change }
                                                 : frame->viewer->stretch,
                           statistics->profile },
        view, qd_get_pixel_density (GTK_WIDGET (frame->canvas)));

  cairo_save (cr);
  qd_paint_clip (cr, &(QdRect){ left, box->y, right - left, box->height });
  if (frame->rendered[layer] != NULL)
    qd_paint_image (cr, frame->rendered[layer], box, CAIRO_FILTER_NEAREST);
  qd_paint_badge (cr,
                  layer != LAYER_BEFORE                          ? chain
                  : result->input->noisy != result->input->clean ? _ ("With noise")
                                                                 : _ ("Original"),
                  box->x + 10 + align * (box->width - 20), box->y + 10, align, 0);
  cairo_restore (cr);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  Frame *frame = data;
  const QdView *view = qd_canvas_get_view (frame->canvas);
  double left, right;

  if (get_scene (frame) == NULL)
    return;

  left = view->frame.x;
  right = left + view->frame.width;
  draw_checkerboard (cr, &view->frame, theme);
  qd_paint_outline (cr, &view->frame, theme->frame);
  switch (get_params (frame)->view)
    {
    case QD_IMAGE_VIEW_SIDE_BY_SIDE:
      draw_layer (frame, cr, frame == &frame->viewer->main ? LAYER_BEFORE : LAYER_AFTER, left,
                  right, 0);
      break;
    case QD_IMAGE_VIEW_DIFFERENCE:
      draw_layer (frame, cr, LAYER_CHANGE, left, right, 0);
      qd_draw_colorbar (
          cr, view, theme,
          &(QdColorbar){
              QD_CHANGE_COLORMAP, 0,
              ((const QdImageStatistics *) get_scene (frame)->presentation)->large_change, FALSE,
              TRUE, _ ("Size of the change") });
      break;
    default:
      draw_layer (frame, cr, LAYER_BEFORE, left, get_divider_x (frame), 0);
      draw_layer (frame, cr, LAYER_AFTER, get_divider_x (frame), right, 1);
      draw_divider (cr, &view->frame, get_divider_x (frame));
    }
}

static void
append_sample (GString *text, const QdPixels *pixels, gsize pixel, int channel)
{
  const gsize index = pixel * pixels->channels + channel;

  if (channel != pixels->alpha && isnan (qd_pixels_get_value (pixels, pixel, channel)))
    g_string_append (text, "–");
  else if (qd_data_types[pixels->type].is_float)
    g_string_append_printf (
        text, "%s",
        qd_label_number (qd_pixels_get_sample (pixels, index), pixels->type == QD_DATA_F32 ? 6 : 15)
            .text);
  else
    g_string_append_printf (text, "%.0Lf", qd_sample_get_exact (pixels->data, pixels->type, index));
}

/* Of many bands, the ones that are shown. */
static char *
format_pixel (const QdPixels *pixels, int band, int column, int row)
{
  const int first = MAX (band, 0), count = band != QD_PARAM_UNSET ? 1
                                           : pixels->channels > 4 ? pixels->colors
                                                                  : pixels->channels;
  GString *text = g_string_new (NULL);

  for (int channel = first; channel < first + count; channel++)
    append_sample (g_string_append (text, channel > first ? " " : ""), pixels,
                   (gsize) row * pixels->width + column, channel);
  return g_string_free (text, FALSE);
}

static char *
describe_point (double x, double y, gpointer data)
{
  const Frame *frame = data;
  const QdView *view = qd_canvas_get_view (frame->canvas);
  const QdImageResult *result = get_scene (frame) != NULL ? get_scene (frame)->result : NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  int column, row, band;

  if (result == NULL)
    return NULL;

  column = CLAMP ((int) qd_view_from_x (view, x), 0, result->input->noisy->width - 1);
  row = CLAMP ((int) -qd_view_from_y (view, y), 0, result->input->noisy->height - 1);
  band = ((const QdImageStatistics *) get_scene (frame)->presentation)->band;
  before = format_pixel (result->input->noisy, band, column, row);
  after = format_pixel (result->filtered, band, column, row);
  return g_strdup_printf (_ ("x %d, y %d   ·   %s → %s"), column, row, before, after);
}

static void
forget_rendering (Frame *frame)
{
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    g_clear_pointer (&frame->rendered[layer], cairo_surface_destroy);
}

static void
on_view_changed (gpointer data)
{
  Frame *frame = data;
  QdImageViewer *self = frame->viewer;

  forget_rendering (frame);
  if (self->is_following)
    return;
  self->is_following = TRUE;
  qd_canvas_set_camera (frame == &self->main ? self->twin.canvas : self->main.canvas,
                        qd_canvas_get_camera (frame->canvas));
  self->is_following = FALSE;
}

static const char *
find_divider (double x, double y, gpointer frame)
{
  return get_scene (frame) != NULL && get_params (frame)->view == QD_IMAGE_VIEW_DIVIDER
                 && fabs (x - get_divider_x (frame)) <= GRAB_DISTANCE
             ? "col-resize"
             : NULL;
}

static void
drag_divider (double x, double y, gpointer data)
{
  const Frame *frame = data;
  const QdRect *box = &qd_canvas_get_view (frame->canvas)->frame;

  qd_model_set_number (frame->viewer->model, "divider",
                       CLAMP (round (1000 * (x - box->x) / box->width) / 10, 0, 100));
}

static void
update (QdImageViewer *self)
{
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdImageView view = get_params (&self->main)->view;
  const QdStretch old = self->stretch;
  QdExtent whole;

  if (scene == NULL)
    return;

  whole = (QdExtent){ 0, -((const QdImageResult *) scene->result)->input->clean->height,
                      ((const QdImageResult *) scene->result)->input->clean->width, 0 };
  self->stretch = qd_image_model_get_stretch (self->model);
  gtk_widget_set_visible (GTK_WIDGET (self->twin.canvas), view == QD_IMAGE_VIEW_SIDE_BY_SIDE);
  for (Frame *frame = &self->main; frame != NULL; frame = frame == &self->main ? &self->twin : NULL)
    {
      if (old.low != self->stretch.low || old.high != self->stretch.high)
        forget_rendering (frame);
      qd_canvas_set_map (frame->canvas, &(QdMap){ whole, whole, QD_AXIS_NONE, QD_AXIS_NONE,
                                                  .has_colorbar = view == QD_IMAGE_VIEW_DIFFERENCE,
                                                  .min_span = 8 });
      qd_canvas_redraw (frame->canvas);
    }
}

static void
on_scene_changed (QdImageViewer *self, gboolean is_new_file)
{
  forget_rendering (&self->main);
  forget_rendering (&self->twin);
  update (self);
  if (is_new_file)
    qd_canvas_fit (self->main.canvas);
}

static void
add_frame (QdImageViewer *self, Frame *frame, const char *name, const char *label)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, on_view_changed,
                                             .find_handle = find_divider,
                                             .drag_handle = drag_divider };

  frame->viewer = self;
  frame->canvas = qd_canvas_new (label, &delegate, frame);
  gtk_widget_set_name (GTK_WIDGET (frame->canvas), name);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (frame->canvas));
}

GtkWidget *
qd_image_viewer_new (QdModel *model)
{
  QdImageViewer *self = g_object_new (QD_TYPE_IMAGE_VIEWER, "homogeneous", TRUE, NULL);

  self->model = model;
  add_frame (self, &self->main, "picture", _ ("The image before and after filtering"));
  add_frame (self, &self->twin, "twin", _ ("The filtered image"));
  g_signal_connect_object (model, "scene-changed", G_CALLBACK (on_scene_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
qd_image_viewer_finalize (GObject *object)
{
  forget_rendering (&QD_IMAGE_VIEWER (object)->main);
  forget_rendering (&QD_IMAGE_VIEWER (object)->twin);

  G_OBJECT_CLASS (qd_image_viewer_parent_class)->finalize (object);
}

static void
qd_image_viewer_class_init (QdImageViewerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_image_viewer_finalize;
}

static void
qd_image_viewer_init (QdImageViewer *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
}
