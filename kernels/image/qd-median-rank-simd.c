/* The median at any depth by rank tiles (after Weiss, 2025).
 *
 * A tile is sorted once, which gives every pixel a rank and every rank a place. Each column of
 * outputs keeps a pivot rank and how many of its window's pixels lie below it. Moving down corrects
 * that count from one row in and one row out. The median is then a short walk from the pivot, over
 * the places of 64 ranks at a time. NaNs rank last, and are left out of the window's size. */

#include "qd-median-simd.h"

#define BLOCK 64
#define LANES (QD_VECTOR_BYTES)
#define MAX_SIDE (QD_MAX_RANK_GROUP + QD_MAX_MEDIAN_SIZE - 1)
#define MAX_PIXELS (MAX_SIDE * MAX_SIDE)
#define STRIDE (256 + 32)

/* Ranks are stored less this, because signed comparisons are the cheap ones. */
#define BIAS 32768

typedef struct
{
  uint64_t items[2][MAX_PIXELS]; /* key << 32 | y << 8 | x */
  uint8_t xs[MAX_PIXELS + BLOCK], ys[MAX_PIXELS + BLOCK];
  int16_t ranks[MAX_SIDE][STRIDE];
  int16_t pivots[QD_MAX_RANK_GROUP], below[QD_MAX_RANK_GROUP];
  int16_t nan_pivots[QD_MAX_RANK_GROUP], numbers[QD_MAX_RANK_GROUP];
  const uint64_t *sorted;
  int size, columns, rows, n_pixels, n_numbers;
} Tile;

_Static_assert(sizeof (Tile) <= QD_MEDIAN_SCRATCH_BYTES, "a tile fits");

static inline uint32_t
read_key (QdSampleType type, const void *row, size_t i)
{
  return type == QD_SAMPLE_U8    ? ((const uint8_t *) row)[i]
         : type == QD_SAMPLE_U16 ? ((const uint16_t *) row)[i]
                                 : qd_key_f32 (((const float *) row)[i]);
}

static void
gather (Tile *tile, const QdFilterTask *task, int channel, int left, int top)
{
  const int radius = task->band.radius, width = tile->columns + 2 * radius;
  uint32_t samples[MAX_SIDE];
  uint64_t *item = tile->items[0];
  int nans = 0;

  for (int x = 0; x < width; x++)
    samples[x] =
        qd_filter_column (task->band, (left + x - radius) * (int) task->band.channels + channel);
  for (int y = 0; y < tile->rows + 2 * radius; y++)
    {
      const void *row = qd_task_source_row (task, top + y - radius);

      for (int x = 0; x < width; x++)
        {
          const uint32_t key = read_key (task->type, row, samples[x]);

          nans += key == QD_NAN_KEY;
          *item++ = (uint64_t) key << 32 | y << 8 | x;
        }
    }
  tile->n_pixels = item - tile->items[0];
  tile->n_numbers = tile->n_pixels - nans;
}

/* By bytes from the lowest, leaving out those that are the same everywhere. */
static void
sort (Tile *tile, int key_bytes)
{
  const int n = tile->n_pixels;
  uint64_t *from = tile->items[0], *to = tile->items[1], differing = 0;

  for (int i = 0; i < n; i++)
    differing |= from[i] ^ from[0];

  for (int shift = 32; shift < 32 + 8 * key_bytes; shift += 8)
    if (differing >> shift & 255)
      {
        /* Two halves with counters of their own, so that runs of one value do not wait on one. */
        uint32_t starts[2][256] = { { 0 } }, total = 0;
        const int half = n / 2;
        uint64_t *const swapped = from;

        for (int i = 0; i < half; i++)
          {
            starts[0][from[i] >> shift & 255]++;
            starts[1][from[half + i] >> shift & 255]++;
          }
        starts[1][from[n - 1] >> shift & 255] += n % 2;
        for (int i = 0; i < 2 * 256; i++)
          {
            total += starts[i % 2][i / 2];
            starts[i % 2][i / 2] = total - starts[i % 2][i / 2];
          }
        for (int i = 0; i < half; i++)
          {
            to[starts[0][from[i] >> shift & 255]++] = from[i];
            to[starts[1][from[half + i] >> shift & 255]++] = from[half + i];
          }
        if (n % 2 == 1)
          to[starts[1][from[n - 1] >> shift & 255]] = from[n - 1];
        from = to;
        to = swapped;
      }

  tile->sorted = from;
  for (int i = 0; i < n; i++)
    {
      tile->xs[i] = from[i];
      tile->ys[i] = from[i] >> 8;
      tile->ranks[from[i] >> 8 & 255][from[i] & 255] = i - BIAS;
    }
  memset (tile->xs + n, 255, BLOCK);
  memset (tile->ys + n, 255, BLOCK);
}

/* Which of the ranks from @first on lie in the window with its corner at @x, @y. */
static inline uint64_t
find_inside (const Tile *tile, int first, uint8_t x, uint8_t y)
{
  uint64_t mask = 0;

#ifdef __AVX2__
  const __m256i last = _mm256_set1_epi8 (tile->size - 1);

  for (int i = 0; i < BLOCK; i += 32)
    {
      const __m256i dx = _mm256_sub_epi8 (
          _mm256_loadu_si256 ((const void *) (tile->xs + first + i)), _mm256_set1_epi8 (x));
      const __m256i dy = _mm256_sub_epi8 (
          _mm256_loadu_si256 ((const void *) (tile->ys + first + i)), _mm256_set1_epi8 (y));

      mask |= (uint64_t) (uint32_t) _mm256_movemask_epi8 (
                  _mm256_cmpeq_epi8 (_mm256_max_epu8 (_mm256_max_epu8 (dx, dy), last), last))
              << i;
    }
#else
  const uint8_t size = tile->size;
  uint8_t inside[BLOCK];

  for (int i = 0; i < BLOCK; i++)
    inside[i] =
        ((uint8_t) (tile->xs[first + i] - x) < size) & ((uint8_t) (tile->ys[first + i] - y) < size);
  mask = qd_gather_flags (inside);
#endif
  return mask;
}

static inline int
find_set_bit (uint64_t mask, int nth)
{
#ifdef __AVX2__
  return __builtin_ctzll (_pdep_u64 ((uint64_t) 1 << nth, mask));
#else
  while (nth-- > 0)
    mask &= mask - 1;
  return __builtin_ctzll (mask);
#endif
}

/* Moves the column's pivot to the block that holds the median, and returns the median's key. */
static inline uint32_t
walk (Tile *tile, int x, int y)
{
  const int wanted = (tile->numbers[x] - 1) / 2;
  int pivot = tile->pivots[x] + BIAS, below = tile->below[x];
  uint64_t inside;

  if (below > wanted)
    do
      {
        pivot -= BLOCK;
        inside = find_inside (tile, pivot, x, y);
        below -= __builtin_popcountll (inside);
      }
    while (below > wanted);
  else
    for (; below + __builtin_popcountll (inside = find_inside (tile, pivot, x, y)) <= wanted;
         pivot += BLOCK)
      below += __builtin_popcountll (inside);

  tile->pivots[x] = pivot - BIAS;
  tile->below[x] = below;
  return tile->sorted[pivot + find_set_bit (inside, wanted - below)] >> 32;
}

/* For the first row: column @x starts as the one before it, moved one pixel to the right. */
static void
move_right (const Tile *tile, int x, int16_t *pivots, int16_t *counts)
{
  int count = counts[x - 1];

  pivots[x] = pivots[x - 1];
  for (int y = 0; y < tile->size; y++)
    count += (tile->ranks[y][x + tile->size - 1] < pivots[x]) - (tile->ranks[y][x - 1] < pivots[x]);
  counts[x] = count;
}

static void
move_down (const Tile *tile, int y, const int16_t *restrict pivots, int16_t *restrict counts)
{
  const int16_t *leaving = tile->ranks[y - 1], *entering = tile->ranks[y + tile->size - 1];

  for (int start = 0; start < tile->columns; start += LANES)
    {
      int16_t change[LANES] = { 0 };

      for (int d = start; d < start + tile->size; d++)
        for (int i = 0; i < LANES; i++)
          change[i] += (entering[d + i] < pivots[start + i]) - (leaving[d + i] < pivots[start + i]);
      for (int i = 0; i < LANES; i++)
        counts[start + i] += change[i];
    }
}

static void
start_columns (Tile *tile)
{
  tile->pivots[0] = -BIAS;
  tile->nan_pivots[0] = tile->n_numbers - BIAS;
  tile->below[0] = tile->numbers[0] = 0;
  for (int y = 0; y < tile->size; y++)
    for (int x = 0; x < tile->size; x++)
      tile->numbers[0] += tile->ranks[y][x] < tile->nan_pivots[0];
  for (int x = 1; x < tile->columns; x++)
    move_right (tile, x, tile->nan_pivots, tile->numbers);
}

static void
filter_tile (const QdFilterTask *task, int channel, int left, int top)
{
  const int radius = task->band.radius;
  Tile *tile = task->scratch;

  gather (tile, task, channel, left, top);
  sort (tile, 1 << task->type);
  start_columns (tile);

  for (int y = 0; y < tile->rows; y++)
    {
      void *target = qd_task_target_row (task, top + y);

      if (y > 0)
        move_down (tile, y, tile->pivots, tile->below);
      if (y > 0 && tile->n_numbers < tile->n_pixels)
        move_down (tile, y, tile->nan_pivots, tile->numbers);

      for (int x = 0; x < tile->columns; x++)
        {
          const size_t i = (size_t) (left + x) * task->band.channels + channel;
          uint32_t key;

          if (y == 0 && x > 0)
            move_right (tile, x, tile->pivots, tile->below);
          key = tile->ranks[y + radius][x + radius] + BIAS < tile->n_numbers ? walk (tile, x, y)
                                                                             : QD_NAN_KEY;

          if (task->type == QD_SAMPLE_U8)
            ((uint8_t *) target)[i] = key;
          else if (task->type == QD_SAMPLE_U16)
            ((uint16_t *) target)[i] = key;
          else
            ((float *) target)[i] = qd_from_key_f32 (key);
        }
    }
}

void
QD_AT_LEVEL (qd_median_by_rank) (const QdFilterTask *task)
{
  const QdFilterBand *band = &task->band;
  const uint32_t side = qd_rank_tile_side (band->radius), end = band->first + band->count;
  Tile *tile = task->scratch;

  tile->size = 2 * band->radius + 1;
  for (uint32_t top = band->first; top < end; top += side)
    for (uint32_t left = 0; left < band->width; left += side)
      for (uint32_t channel = 0; channel < qd_count_colors (band); channel++)
        {
          tile->columns = QD_MIN (side, band->width - left);
          tile->rows = QD_MIN (side, end - top);
          filter_tile (task, channel, left, top);
        }
}
