/* The reference: every output from its own window, with nothing shared. */

#include "qd-image-dsp.h"

static uint32_t
sort_and_pick (uint32_t *keys, int count, int rank)
{
  for (int i = 1; i < count; i++)
    {
      const uint32_t key = keys[i];
      int at = i;

      for (; at > 0 && keys[at - 1] > key; at--)
        keys[at] = keys[at - 1];
      keys[at] = key;
    }
  return keys[rank];
}

/* The key that sorting would put at @rank: by insertion for a few, and else by Hoare's selection.
 */
static uint32_t
select_key (uint32_t *keys, int count, int rank)
{
  if (count <= 25)
    return sort_and_pick (keys, count, rank);

  for (int low = 0, high = count - 1; low < high;)
    {
      const uint32_t pivot = keys[rank];
      int i = low, j = high;

      while (i <= j)
        {
          while (keys[i] < pivot)
            i++;
          while (keys[j] > pivot)
            j--;
          if (i <= j)
            {
              const uint32_t swapped = keys[i];

              keys[i++] = keys[j];
              keys[j--] = swapped;
            }
        }
      low = j < rank ? i : low;
      high = rank < i ? j : high;
    }
  return keys[rank];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

#define FOR_EACH_ROW(y, band)                                                                      \
  for (int y = (band).first; y < (int) ((band).first + (band).count); y++)

/* The lower median of the values that are not NaN; NaN where the centre is. */
#define DEFINE_MEDIAN(type, T)                                                                     \
  static void median_##type (const QdFilterTask *task)                                             \
  {                                                                                                \
    const QdFilterBand band = task->band;                                                          \
    const int radius = band.radius, size = 2 * radius + 1, n = band.width * band.channels;         \
    const T *rows[QD_MAX_MEDIAN_SIZE] = { 0 };                                                     \
    uint32_t *keys = task->scratch;                                                                \
    FOR_EACH_ROW (y, band)                                                                         \
      {                                                                                            \
        const T *at = qd_task_source_row (task, y);                                                \
        T *target = qd_task_target_row (task, y);                                                  \
        for (int dy = 0; dy < size; dy++)                                                          \
          rows[dy] = qd_task_source_row (task, y + dy - radius);                                   \
        for (int i = 0; i < n; i++)                                                                \
          {                                                                                        \
            const uint32_t centre = qd_key_##type (at[i]);                                         \
            int count = 0;                                                                         \
            for (int dx = -radius; dx <= radius; dx++)                                             \
              {                                                                                    \
                const uint32_t column = qd_filter_column (band, i + dx * (int) band.channels);     \
                for (int dy = 0; dy < size; dy++)                                                  \
                  if (qd_key_##type (rows[dy][column]) != QD_NAN_KEY)                              \
                    keys[count++] = qd_key_##type (rows[dy][column]);                              \
              }                                                                                    \
            target[i] = qd_from_key_##type (                                                       \
                centre == QD_NAN_KEY ? centre : select_key (keys, count, (count - 1) / 2));        \
          }                                                                                        \
      }                                                                                            \
  }

#define DEFINE_3X3(name, T)                                                                        \
  static void name (const QdFilterTask *task)                                                      \
  {                                                                                                \
    const uint32_t step = task->band.channels, n = task->band.width * step;                        \
    FOR_EACH_ROW (y, task->band)                                                                   \
      {                                                                                            \
        const T *above = qd_task_source_row (task, y - 1), *at = qd_task_source_row (task, y),     \
                *below = qd_task_source_row (task, y + 1);                                         \
        T *target = qd_task_target_row (task, y);                                                  \
        for (uint32_t i = 0; i < n; i++)                                                           \
          {                                                                                        \
            const T window[9] = QD_WINDOW (above, at, below, qd_filter_left (i, step), i,          \
                                           qd_filter_right (i, step, n));                          \
            target[i] = qd_##name (window, task->band.centre);                                     \
          }                                                                                        \
      }                                                                                            \
  }

#define DEFINE_GAUSSIAN(type, T)                                                                   \
  static void gaussian_##type (const QdFilterTask *task)                                           \
  {                                                                                                \
    const QdFilterBand band = task->band;                                                          \
    const int radius = band.radius, step = band.channels, n = band.width * step;                   \
    float *columns = task->scratch;                                                                \
    FOR_EACH_ROW (y, band)                                                                         \
      {                                                                                            \
        for (int i = 0; i < n; i++)                                                                \
          {                                                                                        \
            columns[i] = task->weights[0] * ((const T *) qd_task_source_row (task, y))[i];         \
            for (int d = 1; d <= radius; d++)                                                      \
              columns[i] = qd_gaussian_add (columns[i], task->weights[d],                          \
                                            ((const T *) qd_task_source_row (task, y - d))[i],     \
                                            ((const T *) qd_task_source_row (task, y + d))[i]);    \
          }                                                                                        \
        for (int i = 0; i < n; i++)                                                                \
          {                                                                                        \
            float sum = task->weights[0] * columns[i];                                             \
            for (int d = 1; d <= radius; d++)                                                      \
              sum = qd_gaussian_add (sum, task->weights[d],                                        \
                                     columns[qd_filter_column (band, i - d * step)],               \
                                     columns[qd_filter_column (band, i + d * step)]);              \
            ((T *) qd_task_target_row (task, y))[i] = qd_round_##type (sum);                       \
          }                                                                                        \
      }                                                                                            \
  }

#define DEFINE_FILTERS(type, T)                                                                    \
  DEFINE_MEDIAN (type, T)                                                                          \
  DEFINE_3X3 (laplacian_##type, T)                                                                 \
  DEFINE_GAUSSIAN (type, T)                                                                        \
  DEFINE_3X3 (sobel_##type, T)

/* NOLINTEND(bugprone-macro-parentheses) */

QD_FOR_EACH_SAMPLE_TYPE (DEFINE_FILTERS)

static const QdImageDsp qd_image_dsp_scalar = { {
    [QD_KERNEL_MEDIAN] = QD_BY_SAMPLE_TYPE (median),
    [QD_KERNEL_LAPLACIAN] = QD_BY_SAMPLE_TYPE (laplacian),
    [QD_KERNEL_GAUSSIAN] = QD_BY_SAMPLE_TYPE (gaussian),
    [QD_KERNEL_SOBEL] = QD_BY_SAMPLE_TYPE (sobel),
} };

QD_DEFINE_DSP (QdImageDsp, qd_image_dsp)
