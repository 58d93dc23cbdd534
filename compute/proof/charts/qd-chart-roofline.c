/* The roofline (Williams, Waterman and Patterson, 2009): a kernel can go no faster than its
 * processor computes, nor than its memory feeds it at the kernel's operations a byte. */

#include "qd-chart-paint.h"

#define TABLE_ROW 22

/* One processor with the subject on it. Rates are by the millisecond. */
typedef struct
{
  const QdBenchRow *row;
  double arithmetic, memory, bus, pageable_bus; /* NaN where not measured */
  double units;
} Roof;

static double
get_rate (const QdChart *chart, const QdBenchRow *rung, const char *ceiling)
{
  const QdBenchRow *row =
      qd_report_find (chart->report, qd_ceilings_proof.name, ceiling, rung->backend, 0);
  const double ms = row == NULL ? 0
                    : g_str_has_prefix (ceiling, QD_CEILING_BUS)
                        ? MIN (row->timing.upload_ms, row->timing.download_ms)
                        : row->timing.kernel_ms;

  return row != NULL && ms > 0 && row->bytes > 0 ? row->bytes / ms : NAN;
}

/* The CPU's, and a GPU's where there is one. */
static guint
find_roofs (const QdChart *chart, Roof roofs[2])
{
  const QdBenchRow *rungs[2] = { qd_chart_find_rung (chart, QD_BACKEND_OPENMP, 0),
                                 qd_chart_find_rung (chart, QD_BACKEND_CUDA, 0) };
  guint n = 0;

  if (rungs[1] == NULL)
    rungs[1] = qd_chart_find_rung (chart, QD_BACKEND_OPENCL, 0);
  for (int i = 0; i < 2; i++)
    if (rungs[i] != NULL && (i == 0 || rungs[i]->timing.is_on_gpu))
      {
        roofs[n] = (Roof){ rungs[i],
                           get_rate (chart, rungs[i],
                                     qd_ceiling_arithmetic_names[chart->subject->arithmetic]),
                           get_rate (chart, rungs[i], QD_CEILING_COPY),
                           get_rate (chart, rungs[i], QD_CEILING_BUS),
                           get_rate (chart, rungs[i], QD_CEILING_PAGEABLE_BUS),
                           rungs[i]->bytes / chart->subject->case_bytes };
        n += isfinite (roofs[n].arithmetic + roofs[n].memory) && roofs[n].units > 0
             && rungs[i]->timing.kernel_ms > 0;
      }
  return n;
}

/* The longest of the three floors, as the start of a sentence. */
static char *
name_limit (const QdSubject *subject, const Roof *roof)
{
  const gboolean is_gpu = roof->row->timing.is_on_gpu;
  const double arithmetic_ms = roof->units * subject->operations / roof->arithmetic,
               memory_ms = roof->units * subject->memory_bytes / roof->memory;
  const double bus_ms = is_gpu ? roof->units * subject->bus_bytes / roof->bus : 0,
               floor_ms = fmax (fmax (arithmetic_ms, memory_ms), bus_ms);

  return g_strdup_printf (
      floor_ms > roof->row->timing.total_ms
          ? _ (
              "%s would need %s. %s takes %s, at %.0f%% of that rate, as data that stays in the cache can.")
          : _ ("%s sets a floor of %s. %s takes %s, and so runs at %.0f%% of the limit."),
      floor_ms == bus_ms      ? _ ("The bus")
      : floor_ms == memory_ms ? (is_gpu ? _ ("The GPU’s memory") : _ ("The CPU’s memory"))
                              : (is_gpu ? _ ("The GPU’s arithmetic") : _ ("The CPU’s arithmetic")),
      qd_label_duration (floor_ms).text, qd_backend_get_label (roof->row->backend),
      qd_label_duration (roof->row->timing.total_ms).text,
      100 * floor_ms / roof->row->timing.total_ms);
}

static QdCaption
explain (const QdChart *chart)
{
  Roof roofs[2];
  const guint n = find_roofs (chart, roofs);
  g_autofree char *cpu = n > 1 ? name_limit (chart->subject, &roofs[0]) : NULL;

  if (n == 0)
    return (QdCaption){ NULL };
  return (QdCaption){
    name_limit (chart->subject, &roofs[n - 1]),
    g_strstrip (g_strjoin (
        " ", cpu != NULL ? cpu : "",
        _ ("The roofs are measured; the kernel’s operations are counted from its algorithm. A filled dot is the kernel alone, and a ring its total time. Data that fits a cache can beat the memory’s roof."),
        NULL))
  };
}

static void
draw_roof (cairo_t *cr,
           const QdView *view,
           const QdTheme *theme,
           const QdSubject *subject,
           const Roof *roof)
{
  const QdColor color = qd_chart_get_backend_color (theme, roof->row);
  const double peak = log10 (1e3 * roof->arithmetic),
               ridge = log10 (roof->arithmetic / roof->memory);
  const QdPoint line[] = { { view->extent.x_min, peak - ridge + view->extent.x_min },
                           { ridge, peak },
                           { view->extent.x_max, peak } };
  const double x = qd_view_to_x (view, log10 (subject->operations / subject->memory_bytes)),
               operations = 1e3 * roof->units * subject->operations;
  const double kernel = qd_view_to_y (view, log10 (operations / roof->row->timing.kernel_ms)),
               total = qd_view_to_y (view, log10 (operations / roof->row->timing.total_ms));

  qd_plot_series (cr, view, line, G_N_ELEMENTS (line), QD_PLOT_LINE, color);
  qd_paint_set_color (cr, color);
  qd_paint_text_within (cr, roof->row->timing.device, QD_TEXT_STRONG,
                        view->frame.x + view->frame.width - 8, qd_view_to_y (view, peak) - 4, 1, 1,
                        view->frame.width / 2);
  qd_chart_draw_dashes (cr, x, kernel, x, total, color);
  qd_chart_draw_dot (cr, x, total, color, theme->background);
  qd_chart_draw_dot (cr, x, kernel, color, color);
  qd_paint_text (cr, qd_backend_get_label (roof->row->backend), QD_TEXT_STRONG,
                 x + (roof->row->timing.is_on_gpu ? 10 : -10), kernel, !roof->row->timing.is_on_gpu,
                 0.5);
}

static void
draw_rates (cairo_t *cr,
            const QdRect *area,
            const QdTheme *theme,
            const QdChart *chart,
            const Roof *roofs,
            guint n)
{
  const char *const headings[] = { "",
                                   _ ("Memory"),
                                   _ ("Pinned bus"),
                                   _ ("Pageable bus"),
                                   _ ("32-bit floats"),
                                   _ ("64-bit floats"),
                                   _ ("Bytes") };
  const guint n_columns = G_N_ELEMENTS (headings);

  for (guint column = 0; column < n_columns; column++)
    {
      const double x = area->x + (column == 0 ? 76 : area->width * (column + 1) / n_columns - 4);

      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, headings[column], QD_TEXT_SMALL, x, area->y, 1, 0);
      qd_paint_set_color (cr, theme->text);
      for (guint i = 0; i < n; i++)
        {
          const double rate =
              column < 4
                  ? (double[]){ 0, roofs[i].memory, roofs[i].bus, roofs[i].pageable_bus }[column]
                  : get_rate (chart, roofs[i].row, qd_ceiling_arithmetic_names[column - 4]);
          g_autofree char *text =
              column == 0    ? g_strdup (roofs[i].row->timing.is_on_gpu ? _ ("GPU") : _ ("CPU"))
              : isnan (rate) ? g_strdup ("–")
                             : g_strdup_printf (column < 4 ? _ ("%sB/s") : _ ("%sop/s"),
                                                qd_label_magnitude (1e3 * rate).text);

          qd_paint_text (cr, text, column == 0 ? QD_TEXT_STRONG : QD_TEXT_BODY, x,
                         area->y + (i + 1) * TABLE_ROW - 2, column > 0, 0);
        }
    }
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  const double intensity = log10 (chart->subject->operations / chart->subject->memory_bytes);
  Roof roofs[2];
  const guint n = find_roofs (chart, roofs);
  const double table = (n + 1) * TABLE_ROW;
  QdView view = { qd_rect_inset (*area, 76, 4, 4, 58 + table),
                  { MIN (intensity - 0.5, -0.3), INFINITY, MAX (intensity + 0.5, 3), -INFINITY },
                  QD_AXIS_DECADES,
                  QD_AXIS_DECADES };

  /* A roof that was measured on a busy machine can lie below the kernel. */
  for (const Roof *roof = roofs; roof < roofs + n; roof++)
    {
      const double operations = roof->units * chart->subject->operations;
      const double slowest = MIN (operations / roof->row->timing.total_ms, roof->arithmetic);
      const double fastest = MAX (operations / roof->row->timing.kernel_ms, roof->arithmetic);

      view.extent.y_min =
          MIN (view.extent.y_min, MIN (log10 (1e3 * slowest) - 0.4, log10 (1e3 * roof->memory)));
      view.extent.y_max = MAX (view.extent.y_max, log10 (1e3 * fastest) + 0.45);
    }

  qd_chart_draw_frame (cr, &view, theme, _ ("Operations for each byte of memory"),
                       _ ("Operations a second"));
  for (guint i = 0; i < n; i++)
    draw_roof (cr, &view, theme, chart->subject, &roofs[i]);
  draw_rates (cr, &(QdRect){ area->x, area->y + area->height - table, area->width, table }, theme,
              chart, roofs, n);
}

const QdChartClass qd_ceilings_chart = { explain, draw };
