#include "qd-flow-dates.h"

#include "qd-text.h"

#define DAY_S 86400

/* What a text names: a step, or the seconds from @start up to but not including @end. */
typedef struct
{
  double step; /* NaN for a date */
  double start, end;
} Span;

static double
count_seconds (QdCalendar calendar, const char *date)
{
  g_autofree char *text = g_strconcat ("seconds since ", date, NULL);
  QdFlowTimeUnits units = { calendar };

  return qd_flow_time_units_reparse (&units, text) ? qd_flow_time_units_to_seconds (&units, 0)
                                                   : NAN;
}

static gboolean
parse_span (const QdFlowSeries *series, const char *text, Span *span)
{
  const QdCalendar calendar = series->metadata->calendar;
  g_auto (GStrv) parts = NULL;
  double later;

  if (qd_text_to_double (text, &span->step))
    return span->step >= 0 && span->step < G_MAXINT && span->step == floor (span->step);

  /* Gives the date, its day if it has one, and its time. */
  parts = g_regex_split_simple (
      "^(\\d{1,5}[-/]\\d\\d?(?:[-/](\\d\\d?))?)(?(2)([T ](?:[01]?\\d|2[0-3])"
      "(?::[0-5]\\d){0,2}(?:\\.\\d+)? ?(?:Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?)?)$",
      text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
  if (g_strv_length (parts) < 3)
    return FALSE;

  *span = (Span){ NAN, count_seconds (calendar, text) };
  later = span->start + 31 * DAY_S;
  if (*parts[2] == '\0')
    span->end = later - (qd_flow_date_at (calendar, later).day - 1) * DAY_S;
  else if (qd_flow_date_at (calendar, count_seconds (calendar, parts[1])).day
           == g_ascii_strtod (parts[2], NULL))
    span->end = span->start + (*parts[3] == '\0' ? DAY_S : 1);
  return !isnan (span->start) && span->end > span->start;
}

static gboolean
fail_outside (const QdFlowSeries *series, const char *text, GError **error)
{
  g_autofree char *first = qd_flow_series_describe_step (series, 0),
                  *last = qd_flow_series_describe_step (series, series->n_steps - 1);

  if (!qd_flow_date_is_known (&series->steps[0].time.date))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The time steps have no dates: they are numbered from 0 to %d."),
                    series->n_steps - 1);
  return qd_fail (error, QD_ERROR_USAGE,
                  _ ("There are no currents for “%s”: the series runs from %s to %s."), text, first,
                  last);
}

/* Whether a date is in the series' periods, or less than @reach intervals from its steps. */
static gboolean
is_within (const QdFlowSeries *series, const Span *span, double reach)
{
  const QdFlowTime *first = &series->steps[0].time,
                   *last = &series->steps[series->n_steps - 1].time;
  const double margin = MAX (reach * series->interval_s, 1);

  return qd_flow_date_is_known (&first->date)
         && (first->end > first->start
                 ? span->end > first->start
                 : span->end > first->seconds || span->start > first->seconds - margin)
         && span->start < (last->end > last->start ? last->end : last->seconds + margin);
}

/* The least is the best. The periods of a climatology all overlap, so its months decide. */
static double
measure_misfit (const QdFlowMetadata *metadata, const QdFlowTime *time, const Span *span)
{
  if (metadata->is_climatology)
    {
      const QdFlowDate date = qd_flow_date_at (metadata->calendar, span->start);

      return 100 * fabs (remainder (date.month - time->date.month, 12))
             + ABS (date.day - time->date.day);
    }
  if (time->seconds >= span->start && time->seconds < span->end)
    return -2;
  if (span->start >= time->start && span->start < time->end)
    return -1;
  return MAX (span->start - time->seconds, time->seconds - span->end);
}

static gboolean
find_step (const QdFlowSeries *series, const char *text, Span *span, int *step, GError **error)
{
  double least = INFINITY;

  if (!parse_span (series, text, span))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("“%s” is neither a step’s number nor a date of the file’s calendar, such as 2002-07-15 or 2002-07-15T06:00."),
        text);
  if (!isnan (span->step))
    {
      *step = span->step;
      return qd_flow_series_check_step (series, *step, error);
    }

  for (int i = 0; i < series->n_steps; i++)
    {
      const double misfit = measure_misfit (series->metadata, &series->steps[i].time, span);

      *step = misfit < least ? i : *step;
      least = fmin (least, misfit);
    }
  return is_within (series, span, 0.5) || fail_outside (series, text, error);
}

gboolean
qd_flow_series_find_step (const QdFlowSeries *series, const char *text, int *step, GError **error)
{
  return text == NULL || find_step (series, text, &(Span){ 0 }, step, error);
}

gboolean
qd_flow_series_find_moment (const QdFlowSeries *series,
                            const char *text,
                            double *seconds,
                            GError **error)
{
  const double first = series->steps[0].time.seconds,
               last = series->steps[series->n_steps - 1].time.seconds;
  Span span = { 0 };
  int step = 0;

  if (!find_step (series, text, &span, &step, error))
    return FALSE;

  /* A lone step is all that is known of its period. */
  *seconds = isnan (span.step) && series->n_steps > 1 ? MAX (span.start, first)
                                                      : series->steps[step].time.seconds;
  return !isnan (span.step) || series->n_steps == 1 || (span.end > first && span.start <= last)
         || fail_outside (series, text, error);
}

/* A time of day has colons too, so each is tried. An end that is left out keeps its value. */
static gboolean
parse_ends (const QdFlowSeries *series, const char *text, Span ends[2])
{
  const Span all[] = { ends[0], ends[1] };

  if (parse_span (series, text, &ends[0]))
    {
      ends[1] = ends[0];
      ends[1].step++;
      return TRUE;
    }

  for (const char *colon = text; (colon = strchr (colon, ':')) != NULL; colon++)
    {
      g_autofree char *first = g_strndup (text, colon - text);

      memcpy (ends, all, sizeof all);
      if ((*first == '\0' || parse_span (series, first, &ends[0]))
          && (colon[1] == '\0' || parse_span (series, colon + 1, &ends[1])))
        return TRUE;
    }
  return FALSE;
}

gboolean
qd_flow_series_find_steps (const QdFlowSeries *series,
                           const char *text,
                           QdRange *steps,
                           GError **error)
{
  Span ends[] = { { 0 }, { series->n_steps } };
  gboolean has_date = FALSE;

  if (text != NULL && !g_str_equal (text, "all") && !parse_ends (series, text, ends))
    return qd_fail (error, QD_ERROR_USAGE, _ ("The time steps “%s” are not A:B or all."), text);

  for (int i = 0; i < 2; i++)
    if (isnan (ends[i].step))
      {
        const double limit = i == 0 ? ends[i].start : ends[i].end;
        int n = 0;

        if (!is_within (series, &ends[i], 1))
          return fail_outside (series, text, error);
        while (n < series->n_steps && series->steps[n].time.seconds < limit)
          n++;
        ends[i].step = n;
        has_date = TRUE;
      }

  if (ends[0].step >= ends[1].step && has_date)
    return qd_fail (error, QD_ERROR_USAGE, _ ("No time step is dated within “%s”."), text);
  if (ends[0].step >= ends[1].step || ends[1].step > series->n_steps)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The time steps “%s” are not within 0:%d. A:B runs from A up to but not including B."),
        text, series->n_steps);

  *steps = (QdRange){ ends[0].step, ends[1].step - ends[0].step };
  return TRUE;
}
