#include "qd-drift-time.h"

/* Dates are rounded to the second, and typed days less finely. */
#define SLACK_S 1

double
qd_drift_get_time (const QdFlowSeries *series, int step, double blend)
{
  const QdFlowTime *time = &series->steps[step].time;
  const gboolean is_mean = time->end > time->start && !series->metadata->is_climatology;
  const double seconds = is_mean ? round ((time->start + time->end) / 2) : time->seconds;

  if (blend > 0)
    return seconds + blend * (qd_drift_get_time (series, step + 1, 0) - seconds);
  return isnan (seconds) ? 0 : seconds;
}

static gboolean
has_step (const QdFlowSeries *series, int step)
{
  return step >= 0 && step < series->n_steps;
}

int
qd_drift_find_step (const QdFlowSeries *series, double start_s, int sense)
{
  int step = sense > 0 ? 0 : series->n_steps - 1;

  while (has_step (series, step + sense)
         && sense * (qd_drift_get_time (series, step + sense, 0) - start_s) <= 0)
    step += sense;
  return step;
}

double
qd_drift_find_position (const QdFlowSeries *series, double seconds)
{
  const int step = qd_drift_find_step (series, seconds, 1);
  const double from = qd_drift_get_time (series, step, 0);

  return has_step (series, step + 1) && seconds > from
             ? step + (seconds - from) / (qd_drift_get_time (series, step + 1, 0) - from)
             : step;
}

static int
find_last_step (const QdFlowSeries *series, double start_s, int sense)
{
  int step = qd_drift_find_step (series, start_s, sense);

  while (has_step (series, step + sense) && !series->steps[MIN (step, step + sense)].precedes_gap)
    step += sense;
  return step;
}

double
qd_drift_count_days (const QdFlowSeries *series, double start_s, int sense)
{
  const double end_s = qd_drift_get_time (series, find_last_step (series, start_s, sense), 0);

  if (qd_drift_is_steady (series))
    return INFINITY;
  return isnan (series->interval_s) ? 0 : MAX (sense * (end_s - start_s), 0) / QD_DAY_S;
}

gboolean
qd_drift_check_days (const QdFlowSeries *series, double start_s, double days, GError **error)
{
  const int sense = days < 0 ? -1 : 1, last = find_last_step (series, start_s, sense);
  const double most = qd_drift_count_days (series, start_s, sense);
  g_autofree char *when = qd_flow_series_describe_step (series, last);

  if (fabs (days) <= most + SLACK_S / QD_DAY_S)
    return TRUE;
  if (isnan (series->interval_s))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The %d time steps have no dates, so nothing tells how many days lie between "
           "them, and nothing can drift through them."),
        series->n_steps);
  return qd_fail (
      error, QD_ERROR_INPUT,
      has_step (series, last + sense) ? _ (
          "A drift of %s days would cross a gap in time at %s. There are %s days up to the gap.")
      : sense > 0
          ? _ (
              "A drift of %s days would go past the last time step, %s. There are %s days after its start.")
          : _ (
              "A drift of %s days would go back past the first time step, %s. There are %s days before its start."),
      qd_label_number (fabs (days), 7).text, when, qd_label_number (most, 7).text);
}

/* A divisor of the hour, so that steps meet the usual times of fields. */
double
qd_drift_choose_step (const QdFlowSeries *series, double cell_share, double diffusivity)
{
  static const double steps[] = { 3600, 1800, 1200, 900, 600, 300, 180, 120, 60, 30, 20, 10, 5, 2 };
  const double cell_m =
      series->grid->finest * QD_RADIANS_PER_DEGREE * series->grid->ground.radius_m;
  const double longest = fmin (
      fmin (cell_share * cell_m / series->speed_scale.high, cell_m * cell_m / (2 * diffusivity)),
      series->interval_s);

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    if (steps[i] <= longest)
      return steps[i];
  return exp2 (floor (log2 (MAX (longest, 1e-3))));
}

QdLabel
qd_label_period (double seconds)
{
  const double unit = seconds >= 2 * QD_DAY_S ? QD_DAY_S
                      : seconds >= 2 * 3600   ? 3600
                      : seconds >= 120        ? 60
                                              : 1;
  QdLabel label;

  g_snprintf (label.text, sizeof label.text,
              unit == QD_DAY_S ? _ ("%s days")
              : unit == 3600   ? _ ("%s hours")
              : unit == 60     ? _ ("%s minutes")
                               : _ ("%s s"),
              qd_label_number (round (10 * seconds / unit) / 10, 6).text);
  return label;
}
