/* What every version of the filters must agree on. A row holds interleaved channels, so a sample's
 * neighbours are `channels` samples to its left and right. */

#ifndef QD_IMAGE_RULES_H
#define QD_IMAGE_RULES_H

#include "prelude.h"

#define QD_EDGE_CENTRE 8
#define QD_SHARPEN_CENTRE 9
#define QD_CANONICAL_NAN 0x7FC00000u
#define QD_NAN_KEY 0xFFFFFFFFu

/* A device thread walks down this many rows, so that it loads each row once. */
#define QD_FILTER_STRIP_ROWS 8

/* A group of a staged kernel loads QD_STAGED_GROUP columns, and writes QD_STAGED_COLUMNS. */
#define QD_STAGED_GROUP 256
#define QD_STAGED_COLUMNS 224
#define QD_MAX_COLUMN_NETWORK 7

#define QD_HISTOGRAM_GROUP 64
#define QD_MAX_RANK_GROUP 128

/* Rows [first, first + count) to filter, between two buffers that both start at row `origin`. */
typedef struct
{
  uint32_t width, channels, height;
  uint32_t origin, first, count;
  uint32_t radius; /* of the window */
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

/* The same for a sample at any distance from the row. */
QD_FN uint32_t
qd_filter_column (QdFilterBand band, int32_t sample)
{
  const uint32_t step = QD_MAX (band.channels, 1), row_samples = band.width * step;

  if (sample < 0)
    return step - 1 - (uint32_t) (-sample - 1) % step;
  return (uint32_t) sample < row_samples ? (uint32_t) sample
                                         : row_samples - step + (uint32_t) sample % step;
}

/* Which row of the buffers stands for row @y. Rows that no output of the band needs may not be
 * there, so they repeat too. */
QD_FN uint32_t
qd_filter_row (QdFilterBand band, int32_t y)
{
  const int32_t top = QD_MAX ((int32_t) band.first - (int32_t) band.radius, 0);
  const int32_t bottom = (int32_t) QD_MIN (band.first + band.count + band.radius, band.height) - 1;

  return (uint32_t) QD_CLAMP (y, top, bottom) - band.origin;
}

/* One NaN and one zero, whatever the order of operations. */
QD_FN float
qd_filter_tidy (float value)
{
#ifdef __OPENCL_VERSION__
  /* Mesa drops the addition of zero. */
  const uint32_t bits = qd_float_to_bits (value), magnitude = bits & 0x7FFFFFFFu;

  return qd_bits_to_float (magnitude > 0x7F800000u ? QD_CANONICAL_NAN : magnitude == 0 ? 0 : bits);
#else
  return value == value ? value + 0.0f : qd_bits_to_float (QD_CANONICAL_NAN);
#endif
}

/* Medians compare keys: unsigned integers in the order of the samples, with NaN above all. */

QD_FN uint32_t
qd_key_u8 (uint8_t value)
{
  return value;
}

QD_FN uint32_t
qd_key_u16 (uint16_t value)
{
  return value;
}

QD_FN uint32_t
qd_key_f32 (float value)
{
  const uint32_t bits = qd_float_to_bits (value);

  return value != value ? QD_NAN_KEY : bits ^ ((uint32_t) ((int32_t) bits >> 31) | 0x80000000u);
}

QD_FN uint8_t
qd_from_key_u8 (uint32_t key)
{
  return (uint8_t) key;
}

QD_FN uint16_t
qd_from_key_u16 (uint32_t key)
{
  return (uint16_t) key;
}

QD_FN float
qd_from_key_f32 (uint32_t key)
{
  return qd_filter_tidy (
      qd_bits_to_float (key ^ ((uint32_t) ((int32_t) ~key >> 31) | 0x80000000u)));
}

/* Filters that compute in floats store their results so: integers round half up and saturate. */

QD_FN uint8_t
qd_round_u8 (float value)
{
  return (uint8_t) QD_MIN ((int32_t) (value + 0.5f), 255);
}

QD_FN uint16_t
qd_round_u16 (float value)
{
  return (uint16_t) QD_MIN ((int32_t) (value + 0.5f), 65535);
}

QD_FN float
qd_round_f32 (float value)
{
  return qd_filter_tidy (value);
}

/* The 3x3 filters, as functions of a window in reading order. */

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
#else
#include "qd-soft-double.h"

/* Where there is an infinity or a NaN, the finite samples change nothing. */
QD_FN float
qd_laplacian_f32 (const float w[9], int centre)
{
  float unbounded[9], beyond;
  QdSoft sum = 0;

  QD_UNROLL
  for (int k = 0; k < 9; k++)
    unbounded[k] = isfinite (w[k]) ? 0.0f : w[k];
  beyond = QD_LAPLACIAN (float, unbounded, centre);
  if (!isfinite (beyond))
    return qd_filter_tidy (beyond);

  QD_UNROLL
  for (int k = 0; k < 9; k++)
    if (k != 4)
      sum = qd_soft_add (sum, qd_soft_widen (w[k]));
  return qd_filter_tidy (qd_soft_narrow (qd_soft_subtract (
      qd_soft_multiply (qd_soft_widen ((float) centre), qd_soft_widen (w[4])), sum)));
}
#endif

/* The centre has no weight, but a NaN there stays NaN. */
#define QD_DEFINE_SOBEL(type, T)                                                                   \
  QD_FN T qd_sobel_##type (const T w[9], int centre)                                               \
  {                                                                                                \
    const float x = (float) ((w[2] - w[0]) + 2 * (w[5] - w[3]) + (w[8] - w[6]));                   \
    const float y = (float) ((w[6] - w[0]) + 2 * (w[7] - w[1]) + (w[8] - w[2]));                   \
    return qd_round_##type (qd_key_##type (w[4]) == QD_NAN_KEY ? (float) w[4]                      \
                                                               : qd_sqrtf (x * x + y * y));        \
  }

QD_DEFINE_SOBEL (u8, uint8_t)
QD_DEFINE_SOBEL (u16, uint16_t)
QD_DEFINE_SOBEL (f32, float)

/* A Gaussian goes down the columns into floats, then along the rows. Each sum starts with the
 * centre's term and adds these, from the inside out. */
QD_FN float
qd_gaussian_add (float sum, float weight, float before, float after)
{
  return sum + weight * (before + after);
}

/* The side of a rank tile's square of outputs. Small windows want small tiles, because the search
 * for a median steps over the ranks that lie outside the window. */
QD_FN uint32_t
qd_rank_tile_side (uint32_t radius)
{
  return radius <= 7 ? 32 : radius <= 20 ? 64 : QD_MAX_RANK_GROUP;
}

#endif
