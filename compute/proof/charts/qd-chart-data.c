#include "qd-chart-data.h"

const QdParamChoice qd_chart_kinds[] = {
  [QD_CHART_LADDER] = { "ladder", N_ ("Ladder") },
  [QD_CHART_SIZES] = { "sizes", N_ ("Sizes") },
  [QD_CHART_THREADS] = { "threads", N_ ("Threads") },
  [QD_CHART_SWITCHES] = { "switches", N_ ("Switches") },
  [QD_CHART_CEILINGS] = { "ceilings", N_ ("Ceilings") },
  [QD_CHART_TIMELINE] = { "timeline", N_ ("Timeline") },
  { NULL },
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
