/* The frame of the device kernels for small windows. A group stages its rows in shared memory, with
 * the border repeated, and each thread then computes a column of outputs from there.
 *
 * Integer samples travel two to a word: the high half is the sample one strip further down. A
 * kernel's body is a macro over READ (row, column) and WRITE (row, value). */

#ifndef QD_IMAGE_STAGED_H
#define QD_IMAGE_STAGED_H

#include "qd-image-rules.h"

#ifdef __CUDACC__
#define lesser_pair(a, b) __vminu2 (a, b)
#define greater_pair(a, b) __vmaxu2 (a, b)
#else
/* These are functions because Mesa's compiler aborts on as_ushort2 () of a constant. */
QD_FN uint32_t
lesser_pair (uint32_t a, uint32_t b)
{
  return as_uint (min (as_ushort2 (a), as_ushort2 (b)));
}

QD_FN uint32_t
greater_pair (uint32_t a, uint32_t b)
{
  return as_uint (max (as_ushort2 (a), as_ushort2 (b)));
}
#endif

#define STAGED_PROLOGUE(size, strips)                                                              \
  QD_SHARED uint32_t staged[(QD_FILTER_STRIP_ROWS + (size) -1) * QD_STAGED_GROUP];                 \
  const uint32_t lid = qd_lid (), step = band.channels, n = band.width * step;                     \
  const uint32_t i = qd_group () * QD_STAGED_COLUMNS + lid;                                        \
  const uint32_t column = qd_filter_column (band, (int32_t) (i - (size) / 2 * step));              \
  const int32_t top = band.first + qd_gid_y () * (strips) *QD_FILTER_STRIP_ROWS;                   \
  const int32_t rows_left = band.first + band.count - top;                                         \
  const uint32_t at = (top - band.origin) * n + i;

#define STAGED_SAMPLE(size, row) source[qd_filter_row (band, top + (row) - (size) / 2) * n + column]
#define STAGED_READ(row, column) staged[(row) *QD_STAGED_GROUP + lid + (column) *step]

#define STAGED_WRITE_PAIR(row, value)                                                              \
  {                                                                                                \
    const uint32_t pair = value;                                                                   \
    if ((row) < rows_left)                                                                         \
      target[at + (row) *n] = pair;                                                                \
    if ((row) + QD_FILTER_STRIP_ROWS < rows_left)                                                  \
      target[at + ((row) + QD_FILTER_STRIP_ROWS) * n] = pair >> 16;                                \
  }

#define DEFINE_STAGED_PAIRS(name, T, size, BODY)                                                   \
  QD_KERNEL void qd_filter_##name (QD_GLOBAL const T *QD_RESTRICT source,                          \
                                   QD_GLOBAL T *QD_RESTRICT target, QdFilterBand band)             \
  {                                                                                                \
    STAGED_PROLOGUE (size, 2)                                                                      \
    uint32_t samples[2 * QD_FILTER_STRIP_ROWS + (size) -1];                                        \
    QD_UNROLL for (int k = 0; k < 2 * QD_FILTER_STRIP_ROWS + (size) -1; k++)                       \
    {                                                                                              \
      samples[k] = STAGED_SAMPLE (size, k);                                                        \
    }                                                                                              \
    QD_UNROLL for (int k = 0; k < QD_FILTER_STRIP_ROWS + (size) -1; k++)                           \
    {                                                                                              \
      STAGED_READ (k, 0) = samples[k] + (samples[k + QD_FILTER_STRIP_ROWS] << 16);                 \
    }                                                                                              \
    qd_barrier ();                                                                                 \
    if (lid >= QD_STAGED_COLUMNS || i >= n)                                                        \
      return;                                                                                      \
    if (qd_filter_is_alpha (i, step))                                                              \
      for (int k = 0; k < QD_FILTER_STRIP_ROWS; k++)                                               \
        STAGED_WRITE_PAIR (k, STAGED_READ (k + (size) / 2, (size) / 2))                            \
    else                                                                                           \
      {                                                                                            \
        BODY (uint32_t, lesser_pair, greater_pair, STAGED_READ, STAGED_WRITE_PAIR)                 \
      }                                                                                            \
  }

#endif
