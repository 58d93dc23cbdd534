#include "qd-kriging-layout.h"

#include "qd-alloc.h"
#include "qd-chunks.h"
#include "qd-convex-hull.h"
#include "qd-kriging-tables.h"

/* Fitted to drill holes, with 24 neighbours. */
#define CHANGES_AT_HALF_SHARE 2.5

/* The columns, and then the rows of each level. */
static gboolean
lay_out_grid (QdKrigingLayout *self, GError **error)
{
  const QdKrigingGrid *grid = self->grid;
  const guint width = grid->size.width, n_rows = qd_kriging_grid_count_rows (grid);
  const gboolean lonlat = self->problem.plan.lonlat;
  QdKrigingLine *lines = qd_memory_new (((gsize) width + n_rows) * sizeof *lines, NULL, error);

  if ((self->lines = lines) == NULL)
    return FALSE;
  for (guint i = 0; i < width; i++)
    lines[i] = qd_kriging_line (lonlat, qd_kriging_grid_get_centre (grid, i, 0).x);
  for (guint i = 0; i < n_rows; i++)
    {
      lines[width + i] =
          qd_kriging_line (lonlat, qd_kriging_grid_get_centre (grid, 0, i % grid->size.height).y);
      if (grid->depth > 0)
        lines[width + i].sine = qd_kriging_grid_get_z (grid, i / grid->size.height);
    }
  return TRUE;
}

static QdKrigingPoint *
sort_points (const QdSitePoints *points, int threads, QdJob *job, GError **error)
{
  qd_automemory QdKrigingSample *places = qd_memory_new (points->n * sizeof *places, NULL, error);

  if (places == NULL)
    return NULL;
#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < points->n; i++)
    places[i] = (QdKrigingSample){ points->coordinates[i].x, points->coordinates[i].y,
                                   points->z != NULL ? points->z[i] : 0 };
  return qd_sort_places (places, points->n, job, error);
}

/* A column for each point, and then a row for each. */
static gboolean
lay_out_points (QdKrigingLayout *self, const QdSitePoints *points, QdJob *job, GError **error)
{
  const gsize n = points->n;
  const gboolean lonlat = self->problem.plan.lonlat;
  const int threads = qd_chunks_cut (n, qd_job_get_threads (job)).threads;
  qd_automemory QdKrigingPoint *sorted = sort_points (points, threads, job, error);

  if (sorted == NULL || (self->list = qd_job_alloc (job, n, sizeof *self->list, error)) == NULL
      || (self->lines = qd_job_alloc (job, n, 2 * sizeof *self->lines, error)) == NULL)
    return FALSE;

#pragma omp parallel for num_threads(threads)
  for (gsize i = 0; i < n; i++)
    {
      self->list[i] = sorted[i].sample;
      self->lines[i] = qd_kriging_line (lonlat, sorted[i].position[0]);
      self->lines[n + i] = qd_kriging_line (lonlat, sorted[i].position[1]);
      if (!lonlat)
        self->lines[n + i].sine = sorted[i].position[2];
    }
  return TRUE;
}

/* In a volume it is the hull in plan. Each listed point counts as a row. */
static void
mask_to_hull (QdKrigingLayout *self, const QdSamples *samples, int threads)
{
  const QdKrigingProblem *problem = &self->problem;
  const gsize width = self->list != NULL ? 1 : self->grid->size.width,
              n_rows = qd_kriging_grid_count_level (self->grid) / width;

#pragma omp parallel for num_threads(threads)
  for (gsize row = 0; row < n_rows; row++)
    {
      const QdKrigingLine *columns = problem->columns + (self->list != NULL ? row : 0);
      guint8 *is_inside = self->is_inside + (self->list != NULL ? self->list[row] : row * width);
      double west, east;

      qd_convex_hull_span (samples->hull, problem->rows[row].position, &west, &east);
      for (gsize i = 0; i < width; i++)
        {
          const double x = columns[i].position;

          if (!(samples->lonlat ? qd_longitude_from (x, west) <= east : x >= west && x <= east))
            is_inside[i] = FALSE;
        }
    }
}

static gboolean
make_mask (QdKrigingLayout *self, const QdKrigingTargets *targets, GError **error)
{
  const gsize n = qd_kriging_grid_count_level (self->grid);

  if ((self->is_inside = qd_try_alloc_unfilled (n, 1, error)) == NULL)
    return FALSE;
  for (gsize i = 0; i < n; i++)
    self->is_inside[i] = targets->is_inside == NULL || targets->is_inside[i];
  return TRUE;
}

/* There are about as many sets as samples on the grid times neighbours, until the targets are too
 * few to meet them all. Listed points have no extent, and count all the samples. */
static double
estimate_share (const QdKrigingLayout *self, const QdSamples *samples)
{
  const QdKrigingPlan *plan = &self->problem.plan;
  const QdExtent *grid = &self->grid->extent, *bulk = &samples->bulk;
  const double n_sets = (double) plan->nmax * plan->n_samples
                        * fmin (qd_extent_width (grid) / qd_extent_width (bulk), 1)
                        * fmin (qd_extent_height (grid) / qd_extent_height (bulk), 1);

  return n_sets / (n_sets + qd_kriging_grid_count_cells (self->grid));
}

/* In a volume it goes with the number of neighbours that change from one target to the next. */
static double
estimate_share_in_volume (const QdKrigingLayout *self, const QdSamples *samples)
{
  const QdExtent *grid = &self->grid->extent, *bulk = &samples->bulk;
  const double nmax = self->problem.plan.nmax, n = qd_kriging_grid_count_level (self->grid);
  const double volume =
      qd_extent_width (bulk) * qd_extent_height (bulk) * (samples->z_max - samples->z_min);
  const double reach = cbrt (3 / (4 * G_PI) * volume * nmax / samples->n),
               step = self->list != NULL
                          ? cbrt (volume / n)
                          : sqrt (qd_extent_width (grid) * qd_extent_height (grid) / n);

  return nmax * step / (nmax * step + CHANGES_AT_HALF_SHARE * reach);
}

QdKrigingLayout *
qd_kriging_layout_new (const QdKrigingPredictor *predictor,
                       const QdKrigingTargets *targets,
                       const QdKrigingSurfaceParams *params,
                       QdJob *job,
                       GError **error)
{
  g_autoptr (QdKrigingLayout) self = g_new (QdKrigingLayout, 1);
  QdKrigingProblem *problem = &self->problem;

  *self = (QdKrigingLayout){ predictor->problem, &targets->grid };
  if (!(targets->points != NULL ? lay_out_points (self, targets->points, job, error)
                                : lay_out_grid (self, error))
      || ((params->hull || targets->is_inside != NULL) && !make_mask (self, targets, error)))
    return NULL;

  problem->plan.width = self->grid->size.width;
  problem->plan.height = qd_kriging_grid_count_rows (self->grid);
  problem->plan.shares_systems = !params->no_sharing;
  problem->columns = self->lines;
  problem->rows = self->lines + problem->plan.width;
  problem->list = self->list;
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    {
      problem->drift[i] = targets->drift[i];
      problem->drift_stamps[i] = targets->drift_stamps[i];
    }
  self->tables = qd_kriging_set_block (problem, &params->block, &params->block_points);
  problem->share =
      (problem->plan.is_3d ? estimate_share_in_volume : estimate_share) (self, predictor->samples);
  if (params->hull)
    mask_to_hull (self, predictor->samples, qd_job_get_threads (job));
  return g_steal_pointer (&self);
}

void
qd_kriging_layout_free (QdKrigingLayout *layout)
{
  g_free (layout->is_inside);
  qd_memory_free (layout->lines);
  qd_memory_free (layout->list);
  g_free (layout->tables);
  g_free (layout);
}

static gboolean
has_cell_inside (const QdKrigingLayout *self, QdKrigingBlock block)
{
  const QdSize size = self->grid->size;

  for (gsize row = block.row; row < block.row + block.height; row++)
    if (memchr (self->is_inside + row % size.height * size.width + block.column, TRUE, block.width)
        != NULL)
      return TRUE;
  return FALSE;
}

guint32 *
qd_kriging_layout_list_blocks (const QdKrigingLayout *layout, guint *n)
{
  const guint n_blocks = qd_kriging_grid_count_blocks (layout->grid);
  guint32 *list = g_new (guint32, n_blocks);

  *n = 0;
  for (guint block = 0; block < n_blocks; block++)
    if (layout->is_inside == NULL
        || has_cell_inside (layout, qd_kriging_grid_get_block (layout->grid, block)))
      list[(*n)++] = block;
  return list;
}

void
qd_kriging_layout_mask (const QdKrigingLayout *layout, double *cells, int threads)
{
  const gsize width = layout->problem.plan.width, height = layout->grid->size.height;

  if (layout->is_inside == NULL)
    return;
#pragma omp parallel for num_threads(threads)
  for (gsize row = 0; row < layout->problem.plan.height; row++)
    {
      const guint8 *is_inside = layout->is_inside + row % height * width;

      for (gsize column = 0; column < width; column++)
        if (!is_inside[column])
          cells[row * width + column] = NAN;
    }
}
