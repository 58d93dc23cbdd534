#include "qd-chart.h"

#include "qd-chart-paint.h"
#include "qd-figure.h"
#include "qd-file.h"

#define MARGIN 28

extern const QdChartClass qd_ladder_chart, qd_sizes_chart, qd_threads_chart, qd_switches_chart,
    qd_ceilings_chart, qd_timeline_chart;

static const QdChartClass *const classes[QD_N_CHART_KINDS] = {
  &qd_ladder_chart,   &qd_sizes_chart,    &qd_threads_chart,
  &qd_switches_chart, &qd_ceilings_chart, &qd_timeline_chart
};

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

static void
draw_figure (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer chart)
{
  qd_chart_draw (cr, area, theme, chart);
}

gboolean
qd_chart_write (const QdChart *chart, const char *path, GError **error)
{
  g_autofree char *headline = NULL;

  if (!qd_file_check_format (path, QD_CHART_FORMATS, error))
    return FALSE;
  if (qd_file_has_extension (path, ".csv"))
    return qd_report_write_table (chart->report, path, error);
  if (qd_file_has_extension (path, ".json"))
    return qd_report_write (chart->report, path, error);
  if (qd_file_has_extension (path, ".trace"))
    return qd_report_write_trace (chart->report, chart->subject, path, error);

  headline = qd_chart_dup_headline (chart);
  if (headline == NULL)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The results hold nothing for this chart."));
  return qd_figure_save (path, (QdSize){ 1000, 620 }, 2, draw_figure, (gpointer) chart, NULL,
                         error);
}
