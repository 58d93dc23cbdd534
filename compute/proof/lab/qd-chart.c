/* What all charts share: the page with its caption and its machine, names, colours and legends. */

#include "qd-chart-private.h"

#define MARGIN 28

const QdParamChoice qd_chart_kinds[] = {
  [QD_CHART_LADDER] = { "ladder", N_ ("Ladder") },
  [QD_CHART_SIZES] = { "sizes", N_ ("Sizes") },
  [QD_CHART_THREADS] = { "threads", N_ ("Threads") },
  [QD_CHART_SWITCHES] = { "switches", N_ ("Switches") },
  [QD_CHART_CEILINGS] = { "ceilings", N_ ("Ceilings") },
  [QD_CHART_TIMELINE] = { "timeline", N_ ("Timeline") },
  { NULL },
};

static const QdChartClass *const classes[QD_N_CHART_KINDS] = {
  &qd_ladder_chart,   &qd_sizes_chart,    &qd_threads_chart,
  &qd_switches_chart, &qd_ceilings_chart, &qd_timeline_chart
};

const char *
qd_chart_get_cases (const QdChart *chart)
{
  const QdSubject *subject = chart->subject;

  switch (chart->kind)
    {
    case QD_CHART_SIZES:
      return subject->sizes;
    case QD_CHART_SWITCHES:
      return subject->switches;
    case QD_CHART_CEILINGS:
      return subject->operations > 0 ? subject->ladder : NULL;
    default:
      return subject->ladder;
    }
}

const QdBenchRow *
qd_chart_find_rung (const QdChart *chart, QdBackend backend, int threads)
{
  return qd_report_find (chart->report, chart->subject->workload, chart->subject->ladder, backend,
                         threads);
}

const QdBenchRow *
qd_chart_find_fastest (const QdChart *chart, QdBackend first, QdBackend last)
{
  const QdBenchRow *fastest = NULL;

  for (guint i = 0; i < chart->report->rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (chart->report->rows, QdBenchRow, i);

      if (row->backend >= first && row->backend <= last
          && row == qd_chart_find_rung (chart, row->backend, row->threads)
          && (fastest == NULL || row->timing.total_ms < fastest->timing.total_ms))
        fastest = row;
    }
  return fastest;
}

QdLabel
qd_chart_label_rung (const QdBenchRow *row)
{
  QdLabel label;

  if (row->backend == QD_BACKEND_OPENMP)
    g_snprintf (label.text, sizeof label.text,
                row->threads == 1 ? _ ("SIMD, %d thread") : _ ("OpenMP, %d threads"), row->threads);
  else
    g_snprintf (label.text, sizeof label.text,
                row->backend > QD_BACKEND_OPENMP && !row->timing.is_on_gpu ? _ ("%s on the CPU")
                                                                           : "%s",
                qd_backend_get_label (row->backend));
  return label;
}

QdLabel
qd_chart_label_ratio (double ratio)
{
  QdLabel label = qd_label_number (ratio, 2);

  if (ratio >= 0.995 && ratio < 9.95)
    g_snprintf (label.text, sizeof label.text, "%.1f", ratio);
  else if (ratio < 0.01)
    g_snprintf (label.text, sizeof label.text, "1/%.0f", 1 / ratio);
  if (ratio >= 0.01)
    g_strlcat (label.text, "×", sizeof label.text);
  return label;
}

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

const char *
qd_chart_get_span_label (QdSpanKind kind)
{
  static const char *const labels[] = { N_ ("Upload"), N_ ("Kernel"), N_ ("Download"),
                                        N_ ("Host") };

  return _ (labels[kind]);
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
  for (int i = 0; i < QD_N_SPAN_KINDS; i++)
    {
      const QdSpanKind kind = (QD_SPAN_HOST + i) % QD_N_SPAN_KINDS;

      qd_chart_draw_key (cr, theme, &x, y, qd_chart_get_span_color (theme, kind),
                         qd_chart_get_span_label (kind));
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

static QdCaption
explain (const QdChart *chart)
{
  return qd_chart_get_cases (chart) != NULL ? classes[chart->kind]->explain (chart)
                                            : (QdCaption){ NULL };
}

char *
qd_chart_dup_headline (const QdChart *chart)
{
  const QdCaption caption = explain (chart);

  g_free (caption.explanation);
  return caption.headline;
}

void
qd_chart_draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  const QdCaption caption = explain (chart);
  const QdRect page = qd_rect_inset (*area, MARGIN, MARGIN - 8, MARGIN, 14);
  g_autofree char *headline = caption.headline;
  g_autofree char *explanation = caption.explanation;
  g_autofree char *machine = qd_report_describe_machine (chart->report);
  g_autofree char *footer = g_strdup_printf (
      chart->report->is_saved ? _ ("A saved run, not measured here  ·  %s  ·  %s") : "%s  ·  %s",
      chart->report->date, machine);
  g_autofree char *title = g_strdup_printf ("%s  ·  %s", _ (chart->subject->title),
                                            _ (qd_chart_kinds[chart->kind].label));
  double y = page.y;
  QdRect body;

  if (headline == NULL)
    return;

  qd_paint_set_color (cr, theme->dim_text);
  y += 2 + qd_paint_paragraph (cr, title, QD_TEXT_STRONG, page.x, y, page.width).height;
  qd_paint_set_color (cr, theme->text);
  y += 4 + qd_paint_paragraph (cr, headline, QD_TEXT_HEADLINE, page.x, y, page.width).height;
  qd_paint_set_color (cr, theme->dim_text);
  y +=
      20
      + qd_paint_paragraph (cr, explanation, QD_TEXT_BODY, page.x, y, MIN (page.width, 820)).height;
  qd_paint_set_color (cr, chart->report->is_saved ? theme->warning : theme->dim_text);
  qd_paint_text_within (cr, footer, QD_TEXT_SMALL, page.x, page.y + page.height, 0, 1, page.width);

  body = qd_rect_inset (page, 0, y - page.y, 0, 28);
  classes[chart->kind]->draw (cr, &body, theme, chart);
}
