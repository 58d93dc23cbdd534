#include "qd-strip-chart.h"

#define N_BINS 4096
#define POINTS_PER_BIN 4
#define DAYS_FROM_1958_TO_1970 4383

#define LEFT_MARGIN 84
#define RIGHT_MARGIN 28
#define TOP_MARGIN 6
#define BOTTOM_MARGIN 48
#define HEADING_HEIGHT 30
#define MAX_LABELLED_STATES 8
#define HEAD_RADIUS 3.5

QdStripChart *
qd_strip_chart_new (const QdPass *pass, const GPtrArray *series, double start, double end)
{
  QdStripChart *chart = g_new0 (QdStripChart, 1);

  *chart = (QdStripChart){ pass, start, end, NAN, .n_traces = MIN (series->len, QD_MAX_STRIPS) };
  for (guint i = 0; i < chart->n_traces; i++)
    chart->traces[i] = (QdTrace){ series->pdata[i], g_array_new (FALSE, FALSE, sizeof (QdPoint)),
                                  N_BINS / (end - start), -INFINITY };
  return chart;
}

void
qd_strip_chart_free (QdStripChart *chart)
{
  for (guint i = 0; i < chart->n_traces; i++)
    g_array_unref (chart->traces[i].points);
  g_free (chart);
}

/* A full bin holds its first point, two extremes and its last, which @point now replaces. */
static void
merge_into_bin (QdPoint *bin, QdPoint point)
{
  const QdPoint middle[] = { bin[1], bin[2], bin[3] };
  guint low = 0, high = 0;

  for (guint i = 1; i < G_N_ELEMENTS (middle); i++)
    {
      low = middle[i].y < middle[low].y ? i : low;
      high = middle[i].y > middle[high].y ? i : high;
    }
  bin[1] = middle[MIN (low, high)];
  bin[2] = middle[MAX (low, high)];
  bin[3] = point;
}

static void
add_point (QdTrace *trace, QdPoint point)
{
  const double bin = floor (point.x * trace->bins_per_unit);

  if (!isfinite (point.y))
    {
      trace->has_gap = TRUE;
      return;
    }

  if (bin != trace->bin)
    {
      if (trace->has_gap || bin < trace->bin)
        g_array_append_val (trace->points, ((QdPoint){ point.x, NAN }));
      trace->bin = bin;
      trace->bin_start = trace->points->len;
    }
  trace->has_gap = FALSE;

  if (trace->points->len - trace->bin_start < POINTS_PER_BIN)
    g_array_append_val (trace->points, point);
  else
    merge_into_bin (&g_array_index (trace->points, QdPoint, trace->bin_start), point);
}

void
qd_strip_chart_add_packet (QdStripChart *chart, const QdPacket *packet, double time)
{
  for (QdTrace *trace = chart->traces; trace < chart->traces + chart->n_traces; trace++)
    if (trace->series->apid == packet->layout->apid)
      {
        const QdField *field = qd_layout_find_field (packet->layout, trace->series->parameter);

        trace->has_gap |= packet->follows_gap;
        if (field != NULL)
          add_point (trace, (QdPoint){ time, qd_packet_get_number (packet, field->column) });
      }
}

static QdLabel
label_date (double time)
{
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc (
      floor (time) - (double) DAYS_FROM_1958_TO_1970 * QD_SECONDS_PER_DAY);
  QdLabel label = { "" };

  if (date != NULL)
    g_snprintf (label.text, sizeof label.text, "%04d-%02d-%02d", g_date_time_get_year (date),
                g_date_time_get_month (date), g_date_time_get_day_of_month (date));
  return label;
}

/* With an unknown epoch, the axis counts from the first packet. */
static double
get_origin (const QdPass *pass)
{
  return pass->time_base == QD_TIME_SECONDS ? pass->start : 0;
}

QdLabel
qd_pass_label_time (const QdPass *pass, double time, gboolean with_date)
{
  const double elapsed = floor (time - get_origin (pass));
  QdLabel label = qd_label_clock (elapsed, 0);

  if (pass->time_base == QD_TIME_PACKETS)
    g_snprintf (label.text, sizeof label.text, _ ("packet %s"),
                qd_label_count (MAX (time, 0)).text);
  else if (pass->time_base == QD_TIME_CALENDAR && with_date)
    g_snprintf (label.text, sizeof label.text, "%s %s", label_date (time).text,
                qd_label_clock (elapsed, 0).text);
  else if (pass->time_base == QD_TIME_SECONDS && pass->end - pass->start >= QD_SECONDS_PER_DAY)
    g_snprintf (label.text, sizeof label.text, _ ("%s s"), qd_label_count (MAX (elapsed, 0)).text);
  return label;
}

static gboolean
has_state_labels (const QdParameterType *type)
{
  return type->n_states > 0 && type->n_states <= MAX_LABELLED_STATES;
}

/* The scale is that of the whole pass, so that it holds still while the plot scrolls. Limits close
 * to the values are taken in. */
static void
find_range (const QdSeries *series, double *low, double *high)
{
  const QdParameterType *type = series->parameter->type;
  const double min = qd_statistics_get_min (&series->values),
               max = qd_statistics_get_max (&series->values);
  const double reach = 0.5 * (max - min);

  *low = min;
  *high = max;
  for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS && type->has_limits; level++)
    {
      if (type->limits[level].low >= min - reach)
        *low = MIN (*low, type->limits[level].low);
      if (type->limits[level].high <= max + reach)
        *high = MAX (*high, type->limits[level].high);
    }
}

static void
find_visible_range (const QdTrace *trace, double *low, double *high)
{
  *low = *high = NAN;
  for (guint i = 0; i < trace->points->len; i++)
    {
      *low = fmin (*low, g_array_index (trace->points, QdPoint, i).y);
      *high = fmax (*high, g_array_index (trace->points, QdPoint, i).y);
    }
}

QdView
qd_strip_chart_get_view (const QdStripChart *chart, guint index, const QdRect *area)
{
  const QdRect stack = qd_rect_inset (*area, LEFT_MARGIN, TOP_MARGIN, RIGHT_MARGIN, BOTTOM_MARGIN);
  const double pitch = floor (stack.height / chart->n_traces);
  const QdTrace *trace = &chart->traces[index];
  QdView view = {
    .frame = { stack.x, stack.y + index * pitch + HEADING_HEIGHT, floor (stack.width),
               MAX (pitch - HEADING_HEIGHT, 1) },
    .extent = { .x_min = chart->start, .x_max = chart->end },
    .x_kind = chart->pass->time_base == QD_TIME_PACKETS ? QD_AXIS_WHOLE : QD_AXIS_CLOCK,
    .y_kind = trace->series->values.n_reals > 0 ? QD_AXIS_NUMBER : QD_AXIS_WHOLE,
  };

  find_range (trace->series, &view.extent.y_min, &view.extent.y_max);
  if (!isfinite (view.extent.y_max - view.extent.y_min))
    find_visible_range (trace, &view.extent.y_min, &view.extent.y_max);
  qd_plot_pad_range (&view.extent.y_min, &view.extent.y_max);
  return view;
}

static QdColor
get_alarm_color (const QdTheme *theme, QdAlarmLevel level)
{
  return level >= QD_ALARM_DISTRESS ? theme->danger : theme->warning;
}

/* Orange and red stay free for the limits. */
static QdColor
get_line_color (const QdTheme *theme, guint index)
{
  static const guint cool_colors[] = { 0, 2, 3, 4 };

  return theme->series[cool_colors[index % G_N_ELEMENTS (cool_colors)]];
}

static void
draw_limits (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdParameterType *type)
{
  for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS && type->has_limits; level++)
    {
      qd_plot_level (cr, view, type->limits[level].low, get_alarm_color (theme, level));
      qd_plot_level (cr, view, type->limits[level].high, get_alarm_color (theme, level));
    }
}

/* Draws the line again, in the colour of an alarm, where it lies from @low to @high. */
static void
draw_line_between (cairo_t *cr,
                   const QdView *view,
                   const QdTrace *trace,
                   double low,
                   double high,
                   QdColor color)
{
  const QdExtent band = { view->extent.x_min, MAX (low, view->extent.y_min), view->extent.x_max,
                          MIN (high, view->extent.y_max) };
  const QdRect rect = qd_view_to_rect (view, &band);

  if (!(band.y_min < band.y_max))
    return;
  cairo_save (cr);
  qd_paint_clip (cr, &rect);
  qd_paint_fill (cr, &rect, qd_color_fade (color, 0.06));
  qd_plot_series (cr, view, (const QdPoint *) trace->points->data, trace->points->len, QD_PLOT_LINE,
                  color);
  cairo_restore (cr);
}

static void
draw_line (cairo_t *cr,
           const QdView *view,
           const QdTheme *theme,
           const QdTrace *trace,
           QdColor color)
{
  const QdParameterType *type = trace->series->parameter->type;

  qd_plot_series (cr, view, (const QdPoint *) trace->points->data, trace->points->len,
                  type->n_states > 0 ? QD_PLOT_STEPS : QD_PLOT_LINE, color);
  for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS && type->has_limits; level++)
    {
      draw_line_between (cr, view, trace, -INFINITY, type->limits[level].low,
                         get_alarm_color (theme, level));
      draw_line_between (cr, view, trace, type->limits[level].high, INFINITY,
                         get_alarm_color (theme, level));
    }
}

static void
draw_state_labels (cairo_t *cr,
                   const QdView *view,
                   const QdTheme *theme,
                   const QdParameterType *type)
{
  qd_paint_set_color (cr, theme->dim_text);
  for (guint i = 0; i < type->n_states; i++)
    {
      const double y = qd_view_to_y (view, type->states[i].first);

      if (qd_rect_contains (&view->frame, view->frame.x, y))
        qd_paint_text_within (cr, type->states[i].label, QD_TEXT_SMALL, view->frame.x - 8, y, 1,
                              0.5, LEFT_MARGIN - 12);
    }
}

/* The last value at or before @time. */
static const QdPoint *
find_point (const QdTrace *trace, double time)
{
  for (guint i = trace->points->len; i-- > 0;)
    {
      const QdPoint *point = &g_array_index (trace->points, QdPoint, i);

      if (point->x <= time && !isnan (point->y))
        return point;
    }
  return NULL;
}

static char *
describe_value (const QdSeries *series, double value)
{
  const QdParameterType *type = series->parameter->type;
  const char *label = type->n_states > 0 ? qd_parameter_type_get_label (type, value) : NULL;

  return label != NULL
             ? g_strdup (label)
             : g_strjoin (" ", qd_label_number (value, series->values.n_reals > 0 ? 6 : 15).text,
                          type->unit, NULL);
}

/* Marks the value at @time and writes it above the frame. Returns the width that took. */
static double
draw_reading (cairo_t *cr,
              const QdView *view,
              const QdTheme *theme,
              const QdTrace *trace,
              QdColor color,
              double time)
{
  const QdPoint *point = find_point (trace, time);
  g_autofree char *text = NULL;
  QdAlarmLevel level;

  if (point == NULL)
    return 0;

  level = qd_parameter_type_check_limits (trace->series->parameter->type, point->y);
  qd_paint_set_color (cr, level != QD_ALARM_NONE ? get_alarm_color (theme, level) : color);
  if (point->x >= view->extent.x_min)
    {
      cairo_arc (cr, qd_view_to_x (view, point->x), qd_view_to_y (view, point->y), HEAD_RADIUS, 0,
                 2 * G_PI);
      cairo_fill (cr);
    }

  if (level == QD_ALARM_NONE)
    qd_paint_set_color (cr, theme->text);
  text = describe_value (trace->series, point->y);
  return qd_paint_text_within (cr, text, QD_TEXT_STRONG, view->frame.x + view->frame.width,
                               view->frame.y - 4, 1, 1, view->frame.width / 2)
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

static void
draw_heading (cairo_t *cr,
              const QdView *view,
              const QdTheme *theme,
              const QdPass *pass,
              const QdSeries *series,
              double room)
{
  g_autofree char *detail = describe_series (pass, series);
  const double y = view->frame.y - 4;
  double used;

  qd_paint_set_color (cr, theme->text);
  used = 10
         + qd_paint_text_within (cr, series->parameter->name, QD_TEXT_STRONG, view->frame.x, y, 0,
                                 1, MAX (room, 40))
               .width;
  qd_paint_set_color (cr, theme->dim_text);
  if (room - used > 40)
    qd_paint_text_within (cr, detail, QD_TEXT_BODY, view->frame.x + used, y, 0, 1, room - used);
}

static void
draw_time_title (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdStripChart *chart)
{
  const QdPass *pass = chart->pass;
  g_autofree char *title = pass->time_base == QD_TIME_CALENDAR
                               ? g_strdup_printf (_ ("Spacecraft time, from %s"),
                                                  label_date (MAX (chart->start, pass->start)).text)
                               : g_strdup (pass->time_base == QD_TIME_SECONDS
                                               ? _ ("Spacecraft time since the first packet")
                                               : _ ("Packet number"));

  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, title, QD_TEXT_BODY, view->frame.x + view->frame.width / 2,
                 view->frame.y + view->frame.height + 26, 0.5, 0);
}

static void
draw_strip (const QdStripChart *chart,
            guint index,
            cairo_t *cr,
            const QdRect *area,
            const QdTheme *theme,
            double cursor)
{
  const QdTrace *trace = &chart->traces[index];
  const QdParameterType *type = trace->series->parameter->type;
  const QdView view = qd_strip_chart_get_view (chart, index, area);
  const gboolean is_last = index + 1 == chart->n_traces;
  const QdColor color = get_line_color (theme, index);
  QdView scale = view;
  double reading_width;

  scale.extent.x_min -= get_origin (chart->pass);
  scale.extent.x_max -= get_origin (chart->pass);
  qd_draw_grid (cr, &scale, theme->grid);
  draw_limits (cr, &view, theme, type);
  draw_line (cr, &view, theme, trace, color);
  qd_draw_axes (cr, &scale, theme,
                (is_last ? QD_AXES_X_LABELS : 0)
                    | (has_state_labels (type) ? 0 : QD_AXES_Y_LABELS));
  if (has_state_labels (type))
    draw_state_labels (cr, &view, theme, type);
  if (is_last)
    draw_time_title (cr, &view, theme, chart);

  if (!isnan (cursor))
    qd_paint_hairline (cr, qd_view_to_x (&view, cursor), view.frame.y, qd_view_to_x (&view, cursor),
                       view.frame.y + view.frame.height, theme->dim_text);
  reading_width =
      draw_reading (cr, &view, theme, trace, color, isnan (cursor) ? chart->now : cursor);
  draw_heading (cr, &view, theme, chart->pass, trace->series,
                view.frame.width - reading_width - 16);
}

void
qd_strip_chart_draw (const QdStripChart *chart,
                     cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme,
                     double cursor)
{
  for (guint i = 0; i < chart->n_traces; i++)
    draw_strip (chart, i, cr, area, theme, cursor);
}
