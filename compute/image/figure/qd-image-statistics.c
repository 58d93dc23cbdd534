#include "qd-image-statistics.h"

#include "qd-plot.h"
#include "qd-sort.h"

#define BINS 64

static QdStretch
widen (QdStretch span, const GArray *sorted)
{
  return (QdStretch){ MIN (span.low, g_array_index (sorted, double, 0)),
                      MAX (span.high, g_array_index (sorted, double, sorted->len - 1)) };
}

QdImageStatistics *
qd_image_statistics_new (const QdImageResult *result, int band, int threads, GError **error)
{
  QdImageStatistics *statistics = g_new0 (QdImageStatistics, 1);
  g_autoptr (GArray) changes = NULL;
  const struct
  {
    GArray **values;
    const QdPixels *pixels, *base;
  } samples[] = { { &statistics->before, result->input->noisy },
                  { &statistics->after, result->filtered },
                  { &changes, result->filtered, result->input->noisy } };
  const double *sorted;
  guint unchanged = 0;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    *samples[i].values = qd_pixels_sample (samples[i].pixels, samples[i].base, band);

  statistics->span = statistics->stretch = qd_stretch_choose (result->input->clean, band);
  if (statistics->before->len > 0 && statistics->after->len > 0)
    statistics->span = widen (widen (statistics->span, statistics->before), statistics->after);

  sorted = (const double *) changes->data;
  while (unchanged < changes->len && sorted[unchanged] == 0)
    unchanged++;
  statistics->changed = changes->len > 0 ? 1 - (double) unchanged / changes->len : 0;
  statistics->large_change =
      unchanged < changes->len
          ? qd_sorted_quantile (sorted + unchanged, changes->len - unchanged, 0.99)
          : statistics->stretch.high - statistics->stretch.low;

  if (result->input->noisy != result->input->clean)
    {
      qd_psnr_add (&statistics->psnr_before, result->input->clean, result->input->noisy);
      qd_psnr_add (&statistics->psnr_after, result->input->clean, result->filtered);
    }
  statistics->band = band;
  statistics->profile = qd_color_profile_new (result->input->clean);
  if (!qd_clipping_add (&statistics->clipping, &result->chain, result->input->noisy, 1,
                        QD_PARAM_UNSET, error))
    g_clear_pointer (&statistics, qd_image_statistics_free);
  return statistics;
}

void
qd_image_statistics_free (QdImageStatistics *statistics)
{
  g_array_unref (statistics->before);
  g_array_unref (statistics->after);
  g_clear_pointer (&statistics->profile, qd_color_profile_free);
  g_free (statistics);
}

/* Each sample is spread over the step to the next level that the image has, so that integer levels
 * do not beat against the bins. Returns the fullest bin's share. */
static double
fill_bins (const GArray *values, QdStretch stretch, QdPoint points[BINS + 1])
{
  const double width = (stretch.high - stretch.low) / BINS, *value = (const double *) values->data;
  double step = width, most = 0;

  for (guint i = 1; i < values->len; i++)
    step = value[i] > value[i - 1] ? MIN (step, value[i] - value[i - 1]) : step;

  for (int bin = 0; bin <= BINS; bin++)
    points[bin] = (QdPoint){ stretch.low + bin * width, 0 };
  for (guint i = 0; i < values->len; i++)
    {
      const double bin = (value[i] + step * (i % 16 - 7.5) / 16 - stretch.low) / width;

      points[(int) CLAMP (bin, 0, BINS - 1)].y += 1.0 / values->len;
    }
  points[BINS].y = points[BINS - 1].y;

  for (int bin = 0; bin < BINS; bin++)
    most = MAX (most, points[bin].y);
  return most;
}

void
qd_image_statistics_draw_histogram (cairo_t *cr,
                                    const QdRect *area,
                                    const QdTheme *theme,
                                    const QdImageStatistics *statistics,
                                    QdStretch stretch)
{
  const QdColor colors[2] = { theme->series[1], theme->series[0] };
  const char *const labels[2] = { _ ("Before"), _ ("After") };
  QdPoint points[2][BINS + 1];
  const double before = fill_bins (statistics->before, stretch, points[0]),
               after = fill_bins (statistics->after, stretch, points[1]);
  const QdView view = { qd_rect_inset (*area, 16, 30, 16, 28),
                        { stretch.low, 0, stretch.high, 1e-9 + 1.08 * MAX (before, after) },
                        .y_kind = QD_AXIS_NONE };

  qd_draw_grid (cr, &view, theme->grid);
  qd_draw_axes (cr, &view, theme, QD_AXES_X_LABELS);
  for (int side = 0; side < 2; side++)
    {
      qd_plot_series (cr, &view, points[side], BINS + 1, QD_PLOT_STEPS, colors[side]);
      qd_paint_set_color (cr, colors[side]);
      qd_paint_text (cr, labels[side], QD_TEXT_STRONG, view.frame.x + side * view.frame.width,
                     view.frame.y - 4, side, 1);
    }
}
