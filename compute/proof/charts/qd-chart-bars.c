/* Rows as bars split by phase: the ladder of backends, and a subject's switches. */

#include "qd-chart-paint.h"

#define NAME_WIDTH 210
#define FIGURES_WIDTH 200
#define MAX_ROW_HEIGHT 66
#define BAR_HEIGHT 16

typedef struct
{
  const QdBenchRow *row;
  const char *name;
  const char *note;
} Bar;

static void
draw_phases (cairo_t *cr, const QdRect *bar, const QdTheme *theme, const QdTiming *timing)
{
  const double ms[] = { timing->upload_ms, timing->kernel_ms, timing->download_ms,
                        timing->host_ms };
  const double sum = MAX (ms[0] + ms[1] + ms[2] + ms[3], 1e-12);
  double x = bar->x;

  cairo_save (cr);
  qd_paint_rounded_path (cr, bar, 3);
  cairo_clip (cr);
  for (int i = 0; i < QD_N_SPAN_KINDS; i++)
    {
      const QdSpanKind kind = (QD_SPAN_HOST + i) % QD_N_SPAN_KINDS;

      if (ms[kind] > 0)
        qd_paint_fill (cr, &(QdRect){ round (x), bar->y, bar->width, bar->height },
                       qd_chart_get_span_color (theme, kind));
      x += bar->width * ms[kind] / sum;
    }
  cairo_restore (cr);
}

/* A bar that would dwarf the others is cut short, with a gap that says so. */
static void
draw_bar (cairo_t *cr,
          const QdRect *track,
          const QdTheme *theme,
          const QdTiming *timing,
          double full_ms)
{
  const double scale = track->width / full_ms, middle = track->y + track->height / 2;
  const double left = track->x + timing->fastest_ms * scale,
               right = track->x + MIN (timing->slowest_ms, full_ms) * scale;

  draw_phases (cr,
               &(QdRect){ track->x, track->y, CLAMP (timing->total_ms * scale, 2, track->width),
                          track->height },
               theme, timing);
  if (timing->total_ms > full_ms)
    {
      qd_paint_set_color (cr, theme->background);
      cairo_set_line_width (cr, 3);
      for (int i = 0; i < 2; i++)
        {
          cairo_move_to (cr, track->x + track->width - 34 + 8 * i, track->y + track->height + 2);
          cairo_rel_line_to (cr, 7, -track->height - 4);
        }
      cairo_stroke (cr);
    }
  else if (timing->n_runs > 1)
    {
      qd_paint_hairline (cr, left, middle, right, middle, theme->text);
      qd_paint_hairline (cr, left, middle - 3, left, middle + 4, theme->text);
      if (timing->slowest_ms <= full_ms)
        qd_paint_hairline (cr, right, middle - 3, right, middle + 4, theme->text);
    }
}

static char *
describe_runs (const QdBenchRow *row)
{
  const QdTiming *timing = &row->timing;

  if (row->is_simulated)
    return g_strdup_printf (_ ("simulated, with the devices busy %.0f%% of the time"),
                            100 * timing->kernel_ms / MAX (timing->n_lanes, 1) / timing->total_ms);
  if (timing->is_estimate)
    return g_strdup (_ ("estimated from part of the input"));
  if (timing->n_runs < 2)
    return g_strdup (_ ("one run"));
  return g_strdup_printf (_ ("%u runs from %s to %s, after a warm-up of %s"), timing->n_runs,
                          qd_label_duration (timing->fastest_ms).text,
                          qd_label_duration (timing->slowest_ms).text,
                          qd_label_duration (timing->warm_up_ms).text);
}

static void
draw_agreement (cairo_t *cr, const QdTheme *theme, QdAgreement agrees, double x, double y)
{
  if (agrees == QD_AGREEMENT_UNKNOWN)
    return;

  qd_paint_set_color (cr, agrees == QD_AGREEMENT_YES ? theme->series[2] : theme->danger);
  qd_paint_text (cr, agrees == QD_AGREEMENT_YES ? _ ("Agrees") : _ ("Differs"), QD_TEXT_SMALL, x, y,
                 1, 0.5);
}

static void
draw_row (cairo_t *cr,
          const QdRect *area,
          const QdTheme *theme,
          const Bar *bar,
          double full_ms,
          const QdBenchRow *baseline)
{
  const gboolean has_two_lines = area->height >= 42;
  const double y = round (area->y + (has_two_lines ? area->height / 2 - 8 : area->height / 2)),
               right = area->x + area->width;
  const QdRect track = { area->x + NAME_WIDTH, y - BAR_HEIGHT / 2.0,
                         MAX (area->width - NAME_WIDTH - FIGURES_WIDTH, 20), BAR_HEIGHT };
  g_autofree char *runs = describe_runs (bar->row);

  qd_paint_hairline (cr, area->x, area->y, right, area->y, theme->grid);
  qd_paint_set_color (cr, theme->text);
  qd_paint_text_within (cr, bar->name, QD_TEXT_STRONG, area->x, y, 0, 0.5, NAME_WIDTH - 14);
  qd_paint_text (cr, qd_label_duration (bar->row->timing.total_ms).text, QD_TEXT_STRONG,
                 right - 122, y, 1, 0.5);
  qd_paint_text (cr,
                 qd_chart_label_ratio (baseline->timing.total_ms / bar->row->timing.total_ms).text,
                 QD_TEXT_BODY, right - 58, y, 1, 0.5);
  draw_agreement (cr, theme, bar->row->agrees, right, y);
  draw_bar (cr, &track, theme, &bar->row->timing, full_ms);

  if (!has_two_lines)
    return;
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text_within (cr, bar->note, QD_TEXT_SMALL, area->x, y + 18, 0, 0.5, NAME_WIDTH - 14);
  qd_paint_text_within (cr, runs, QD_TEXT_SMALL, track.x, y + 18, 0, 0.5, right - track.x);
}

static void
draw_bars (cairo_t *cr,
           const QdRect *area,
           const QdTheme *theme,
           const Bar *bars,
           guint n,
           const QdBenchRow *baseline)
{
  const double height = MIN ((area->height - 28) / n, MAX_ROW_HEIGHT);
  double full_ms = 0;

  for (guint i = 0; i < n; i++)
    if (bars[i].row->timing.total_ms
        < (baseline->backend == QD_BACKEND_OPENMP ? 5 : 20) * baseline->timing.total_ms)
      full_ms = MAX (full_ms, 1.12 * bars[i].row->timing.total_ms);

  qd_chart_draw_span_keys (cr, theme, area->x + NAME_WIDTH, area->y + 8);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, _ ("Median"), QD_TEXT_SMALL, area->x + area->width - 122, area->y + 8, 1, 0.5);
  qd_paint_text (cr, _ ("Speed"), QD_TEXT_SMALL, area->x + area->width - 58, area->y + 8, 1, 0.5);
  for (guint i = 0; i < n; i++)
    draw_row (cr, &(QdRect){ area->x, area->y + 28 + i * height, area->width, height }, theme,
              &bars[i], full_ms, baseline);
}

static QdCaption
explain_ladder (const QdChart *chart)
{
  const QdBenchRow *scalar = qd_chart_find_rung (chart, QD_BACKEND_SCALAR, 0);
  const QdBenchRow *cpu = qd_chart_find_fastest (chart, QD_BACKEND_OPENMP, QD_BACKEND_OPENMP);
  const QdBenchRow *device = qd_chart_find_fastest (chart, QD_BACKEND_OPENCL, QD_BACKEND_CUDA);
  const QdBenchRow *best = device != NULL && device->timing.is_on_gpu ? device : cpu;
  g_autofree char *textbook = NULL;

  if (cpu == NULL)
    return (QdCaption){ NULL };

  textbook =
      scalar == NULL
          ? g_strdup ("")
          : g_strdup_printf (
              best == cpu ? _ (
                  "That is %s as fast as the textbook loop, which takes %s, with no GPU at all.")
                          : _ ("It is %s as fast as the textbook loop, which takes %s."),
              qd_chart_label_ratio (scalar->timing.total_ms / best->timing.total_ms).text,
              qd_label_duration (scalar->timing.total_ms).text);
  return (QdCaption){
    best == cpu ? g_strdup_printf (_ ("The best CPU code takes %s"),
                                   qd_label_duration (cpu->timing.total_ms).text)
                : g_strdup_printf (
                    _ ("%s runs at %s the speed of the best CPU code, transfers included"),
                    qd_backend_get_label (best->backend),
                    qd_chart_label_ratio (cpu->timing.total_ms / best->timing.total_ms).text),
    g_strstrip (g_strjoin (
        " ", textbook,
        _ ("A bar is the time from input to result in host memory, shared out among phases that may overlap."),
        NULL)),
  };
}

static void
draw_ladder (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  const QdBenchRow *cpu = qd_chart_find_fastest (chart, QD_BACKEND_OPENMP, QD_BACKEND_OPENMP);
  const int rungs[][2] = {
    { QD_BACKEND_SCALAR }, { QD_BACKEND_OPENMP, 1 }, { QD_BACKEND_OPENMP, cpu->threads },
    { QD_BACKEND_OPENMP }, { QD_BACKEND_OPENCL },    { QD_BACKEND_CUDA },
    { QD_BACKEND_HYBRID }
  };
  QdLabel names[G_N_ELEMENTS (rungs)];
  Bar bars[G_N_ELEMENTS (rungs)];
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (rungs); i++)
    {
      const QdBenchRow *row = qd_chart_find_rung (chart, rungs[i][0], rungs[i][1]);

      if (row == NULL || (n > 0 && row == bars[n - 1].row))
        continue;
      names[i] = qd_chart_label_rung (row);
      bars[n++] =
          (Bar){ row, names[i].text,
                 row->backend == QD_BACKEND_SCALAR ? _ ("The textbook loop") : row->timing.device };
    }
  draw_bars (cr, area, theme, bars, n, cpu);
}

const QdChartClass qd_ladder_chart = { explain_ladder, draw_ladder };

/* One row for each case, from the first of CUDA, OpenCL and OpenMP that has any. The hybrid's rows
 * follow, if it has several. */
static GPtrArray *
select_switches (const QdChart *chart)
{
  static const QdBackend preferred[] = { QD_BACKEND_CUDA, QD_BACKEND_OPENCL, QD_BACKEND_OPENMP };
  g_autoptr (GPtrArray) all =
      qd_report_select (chart->report, chart->subject->workload, chart->subject->switches);
  GPtrArray *rows = g_ptr_array_new ();
  guint n_hybrids = 0;

  for (guint i = 0; i < all->len; i++)
    n_hybrids += ((const QdBenchRow *) all->pdata[i])->backend == QD_BACKEND_HYBRID;

  for (guint choice = 0; choice < G_N_ELEMENTS (preferred) && rows->len == 0; choice++)
    for (guint i = 0; i < all->len; i++)
      {
        const QdBenchRow *row = all->pdata[i];

        if (row->is_simulated
            || row
                   == qd_report_find (chart->report, row->workload, row->name, preferred[choice],
                                      0))
          g_ptr_array_add (rows, all->pdata[i]);
      }
  for (guint i = 0; i < all->len && n_hybrids > 1; i++)
    if (((const QdBenchRow *) all->pdata[i])->backend == QD_BACKEND_HYBRID
        && !g_ptr_array_find (rows, all->pdata[i], NULL))
      g_ptr_array_add (rows, all->pdata[i]);
  return rows;
}

/* What sets a case apart from the first one: the rest of its name. */
static const char *
name_switch (const QdChart *chart, const QdBenchRow *row)
{
  const char *stem =
      chart->subject->ladder != NULL ? chart->subject->ladder : chart->subject->switches;
  const gsize length = strcspn (stem, "*");

  if (g_strcmp0 (row->name, chart->subject->ladder) == 0)
    return _ ("As usual");
  return strncmp (row->name, stem, length) == 0
             ? row->name + length + strspn (row->name + length, ",/ ")
             : row->name;
}

static QdCaption
explain_switches (const QdChart *chart)
{
  g_autoptr (GPtrArray) rows = select_switches (chart);
  const QdBenchRow *first = rows->len > 1 ? rows->pdata[0] : NULL, *fastest = first,
                   *slowest = first;

  if (first == NULL)
    return (QdCaption){ NULL };

  for (guint i = 1; i < rows->len; i++)
    {
      const QdBenchRow *row = rows->pdata[i];

      fastest = row->bytes == first->bytes && row->timing.total_ms < fastest->timing.total_ms
                    ? row
                    : fastest;
      slowest = row->bytes == first->bytes && row->timing.total_ms > slowest->timing.total_ms
                    ? row
                    : slowest;
    }
  return (QdCaption){
    g_strdup_printf (_ ("The same work takes from %s to %s"),
                     qd_label_duration (fastest->timing.total_ms).text,
                     qd_label_duration (slowest->timing.total_ms).text),
    g_strdup_printf (
        first->is_simulated
            ? _ (
                "A simulation of nine unequal GPUs. Fastest: %s. Slowest: %s. Speeds are against the first row.")
            : _ (
                "Each row changes one thing. Fastest: %s. Slowest: %s. Speeds are against the first row."),
        name_switch (chart, fastest), name_switch (chart, slowest)),
  };
}

static void
draw_switches (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  g_autoptr (GPtrArray) rows = select_switches (chart);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree Bar *bars = g_new (Bar, rows->len);

  for (guint i = 0; i < rows->len; i++)
    {
      const QdBenchRow *row = rows->pdata[i];
      const gboolean is_other = row->backend != ((const QdBenchRow *) rows->pdata[0])->backend;

      g_ptr_array_add (names, g_strjoin (": ",
                                         is_other ? qd_backend_get_label (row->backend)
                                                  : name_switch (chart, row),
                                         is_other ? name_switch (chart, row) : NULL, NULL));
      bars[i] = (Bar){ row, names->pdata[i], row->timing.device };
    }
  draw_bars (cr, area, theme, bars, rows->len, rows->pdata[0]);
}

const QdChartClass qd_switches_chart = { explain_switches, draw_switches };
