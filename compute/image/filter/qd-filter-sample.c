/* A row of the result depends on a strip of the image: that row with its halo. Where the kernels
 * alone give the result, they compute just the middle of each strip. Otherwise the strips are
 * stacked into one image, which is filtered like any other. */

#include "qd-filter-sample.h"

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-gaps.h"

static gboolean
needs_only_kernels (const QdFilterChain *chain, const QdPixels *source)
{
  return qd_data_type_has_kernels (source->type) && qd_pixels_has_picture_layout (source)
         && !source->has_gaps && !source->is_translucent && !qd_pixels_has_no_data (source)
         && !source->metadata->may_be_classes && chain->result_type == QD_PARAM_UNSET
         && qd_filter_chain_get_halo (chain) > 0;
}

/* A median shares most of its work with the rows round it. */
double
qd_filter_chain_weigh_lone_row (const QdFilterChain *chain, const QdPixels *source)
{
  double rows = 1;

  if (!needs_only_kernels (chain, source))
    return 2 * qd_filter_chain_get_halo (chain) + 1;

  for (guint i = 0; i < chain->length; i++)
    rows += qd_filter_get_radius (&chain->filters[i])
            * (i > 0                                        ? 1
               : chain->filters[i].kind == QD_FILTER_MEDIAN ? 0.5
                                                            : 0);
  return rows;
}

/* From @first to @last with @halo on both sides, within 0 and @limit. */
static QdRange
widen (int first, int last, int halo, int limit)
{
  const int start = MAX (first - halo, 0);

  return (QdRange){ start, MIN (last + halo + 1, limit) - start };
}

static QdRange
find_columns (const QdPixels *source, const QdPixelGrid *grid, int halo)
{
  return widen (grid->x, grid->x + (grid->size.width - 1) * grid->step, halo, source->width);
}

static void
pick_row (const QdPixels *pixels, int x, int y, int step, QdPixels *target, int row)
{
  const gsize size = pixels->channels * qd_data_types[pixels->type].size;
  const guint8 *from = qd_pixels_get_row (pixels, y) + x * size;
  guint8 *to = qd_pixels_get_row (target, row);

  if (step == 1)
    memcpy (to, from, target->width * size);
  else
    for (gsize i = 0; i < (gsize) target->width; i++)
      memcpy (to + i * size, from + i * step * size, size);
}

static QdPixels *
new_of_size (const QdPixels *model, QdSize size, QdJob *job, GError **error)
{
  QdPixels shape = *model;

  shape.width = size.width;
  shape.height = size.height;
  shape.mask = shape.owner = NULL;
  return qd_pixels_new_like (&shape, shape.type, job, error);
}

/* The columns of @grid, and the @rows in place of its own. */
static QdPixels *
pick (const QdPixels *pixels, const QdPixelGrid *grid, const int *rows, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) picked = new_of_size (pixels, grid->size, job, error);

  if (picked == NULL
      || (pixels->mask != NULL
          && (picked->mask = pick (pixels->mask, grid, rows, job, error)) == NULL))
    return NULL;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (int row = 0; row < picked->height; row++)
    pick_row (pixels, grid->x, rows != NULL ? rows[row] : grid->y + row * grid->step, grid->step,
              picked, row);
  return g_steal_pointer (&picked);
}

QdPixels *
qd_pixels_pick (const QdPixels *pixels, const QdPixelGrid *grid, QdJob *job, GError **error)
{
  return pick (pixels, grid, NULL, job, error);
}

/* Strips that overlap share their rows. A strip that the image's edge cuts short is at the edge of
 * the stack too, so the filters repeat the same border. */
static QdPixels *
filter_stack (const QdFilterChain *chain,
              const QdPixels *source,
              const QdPixelGrid *grid,
              QdJob *job,
              GError **error)
{
  const int halo = qd_filter_chain_get_halo (chain);
  const QdRange columns = find_columns (source, grid, halo);
  g_autofree int *stacked = g_new0 (int, source->height),
                 *middles = g_new0 (int, grid->size.height);
  g_autoptr (QdPixels) stack = NULL;
  g_autoptr (QdPixels) filtered = NULL;
  int height = 0, next = 0;

  for (int row = 0, y = grid->y; row < grid->size.height; row++, y += grid->step)
    {
      for (next = MAX (next, y - halo); next <= y + halo && next < source->height; next++)
        stacked[height++] = next;
      middles[row] = height - (next - y);
    }

  stack = pick (source, &(QdPixelGrid){ columns.first, 0, 1, { columns.count, height } }, stacked,
                job, error);
  if (stack == NULL || (filtered = qd_filter_chain_apply (chain, stack, job, error)) == NULL)
    return NULL;
  return pick (filtered, &(QdPixelGrid){ grid->x - columns.first, 0, grid->step, grid->size },
               middles, job, error);
}

typedef struct
{
  const QdFilterChain *chain;
  const QdPixels *source;
  const QdPixelGrid *grid;
  QdPixels *target;
  int halo;
  QdRange columns;
  QdPixels strip; /* the shape of the tallest */
  GError *error;
} Sampling;

/* The scratch holds the row's result, and then its strip. */
static void
filter_lone_row (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Sampling *self = data;
  const int y = self->grid->y + tile.first * self->grid->step;
  const QdRange rows = widen (y, y, self->halo, self->source->height);
  QdPixels strip = self->strip, filtered = self->strip;
  GError *error = NULL;

  filtered.data = scratch;
  strip.data = qd_pixels_get_row (&filtered, 1);
  strip.height = rows.count;
  for (int row = 0; row < strip.height; row++)
    pick_row (self->source, self->columns.first, rows.first + row, 1, &strip, row);

  if (qd_filter_kernels_run_band (self->chain, &strip, (QdRange){ y - rows.first, 1 }, level,
                                  filtered.data, &error)
      != NULL)
    pick_row (&filtered, self->grid->x - self->columns.first, 0, self->grid->step, self->target,
              tile.first);
  else if (!g_atomic_pointer_compare_and_exchange (&self->error, NULL, error))
    g_error_free (error);
}

static gboolean
filter_lone_rows (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  Sampling *self = data;
  const gsize scratch_bytes = (self->strip.height + 1) * qd_pixels_get_row_bytes (&self->strip);
  const gboolean is_done = qd_cpu_lane_loop (
      lane, &(QdLoop){ filter_lone_row, 1, scratch_bytes, 1 }, data, range, error);

  if (self->error == NULL)
    return is_done;
  g_clear_error (error);
  g_propagate_error (error, self->error);
  return FALSE;
}

QdPixels *
qd_filter_chain_sample (const QdFilterChain *chain,
                        const QdPixels *source,
                        const QdPixelGrid *grid,
                        QdJob *job,
                        GError **error)
{
  const int halo = qd_filter_chain_get_halo (chain);
  Sampling self = { chain, source, grid, NULL, halo, find_columns (source, grid, halo), *source };
  QdWork work = { "filter sample", grid->size.height, 1, .run_cpu = filter_lone_rows };
  g_autoptr (QdPixels) target = NULL;

  if (!needs_only_kernels (chain, source)
      || grid->step <= qd_filter_chain_weigh_lone_row (chain, source))
    return filter_stack (chain, source, grid, job, error);

  self.strip.width = self.columns.count;
  self.strip.height = MIN (2 * halo + 1, source->height);
  self.target = target = new_of_size (source, grid->size, job, error);
  work.cpu_ns = (double) qd_pixels_get_bytes (&self.strip) * grid->size.height;
  return target != NULL && qd_job_run (job, &work, &self, error) ? g_steal_pointer (&target) : NULL;
}
