#include "qd-histogram.h"

#include "qd-label-digits.h"
#include "qd-sort.h"

/* A bin has its upper edge, as a limit is exceeded only above it. */
static int
find_bin (const QdHistogram *histogram, double value)
{
  const double bin = ceil ((value - histogram->first) / histogram->width - 1e-9) - 1;

  return bin > 0 ? MIN (bin, histogram->n_bins - 1) : 0;
}

QdHistogram
qd_histogram_count (double *values, gsize n)
{
  QdHistogram self = { .lowest = qd_quantile (values, n, 0),
                       .highest = qd_quantile (values, n, 1) };
  double low = qd_quantile (values, n, 0.02), high = qd_quantile (values, n, 0.98);
  const double reach = high > low ? high - low : INFINITY;

  low = MAX (self.lowest, low - reach);
  high = MIN (self.highest, high + reach);
  if (!(high - low > 1e-12 * fabs (high)))
    qd_plot_pad_range (&low, &high);

  self.width = qd_ticks_choose (QD_AXIS_NUMBER, low, high,
                                CLAMP (2 * sqrt (n), 10, QD_HISTOGRAM_MAX_BINS - 2), 1)
                   .step;
  self.first = floor (low / self.width) * self.width;
  self.n_bins = CLAMP (ceil ((high - self.first) / self.width), 1, QD_HISTOGRAM_MAX_BINS);
  for (gsize i = 0; i < n; i++)
    self.counts[find_bin (&self, values[i])]++;
  return self;
}

static QdView
lay_out (const QdHistogram *histogram, const QdRect *area)
{
  guint most = 1;

  for (int i = 0; i < histogram->n_bins; i++)
    most = MAX (most, histogram->counts[i]);
  return (QdView){ qd_rect_inset (*area, most < 1000 ? 40 : 58, 22, 20, 44),
                   { histogram->first, 0, histogram->first + histogram->n_bins * histogram->width,
                     1.08 * most },
                   QD_AXIS_NUMBER,
                   QD_AXIS_WHOLE };
}

/* Those parts of them that lie right of the pixel @from. A bin with any value can be seen. */
static void
draw_bars (cairo_t *cr,
           const QdView *view,
           const QdHistogram *histogram,
           double from,
           QdColor color)
{
  const QdRect *frame = &view->frame;

  for (int i = 0; i < histogram->n_bins; i++)
    {
      const double left = MAX (round (frame->x + i * frame->width / histogram->n_bins) + (i > 0),
                               from),
                   right = round (frame->x + (i + 1) * frame->width / histogram->n_bins);
      const double height =
          MAX (round (frame->height * histogram->counts[i] / view->extent.y_max), 2);

      if (histogram->counts[i] > 0 && right > left)
        qd_paint_fill (
            cr, &(QdRect){ left, frame->y + frame->height - height, right - left, height }, color);
    }
}

QdView
qd_histogram_draw (cairo_t *cr,
                   const QdRect *area,
                   const QdTheme *theme,
                   const QdHistogram *histogram,
                   const char *label,
                   double limit)
{
  const QdView view = lay_out (histogram, area);
  const QdRect *frame = &view.frame;
  const double slack = 1e-6 * histogram->width;
  const int digits = qd_count_digits (histogram->first, qd_extent_width (&view.extent), 4);
  g_autofree char *highest =
      g_strdup_printf (_ ("max %s"), qd_label_number (histogram->highest, digits).text);
  g_autofree char *lowest =
      g_strdup_printf (_ ("min %s"), qd_label_number (histogram->lowest, digits).text);

  qd_draw_grid (cr, &view, theme->grid);
  draw_bars (cr, &view, histogram, frame->x, theme->series[0]);
  if (!isnan (limit))
    draw_bars (cr, &view, histogram, round (qd_view_to_x (&view, limit)), theme->series[1]);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);

  qd_paint_set_color (cr, theme->dim_text);
  if (histogram->highest > view.extent.x_max + slack)
    qd_paint_text (cr, highest, QD_TEXT_SMALL, frame->x + frame->width - 5, frame->y + 3, 1, 0);
  if (histogram->lowest < view.extent.x_min - slack)
    qd_paint_text (cr, lowest, QD_TEXT_SMALL, frame->x + 5, frame->y + 3, 0, 0);
  qd_paint_set_color (cr, theme->text);
  qd_paint_text_within (cr, label, QD_TEXT_BODY, frame->x + frame->width / 2,
                        area->y + area->height, 0.5, 1, frame->width);
  return view;
}

void
qd_histogram_mark (cairo_t *cr,
                   const QdView *view,
                   QdColor color,
                   double value,
                   const char *text,
                   double x_align)
{
  const QdRect *frame = &view->frame;
  const double right = frame->x + frame->width,
               width = qd_paint_measure_text (cr, text, QD_TEXT_SMALL);
  const double x = floor (CLAMP (qd_view_to_x (view, value), frame->x, right)) + 0.5;

  cairo_save (cr);
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, 1);
  cairo_set_dash (cr, (double[]){ 4, 3 }, 2, 0);
  cairo_move_to (cr, x, frame->y - 3);
  cairo_line_to (cr, x, frame->y + frame->height);
  cairo_stroke (cr);
  qd_paint_text (cr, text, QD_TEXT_SMALL,
                 CLAMP (x - x_align * width, frame->x - 30, right + 14 - width), frame->y - 4, 0,
                 1);
  cairo_restore (cr);
}
