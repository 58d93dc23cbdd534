/* What a kind of chart provides, and the colours, legends and axes that all kinds share. */

#pragma once

#include "qd-chart-data.h"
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

QdColor qd_chart_get_backend_color (const QdTheme *theme, const QdBenchRow *row);
QdColor qd_chart_get_span_color (const QdTheme *theme, QdSpanKind kind);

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
