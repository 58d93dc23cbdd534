/* The Speed Lab's pictures, each with a sentence on what it shows, and saving them. */

#pragma once

#include "qd-paint.h"
#include "qd-params.h"
#include "qd-report.h"

#define QD_CHART_FORMATS ".png .svg .pdf .csv .json .trace"

typedef enum
{
  QD_CHART_LADDER,
  QD_CHART_SIZES,
  QD_CHART_THREADS,
  QD_CHART_SWITCHES,
  QD_CHART_CEILINGS,
  QD_CHART_TIMELINE,
  QD_N_CHART_KINDS,
} QdChartKind;

extern const QdParamChoice qd_chart_kinds[QD_N_CHART_KINDS + 1];

typedef struct
{
  const QdReport *report;
  const QdSubject *subject;
  QdChartKind kind;
  QdBackend traced; /* whose timeline; auto for the fastest */
} QdChart;

/* The cases that a chart is made of, as a pattern; NULL where the subject has no such chart. */
const char *qd_chart_get_cases (const QdChart *chart);

/* The finding, in one sentence; NULL while there is nothing to show. */
char *qd_chart_dup_headline (const QdChart *chart);

/* Draws nothing where there is no headline. */
void qd_chart_draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart);

/* By @path's extension: the figure, the whole report as a table or as JSON, or the subject's
 * timelines in the trace format that Perfetto opens. */
gboolean qd_chart_write (const QdChart *chart, const char *path, GError **error);
