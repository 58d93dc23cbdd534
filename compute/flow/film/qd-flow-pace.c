#include "qd-flow-pace.h"

/* A step's share of the film may be this far from its share of the time, so months count alike. */
#define TOLERANCE 0.15

/* Steps far shorter than the usual one, and gaps far longer, do not make a film endless. */
#define LEAST_SHARE (1.0 / 24)
#define MOST_BEATS 1000

/* NaN where the time is not known, or does not advance. */
static double
get_interval (const QdFlowSeries *series, int step)
{
  const double interval = series->steps[step + 1].time.seconds - series->steps[step].time.seconds;

  return interval > 0 && series->interval_s > 0 ? MAX (interval, LEAST_SHARE * series->interval_s)
                                                : NAN;
}

static gboolean
divides_all (const QdFlowSeries *series, double beat)
{
  for (int step = 0; step + 1 < series->n_steps; step++)
    if (fabs (remainder (get_interval (series, step), beat))
        > TOLERANCE * get_interval (series, step))
      return FALSE;
  return TRUE;
}

gsize *
qd_flow_number_frames (const QdFlowSeries *series, int substeps, gboolean is_by_date)
{
  gsize *numbers = g_new0 (gsize, series->n_steps);
  double shortest = NAN;
  int parts = 1;

  for (int step = 0; step + 1 < series->n_steps; step++)
    shortest = fmin (shortest, get_interval (series, step));
  while (!divides_all (series, shortest / parts))
    parts++;

  for (int step = 0; step + 1 < series->n_steps; step++)
    {
      const double beats = fmax (get_interval (series, step) / shortest, 1) * parts;

      numbers[step + 1] =
          numbers[step] + substeps * (is_by_date ? lround (MIN (beats, MOST_BEATS)) : 1);
    }
  return numbers;
}
