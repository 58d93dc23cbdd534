#include "qd-section-tool.h"

#include "qd-kriging-cut.h"
#include "qd-model-view.h"

#define MIN_LENGTH 12 /* in pixels */

static gboolean
is_awaited (gpointer widget)
{
  return qd_kriging_awaits_section (qd_model_get_params (qd_widget_get_model (widget)));
}

static QdCanvas *
get_map (GtkGesture *tool)
{
  return QD_CANVAS (gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (tool)));
}

/* To the first decimal place that is finer than a pixel. */
static double
round_to_pixel (const QdView *view, double value)
{
  const double per_unit =
      pow (10, ceil (log10 (view->frame.width / qd_extent_width (&view->extent))));

  return round (value * per_unit) / per_unit;
}

static void
on_drag_end (GtkGesture *tool, double dx, double dy)
{
  QdCanvas *map = get_map (tool);
  const QdView *view = qd_canvas_get_view (map);
  double x, y;

  if (is_awaited (map) && view != NULL && hypot (dx, dy) > MIN_LENGTH
      && gtk_gesture_drag_get_start_point (GTK_GESTURE_DRAG (tool), &x, &y))
    g_object_set (qd_widget_get_model (map), "section",
                  &(QdNumbers){ { round_to_pixel (view, qd_view_from_x (view, x)),
                                  round_to_pixel (view, qd_view_from_y (view, y)),
                                  round_to_pixel (view, qd_view_from_x (view, x + dx)),
                                  round_to_pixel (view, qd_view_from_y (view, y + dy)) },
                                4 },
                  NULL);
  qd_canvas_refresh (map);
}

GtkGesture *
qd_section_tool_attach (QdCanvas *map)
{
  GtkGesture *tool = gtk_gesture_drag_new ();

  g_signal_connect_object (tool, "drag-update", G_CALLBACK (qd_canvas_refresh), map,
                           G_CONNECT_SWAPPED);
  g_signal_connect (tool, "drag-end", G_CALLBACK (on_drag_end), NULL);
  gtk_widget_add_controller (GTK_WIDGET (map), GTK_EVENT_CONTROLLER (tool));
  return tool;
}

void
qd_section_tool_append (GtkGesture *tool, GtkSnapshot *snapshot)
{
  const QdView *view = qd_canvas_get_view (get_map (tool));
  double x, y, dx, dy;
  cairo_t *cr;

  if (view == NULL || !is_awaited (get_map (tool)))
    return;

  cr = qd_snapshot_append_cairo (snapshot, view->frame);
  if (gtk_gesture_drag_get_start_point (GTK_GESTURE_DRAG (tool), &x, &y)
      && gtk_gesture_drag_get_offset (GTK_GESTURE_DRAG (tool), &dx, &dy))
    for (int pass = 0; pass < 2; pass++)
      {
        cairo_set_source_rgb (cr, pass, pass, pass);
        cairo_set_line_width (cr, 4 - 2 * pass);
        cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
        cairo_move_to (cr, x, y);
        cairo_rel_line_to (cr, dx, dy);
        cairo_stroke (cr);
      }
  else
    qd_paint_badge (cr, _ ("Drag across the map to draw the section"),
                    view->frame.x + view->frame.width / 2, view->frame.y + 10, 0.5, 0);
  cairo_destroy (cr);
}

const char *
qd_section_tool_find_handle (double x, double y, gpointer view)
{
  return is_awaited (view) ? "crosshair" : NULL;
}
