/* The 5x5 and 7x7 medians: the network that a device thread runs, with a column in every lane. */

#include "qd-median-networks.h"
#include "qd-median-simd.h"

#define ROWS QD_FILTER_STRIP_ROWS
#define MAX_ROWS (ROWS + QD_MAX_COLUMN_NETWORK - 1)

/* Floats, and the ends of rows, go through buffers that are this long, less the margins. */
#define PIECE_BYTES 1024
#define BUFFER_BYTES (PIECE_BYTES + 128)

/* @rows point at the left edge of the first window. @count is a whole number of vectors. */
typedef void (*Network) (const void *const rows[MAX_ROWS],
                         void *const medians[ROWS],
                         size_t step,
                         size_t count);

#define READ(row, column) load (in[row] + (i + (column) *step))

/* Each output row also fetches one of the rows that the next strip adds. */
#define WRITE(row, value)                                                                          \
  (__builtin_prefetch (in[shared + (row)] + i + ahead, 0, 2), store (out[row] + i, value))

/* Otherwise GCC works out an address for every key beforehand, and has to load each of those too.
 */
#ifdef __AVX2__
#define KEEP_IN_LOOP(value) __asm__ volatile("" : "+r"(value))
#else
#define KEEP_IN_LOOP(value)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_NETWORK(size, type, T)                                                              \
  static void network##size##_##type (const void *const rows[MAX_ROWS], void *const medians[ROWS], \
                                      size_t step, size_t count)                                   \
  {                                                                                                \
    const T *in[MAX_ROWS];                                                                         \
    T *out[ROWS];                                                                                  \
    const int shared = size - 1;                                                                   \
    const ptrdiff_t ahead = ROWS * ((const T *) medians[1] - (const T *) medians[0]);              \
    __typeof__ (qd_load_##type) *const load = qd_load_##type;                                      \
    __typeof__ (qd_store_##type) *const store = qd_store_##type;                                   \
    memcpy (in, rows, sizeof in);                                                                  \
    memcpy (out, medians, sizeof out);                                                             \
    QD_INDEPENDENT for (size_t i = 0; i < (count & -(QD_VECTOR_BYTES / sizeof (T)));               \
                        i += sizeof (QdLanes_##type) / sizeof (T))                                 \
    {                                                                                              \
      KEEP_IN_LOOP (step);                                                                         \
      QD_MEDIAN_NETWORK_##size (QdLanes_##type, qd_lesser_##type, qd_greater_##type, READ, WRITE)  \
    }                                                                                              \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_NETWORK (5, u8, uint8_t)
DEFINE_NETWORK (5, u16, uint16_t)
DEFINE_NETWORK (5, f32, uint32_t)
DEFINE_NETWORK (7, u8, uint8_t)
DEFINE_NETWORK (7, u16, uint16_t)
DEFINE_NETWORK (7, f32, uint32_t)

static void
filter_in_place (const QdFilterTask *task, Network network, int top, int start, int count)
{
  const int radius = task->band.radius;
  const void *rows[MAX_ROWS];
  void *medians[ROWS];

  for (int row = 0; row < MAX_ROWS; row++)
    rows[row] = (const char *) qd_task_source_row (task, top + row - radius)
                + ((start - radius * task->band.channels) << task->type);
  for (int row = 0; row < ROWS; row++)
    medians[row] = (char *) qd_task_target_row (task, top + row) + (start << task->type);
  network (rows, medians, task->band.channels, count);
}

static void
filter_in_pieces (const QdFilterTask *task, Network network, int top, int start, int end)
{
  const int radius = task->band.radius, margin = radius * task->band.channels;
  const int lanes = QD_VECTOR_BYTES >> task->type, piece = PIECE_BYTES >> task->type;
  const void *rows[MAX_ROWS];
  void *medians[ROWS];
  char (*buffers)[BUFFER_BYTES] = task->scratch;

  for (int row = 0; row < MAX_ROWS; row++)
    rows[row] = buffers[row];
  for (int row = 0; row < ROWS; row++)
    medians[row] = buffers[MAX_ROWS + row];

  for (; start < end; start += piece)
    {
      const int count = QD_MIN (piece, end - start);

      for (int row = 0; row < ROWS + 2 * radius; row++)
        qd_median_load_keys (task, top + row - radius, start - margin, count + 2 * margin,
                             buffers[row]);
      network (rows, medians, task->band.channels, count + lanes - 1);
      for (int row = 0; row < QD_MIN (ROWS, (int) (task->band.first + task->band.count) - top);
           row++)
        qd_median_store_keys (task, top + row, start, count, medians[row]);
    }
}

void
QD_AT_LEVEL (qd_median_by_column) (const QdFilterTask *task)
{
  static const Network networks[][QD_N_SAMPLE_TYPES] = {
    [2] = QD_BY_SAMPLE_TYPE (network5), [3] = QD_BY_SAMPLE_TYPE (network7)
  };
  const Network network = networks[task->band.radius][task->type];
  const int n = qd_task_row_samples (task), end = task->band.first + task->band.count;
  const int lanes = QD_VECTOR_BYTES >> task->type, margin = task->band.radius * task->band.channels;
  const int left = (margin + lanes - 1) / lanes * lanes, right = (n - margin) / lanes * lanes;

  for (int top = task->band.first; top < end; top += ROWS)
    if (task->type == QD_SAMPLE_F32 || top + ROWS > end || right <= left)
      filter_in_pieces (task, network, top, 0, n);
    else
      {
        filter_in_pieces (task, network, top, 0, left);
        filter_in_place (task, network, top, left, right - left);
        filter_in_pieces (task, network, top, right, n);
      }
}
