/* The 8-bit median at a cost that does not depend on the window (Perreault and Hébert, 2007).
 *
 * Each column has a histogram of the window's rows, in 16 coarse bins and 16 fine ones for each of
 * those. Moving right adds one column's and takes away another's. Only the fine part that holds the
 * median is brought up to date. All counts are cumulative, so finding a bin is one comparison. */

#include "qd-median-simd.h"

#define BINS 16
#define STRIP_COLUMNS 512
#define MAX_COLUMNS (STRIP_COLUMNS + QD_MAX_MEDIAN_SIZE)

typedef int16_t Counts __attribute__ ((vector_size (2 * BINS)));

typedef struct
{
  Counts steps[BINS]; /* what one value in a bin adds */
  Counts coarse[MAX_COLUMNS];
  Counts fine[BINS][MAX_COLUMNS];
  uint32_t samples[MAX_COLUMNS]; /* where each column is in a row */
} Columns;

_Static_assert(sizeof (Columns) <= QD_MEDIAN_SCRATCH_BYTES, "the histograms fit");

static inline int
find_bin (const Counts *counts, int rank)
{
#ifdef __AVX2__
  return __builtin_ctz (_mm256_movemask_epi8 ((__m256i) (*counts > (int16_t) rank))) / 2;
#else
  int bin = 0;

  for (int i = 0; i < BINS; i++)
    bin += (*counts)[i] <= rank;
  return bin;
#endif
}

static void
move_down (Columns *columns, int count, const uint8_t *leaving, const uint8_t *entering)
{
  for (int x = 0; x < count; x++)
    {
      const int in = entering[columns->samples[x]];
      Counts coarse = columns->coarse[x] + columns->steps[in / BINS];

      columns->fine[in / BINS][x] += columns->steps[in % BINS];
      if (leaving != NULL)
        {
          const int out = leaving[columns->samples[x]];

          coarse -= columns->steps[out / BINS];
          columns->fine[out / BINS][x] -= columns->steps[out % BINS];
        }
      columns->coarse[x] = coarse;
    }
}

static void
filter_row (const Columns *columns, int size, int count, uint8_t *target, size_t step)
{
  Counts coarse = { 0 }, fine[BINS];
  int fine_at[BINS]; /* the window that each fine part is of */

  for (int bin = 0; bin < BINS; bin++)
    fine_at[bin] = -size;
  for (int x = 0; x < size - 1; x++)
    coarse += columns->coarse[x];

  for (int x = 0; x < count; x++)
    {
      const Counts window = coarse + columns->coarse[x + size - 1];
      const int bin = find_bin (&window, size * size / 2);
      const Counts *parts = columns->fine[bin];
      Counts sum = { 0 };

      if (2 * (x - fine_at[bin]) >= size)
        for (int i = 0; i < size; i++)
          sum += parts[x + i];
      else
        {
          sum = fine[bin];
          for (int i = fine_at[bin]; i < x; i++)
            sum += parts[i + size] - parts[i];
        }
      fine[bin] = sum;
      fine_at[bin] = x;

      target[x * step] =
          BINS * bin + find_bin (&sum, size * size / 2 - (bin > 0 ? window[bin - 1] : 0));
      coarse = window - columns->coarse[x];
    }
}

static void
filter_strip (const QdFilterTask *task, int channel, int start)
{
  const QdFilterBand *band = &task->band;
  const int radius = band->radius, count = QD_MIN (STRIP_COLUMNS, (int) band->width - start),
            padded = count + 2 * radius;
  Columns *columns = task->scratch;

  memset (columns->coarse, 0, padded * sizeof (Counts));
  for (int bin = 0; bin < BINS; bin++)
    {
      memset (columns->fine[bin], 0, padded * sizeof (Counts));
      for (int i = 0; i < BINS; i++)
        columns->steps[bin][i] = i >= bin;
    }
  for (int x = 0; x < padded; x++)
    columns->samples[x] =
        qd_filter_column (*band, (start + x - radius) * (int) band->channels + channel);

  for (int row = -2 * radius; row < (int) band->count; row++)
    {
      const int y = (int) band->first + row;

      move_down (columns, padded, row > 0 ? qd_task_source_row (task, y - radius - 1) : NULL,
                 qd_task_source_row (task, y + radius));
      if (row >= 0)
        filter_row (columns, 2 * radius + 1, count,
                    (uint8_t *) qd_task_target_row (task, y) + start * band->channels + channel,
                    band->channels);
    }
}

void
QD_AT_LEVEL (qd_median_by_histogram) (const QdFilterTask *task)
{
  for (uint32_t start = 0; start < task->band.width; start += STRIP_COLUMNS)
    for (uint32_t channel = 0; channel < qd_count_colors (&task->band); channel++)
      filter_strip (task, channel, start);
}
