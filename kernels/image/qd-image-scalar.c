/* The reference: one sample at a time, and a median by sorting. */

#include "qd-image-dsp.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_SORTING_MEDIAN(name, T)                                                             \
  static T name (const T window[9], int centre)                                                    \
  {                                                                                                \
    T sorted[9];                                                                                   \
    for (int i = 0; i < 9; i++)                                                                    \
      {                                                                                            \
        int at = i;                                                                                \
        for (; at > 0 && sorted[at - 1] > window[i]; at--)                                         \
          sorted[at] = sorted[at - 1];                                                             \
        sorted[at] = window[i];                                                                    \
      }                                                                                            \
    return sorted[4];                                                                              \
  }

#define DEFINE_ROW(name, T, filter)                                                                \
  static void name (const QdFilterRow *row)                                                        \
  {                                                                                                \
    const T *above = row->source[0], *at = row->source[1], *below = row->source[2];                \
    T *target = row->target;                                                                       \
    for (uint32_t i = 0; i < row->samples; i++)                                                    \
      {                                                                                            \
        const uint32_t left = qd_filter_left (i, row->channels);                                   \
        const uint32_t right = qd_filter_right (i, row->channels, row->samples);                   \
        const T window[9] = QD_WINDOW (above, at, below, left, i, right);                          \
        target[i] = qd_filter_is_alpha (i, row->channels) ? at[i] : filter (window, row->centre);  \
      }                                                                                            \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SORTING_MEDIAN (sort_u8, uint8_t)
DEFINE_SORTING_MEDIAN (sort_u16, uint16_t)

static float
sort_f32 (const float window[9], int centre)
{
  return qd_median_skipping_nan (window);
}

DEFINE_ROW (median_u8, uint8_t, sort_u8)
DEFINE_ROW (median_u16, uint16_t, sort_u16)
DEFINE_ROW (median_f32, float, sort_f32)
DEFINE_ROW (laplacian_u8, uint8_t, qd_laplacian_u8)
DEFINE_ROW (laplacian_u16, uint16_t, qd_laplacian_u16)
DEFINE_ROW (laplacian_f32, float, qd_laplacian_f32)

static const QdImageDsp qd_image_dsp_scalar = {
  .median = { median_u8, median_u16, median_f32 },
  .laplacian = { laplacian_u8, laplacian_u16, laplacian_f32 },
};

QD_DEFINE_DSP (QdImageDsp, qd_image_dsp)
