/* Medians by selection networks; generate_networks.py explains them. A strip a few vectors wide
 * goes down the band, each lane a column of its own. A list of n values is n rows of the strip.
 * Sorted blocks of 1, 2 and 4 rows wait in rings until the windows have passed them. */

#include "qd-median-simd.h"

#include <string.h>

#define MAX_LEVELS 3
#define MAX_STEPS 4
#define MAX_RING_ROWS 32
#define CACHE_LINE 64

/* Wide enough to pay for a call, narrow enough for the rings to stay near the core. */
#define STRIP_BYTES(size) ((size) <= 5 ? 256 : (size) <= 7 ? 128 : 64)

/* Merges the lists @a and @b; or sorts the values that lie @step apart in the row @a. */
typedef void (*Stage) (const void *a, const void *b, size_t step, void *out);

typedef struct
{
  Stage merge;
  int level; /* of the block that it takes in, which has 1 << level rows */
} Step;

typedef struct
{
  int tile_rows, first_level, n_core_steps;
  Stage blocks[MAX_LEVELS];
  Step steps[MAX_STEPS];
} Plan;

#define LESSER(a, b) NAME (lesser) (a, b)
#define GREATER(a, b) NAME (greater) (a, b)
#define READ(list, i) READ_##list (i)
#define READ_A(i) a[(i) *lanes + lane]
#define READ_B(i) b[(i) *lanes + lane]
#define READ_ROW(i) a[(i) *step + lane]
#define WRITE(i, value) out[(i) *lanes + lane] = (value)
#define STAGE(name, size, ...)                                                                     \
  static void NAME (name) (const void *first, const void *second, size_t step, void *result)       \
  {                                                                                                \
    const size_t lanes = STRIP_BYTES (size) / sizeof (VALUE);                                      \
    const VALUE *restrict a = first, *restrict b __attribute__ ((unused)) = second;                \
    VALUE *restrict out = result;                                                                  \
    QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane++) { __VA_ARGS__ }                     \
  }

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_ORDER(type, T)                                                                      \
  QD_FN T lesser_##type (T a, T b) { return QD_MIN (a, b); }                                       \
  QD_FN T greater_##type (T a, T b) { return QD_MAX (a, b); }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ORDER (u8, uint8_t)
DEFINE_ORDER (u16, uint16_t)
DEFINE_ORDER (key, uint32_t)

/* NOLINTBEGIN(readability-duplicate-include) */
#define VALUE uint8_t
#define NAME(name) name##_u8
#include "qd-median-stages.h"
#undef VALUE
#undef NAME

#define VALUE uint16_t
#define NAME(name) name##_u16
#include "qd-median-stages.h"
#undef VALUE
#undef NAME

#define VALUE uint32_t
#define NAME(name) name##_key
#include "qd-median-stages.h"
/* NOLINTEND(readability-duplicate-include) */

/* Rows are numbered so that the band's first window starts at 1, which aligns the blocks. */
typedef struct
{
  const QdFilterTask *task;
  const Plan *plan;
  int size, bytes, lanes;
  int start; /* the strip's first sample */
  int ring_mask;
  int held[MAX_LEVELS][MAX_RING_ROWS]; /* the first row of the block in each slot */
  char *rings[MAX_LEVELS];
  char *candidates[MAX_STEPS];
  char *row;
} Strip;

/* The keys that the strip's windows cover in a row: in place where they can be. */
static inline const void *
read_row (const Strip *strip, int row)
{
  const QdFilterTask *task = strip->task;
  const QdFilterBand *band = &task->band;
  const char *source = qd_task_source_row (task, (int) band->first - (int) band->radius + row - 1);
  const int margin = band->radius * band->channels, first = strip->start - margin,
            count = strip->lanes + 2 * margin;
  const int from = QD_MAX (-first, 0),
            to = QD_MIN (count, (int) qd_task_row_samples (task) - first);
  const size_t size = (size_t) 1 << task->type;

  for (int ahead = 0; ahead < strip->bytes; ahead += CACHE_LINE)
    __builtin_prefetch (source + (first + count) * size + ahead + CACHE_LINE - 1, 0, 2);
  if (to - from == count && task->type != QD_SAMPLE_F32)
    return source + first * size;

  memcpy (strip->row + from * size, source + (first + from) * size, (to - from) * size);
  for (int i = from > 0 ? 0 : to; i < QD_MIN (count, to + margin); i = i + 1 == from ? to : i + 1)
    for (size_t byte = 0; byte < size; byte++)
      strip->row[i * size + byte] = source[qd_filter_column (*band, first + i) * size + byte];
  for (int i = 0; task->type == QD_SAMPLE_F32 && i < count; i++)
    ((uint32_t *) strip->row)[i] = qd_key_f32 (qd_bits_to_float (((uint32_t *) strip->row)[i]));
  return strip->row;
}

static void make_block (Strip *strip, int level, int row, char *block);

static inline const void *
get_block (Strip *strip, int level, int row)
{
  const int slot = row & strip->ring_mask;
  char *block = strip->rings[level] + (size_t) slot * strip->size * strip->bytes;

  if (strip->held[level][slot] != row)
    {
      strip->held[level][slot] = row;
      make_block (strip, level, row, block);
    }
  return block;
}

static void
make_block (Strip *strip, int level, int row, char *block)
{
  const void *upper = level == 0 ? read_row (strip, row) : get_block (strip, level - 1, row);
  const void *lower = level == 0 ? NULL : get_block (strip, level - 1, row + (1 << (level - 1)));

  strip->plan->blocks[level](upper, lower, strip->task->band.channels, block);
}

/* The last step, for the window that starts at @top. */
static inline void
write_median (Strip *strip, int index, const void *candidates, int new_row, int top)
{
  const QdFilterTask *task = strip->task;
  const int count = QD_MIN (strip->lanes, (int) qd_task_row_samples (task) - strip->start);
  const bool is_direct = count == strip->lanes && task->type != QD_SAMPLE_F32;
  char *target, *medians = strip->candidates[index];

  if (top > (int) task->band.count)
    return;

  target = (char *) qd_task_target_row (task, task->band.first + top - 1)
           + ((size_t) strip->start << task->type);
  for (int ahead = 0; ahead < strip->bytes; ahead += CACHE_LINE)
    __builtin_prefetch (target + strip->bytes + ahead + CACHE_LINE - 1, 1, 2);
  strip->plan->steps[index].merge (candidates, get_block (strip, 0, new_row), 0,
                                   is_direct ? target : medians);

  if (task->type == QD_SAMPLE_F32)
    for (int i = 0; i < count; i++)
      ((float *) target)[i] = qd_from_key_f32 (((const uint32_t *) medians)[i]);
  else if (!is_direct)
    memcpy (target, medians, (size_t) count << task->type);
}

/* @candidates come from rows [top, bottom). Each half of the tile gains rows on its own side. */
static void
halve (Strip *strip, int index, const void *candidates, int top, int bottom)
{
  const Step *step = &strip->plan->steps[index];
  const int rows = 1 << step->level;
  char *merged = strip->candidates[index];

  if (rows == 1)
    {
      write_median (strip, index, candidates, top - 1, top - 1);
      write_median (strip, index, candidates, bottom, top);
      return;
    }
  step->merge (candidates, get_block (strip, step->level, top - rows), 0, merged);
  halve (strip, index + 1, merged, top - rows, bottom);
  step->merge (candidates, get_block (strip, step->level, bottom), 0, merged);
  halve (strip, index + 1, merged, top, bottom + rows);
}

static void
filter_tile (Strip *strip, int top)
{
  const Plan *plan = strip->plan;
  const void *candidates = get_block (strip, plan->first_level, top);
  int bottom = top + (1 << plan->first_level);

  for (int i = 0; i < plan->n_core_steps; i++)
    {
      plan->steps[i].merge (candidates, get_block (strip, plan->steps[i].level, bottom), 0,
                            strip->candidates[i]);
      candidates = strip->candidates[i];
      bottom += 1 << plan->steps[i].level;
    }
  halve (strip, plan->n_core_steps, candidates, top, bottom);
}

void
QD_AT_LEVEL (qd_median_by_network) (const QdFilterTask *task)
{
  static const Plan *const *const plans[] = { plans_u8, plans_u16, plans_key };
  const int size = 2 * task->band.radius + 1;
  Strip strip = { task, plans[task->type][size], size, STRIP_BYTES (size),
                  STRIP_BYTES (size) >> task->type };
  const int tile_rows = strip.plan->tile_rows;
  char *free = task->scratch;

  while (strip.ring_mask + 1 < size + tile_rows - 1)
    strip.ring_mask = 2 * strip.ring_mask + 1;
  for (int level = 0; level < MAX_LEVELS;
       level++, free += (strip.ring_mask + 1) * size * strip.bytes)
    strip.rings[level] = free;
  for (int i = 0; i < MAX_STEPS; i++, free += size * size * strip.bytes)
    strip.candidates[i] = free;
  strip.row = memset (free, 0, strip.bytes + (size * task->band.channels << task->type));

  for (; strip.start < (int) qd_task_row_samples (task); strip.start += strip.lanes)
    {
      memset (strip.held, 0, sizeof strip.held);
      for (int top = tile_rows; top < (int) task->band.count + tile_rows; top += tile_rows)
        filter_tile (&strip, top);
    }
}
