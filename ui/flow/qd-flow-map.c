/* The model computes the texture for exactly the pixels on show. Each frame only shades it again at
 * another phase, on the GPU if it can, and slides that under the lettering, which is drawn once. */

#include "qd-flow-map.h"

#include "qd-canvas.h"
#include "qd-flow-map-gl.h"
#include "qd-flow-model.h"
#include "qd-gl-layer.h"
#include "qd-measure.h"

#define MIN_FADE_MS 40
#define MAX_FADE_MS 400

/* A click's streamline runs this part of the picture's height, each way, but over no more cells
 * than can be traced within a frame. */
#define STREAMLINE_SPAN 0.6
#define STREAMLINE_CELLS 100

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
  QdProjection globe; /* as asked for; its zoom is 0 while a cylinder is shown */

  QdGlLayer gl;
  Layer shown, fading;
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
  return qd_model_get_params (qd_widget_get_model (self));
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

/* Fails until there is something to show, and room to show it. A globe is drawn turned as its
 * picture is, but at the size that was last asked for. */
static gboolean
get_viewport (QdFlowMap *self, QdViewport *viewport)
{
  const QdRect area = qd_canvas_get_area (self->canvas);
  const QdView *view = qd_canvas_get_view (self->canvas);

  if (self->shown.picture == NULL || area.width < 1 || area.height < 1
      || (self->globe.zoom == 0 && view == NULL))
    return FALSE;

  *viewport = self->globe.zoom > 0
                  ? qd_viewport_lay_out_azimuthal (&self->shown.picture->view.projection, &area)
                  : (QdViewport){ *view, self->globe };
  viewport->projection.zoom = self->globe.zoom;
  return TRUE;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowFigure figure = { self->shown.picture, &get_settings (self)->params.figure,
                          .is_moving = !get_settings (self)->is_still };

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
  static const cairo_user_data_key_t pixels_key;
  const QdSize size = layer->picture->view.size;
  const gsize stride = sizeof (guint32) * size.width;
  guint32 *pixels = qd_memory_new (stride * size.height, NULL, NULL);
  cairo_surface_t *surface;

  if (pixels == NULL)
    return NULL;

  qd_flow_shade (layer->picture, phase, self->shaded_for, pixels);
  surface = cairo_image_surface_create_for_data ((guint8 *) pixels, CAIRO_FORMAT_ARGB32, size.width,
                                                 size.height, stride);
  cairo_surface_set_user_data (surface, &pixels_key, pixels, qd_memory_free);
  return qd_texture_new_take (surface);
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
  gtk_snapshot_pop (snapshot);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  g_autofree char *text = NULL;
  const QdFlowSlice *slice;
  const QdFlowScalar *scalar;
  QdViewport viewport;
  QdLonLat place;
  QdFlowNode node;

  if (!get_viewport (self, &viewport) || !qd_viewport_find_place (&viewport, x, y, &place))
    return NULL;

  slice = self->shown.picture->slice;
  node = qd_flow_field_probe (slice->field, place);
  text = qd_flow_describe_current (&slice->series->grid->ground, place, node,
                                   get_settings (self)->params.figure.units);
  if (slice->which.colouring == NULL || isnan (node.east + node.scalar))
    return g_steal_pointer (&text);

  scalar = qd_flow_series_find_scalar (slice->series, slice->which.colouring);
  if (scalar == NULL)
    return g_strdup_printf (_ ("%s · vorticity %s × 10⁻⁵/s"), text,
                            qd_label_number (node.scalar, 2).text);
  return g_strdup_printf ("%s · %s %s %s", text, scalar->name,
                          qd_label_number (node.scalar, 4).text,
                          scalar->units != NULL ? scalar->units : "");
}

/* The centre is rounded, since a copied command shows it. */
static void
request_view (gpointer data)
{
  QdFlowMap *self = data;
  const double density = qd_get_pixel_density (GTK_WIDGET (self));
  QdFlowViewParams view = get_settings (self)->params.view;
  QdViewport viewport;

  if (!get_viewport (self, &viewport))
    return;

  viewport.projection.centre =
      (QdLonLat){ round (remainder (self->globe.centre.longitude, 360) * 1e6) / 1e6,
                  round (self->globe.centre.latitude * 1e6) / 1e6 };
  qd_flow_pin_viewport (&viewport, &self->shown.picture->slice->series->grid->ground, &view);
  g_object_set (
      qd_widget_get_model (self), "size",
      &(QdSize){ viewport.view.frame.width * density, viewport.view.frame.height * density },
      "extent", self->globe.zoom > 0 ? &self->shown.picture->view.extent : &view.extent, "centre",
      self->globe.zoom > 0 ? &view.centre : NULL, "zoom", view.zoom, "meridian", view.meridian,
      NULL);
}

static void
turn_globe (double dx, double dy, gpointer data)
{
  QdFlowMap *self = data;
  QdLonLat *centre = &self->globe.centre;
  QdViewport viewport;
  double degrees;

  if (self->globe.zoom == 0 || !get_viewport (self, &viewport))
    return;

  viewport.projection = self->globe;
  if (self->globe.kind == QD_PROJECTION_POLAR)
    {
      qd_viewport_find_place (&viewport, viewport.view.frame.x + viewport.view.frame.width / 2 - dx,
                              viewport.view.frame.y + viewport.view.frame.height / 2 - dy, centre);
      dx = dy = 0;
    }
  degrees = 2 / qd_viewport_get_disc (&viewport).width / QD_RADIANS_PER_DEGREE;
  centre->longitude -=
      dx * degrees
      / MAX (cos (centre->latitude * QD_RADIANS_PER_DEGREE), MIN (0.7 / self->globe.zoom, 1));
  centre->latitude = CLAMP (centre->latitude + dy * degrees, -90, 90);

  request_view (self);
}

/* Keeps the place under the pointer where it is, as nearly as a few corrections can. */
static void
zoom_globe (double factor, double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  QdLonLat held, now;
  QdViewport viewport;
  gboolean holds;

  if (self->globe.zoom == 0 || !get_viewport (self, &viewport))
    return;

  viewport.projection = self->globe;
  holds = qd_viewport_find_place (&viewport, x, y, &held) && fabs (held.latitude) < 80;
  viewport.projection.zoom = CLAMP (viewport.projection.zoom * factor, 0.5, QD_FLOW_MAX_ZOOM);
  for (int i = 0; holds && i < 4 && qd_viewport_find_place (&viewport, x, y, &now); i++)
    {
      viewport.projection.centre.longitude += remainder (held.longitude - now.longitude, 360);
      viewport.projection.centre.latitude =
          CLAMP (viewport.projection.centre.latitude + held.latitude - now.latitude, -90, 90);
    }

  /* Towards the limb the corrections overshoot, and the globe then just grows. */
  if (!holds
      || (self->globe.kind == QD_PROJECTION_GLOBE
          && qd_projection_project (&self->globe, viewport.projection.centre).z < 0.95))
    viewport.projection.centre = self->globe.centre;
  self->globe = viewport.projection;
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

static void
fit_globe (gpointer data)
{
  QdFlowMap *self = data;

  if (self->globe.zoom == 0)
    return;

  self->globe =
      qd_flow_fit_azimuthal (self->globe.kind, self->shown.picture->slice->series->grid->outline,
                             self->shown.picture->view.size);
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

/* A click where there is no current takes the probe away. */
static void
click (double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  QdViewport viewport;
  QdLonLat place;
  double radians, cell;

  if (!get_viewport (self, &viewport) || !qd_viewport_find_place (&viewport, x, y, &place)
      || isnan (qd_flow_field_probe (self->shown.picture->slice->field, place).east))
    {
      qd_flow_model_set_probe (qd_widget_get_model (self), NULL);
      return;
    }

  radians = viewport.view.frame.height / qd_viewport_get_scale (&viewport) * QD_RADIANS_PER_DEGREE;
  cell = self->shown.picture->slice->series->grid->spacing * QD_RADIANS_PER_DEGREE;
  g_object_set (qd_widget_get_model (self), "streamline",
                MIN (STREAMLINE_SPAN * radians, STREAMLINE_CELLS * cell) * QD_EARTH_RADIUS_KM,
                NULL);
  qd_flow_model_set_probe (qd_widget_get_model (self), &place);
}

static void
probe_centre (GtkWidget *widget, const char *name, GVariant *parameter)
{
  QdViewport viewport;

  if (get_viewport (QD_FLOW_MAP (widget), &viewport))
    click (viewport.view.frame.x + viewport.view.frame.width / 2,
           viewport.view.frame.y + viewport.view.frame.height / 2, widget);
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
  QdFlowPicture *picture = qd_model_get_shown (qd_widget_get_model (self))->presentation;
  const gboolean is_globe = qd_projection_is_azimuthal (&picture->view.projection),
                 has_switched = picture->view.projection.kind != self->globe.kind;
  const QdMap map = qd_flow_get_map (picture->slice->series->grid, picture->view.projection.kind);

  take_picture (self, picture);
  if (has_switched)
    self->globe = picture->view.projection;
  qd_canvas_set_map (self->canvas, is_globe ? NULL : &map);
  if (has_switched)
    request_view (self);
  qd_canvas_redraw (self->canvas);
}

static void
on_scene (QdFlowMap *self)
{
  if (!qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    return;

  self->globe = self->shown.picture->view.projection;
  qd_canvas_set_camera (self->canvas, QD_CAMERA_FITTED);
  request_view (self);
}

static void
qd_flow_map_finalize (GObject *object)
{
  QdFlowMap *self = QD_FLOW_MAP (object);

  layer_clear (&self->shown);
  layer_clear (&self->fading);
  qd_gl_layer_clear (&self->gl);

  G_OBJECT_CLASS (qd_flow_map_parent_class)->finalize (object);
}

static void
qd_flow_map_class_init (QdFlowMapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_flow_map_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "flow.probe", NULL, probe_centre);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_Return, 0, "flow.probe",
                                       NULL);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_KP_Enter, 0, "flow.probe",
                                       NULL);
}

static void
qd_flow_map_init (QdFlowMap *self)
{
  static const QdCanvasDelegate delegate = { draw,
                                             describe_point,
                                             request_view,
                                             .zoom = zoom_globe,
                                             .pan = turn_globe,
                                             .fit = fit_globe,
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
