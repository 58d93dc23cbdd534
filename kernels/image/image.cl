/* The filters other than the medians, which have a file of their own. */

#include "qd-image-staged.h"

/* A thread slides a 3x3 window down one column of samples, loading three new values a row. */
#define DEFINE_3X3(name, T)                                                                        \
  QD_KERNEL void qd_filter_##name (QD_GLOBAL const T *QD_RESTRICT source,                          \
                                   QD_GLOBAL T *QD_RESTRICT target, QdFilterBand band)             \
  {                                                                                                \
    const uint32_t i = qd_gid (), top = band.first + qd_gid_y () * QD_FILTER_STRIP_ROWS;           \
    const uint32_t end = band.first + band.count, n = band.width * band.channels;                  \
    const uint32_t left = qd_filter_left (i, band.channels);                                       \
    const uint32_t right = qd_filter_right (i, band.channels, n);                                  \
    T rows[3 * (QD_FILTER_STRIP_ROWS + 2)];                                                        \
    if (i >= n || top >= end)                                                                      \
      return;                                                                                      \
    QD_UNROLL for (int k = 0; k < QD_FILTER_STRIP_ROWS + 2; k++)                                   \
    {                                                                                              \
      QD_GLOBAL const T *row = source + qd_filter_row (band, (int32_t) top + k - 1) * n;           \
      rows[3 * k] = row[left];                                                                     \
      rows[3 * k + 1] = row[i];                                                                    \
      rows[3 * k + 2] = row[right];                                                                \
    }                                                                                              \
    QD_UNROLL for (uint32_t k = 0; k < QD_FILTER_STRIP_ROWS; k++)                                  \
    {                                                                                              \
      if (top + k < end)                                                                           \
        target[(top + k - band.origin) * n + i] = qd_filter_is_alpha (i, band.channels)            \
                                                      ? rows[3 * k + 4]                            \
                                                      : qd_##name (rows + 3 * k, band.centre);     \
    }                                                                                              \
  }

DEFINE_3X3 (sobel_u8, uint8_t)
DEFINE_3X3 (sobel_u16, uint16_t)
DEFINE_3X3 (sobel_f32, float)
DEFINE_3X3 (laplacian_u16, uint16_t)
DEFINE_3X3 (laplacian_f32, float)

/* Both lanes in plain 32-bit arithmetic: a bias keeps each from borrowing from the other. */
#define LANE_BIAS 0x08000800u
#define LAPLACIAN_PAIRS(VALUE, LESSER, GREATER, READ, WRITE)                                       \
  VALUE sums[QD_FILTER_STRIP_ROWS + 2];                                                            \
  QD_UNROLL for (int k = 0; k < QD_FILTER_STRIP_ROWS + 2; k++)                                     \
  {                                                                                                \
    sums[k] = READ (k, 0) + READ (k, 1) + READ (k, 2);                                             \
  }                                                                                                \
  QD_UNROLL for (int k = 0; k < QD_FILTER_STRIP_ROWS; k++)                                         \
  {                                                                                                \
    const VALUE biased =                                                                           \
        LANE_BIAS + (band.centre + 1) * READ (k + 1, 1) - (sums[k] + sums[k + 1] + sums[k + 2]);   \
    WRITE (k, LESSER (GREATER (biased, LANE_BIAS), LANE_BIAS + 0x00FF00FFu));                      \
  }

DEFINE_STAGED_PAIRS (laplacian_u8, uint8_t, 3, LAPLACIAN_PAIRS)

/* The first kernel leaves the sums down the columns in @columns, and the second sums along them. */
#define DEFINE_GAUSSIAN(type, T)                                                                   \
  QD_KERNEL void qd_filter_blur_down_##type (                                                      \
      QD_GLOBAL const T *QD_RESTRICT source, QD_GLOBAL float *QD_RESTRICT columns,                 \
      QD_GLOBAL const float *QD_RESTRICT weights, QdFilterBand band)                               \
  {                                                                                                \
    const uint32_t i = qd_gid (), n = band.width * band.channels;                                  \
    const int32_t y = band.first + qd_gid_y ();                                                    \
    float sum;                                                                                     \
    if (i >= n || qd_gid_y () >= band.count)                                                       \
      return;                                                                                      \
    sum = weights[0] * source[(y - band.origin) * n + i];                                          \
    for (int32_t d = 1; d <= (int32_t) band.radius; d++)                                           \
      sum = qd_gaussian_add (sum, weights[d], source[qd_filter_row (band, y - d) * n + i],         \
                             source[qd_filter_row (band, y + d) * n + i]);                         \
    columns[qd_gid_y () * n + i] = sum;                                                            \
  }                                                                                                \
  QD_KERNEL void qd_filter_blur_across_##type (QD_GLOBAL const T *QD_RESTRICT source,              \
                                               QD_GLOBAL const float *QD_RESTRICT columns,         \
                                               QD_GLOBAL const float *QD_RESTRICT weights,         \
                                               QD_GLOBAL T *QD_RESTRICT target, QdFilterBand band) \
  {                                                                                                \
    const int32_t i = qd_gid (), step = band.channels, n = band.width * step;                      \
    const int32_t channel = i % step;                                                              \
    const uint32_t at = (band.first + qd_gid_y () - band.origin) * n + i;                          \
    QD_GLOBAL const float *row = columns + qd_gid_y () * n;                                        \
    float sum;                                                                                     \
    if (i >= n || qd_gid_y () >= band.count)                                                       \
      return;                                                                                      \
    sum = weights[0] * row[i];                                                                     \
    for (int32_t d = 1; d <= (int32_t) band.radius; d++)                                           \
      sum = qd_gaussian_add (sum, weights[d], row[QD_MAX (i - d * step, channel)],                 \
                             row[QD_MIN (i + d * step, n - step + channel)]);                      \
    target[at] = qd_filter_is_alpha (i, step) ? source[at] : qd_round_##type (sum);                \
  }

DEFINE_GAUSSIAN (u8, uint8_t)
DEFINE_GAUSSIAN (u16, uint16_t)
DEFINE_GAUSSIAN (f32, float)

#include "qd-median-device.h"
