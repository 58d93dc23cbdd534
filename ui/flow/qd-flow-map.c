/* The model computes the texture for exactly the pixels on show. Each frame only shades it again at
 * another phase, on the GPU if it can, and slides that under the lettering, which is drawn once. */

#include "qd-flow-map.h"

#include "qd-flow-camera.h"
#include "qd-flow-map-gl.h"
#include "qd-flow-stages.h"
#include "qd-flow-tools.h"
#include "qd-gl-layer.h"
#include "qd-measure.h"

#define MIN_FADE_MS 40
#define MAX_FADE_MS 400

typedef struct
{
  QdFlowPicture *picture;
  guint64 stamp;
  guint place;         /* in the shader */
  GdkTexture *texture; /* NULL when it must be shaded again */
} Layer;

struct _QdFlowMap
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  QdProjection projection; /* as asked for */
  QdFlowGrip grip;

  QdGlLayer gl;
  Layer shown, fading;
  GdkTexture *marks; /* may be NULL */
  const QdTheme *shaded_for;
  double arrived_ms, fade_ms;

  double phase;
  gint64 ticked_us;
  guint tick_id;
};

G_DEFINE_FINAL_TYPE (QdFlowMap, qd_flow_map, QD_TYPE_MODEL_VIEW)

static const QdFlowSettings *
get_settings (QdFlowMap *self)
{
  return qd_flow_get_settings (qd_widget_get_model (self));
}

static void
layer_clear (Layer *layer)
{
  g_clear_pointer (&layer->picture, qd_flow_picture_unref);
  g_clear_object (&layer->texture);
}

static void
drop_textures (QdFlowMap *self)
{
  g_clear_object (&self->shown.texture);
  g_clear_object (&self->fading.texture);
  gtk_widget_queue_draw (GTK_WIDGET (self->canvas));
}

/* As asked for. Fails until there is something to show, and room to show it. */
static gboolean
get_wanted_viewport (QdFlowMap *self, QdViewport *viewport)
{
  const QdRect area = qd_canvas_get_area (self->canvas);
  const QdView *view = qd_canvas_get_view (self->canvas);
  const gboolean is_azimuthal = qd_projection_is_azimuthal (&self->projection);

  if (self->shown.picture == NULL || area.width < 1 || area.height < 1
      || (!is_azimuthal && view == NULL))
    return FALSE;

  *viewport = (QdViewport){ is_azimuthal ? (QdView){ qd_viewport_get_room (&area) } : *view,
                            self->projection };
  return TRUE;
}

/* As drawn. A picture can slide and grow, but not turn. */
static gboolean
get_viewport (QdFlowMap *self, QdViewport *viewport)
{
  if (!get_wanted_viewport (self, viewport))
    return FALSE;

  viewport->projection.meridian = self->shown.picture->view.projection.meridian;
  if (qd_viewport_is_globe (viewport))
    viewport->projection.centre = self->shown.picture->view.projection.centre;
  return TRUE;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowFigure figure = { self->shown.picture, &get_settings (self)->params.figure };

  if (get_viewport (self, &figure.viewport))
    qd_flow_figure_draw (&figure, cr, area, theme);
}

static GdkTexture *
shade_on_gpu (QdFlowMap *self, const Layer *layer, double phase)
{
  QdShader *shader = qd_gl_layer_begin (&self->gl, GTK_WIDGET (self), layer->picture->view.size);

  if (shader == NULL)
    return NULL;

  qd_flow_shade_gl (shader, layer->picture, layer->stamp, layer->place, phase, self->shaded_for);
  return qd_gl_layer_end (&self->gl);
}

static GdkTexture *
shade_on_cpu (QdFlowMap *self, const Layer *layer, double phase)
{
  cairo_surface_t *image = qd_flow_image_new (layer->picture->view.size, NULL);

  if (image == NULL)
    return NULL;

  qd_flow_shade (layer->picture, phase, self->shaded_for, qd_surface_row (image, 0));
  return qd_texture_new_take (image);
}

static void
append_layer (QdFlowMap *self, GtkSnapshot *snapshot, Layer *layer, const QdViewport *viewport)
{
  const double phase = self->tick_id != 0 ? self->phase : QD_FLOW_STILL;

  if (layer->texture == NULL)
    layer->texture = shade_on_gpu (self, layer, phase);
  if (layer->texture == NULL)
    layer->texture = shade_on_cpu (self, layer, phase);
  qd_snapshot_append_texture (snapshot, self, layer->texture,
                              qd_flow_place_picture (viewport, &layer->picture->view));
}

static void
underlay (GtkSnapshot *snapshot, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowMap *self = data;
  const QdColor slack = QD_RGB (qd_colormap_get (QD_COLORMAP_TIDE)[0] & 0xFFFFFF);
  const double faded = (qd_now_ms () - self->arrived_ms) / self->fade_ms;
  QdViewport viewport;

  if (!get_viewport (self, &viewport))
    return;
  if (theme != self->shaded_for)
    {
      g_clear_object (&self->shown.texture);
      layer_clear (&self->fading);
      self->shaded_for = theme;
    }

  /* Until the picture catches up with a moving view, what it lacks is slack water. */
  qd_snapshot_push_clip (snapshot, viewport.view.frame);
  qd_snapshot_append_color (snapshot, slack, viewport.view.frame);
  if (self->fading.picture != NULL)
    append_layer (self, snapshot, &self->fading, &viewport);
  gtk_snapshot_push_opacity (snapshot, self->fading.picture != NULL ? MIN (faded, 1) : 1);
  append_layer (self, snapshot, &self->shown, &viewport);
  gtk_snapshot_pop (snapshot);
  qd_snapshot_append_texture (snapshot, self, self->marks,
                              qd_flow_place_picture (&viewport, &self->shown.picture->view));
  gtk_snapshot_pop (snapshot);
}

static double
find_ftle (const QdFlowPicture *picture, const QdViewport *viewport, double x, double y)
{
  const QdRect rect = qd_flow_place_picture (viewport, &picture->view);
  const QdSize size = picture->view.size;

  return qd_rect_contains (&rect, x, y)
             ? picture->ftle->values[(gsize) ((y - rect.y) / rect.height * size.height) * size.width
                                     + (gsize) ((x - rect.x) / rect.width * size.width)]
             : NAN;
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  const QdFlowPicture *picture = self->shown.picture;
  g_autofree char *text = NULL;
  const QdFlowScalar *scalar;
  QdViewport viewport;
  QdLonLat place;
  QdFlowNode node;

  if (!get_viewport (self, &viewport) || !qd_viewport_find_place (&viewport, x, y, &place))
    return NULL;

  node = qd_flow_field_probe (picture->slice->field, place);
  if (picture->ftle != NULL)
    node.scalar = find_ftle (picture, &viewport, x, y);
  text = qd_flow_describe_current (picture->slice->series->grid, place, node,
                                   get_settings (self)->params.figure.units);
  if (picture->slice->which.colouring == NULL || isnan (node.east + node.scalar))
    return g_steal_pointer (&text);

  scalar = qd_flow_slice_get_scalar (picture->slice);
  if (scalar == NULL)
    return g_strdup_printf (picture->ftle != NULL ? _ ("%s · FTLE %s per day")
                                                  : _ ("%s · vorticity %s × 10⁻⁵/s"),
                            text, qd_label_number (node.scalar, 2).text);
  return g_strdup_printf ("%s · %s %s %s", text, scalar->name,
                          qd_label_number (node.scalar, 4).text,
                          scalar->units != NULL ? scalar->units : "");
}

/* Centre and meridian are rounded, since they are shown. A meridian that was typed stays. */
static void
request_view (gpointer data)
{
  QdFlowMap *self = data;
  const double density = qd_get_pixel_density (GTK_WIDGET (self));
  QdFlowViewParams view = get_settings (self)->params.view;
  QdLonLat *centre;
  QdViewport viewport;

  if (!get_wanted_viewport (self, &viewport))
    return;

  centre = &viewport.projection.centre;
  *centre = (QdLonLat){ round (remainder (centre->longitude, 360) * 1e6) / 1e6,
                        round (centre->latitude * 1e6) / 1e6 };
  viewport.projection.meridian =
      isnan (view.meridian) ? round (100 * viewport.projection.meridian) / 100 : view.meridian;
  qd_flow_pin_viewport (&viewport, &self->shown.picture->slice->series->grid->ground, &view);
  g_object_set (
      qd_widget_get_model (self), "size",
      &(QdSize){ viewport.view.frame.width * density, viewport.view.frame.height * density },
      "density", density, "extent", qd_extent_is_set (&view.extent) ? &view.extent : NULL, "centre",
      isnan (view.zoom) ? NULL : &view.centre, "zoom", view.zoom, "meridian", view.meridian, NULL);
}

static void
move_to (QdFlowMap *self, QdProjection projection)
{
  self->projection = projection;
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

/* The canvas moves a cylindrical projection itself. */
static gboolean
get_azimuthal_viewport (QdFlowMap *self, QdViewport *viewport)
{
  return qd_projection_is_azimuthal (&self->projection) && get_wanted_viewport (self, viewport);
}

static void
pan (double dx, double dy, gpointer self)
{
  QdViewport viewport;

  if (get_azimuthal_viewport (self, &viewport))
    move_to (self, qd_flow_camera_pan (viewport, dx, dy));
}

static void
zoom (double factor, double x, double y, gpointer self)
{
  QdViewport viewport;

  if (get_azimuthal_viewport (self, &viewport))
    move_to (self, qd_flow_camera_zoom (viewport, factor, x, y, QD_FLOW_MAX_ZOOM));
}

static void
fit (gpointer self)
{
  QdViewport viewport;

  if (!get_azimuthal_viewport (self, &viewport))
    return;

  g_object_set (qd_widget_get_model (self), "meridian", NAN, NULL);
  move_to (self,
           qd_flow_fit_azimuthal (viewport.projection.kind,
                                  QD_FLOW_MAP (self)->shown.picture->slice->series->grid->outline,
                                  get_settings (self)->params.view.size));
}

static QdRect
get_frame (const QdRect *area, gpointer self)
{
  return qd_viewport_get_room (area);
}

static void
click (double x, double y, gpointer self)
{
  QdViewport viewport;

  if (get_viewport (self, &viewport))
    qd_flow_tools_click (self, &viewport, x, y);
}

static const char *
find_handle (double x, double y, gpointer self)
{
  QdViewport viewport;

  return get_viewport (self, &viewport)
             ? qd_flow_tools_grip (self, &viewport, x, y, &QD_FLOW_MAP (self)->grip)
             : NULL;
}

static void
drag_handle (double x, double y, gpointer self)
{
  QdViewport viewport;

  if (get_viewport (self, &viewport))
    qd_flow_tools_drag (self, &viewport, x, y, &QD_FLOW_MAP (self)->grip);
}

static void
use_tool (GtkWidget *widget, const char *name, GVariant *parameter)
{
  QdViewport viewport;

  if (get_viewport (QD_FLOW_MAP (widget), &viewport))
    qd_flow_tools_use_middle (widget, &viewport);
}

/* The phase waits with the animation, so that it goes on without a jump. */
static gboolean
tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  QdFlowMap *self = data;
  const gint64 now_us = gdk_frame_clock_get_frame_time (clock),
               passed_us = MIN (now_us - self->ticked_us, G_USEC_PER_SEC / 8);

  self->ticked_us = now_us;
  if (qd_measure_needs_all_cores () && self->fading.picture == NULL)
    return G_SOURCE_CONTINUE;

  self->phase = fmod (self->phase + passed_us * QD_FLOW_TURNS_PER_SECOND / G_USEC_PER_SEC, 1);
  if (qd_now_ms () - self->arrived_ms >= self->fade_ms)
    layer_clear (&self->fading);
  drop_textures (self);
  return G_SOURCE_CONTINUE;
}

static void
update_animation (QdFlowMap *self)
{
  GtkWidget *canvas = GTK_WIDGET (self->canvas);
  const gboolean should_move = gtk_widget_get_mapped (canvas) && !get_settings (self)->is_still;

  if (should_move == (self->tick_id != 0))
    return;

  if (should_move)
    self->tick_id = gtk_widget_add_tick_callback (canvas, tick, self, NULL);
  else
    {
      gtk_widget_remove_tick_callback (canvas, self->tick_id);
      self->tick_id = 0;
      layer_clear (&self->fading);
    }
  drop_textures (self);
}

static void
on_settings (QdFlowMap *self)
{
  update_animation (self);
  qd_canvas_redraw (self->canvas);
}

/* A picture fades in over as long as it took to come, if it lies where the last one did. */
static void
take_picture (QdFlowMap *self, QdFlowPicture *picture)
{
  const QdFlowPicture *last = self->shown.picture;
  const double waited_ms = qd_now_ms () - self->arrived_ms;
  const guint place = !self->shown.place;
  const gboolean lies_alike =
      last != NULL && qd_extent_equal (&last->view.extent, &picture->view.extent)
      && last->view.projection.meridian == picture->view.projection.meridian
      && last->view.projection.zoom == picture->view.projection.zoom
      && last->view.projection.centre.longitude == picture->view.projection.centre.longitude
      && last->view.projection.centre.latitude == picture->view.projection.centre.latitude;

  layer_clear (&self->fading);
  if (lies_alike && self->tick_id != 0 && waited_ms > MIN_FADE_MS)
    self->fading = self->shown;
  else
    layer_clear (&self->shown);
  self->shown = (Layer){ g_atomic_rc_box_acquire (picture), qd_stamp_new (), place };
  self->arrived_ms = qd_now_ms ();
  self->fade_ms =
      get_settings (self)->is_playing ? MIN (waited_ms, MAX_FADE_MS) : MAX_FADE_MS / 2.0;
}

static void
on_shown (QdFlowMap *self)
{
  const QdScene *scene = qd_model_get_shown (qd_widget_get_model (self));
  const QdFlowShow *show = scene->presentation;
  QdFlowPicture *picture = show->picture;
  const QdProjection *projection = &picture->view.projection;
  const QdMap map = qd_flow_get_map (picture->slice->series->grid, projection->kind);
  const gboolean has_switched = projection->kind != self->projection.kind;
  QdViewport before;
  const gboolean carries = has_switched && !scene->is_new_file && get_viewport (self, &before);

  take_picture (self, picture);
  g_clear_object (&self->marks);
  self->marks = qd_texture_new_take (cairo_surface_reference (show->marks));
  self->projection.meridian = projection->meridian;
  if (has_switched)
    self->projection = *projection;

  if (qd_projection_is_azimuthal (projection))
    qd_canvas_set_map (self->canvas, NULL);
  else if (carries)
    qd_flow_camera_carry (self->canvas, &map, projection->kind, &before);
  else
    qd_canvas_set_map (self->canvas, &map);
  if (has_switched)
    request_view (self);
  qd_canvas_redraw (self->canvas);
}

static void
on_scene (QdFlowMap *self)
{
  if (!qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    return;

  self->projection = self->shown.picture->view.projection;
  qd_canvas_set_camera (self->canvas, QD_CAMERA_FITTED);
  request_view (self);
}

static void
qd_flow_map_finalize (GObject *object)
{
  QdFlowMap *self = QD_FLOW_MAP (object);

  layer_clear (&self->shown);
  layer_clear (&self->fading);
  g_clear_object (&self->marks);
  qd_gl_layer_clear (&self->gl);

  G_OBJECT_CLASS (qd_flow_map_parent_class)->finalize (object);
}

static void
qd_flow_map_class_init (QdFlowMapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_flow_map_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "flow.use-tool", NULL, use_tool);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_Return, 0, "flow.use-tool",
                                       NULL);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_KP_Enter, 0,
                                       "flow.use-tool", NULL);
}

static void
qd_flow_map_init (QdFlowMap *self)
{
  static const QdCanvasDelegate delegate = { draw,
                                             describe_point,
                                             request_view,
                                             .zoom = zoom,
                                             .pan = pan,
                                             .fit = fit,
                                             .get_frame = get_frame,
                                             .find_handle = find_handle,
                                             .drag_handle = drag_handle,
                                             .click = click,
                                             .underlay = underlay };

  self->gl.fragment = "flow.frag";
  self->canvas = qd_canvas_new (_ ("Map of the currents"), &delegate, self);
  gtk_widget_set_name (GTK_WIDGET (self->canvas), "picture");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->canvas));

  g_signal_connect_swapped (self->canvas, "map", G_CALLBACK (update_animation), self);
  g_signal_connect_swapped (self->canvas, "unmap", G_CALLBACK (update_animation), self);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (request_view), NULL);
  qd_model_view_watch (self, "settings", G_CALLBACK (on_settings));
  qd_model_view_watch (self, "shown", G_CALLBACK (on_shown));
  qd_model_view_watch (self, "scene", G_CALLBACK (on_scene));
}
