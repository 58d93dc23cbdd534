#include "qd-batch-chart.h"

#include "qd-ticks.h"

#define HEADING_HEIGHT 24
#define ROW_HEIGHT 26
#define ROW_GAP 4
#define AXIS_HEIGHT 18
#define GAP 12
#define FIGURE_WIDTH 44
#define POLICIES_WIDTH 270

/* Narrower than this, the policies leave the lanes no room. */
#define MIN_WIDTH_WITH_POLICIES 620

/* Bins are drawn together until they are this many pixels wide. */
#define MIN_COLUMN 3

typedef struct
{
  cairo_t *cr;
  const QdTheme *theme;
  const QdBatchStatus *status;
  QdRect plot; /* the tracks of all rows */
  double label_x, span;
} Chart;

double
qd_batch_chart_get_height (const QdBatchStatus *status)
{
  return HEADING_HEIGHT
         + MAX ((status->n_lanes + 2) * ROW_HEIGHT + AXIS_HEIGHT, QD_N_POLICIES * ROW_HEIGHT);
}

static double
get_x (const Chart *chart, double seconds)
{
  return chart->plot.x + round (chart->plot.width * seconds / chart->span);
}

static void
trace_meter (const Chart *chart, const QdMeter *meter, const QdRect *track)
{
  const QdBatchStatus *status = chart->status;
  const guint group =
      CLAMP (ceil (MIN_COLUMN * chart->span / track->width / status->bin_width), 1, QD_BATCH_BINS);

  for (guint first = 0; first < QD_BATCH_BINS && first * status->bin_width < status->elapsed;
       first += group)
    {
      const double start = first * status->bin_width,
                   end = MIN ((first + group) * status->bin_width, status->elapsed);
      double busy = 0;

      for (guint i = first; i < MIN (first + group, QD_BATCH_BINS); i++)
        busy += meter->bins[i];
      cairo_rectangle (chart->cr, get_x (chart, start), track->y + track->height,
                       get_x (chart, end) - get_x (chart, start),
                       -track->height * MIN (busy / (end - start), 1));
    }
}

static void
draw_row (const Chart *chart, guint row, const char *name, const QdMeter *meter, QdColor color)
{
  cairo_t *cr = chart->cr;
  const QdRect track = { chart->plot.x, chart->plot.y + row * ROW_HEIGHT, chart->plot.width,
                         ROW_HEIGHT - ROW_GAP };
  const double middle = track.y + track.height / 2;
  g_autofree char *percent =
      g_strdup_printf (_ ("%.0f%%"), 100 * qd_batch_get_occupancy (chart->status, meter));

  cairo_save (cr);
  qd_paint_rounded_path (cr, &track, 4);
  qd_paint_set_color (cr, qd_color_fade (chart->theme->text, 0.07));
  cairo_fill_preserve (cr);
  cairo_clip (cr);
  trace_meter (chart, meter, &track);
  qd_paint_set_color (cr, color);
  cairo_fill (cr);
  cairo_restore (cr);

  qd_paint_set_color (cr, chart->theme->text);
  qd_paint_text_within (cr, name, QD_TEXT_SMALL, chart->label_x, middle, 0, 0.5,
                        track.x - chart->label_x - GAP);
  qd_paint_text (cr, percent, QD_TEXT_SMALL, track.x + track.width + FIGURE_WIDTH, middle, 1, 0.5);
}

static void
draw_time_axis (const Chart *chart)
{
  const gboolean in_minutes = chart->span > 300;
  const double unit = in_minutes ? 60 : 1;
  const QdTicks ticks =
      qd_ticks_choose (QD_AXIS_NUMBER, 0, chart->span / unit, chart->plot.width, 80);

  qd_paint_set_color (chart->cr, chart->theme->dim_text);
  for (int i = 0; i < ticks.count; i++)
    {
      g_autofree char *text =
          g_strdup_printf (in_minutes ? _ ("%s min") : _ ("%s s"), qd_ticks_label (&ticks, i).text);

      qd_paint_text (chart->cr, text, QD_TEXT_SMALL, get_x (chart, qd_ticks_get (&ticks, i) * unit),
                     chart->plot.y + chart->plot.height, i > 0 ? 0.5 : 0, 0);
    }
}

static void
draw_lanes (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdBatchStatus *status)
{
  const guint n = status->n_lanes;
  const double label_width = round (MIN (area->width / 3, 210));
  const QdColor stage = qd_color_fade (theme->dim_text, 0.55);
  const Chart chart = { cr,
                        theme,
                        status,
                        { area->x + label_width, area->y + HEADING_HEIGHT,
                          area->width - label_width - FIGURE_WIDTH, (n + 2) * ROW_HEIGHT },
                        area->x,
                        MAX (status->elapsed + status->left, 1e-3) };

  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, _ ("Lanes"), QD_TEXT_SMALL, area->x, area->y + 4, 0, 0);
  qd_paint_text (cr, _ ("Busy"), QD_TEXT_SMALL, area->x + area->width, area->y + 4, 1, 0);

  draw_row (&chart, 0, _ ("Reading"), &status->reading, stage);
  for (guint i = 0; i < n; i++)
    {
      const QdBatchLane *lane = &status->lanes[i];
      g_autofree char *name =
          g_strdup_printf (lane->has_failed ? _ ("Failed: %s") : "%s", lane->device);

      draw_row (&chart, i + 1, name, &lane->meter,
                lane->has_failed ? theme->danger : theme->series[i % QD_N_SERIES_COLORS]);
    }
  draw_row (&chart, n + 1, _ ("Encoding"), &status->writing, stage);
  draw_time_axis (&chart);
}

static void
draw_policies (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdBatchStatus *status)
{
  const QdRect bars = qd_rect_inset (*area, 100, HEADING_HEIGHT, FIGURE_WIDTH + GAP, 0);
  double longest = 1e-9;

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    longest = MAX (longest, status->forecasts[policy]);

  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text_within (cr, _ ("Computing time as each policy plans it"), QD_TEXT_SMALL, area->x,
                        area->y + 4, 0, 0, area->width);
  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      const gboolean is_chosen = policy == status->policy;
      const double middle = bars.y + policy * ROW_HEIGHT + (ROW_HEIGHT - ROW_GAP) / 2.0;

      qd_paint_set_color (cr, is_chosen ? theme->series[0] : qd_color_fade (theme->dim_text, 0.35));
      qd_paint_rounded_path (cr,
                             &(QdRect){ bars.x, middle - 4,
                                        MAX (bars.width * status->forecasts[policy] / longest, 4),
                                        8 },
                             2);
      cairo_fill (cr);

      qd_paint_set_color (cr, is_chosen ? theme->text : theme->dim_text);
      qd_paint_text_within (cr, _ (qd_policies[policy].label), QD_TEXT_SMALL, area->x, middle, 0,
                            0.5, bars.x - area->x - 4);
      qd_paint_text (cr, qd_label_duration (1000 * status->forecasts[policy]).text, QD_TEXT_SMALL,
                     area->x + area->width, middle, 1, 0.5);
    }
}

void
qd_batch_chart_draw (cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme,
                     const QdBatchStatus *status)
{
  const gboolean has_room = area->width >= MIN_WIDTH_WITH_POLICIES;
  const QdRect lanes = qd_rect_inset (*area, 0, 0, has_room ? POLICIES_WIDTH + 3 * GAP : 0, 0);
  const QdRect policies = qd_rect_inset (*area, area->width - POLICIES_WIDTH, 0, 0, 0);

  if (status->n_tasks == 0)
    return;

  draw_lanes (cr, &lanes, theme, status);
  if (has_room)
    draw_policies (cr, &policies, theme, status);
}

char *
qd_batch_describe (const QdBatchStatus *status)
{
  GString *text = g_string_new (NULL);

  for (const QdBatchLane *lane = status->lanes; lane < status->lanes + status->n_lanes; lane++)
    g_string_append_printf (text, _ ("%s: %s each; planned %u, done %u, %.0f%% busy\n"),
                            lane->device, qd_label_duration (1000 * lane->task_seconds).text,
                            lane->n_planned, lane->n_done,
                            100 * qd_batch_get_occupancy (status, &lane->meter));

  g_string_append (text, _ ("Computing time as each policy plans it"));
  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    g_string_append_printf (text, "%s %s %s", policy > 0 ? "," : ":", qd_policies[policy].name,
                            qd_label_duration (1000 * status->forecasts[policy]).text);
  return g_string_free (text, FALSE);
}
