#pragma once

#include "qd-chart.h"
#include "qd-plot.h"

/* A chart's words. Without a headline there is nothing to draw. */
typedef struct
{
  char *headline, *explanation;
} QdCaption;

typedef struct
{
  QdCaption (*explain) (const QdChart *chart);
  void (*draw) (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart);
} QdChartClass;

extern const QdChartClass qd_ladder_chart, qd_sizes_chart, qd_threads_chart, qd_switches_chart,
    qd_ceilings_chart, qd_timeline_chart;

/* A row of the subject's ladder; see qd_report_find (). */
const QdBenchRow *qd_chart_find_rung (const QdChart *chart, QdBackend backend, int threads);

/* The fastest rung from @first to @last, or NULL. */
const QdBenchRow *qd_chart_find_fastest (const QdChart *chart, QdBackend first, QdBackend last);

/* "SIMD, 1 thread", "OpenCL on the CPU" */
QdLabel qd_chart_label_rung (const QdBenchRow *row);

/* "21×", "0.35×" */
QdLabel qd_chart_label_ratio (double ratio);

QdColor qd_chart_get_backend_color (const QdTheme *theme, const QdBenchRow *row);
QdColor qd_chart_get_span_color (const QdTheme *theme, QdSpanKind kind);
const char *qd_chart_get_span_label (QdSpanKind kind);

/* One entry of a legend that runs along a line; moves @x on. */
void qd_chart_draw_key (cairo_t *cr,
                        const QdTheme *theme,
                        double *x,
                        double y,
                        QdColor color,
                        const char *text);
void qd_chart_draw_span_keys (cairo_t *cr, const QdTheme *theme, double x, double y);

/* Grid, ticks and both titles. */
void qd_chart_draw_frame (cairo_t *cr,
                          const QdView *view,
                          const QdTheme *theme,
                          const char *x_title,
                          const char *y_title);

void qd_chart_draw_dot (cairo_t *cr, double x, double y, QdColor color, QdColor inside);
void qd_chart_draw_dashes (cairo_t *cr, double x0, double y0, double x1, double y1, QdColor color);
