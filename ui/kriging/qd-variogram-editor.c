#include "qd-variogram-editor.h"

#include "qd-kriging-model.h"
#include "qd-model-view.h"
#include "qd-variogram-plots.h"

#define HANDLE_RADIUS 5
#define GRAB_RADIUS 13

typedef enum
{
  NUGGET,
  SILL, /* at the practical range and the sill */
  N_HANDLES
} Handle;

typedef struct
{
  QdCanvas *canvas;
  Handle grabbed;
} Editor;

/* NULL unless the scene has samples. */
static const QdVariogramFit *
get_fit (Editor *self)
{
  const QdScene *scene = qd_model_get_shown (qd_widget_get_model (self->canvas));

  return scene != NULL ? ((const QdKrigingResult *) scene->result)->fit : NULL;
}

static QdRect
find_plot (Editor *self)
{
  return qd_rect_inset (qd_canvas_get_area (self->canvas), 6, 8, 0, 6);
}

static QdView
find_view (Editor *self)
{
  const QdRect plot = find_plot (self);
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];

  qd_variogram_lay_out (&plot, get_fit (self), series);
  return series->view;
}

/* A handle that is off the plot stays at its edge. */
static QdPoint
place_handle (Editor *self, Handle handle)
{
  const QdVariogramModel curve = qd_kriging_model_get_curve (qd_widget_get_model (self->canvas));
  const QdView view = find_view (self);
  const QdPoint at =
      handle == NUGGET
          ? (QdPoint){ 0, curve.nugget }
          : (QdPoint){ curve.structures[0].range
                           * qd_shape_get_practical_range (curve.structures[0].shape, curve.kappa),
                       curve.nugget + curve.structures[0].psill };

  return (QdPoint){ qd_view_to_x (&view, MIN (at.x, view.extent.x_max)),
                    qd_view_to_y (&view, MIN (at.y, view.extent.y_max)) };
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  Editor *self = data;
  const QdRect plot = find_plot (self);
  QdVariogramModel curve;

  if (get_fit (self) == NULL)
    return;

  curve = qd_kriging_model_get_curve (qd_widget_get_model (self->canvas));
  qd_variogram_draw (cr, &plot, theme, get_fit (self), &curve);
  for (Handle handle = 0; handle < N_HANDLES; handle++)
    {
      const QdPoint at = place_handle (self, handle);

      cairo_new_path (cr);
      cairo_arc (cr, at.x, at.y, HANDLE_RADIUS, 0, 2 * G_PI);
      qd_paint_set_color (cr, theme->background);
      cairo_fill_preserve (cr);
      qd_paint_set_color (cr, theme->series[1]);
      cairo_set_line_width (cr, 2);
      cairo_stroke (cr);
    }
}

static const char *
find_handle (double x, double y, gpointer data)
{
  Editor *self = data;
  double nearest = GRAB_RADIUS;

  for (Handle handle = 0; handle < N_HANDLES && get_fit (self) != NULL; handle++)
    {
      const QdPoint at = place_handle (self, handle);

      if (hypot (at.x - x, at.y - y) < nearest)
        {
          nearest = hypot (at.x - x, at.y - y);
          self->grabbed = handle;
        }
    }
  return nearest == GRAB_RADIUS ? NULL : self->grabbed == NUGGET ? "ns-resize" : "move";
}

/* Each handle leaves the other where it is. */
static void
drag_handle (double x, double y, gpointer data)
{
  Editor *self = data;
  QdVariogramModel curve;
  QdView view;
  double height, sill, least;

  if (get_fit (self) == NULL)
    return;

  curve = qd_kriging_model_get_curve (qd_widget_get_model (self->canvas));
  view = find_view (self);
  height = CLAMP (qd_view_from_y (&view, y), 0, view.extent.y_max);
  sill = curve.nugget + curve.structures[0].psill;
  least = view.extent.y_max / 200;

  if (self->grabbed == NUGGET)
    curve.nugget = MAX (MIN (height, sill - least), 0);
  else
    {
      curve.structures[0].range =
          CLAMP (qd_view_from_x (&view, x), view.extent.x_max / 100, view.extent.x_max)
          / qd_shape_get_practical_range (curve.structures[0].shape, curve.kappa);
      sill = height;
    }
  curve.structures[0].psill = MAX (sill - curve.nugget, least);
  qd_kriging_model_set_curve (qd_widget_get_model (self->canvas), &curve);
}

void
qd_variogram_editor_attach (QdCanvas *canvas)
{
  static const QdCanvasDelegate delegate = { draw, .find_handle = find_handle,
                                             .drag_handle = drag_handle };
  Editor *self = g_memdup2 (&(Editor){ canvas }, sizeof *self);

  g_object_set_data_full (G_OBJECT (canvas), "editor", self, g_free);
  qd_canvas_set_delegate (canvas, &delegate, self);
}
