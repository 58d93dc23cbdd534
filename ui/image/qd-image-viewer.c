#include "qd-image-viewer.h"

#include "qd-axes.h"
#include "qd-canvas.h"
#include "qd-image-model.h"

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

/* Side by side there are two, each of which follows the other. */
typedef struct
{
  QdImageViewer *viewer;
  QdCanvas *canvas;
  QdSurface *rendered[N_LAYERS];
} Frame;

struct _QdImageViewer
{
  QdModelView parent_instance;

  Frame main, twin;
  QdStretch stretch; /* of what is rendered */
  gboolean is_following;
};

G_DEFINE_FINAL_TYPE (QdImageViewer, qd_image_viewer, QD_TYPE_MODEL_VIEW)

static const QdImageSettings *
get_settings (const Frame *frame)
{
  return qd_model_get_params (qd_widget_get_model (frame->viewer));
}

/* NULL while there is nothing to draw. */
static const QdScene *
get_scene (const Frame *frame)
{
  return qd_canvas_get_view (frame->canvas) != NULL
             ? qd_model_get_scene (qd_widget_get_model (frame->viewer))
             : NULL;
}

static double
get_divider_x (const Frame *frame)
{
  const QdRect *box = &qd_canvas_get_view (frame->canvas)->frame;

  return round (box->x + get_settings (frame)->divider / 100 * box->width);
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
  switch (get_settings (frame)->view)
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

static char *
describe_point (double x, double y, gpointer data)
{
  const Frame *frame = data;
  const QdView *view = qd_canvas_get_view (frame->canvas);

  if (get_scene (frame) == NULL)
    return NULL;
  return qd_image_model_describe_pixel (qd_widget_get_model (frame->viewer),
                                        qd_view_from_x (view, x), -qd_view_from_y (view, y));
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
  return get_scene (frame) != NULL && get_settings (frame)->view == QD_IMAGE_VIEW_DIVIDER
                 && fabs (x - get_divider_x (frame)) <= GRAB_DISTANCE
             ? "col-resize"
             : NULL;
}

static void
drag_divider (double x, double y, gpointer data)
{
  const Frame *frame = data;
  const QdRect *box = &qd_canvas_get_view (frame->canvas)->frame;

  g_object_set (qd_widget_get_model (frame->viewer), "divider",
                CLAMP (round (1000 * (x - box->x) / box->width) / 10, 0.0, 100.0), NULL);
}

static void
show_settings (QdImageViewer *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdImageView view = get_settings (&self->main)->view;
  const QdStretch old = self->stretch;
  Frame *const frames[] = { &self->main, &self->twin };
  const QdPixels *plane;
  QdExtent whole;

  if (qd_model_get_scene (model) == NULL)
    return;

  plane = ((const QdImageResult *) qd_model_get_scene (model)->result)->filtered;
  whole = (QdExtent){ 0, -plane->height, plane->width, 0 };
  self->stretch = qd_image_model_get_stretch (model);
  gtk_widget_set_visible (GTK_WIDGET (self->twin.canvas), view == QD_IMAGE_VIEW_SIDE_BY_SIDE);
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    {
      if (old.low != self->stretch.low || old.high != self->stretch.high)
        forget_rendering (frames[i]);
      qd_canvas_set_map (frames[i]->canvas,
                         &(QdMap){ whole, whole, QD_AXIS_NONE, QD_AXIS_NONE,
                                   .has_colorbar = view == QD_IMAGE_VIEW_DIFFERENCE,
                                   .min_span = 8 });
      qd_canvas_redraw (frames[i]->canvas);
    }
}

static void
show_scene (QdImageViewer *self)
{
  forget_rendering (&self->main);
  forget_rendering (&self->twin);
  show_settings (self);
  if (qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    qd_canvas_fit (self->main.canvas);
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
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = qd_image_viewer_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-image-viewer.ui");
  gtk_widget_class_bind_template_child_full (widget_class, "picture", FALSE,
                                             offsetof (QdImageViewer, main.canvas));
  gtk_widget_class_bind_template_child_full (widget_class, "twin", FALSE,
                                             offsetof (QdImageViewer, twin.canvas));
}

static void
qd_image_viewer_init (QdImageViewer *self)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, on_view_changed,
                                             .find_handle = find_divider,
                                             .drag_handle = drag_divider };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->main.viewer = self->twin.viewer = self;
  qd_canvas_set_delegate (self->main.canvas, &delegate, &self->main);
  qd_canvas_set_delegate (self->twin.canvas, &delegate, &self->twin);
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "settings", G_CALLBACK (show_settings));
}
