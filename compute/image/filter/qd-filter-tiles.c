/* A tile is loaded with the filter's radius all round it, as doubles. The tiles lie where they do
 * whatever the backend, so the results have the same bits on all. */

#include "qd-filter-tiles.h"

#include "qd-gaps.h"

#include <stdatomic.h>

#define MAX_STRIDE 512
#define LANES 8
#define SIGN_BIT ((guint64) 1 << 63)

typedef struct
{
  const QdFilter *filter;
  const QdPixels *source;
  QdPixels *target; /* NULL to count only */
  QdRange rows;
  gboolean only_near_gaps;
  int radius;
  int stride, tile_rows; /* a tile's columns with both margins, and its rows without */
  double gaussian[QD_MAX_GAUSSIAN_RADIUS + 1];
  atomic_size_t clipped;
} Pass;

typedef struct
{
  const Pass *pass;
  int left, top, columns, rows, channel;
  int width, height; /* with the margins, and so of the arrays */
  float *weights;
  double *values;
  gboolean is_uniform; /* no weight matters: there is no gap, and no alpha that a blur must heed */
  gboolean is_empty;   /* all weights are 0 */
  guint8 *scratch;     /* two more arrays of doubles, and then a median kernel's scratch */
  gsize clipped;
} Tile;

static gsize
get_array_bytes (const Pass *pass)
{
  return sizeof (double) * pass->stride * (pass->tile_rows + 2 * pass->radius + 1);
}

/* The source's pixel that stands at a place in the arrays. */
static gsize
find_pixel (const Tile *tile, int x, int y)
{
  const QdPixels *source = tile->pass->source;
  const int radius = tile->pass->radius;

  return (gsize) CLAMP (tile->top + y - radius, 0, source->height - 1) * source->width
         + CLAMP (tile->left + x - radius, 0, source->width - 1);
}

/* The sample of a 64-bit integer type, which the array of doubles would round. */
static __int128
get_exact (const Tile *tile, int x, int y)
{
  const QdPixels *source = tile->pass->source;
  gconstpointer sample = qd_pixels_locate (source, find_pixel (tile, x, y), tile->channel);

  return source->type == QD_DATA_I64 ? (__int128) *(const gint64 *) sample
                                     : *(const guint64 *) sample;
}

/* The columns of the arrays that lie in the image. */
static QdRange
find_inside (const Tile *tile)
{
  const int start = tile->left - tile->pass->radius, first = MAX (-start, 0);

  return (QdRange){ first, MIN (tile->width, tile->pass->source->width - start) - first };
}

#define REPEAT_BORDER(row, inside, width)                                                          \
  for (gsize x = 0; x < (inside).first; x++)                                                       \
    (row)[x] = (row)[(inside).first];                                                              \
  for (gsize x = (inside).first + (inside).count; x < (gsize) (width); x++)                        \
    (row)[x] = (row)[x - 1];

static void
load_weights (Tile *tile)
{
  const QdRange inside = find_inside (tile);
  const float *weights = tile->weights;
  int has_gap = 0, has_value = 0, differs = 0;

  for (int y = 0; y < tile->height; y++)
    {
      float *row = tile->weights + y * tile->width;

      qd_pixels_weigh (tile->pass->source, tile->channel, find_pixel (tile, inside.first, y),
                       inside.count, row + inside.first);
      REPEAT_BORDER (row, inside, tile->width)
    }

#pragma omp simd reduction(| : has_gap, has_value, differs)
  for (int i = 0; i < tile->width * tile->height; i++)
    {
      has_gap |= weights[i] == 0;
      has_value |= weights[i] != 0;
      differs |= weights[i] != weights[0];
    }
  tile->is_empty = !has_value;
  tile->is_uniform = !has_gap && !(differs && tile->pass->filter->kind == QD_FILTER_GAUSSIAN);
}

static void
load_values (Tile *tile)
{
  const QdPixels *source = tile->pass->source;
  const QdRange inside = find_inside (tile);

  for (int y = 0; y < tile->height; y++)
    {
      double *row = tile->values + y * tile->width;

      qd_samples_load (qd_pixels_locate (source, find_pixel (tile, inside.first, y), tile->channel),
                       source->type, source->channels, inside.count, row + inside.first);
      REPEAT_BORDER (row, inside, tile->width)
    }
}

/* These count @x and @y in the tile without its margins. */

static gsize
find_centre (const Tile *tile, int x, int y)
{
  return (gsize) (y + tile->pass->radius) * tile->width + x + tile->pass->radius;
}

static gboolean
is_gap (const Tile *tile, int x, int y)
{
  return !tile->is_uniform && tile->weights[find_centre (tile, x, y)] == 0;
}

static guint8 *
locate (const Tile *tile, const QdPixels *pixels, int x, int y)
{
  return qd_pixels_locate (pixels, (gsize) (tile->top + y) * pixels->width + tile->left + x,
                           tile->channel);
}

static void
copy_source (const Tile *tile, int x, int y, int count)
{
  const Pass *pass = tile->pass;

  if (pass->target != NULL)
    qd_samples_copy (locate (tile, pass->source, x, y), pass->source->channels,
                     locate (tile, pass->target, x, y), pass->source->channels, pass->source->type,
                     count);
}

static void
copy_gaps (const Tile *tile, int y)
{
  for (int x = 0, end; !tile->is_uniform && x < tile->columns; x = end + 1)
    {
      for (end = x; end < tile->columns && is_gap (tile, end, y);)
        end++;
      if (end > x)
        copy_source (tile, x, y, end - x);
    }
}

/* The results for gaps are not used, but must not count as clipped. */
static void
store_row (Tile *tile, int y, const double *results)
{
  const Pass *pass = tile->pass;
  const QdDataTypeInfo *info = &qd_data_types[pass->source->type];
  const double low = info->min - 0.5, high = info->max + 0.5;
  double clipped = 0;

  if (pass->target != NULL)
    {
      qd_samples_store (results, tile->columns, locate (tile, pass->target, 0, y),
                        pass->target->type, pass->target->channels);
      copy_gaps (tile, y);
      return;
    }

#pragma omp simd reduction(+ : clipped)
  for (int x = 0; x < tile->columns; x++)
    clipped += ((results[x] < low) | (results[x] >= high)) ? 1.0 : 0.0;
  tile->clipped += clipped;
}

static void
store_exact (Tile *tile, int x, int y, QdExact result)
{
  const Pass *pass = tile->pass;
  guint64 unused;

  if (is_gap (tile, x, y))
    copy_source (tile, x, y, 1);
  else
    tile->clipped += qd_sample_set (
        pass->target != NULL ? (gpointer) locate (tile, pass->target, x, y) : &unused,
        pass->source->type, 0, result);
}

/* The 3 × 3 filters, from D (dx, dy): a neighbour's value less the centre's. */
#define EDGE(D)                                                                                    \
  (0                                                                                               \
   - (D (-1, -1) + D (0, -1) + D (1, -1) + D (-1, 0) + D (1, 0) + D (-1, 1) + D (0, 1)             \
      + D (1, 1)))
#define ACROSS(D) (D (1, -1) - D (-1, -1) + 2 * (D (1, 0) - D (-1, 0)) + D (1, 1) - D (-1, 1))
#define DOWN(D) (D (-1, 1) - D (-1, -1) + 2 * (D (0, 1) - D (0, -1)) + D (1, 1) - D (1, -1))

#define FILTER_ROW(D)                                                                              \
  if (kind == QD_FILTER_SOBEL)                                                                     \
    {                                                                                              \
      _Pragma ("omp simd") for (int x = 0; x < n; x++)                                             \
      {                                                                                            \
        const double across = ACROSS (D), down = DOWN (D);                                         \
        results[x] = sqrt (across * across + down * down);                                         \
      }                                                                                            \
    }                                                                                              \
  else                                                                                             \
    {                                                                                              \
      _Pragma ("omp simd") for (int x = 0; x < n; x++) results[x] =                                \
          EDGE (D) + (kind == QD_FILTER_SHARPEN ? values[x] : 0);                                  \
    }

#define DIFFERENCE(dx, dy) (values[x + (dx) + (dy) *width] - values[x])
#define VALID_DIFFERENCE(dx, dy) (weights[x + (dx) + (dy) *width] > 0 ? DIFFERENCE (dx, dy) : 0)
#define EXACT_DIFFERENCE(dx, dy)                                                                   \
  (is_gap (tile, x + (dx), y + (dy)) ? 0 : get_exact (tile, x + 1 + (dx), y + 1 + (dy)) - centre)

static void
filter_3x3 (Tile *tile)
{
  const QdFilterKind kind = tile->pass->filter->kind;
  const int n = tile->columns, width = tile->width;
  double results[MAX_STRIDE];

  load_values (tile);
  for (int y = 0; y < tile->rows; y++)
    {
      const double *values = tile->values + find_centre (tile, 0, y);
      const float *weights = tile->weights + find_centre (tile, 0, y);

      if (tile->is_uniform)
        {
          FILTER_ROW (DIFFERENCE)
        }
      else
        {
          FILTER_ROW (VALID_DIFFERENCE)
          for (int x = 0; x < n; x++)
            results[x] = weights[x] > 0 ? results[x] : 0;
        }
      store_row (tile, y, results);
    }
}

static void
filter_3x3_exactly (Tile *tile)
{
  const QdFilterKind kind = tile->pass->filter->kind;

  for (int y = 0; y < tile->rows; y++)
    for (int x = 0; x < tile->columns; x++)
      {
        const __int128 centre = get_exact (tile, x + 1, y + 1);

        store_exact (
            tile, x, y,
            kind == QD_FILTER_SOBEL
                ? hypotl (ACROSS (EXACT_DIFFERENCE), DOWN (EXACT_DIFFERENCE))
                : (QdExact) (EDGE (EXACT_DIFFERENCE) + (kind == QD_FILTER_SHARPEN ? centre : 0)));
      }
}

/* Sums of @values that lie @step apart. It goes on to a multiple of LANES, whose sums stay in
 * registers. */
static void
blur_line (const Pass *pass, const double *values, int step, int count, double *results)
{
  for (int x = 0; x < count; x += LANES)
    {
      double sums[LANES];

      QD_UNROLL for (int i = 0; i < LANES; i++) sums[i] = pass->gaussian[0] * values[x + i];
      for (int d = 1; d <= pass->radius; d++)
        {
          const double *before = values + x - d * step, *after = values + x + d * step;

          QD_UNROLL for (int i = 0; i < LANES; i++) sums[i] +=
              pass->gaussian[d] * (before[i] + after[i]);
        }
      memcpy (results + x, sums, sizeof sums);
    }
}

static void
blur_row (const Tile *tile, const double *values, int y, double *results)
{
  const int radius = tile->pass->radius;
  double columns[MAX_STRIDE + 2 * LANES];

  memset (columns + tile->width, 0, LANES * sizeof (double));
  blur_line (tile->pass, values + (y + radius) * tile->width, tile->width, tile->width, columns);
  blur_line (tile->pass, columns + radius, 1, tile->columns, results);
}

/* Subtracts one sample from all and returns it, so that doubles keep the last digits of 64 bits. */
static __int128
load_differences (Tile *tile)
{
  const int n = tile->width * tile->height;
  int first = 0;
  __int128 base;

  while (!tile->is_uniform && tile->weights[first] == 0)
    first++;
  base = get_exact (tile, first % tile->width, first / tile->width);
  for (int i = 0; i < n; i++)
    tile->values[i] = get_exact (tile, i % tile->width, i / tile->width) - base;
  return base;
}

static void
filter_gaussian (Tile *tile)
{
  const gboolean is_long = qd_data_type_exceeds_double (tile->pass->source->type);
  const int n = tile->width * tile->height;
  double *values = tile->values, *weights = (double *) tile->scratch;
  double results[MAX_STRIDE + LANES], totals[MAX_STRIDE + LANES];
  QdExact base = 0;

  if (is_long)
    base = load_differences (tile);
  else
    load_values (tile);
  memset (values + n, 0, LANES * sizeof (double));
  memset (weights + n, 0, LANES * sizeof (double));
  for (int i = 0; !tile->is_uniform && i < n; i++)
    {
      weights[i] = tile->weights[i];
      values[i] = weights[i] > 0 ? weights[i] * values[i] : 0;
    }

  for (int y = 0; y < tile->rows; y++)
    {
      blur_row (tile, values, y, results);
      if (!tile->is_uniform)
        {
          blur_row (tile, weights, y, totals);
#pragma omp simd
          for (int x = 0; x < tile->columns; x++)
            results[x] /= QD_MAX (totals[x], DBL_MIN);
        }

      if (!is_long)
        store_row (tile, y, results);
      for (int x = 0; is_long && x < tile->columns; x++)
        store_exact (tile, x, y, base + results[x]);
    }
}

/* Puts in place of each value an unsigned integer of the same order. */
static guint64 *
make_keys (Tile *tile)
{
  const QdDataType type = tile->pass->source->type;
  guint64 *keys = (guint64 *) tile->scratch;

  for (int y = 0, i = 0; y < tile->height; y++)
    for (int x = 0; x < tile->width; x++, i++)
      if (qd_data_type_exceeds_double (type))
        keys[i] = *(const guint64 *) qd_pixels_locate (tile->pass->source, find_pixel (tile, x, y),
                                                       tile->channel)
                  ^ (type == QD_DATA_I64 ? SIGN_BIT : 0);
      else
        {
          const guint64 bits = qd_double_to_bits (tile->values[i]);

          keys[i] = bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
        }
  return keys;
}

/* Returns the indices of @keys in rising order. Skips the bytes that are the same in all keys.
 * @order has room for two lists. */
static const guint32 *
radix_sort (const guint64 *keys, int n, guint32 *order)
{
  guint32 *from = order, *to = order + n;
  guint64 differing = 0;

  for (int i = 0; i < n; i++)
    {
      from[i] = i;
      differing |= keys[i] ^ keys[0];
    }
  for (int shift = 0; shift < 64; shift += 8)
    if (differing >> shift & 255)
      {
        guint32 starts[256 + 1] = { 0 }, *const swapped = from;

        for (int i = 0; i < n; i++)
          starts[(keys[i] >> shift & 255) + 1]++;
        for (int i = 1; i < 256; i++)
          starts[i] += starts[i - 1];
        for (int i = 0; i < n; i++)
          to[starts[keys[from[i]] >> shift & 255]++] = from[i];
        from = to;
        to = swapped;
      }
  return from;
}

static gboolean
are_floats (const Tile *tile)
{
  const double limit = qd_data_types[tile->pass->source->type].is_float ? INFINITY : 0x1p53;

  if (qd_data_type_includes (QD_DATA_F32, tile->pass->source->type))
    return TRUE;
  for (int i = 0; i < tile->width * tile->height; i++)
    if ((tile->is_uniform || tile->weights[i] > 0)
        && ((float) tile->values[i] != tile->values[i] || fabs (tile->values[i]) >= limit))
      return FALSE;
  return TRUE;
}

/* The kernels' median of floats, with NaN for gaps. Values that a float would round go by rank. */
static void
filter_median (Tile *tile, QdCpuLevel level)
{
  const Pass *pass = tile->pass;
  const gsize array = get_array_bytes (pass);
  const int n = tile->width * tile->height;
  float *floats = (float *) tile->scratch, *medians = floats + n;
  const guint32 *order = NULL;
  double results[MAX_STRIDE];

  load_values (tile);
  if (!are_floats (tile))
    order = radix_sort (make_keys (tile), n, (guint32 *) (tile->scratch + array));
  for (int i = 0; i < n; i++)
    if (order != NULL)
      floats[order[i]] = i;
    else
      floats[i] = tile->values[i];
  for (int i = 0; !tile->is_uniform && i < n; i++)
    floats[i] = tile->weights[i] > 0 ? floats[i] : NAN;

  qd_image_dsp (level)->filters[QD_KERNEL_MEDIAN][QD_SAMPLE_F32](
      &(QdFilterTask){ { tile->width, 1, tile->height, 0, pass->radius, tile->rows, pass->radius },
                       QD_SAMPLE_F32,
                       floats,
                       medians,
                       .scratch = tile->scratch + 2 * array });

  for (int y = 0; y < tile->rows; y++)
    {
      const float *row = medians + find_centre (tile, 0, y);
      const gboolean is_long = order != NULL && qd_data_type_exceeds_double (pass->source->type);

      for (int x = 0; x < tile->columns; x++)
        {
          const guint32 place = order != NULL && !isnan (row[x]) ? order[(int) row[x]] : 0;

          if (is_long)
            store_exact (tile, x, y, get_exact (tile, place % tile->width, place / tile->width));
          else
            results[x] = isnan (row[x]) ? 0 : order != NULL ? tile->values[place] : row[x];
        }
      if (!is_long)
        store_row (tile, y, results);
    }
}

static void
filter_channel (Tile *tile, QdCpuLevel level)
{
  const Pass *pass = tile->pass;

  if (tile->is_empty)
    for (int y = 0; y < tile->rows; y++)
      copy_source (tile, 0, y, tile->columns);
  else if (pass->filter->kind == QD_FILTER_MEDIAN)
    filter_median (tile, level);
  else if (pass->filter->kind == QD_FILTER_GAUSSIAN)
    filter_gaussian (tile);
  else if (qd_data_type_exceeds_double (pass->source->type))
    filter_3x3_exactly (tile);
  else
    filter_3x3 (tile);
}

static gsize
count_across (const Pass *pass)
{
  return qd_div_up (pass->source->width, pass->stride - 2 * pass->radius);
}

static void
filter_tiles (gpointer data, QdCpuLevel level, QdRange range, gpointer scratch)
{
  Pass *pass = data;
  const QdPixels *source = pass->source;
  const gboolean has_weights = source->has_gaps || source->is_translucent;
  const gboolean differ_by_channel =
      qd_data_types[source->type].is_float || qd_pixels_has_no_data (source);
  const int columns = pass->stride - 2 * pass->radius;
  const gsize array = get_array_bytes (pass);

  for (gsize index = range.first; index < range.first + range.count; index++)
    {
      Tile tile = { pass,
                    index % count_across (pass) * columns,
                    pass->rows.first + index / count_across (pass) * pass->tile_rows,
                    .weights = scratch,
                    .values = (double *) ((guint8 *) scratch + array),
                    .is_uniform = TRUE,
                    .scratch = (guint8 *) scratch + 2 * array };

      tile.columns = MIN (columns, source->width - tile.left);
      tile.rows = MIN (pass->tile_rows, (int) (pass->rows.first + pass->rows.count) - tile.top);
      tile.width = tile.columns + 2 * pass->radius;
      tile.height = tile.rows + 2 * pass->radius;
      for (; tile.channel < source->channels; tile.channel++)
        if (tile.channel != source->alpha)
          {
            if (has_weights && (tile.channel == 0 || differ_by_channel))
              load_weights (&tile);
            if (!tile.is_uniform || !pass->only_near_gaps)
              filter_channel (&tile, level);
          }
      pass->clipped += tile.clipped;
    }
}

static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Pass *pass = data;
  const gsize scratch = 4 * get_array_bytes (pass)
                        + (pass->filter->kind == QD_FILTER_MEDIAN ? QD_MEDIAN_SCRATCH_BYTES : 0);

  return qd_cpu_lane_loop (lane, &(QdLoop){ filter_tiles, 4, scratch, 1 }, data, range, error);
}

/* Small tiles leave more to the kernels, and large ones waste less on their margins. */
gboolean
qd_filter_tiles (const QdTileTask *task, QdJob *job, GError **error)
{
  const int radius = qd_filter_get_radius (task->filter);
  const int scale = radius <= 8 ? 4 : radius <= 32 ? 2 : 1;
  Pass pass = { task->filter,         task->source, task->target,       task->rows,
                task->only_near_gaps, radius,       MAX_STRIDE / scale, QD_MAX_RANK_GROUP / scale };
  const QdWork work = {
    .name = "filter tiles",
    .n_units = count_across (&pass) * qd_div_up (pass.rows.count, pass.tile_rows),
    .grain = 1,
    .cpu_ns = (2.0 + radius) * pass.source->width * pass.rows.count * pass.source->channels,
    .progress = task->progress,
    .run_cpu = run_cpu,
  };

  if (task->filter->kind == QD_FILTER_GAUSSIAN)
    qd_filter_get_weights (task->filter, pass.gaussian);
  if (!qd_job_run (job, &work, &pass, error))
    return FALSE;
  if (task->clipped != NULL)
    *task->clipped += pass.clipped;
  return TRUE;
}
