/* The medians on a device: networks for small windows, and above those a sliding histogram for
 * 8 bits and rank tiles for the rest. */

#include "qd-image-staged.h"
#include "qd-median-networks.h"

/* A window with a NaN in it is settled by counting, one bit of the median's key at a time. */
QD_FN uint32_t
median_skipping_nan (QD_LOCAL_PTR const uint32_t *corner, uint32_t size, uint32_t step)
{
  uint32_t numbers = 0, median = 0;

  if (corner[size / 2 * (QD_STAGED_GROUP + step)] == QD_NAN_KEY)
    return QD_NAN_KEY;

  for (uint32_t k = 0; k < size * size; k++)
    numbers += corner[k / size * QD_STAGED_GROUP + k % size * step] != QD_NAN_KEY;
  for (uint32_t bit = 1u << 31; bit > 0; bit >>= 1)
    {
      uint32_t below = 0;

      for (uint32_t k = 0; k < size * size; k++)
        below += corner[k / size * QD_STAGED_GROUP + k % size * step] < (median | bit);
      median |= below <= (numbers - 1) / 2 ? bit : 0;
    }
  return median;
}

#define WRITE_KEY(row, key)                                                                        \
  if ((row) < rows_left)                                                                           \
  target[at + (row) *n] = qd_from_key_f32 (key)

#define DEFINE_NETWORKS(size)                                                                      \
  DEFINE_STAGED_PAIRS (median##size##_u8, uint8_t, size, QD_MEDIAN_NETWORK_##size)                 \
  DEFINE_STAGED_PAIRS (median##size##_u16, uint16_t, size, QD_MEDIAN_NETWORK_##size)               \
  QD_KERNEL void qd_filter_median##size##_f32 (QD_GLOBAL const float *QD_RESTRICT source,          \
                                               QD_GLOBAL float *QD_RESTRICT target,                \
                                               QdFilterBand band)                                  \
  {                                                                                                \
    STAGED_PROLOGUE (size, 1)                                                                      \
    QD_SHARED uint32_t greatest[QD_STAGED_GROUP];                                                  \
    uint32_t most = 0;                                                                             \
    QD_UNROLL for (int k = 0; k < QD_FILTER_STRIP_ROWS + (size) -1; k++)                           \
    {                                                                                              \
      STAGED_READ (k, 0) = qd_key_f32 (STAGED_SAMPLE (size, k));                                   \
      most = max (most, STAGED_READ (k, 0));                                                       \
    }                                                                                              \
    greatest[lid] = most;                                                                          \
    qd_barrier ();                                                                                 \
    if (lid >= QD_STAGED_COLUMNS || i >= n)                                                        \
      return;                                                                                      \
    for (uint32_t k = 1; k < (size); k++)                                                          \
      most = max (most, greatest[lid + k * step]);                                                 \
    if (qd_filter_is_alpha (i, step))                                                              \
      for (int k = 0; k < QD_MIN (QD_FILTER_STRIP_ROWS, rows_left); k++)                           \
        target[at + k * n] = source[at + k * n];                                                   \
    else if (most == QD_NAN_KEY)                                                                   \
      for (int k = 0; k < QD_FILTER_STRIP_ROWS; k++)                                               \
        {                                                                                          \
          WRITE_KEY (k, median_skipping_nan (&STAGED_READ (k, 0), size, step));                    \
        }                                                                                          \
    else                                                                                           \
      {                                                                                            \
        QD_MEDIAN_NETWORK_##size (uint32_t, min, max, STAGED_READ, WRITE_KEY)                      \
      }                                                                                            \
  }

DEFINE_NETWORKS (3)
DEFINE_NETWORKS (5)
DEFINE_NETWORKS (7)

/* A thread slides a histogram down @rows rows of one column (Huang, Yang and Tang, 1979). Its bins
 * are two to a word, and all its words lie in one bank of shared memory. */
#define BIN(value) bins[((value) >> 1) * 2 * QD_HISTOGRAM_GROUP + 2 * lid + ((value) &1)]

QD_KERNEL void
qd_filter_histogram_u8 (QD_GLOBAL const uint8_t *QD_RESTRICT source,
                        QD_GLOBAL uint8_t *QD_RESTRICT target,
                        QdFilterBand band,
                        uint32_t rows)
{
  QD_SHARED uint16_t bins[256 * QD_HISTOGRAM_GROUP];
  const uint32_t lid = qd_lid ();
  const int32_t i = qd_gid (), step = band.channels, n = band.width * step, radius = band.radius;
  const int32_t first = i % step, last = n - step + first;
  const int32_t top = band.first + qd_gid_y () * rows,
                end = min (top + rows, band.first + band.count);
  const int32_t wanted = 2 * radius * (radius + 1);
  int32_t median = 0, below = 0;

  if (i >= n)
    return;

  for (int32_t value = 0; value < 256; value++)
    BIN (value) = 0;

  for (int32_t y = top - 2 * radius; y < end; y++)
    {
      QD_GLOBAL const uint8_t *entering = source + qd_filter_row (band, y + radius) * n;
      QD_GLOBAL const uint8_t *leaving = source + qd_filter_row (band, y - radius - 1) * n;
      const int32_t is_full = y > top;

      for (int32_t d = -radius; d <= radius; d++)
        {
          const int32_t column = min (max (i + d * step, first), last);
          const int32_t in = entering[column], out = leaving[column];

          BIN (in) += 1;
          BIN (out) -= is_full;
          below += (in < median) - (is_full & (out < median));
        }
      if (y < top)
        continue;

      while (below > wanted)
        {
          median--;
          below -= BIN (median);
        }
      for (; below + BIN (median) <= wanted; median++)
        below += BIN (median);
      target[(y - band.origin) * n + i] =
          qd_filter_is_alpha (i, step) ? source[(y - band.origin) * n + i] : (uint8_t) median;
    }
}

/* Rank tiles, as qd-median-rank-simd.c describes them. A group has one channel of one tile, and a
 * thread for each column of outputs. @scratch has three arrays of 16-bit words for each group: two
 * for the sort, which orders places (y << 8 | x), and one for the ranks. */

#define DIGIT_BITS 4
#define DIGITS (1 << DIGIT_BITS)

typedef struct
{
  int32_t left, top; /* of the padded tile in the image */
  uint32_t channel, side;
} RankTile;

QD_FN uint32_t
rank_sample (QdFilterBand band, RankTile tile, uint32_t place)
{
  const int32_t x = min (max (tile.left + (int32_t) (place & 255), 0), (int32_t) band.width - 1);

  return (qd_filter_row (band, tile.top + (int32_t) (place >> 8)) * band.width + x) * band.channels
         + tile.channel;
}

/* Turns each thread's count of each digit into where its first such item goes. */
QD_FN void
scan_digits (QD_LOCAL_PTR uint16_t *counts, QD_LOCAL_PTR uint32_t *totals, uint32_t threads)
{
  const uint32_t lid = qd_lid ();
  uint32_t sum = 0;

  qd_barrier ();
  for (uint32_t k = 0; k < DIGITS; k++)
    sum += counts[lid * DIGITS + k];
  totals[lid] = sum;
  qd_barrier ();
  sum = 0;
  for (uint32_t k = 0; k < threads; k++)
    sum += k < lid ? totals[k] : 0;
  for (uint32_t k = 0; k < DIGITS; k++)
    {
      const uint32_t count = counts[lid * DIGITS + k];

      counts[lid * DIGITS + k] = sum;
      sum += count;
    }
  qd_barrier ();
}

QD_FN int32_t
count_below (QD_GLOBAL const uint16_t *ranks, uint32_t size, uint32_t pivot)
{
  int32_t count = 0;

  for (uint32_t d = 0; d < size; d++)
    count += ranks[d] < pivot;
  return count;
}

QD_FN int32_t
is_inside (uint32_t place, uint32_t x, uint32_t y, uint32_t size)
{
  return (place & 255) - x < size && (place >> 8) - y < size;
}

#define RANK_PROLOGUE                                                                              \
  const uint32_t lid = qd_lid (), threads = qd_rank_tile_side (band.radius);                       \
  const RankTile tile = { (int32_t) (qd_group () / band.channels * threads - band.radius),         \
                          (int32_t) (band.first + qd_gid_y () * threads - band.radius),            \
                          qd_group () % band.channels, threads + 2 * band.radius };                \
  const uint32_t n = tile.side * tile.side;                                                        \
  QD_GLOBAL uint16_t *order =                                                                      \
      scratch                                                                                      \
      + (size_t) (qd_gid_y () * ((band.width + threads - 1) / threads * band.channels)             \
                  + qd_group ())                                                                   \
            * 3 * n;                                                                               \
  QD_GLOBAL uint16_t *ranks = order + 2 * n;

/* One pass of a stable sort by digits, in which each thread has a run of the items. The last pass
 * also notes the ranks. A launch for each pass orders the accesses to global memory. */
#define DEFINE_RANK_SORT(type, T)                                                                  \
  QD_KERNEL void qd_filter_rank_sort_##type (QD_GLOBAL const T *QD_RESTRICT source,                \
                                             QD_GLOBAL uint16_t *scratch, QdFilterBand band,       \
                                             uint32_t pass)                                        \
  {                                                                                                \
    QD_SHARED uint16_t counts[DIGITS * QD_MAX_RANK_GROUP];                                         \
    QD_SHARED uint32_t totals[QD_MAX_RANK_GROUP];                                                  \
    RANK_PROLOGUE                                                                                  \
    const uint32_t run = (n + threads - 1) / threads, first = min (lid * run, n),                  \
                   end = min (first + run, n);                                                     \
    QD_GLOBAL const uint16_t *from = order + pass % 2 * n;                                         \
    QD_GLOBAL uint16_t *to = order + (1 - pass % 2) * n;                                           \
    for (uint32_t digit = 0; digit < DIGITS; digit++)                                              \
      counts[digit * threads + lid] = 0;                                                           \
    for (uint32_t k = first; k < end; k++)                                                         \
      counts[DIGIT (type, PLACE (k)) * threads + lid]++;                                           \
    scan_digits (counts, totals, threads);                                                         \
    for (uint32_t k = first; k < end; k++)                                                         \
      {                                                                                            \
        const uint32_t place = PLACE (k), rank = counts[DIGIT (type, place) * threads + lid]++;    \
        to[rank] = place;                                                                          \
        if (pass + 1 == 8 * sizeof (T) / DIGIT_BITS)                                               \
          ranks[(place >> 8) * tile.side + (place & 255)] = rank;                                  \
      }                                                                                            \
  }

#define PLACE(k) (pass == 0 ? (k) / tile.side << 8 | (k) % tile.side : from[k])
#define KEY(type, place) qd_key_##type (source[rank_sample (band, tile, place)])
#define DIGIT(type, place) (KEY (type, place) >> pass * DIGIT_BITS & (DIGITS - 1))

#define DEFINE_RANK_WALK(type, T)                                                                  \
  QD_KERNEL void qd_filter_rank_walk_##type (QD_GLOBAL const T *QD_RESTRICT source,                \
                                             QD_GLOBAL uint16_t *scratch,                          \
                                             QD_GLOBAL T *QD_RESTRICT target, QdFilterBand band)   \
  {                                                                                                \
    RANK_PROLOGUE                                                                                  \
    const uint32_t size = 2 * band.radius + 1,                                                     \
                   rows = min (threads, band.count - qd_gid_y () * threads);                       \
    QD_GLOBAL const uint16_t *column = ranks + lid;                                                \
    uint32_t first_nan = 0, pivot;                                                                 \
    int32_t below = 0, numbers = size * size;                                                      \
    if (tile.left + band.radius + lid >= band.width)                                               \
      return;                                                                                      \
    for (uint32_t bit = 1 << 15; bit > 0; bit >>= 1)                                               \
      if ((first_nan | bit) <= n && KEY (type, order[(first_nan | bit) - 1]) != QD_NAN_KEY)        \
        first_nan |= bit;                                                                          \
    pivot = column[band.radius * (tile.side + 1)];                                                 \
    for (uint32_t y = 0; y + 1 < size; y++)                                                        \
      {                                                                                            \
        below += count_below (column + y * tile.side, size, pivot);                                \
        numbers += first_nan < n                                                                   \
                       ? count_below (column + y * tile.side, size, first_nan) - (int32_t) size    \
                       : 0;                                                                        \
      }                                                                                            \
    for (uint32_t y = 0; y < rows; y++)                                                            \
      {                                                                                            \
        QD_GLOBAL const uint16_t *entering = column + (y + size - 1) * tile.side,                  \
                                 *leaving = column + y * tile.side;                                \
        const uint32_t centre =                                                                    \
            rank_sample (band, tile, (y + band.radius) << 8 | (lid + band.radius));                \
        below += count_below (entering, size, pivot);                                              \
        numbers += first_nan < n ? count_below (entering, size, first_nan) - (int32_t) size : 0;   \
        if (qd_filter_is_alpha (tile.channel, band.channels))                                      \
          target[centre] = source[centre];                                                         \
        else if (qd_key_##type (source[centre]) == QD_NAN_KEY)                                     \
          target[centre] = qd_from_key_##type (QD_NAN_KEY);                                        \
        else                                                                                       \
          {                                                                                        \
            const int32_t wanted = (numbers - 1) / 2;                                              \
            while (below > wanted)                                                                 \
              below -= is_inside (order[--pivot], lid, y, size);                                   \
            for (; below + is_inside (order[pivot], lid, y, size) <= wanted; pivot++)              \
              below += is_inside (order[pivot], lid, y, size);                                     \
            target[centre] = qd_from_key_##type (KEY (type, order[pivot]));                        \
          }                                                                                        \
        below -= count_below (leaving, size, pivot);                                               \
        numbers -= first_nan < n ? count_below (leaving, size, first_nan) - (int32_t) size : 0;    \
      }                                                                                            \
  }

DEFINE_RANK_SORT (u16, uint16_t)
DEFINE_RANK_SORT (f32, float)
DEFINE_RANK_WALK (u16, uint16_t)
DEFINE_RANK_WALK (f32, float)
