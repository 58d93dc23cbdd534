/* The filters that go row by row. The inside of a row has no borders or branches to care about, so
 * the compiler vectorises it; the first and last pixel are put right afterwards. */

#include "qd-median-simd.h"

/* A Gaussian keeps this many sums in registers. */
#define GAUSSIAN_LANES (QD_VECTOR_BYTES * 2)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

/* Without the pragma, GCC fuses turns of the loop around this one, and then cannot vectorise. */
#define EACH_LANE(i, count) _Pragma ("omp simd") for (size_t i = 0; i < (count); i++)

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

/* Two rows at a time, which share their loads and whatever else the compiler finds twice. */
#define DEFINE_3X3(name, T, vector)                                                                \
  static void name (const QdFilterTask *task)                                                      \
  {                                                                                                \
    const size_t step = task->band.channels, n = task->band.width * step,                          \
                 lanes = QD_VECTOR_BYTES / sizeof (T);                                             \
    const size_t inside = n >= 2 * step + lanes ? n - 2 * step : 0;                                \
    const int centre = task->band.centre, end = task->band.first + task->band.count;               \
    for (int y = task->band.first; y < end; y += 2)                                                \
      {                                                                                            \
        const T *r0 = qd_task_source_row (task, y - 1), *r1 = qd_task_source_row (task, y),        \
                *r2 = qd_task_source_row (task, y + 1), *r3 = qd_task_source_row (task, y + 2);    \
        T *restrict upper = qd_task_target_row (task, y), *restrict lower =                        \
                                                              y + 1 < end ? qd_task_target_row (   \
                                                                  task, y + 1)                     \
                                                                          : task->scratch;         \
        /* The first and last vector overlap their neighbours, which is cheaper than scalar ends.  \
         */                                                                                        \
        for (size_t aligned = 0; inside > 0 && aligned < step + inside; aligned += lanes)          \
          {                                                                                        \
            const size_t start = QD_CLAMP (aligned, step, step + inside - lanes);                  \
            __builtin_prefetch (r2 + 2 * n + start, 0, 2);                                         \
            __builtin_prefetch (r3 + 2 * n + start, 0, 2);                                         \
            vector (name, T);                                                                      \
          }                                                                                        \
        for (size_t i = 0; i < n; i += i + 1 == step ? inside + 1 : 1)                             \
          BOTH (name, T, r0, r2, qd_filter_left (i, step), qd_filter_right (i, step, n))           \
      }                                                                                            \
  }

#define BOTH(name, T, first, last, left, right)                                                    \
  {                                                                                                \
    const T above[9] = QD_WINDOW (first, r1, last, left, i, right),                                \
            below[9] = QD_WINDOW (r1, r2, r3, left, i, right);                                     \
    upper[i] = qd_##name (above, centre);                                                          \
    lower[i] = qd_##name (below, centre);                                                          \
  }

#define BY_WINDOW(name, T)                                                                         \
  QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane++)                                       \
  {                                                                                                \
    const size_t i = start + lane;                                                                 \
    BOTH (name, T, r0, r2, i - step, i + step)                                                     \
  }

/* With the upper window upside down, both start with the two rows that they share. */
#define BY_SHARED_ROWS(name, T)                                                                    \
  QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane++)                                       \
  {                                                                                                \
    const size_t i = start + lane;                                                                 \
    BOTH (name, T, r2, r0, i - step, i + step)                                                     \
  }

#define BY_PAIR(name, T)                                                                           \
  QD_INDEPENDENT for (size_t lane = 0; lane < lanes / 2; lane++)                                   \
  {                                                                                                \
    const size_t i = start + 2 * lane;                                                             \
    const PairSums shared = add_pairs (add_pairs ((PairSums){ 0 }, r1 + i, step), r2 + i, step);   \
    const uint16_t above = laplacian_pair (add_pairs (shared, r0 + i, step), r1 + i, centre),      \
                   below = laplacian_pair (add_pairs (shared, r3 + i, step), r2 + i, centre);      \
    *(Pair *) (upper + i) = above;                                                                 \
    *(Pair *) (lower + i) = below;                                                                 \
  }

/* Two 8-bit samples at once, which saves widening them. The sum of the low bytes is the sum of the
 * pairs less that of the high bytes. */
typedef uint16_t Pair __attribute__ ((aligned (1), may_alias));

typedef struct
{
  uint16_t both, high;
} PairSums;

QD_FN PairSums
add_pairs (PairSums sums, const uint8_t *at, size_t step)
{
  const uint16_t left = *(const Pair *) (at - step), middle = *(const Pair *) at,
                 right = *(const Pair *) (at + step);

  return (PairSums){ sums.both + left + middle + right,
                     sums.high + (left >> 8) + (middle >> 8) + (right >> 8) };
}

QD_FN int16_t
saturate (int16_t sum)
{
  const int16_t positive = QD_MAX (sum, 0);

  return QD_MIN (positive, 255);
}

QD_FN uint16_t
laplacian_pair (PairSums window, const uint8_t *at, uint16_t centre)
{
  const uint16_t middle = *(const Pair *) at, weight = centre + 1;
  const uint16_t high = weight * (uint16_t) (middle >> 8) - window.high;
  const uint16_t low = weight * middle - window.both - (uint16_t) (high << 8);

  return saturate (low) | (uint16_t) (saturate (high) << 8);
}

/* Along a row, @count is a constant except at its end, and the sums then stay in registers. */
#define DEFINE_GAUSSIAN(type, T)                                                                   \
  __attribute__ ((noinline)) static void add_rows_##type (                                         \
      float *restrict sums, float weight, const T *above, const T *below, size_t count)            \
  {                                                                                                \
    for (size_t i = 0; i < count; i++)                                                             \
      sums[i] += weight * (float) (above[i] + below[i]);                                           \
  }                                                                                                \
  QD_FN void blur_across_##type (const QdFilterTask *task, const float *columns, size_t count,     \
                                 T *restrict target)                                               \
  {                                                                                                \
    const size_t step = task->band.channels;                                                       \
    float sums[GAUSSIAN_LANES];                                                                    \
    for (size_t i = 0; i < count; i++)                                                             \
      sums[i] = task->weights[0] * columns[i];                                                     \
    for (size_t d = 1; d <= task->band.radius; d++)                                                \
      EACH_LANE (i, count)                                                                         \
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
    for (int y = task->band.first; y < (int) (task->band.first + task->band.count); y++)           \
      {                                                                                            \
        T *target = qd_task_target_row (task, y);                                                  \
        const T *at = qd_task_source_row (task, y);                                                \
        for (size_t i = 0; i < n; i++)                                                             \
          columns[i] = task->weights[0] * at[i];                                                   \
        for (int d = 1; d <= radius; d++)                                                          \
          add_rows_##type (columns, task->weights[d], qd_task_source_row (task, y - d),            \
                           qd_task_source_row (task, y + d), n);                                   \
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
  DEFINE_3X3 (median3_##type, T, BY_SHARED_ROWS)                                                   \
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
    found |= first[i] != first[i]; /* NOLINT(misc-redundant-expression): true of NaN */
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
  else if (size > QD_MAX_CPU_NETWORK || (task->type == QD_SAMPLE_F32 && has_nan (task)))
    QD_AT_LEVEL (qd_median_by_rank) (task);
  else if (size > QD_MAX_COLUMN_NETWORK)
    QD_AT_LEVEL (qd_median_by_stages) (task);
  else if (size > 3)
    QD_AT_LEVEL (qd_median_by_column) (task);
  else
    median3[task->type](task);
}

const QdImageDsp QD_AT_LEVEL (qd_image_dsp) = { {
    [QD_KERNEL_MEDIAN] = { median, median, median },
    [QD_KERNEL_LAPLACIAN] = QD_BY_SAMPLE_TYPE (laplacian),
    [QD_KERNEL_GAUSSIAN] = QD_BY_SAMPLE_TYPE (gaussian),
    [QD_KERNEL_SOBEL] = QD_BY_SAMPLE_TYPE (sobel),
} };
