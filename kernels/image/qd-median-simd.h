/* The tuned medians of one CPU level. */

#pragma once

#include "qd-image-dsp.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

/* Without NaN: windows from 5 to QD_MAX_COLUMN_NETWORK, and from there to QD_MAX_CPU_NETWORK. */
void QD_AT_LEVEL (qd_median_by_column) (const QdFilterTask *task);
void QD_AT_LEVEL (qd_median_by_stages) (const QdFilterTask *task);

/* Any window, for 8 bits. */
void QD_AT_LEVEL (qd_median_by_histogram) (const QdFilterTask *task);

/* Any window and depth, NaN included. */
void QD_AT_LEVEL (qd_median_by_rank) (const QdFilterTask *task);

static inline uint32_t
qd_count_colors (const QdFilterBand *band)
{
  return band->channels >= 3 ? 3 : 1;
}

/* The networks' values. On x86 each is a vector, which is loaded into a register once: GCC would
 * read it from memory again for the minimum and for the maximum. Elsewhere each is one key, and the
 * compiler vectorises the loop around the network. */

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#ifdef __AVX2__
#ifdef __AVX512F__
typedef __m512i QdVector;
#define QD_INTRINSIC(name) _mm512_##name
#else
typedef __m256i QdVector;
#define QD_INTRINSIC(name) _mm256_##name
#endif

#define QD_DEFINE_LANES(type, T, bits)                                                             \
  typedef QdVector QdLanes_##type;                                                                 \
  QD_FN QdVector qd_lesser_##type (QdVector a, QdVector b)                                         \
  {                                                                                                \
    return QD_INTRINSIC (min_epu##bits) (a, b);                                                    \
  }                                                                                                \
  QD_FN QdVector qd_greater_##type (QdVector a, QdVector b)                                        \
  {                                                                                                \
    return QD_INTRINSIC (max_epu##bits) (a, b);                                                    \
  }                                                                                                \
  QD_FN void qd_store_##type (T *keys, QdVector lanes) { memcpy (keys, &lanes, sizeof lanes); }    \
  QD_FN QdVector qd_load_##type (const T *keys)                                                    \
  {                                                                                                \
    QdVector lanes;                                                                                \
    memcpy (&lanes, keys, sizeof lanes);                                                           \
    __asm__("" : "+v"(lanes));                                                                     \
    return lanes;                                                                                  \
  }
#else
#define QD_DEFINE_LANES(type, T, bits)                                                             \
  typedef T QdLanes_##type;                                                                        \
  QD_FN T qd_lesser_##type (T a, T b) { return QD_MIN (a, b); }                                    \
  QD_FN T qd_greater_##type (T a, T b) { return QD_MAX (a, b); }                                   \
  QD_FN void qd_store_##type (T *keys, T key) { *keys = key; }                                     \
  QD_FN T qd_load_##type (const T *keys) { return *keys; }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

QD_DEFINE_LANES (u8, uint8_t, 8)
QD_DEFINE_LANES (u16, uint16_t, 16)
QD_DEFINE_LANES (f32, uint32_t, 32)

/* The keys of @count samples of row @y from @first on, which may reach beyond both of its ends. */
static inline void
qd_median_load_keys (const QdFilterTask *task, int y, int first, int count, char *restrict keys)
{
  const char *row = qd_task_source_row (task, y);
  const int from = QD_MAX (-first, 0),
            to = QD_MIN (count, (int) qd_task_row_samples (task) - first);
  const int size = 1 << task->type;

  memcpy (keys + from * size, row + (first + from) * size, (to - from) * size);
  for (int byte = from * size - 1; byte >= 0; byte--)
    keys[byte] = keys[byte + task->band.channels * size];
  for (int byte = to * size; byte < count * size; byte++)
    keys[byte] = keys[byte - task->band.channels * size];
  if (task->type == QD_SAMPLE_F32)
    for (int i = 0; i < count; i++)
      ((uint32_t *) keys)[i] = qd_key_f32 (qd_bits_to_float (((uint32_t *) keys)[i]));
}

static inline void
qd_median_store_keys (const QdFilterTask *task, int y, int first, int count, const void *keys)
{
  void *target = (char *) qd_task_target_row (task, y) + (first << task->type);

  if (task->type == QD_SAMPLE_F32)
    for (int i = 0; i < count; i++)
      ((float *) target)[i] = qd_from_key_f32 (((const uint32_t *) keys)[i]);
  else
    memcpy (target, keys, count << task->type);
}
