/* A canvas takes the gestures and draws the floor, the axes and the colour bar. OpenGL draws the
 * surface on a clear layer above it, through the same parallel projection. */

#include "qd-relief.h"

#include "qd-canvas.h"
#include "qd-gl-layer.h"
#include "qd-kriging-map.h"
#include "qd-kriging-model.h"
#include "qd-relief-gl.h"

#define RADIANS_PER_PIXEL 0.006
#define BOX_HEIGHT 0.2 /* in diagonals of its floor */
#define TICK_SPACING 90

#define MARGIN 16
#define TITLE_ROOM 46
#define BAR_ROOM 108

struct _QdRelief
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  GtkGLArea *area;
  QdReliefGl *gl;
  const QdKrigingFigure *figure;
  gboolean is_loaded;
  double low, high;
};

G_DEFINE_FINAL_TYPE (QdRelief, qd_relief, QD_TYPE_MODEL_VIEW)

/* From the box, whose floor has a diagonal of 1, to pixels. */
typedef struct
{
  QdRect frame;
  double box[3], right[3], up[3], eye[3];
  double scale, lift;
} Projection;

static const QdKrigingSettings *
get_settings (QdRelief *self)
{
  return qd_model_get_params (qd_widget_get_model (self));
}

static QdRect
find_frame (QdRelief *self)
{
  return qd_rect_inset (qd_canvas_get_area (self->canvas), MARGIN, TITLE_ROOM, BAR_ROOM, MARGIN);
}

static Projection
set_up_projection (QdRelief *self)
{
  const QdExtent *extent = &self->figure->surface->grid.extent;
  const double squeeze =
      self->figure->surface->samples->lonlat
          ? MAX (cos ((extent->y_min + extent->y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15)
          : 1;
  const double width = squeeze * qd_extent_width (extent), depth = qd_extent_height (extent);
  const double c = cos (get_settings (self)->turn), s = sin (get_settings (self)->turn),
               level = cos (get_settings (self)->tilt), steep = sin (get_settings (self)->tilt);
  const QdRect frame = find_frame (self);

  return (Projection){
    frame,
    { width / hypot (width, depth), depth / hypot (width, depth), BOX_HEIGHT },
    { c, -s, 0 },
    { s * steep, c * steep, level },
    { -s * level, -c * level, steep },
    get_settings (self)->zoom
        * MIN (frame.width - 70, (frame.height - 30) / (0.9 * steep + BOX_HEIGHT * level)),
    -BOX_HEIGHT * level / 2,
  };
}

/* @x, @y and @z run from 0 to 1 along the sides of the box. */
static QdPoint
project (const Projection *p, double x, double y, double z)
{
  const double point[] = { (x - 0.5) * p->box[0], (y - 0.5) * p->box[1], z * p->box[2] };
  double across = 0, up = p->lift;

  for (int i = 0; i < 3; i++)
    {
      across += p->right[i] * point[i];
      up += p->up[i] * point[i];
    }
  return (QdPoint){ p->frame.x + p->frame.width / 2 + p->scale * across,
                    p->frame.y + p->frame.height / 2 - p->scale * up };
}

/* The light stands over the viewer's left shoulder, however the surface is turned. */
static QdReliefScene
make_scene (QdRelief *self)
{
  const Projection p = set_up_projection (self);
  QdReliefScene scene = { .low = self->low, .high = self->high };

  for (int i = 0; i < 3; i++)
    {
      scene.camera[i][0] = 2 * p.scale * p.right[i] / p.frame.width;
      scene.camera[i][1] = 2 * p.scale * p.up[i] / p.frame.height;
      scene.camera[i][2] = -p.eye[i];
      scene.box[i] = p.box[i];
      scene.eye[i] = p.eye[i];
      scene.light[i] = -0.6 * p.right[i] + 0.64 * p.up[i] + 0.48 * p.eye[i];
    }
  scene.camera[3][1] = 2 * p.scale * p.lift / p.frame.height;
  scene.camera[3][3] = 1;
  return scene;
}

static void
stroke_line (cairo_t *cr, QdPoint from, QdPoint to, QdColor color)
{
  qd_paint_set_color (cr, color);
  cairo_move_to (cr, from.x, from.y);
  cairo_line_to (cr, to.x, to.y);
  cairo_stroke (cr);
}

/* Rules lines from the edge that runs from @start to @end, each like the one from @start to
 * @opposite, and labels their starts. The edge's values run from @low to @high. */
static void
draw_scale (cairo_t *cr,
            const QdTheme *theme,
            QdAxisKind kind,
            double low,
            double high,
            QdPoint start,
            QdPoint end,
            QdPoint opposite)
{
  const QdPoint reach = { opposite.x - start.x, opposite.y - start.y };
  const double length = hypot (reach.x, reach.y), east = -reach.x / length,
               south = -reach.y / length;
  const QdTicks ticks = qd_ticks_choose (kind, low, high, hypot (end.x - start.x, end.y - start.y),
                                         start.x == end.x ? TICK_SPACING / 3 : TICK_SPACING);

  for (int i = 0; i < ticks.count && length > 0; i++)
    {
      const double part = (qd_ticks_get (&ticks, i) - low) / (high - low);
      const QdPoint at = { start.x + part * (end.x - start.x), start.y + part * (end.y - start.y) };

      stroke_line (cr, (QdPoint){ at.x + 4 * east, at.y + 4 * south },
                   (QdPoint){ at.x + reach.x, at.y + reach.y }, qd_color_fade (theme->frame, 0.6));
      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, qd_ticks_label (&ticks, i).text, QD_TEXT_SMALL, at.x + 7 * east,
                     at.y + 7 * south, (1 - east) / 2, (1 - south) / 2);
    }
}

/* The floor is labelled along its two near edges, and heights stand at its leftmost corner. */
static void
draw_box (QdRelief *self, cairo_t *cr, const Projection *p, const QdTheme *theme)
{
  const QdExtent *extent = &self->figure->surface->grid.extent;
  const QdMap map = qd_kriging_map (self->figure->surface->samples, extent);
  const int near_x = p->eye[0] > 0, near_y = p->eye[1] > 0, left_x = p->right[0] < 0,
            left_y = p->right[1] < 0;
  const QdPoint low = project (p, left_x, left_y, 1.0 / 8), top = project (p, left_x, left_y, 1);

  for (int corner = 0; corner < 4; corner++)
    {
      const QdPoint point = project (p, corner == 1 || corner == 2, corner >= 2, 0);

      cairo_line_to (cr, point.x, point.y);
    }
  cairo_close_path (cr);
  qd_paint_set_color (cr, theme->no_data);
  cairo_fill_preserve (cr);
  qd_paint_set_color (cr, theme->frame);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  draw_scale (cr, theme, map.x_kind, extent->x_min, extent->x_max, project (p, 0, near_y, 0),
              project (p, 1, near_y, 0), project (p, 0, !near_y, 0));
  draw_scale (cr, theme, map.y_kind, extent->y_min, extent->y_max, project (p, near_x, 0, 0),
              project (p, near_x, 1, 0), project (p, !near_x, 0, 0));
  stroke_line (cr, project (p, left_x, left_y, 0), top, theme->frame);
  if (get_settings (self)->tilt < 1.3)
    draw_scale (cr, theme, QD_AXIS_NUMBER, self->low + (self->high - self->low) / 8, self->high,
                low, top, (QdPoint){ low.x + 1, low.y });
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdRelief *self = data;
  const QdView view = { find_frame (self) };
  Projection projection;

  if (self->figure == NULL)
    return;

  projection = set_up_projection (self);
  cairo_save (cr);
  qd_paint_clip (cr, &(QdRect){ 0, view.frame.y, view.frame.x + view.frame.width + MARGIN / 2.0,
                                area->height });
  draw_box (self, cr, &projection, theme);
  cairo_restore (cr);

  qd_draw_title (cr, &view, theme, self->figure->title, self->figure->note);
  if (self->figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, &view, theme, &self->figure->bar);
}

static void
redraw (QdRelief *self)
{
  qd_canvas_redraw (self->canvas);
  gtk_gl_area_queue_render (self->area);
}

static void
turn (double dx, double dy, gpointer self)
{
  const QdKrigingSettings *settings = get_settings (self);

  g_object_set (qd_widget_get_model (self), "turn",
                remainder (settings->turn + dx * RADIANS_PER_PIXEL, 2 * G_PI), "tilt",
                settings->tilt + dy * RADIANS_PER_PIXEL, NULL);
}

static void
zoom (double factor, double x, double y, gpointer self)
{
  g_object_set (qd_widget_get_model (self), "zoom", get_settings (self)->zoom * factor, NULL);
}

static void
reset_camera (gpointer self)
{
  qd_model_reset_param (qd_widget_get_model (self), "turn");
  qd_model_reset_param (qd_widget_get_model (self), "tilt");
  qd_model_reset_param (qd_widget_get_model (self), "zoom");
}

/* The box takes in the colour bar's range, so that it holds still while a slider moves. */
static void
show_scene (QdRelief *self)
{
  const QdKrigingFigure *figure = qd_kriging_model_get_figure (qd_widget_get_model (self));

  /* A figure that was made for the map's shader has no colours. */
  self->figure = figure != NULL && figure->image != NULL ? figure : NULL;
  self->is_loaded = FALSE;
  if (self->figure != NULL)
    {
      self->low = figure->bar.low;
      self->high = figure->bar.high;
      for (int i = 0; i < figure->field.size.width * figure->field.size.height; i++)
        {
          self->low = fmin (self->low, figure->field.values[i]);
          self->high = fmax (self->high, figure->field.values[i]);
        }
      if (!(self->high - self->low > 1e-9 * fabs (self->high)))
        qd_plot_pad_range (&self->low, &self->high);
    }
  redraw (self);
}

/* Unlike the area's own, this context may be either OpenGL or OpenGL ES, as GTK's is. */
static GdkGLContext *
create_context (GtkGLArea *area)
{
  g_autoptr (GError) error = NULL;
  GdkGLContext *context = qd_gl_context_new (&error);

  if (context != NULL)
    return context;

  gtk_gl_area_set_error (area, error);
  g_signal_stop_emission_by_name (area, "create-context");
  return NULL;
}

static void
on_realize (QdRelief *self)
{
  g_autoptr (GError) error = NULL;

  gtk_gl_area_make_current (self->area);
  if (gtk_gl_area_get_error (self->area) == NULL && (self->gl = qd_relief_gl_new (&error)) == NULL)
    gtk_gl_area_set_error (self->area, error);
  self->is_loaded = FALSE;
}

static void
on_unrealize (QdRelief *self)
{
  if (self->gl != NULL)
    gtk_gl_area_make_current (self->area);
  g_clear_pointer (&self->gl, qd_relief_gl_free);
}

/* From the main loop, because this widget is hidden in consequence. */
static gboolean
report_error (gpointer data)
{
  QdRelief *self = data;
  g_autofree char *message = NULL;

  if (!gtk_widget_get_mapped (data))
    return G_SOURCE_REMOVE;

  message = g_strdup_printf (_ ("The 3-D surface is not available. %s"),
                             gtk_gl_area_get_error (self->area)->message);
  qd_model_reset_param (qd_widget_get_model (self), "view");
  qd_model_set_error (qd_widget_get_model (self), message);
  return G_SOURCE_REMOVE;
}

static void
on_map (QdRelief *self)
{
  if (gtk_gl_area_get_error (self->area) != NULL)
    g_idle_add_full (G_PRIORITY_DEFAULT, report_error, g_object_ref (self), g_object_unref);
}

static gboolean
on_render (QdRelief *self)
{
  QdReliefScene scene;

  if (self->figure == NULL)
    {
      glClear (GL_COLOR_BUFFER_BIT);
      return TRUE;
    }

  scene = make_scene (self);
  if (!self->is_loaded)
    qd_relief_gl_load (self->gl, self->figure, &scene);
  self->is_loaded = TRUE;
  qd_relief_gl_draw (self->gl, &scene);
  return TRUE;
}

static void
qd_relief_class_init (QdReliefClass *klass)
{
}

static void
qd_relief_init (QdRelief *self)
{
  static const QdCanvasDelegate delegate = { draw, .zoom = zoom, .pan = turn, .fit = reset_camera };
  GtkWidget *overlay = gtk_overlay_new ();

  self->canvas = qd_canvas_new (_ ("The kriged surface in three dimensions"), &delegate, self);
  self->area =
      g_object_new (GTK_TYPE_GL_AREA, "auto-render", FALSE, "can-target", FALSE, "margin-start",
                    MARGIN, "margin-top", TITLE_ROOM, "margin-end", BAR_ROOM, "margin-bottom",
                    MARGIN, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  g_signal_connect (self->area, "create-context", G_CALLBACK (create_context), NULL);
  g_signal_connect_swapped (self->area, "realize", G_CALLBACK (on_realize), self);
  g_signal_connect_swapped (self->area, "unrealize", G_CALLBACK (on_unrealize), self);
  g_signal_connect_swapped (self->area, "map", G_CALLBACK (on_map), self);
  g_signal_connect_swapped (self->area, "render", G_CALLBACK (on_render), self);

  gtk_widget_set_direction (GTK_WIDGET (self->area), GTK_TEXT_DIR_LTR);
  gtk_overlay_set_child (GTK_OVERLAY (overlay), GTK_WIDGET (self->canvas));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), GTK_WIDGET (self->area));
  adw_bin_set_child (ADW_BIN (self), overlay);
  qd_model_view_watch (self, "shown", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "settings", G_CALLBACK (redraw));
}
