/* Time against size, with the size from which a device is faster; and speed against threads. */

#include "qd-chart-paint.h"

/* One backend over the sizes, as the logarithms of units and milliseconds, from the smallest. */
typedef struct
{
  const QdBenchRow *row; /* any of its rows; NULL if it has none */
  GArray *points;
} Series;

enum
{
  SCALAR,
  ONE_THREAD,
  ALL_THREADS,
  OPENCL,
  CUDA,
  N_SERIES
};

typedef struct
{
  Series series[N_SERIES];
  const Series *device; /* the one whose break-even is shown, or NULL */
} Sweep;

static void
sweep_clear (Sweep *sweep)
{
  for (int i = 0; i < N_SERIES; i++)
    g_array_unref (sweep->series[i].points);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sweep, sweep_clear)

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return (((const QdPoint *) a)->x > ((const QdPoint *) b)->x)
         - (((const QdPoint *) a)->x < ((const QdPoint *) b)->x);
}

static void
collect_series (const QdChart *chart, Sweep *sweep)
{
  static const int rungs[N_SERIES][2] = { { QD_BACKEND_SCALAR },
                                          { QD_BACKEND_OPENMP, 1 },
                                          { QD_BACKEND_OPENMP },
                                          { QD_BACKEND_OPENCL },
                                          { QD_BACKEND_CUDA } };
  g_autoptr (GPtrArray) rows =
      qd_report_select (chart->report, chart->subject->workload, chart->subject->sizes);

  *sweep = (Sweep){ 0 };
  for (int i = 0; i < N_SERIES; i++)
    {
      Series *series = &sweep->series[i];

      series->points = g_array_new (FALSE, FALSE, sizeof (QdPoint));
      for (guint j = 0; j < rows->len; j++)
        {
          const QdBenchRow *row = rows->pdata[j];
          const QdPoint point = { log10 (row->bytes / chart->subject->case_bytes),
                                  log10 (row->timing.total_ms) };

          if (row->bytes > 0
              && row
                     == qd_report_find (chart->report, row->workload, row->name, rungs[i][0],
                                        rungs[i][1]))
            {
              series->row = row;
              g_array_append_val (series->points, point);
            }
        }
      g_array_sort (series->points, compare_points);
      if (i >= OPENCL && series->points->len > 1)
        sweep->device = series;
    }
}

/* The logarithm of how many times faster the CPU's best code is than the device at one of its
 * sizes. */
static double
get_cpu_lead (const Sweep *sweep, const QdPoint *at)
{
  double best = NAN;

  for (int i = ONE_THREAD; i <= ALL_THREADS; i++)
    for (guint j = 0; j < sweep->series[i].points->len; j++)
      if (g_array_index (sweep->series[i].points, QdPoint, j).x == at->x)
        best = fmin (best, g_array_index (sweep->series[i].points, QdPoint, j).y);
  return at->y - best;
}

/* The size above which the device stays ahead: −∞ if it always is, and +∞ if it ends behind. */
static double
find_break_even (const Sweep *sweep)
{
  const QdPoint *first = (const QdPoint *) sweep->device->points->data,
                *last = first + sweep->device->points->len - 1;

  while (last > first && isnan (get_cpu_lead (sweep, last)))
    last--;
  for (const QdPoint *point = last; point >= first; point--)
    if (get_cpu_lead (sweep, point) > 0)
      return point == last ? INFINITY
                           : point->x
                                 + (point[1].x - point->x) * get_cpu_lead (sweep, point)
                                       / (get_cpu_lead (sweep, point)
                                          - fmin (get_cpu_lead (sweep, point + 1), 0));
  return -INFINITY;
}

static QdCaption
explain_sizes (const QdChart *chart)
{
  g_auto (Sweep) sweep;
  QdLabel device;
  double even;

  collect_series (chart, &sweep);
  if (sweep.series[ALL_THREADS].points->len < 2)
    return (QdCaption){ NULL };
  if (sweep.device == NULL)
    return (QdCaption){ g_strdup (_ ("The CPU alone, at growing sizes")),
                        g_strdup (
                            _ ("Both axes are logarithmic. There is no GPU to break even with.")) };

  even = find_break_even (&sweep);
  device = qd_chart_label_rung (sweep.device->row);
  return (QdCaption){
    isfinite (even)
        ? g_strdup_printf (_ ("%s overtakes the best CPU code at about %s (%s)"), device.text,
                           qd_label_magnitude (pow (10, even)).text, _ (chart->subject->unit))
        : g_strdup_printf (even > 0 ? _ ("%s is still behind the best CPU code at the largest size")
                                    : _ ("%s is ahead of the best CPU code at every size"),
                           device.text),
    g_strdup (_ (
        "Total times, transfers included, on logarithmic axes. A device pays a fixed price for each call, and then the bus for each byte.")),
  };
}

static void
draw_line (cairo_t *cr,
           const QdView *view,
           const QdTheme *theme,
           const GArray *points,
           QdColor color)
{
  qd_plot_series (cr, view, (const QdPoint *) points->data, points->len, QD_PLOT_LINE, color);
  for (guint i = 0; i < points->len; i++)
    qd_chart_draw_dot (cr, qd_view_to_x (view, g_array_index (points, QdPoint, i).x),
                       qd_view_to_y (view, g_array_index (points, QdPoint, i).y), color,
                       theme->background);
}

/* What the bus alone would take: no device can be below this line. */
static void
draw_bus (cairo_t *cr,
          const QdView *view,
          const QdTheme *theme,
          const QdChart *chart,
          const QdBenchRow *device)
{
  const QdBenchRow *bus =
      qd_report_find (chart->report, qd_ceilings_proof.name, QD_CEILING_BUS, device->backend, 0);
  const double right = view->frame.x + view->frame.width;
  double offset;

  if (bus == NULL || !device->timing.is_on_gpu)
    return;

  offset = log10 (chart->subject->bus_bytes / bus->bytes
                  * MIN (bus->timing.upload_ms, bus->timing.download_ms));
  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_chart_draw_dashes (cr, view->frame.x, qd_view_to_y (view, view->extent.x_min + offset), right,
                        qd_view_to_y (view, view->extent.x_max + offset), theme->dim_text);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, _ ("The bus alone"), QD_TEXT_SMALL, right - 8,
                 qd_view_to_y (view, qd_view_from_x (view, right - 90) + offset) + 4, 1, 0);
  cairo_restore (cr);
}

static void
draw_sizes (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  QdView view = { qd_rect_inset (*area, 76, 28, 4, 48),
                  { INFINITY, INFINITY, -INFINITY, -INFINITY },
                  QD_AXIS_DECADES,
                  QD_AXIS_DECADES_OF_MS };
  QdExtent *box = &view.extent;
  g_auto (Sweep) sweep;
  double key_x = view.frame.x, even;

  collect_series (chart, &sweep);
  for (int i = 0; i < N_SERIES; i++)
    for (guint j = 0; j < sweep.series[i].points->len; j++)
      {
        const QdPoint point = g_array_index (sweep.series[i].points, QdPoint, j);

        *box = (QdExtent){ MIN (box->x_min, point.x - 0.12), MIN (box->y_min, point.y - 0.35),
                           MAX (box->x_max, point.x + 0.12), MAX (box->y_max, point.y + 0.2) };
      }
  qd_chart_draw_frame (cr, &view, theme, _ (chart->subject->unit), _ ("Total time"));

  even = sweep.device != NULL ? find_break_even (&sweep) : NAN;
  if (sweep.device != NULL)
    draw_bus (cr, &view, theme, chart, sweep.device->row);
  if (isfinite (even))
    {
      const double x = qd_view_to_x (&view, even);

      qd_chart_draw_dashes (cr, x, view.frame.y, x, view.frame.y + view.frame.height, theme->text);
      qd_paint_badge (cr, _ ("Break-even"), x, view.frame.y + 8, 0.5, 0);
    }

  for (const Series *series = sweep.series; series < sweep.series + N_SERIES; series++)
    if (series->row != NULL && (series != sweep.series + ALL_THREADS || series->row->threads > 1))
      {
        draw_line (cr, &view, theme, series->points,
                   qd_chart_get_backend_color (theme, series->row));
        qd_chart_draw_key (cr, theme, &key_x, area->y + 8,
                           qd_chart_get_backend_color (theme, series->row),
                           qd_chart_label_rung (series->row).text);
      }
}

const QdChartClass qd_sizes_chart = { explain_sizes, draw_sizes };

static QdCaption
explain_threads (const QdChart *chart)
{
  const QdBenchRow *one = qd_chart_find_rung (chart, QD_BACKEND_OPENMP, 1),
                   *all = qd_chart_find_rung (chart, QD_BACKEND_OPENMP, 0);
  double speedup;

  if (one == NULL || all == one)
    return (QdCaption){ NULL };

  speedup = one->timing.total_ms / all->timing.total_ms;
  return (QdCaption){
    g_strdup_printf (_ ("%d threads give %s the speed of one: %.0f%% of the ideal"), all->threads,
                     qd_chart_label_ratio (speedup).text, 100 * speedup / all->threads),
    g_strdup_printf (
        _ ("With one thread, %.1f%% of the time goes to steps that stay on the host. Threads also share the memory and its caches."),
        100 * one->timing.host_ms / one->timing.total_ms),
  };
}

static void
draw_threads (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  const QdBenchRow *one = qd_chart_find_rung (chart, QD_BACKEND_OPENMP, 1),
                   *all = qd_chart_find_rung (chart, QD_BACKEND_OPENMP, 0);
  const double most = all->threads;
  QdView view = { qd_rect_inset (*area, 76, 8, 4, 48),
                  { 0, 0, 1.08 * most, 1.08 * most },
                  QD_AXIS_WHOLE };
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (QdPoint));

  for (int threads = 1; threads <= all->threads;
       threads = threads < all->threads ? MIN (2 * threads, all->threads) : threads + 1)
    {
      const QdBenchRow *row = qd_chart_find_rung (chart, QD_BACKEND_OPENMP, threads);
      const QdPoint point = { threads,
                              row != NULL ? one->timing.total_ms / row->timing.total_ms : 0 };

      if (row != NULL)
        g_array_append_val (points, point);
      view.extent.y_max = MAX (view.extent.y_max, 1.08 * point.y);
    }

  qd_chart_draw_frame (cr, &view, theme, _ ("Threads"), _ ("Speed against one thread"));
  qd_chart_draw_dashes (cr, qd_view_to_x (&view, 0), qd_view_to_y (&view, 0),
                        qd_view_to_x (&view, most), qd_view_to_y (&view, most), theme->dim_text);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, _ ("Ideal"), QD_TEXT_BODY, qd_view_to_x (&view, 0.8 * most) - 12,
                 qd_view_to_y (&view, 0.8 * most) - 12, 1, 1);
  draw_line (cr, &view, theme, points, theme->series[0]);
  for (const QdPoint *point = (const QdPoint *) points->data;
       point < (const QdPoint *) points->data + points->len; point++)
    qd_paint_text (cr, qd_label_duration (one->timing.total_ms / point->y).text, QD_TEXT_STRONG,
                   qd_view_to_x (&view, point->x) + 4, qd_view_to_y (&view, point->y) + 12, 0, 0);
}

const QdChartClass qd_threads_chart = { explain_threads, draw_threads };
