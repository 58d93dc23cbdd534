/* Draws and saves the Speed Lab's charts, each under a sentence on what it shows. */

#pragma once

#include "qd-chart-data.h"
#include "qd-paint.h"

#define QD_CHART_FORMATS ".png .svg .pdf .csv .json .trace"

/* The finding, in one sentence; NULL while there is nothing to show. */
char *qd_chart_dup_headline (const QdChart *chart);

/* Draws nothing where there is no headline. */
void qd_chart_draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart);

/* By @path's extension: the figure, the whole report as a table or as JSON, or the subject's
 * timelines in the trace format that Perfetto opens. */
gboolean qd_chart_write (const QdChart *chart, const char *path, GError **error);
