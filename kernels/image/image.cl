/* A thread slides a 3x3 window down one column of samples, loading three new values a row. */

#include "qd-image-rules.h"

#define DEFINE_KERNEL(name, T, filter)                                                             \
  QD_KERNEL void name (QD_GLOBAL const T *QD_RESTRICT source, QD_GLOBAL T *QD_RESTRICT target,     \
                       QdFilterBand band)                                                          \
  {                                                                                                \
    const uint32_t i = qd_gid (), top = band.first + qd_gid_y () * QD_FILTER_STRIP_ROWS;           \
    const uint32_t end = band.first + band.count;                                                  \
    const uint32_t left = qd_filter_left (i, band.channels);                                       \
    const uint32_t right = qd_filter_right (i, band.channels, band.row_samples);                   \
    T rows[3 * (QD_FILTER_STRIP_ROWS + 2)];                                                        \
    if (i >= band.row_samples || top >= end)                                                       \
      return;                                                                                      \
    QD_UNROLL for (uint32_t k = 0; k < QD_FILTER_STRIP_ROWS + 2; k++)                              \
    {                                                                                              \
      const uint32_t y = QD_MIN (QD_MAX (top + k, 1) - 1, QD_MIN (end, band.height - 1));          \
      QD_GLOBAL const T *row = source + (y - band.origin) * band.row_samples;                      \
      rows[3 * k] = row[left];                                                                     \
      rows[3 * k + 1] = row[i];                                                                    \
      rows[3 * k + 2] = row[right];                                                                \
    }                                                                                              \
    QD_UNROLL for (uint32_t k = 0; k < QD_FILTER_STRIP_ROWS; k++) if (top + k < end)               \
        target[(top + k - band.origin) * band.row_samples + i] =                                   \
            qd_filter_is_alpha (i, band.channels) ? rows[3 * k + 4]                                \
                                                  : filter (rows + 3 * k, band.centre);            \
  }

DEFINE_KERNEL (qd_filter_median_u8, uint8_t, qd_median_u8)
DEFINE_KERNEL (qd_filter_median_u16, uint16_t, qd_median_u16)
DEFINE_KERNEL (qd_filter_median_f32, float, qd_median_f32)
DEFINE_KERNEL (qd_filter_laplacian_u8, uint8_t, qd_laplacian_u8)
DEFINE_KERNEL (qd_filter_laplacian_u16, uint16_t, qd_laplacian_u16)
#if QD_HAS_DOUBLE
DEFINE_KERNEL (qd_filter_laplacian_f32, float, qd_laplacian_f32)
#endif
