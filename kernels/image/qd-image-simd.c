/* The inside of a row has no borders, branches or alpha to care about, so the compiler vectorises
 * it. The first and last pixel and the alpha samples are put right afterwards. */

#include "qd-image-dsp.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_ROW(name, T, inside_filter, filter)                                                 \
  static void name (const QdFilterRow *row)                                                        \
  {                                                                                                \
    const T *above = row->source[0], *at = row->source[1], *below = row->source[2];                \
    T *restrict target = row->target;                                                              \
    const size_t step = row->channels, n = row->samples, lanes = QD_VECTOR_BYTES / sizeof (T);     \
    const size_t inside = n >= 2 * step + lanes ? n - 2 * step : 0;                                \
    const int centre = row->centre;                                                                \
    /* The last vector overlaps the one before it, which is cheaper than a scalar tail. */         \
    for (size_t done = 0; done < inside; done += lanes)                                            \
      {                                                                                            \
        const size_t start = step + QD_MIN (done, inside - lanes);                                 \
        QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane++)                                 \
        {                                                                                          \
          const size_t i = start + lane;                                                           \
          const T window[9] = QD_WINDOW (above, at, below, i - step, i, i + step);                 \
          target[i] = inside_filter (window, centre);                                              \
        }                                                                                          \
      }                                                                                            \
    for (size_t i = 0; i < n; i += i + 1 == step ? inside + 1 : 1)                                 \
      {                                                                                            \
        const T window[9] = QD_WINDOW (above, at, below, qd_filter_left (i, step), i,              \
                                       qd_filter_right (i, step, n));                              \
        target[i] = filter (window, centre);                                                       \
      }                                                                                            \
    for (size_t i = step - 1; step % 2 == 0 && i < n; i += step)                                   \
      target[i] = at[i];                                                                           \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

QD_FN float
median_without_nan (const float window[9], int centre)
{
  return qd_network_f32 (window) + 0.0f;
}

DEFINE_ROW (median_u8, uint8_t, qd_median_u8, qd_median_u8)
DEFINE_ROW (median_u16, uint16_t, qd_median_u16, qd_median_u16)
DEFINE_ROW (median_numbers_f32, float, median_without_nan, qd_median_f32)
DEFINE_ROW (laplacian_u8, uint8_t, qd_laplacian_u8, qd_laplacian_u8)
DEFINE_ROW (laplacian_u16, uint16_t, qd_laplacian_u16, qd_laplacian_u16)
DEFINE_ROW (laplacian_f32, float, qd_laplacian_f32, qd_laplacian_f32)

/* A network would move NaNs about, so the windows that hold one are done again. */
static void
median_f32 (const QdFilterRow *row)
{
  const float *above = row->source[0], *at = row->source[1], *below = row->source[2];
  const size_t step = row->channels, n = row->samples;
  int has_nan = 0;

  median_numbers_f32 (row);

  for (size_t i = 0; i < n; i++)
    has_nan |= (above[i] != above[i]) | (at[i] != at[i]) | (below[i] != below[i]);

  for (size_t i = step; has_nan && i + step < n; i++)
    {
      const float window[9] = QD_WINDOW (above, at, below, i - step, i, i + step);

      if (qd_window_has_nan (window) && !qd_filter_is_alpha (i, step))
        ((float *) row->target)[i] = qd_median_skipping_nan (window);
    }
}

const QdImageDsp QD_AT_LEVEL (qd_image_dsp) = {
  .median = { median_u8, median_u16, median_f32 },
  .laplacian = { laplacian_u8, laplacian_u16, laplacian_f32 },
};
