/* The filters that go row by row. The inside of a row has no borders or branches to care about, so
 * the compiler vectorises it; the first and last pixel are put right afterwards. */

#include "qd-median-simd.h"

#include <string.h>

/* A Gaussian keeps this many sums in registers. */
#define GAUSSIAN_LANES (QD_VECTOR_BYTES * 2)

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */

/* With three triples each sorted, the median of all nine is the median of the greatest low, the
 * middle middle and the least high. */
#define DEFINE_MEDIAN_OF_9(type, T)                                                                \
  QD_FN T min_##type (T a, T b) { return QD_MIN (a, b); }                                          \
  QD_FN T max_##type (T a, T b) { return QD_MAX (a, b); }                                          \
  QD_FN T middle_##type (T a, T b, T c)                                                            \
  {                                                                                                \
    return max_##type (min_##type (a, b), min_##type (max_##type (a, b), c));                      \
  }                                                                                                \
  QD_FN T qd_median3_##type (const T w[9], int centre)                                             \
  {                                                                                                \
    T low[3], middle[3], high[3];                                                                  \
    QD_UNROLL for (int i = 0; i < 3; i++)                                                          \
    {                                                                                              \
      low[i] = min_##type (min_##type (w[3 * i], w[3 * i + 1]), w[3 * i + 2]);                     \
      middle[i] = middle_##type (w[3 * i], w[3 * i + 1], w[3 * i + 2]);                            \
      high[i] = max_##type (max_##type (w[3 * i], w[3 * i + 1]), w[3 * i + 2]);                    \
    }                                                                                              \
    /* Adding zero turns a float's −0 into +0. */                                                \
    return middle_##type (max_##type (max_##type (low[0], low[1]), low[2]),                        \
                          middle_##type (middle[0], middle[1], middle[2]),                         \
                          min_##type (min_##type (high[0], high[1]), high[2]))                     \
           + (T) 0;                                                                                \
  }

#define DEFINE_3X3(name, T, vector)                                                                \
  static void name (const QdFilterTask *task)                                                      \
  {                                                                                                \
    const size_t step = task->band.channels, n = task->band.width * step,                          \
                 lanes = QD_VECTOR_BYTES / sizeof (T);                                             \
    const size_t inside = n >= 2 * step + lanes ? n - 2 * step : 0;                                \
    const int centre = task->band.centre;                                                          \
    for (int y = task->band.first; y < (int) (task->band.first + task->band.count); y++)           \
      {                                                                                            \
        const T *above = qd_task_source_row (task, y - 1), *at = qd_task_source_row (task, y),     \
                *below = qd_task_source_row (task, y + 1);                                         \
        T *restrict target = qd_task_target_row (task, y);                                         \
        /* The last vector overlaps the one before it, which is cheaper than a scalar tail. */     \
        for (size_t done = 0; done < inside; done += lanes)                                        \
          {                                                                                        \
            const size_t start = step + QD_MIN (done, inside - lanes);                             \
            __builtin_prefetch (below + start + PREFETCH_BYTES / sizeof (T));                      \
            __builtin_prefetch (target + start + PREFETCH_BYTES / sizeof (T), 1);                  \
            vector (name, T, start);                                                               \
          }                                                                                        \
        for (size_t i = 0; i < n; i += i + 1 == step ? inside + 1 : 1)                             \
          {                                                                                        \
            const T window[9] = QD_WINDOW (above, at, below, qd_filter_left (i, step), i,          \
                                           qd_filter_right (i, step, n));                          \
            target[i] = qd_##name (window, centre);                                                \
          }                                                                                        \
      }                                                                                            \
  }

#define PREFETCH_BYTES 2048

#define BY_WINDOW(name, T, start)                                                                  \
  QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane++)                                       \
  {                                                                                                \
    const size_t i = (start) + lane;                                                               \
    const T window[9] = QD_WINDOW (above, at, below, i - step, i, i + step);                       \
    target[i] = qd_##name (window, centre);                                                        \
  }

#define BY_PAIR(name, T, start)                                                                    \
  QD_INDEPENDENT for (size_t lane = 0; lane < lanes / 2; lane++)                                   \
  {                                                                                                \
    const size_t i = (start) + 2 * lane;                                                           \
    *(Pair *) (target + i) = laplacian_pair (above + i, at + i, below + i, step, centre);          \
  }

typedef uint16_t Pair __attribute__ ((aligned (1), may_alias));

/* Two 8-bit samples at once, which saves widening them. The sum of the low bytes is the sum of the
 * pairs less that of the high bytes. */
QD_FN uint16_t
laplacian_pair (const uint8_t *above,
                const uint8_t *at,
                const uint8_t *below,
                size_t step,
                uint16_t centre)
{
  const uint8_t *const neighbours[8] = { above - step, above,        above + step, at - step,
                                         at + step,    below - step, below,        below + step };
  const uint16_t middle = *(const Pair *) at;
  uint16_t both = centre * middle, high = centre * (uint16_t) (middle >> 8);
  int16_t low_sum, high_sum;

  QD_UNROLL for (int i = 0; i < 8; i++)
  {
    both -= *(const Pair *) neighbours[i];
    high -= *(const Pair *) neighbours[i] >> 8;
  }
  low_sum = (int16_t) (both - (uint16_t) (high << 8));
  high_sum = (int16_t) high;
  low_sum = QD_MAX (low_sum, 0);
  high_sum = QD_MAX (high_sum, 0);
  return (uint16_t) (QD_MIN (low_sum, 255) | (uint16_t) (QD_MIN (high_sum, 255) << 8));
}

/* @count is a constant wherever the row is long enough, and the sums then stay in registers. */
#define DEFINE_GAUSSIAN(type, T)                                                                   \
  QD_FN void blur_down_##type (const QdFilterTask *task, const T *const *rows, size_t start,       \
                               size_t count, float *restrict columns)                              \
  {                                                                                                \
    float sums[GAUSSIAN_LANES];                                                                    \
    for (size_t i = 0; i < count; i++)                                                             \
      sums[i] = task->weights[0] * rows[0][start + i];                                             \
    for (int d = 1; d <= (int) task->band.radius; d++)                                             \
      for (size_t i = 0; i < count; i++)                                                           \
        sums[i] += task->weights[d] * (float) (rows[-d][start + i] + rows[d][start + i]);          \
    memcpy (columns + start, sums, count * sizeof *sums);                                          \
  }                                                                                                \
  QD_FN void blur_across_##type (const QdFilterTask *task, const float *columns, size_t count,     \
                                 T *restrict target)                                               \
  {                                                                                                \
    const size_t step = task->band.channels;                                                       \
    float sums[GAUSSIAN_LANES];                                                                    \
    for (size_t i = 0; i < count; i++)                                                             \
      sums[i] = task->weights[0] * columns[i];                                                     \
    for (size_t d = 1; d <= task->band.radius; d++)                                                \
      for (size_t i = 0; i < count; i++)                                                           \
        sums[i] = qd_gaussian_add (sums[i], task->weights[d], (columns - d * step)[i],             \
                                   (columns + d * step)[i]);                                       \
    for (size_t i = 0; i < count; i++)                                                             \
      target[i] = qd_round_##type (sums[i]);                                                       \
  }                                                                                                \
  static void gaussian_##type (const QdFilterTask *task)                                           \
  {                                                                                                \
    const int radius = task->band.radius, margin = radius * task->band.channels;                   \
    const size_t n = qd_task_row_samples (task), whole = n - n % GAUSSIAN_LANES;                   \
    float *columns = (float *) task->scratch + margin;                                             \
    const T *rows[2 * QD_MAX_GAUSSIAN_RADIUS + 1];                                                 \
    for (int y = task->band.first; y < (int) (task->band.first + task->band.count); y++)           \
      {                                                                                            \
        T *target = qd_task_target_row (task, y);                                                  \
        for (int d = -radius; d <= radius; d++)                                                    \
          rows[radius + d] = qd_task_source_row (task, y + d);                                     \
        for (size_t start = 0; start < whole; start += GAUSSIAN_LANES)                             \
          blur_down_##type (task, rows + radius, start, GAUSSIAN_LANES, columns);                  \
        blur_down_##type (task, rows + radius, whole, n % GAUSSIAN_LANES, columns);                \
        for (int i = 0; i < margin; i++)                                                           \
          {                                                                                        \
            columns[-1 - i] = columns[(int) task->band.channels - 1 - i];                          \
            columns[n + i] = columns[n + i - task->band.channels];                                 \
          }                                                                                        \
        for (size_t start = 0; start < whole; start += GAUSSIAN_LANES)                             \
          blur_across_##type (task, columns + start, GAUSSIAN_LANES, target + start);              \
        blur_across_##type (task, columns + whole, n % GAUSSIAN_LANES, target + whole);            \
      }                                                                                            \
  }

#define DEFINE_FILTERS(type, T)                                                                    \
  DEFINE_MEDIAN_OF_9 (type, T)                                                                     \
  DEFINE_3X3 (median3_##type, T, BY_WINDOW)                                                        \
  DEFINE_3X3 (sobel_##type, T, BY_WINDOW)                                                          \
  DEFINE_GAUSSIAN (type, T)

/* NOLINTEND(bugprone-macro-parentheses) */

QD_FOR_EACH_SAMPLE_TYPE (DEFINE_FILTERS)
DEFINE_3X3 (laplacian_u8, uint8_t, BY_PAIR)
DEFINE_3X3 (laplacian_u16, uint16_t, BY_WINDOW)
DEFINE_3X3 (laplacian_f32, float, BY_WINDOW)

static bool
has_nan (const QdFilterTask *task)
{
  const QdFilterBand *band = &task->band;
  const float *first = qd_task_source_row (task, (int) band->first - (int) band->radius);
  const float *last = qd_task_source_row (task, band->first + band->count - 1 + band->radius);
  const size_t n = last - first + qd_task_row_samples (task);
  int found = 0;

  for (size_t i = 0; i < n; i++)
    found |= first[i] != first[i];
  return found;
}

/* A network would move NaNs about, so a band that holds one goes by rank. */
static void
median (const QdFilterTask *task)
{
  static const QdFilterFunc median3[] = QD_BY_SAMPLE_TYPE (median3);
  const uint32_t size = 2 * task->band.radius + 1;

  if (size > QD_MAX_CPU_NETWORK && task->type == QD_SAMPLE_U8)
    QD_AT_LEVEL (qd_median_by_histogram) (task);
  else if (size > QD_MAX_CPU_NETWORK || size == 1
           || (task->type == QD_SAMPLE_F32 && has_nan (task)))
    QD_AT_LEVEL (qd_median_by_rank) (task);
  else if (size > 3)
    QD_AT_LEVEL (qd_median_by_network) (task);
  else
    median3[task->type](task);
}

const QdImageDsp QD_AT_LEVEL (qd_image_dsp) = { {
    [QD_KERNEL_MEDIAN] = { median, median, median },
    [QD_KERNEL_LAPLACIAN] = QD_BY_SAMPLE_TYPE (laplacian),
    [QD_KERNEL_GAUSSIAN] = QD_BY_SAMPLE_TYPE (gaussian),
    [QD_KERNEL_SOBEL] = QD_BY_SAMPLE_TYPE (sobel),
} };
