#include "qd-strip-chart.h"

#define LEFT_MARGIN 84
#define RIGHT_MARGIN 28
#define RIGHT_SCALE_MARGIN 72
#define TOP_MARGIN 6
#define BOTTOM_MARGIN 48
#define HEADING_HEIGHT 30
#define LEGEND_ROW_HEIGHT 19
#define LEGEND_COLUMN_WIDTH 250
#define SWATCH_WIDTH 14
#define MAX_LABELLED_STATES 8
#define HEAD_RADIUS 3.5
#define TICK_SPACING 45
#define LABEL_HEIGHT 11
/* Values that would fill less of a plot than this get a scale of their own. */
#define MIN_FILLED_SHARE 0.1
#define FIGURE_WIDTH 1100
#define FIGURE_STRIP_HEIGHT 170

/* The lines that share a frame. */
typedef struct
{
  guint first, end;
} Strip;

/* One line, and how to draw it. */
typedef struct
{
  cairo_t *cr;
  const QdTheme *theme;
  const QdTrace *trace;
  const QdParameterType *type;
  QdView view;
  QdColor color;
} Line;

static Strip
find_strip (const QdPlots *plots, guint index)
{
  Strip strip = { index, index + 1 };

  while (strip.first > 0 && plots->is_overlaid[strip.first])
    strip.first--;
  while (strip.end < plots->count && plots->is_overlaid[strip.end])
    strip.end++;
  return strip;
}

static guint
count_strips (const QdPlots *plots, guint end)
{
  guint count = 0;

  for (guint i = 0; i < end; i = find_strip (plots, i).end)
    count++;
  return count;
}

QdSize
qd_strip_chart_get_size (const QdPlots *plots)
{
  return (QdSize){ FIGURE_WIDTH,
                   TOP_MARGIN + BOTTOM_MARGIN
                       + FIGURE_STRIP_HEIGHT * MAX (count_strips (plots, plots->count), 2) };
}

static gboolean
share_scale (const QdSeries *series, const QdSeries *other)
{
  const QdParameterType *a = series->parameter->type, *b = other->parameter->type;

  return a->n_states > 0 || b->n_states > 0 ? a == b : g_strcmp0 (a->unit, b->unit) == 0;
}

/* The first line of @strip that the left scale does not serve, or the strip's end. */
static guint
find_second_scale (const QdPlots *plots, Strip strip)
{
  guint index = strip.first;

  while (index < strip.end && share_scale (plots->series[strip.first], plots->series[index]))
    index++;
  return index;
}

static gboolean
has_second_scale (const QdPlots *plots)
{
  for (guint i = 0; i < plots->count; i++)
    if (find_second_scale (plots, find_strip (plots, i)) == i)
      return TRUE;
  return FALSE;
}

static guint
count_legend_columns (Strip strip, double width)
{
  return CLAMP ((guint) (width / LEGEND_COLUMN_WIDTH), 1, strip.end - strip.first);
}

static QdRect
find_frame (const QdPlots *plots, Strip strip, const QdRect *area)
{
  const QdRect stack =
      qd_rect_inset (*area, LEFT_MARGIN, TOP_MARGIN,
                     has_second_scale (plots) ? RIGHT_SCALE_MARGIN : RIGHT_MARGIN, BOTTOM_MARGIN);
  const double pitch = floor (stack.height / count_strips (plots, plots->count));
  const double heading =
      HEADING_HEIGHT
      + LEGEND_ROW_HEIGHT
            * (qd_div_up (strip.end - strip.first, count_legend_columns (strip, stack.width)) - 1);

  return (QdRect){ stack.x, stack.y + count_strips (plots, strip.first) * pitch + heading,
                   floor (stack.width), MAX (pitch - heading, 1) };
}

/* Takes in the point from which the line comes into sight. */
static void
measure_visible_range (const QdTraces *traces, const QdTrace *trace, double *min, double *max)
{
  const QdPoint *points = (const QdPoint *) trace->points->data;

  *min = *max = NAN;
  for (guint i = 0; i < trace->points->len; i++)
    if (points[MIN (i + 1, trace->points->len - 1)].x >= traces->start
        || i + 1 == trace->points->len)
      {
        *min = fmin (*min, points[i].y);
        *max = fmax (*max, points[i].y);
      }
}

/* The scale is that of the whole pass, so that it holds still while the plot scrolls, unless an
 * extreme that is out of sight would flatten the line. Limits close to the values are taken in. */
static void
widen_range (const QdTraces *traces, const QdTrace *trace, double *low, double *high)
{
  const QdParameterType *type = trace->series->parameter->type;
  const QdAlarm *alarm = &type->alarm;
  double min = qd_statistics_get_min (&trace->series->values),
         max = qd_statistics_get_max (&trace->series->values);
  double visible_min, visible_max, reach;

  measure_visible_range (traces, trace, &visible_min, &visible_max);
  if (!isfinite (max - min)
      || (type->n_states == 0 && visible_max - visible_min < MIN_FILLED_SHARE * (max - min)))
    {
      min = visible_min;
      max = visible_max;
    }
  reach = 0.5 * (max - min);
  *low = fmin (*low, min);
  *high = fmax (*high, max);
  for (guint i = 0; i < alarm->n_limits && isfinite (reach); i++)
    {
      if (alarm->limits[i].low >= min - reach)
        *low = MIN (*low, alarm->limits[i].low);
      if (alarm->limits[i].high <= max + reach)
        *high = MAX (*high, alarm->limits[i].high);
    }
}

QdView
qd_strip_chart_get_view (const QdTraces *traces, guint index, const QdRect *area)
{
  const Strip strip = find_strip (&traces->plots, index);
  QdView view = {
    .frame = find_frame (&traces->plots, strip, area),
    .extent = { traces->start, NAN, traces->end, NAN },
    .x_kind = traces->plots.pass->time_base == QD_TIME_PACKETS ? QD_AXIS_WHOLE : QD_AXIS_CLOCK,
    .y_kind = QD_AXIS_WHOLE,
  };

  for (const QdTrace *trace = traces->traces + strip.first; trace < traces->traces + strip.end;
       trace++)
    if (share_scale (trace->series, traces->plots.series[index]))
      {
        widen_range (traces, trace, &view.extent.y_min, &view.extent.y_max);
        view.y_kind =
            trace->series->values.n_reals > 0 && trace->series->parameter->type->n_states == 0
                ? QD_AXIS_NUMBER
                : view.y_kind;
      }
  qd_plot_pad_range (&view.extent.y_min, &view.extent.y_max);
  return view;
}

static QdColor
get_alarm_color (const QdTheme *theme, QdAlarmLevel level)
{
  return level >= QD_ALARM_DISTRESS ? theme->danger : theme->warning;
}

/* Orange and red stay free for the limits, unless a strip has too many lines for the rest. */
static QdColor
get_line_color (const QdTheme *theme, const QdPlots *plots, guint index)
{
  static const guint cool_first[QD_N_SERIES_COLORS] = { 0, 2, 3, 5, 1, 4 };
  const Strip strip = find_strip (plots, index);

  return theme->series[cool_first[index % (strip.end - strip.first > 4 ? QD_N_SERIES_COLORS : 4)]];
}

/* A line would leave a sample between two breaks all but invisible, so that gets a dot. */
static void
draw_trace (const Line *line, QdColor color)
{
  const QdPoint *points = (const QdPoint *) line->trace->points->data;
  const guint n = line->trace->points->len;
  g_autoptr (GArray) lone = g_array_new (FALSE, FALSE, sizeof (QdPoint));

  qd_plot_series (line->cr, &line->view, points, n,
                  line->type->n_states > 0 ? QD_PLOT_STEPS : QD_PLOT_LINE, color);
  for (guint i = 0; i < n; i++)
    if ((i == 0 || isnan (points[i - 1].y)) && (i + 1 == n || isnan (points[i + 1].y)))
      g_array_append_val (lone, points[i]);
  qd_plot_series (line->cr, &line->view, (const QdPoint *) lone->data, lone->len, QD_PLOT_DOTS,
                  color);
}

/* Draws the line again, in the colour of an alarm, where it lies from @low to @high. */
static void
draw_alarm_band (const Line *line, double low, double high, QdColor color)
{
  const QdExtent *all = &line->view.extent;
  const QdExtent band = { all->x_min, MAX (low, all->y_min), all->x_max, MIN (high, all->y_max) };
  const QdRect rect = qd_view_to_rect (&line->view, &band);

  if (!(band.y_min < band.y_max))
    return;
  cairo_save (line->cr);
  qd_paint_clip (line->cr, &rect);
  qd_paint_fill (line->cr, &rect, qd_color_fade (color, 0.06));
  draw_trace (line, color);
  cairo_restore (line->cr);
}

/* Overlaid lines keep their own colours, which are all that tells them apart. */
static void
draw_limits (const Line *line, const QdLimits *limits, gboolean is_alone)
{
  const QdColor color =
      is_alone ? get_alarm_color (line->theme, limits->level) : qd_color_fade (line->color, 0.7);
  /* A state has no width of its own. */
  const double margin = line->type->n_states > 0 && limits->alarms_inside ? 0.3 : 0;

  if (is_alone ? margin == 0 : line->type->n_states == 0)
    {
      qd_plot_level (line->cr, &line->view, limits->low, color);
      qd_plot_level (line->cr, &line->view, limits->high, color);
    }
  if (is_alone && limits->alarms_inside)
    draw_alarm_band (line, limits->low - margin, limits->high + margin, color);
  else if (is_alone)
    {
      draw_alarm_band (line, -INFINITY, limits->low, color);
      draw_alarm_band (line, limits->high, INFINITY, color);
    }
}

static gboolean
has_state_labels (const QdParameterType *type)
{
  return type->n_states > 0 && type->n_states <= MAX_LABELLED_STATES;
}

/* In the current colour, for a scale that the axes do not label. */
static void
draw_scale (cairo_t *cr, const QdView *view, const QdParameterType *type, gboolean is_right)
{
  const QdTicks ticks = qd_ticks_choose (view->y_kind, view->extent.y_min, view->extent.y_max,
                                         view->frame.height, TICK_SPACING);
  const gboolean by_state = has_state_labels (type);
  const double x = is_right ? view->frame.x + view->frame.width + 8 : view->frame.x - 8;
  double last_y = NAN;

  for (int i = 0; i < (by_state ? (int) type->n_states : ticks.count); i++)
    {
      const double y =
          qd_view_to_y (view, by_state ? (double) type->states[i].first : qd_ticks_get (&ticks, i));

      if (!qd_rect_contains (&view->frame, view->frame.x, y) || fabs (y - last_y) < LABEL_HEIGHT)
        continue;
      last_y = y;
      qd_paint_text_within (cr, by_state ? type->states[i].label : qd_ticks_label (&ticks, i).text,
                            QD_TEXT_SMALL, x, y, !is_right, 0.5,
                            (is_right ? RIGHT_SCALE_MARGIN : LEFT_MARGIN) - 12);
    }
}

/* The latest value at or before @time, whenever it arrived. */
static const QdPoint *
find_point (const QdTrace *trace, double time)
{
  const QdPoint *found = NULL;

  for (guint i = 0; i < trace->points->len; i++)
    {
      const QdPoint *point = &g_array_index (trace->points, QdPoint, i);

      if (point->x <= time && !isnan (point->y) && (found == NULL || point->x >= found->x))
        found = point;
    }
  return found;
}

/* Marks the value at @time and writes it at the right of @heading. Returns the width that took. */
static double
draw_reading (const Line *line, const QdRect *heading, double time)
{
  const QdPoint *point = find_point (line->trace, time);
  cairo_t *cr = line->cr;
  g_autofree char *text = NULL;
  QdAlarmLevel level;

  if (point == NULL)
    return 0;
  level = qd_alarm_check (&line->type->alarm, point->y);
  qd_paint_set_color (cr,
                      level != QD_ALARM_NONE ? get_alarm_color (line->theme, level) : line->color);
  if (point->x >= line->view.extent.x_min)
    {
      cairo_arc (cr, qd_view_to_x (&line->view, point->x), qd_view_to_y (&line->view, point->y),
                 HEAD_RADIUS, 0, 2 * G_PI);
      cairo_fill (cr);
    }
  if (level == QD_ALARM_NONE)
    qd_paint_set_color (cr, line->theme->text);
  text = qd_parameter_type_describe (line->type, point->y);
  return qd_paint_text_within (cr, text, QD_TEXT_STRONG, heading->x + heading->width, heading->y, 1,
                               1, heading->width / 2)
      .width;
}

static char *
describe_series (const QdPass *pass, const QdSeries *series)
{
  const QdParameter *parameter = series->parameter;
  GString *text = g_string_new (parameter->type->unit);

  if (parameter->description != NULL && *parameter->description != '\0')
    g_string_append_printf (text, "%s%.*s", text->len > 0 ? " · " : "",
                            (int) strcspn (parameter->description, "\n"), parameter->description);
  if (pass->apids[series->apid].packets < pass->counts.packets)
    g_string_append_printf (text, "%sAPID %u", text->len > 0 ? " · " : "", series->apid);
  return g_string_free (text, FALSE);
}

/* The y of @heading is its foot. */
static void
draw_name (const Line *line, const QdPass *pass, const QdRect *heading)
{
  const QdSeries *series = line->trace->series;
  cairo_t *cr = line->cr;
  g_autofree char *detail = describe_series (pass, series);
  double used;

  qd_paint_set_color (cr, line->theme->text);
  used = 10
         + qd_paint_text_within (cr, series->parameter->name, QD_TEXT_STRONG, heading->x,
                                 heading->y, 0, 1, MAX (heading->width, 40))
               .width;
  qd_paint_set_color (cr, line->theme->dim_text);
  if (heading->width - used > 60)
    qd_paint_text_within (cr, detail, QD_TEXT_BODY, heading->x + used, heading->y, 0, 1,
                          heading->width - used);
}

static void
draw_heading (const Line *line, const QdPlots *plots, guint index, double time)
{
  const Strip strip = find_strip (plots, index);
  const QdRect *frame = &line->view.frame;
  const guint n = strip.end - strip.first, place = index - strip.first;
  const guint columns = count_legend_columns (strip, frame->width);
  const guint rows_below = (n - 1) / columns - place / columns;
  const double gap = 24, pitch = (frame->width + gap) / columns;
  QdRect heading = { frame->x + place % columns * pitch,
                     frame->y - 4 - LEGEND_ROW_HEIGHT * rows_below, pitch - gap };

  if (n > 1)
    {
      qd_paint_fill (line->cr, &(QdRect){ floor (heading.x), heading.y - 10, SWATCH_WIDTH, 3 },
                     line->color);
      heading.x += SWATCH_WIDTH + 6;
      heading.width -= SWATCH_WIDTH + 6;
    }
  heading.width -= 12 + draw_reading (line, &heading, time);
  draw_name (line, plots->pass, &heading);
}

/* The clock's days count from the date in the title. */
static double
find_origin (const QdTraces *traces)
{
  const QdPass *pass = traces->plots.pass;

  return pass->time_base == QD_TIME_CALENDAR
             ? floor (MAX (traces->start, pass->start) / QD_SECONDS_PER_DAY) * QD_SECONDS_PER_DAY
             : qd_pass_get_origin (pass);
}

static void
draw_time_title (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdTraces *traces)
{
  const QdPass *pass = traces->plots.pass;
  g_autofree char *title = NULL;

  if (pass->time_base == QD_TIME_CALENDAR && pass->time_scale != NULL)
    title = g_strdup_printf (_ ("Spacecraft time (%s), from %s"), pass->time_scale,
                             qd_label_date (find_origin (traces)).text);
  else if (pass->time_base == QD_TIME_CALENDAR)
    title = g_strdup_printf (pass->uses_frame_time ? _ ("Frame time, from %s")
                                                   : _ ("Spacecraft time, from %s"),
                             qd_label_date (find_origin (traces)).text);
  else if (pass->time_base == QD_TIME_SECONDS)
    title = g_strdup (pass->uses_frame_time ? _ ("Frame time since the first packet")
                                            : _ ("Spacecraft time since the first packet"));
  else if (pass->time_problem != NULL)
    title = g_strdup_printf (_ ("Packet number, as spacecraft time %s"), pass->time_problem);
  else
    title = g_strdup (_ ("Packet number"));
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, title, QD_TEXT_BODY, view->frame.x + view->frame.width / 2,
                 view->frame.y + view->frame.height + 26, 0.5, 0);
}

static void
draw_strip (const QdTraces *traces,
            Strip strip,
            cairo_t *cr,
            const QdRect *area,
            const QdTheme *theme,
            double cursor)
{
  const QdPlots *plots = &traces->plots;
  const QdParameterType *type = plots->series[strip.first]->parameter->type;
  const QdView first = qd_strip_chart_get_view (traces, strip.first, area);
  const guint second = find_second_scale (plots, strip);
  const gboolean is_last = strip.end == plots->count,
                 has_own_labels = has_state_labels (type) || second < strip.end;
  QdView scale = first;

  scale.extent.x_min -= find_origin (traces);
  scale.extent.x_max -= find_origin (traces);
  qd_draw_grid (cr, &scale, theme->grid);
  qd_draw_axes (cr, &scale, theme,
                (is_last ? QD_AXES_X_LABELS : 0) | (has_own_labels ? 0 : QD_AXES_Y_LABELS));
  if (is_last)
    draw_time_title (cr, &first, theme, traces);
  if (!isnan (cursor))
    qd_paint_hairline (cr, qd_view_to_x (&first, cursor), first.frame.y,
                       qd_view_to_x (&first, cursor), first.frame.y + first.frame.height,
                       theme->dim_text);

  for (guint i = strip.first; i < strip.end; i++)
    {
      const Line line = { cr,
                          theme,
                          &traces->traces[i],
                          plots->series[i]->parameter->type,
                          qd_strip_chart_get_view (traces, i, area),
                          get_line_color (theme, plots, i) };

      draw_trace (&line, line.color);
      for (guint k = 0; k < line.type->alarm.n_limits; k++)
        draw_limits (&line, &line.type->alarm.limits[k], strip.end - strip.first == 1);
      qd_paint_set_color (cr, second < strip.end ? line.color : theme->dim_text);
      if (i == second || (i == strip.first && has_own_labels))
        draw_scale (cr, &line.view, line.type, i == second);
      draw_heading (&line, plots, i, isnan (cursor) ? traces->now : cursor);
    }
}

void
qd_strip_chart_draw (const QdTraces *traces,
                     cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme,
                     double cursor)
{
  for (guint i = 0; i < traces->plots.count; i = find_strip (&traces->plots, i).end)
    draw_strip (traces, find_strip (&traces->plots, i), cr, area, theme, cursor);
}
