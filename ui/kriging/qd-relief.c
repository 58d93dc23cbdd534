/* A canvas takes the gestures and draws the box, the axes and the colour bar. OpenGL draws the
 * meshes on a clear layer above it, through the same projection. */

#include "qd-relief.h"

#include "qd-canvas.h"
#include "qd-diagram-view.h"
#include "qd-gl-layer.h"
#include "qd-kriging-model.h"
#include "qd-mesh-gl.h"

#define RADIANS_PER_PIXEL 0.006

struct _QdRelief
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  GtkGLArea *area;
  QdMeshGl *gl;
  const QdDiagram *diagram;
  gboolean is_loaded;
};

G_DEFINE_FINAL_TYPE (QdRelief, qd_relief, QD_TYPE_MODEL_VIEW)

static const QdKrigingSettings *
get_settings (QdRelief *self)
{
  return qd_model_get_params (qd_widget_get_model (self));
}

static QdMeshProjection
project (QdRelief *self)
{
  const QdRect area = qd_canvas_get_area (self->canvas);

  return qd_diagram_project (self->diagram, get_settings (self)->orbit, &area);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdRelief *self = data;
  QdMeshProjection projection;

  if (self->diagram == NULL)
    return;

  projection = project (self);
  qd_diagram_draw_frame (self->diagram, &projection, cr, theme);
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
                remainder (settings->orbit.turn + dx * RADIANS_PER_PIXEL, 2 * G_PI), "tilt",
                settings->orbit.tilt + dy * RADIANS_PER_PIXEL, NULL);
}

static void
zoom (double factor, double x, double y, gpointer self)
{
  g_object_set (qd_widget_get_model (self), "zoom", get_settings (self)->orbit.zoom * factor, NULL);
}

static void
reset_camera (gpointer self)
{
  qd_model_reset_param (qd_widget_get_model (self), "turn");
  qd_model_reset_param (qd_widget_get_model (self), "tilt");
  qd_model_reset_param (qd_widget_get_model (self), "zoom");
}

static void
show_scene (QdRelief *self)
{
  const QdKrigingPicture *picture = qd_model_get_shown (qd_widget_get_model (self))->presentation;

  self->diagram = picture->diagram;
  self->is_loaded = FALSE;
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
  if (gtk_gl_area_get_error (self->area) == NULL && (self->gl = qd_mesh_gl_new (&error)) == NULL)
    gtk_gl_area_set_error (self->area, error);
  self->is_loaded = FALSE;
}

static void
on_unrealize (QdRelief *self)
{
  if (self->gl != NULL)
    gtk_gl_area_make_current (self->area);
  g_clear_pointer (&self->gl, qd_mesh_gl_free);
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

static void
on_unmap (QdRelief *self)
{
  if (self->gl == NULL)
    return;

  gtk_gl_area_make_current (self->area);
  qd_mesh_gl_rest (self->gl);
}

static gboolean
on_render (QdRelief *self)
{
  QdMeshProjection projection;

  if (self->diagram == NULL)
    {
      glClear (GL_COLOR_BUFFER_BIT);
      return TRUE;
    }

  if (!self->is_loaded)
    qd_mesh_gl_load (self->gl, self->diagram);
  self->is_loaded = TRUE;
  projection = project (self);
  qd_mesh_gl_draw (self->gl, &projection);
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
  self->area = g_object_new (GTK_TYPE_GL_AREA, "auto-render", FALSE, "can-target", FALSE,
                             "margin-start", QD_DIAGRAM_MARGIN, "margin-top", QD_DIAGRAM_TITLE_ROOM,
                             "margin-end", QD_DIAGRAM_BAR_ROOM, "margin-bottom", QD_DIAGRAM_MARGIN,
                             "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  g_signal_connect (self->area, "create-context", G_CALLBACK (create_context), NULL);
  g_signal_connect_swapped (self->area, "realize", G_CALLBACK (on_realize), self);
  g_signal_connect_swapped (self->area, "unrealize", G_CALLBACK (on_unrealize), self);
  g_signal_connect_swapped (self->area, "map", G_CALLBACK (on_map), self);
  g_signal_connect_swapped (self->area, "unmap", G_CALLBACK (on_unmap), self);
  g_signal_connect_swapped (self->area, "render", G_CALLBACK (on_render), self);

  gtk_widget_set_direction (GTK_WIDGET (self->area), GTK_TEXT_DIR_LTR);
  gtk_overlay_set_child (GTK_OVERLAY (overlay), GTK_WIDGET (self->canvas));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), GTK_WIDGET (self->area));
  adw_bin_set_child (ADW_BIN (self), overlay);
  qd_model_view_watch (self, "shown", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "settings", G_CALLBACK (redraw));
}
