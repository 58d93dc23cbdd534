/* One run as it happened: a track for the host, each thread and each stream. */

#include "qd-chart-paint.h"

#define NAME_WIDTH 130
#define MAX_TRACK_HEIGHT 44

static const QdBenchRow *
find_traced (const QdChart *chart)
{
  const QdBenchRow *row = qd_chart_find_fastest (chart, QD_BACKEND_OPENCL, QD_BACKEND_CUDA);

  if (chart->traced != QD_BACKEND_AUTO || row == NULL || !row->timing.is_on_gpu)
    row = qd_chart_find_rung (
        chart, chart->traced != QD_BACKEND_AUTO ? chart->traced : QD_BACKEND_OPENMP, 0);
  return row != NULL && row->timeline != NULL && row->timeline->len > 0 ? row : NULL;
}

static double
get_end_ms (const GArray *timeline)
{
  double end_ms = 1e-6;

  for (guint i = 0; i < timeline->len; i++)
    end_ms = MAX (end_ms, g_array_index (timeline, QdSpan, i).start_ms
                              + g_array_index (timeline, QdSpan, i).duration_ms);
  return end_ms;
}

/* The CPU is the last lane. */
static gboolean
is_on_device (const QdBenchRow *row, const QdSpan *span)
{
  return span->lane + 1 < row->timing.n_lanes;
}

/* The host comes first, then the devices' streams, then the threads. */
static guint
get_track_key (const QdSpan *span)
{
  return span->kind == QD_SPAN_HOST ? 0 : (span->lane + 1) << 16 | span->track;
}

static int
compare_tracks (gconstpointer a, gconstpointer b)
{
  return (int) get_track_key (a) - (int) get_track_key (b);
}

static QdCaption
explain (const QdChart *chart)
{
  const QdBenchRow *row = find_traced (chart);
  double busy_ms = 0;

  if (row == NULL)
    return (QdCaption){ NULL };

  for (guint i = 0; i < row->timeline->len; i++)
    busy_ms += g_array_index (row->timeline, QdSpan, i).duration_ms;
  return (QdCaption){
    g_strdup_printf (_ ("%s does %s of work in %s"), qd_chart_label_rung (row).text,
                     qd_label_duration (busy_ms).text,
                     qd_label_duration (get_end_ms (row->timeline)).text),
    g_strdup (_ (
        "One warm run. Whatever lies one above the other happened at the same time. A device’s steps are timed by its own clock.")),
  };
}

static void
draw_track_name (cairo_t *cr,
                 const QdRect *track,
                 const QdTheme *theme,
                 const QdBenchRow *row,
                 const QdSpan *span)
{
  g_autofree char *name =
      span->kind == QD_SPAN_HOST  ? g_strdup (_ ("Host"))
      : !is_on_device (row, span) ? g_strdup_printf (_ ("Thread %u"), span->track + 1)
      : row->timing.n_lanes > 2
          ? g_strdup_printf (_ ("Device %u, stream %u"), span->lane + 1, span->track + 1)
          : g_strdup_printf (_ ("Stream %u"), span->track + 1);

  qd_paint_set_color (cr, theme->text);
  if (track->height >= 11)
    qd_paint_text_within (cr, name, track->height >= 22 ? QD_TEXT_BODY : QD_TEXT_SMALL,
                          track->x - NAME_WIDTH, track->y + track->height / 2, 0, 0.5,
                          NAME_WIDTH - 10);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, const QdChart *chart)
{
  const QdBenchRow *row = find_traced (chart);
  g_autoptr (GArray) sorted = g_array_copy (row->timeline);
  const QdSpan *spans = (const QdSpan *) sorted->data;
  QdView view = { qd_rect_inset (*area, NAME_WIDTH, 28, 12, 48),
                  { 0, 0, 1.01 * get_end_ms (sorted), 1 },
                  .y_kind = QD_AXIS_NONE };
  QdRect track;
  guint n_tracks = 1;

  g_array_sort (sorted, compare_tracks);
  for (guint i = 1; i < sorted->len; i++)
    n_tracks += compare_tracks (&spans[i - 1], &spans[i]) != 0;
  view.frame.height = round (MIN (view.frame.height, n_tracks * MAX_TRACK_HEIGHT));
  track = (QdRect){ view.frame.x, view.frame.y, view.frame.width, view.frame.height / n_tracks };

  qd_chart_draw_span_keys (cr, theme, view.frame.x, area->y + 8);
  qd_chart_draw_frame (cr, &view, theme, _ ("Milliseconds"), NULL);
  for (guint i = 0; i < sorted->len; i++)
    {
      const double left = qd_view_to_x (&view, spans[i].start_ms),
                   right = qd_view_to_x (&view, spans[i].start_ms + spans[i].duration_ms);

      if (i == 0 || compare_tracks (&spans[i - 1], &spans[i]) != 0)
        {
          track.y += i > 0 ? track.height : 0;
          draw_track_name (cr, &track, theme, row, &spans[i]);
        }
      qd_paint_rounded_path (cr,
                             &(QdRect){ left, track.y + 0.18 * track.height,
                                        MAX (right - left - 1, 1), 0.64 * track.height },
                             2);
      qd_paint_set_color (cr, qd_chart_get_span_color (theme, spans[i].kind));
      cairo_fill (cr);
    }
}

const QdChartClass qd_timeline_chart = { explain, draw };
