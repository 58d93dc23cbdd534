#include "qd-plot.h"

#define LINE_WIDTH 1.6
#define DOT_RADIUS 3
#define FAR_PIXELS 1e5 /* cairo's coordinates overflow not far beyond */

/* The points that fell into one pixel column. */
typedef struct
{
  gsize count;
  QdPoint first, last;
  double top, bottom;
} Column;

typedef struct
{
  cairo_t *cr;
  gboolean steps;
  gboolean is_down;
  double y;
} Pen;

static void
flush_column (Pen *pen, Column *column)
{
  if (column->count == 0)
    return;

  if (!pen->is_down)
    cairo_move_to (pen->cr, column->first.x, column->first.y);
  else if (pen->steps)
    cairo_line_to (pen->cr, column->first.x, pen->y);
  /* With round caps, this also makes a lone point a dot. */
  cairo_line_to (pen->cr, column->first.x, column->first.y);

  if (column->top < MIN (column->first.y, column->last.y))
    cairo_line_to (pen->cr, column->first.x, column->top);
  if (column->bottom > MAX (column->first.y, column->last.y))
    cairo_line_to (pen->cr, column->last.x, column->bottom);
  if (column->count > 1)
    cairo_line_to (pen->cr, column->last.x, column->last.y);

  pen->is_down = TRUE;
  pen->y = column->last.y;
  column->count = 0;
}

static QdPoint
to_pixels (const QdView *view, QdPoint point)
{
  const double x = qd_view_to_x (view, point.x), y = qd_view_to_y (view, point.y);

  return (QdPoint){ CLAMP (x, -FAR_PIXELS, FAR_PIXELS), CLAMP (y, -FAR_PIXELS, FAR_PIXELS) };
}

static void
trace_line (cairo_t *cr, const QdView *view, const QdPoint *points, gsize n_points, gboolean steps)
{
  Pen pen = { cr, steps };
  Column column = { 0 };

  for (gsize i = 0; i < n_points; i++)
    {
      const QdPoint point = to_pixels (view, points[i]);
      const gboolean is_gap = !isfinite (points[i].y);

      if (is_gap || floor (point.x) != floor (column.first.x))
        flush_column (&pen, &column);
      if (is_gap)
        pen.is_down = FALSE;
      else if (column.count == 0)
        column = (Column){ 1, point, point, point.y, point.y };
      else
        column = (Column){ column.count + 1, column.first, point, MIN (column.top, point.y),
                           MAX (column.bottom, point.y) };
    }
  flush_column (&pen, &column);
}

void
qd_plot_series (cairo_t *cr,
                const QdView *view,
                const QdPoint *points,
                gsize n_points,
                QdPlotStyle style,
                QdColor color)
{
  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_paint_set_color (cr, color);

  if (style == QD_PLOT_DOTS)
    {
      for (gsize i = 0; i < n_points; i++)
        if (isfinite (points[i].y))
          {
            const QdPoint point = to_pixels (view, points[i]);

            cairo_arc (cr, point.x, point.y, DOT_RADIUS, 0, 2 * G_PI);
            cairo_fill (cr);
          }
    }
  else
    {
      trace_line (cr, view, points, n_points, style == QD_PLOT_STEPS);
      cairo_set_line_width (cr, LINE_WIDTH);
      cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
      cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
      cairo_stroke (cr);
    }
  cairo_restore (cr);
}

void
qd_plot_level (cairo_t *cr, const QdView *view, double y, QdColor color)
{
  const double row = floor (qd_view_to_y (view, y)) + 0.5;

  if (!qd_rect_contains (&view->frame, view->frame.x, row))
    return;

  cairo_save (cr);
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, 1);
  cairo_set_dash (cr, (double[]){ 5, 4 }, 2, 0);
  cairo_move_to (cr, view->frame.x, row);
  cairo_rel_line_to (cr, view->frame.width, 0);
  cairo_stroke (cr);
  cairo_restore (cr);
}

void
qd_plot_pad_range (double *low, double *high)
{
  double margin;

  if (!(*low <= *high) || !isfinite (*high - *low))
    *low = *high = 0;

  margin =
      *high - *low > 1e-12 * fabs (*high) ? 0.08 * (*high - *low) : MAX (0.05 * fabs (*high), 1);
  *low -= margin;
  *high += margin;
}
