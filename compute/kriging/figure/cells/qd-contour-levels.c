#include "qd-contour-levels.h"

#define USUAL_LEVELS 12
#define PEAK_LEVELS 5
#define MAX_LEVELS 1000
#define MIN_CONTOUR_POINTS 12
#define MAX_CONTOUR_POINTS 24000 /* more would hide the map, and be slow to draw */

gboolean
qd_contour_levels_choose (QdTicks *levels,
                          double low,
                          double high,
                          const QdKrigingFigureParams *params,
                          GError **error)
{
  const double interval = params->interval;

  if (params->contours.n > 0)
    {
      *levels = qd_ticks_list (params->contours.values, params->contours.n);
      return isnan (interval)
             || qd_fail (error, QD_ERROR_USAGE,
                         _ ("Contours take either listed levels or an interval."));
    }

  *levels = params->log_scale && low > 0
                ? qd_ticks_choose_log (low, high, USUAL_LEVELS)
                : qd_ticks_choose (QD_AXIS_NUMBER, low, high, USUAL_LEVELS, 1);
  if (!(high - low > 1e-9 * fabs (high)))
    levels->count = 0;
  else if ((high - low) / interval > MAX_LEVELS)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A contour interval of %g would give over %d levels. Choose %.2g or more."),
                    interval, MAX_LEVELS, 1.1 * (high - low) / MAX_LEVELS);
  else if (!isnan (interval))
    *levels = (QdTicks){ QD_AXIS_NUMBER, ceil (low / interval) * interval, interval,
                         floor (high / interval) - ceil (low / interval) + 1 };
  return TRUE;
}

QdContours *
qd_contours_trace_for_map (const QdContourField *field, QdTicks levels, int threads)
{
  QdContours *contours = qd_contours_trace (field, levels, threads);
  QdContour *lines = (QdContour *) contours->lines->data;

  for (guint least = MIN_CONTOUR_POINTS, n_points = G_MAXUINT; n_points > MAX_CONTOUR_POINTS;
       least *= 1.5)
    {
      guint n_kept = n_points = 0;

      for (guint i = 0; i < contours->lines->len; i++)
        if (lines[i].n_points >= least)
          {
            n_points += lines[i].n_points;
            lines[n_kept++] = lines[i];
          }
      g_array_set_size (contours->lines, n_kept);
    }
  return contours;
}

QdContours *
qd_contours_trace_peaks (const QdContourField *field, const QdColorbar *bar, int threads)
{
  const double low = qd_colorbar_stretch (bar, bar->low),
               high = qd_colorbar_stretch (bar, bar->high);
  double peak = -INFINITY;

  for (int point = 0; point < field->size.width * field->size.height; point++)
    peak = MAX (field->values[point], peak);
  if (high <= low || qd_colorbar_stretch (bar, peak) < 2 * high - low)
    return NULL;
  return qd_contours_trace_for_map (
      field, qd_ticks_choose (QD_AXIS_NUMBER, bar->high, peak, PEAK_LEVELS, 1), threads);
}
