/* A chart as a choice of rows from a report, and the names that it gives them. */

#pragma once

#include "qd-report.h"
#include "qd-text.h"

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

/* A row of the subject's ladder; see qd_report_find (). */
const QdBenchRow *qd_chart_find_rung (const QdChart *chart, QdBackend backend, int threads);

/* The fastest rung from @first to @last, or NULL. */
const QdBenchRow *qd_chart_find_fastest (const QdChart *chart, QdBackend first, QdBackend last);

/* "SIMD, 1 thread", "OpenCL on the CPU" */
QdLabel qd_chart_label_rung (const QdBenchRow *row);

/* "21×", "0.35×" */
QdLabel qd_chart_label_ratio (double ratio);
