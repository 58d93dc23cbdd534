/* What every version of the 3x3 filters must agree on. A row holds interleaved channels, so a
 * sample's neighbours are `channels` samples to its left and right. */

#ifndef QD_IMAGE_RULES_H
#define QD_IMAGE_RULES_H

#include "prelude.h"

#define QD_EDGE_CENTRE 8
#define QD_SHARPEN_CENTRE 9
#define QD_CANONICAL_NAN 0x7FC00000u

/* A device thread walks down this many rows, so that it loads each row once. */
#define QD_FILTER_STRIP_ROWS 8

/* Rows [first, first + count) to filter, between two buffers that both start at row `origin`. */
typedef struct
{
  uint32_t row_samples, channels, height;
  uint32_t origin, first, count;
  uint32_t centre; /* the Laplacian's weight */
} QdFilterBand;

QD_FN int
qd_filter_is_alpha (uint32_t sample, uint32_t channels)
{
  return channels % 2 == 0 && (sample & (channels - 1)) == channels - 1;
}

/* Beyond the border, the border repeats. */
QD_FN uint32_t
qd_filter_left (uint32_t sample, uint32_t channels)
{
  return sample >= channels ? sample - channels : sample;
}

QD_FN uint32_t
qd_filter_right (uint32_t sample, uint32_t channels, uint32_t row_samples)
{
  return sample + channels < row_samples ? sample + channels : sample;
}

/* One NaN and one zero, whatever the order of operations. */
QD_FN float
qd_filter_tidy (float value)
{
  return value == value ? value + 0.0f : qd_bits_to_float (QD_CANONICAL_NAN);
}

/* The lower median of the values that are not NaN; NaN where the centre is. */
QD_FN float
qd_median_skipping_nan (const float window[9])
{
  float sorted[9];
  int count = 0;

  if (window[4] != window[4])
    return qd_filter_tidy (window[4]);

  for (int i = 0; i < 9; i++)
    if (window[i] == window[i])
      {
        int at = count++;

        for (; at > 0 && sorted[at - 1] > window[i]; at--)
          sorted[at] = sorted[at - 1];
        sorted[at] = window[i];
      }
  return qd_filter_tidy (sorted[(count - 1) / 2]);
}

/* With three triples each sorted, the median of all nine is the median of the greatest low, the
 * middle middle and the least high. No branches, so it vectorises. */
#define QD_DEFINE_MEDIAN(name, T)                                                                  \
  QD_FN T qd_min_##name (T a, T b) { return QD_MIN (a, b); }                                       \
  QD_FN T qd_max_##name (T a, T b) { return QD_MAX (a, b); }                                       \
  QD_FN T qd_middle_##name (T a, T b, T c)                                                         \
  {                                                                                                \
    return qd_max_##name (qd_min_##name (a, b), qd_min_##name (qd_max_##name (a, b), c));          \
  }                                                                                                \
  QD_FN T qd_network_##name (const T w[9])                                                         \
  {                                                                                                \
    T low[3], middle[3], high[3];                                                                  \
    QD_UNROLL for (int i = 0; i < 3; i++)                                                          \
    {                                                                                              \
      low[i] = qd_min_##name (qd_min_##name (w[3 * i], w[3 * i + 1]), w[3 * i + 2]);               \
      middle[i] = qd_middle_##name (w[3 * i], w[3 * i + 1], w[3 * i + 2]);                         \
      high[i] = qd_max_##name (qd_max_##name (w[3 * i], w[3 * i + 1]), w[3 * i + 2]);              \
    }                                                                                              \
    return qd_middle_##name (qd_max_##name (qd_max_##name (low[0], low[1]), low[2]),               \
                             qd_middle_##name (middle[0], middle[1], middle[2]),                   \
                             qd_min_##name (qd_min_##name (high[0], high[1]), high[2]));           \
  }

QD_DEFINE_MEDIAN (u8, uint8_t)
QD_DEFINE_MEDIAN (u16, uint16_t)
QD_DEFINE_MEDIAN (f32, float)

QD_FN int
qd_window_has_nan (const float w[9])
{
  int found = 0;

  QD_UNROLL for (int i = 0; i < 9; i++) found |= w[i] != w[i];
  return found;
}

/* The filters, as functions of a 3x3 window in reading order. */

QD_FN uint8_t
qd_median_u8 (const uint8_t w[9], int centre)
{
  return qd_network_u8 (w);
}

QD_FN uint16_t
qd_median_u16 (const uint16_t w[9], int centre)
{
  return qd_network_u16 (w);
}

QD_FN float
qd_median_f32 (const float w[9], int centre)
{
  return qd_window_has_nan (w) ? qd_median_skipping_nan (w) : qd_filter_tidy (qd_network_f32 (w));
}

#define QD_LAPLACIAN(Wide, w, centre)                                                              \
  ((Wide) (centre) * (w)[4]                                                                        \
   - ((Wide) (w)[0] + (w)[1] + (w)[2] + (w)[3] + (w)[5] + (w)[6] + (w)[7] + (w)[8]))

QD_FN uint8_t
qd_laplacian_u8 (const uint8_t w[9], int centre)
{
  const short sum = (short) QD_LAPLACIAN (short, w, centre); /* 16-bit lanes are twice as many */

  return (uint8_t) QD_CLAMP (sum, 0, 255);
}

QD_FN uint16_t
qd_laplacian_u16 (const uint16_t w[9], int centre)
{
  const int sum = QD_LAPLACIAN (int, w, centre);

  return (uint16_t) QD_CLAMP (sum, 0, 65535);
}

#if QD_HAS_DOUBLE
QD_FN float
qd_laplacian_f32 (const float w[9], int centre)
{
  return qd_filter_tidy ((float) QD_LAPLACIAN (double, w, centre));
}
#endif

#endif
