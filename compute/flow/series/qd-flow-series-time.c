/* The gaps between a series' steps, and what its steps are called. */

#include "qd-flow-file-cache.h"

#include "qd-sort.h"

#define DAY_S 86400

/* An interval this many times the usual one has lost a step. */
#define GAP_FACTOR 1.5

/* This many long intervals in a row are a slower pace, as late in a forecast. */
#define PACE_LENGTH 3

static const char *const month_names[] = {
  N_ ("January"),   N_ ("February"), N_ ("March"),    N_ ("April"),
  N_ ("May"),       N_ ("June"),     N_ ("July"),     N_ ("August"),
  N_ ("September"), N_ ("October"),  N_ ("November"), N_ ("December"),
};

/* To the next step; NaN if there is none. */
static double
get_interval (const QdFlowSeries *series, int step)
{
  return step >= 0 && step + 1 < series->n_steps
             ? series->steps[step + 1].time.seconds - series->steps[step].time.seconds
             : NAN;
}

static gboolean
keeps_pace (const QdFlowSeries *series, int step)
{
  const double interval = get_interval (series, step);
  int n = 1;

  for (int side = -1; side <= 1; side += 2)
    for (int i = step + side;
         n < PACE_LENGTH && fabs (get_interval (series, i) / interval - 1) < 0.15; i += side)
      n++;
  return n >= PACE_LENGTH;
}

/* Means of a day or more must follow on from each other: one January does not lead into the next.
 */
static gboolean
precedes_gap (const QdFlowSeries *series, int step)
{
  const QdFlowTime *time = &series->steps[step].time, *next = &series->steps[step + 1].time;
  const double interval = get_interval (series, step), length = time->end - time->start;

  if (length >= DAY_S && next->end > next->start && !series->contents->is_climatology)
    return interval <= 0 || next->start - time->end > length / 2;
  return (interval <= 0 && series->interval_s > 0)
         || (interval > GAP_FACTOR * series->interval_s && !keeps_pace (series, step));
}

void
qd_flow_series_find_gaps (QdFlowSeries *series)
{
  g_autofree double *intervals = g_new (double, series->n_steps);
  gsize n = 0;

  for (int step = 0; step < series->n_steps; step++)
    {
      const QdFlowTime *time = &series->steps[step].time;

      series->has_clock |= time->date.second != 0;
      if (get_interval (series, step) > 0)
        intervals[n++] = get_interval (series, step);
    }

  qd_sort_doubles (intervals, n);
  series->interval_s = n > 0 ? intervals[(n - 1) / 2] : NAN;
  for (int step = 0; step + 1 < series->n_steps; step++)
    series->steps[step].precedes_gap = precedes_gap (series, step);
  if (!qd_flow_date_is_known (&series->steps[0].time.date))
    series->interval_s = NAN;
}

static char *
describe_date (QdFlowDate date, gboolean has_clock)
{
  if (has_clock)
    return g_strdup_printf ("%04d-%02d-%02d %02d:%02d UTC", date.year, date.month, date.day,
                            date.second / 3600, date.second / 60 % 60);
  return g_strdup_printf ("%04d-%02d-%02d", date.year, date.month, date.day);
}

/* Whole days, months and years are named as such, up to and including the last. */
static char *
describe_period (const QdFlowContents *contents, const QdFlowTime *time)
{
  const QdFlowDate start = qd_flow_date_at (contents->calendar, time->start),
                   end = qd_flow_date_at (contents->calendar, time->end),
                   last = qd_flow_date_at (contents->calendar, time->end - 1);
  const gboolean has_clock = start.second != 0 || end.second != 0,
                 is_months = !has_clock && start.day == 1 && end.day == 1;
  g_autofree char *from = describe_date (start, has_clock),
                  *to = describe_date (has_clock ? end : last, has_clock);

  if (!qd_flow_date_is_known (&start) || !qd_flow_date_is_known (&last))
    return describe_date (time->date, TRUE);
  if (is_months && contents->is_climatology && last.year > start.year)
    return start.month == last.month
               ? g_strdup_printf (_ ("%s, %04d–%04d"), _ (month_names[start.month - 1]), start.year,
                                  last.year)
               : g_strdup_printf (_ ("%s to %s, %04d–%04d"), _ (month_names[start.month - 1]),
                                  _ (month_names[last.month - 1]), start.year, last.year);
  if (is_months && start.year == last.year && start.month == last.month)
    /* Translators: a month and its year. */
    return g_strdup_printf (_ ("%s %04d"), _ (month_names[start.month - 1]), start.year);
  if (is_months && start.year == last.year && start.month == 1 && last.month == 12)
    return g_strdup_printf (_ ("Year %04d"), start.year);
  if (g_str_equal (from, to))
    return g_steal_pointer (&from);
  return g_strdup_printf ("%.*s – %s", (int) (strlen (from) - has_clock * strlen (" UTC")), from,
                          to);
}

char *
qd_flow_series_describe_step (const QdFlowSeries *series, int step)
{
  const QdFlowTime *time = &series->steps[step].time;

  if (series->contents->counts_months && time->seconds >= 1 && time->seconds <= 12)
    return g_strdup (_ (month_names[(int) time->seconds - 1]));
  if (!qd_flow_date_is_known (&time->date))
    return g_strdup_printf (_ ("Time step %d of %d"), step + 1, series->n_steps);
  if (time->end > time->start)
    return describe_period (series->contents, time);
  return describe_date (time->date, series->has_clock);
}

char *
qd_flow_series_describe_moment (const QdFlowSeries *series, int step, double blend)
{
  const QdFlowTime *time = &series->steps[step].time;
  g_autofree char *from = NULL, *to = NULL;

  if (blend == 0)
    return qd_flow_series_describe_step (series, step);
  if (qd_flow_date_is_known (&time->date) && !isnan (get_interval (series, step))
      && !(time->end > time->start))
    return describe_date (qd_flow_date_at (series->contents->calendar,
                                           time->seconds + blend * get_interval (series, step)),
                          TRUE);

  from = qd_flow_series_describe_step (series, step);
  to = qd_flow_series_describe_step (series, step + 1);
  return g_strdup_printf ("%s → %s", from, to);
}
