/* The medians from 9x9 to 15x15, by the networks of generate_networks.py. A strip one cache line
 * wide goes down the band, each lane a column of its own. A list of n values is n rows of the
 * strip. Sorted blocks of 1, 2 and 4 rows wait in rings until the windows have passed them. */

#include "qd-median-simd.h"

#define MAX_LEVELS 3
#define MAX_STEPS 4
#define MAX_RING_ROWS 32
#define STRIP_BYTES 64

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

#define VALUE NAME (QdLanes)
#define LESSER NAME (qd_lesser)
#define GREATER NAME (qd_greater)
#define READ(list, i) NAME (qd_load) (PLACE_IN_##list (i) + lane)
#define PLACE_IN_A(i) (a + (i) *lanes)
#define PLACE_IN_B(i) (b + (i) *lanes)
#define PLACE_IN_ROW(i) (a + (i) *step)
#define WRITE(i, value) NAME (qd_store) (out + (i) *lanes + lane, value)
#define STAGE(name, ...)                                                                           \
  static void NAME (name) (const void *first, const void *second, size_t step, void *result)       \
  {                                                                                                \
    const size_t lanes = STRIP_BYTES / sizeof (KEY);                                               \
    const KEY *restrict a = first, *restrict b __attribute__ ((unused)) = second;                  \
    KEY *restrict out = result;                                                                    \
    QD_INDEPENDENT for (size_t lane = 0; lane < lanes; lane += sizeof (VALUE) / sizeof (KEY))      \
    {                                                                                              \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

/* NOLINTBEGIN(readability-duplicate-include) */
#define KEY uint8_t
#define NAME(name) name##_u8
#include "qd-median-stages.h"
#undef KEY
#undef NAME

#define KEY uint16_t
#define NAME(name) name##_u16
#include "qd-median-stages.h"
#undef KEY
#undef NAME

#define KEY uint32_t
#define NAME(name) name##_f32
#include "qd-median-stages.h"
/* NOLINTEND(readability-duplicate-include) */

/* Rows are numbered so that the band's first window starts at 1, which aligns the blocks. */
typedef struct
{
  const QdFilterTask *task;
  const Plan *plan;
  int size, lanes;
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
  const int y = (int) task->band.first - (int) task->band.radius + row - 1;
  const int margin = task->band.radius * task->band.channels, first = strip->start - margin,
            count = strip->lanes + 2 * margin;
  const char *source = qd_task_source_row (task, y);

  __builtin_prefetch (source + ((first + count) << task->type) + STRIP_BYTES - 1, 0, 2);
  if (first >= 0 && first + count <= (int) qd_task_row_samples (task)
      && task->type != QD_SAMPLE_F32)
    return source + (first << task->type);
  qd_median_load_keys (task, y, first, count, strip->row);
  return strip->row;
}

static void make_block (Strip *strip, int level, int row, char *block);

static inline const void *
get_block (Strip *strip, int level, int row)
{
  const int slot = row & strip->ring_mask;
  char *block = strip->rings[level] + (size_t) slot * strip->size * STRIP_BYTES;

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

  if (top > (int) task->band.count)
    return;

  strip->plan->steps[index].merge (candidates, get_block (strip, 0, new_row), 0,
                                   strip->candidates[index]);
  qd_median_store_keys (task, task->band.first + top - 1, strip->start,
                        QD_MIN (strip->lanes, (int) qd_task_row_samples (task) - strip->start),
                        strip->candidates[index]);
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
QD_AT_LEVEL (qd_median_by_stages) (const QdFilterTask *task)
{
  static const Plan *const *const plans[] = QD_BY_SAMPLE_TYPE (plans);
  const int size = 2 * task->band.radius + 1;
  Strip strip = { task, plans[task->type][size], size, STRIP_BYTES >> task->type };
  const int tile_rows = strip.plan->tile_rows;
  char *free = task->scratch;

  while (strip.ring_mask + 1 < size + tile_rows - 1)
    strip.ring_mask = 2 * strip.ring_mask + 1;
  for (int level = 0; level < MAX_LEVELS;
       level++, free += (strip.ring_mask + 1) * size * STRIP_BYTES)
    strip.rings[level] = free;
  for (int i = 0; i < MAX_STEPS; i++, free += size * size * STRIP_BYTES)
    strip.candidates[i] = free;
  strip.row = memset (free, 0, STRIP_BYTES + (size * task->band.channels << task->type));

  for (; strip.start < (int) qd_task_row_samples (task); strip.start += strip.lanes)
    {
      memset (strip.held, 0, sizeof strip.held);
      for (int top = tile_rows; top < (int) task->band.count + tile_rows; top += tile_rows)
        filter_tile (&strip, top);
    }
}
