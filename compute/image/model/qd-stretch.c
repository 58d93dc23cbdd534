#include "qd-stretch.h"

#include "qd-gaps.h"
#include "qd-sort.h"

#define SAMPLED_PIXELS 20000
#define CLIPPED_FRACTION 0.001

GArray *
qd_pixels_sample (const QdPixels *pixels, const QdPixels *base, int band)
{
  const gsize n_pixels = qd_pixels_count (pixels), n = MIN (n_pixels, SAMPLED_PIXELS);
  const QdRange shown = qd_pixels_get_shown_channels (pixels, band);
  GArray *values = g_array_sized_new (FALSE, FALSE, sizeof (double), n * shown.count);

  for (gsize i = 0; i < n; i++)
    for (gsize channel = shown.first; channel < shown.first + shown.count; channel++)
      {
        const double turns = i * 0.6180339887498949;
        const gsize pixel = n == n_pixels ? i : (gsize) ((turns - floor (turns)) * n_pixels);
        const double value = base != NULL ? qd_pixels_get_change (pixels, base, pixel, channel)
                                          : qd_pixels_get_value (pixels, pixel, channel);

        if (isfinite (value))
          g_array_append_val (values, value);
      }
  qd_sort_doubles ((double *) values->data, values->len);
  return values;
}

QdStretch
qd_stretch_choose (const QdPixels *pixels, int band)
{
  const QdStretch whole = { 0, qd_data_type_get_full (pixels->type) };
  g_autoptr (GArray) values =
      pixels->type != QD_DATA_U8 ? qd_pixels_sample (pixels, NULL, band) : NULL;
  const double *sorted;
  QdStretch stretch;

  if (values == NULL || values->len == 0)
    return whole;

  sorted = (const double *) values->data;
  stretch.low = qd_sorted_quantile (sorted, values->len, CLIPPED_FRACTION);
  stretch.high = qd_sorted_quantile (sorted, values->len, 1 - CLIPPED_FRACTION);
  if (stretch.high == stretch.low)
    stretch = (QdStretch){ sorted[0], sorted[values->len - 1] };
  return stretch.high > stretch.low
             ? stretch
             : (QdStretch){ MIN (whole.low, stretch.low), MAX (whole.high, stretch.high) };
}

QdStretch
qd_stretch_override (QdStretch stretch, double black, double white)
{
  const double least = 1e-4 * (stretch.high - stretch.low);

  stretch.low = isnan (black) ? stretch.low : black;
  stretch.high = MAX (isnan (white) ? stretch.high : white, stretch.low + least);
  return stretch;
}
