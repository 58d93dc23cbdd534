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

struct _QdImageViewer
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  QdImageViewer *other;
  gboolean is_second;
  gboolean is_leading; /* it is moving the other's camera */
  QdSurface *rendered[N_LAYERS];
  QdStretch stretch; /* of what is rendered */
};

G_DEFINE_FINAL_TYPE (QdImageViewer, qd_image_viewer, QD_TYPE_MODEL_VIEW)

static const QdImageSettings *
get_settings (QdImageViewer *self)
{
  return qd_model_get_params (qd_widget_get_model (self));
}

static double
get_divider_x (QdImageViewer *self)
{
  const QdRect *box = &qd_canvas_get_view (self->canvas)->frame;

  return round (box->x + get_settings (self)->divider / 100 * box->width);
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
draw_layer (QdImageViewer *self, cairo_t *cr, Layer layer, double left, double right, double align)
{
  const QdScene *scene = qd_model_get_scene (qd_widget_get_model (self));
  const QdImageResult *result = scene->result;
  const QdImageStatistics *statistics = scene->presentation;
  const QdView *view = qd_canvas_get_view (self->canvas);
  const QdRect *box = &view->frame;
  const QdPixels *noisy = result->input->noisy;
  const QdRenderOptions options = { statistics->band,
                                    layer == LAYER_CHANGE
                                        ? (QdStretch){ 0, statistics->large_change }
                                        : self->stretch,
                                    statistics->profile, layer == LAYER_CHANGE ? noisy : NULL };
  g_autofree char *chain = qd_filter_chain_describe (&result->chain);

  if (self->rendered[layer] == NULL)
    self->rendered[layer] =
        qd_pixels_render (layer == LAYER_BEFORE ? noisy : result->filtered, &options, view,
                          qd_get_pixel_density (GTK_WIDGET (self)));

  cairo_save (cr);
  qd_paint_clip (cr, &(QdRect){ left, box->y, right - left, box->height });
  if (self->rendered[layer] != NULL)
    qd_paint_image (cr, self->rendered[layer], box, CAIRO_FILTER_NEAREST);
  qd_paint_badge (cr,
                  layer != LAYER_BEFORE           ? chain
                  : noisy != result->input->clean ? _ ("With noise")
                                                  : _ ("Original"),
                  box->x + 10 + align * (box->width - 20), box->y + 10, align, 0);
  cairo_restore (cr);
  if (layer == LAYER_CHANGE)
    qd_draw_colorbar (cr, view, qd_canvas_get_theme (),
                      &(QdColorbar){ QD_CHANGE_COLORMAP, 0, statistics->large_change, FALSE, TRUE,
                                     _ ("Size of the change") });
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdImageViewer *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  double left, right;

  /* The canvas has a view once there is a scene. */
  if (view == NULL)
    return;

  left = view->frame.x;
  right = left + view->frame.width;
  draw_checkerboard (cr, &view->frame, theme);
  qd_paint_outline (cr, &view->frame, theme->frame);
  switch (get_settings (self)->view)
    {
    case QD_IMAGE_VIEW_SIDE_BY_SIDE:
      draw_layer (self, cr, self->is_second ? LAYER_AFTER : LAYER_BEFORE, left, right, 0);
      break;
    case QD_IMAGE_VIEW_DIFFERENCE:
      draw_layer (self, cr, LAYER_CHANGE, left, right, 0);
      break;
    default:
      draw_layer (self, cr, LAYER_BEFORE, left, get_divider_x (self), 0);
      draw_layer (self, cr, LAYER_AFTER, get_divider_x (self), right, 1);
      draw_divider (cr, &view->frame, get_divider_x (self));
    }
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdImageViewer *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);

  return qd_image_model_describe_pixel (qd_widget_get_model (self), qd_view_from_x (view, x),
                                        -qd_view_from_y (view, y));
}

static void
forget_rendering (QdImageViewer *self)
{
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    g_clear_pointer (&self->rendered[layer], cairo_surface_destroy);
}

static const char *
find_divider (double x, double y, gpointer self)
{
  return qd_canvas_get_view (QD_IMAGE_VIEWER (self)->canvas) != NULL
                 && get_settings (self)->view == QD_IMAGE_VIEW_DIVIDER
                 && fabs (x - get_divider_x (self)) <= GRAB_DISTANCE
             ? "col-resize"
             : NULL;
}

static void
drag_divider (double x, double y, gpointer data)
{
  QdImageViewer *self = data;
  const QdRect *box = &qd_canvas_get_view (self->canvas)->frame;

  g_object_set (qd_widget_get_model (self), "divider",
                CLAMP (round (1000 * (x - box->x) / box->width) / 10, 0.0, 100.0), NULL);
}

static void
on_view_changed (gpointer data)
{
  QdImageViewer *self = data;

  forget_rendering (self);
  self->is_leading = gtk_widget_get_visible (GTK_WIDGET (self)) && !self->other->is_leading;
  if (self->is_leading)
    qd_canvas_set_camera (self->other->canvas, qd_canvas_get_camera (self->canvas));
  self->is_leading = FALSE;
}

static void
show_settings (QdImageViewer *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdImageView view = get_settings (self)->view;
  const QdStretch old = self->stretch;
  const QdPixels *plane;
  QdExtent whole;

  gtk_widget_set_visible (GTK_WIDGET (self),
                          !self->is_second || view == QD_IMAGE_VIEW_SIDE_BY_SIDE);
  if (qd_model_get_scene (model) == NULL)
    return;

  self->stretch = qd_image_model_get_stretch (model);
  if (old.low != self->stretch.low || old.high != self->stretch.high)
    forget_rendering (self);
  plane = ((const QdImageResult *) qd_model_get_scene (model)->result)->filtered;
  whole = (QdExtent){ 0, -plane->height, plane->width, 0 };
  qd_canvas_set_map (self->canvas,
                     &(QdMap){ whole, whole, QD_AXIS_NONE, QD_AXIS_NONE,
                               .has_colorbar = view == QD_IMAGE_VIEW_DIFFERENCE, .min_span = 8 });
  qd_canvas_redraw (self->canvas);
}

static void
show_scene (QdImageViewer *self)
{
  forget_rendering (self);
  show_settings (self);
  if (qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    qd_canvas_fit (self->canvas);
}

void
qd_image_viewer_pair (QdImageViewer *first, QdImageViewer *second)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, on_view_changed,
                                             .find_handle = find_divider,
                                             .drag_handle = drag_divider };

  first->other = second;
  second->other = first;
  second->is_second = TRUE;
  first->canvas = QD_CANVAS (adw_bin_get_child (ADW_BIN (first)));
  second->canvas = QD_CANVAS (adw_bin_get_child (ADW_BIN (second)));
  qd_canvas_set_delegate (first->canvas, &delegate, first);
  qd_canvas_set_delegate (second->canvas, &delegate, second);
}

static void
qd_image_viewer_finalize (GObject *object)
{
  forget_rendering (QD_IMAGE_VIEWER (object));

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
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "settings", G_CALLBACK (show_settings));
}
