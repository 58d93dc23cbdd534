#include "qd-variogram-editor.h"

#include "qd-kriging-settings.h"

#define HEIGHT 196
#define HANDLE_RADIUS 5
#define GRAB_RADIUS 13

typedef enum
{
  NUGGET,
  SHOULDER, /* where the curve all but reaches its sill */
  N_HANDLES
} Handle;

typedef struct
{
  QdModel *model;
  QdCanvas *canvas;
  Handle grabbed;
} Editor;

static QdRect
find_plot (const Editor *editor)
{
  return qd_rect_inset (
      (QdRect){ 0, 0, gtk_widget_get_width (GTK_WIDGET (editor->canvas)), HEIGHT }, 6, 8, 0, 6);
}

static QdView
find_view (const Editor *editor)
{
  const QdRect plot = find_plot (editor);

  return qd_variogram_lay_out (&plot, qd_kriging_get_figure (editor->model)->result);
}

/* A handle that is off the plot waits at its edge. */
static QdPoint
place_handle (const Editor *editor, Handle handle)
{
  const QdVariogramModel curve = qd_kriging_get_curve (editor->model);
  const QdView view = find_view (editor);
  const QdPoint at = handle == NUGGET
                         ? (QdPoint){ 0, curve.nugget }
                         : (QdPoint){ curve.range * qd_variogram_model_get_reach (&curve),
                                      curve.nugget + curve.psill };

  return (QdPoint){ qd_view_to_x (&view, MIN (at.x, view.extent.x_max)),
                    qd_view_to_y (&view, MIN (at.y, view.extent.y_max)) };
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Editor *editor = data;
  const QdKrigingFigure *figure = qd_kriging_get_figure (editor->model);
  const QdRect plot = find_plot (editor);
  QdVariogramModel curve;

  if (figure == NULL)
    return;

  curve = qd_kriging_get_curve (editor->model);
  qd_variogram_draw (cr, &plot, theme, figure->result, &curve);
  for (Handle handle = 0; handle < N_HANDLES; handle++)
    {
      const QdPoint at = place_handle (editor, handle);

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
  Editor *editor = data;
  double nearest = GRAB_RADIUS;

  for (Handle handle = 0; handle < N_HANDLES && qd_kriging_get_figure (editor->model) != NULL;
       handle++)
    {
      const QdPoint at = place_handle (editor, handle);

      if (hypot (at.x - x, at.y - y) < nearest)
        {
          nearest = hypot (at.x - x, at.y - y);
          editor->grabbed = handle;
        }
    }
  return nearest == GRAB_RADIUS ? NULL : editor->grabbed == NUGGET ? "ns-resize" : "move";
}

/* Each handle leaves the other where it is. */
static void
drag_handle (double x, double y, gpointer data)
{
  const Editor *editor = data;
  QdVariogramModel curve;
  QdView view;
  double height, sill, least;

  if (qd_kriging_get_figure (editor->model) == NULL)
    return;

  curve = qd_kriging_get_curve (editor->model);
  view = find_view (editor);
  height = CLAMP (qd_view_from_y (&view, y), 0, view.extent.y_max);
  sill = curve.nugget + curve.psill;
  least = view.extent.y_max / 200;

  if (editor->grabbed == NUGGET)
    curve.nugget = MAX (MIN (height, sill - least), 0);
  else
    {
      curve.range = CLAMP (qd_view_from_x (&view, x), view.extent.x_max / 100, view.extent.x_max)
                    / qd_variogram_model_get_reach (&curve);
      sill = height;
    }
  curve.psill = MAX (sill - curve.nugget, least);
  qd_kriging_set_curve (editor->model, &curve);
}

QdCanvas *
qd_variogram_editor_new (QdModel *model)
{
  static const QdCanvasDelegate delegate = { draw, .find_handle = find_handle,
                                             .drag_handle = drag_handle };
  Editor *editor = g_new (Editor, 1);

  *editor = (Editor){ model,
                      qd_canvas_new (_ ("The variogram and its fitted model"), &delegate, editor) };
  /* The keyboard has the sliders. */
  g_object_set (editor->canvas, "name", "variogram", "height-request", HEIGHT, "focusable", FALSE,
                NULL);
  g_object_set_data_full (G_OBJECT (editor->canvas), "editor", editor, g_free);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (qd_canvas_redraw), editor->canvas,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "scene-changed", G_CALLBACK (qd_canvas_redraw), editor->canvas,
                           G_CONNECT_SWAPPED);
  return editor->canvas;
}
