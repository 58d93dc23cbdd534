#include "qd-image-viewer.h"

#include "qd-axes.h"
#include "qd-canvas.h"
#include "qd-gl-layer.h"
#include "qd-image-layer.h"
#include "qd-image-model.h"

#define GRAB_DISTANCE 16
#define KNOB_RADIUS 15
#define CHECKER_SIZE 8
#define BADGE_MARGIN 10
#define BADGE_ROOM 48

/* While the view of a large image moves, its texels are read again this often. */
#define REFRESH_MS 80

typedef enum
{
  LAYER_BEFORE,
  LAYER_AFTER,
  LAYER_CHANGE,
  N_LAYERS
} Layer;

typedef struct
{
  char *text;
  graphene_point_t corner;
  GskRenderNode *node;
} Badge;

struct _QdImageViewer
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  QdImageViewer *other;
  gboolean is_second;
  gboolean is_leading; /* it is moving the other's camera */
  QdImageLayer layers[N_LAYERS];

  /* Each texture is NULL when it must be made again. */
  QdGlLayer gl;
  GdkTexture *shaded;             /* the whole frame, by the GPU */
  GdkTexture *rendered[N_LAYERS]; /* otherwise each layer, by the CPU */
  Badge badges[2];
  gboolean is_moving;
  guint refresh_id;
};

/* The columns of the frame that one layer fills. */
typedef struct
{
  Layer layer;
  double left, right;
} Part;

G_STATIC_ASSERT (N_LAYERS <= QD_MAX_IMAGE_LAYERS);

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

/* What lies under the image and round it. */
static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdImageViewer *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);

  /* The canvas has a view once there is a scene. */
  if (view == NULL)
    return;

  draw_checkerboard (cr, &view->frame, theme);
  qd_paint_outline (cr, &view->frame, theme->frame);
  if (get_settings (self)->view == QD_IMAGE_VIEW_DIFFERENCE)
    qd_draw_colorbar (cr, view, theme,
                      &(QdColorbar){ QD_CHANGE_COLORMAP, 0,
                                     self->layers[LAYER_CHANGE].options.stretch.high, FALSE, TRUE,
                                     _ ("Size of the change") });
}

static gboolean
shows_layer (QdImageViewer *self, Layer layer)
{
  switch (get_settings (self)->view)
    {
    case QD_IMAGE_VIEW_SIDE_BY_SIDE:
      return layer == (self->is_second ? LAYER_AFTER : LAYER_BEFORE);
    case QD_IMAGE_VIEW_DIFFERENCE:
      return layer == LAYER_CHANGE;
    default:
      return layer != LAYER_CHANGE;
    }
}

/* Returns how many there are: two if there is a divider. */
static int
list_parts (QdImageViewer *self, Part parts[N_LAYERS])
{
  const QdRect *frame = &qd_canvas_get_view (self->canvas)->frame;
  int count = 0;

  for (Layer layer = 0; layer < N_LAYERS; layer++)
    if (shows_layer (self, layer))
      parts[count++] = (Part){ layer, frame->x, frame->x + frame->width };
  if (count == 2)
    parts[0].right = parts[1].left = get_divider_x (self);
  return count;
}

static void
drop_shaded (QdImageViewer *self)
{
  g_clear_object (&self->shaded);
  qd_canvas_refresh (self->canvas);
}

static void
refresh (gpointer data)
{
  QdImageViewer *self = data;

  self->refresh_id = 0;
  self->is_moving = FALSE;
  drop_shaded (self);
}

static GdkTexture *
shade (QdImageViewer *self, const Part *parts, int n_parts)
{
  const QdSize size = qd_canvas_get_frame_size (self->canvas);
  const QdRect place = qd_canvas_place_frame (self->canvas);
  const QdView view = { { 0, 0, size.width, size.height },
                        qd_canvas_get_view (self->canvas)->extent };
  const QdImageLayer *before = &self->layers[LAYER_BEFORE];
  const double density = size.width / place.width;
  QdShader *shader = qd_gl_layer_begin (&self->gl, GTK_WIDGET (self), size);

  if (shader == NULL)
    return NULL;

  qd_image_shader_set_profile (shader, before->pixels,
                               before->options.profile != NULL ? before->stamp : 0);
  for (const Part *part = parts; part < parts + n_parts; part++)
    if (!qd_image_layer_shade (&self->layers[part->layer], shader, &view,
                               (part->left - place.x) * density, (part->right - place.x) * density,
                               self->is_moving)
        && self->refresh_id == 0)
      self->refresh_id = g_timeout_add_once (REFRESH_MS, refresh, self);
  return qd_gl_layer_end (&self->gl);
}

static void
append_rendered (QdImageViewer *self, GtkSnapshot *snapshot, Layer layer)
{
  const QdView *view = qd_canvas_get_view (self->canvas);

  if (self->rendered[layer] == NULL)
    self->rendered[layer] = qd_texture_new_take (qd_image_layer_render (
        &self->layers[layer], view, qd_get_pixel_density (GTK_WIDGET (self))));
  qd_snapshot_push_clip (snapshot, qd_view_to_rect (view, &self->layers[layer].extent));
  qd_snapshot_append_texture (snapshot, self, self->rendered[layer],
                              qd_canvas_place_frame (self->canvas));
  gtk_snapshot_pop (snapshot);
}

static void
clear_badge (Badge *badge)
{
  g_clear_pointer (&badge->text, g_free);
  g_clear_pointer (&badge->node, gsk_render_node_unref);
}

/* Names a layer in the top corner of the frame that @align gives. The node is kept, because GTK
 * would repaint the picture between a new one and whatever else has changed. */
static void
append_badge (QdImageViewer *self, GtkSnapshot *snapshot, Layer layer, int align)
{
  const QdImagePicture *picture = qd_model_get_shown (qd_widget_get_model (self))->presentation;
  const QdRect *box = &qd_canvas_get_view (self->canvas)->frame;
  const graphene_point_t corner = { box->x + BADGE_MARGIN + align * (box->width - 2 * BADGE_MARGIN),
                                    box->y + BADGE_MARGIN };
  g_autofree char *text = layer != LAYER_BEFORE
                              ? qd_filter_chain_describe (&picture->chain)
                              : g_strdup (picture->has_noise ? _ ("With noise") : _ ("Original"));
  Badge *badge = &self->badges[align];

  if (g_strcmp0 (text, badge->text) != 0 || corner.x != badge->corner.x
      || corner.y != badge->corner.y)
    {
      cairo_t *cr;

      clear_badge (badge);
      *badge = (Badge){ g_steal_pointer (&text), corner,
                        gsk_cairo_node_new (
                            &GRAPHENE_RECT_INIT (box->x, box->y, box->width, BADGE_ROOM)) };
      cr = gsk_cairo_node_get_draw_context (badge->node);
      qd_paint_badge (cr, badge->text, corner.x, corner.y, align, 0);
      cairo_destroy (cr);
    }
  gtk_snapshot_append_node (snapshot, badge->node);
}

static void
append_divider (GtkSnapshot *snapshot, const QdRect *frame, double x)
{
  const double reach = KNOB_RADIUS + 2;
  cairo_t *cr = qd_snapshot_append_cairo (
      snapshot, (QdRect){ x - reach, frame->y - reach, 2 * reach, frame->height + 2 * reach });

  draw_divider (cr, frame, x);
  cairo_destroy (cr);
}

static void
overlay (GtkSnapshot *snapshot, gpointer data)
{
  QdImageViewer *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  Part parts[N_LAYERS];
  int n_parts;

  if (view == NULL)
    return;

  n_parts = list_parts (self, parts);
  if (self->shaded == NULL)
    self->shaded = shade (self, parts, n_parts);
  qd_snapshot_append_texture (snapshot, self, self->shaded, qd_canvas_place_frame (self->canvas));

  for (int i = 0; i < n_parts; i++)
    {
      /* The divider is at this edge. GTK would leak what is drawn under an empty clip. */
      if (parts[i].right - parts[i].left < 0.5)
        continue;

      qd_snapshot_push_clip (snapshot,
                             (QdRect){ parts[i].left, view->frame.y, parts[i].right - parts[i].left,
                                       view->frame.height });
      if (self->shaded == NULL)
        append_rendered (self, snapshot, parts[i].layer);
      append_badge (self, snapshot, parts[i].layer, i);
      gtk_snapshot_pop (snapshot);
    }
  if (n_parts == 2)
    append_divider (snapshot, &view->frame, parts[1].left);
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
    g_clear_object (&self->rendered[layer]);
  g_clear_object (&self->shaded);
  for (guint i = 0; i < G_N_ELEMENTS (self->badges); i++)
    clear_badge (&self->badges[i]);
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
  self->is_moving = TRUE;
  self->is_leading = gtk_widget_get_visible (GTK_WIDGET (self)) && !self->other->is_leading;
  if (self->is_leading)
    qd_canvas_set_camera (self->other->canvas, qd_canvas_get_camera (self->canvas));
  self->is_leading = FALSE;
  if (!self->is_second)
    g_object_set (qd_widget_get_model (self), "visible", &qd_canvas_get_view (self->canvas)->extent,
                  NULL);
}

static void
set_layer (QdImageViewer *self,
           Layer layer,
           QdPixels *pixels,
           QdPixels *base,
           QdStretch stretch,
           const QdExtent *extent)
{
  const QdImageStatistics *statistics = qd_image_model_get_statistics (qd_widget_get_model (self));
  const QdRenderOptions options = { statistics->band, stretch, statistics->profile };

  if (!qd_image_layer_set (&self->layers[layer], pixels, base, &options, extent))
    return;

  g_clear_object (&self->rendered[layer]);
  if (shows_layer (self, layer))
    g_clear_object (&self->shaded);
}

static void
show_picture (QdImageViewer *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdImagePicture *picture = qd_model_get_shown (model)->presentation;
  const QdImageStatistics *statistics = qd_image_model_get_statistics (model);
  const QdStretch stretch = qd_image_model_get_stretch (model);
  const gboolean has_colorbar = get_settings (self)->view == QD_IMAGE_VIEW_DIFFERENCE;
  const double last_change = self->layers[LAYER_CHANGE].options.stretch.high;
  QdPixels *before = picture->before;
  const QdExtent whole = { 0, -before->height, before->width, 0 };

  set_layer (self, LAYER_BEFORE, before, NULL, stretch, &whole);
  set_layer (self, LAYER_AFTER, picture->after, NULL, stretch, &picture->extent);
  set_layer (self, LAYER_CHANGE, picture->after, picture->base,
             (QdStretch){ 0, statistics->large_change }, &picture->extent);
  qd_canvas_set_map (self->canvas, &(QdMap){ whole, whole, QD_AXIS_NONE, QD_AXIS_NONE,
                                             .has_colorbar = has_colorbar, .min_span = 8 });
  if (has_colorbar && statistics->large_change != last_change)
    qd_canvas_redraw (self->canvas);
  else
    qd_canvas_refresh (self->canvas);
}

static void
show_stretch (QdImageViewer *self)
{
  if (qd_model_get_scene (qd_widget_get_model (self)) != NULL)
    show_picture (self);
}

static void
show_view (QdImageViewer *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self),
                          !self->is_second
                              || get_settings (self)->view == QD_IMAGE_VIEW_SIDE_BY_SIDE);
  show_stretch (self);
  drop_shaded (self);
  qd_canvas_redraw (self->canvas);
}

static void
show_scene (QdImageViewer *self)
{
  show_picture (self);
  if (qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    qd_canvas_fit (self->canvas);
}

void
qd_image_viewer_pair (QdImageViewer *first, QdImageViewer *second)
{
  static const QdCanvasDelegate delegate = { draw,
                                             describe_point,
                                             on_view_changed,
                                             .find_handle = find_divider,
                                             .drag_handle = drag_divider,
                                             .overlay = overlay,
                                             .ignores_camera = TRUE };

  first->other = second;
  second->other = first;
  second->is_second = TRUE;
  first->canvas = QD_CANVAS (adw_bin_get_child (ADW_BIN (first)));
  second->canvas = QD_CANVAS (adw_bin_get_child (ADW_BIN (second)));
  qd_canvas_set_delegate (first->canvas, &delegate, first);
  qd_canvas_set_delegate (second->canvas, &delegate, second);
}

static void
qd_image_viewer_dispose (GObject *object)
{
  QdImageViewer *self = QD_IMAGE_VIEWER (object);

  g_clear_handle_id (&self->refresh_id, g_source_remove);
  forget_rendering (self);
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    qd_image_layer_clear (&self->layers[layer]);
  qd_gl_layer_clear (&self->gl);

  G_OBJECT_CLASS (qd_image_viewer_parent_class)->dispose (object);
}

static void
qd_image_viewer_class_init (QdImageViewerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_image_viewer_dispose;
}

static void
qd_image_viewer_init (QdImageViewer *self)
{
  self->gl.fragment = "image.frag";
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    self->layers[layer].number = layer;

  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (forget_rendering), NULL);
  qd_model_view_watch (self, "shown", G_CALLBACK (show_picture));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "view", G_CALLBACK (show_view));
  qd_model_view_watch (self, "black", G_CALLBACK (show_stretch));
  qd_model_view_watch (self, "white", G_CALLBACK (show_stretch));
  qd_model_view_watch (self, "divider", G_CALLBACK (drop_shaded));
}
