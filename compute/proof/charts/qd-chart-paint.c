#include "qd-chart-paint.h"

QdColor
qd_chart_get_backend_color (const QdTheme *theme, const QdBenchRow *row)
{
  static const int colors[QD_N_BACKENDS] = {
    [QD_BACKEND_SCALAR] = 5, [QD_BACKEND_OPENCL] = 1, [QD_BACKEND_CUDA] = 2, [QD_BACKEND_HYBRID] = 3
  };

  return theme
      ->series[row->backend == QD_BACKEND_OPENMP && row->threads == 1 ? 4 : colors[row->backend]];
}

QdColor
qd_chart_get_span_color (const QdTheme *theme, QdSpanKind kind)
{
  static const int colors[] = {
    [QD_SPAN_UPLOAD] = 1, [QD_SPAN_KERNEL] = 0, [QD_SPAN_DOWNLOAD] = 2, [QD_SPAN_HOST] = 5
  };

  return theme->series[colors[kind]];
}

void
qd_chart_draw_dot (cairo_t *cr, double x, double y, QdColor color, QdColor inside)
{
  cairo_new_path (cr);
  cairo_arc (cr, x, y, 4, 0, 2 * G_PI);
  qd_paint_set_color (cr, inside);
  cairo_fill_preserve (cr);
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, 1.8);
  cairo_stroke (cr);
}

void
qd_chart_draw_dashes (cairo_t *cr, double x0, double y0, double x1, double y1, QdColor color)
{
  cairo_save (cr);
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, 1.3);
  cairo_set_dash (cr, (double[]){ 5, 4 }, 2, 0);
  cairo_move_to (cr, x0, y0);
  cairo_line_to (cr, x1, y1);
  cairo_stroke (cr);
  cairo_restore (cr);
}

void
qd_chart_draw_key (cairo_t *cr,
                   const QdTheme *theme,
                   double *x,
                   double y,
                   QdColor color,
                   const char *text)
{
  qd_chart_draw_dot (cr, *x + 5, y, color, color);
  qd_paint_set_color (cr, theme->text);
  *x += 34 + qd_paint_text (cr, text, QD_TEXT_BODY, *x + 16, y, 0, 0.5).width;
}

void
qd_chart_draw_span_keys (cairo_t *cr, const QdTheme *theme, double x, double y)
{
  static const char *const labels[] = { N_ ("Upload"), N_ ("Kernel"), N_ ("Download"),
                                        N_ ("Host") };

  for (int i = 0; i < QD_N_SPAN_KINDS; i++)
    {
      const QdSpanKind kind = (QD_SPAN_HOST + i) % QD_N_SPAN_KINDS;

      qd_chart_draw_key (cr, theme, &x, y, qd_chart_get_span_color (theme, kind), _ (labels[kind]));
    }
}

void
qd_chart_draw_frame (cairo_t *cr,
                     const QdView *view,
                     const QdTheme *theme,
                     const char *x_title,
                     const char *y_title)
{
  const QdRect *frame = &view->frame;

  qd_draw_grid (cr, view, theme->grid);
  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, x_title, QD_TEXT_BODY, frame->x + frame->width / 2,
                 frame->y + frame->height + 28, 0.5, 0);
  if (y_title != NULL)
    qd_paint_text_upright (cr, y_title, QD_TEXT_BODY, frame->x - 66, frame->y + frame->height / 2,
                           frame->height);
}
