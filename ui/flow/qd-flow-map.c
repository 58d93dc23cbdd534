/* The model computes the texture for exactly the pixels on show. Each frame only shades it again at
 * another phase, and slides that under the lettering, which is drawn once. */

#include "qd-flow-map.h"

#include "qd-canvas.h"
#include "qd-flow-figure.h"
#include "qd-flow-gaps.h"
#include "qd-flow-shade.h"

/* Drafts get coarser while a picture takes longer than this, and finer when that would take less
 * than two thirds of it. Fading hides a wait while playing, but nothing does under the hand. */
#define PLAYING_MS 150
#define TURNING_MS 60
#define MAX_DRAFT 4

/* What the fast method, which drafts use, is taken to save. */
#define FAST_GAIN 2.5

#define SETTLE_MS 250
#define MIN_FADE_MS 40
#define MAX_FADE_MS 400

/* A click's streamline runs this part of the picture's height, each way, but over no more cells
 * than can be traced within a frame. */
#define STREAMLINE_SPAN 0.6
#define STREAMLINE_CELLS 100

typedef struct
{
  QdFlowResult *result;
  GdkTexture *texture; /* NULL when it must be shaded again */
} Layer;

struct _QdFlowMap
{
  AdwBin parent_instance;

  QdModel *model;
  QdCanvas *canvas;
  QdFlowGlobe globe; /* as asked for; its zoom is 0 while a map is shown */

  Layer shown, fading;
  const QdTheme *shaded_for;
  double arrived_ms, fade_ms;

  double phase;
  gint64 ticked_us;
  guint tick_id;

  gboolean is_playing;
  guint turning_id; /* runs out when the globe has come to rest */
};

G_DEFINE_FINAL_TYPE (QdFlowMap, qd_flow_map, ADW_TYPE_BIN)

static const QdFlowParams *
get_params (QdFlowMap *self)
{
  return qd_model_get_params (self->model);
}

static void
layer_clear (Layer *layer)
{
  g_clear_pointer (&layer->result, qd_flow_result_unref);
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
get_stage (QdFlowMap *self, QdFlowStage *stage)
{
  const QdRect area = qd_canvas_get_area (self->canvas);
  const QdView *view = qd_canvas_get_view (self->canvas);

  if (self->shown.result == NULL || area.width < 1 || area.height < 1
      || (self->globe.zoom == 0 && view == NULL))
    return FALSE;

  *stage = self->globe.zoom > 0 ? qd_flow_stage_lay_out_globe (
               &(QdFlowGlobe){ self->shown.result->view.globe.centre, self->globe.zoom }, &area)
                                : (QdFlowStage){ *view };
  return TRUE;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowFigure figure = { self->shown.result, .units = get_params (self)->units };
  g_autoptr (GArray) marks = NULL;

  if (!get_stage (self, &figure.stage))
    return;

  figure.marks = marks = qd_flow_marks_new (figure.result->slice->field, get_params (self));
  qd_flow_draw_figure (cr, area, theme, &figure);
}

static graphene_rect_t
to_graphene (QdRect rect)
{
  return GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height);
}

static void
append_layer (QdFlowMap *self, GtkSnapshot *snapshot, Layer *layer, const QdFlowStage *stage)
{
  const QdFlowView *view = &layer->result->view;
  const graphene_rect_t bounds = to_graphene (qd_flow_stage_place_picture (stage, view));
  const gsize size = sizeof (guint32) * view->size.width * view->size.height;
  guint32 *pixels = layer->texture == NULL ? qd_memory_new (size, NULL, NULL) : NULL;

  if (pixels != NULL)
    {
      g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (pixels, size, qd_memory_free, pixels);
      const double phase = self->tick_id != 0 ? self->phase : QD_FLOW_STILL;

      qd_flow_shade (view, layer->result->picture, phase, self->shaded_for, pixels);
      qd_flow_shade_gaps (view, layer->result->picture, layer->result->gaps, phase,
                          self->shaded_for, pixels);
      layer->texture =
          gdk_memory_texture_new (view->size.width, view->size.height, GDK_MEMORY_DEFAULT, bytes,
                                  sizeof (guint32) * view->size.width);
    }

  /* Far beyond this, renderers run out of precision. */
  if (layer->texture != NULL && MAX (bounds.size.width, bounds.size.height) < 30000)
    gtk_snapshot_append_texture (snapshot, layer->texture, &bounds);
}

static void
underlay (GtkSnapshot *snapshot, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowMap *self = data;
  const QdColor slack = QD_RGB (qd_colormap_get (QD_COLORMAP_TIDE)[0] & 0xFFFFFF);
  graphene_rect_t frame;
  QdFlowStage stage;

  if (!get_stage (self, &stage))
    return;
  if (theme != self->shaded_for)
    {
      g_clear_object (&self->shown.texture);
      layer_clear (&self->fading);
      self->shaded_for = theme;
    }

  /* Until the picture catches up with a moving view, what it lacks is slack water. */
  frame = to_graphene (stage.view.frame);
  gtk_snapshot_push_clip (snapshot, &frame);
  gtk_snapshot_append_color (snapshot, &(GdkRGBA){ slack.red, slack.green, slack.blue, 1 }, &frame);
  if (self->fading.result != NULL)
    append_layer (self, snapshot, &self->fading, &stage);
  gtk_snapshot_push_opacity (
      snapshot,
      self->fading.result != NULL ? MIN ((qd_now_ms () - self->arrived_ms) / self->fade_ms, 1) : 1);
  append_layer (self, snapshot, &self->shown, &stage);
  gtk_snapshot_pop (snapshot);
  gtk_snapshot_pop (snapshot);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  g_autofree char *current = NULL;
  const QdFlowSlice *slice;
  const QdFlowTint *tint;
  QdFlowStage stage;
  QdFlowProbe probe;

  if (!get_stage (self, &stage) || !qd_flow_stage_find_place (&stage, x, y, &probe.place))
    return NULL;

  slice = self->shown.result->slice;
  probe.current = qd_flow_field_probe (slice->field, probe.place);
  current = qd_flow_probe_describe (&probe, get_params (self)->units);
  if (slice->colouring == NULL || isnan (probe.current.east + probe.current.tint))
    return g_steal_pointer (&current);

  tint = qd_flow_series_find_tint (slice->series, slice->colouring);
  if (tint == NULL)
    return g_strdup_printf (_ ("%s · vorticity %s × 10⁻⁵/s"), current,
                            qd_label_number (probe.current.tint, 2).text);
  return g_strdup_printf ("%s · %s %s %s", current, tint->name,
                          qd_label_number (probe.current.tint, 4).text,
                          tint->units != NULL ? tint->units : "");
}

static void
set_place (QdFlowMap *self, const char *name, QdFlowLonLat place)
{
  char longitude[G_ASCII_DTOSTR_BUF_SIZE], latitude[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text = g_strconcat (
      g_ascii_formatd (longitude, sizeof longitude, "%.6f", remainder (place.longitude, 360)), ",",
      g_ascii_formatd (latitude, sizeof latitude, "%.6f", place.latitude), NULL);

  qd_model_set_param (self->model, name, text, NULL);
}

static void
request_view (gpointer data)
{
  QdFlowMap *self = data;
  const double density = qd_get_pixel_density (GTK_WIDGET (self));
  QdFlowStage stage;

  if (!get_stage (self, &stage))
    return;

  qd_model_set_region (
      self->model, self->globe.zoom > 0 ? &self->shown.result->view.extent : &stage.view.extent,
      &(QdSize){ stage.view.frame.width * density, stage.view.frame.height * density });
  if (self->globe.zoom > 0)
    {
      set_place (self, "centre", self->globe.centre);
      qd_model_set_number (self->model, "zoom", self->globe.zoom);
    }
}

/* Judges by the last picture, whose draft is the one in use. */
static void
choose_draft (QdFlowMap *self)
{
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdFlowParams *used = scene != NULL ? scene->params : NULL;
  int draft = 1;

  if (used != NULL && (self->is_playing || self->turning_id != 0))
    {
      const double budget_ms = self->turning_id != 0 ? TURNING_MS : PLAYING_MS;
      const double finer = pow (used->draft / MAX (used->draft - 1.0, 1), 2)
                           * (used->draft == 2 && used->method == QD_FLOW_EXACT ? FAST_GAIN : 1);

      draft = used->draft + (scene->timing.total_ms > budget_ms)
              - (scene->timing.total_ms * finer < budget_ms * 2 / 3);
    }
  qd_model_set_number (self->model, "draft", CLAMP (draft, 1, MAX_DRAFT));
}

void
qd_flow_map_set_playing (QdFlowMap *self, gboolean is_playing)
{
  self->is_playing = is_playing;
  choose_draft (self);
}

static gboolean
come_to_rest (gpointer data)
{
  QdFlowMap *self = data;

  self->turning_id = 0;
  choose_draft (self);
  return G_SOURCE_REMOVE;
}

/* A picture cannot be slid round a globe as it can over a map, so turning asks for drafts. */
static void
turn_globe (double dx, double dy, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowLonLat *centre = &self->globe.centre;
  QdFlowStage stage;
  double degrees;

  if (self->globe.zoom == 0 || !get_stage (self, &stage))
    return;

  degrees = 2 / qd_flow_stage_get_disc (&stage).width / QD_RADIANS_PER_DEGREE;
  centre->longitude -=
      dx * degrees
      / MAX (cos (centre->latitude * QD_RADIANS_PER_DEGREE), MIN (0.7 / self->globe.zoom, 1));
  centre->latitude = CLAMP (centre->latitude + dy * degrees, -90, 90);

  g_clear_handle_id (&self->turning_id, g_source_remove);
  self->turning_id = g_timeout_add (SETTLE_MS, come_to_rest, self);
  choose_draft (self);
  request_view (self);
}

/* Keeps the place under the pointer where it is, as nearly as a few corrections can. */
static void
zoom_globe (double factor, double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowLonLat held, now;
  QdFlowStage stage;
  gboolean holds;

  if (self->globe.zoom == 0 || !get_stage (self, &stage))
    return;

  stage.globe = self->globe;
  holds = qd_flow_stage_find_place (&stage, x, y, &held) && fabs (held.latitude) < 80;
  stage.globe.zoom = CLAMP (stage.globe.zoom * factor, 0.5, QD_FLOW_MAX_ZOOM);
  for (int i = 0; holds && i < 4 && qd_flow_stage_find_place (&stage, x, y, &now); i++)
    {
      stage.globe.centre.longitude += remainder (held.longitude - now.longitude, 360);
      stage.globe.centre.latitude =
          CLAMP (stage.globe.centre.latitude + held.latitude - now.latitude, -90, 90);
    }

  /* Towards the limb the corrections overshoot, and the globe then just grows. */
  if (!holds || qd_flow_globe_project (&self->globe, stage.globe.centre).z < 0.95)
    stage.globe.centre = self->globe.centre;
  self->globe = stage.globe;
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

static void
fit_globe (gpointer data)
{
  QdFlowMap *self = data;

  if (self->globe.zoom == 0)
    return;

  self->globe = qd_flow_globe_fit (self->shown.result->slice->series->grid->outline);
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

/* A click where there is no current takes the probe away. */
static void
click (double x, double y, gpointer data)
{
  QdFlowMap *self = data;
  QdFlowStage stage;
  QdFlowLonLat place;
  double radians, cell;

  if (!get_stage (self, &stage) || !qd_flow_stage_find_place (&stage, x, y, &place)
      || isnan (qd_flow_field_probe (self->shown.result->slice->field, place).east))
    {
      qd_model_set_param (self->model, "probe", NULL, NULL);
      return;
    }

  radians = self->globe.zoom > 0 ? 2 / self->globe.zoom
                                 : qd_extent_height (&stage.view.extent) * QD_RADIANS_PER_DEGREE;
  cell = qd_flow_grid_get_spacing (self->shown.result->slice->series->grid) * QD_RADIANS_PER_DEGREE;
  qd_model_set_number (self->model, "streamline",
                       MIN (STREAMLINE_SPAN * radians, STREAMLINE_CELLS * cell)
                           * QD_FLOW_EARTH_RADIUS_KM);
  set_place (self, "probe", place);
}

void
qd_flow_map_keep_globe (QdFlowMap *self)
{
  self->globe = self->shown.result->view.globe;
  request_view (self);
  qd_canvas_redraw (self->canvas);
}

static void
probe_centre (GtkWidget *widget, const char *name, GVariant *parameter)
{
  QdFlowStage stage;

  if (get_stage (QD_FLOW_MAP (widget), &stage))
    click (stage.view.frame.x + stage.view.frame.width / 2,
           stage.view.frame.y + stage.view.frame.height / 2, widget);
}

/* The phase waits with the animation, so that it goes on without a jump. */
static gboolean
tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  QdFlowMap *self = data;
  const gint64 now_us = gdk_frame_clock_get_frame_time (clock),
               passed_us = MIN (now_us - self->ticked_us, G_USEC_PER_SEC / 8);

  self->ticked_us = now_us;
  if (qd_measure_needs_all_cores () && self->fading.result == NULL)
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
  const gboolean should_move = !get_params (self)->is_still && gtk_widget_get_mapped (canvas);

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
on_params_changed (QdFlowMap *self)
{
  update_animation (self);
  qd_canvas_redraw (self->canvas);
}

/* A picture fades in over as long as it took to come, if it lies where the last one did. */
static void
take_result (QdFlowMap *self, QdFlowResult *result)
{
  const QdFlowResult *last = self->shown.result;
  const double waited_ms = qd_now_ms () - self->arrived_ms;
  const gboolean lies_alike =
      last != NULL && qd_extent_equal (&last->view.extent, &result->view.extent)
      && last->view.globe.zoom == result->view.globe.zoom
      && last->view.globe.centre.longitude == result->view.globe.centre.longitude
      && last->view.globe.centre.latitude == result->view.globe.centre.latitude;

  layer_clear (&self->fading);
  if (lies_alike && self->tick_id != 0 && waited_ms > MIN_FADE_MS)
    self->fading = self->shown;
  else
    layer_clear (&self->shown);
  self->shown = (Layer){ g_atomic_rc_box_acquire (result) };
  self->arrived_ms = qd_now_ms ();
  self->fade_ms = self->is_playing ? MIN (waited_ms, MAX_FADE_MS) : MAX_FADE_MS / 2.0;
}

static void
on_scene_changed (QdFlowMap *self, gboolean is_new_file)
{
  QdFlowResult *result = qd_model_get_scene (self->model)->result;
  const gboolean is_globe = qd_flow_view_is_globe (&result->view),
                 has_switched = is_globe != (self->globe.zoom > 0);
  const QdMap map = qd_flow_get_map (result->slice->series->grid);

  take_result (self, result);
  if (is_new_file || has_switched)
    self->globe = result->view.globe;

  /* The next globe then starts from what the map shows. */
  if (has_switched && !is_globe)
    {
      qd_model_set_param (self->model, "centre", NULL, NULL);
      qd_model_set_param (self->model, "zoom", NULL, NULL);
    }

  qd_canvas_set_map (self->canvas, is_globe ? NULL : &map);
  if (is_new_file)
    qd_canvas_fit (self->canvas);
  else if (has_switched)
    request_view (self);
  choose_draft (self);
  qd_canvas_redraw (self->canvas);
}

QdFlowMap *
qd_flow_map_new (QdModel *model)
{
  QdFlowMap *self = g_object_new (QD_TYPE_FLOW_MAP, "vexpand", TRUE, NULL);

  self->model = g_object_ref (model);
  qd_model_set_param (model, "live", "true", NULL);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (on_params_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "scene-changed", G_CALLBACK (on_scene_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
qd_flow_map_finalize (GObject *object)
{
  QdFlowMap *self = QD_FLOW_MAP (object);

  g_clear_handle_id (&self->turning_id, g_source_remove);
  layer_clear (&self->shown);
  layer_clear (&self->fading);
  g_object_unref (self->model);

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

  self->canvas = qd_canvas_new (_ ("Map of the currents"), &delegate, self);
  gtk_widget_set_name (GTK_WIDGET (self->canvas), "picture");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->canvas));

  g_signal_connect_swapped (self->canvas, "map", G_CALLBACK (update_animation), self);
  g_signal_connect_swapped (self->canvas, "unmap", G_CALLBACK (update_animation), self);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (request_view), NULL);
}
