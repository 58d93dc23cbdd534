#include "qd-kriging-targets.h"

#include "qd-file.h"
#include "qd-kriging-formulas.h"
#include "qd-question.h"
#include "qd-text.h"

/* The cells of a level that would be kriged, but for a raster. */
typedef struct
{
  gsize n_beyond, n_in_holes;
  QdCoordinates first_hole;
} Gaps;

static void
clear_targets (gpointer data)
{
  QdKrigingTargets *self = data;

  qd_site_unref (self->site);
  g_free (self->is_inside);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    g_clear_pointer (&self->drift_cells[i], qd_drift_cells_unref);
}

void
qd_kriging_targets_unref (QdKrigingTargets *targets)
{
  g_atomic_rc_box_release_full (targets, clear_targets);
}

/* Starts the mask with all cells inside, unless there is one. */
static gboolean
need_mask (QdKrigingTargets *self, GError **error)
{
  const gsize n = qd_kriging_grid_count_level (&self->grid);

  if (self->is_inside == NULL && (self->is_inside = qd_try_alloc (n, 1, error)) != NULL)
    memset (self->is_inside, TRUE, n);
  return self->is_inside != NULL;
}

static gboolean
apply_boundary (QdKrigingTargets *self, gboolean is_view, QdJob *job, GError **error)
{
  const QdBoundary *boundary = self->site->boundary;
  const QdExtent *box = &boundary->extent, *extent = &self->grid.extent;
  const gsize n = qd_kriging_grid_count_level (&self->grid);

  if ((self->is_inside = qd_try_alloc (n, 1, error)) == NULL)
    return FALSE;

  if (self->points == NULL)
    qd_boundary_fill (boundary, extent, self->grid.size, self->is_inside);
  else
    {
#pragma omp parallel for num_threads(qd_job_get_threads(job))
      for (gsize i = 0; i < n; i++)
        self->is_inside[i] = !g_cancellable_is_cancelled (qd_job_get_cancellable (job))
                             && qd_boundary_contains (boundary, self->points->coordinates[i]);
    }
  if (qd_job_check_cancelled (job, error))
    return FALSE;
  if (is_view || memchr (self->is_inside, TRUE, n) != NULL)
    return TRUE;
  if (self->points != NULL)
    return qd_fail (error, QD_ERROR_INPUT, _ ("No point of “%s” is inside the boundary in “%s”."),
                    self->points->name, boundary->name);
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("No cell has its centre inside the boundary in “%s”. It runs over %.9g,%.9g,%.9g,%.9g, and the grid over %.9g,%.9g,%.9g,%.9g: take another extent, or smaller cells."),
      boundary->name, box->x_min, box->y_min, box->x_max, box->y_max, extent->x_min, extent->y_min,
      extent->x_max, extent->y_max);
}

static QdDriftCells *
list_heights (const QdKrigingGrid *grid, QdJob *job, GError **error)
{
  const gsize n = qd_kriging_grid_count_level (grid);
  QdDriftCells *cells = qd_drift_cells_new (&grid->extent, grid->size, grid->depth, job, error);

  for (int level = 0; cells != NULL && level < grid->depth; level++)
    for (gsize i = 0; i < n; i++)
      cells->values[level * n + i] = qd_kriging_grid_get_z (grid, level);
  return cells;
}

static Gaps
empty_gaps (QdKrigingTargets *self, guint variable)
{
  const QdKrigingGrid *grid = &self->grid;
  Gaps gaps = { 0 };

  for (gsize i = 0; i < qd_kriging_grid_count_level (grid); i++)
    if (self->is_inside[i] && isnan (self->drift[variable][i]))
      {
        const QdCoordinates centre =
            qd_kriging_grid_get_centre (grid, i % grid->size.width, i / grid->size.width);

        self->is_inside[i] = FALSE;
        if (!qd_drift_raster_reaches (self->site->rasters[variable], centre))
          gaps.n_beyond++;
        else if (gaps.n_in_holes++ == 0)
          gaps.first_hole = centre;
      }
  return gaps;
}

static gboolean
ask_about_gaps (const QdDriftRaster *raster, Gaps gaps, GError **error)
{
  const QdExtent *box = &raster->grid.extent;

  if (gaps.n_beyond > gaps.n_in_holes)
    (void) qd_ask (
        error,
        _ ("The grid reaches beyond the raster, which runs over %.9g,%.9g,%.9g,%.9g, so cells there have no drift. Take a smaller extent, or a larger raster."),
        box->x_min, box->y_min, box->x_max, box->y_max);
  else
    (void) qd_ask (
        error,
        qd_ngettext (
            "The raster has a hole, with no data, under %s cell, at %.9g, %.9g. Fill it, or leave it outside a boundary.",
            "The raster has holes, with no data, under %s cells, such as that at %.9g, %.9g. Fill them, or leave them outside a boundary.",
            gaps.n_in_holes),
        qd_label_count (gaps.n_in_holes).text, gaps.first_hole.x, gaps.first_hole.y);
  qd_offer (error, _ ("Leave such cells empty"), "empty-gaps", "true", NULL);
  qd_file_prefix_error (error, raster->path);
  return FALSE;
}

/* A view may well go beyond the raster. */
static gboolean
handle_gaps (QdKrigingTargets *self, guint variable, gboolean is_view, QdJob *job, GError **error)
{
  Gaps gaps;

  if (!need_mask (self, error))
    return FALSE;

  gaps = empty_gaps (self, variable);
  if (gaps.n_in_holes == 0 && (is_view || gaps.n_beyond == 0))
    return TRUE;
  if (!is_view && !self->site->empties_gaps)
    return ask_about_gaps (self->site->rasters[variable], gaps, error);
  qd_job_warn (job, _ ("Cells are empty where the raster of “%s” has no data."),
               self->site->samples->drift_names[variable]);
  return TRUE;
}

static gboolean
find_drift_at_cells (QdKrigingTargets *self,
                     guint variable,
                     gboolean is_view,
                     QdJob *job,
                     GError **error)
{
  const QdSamples *samples = self->site->samples;
  const QdKrigingGrid *grid = &self->grid;
  QdDriftRaster *raster = self->site->rasters[variable];
  QdDriftCells *cells;

  if (raster == NULL && !qd_samples_drift_is_z (samples, variable))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The drift needs “%s” at every cell of the grid. Give a raster of it, as in %s=dem.tif."),
        samples->drift_names[variable], samples->drift_names[variable]);

  cells = self->drift_cells[variable] =
      raster != NULL ? qd_drift_raster_cover (raster, &grid->extent, grid->size,
                                              MAX (grid->depth, 1), job, error)
                     : list_heights (grid, job, error);
  if (cells == NULL)
    return FALSE;

  self->drift[variable] = cells->values;
  self->drift_stamps[variable] = cells->stamp;
  return !cells->has_gaps || handle_gaps (self, variable, is_view, job, error);
}

/* The site has only let gaps pass if they are to be left empty. */
static gboolean
find_drift_at_points (QdKrigingTargets *self, guint variable, GError **error)
{
  self->drift[variable] = self->points->drift[variable];
  self->drift_stamps[variable] = self->points->drift_stamps[variable];
  for (guint i = 0; i < self->points->n; i++)
    if (isnan (self->drift[variable][i]))
      {
        if (!need_mask (self, error))
          return FALSE;
        self->is_inside[i] = FALSE;
      }
  return TRUE;
}

static QdKrigingTargets *
make_targets (QdSite *site, const QdKrigingGrid *grid, gboolean is_view, QdJob *job, GError **error)
{
  g_autoptr (QdKrigingTargets) self = g_atomic_rc_box_new (QdKrigingTargets);

  *self =
      (QdKrigingTargets){ *grid, g_atomic_rc_box_acquire (site), is_view ? NULL : site->points };
  if (self->points != NULL)
    self->grid = (QdKrigingGrid){ QD_EXTENT_UNSET, { site->points->n, 1 } };
  if (site->boundary != NULL && !apply_boundary (self, is_view, job, error))
    return NULL;

  for (guint i = 0; i < site->samples->n_drift_variables; i++)
    if (!(self->points != NULL ? find_drift_at_points (self, i, error)
                               : find_drift_at_cells (self, i, is_view, job, error)))
      return NULL;
  return g_steal_pointer (&self);
}

QdKrigingTargets *
qd_kriging_targets_new (QdSite *site, const QdKrigingGrid *grid, QdJob *job, GError **error)
{
  return make_targets (site, grid, FALSE, job, error);
}

QdKrigingTargets *
qd_kriging_targets_new_for_view (QdSite *site,
                                 const QdKrigingGrid *grid,
                                 QdJob *job,
                                 GError **error)
{
  return make_targets (site, grid, TRUE, job, error);
}

void
qd_kriging_targets_locate (const QdKrigingTargets *targets, gsize cell, double place[3])
{
  const QdKrigingGrid *grid = &targets->grid;
  const QdSitePoints *points = targets->points;
  const gsize row = cell / grid->size.width;
  const QdCoordinates at =
      points != NULL
          ? points->coordinates[cell]
          : qd_kriging_grid_get_centre (grid, cell % grid->size.width, row % grid->size.height);

  place[0] = at.x;
  place[1] = at.y;
  if (points != NULL)
    place[2] = points->z != NULL ? points->z[cell] : 0;
  else
    place[2] = grid->depth > 0 ? qd_kriging_grid_get_z (grid, row / grid->size.height) : 0;
}

/* Between the equator and a parallel, for each radian of longitude. */
static double
measure_zone (double latitude)
{
  const double squared = QD_WGS84_FLATTENING * (2 - QD_WGS84_FLATTENING),
               sine = sin (latitude * QD_RADIANS_PER_DEGREE);

  return QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * (1 - squared) / 2
         * (sine / (1 - squared * sine * sine) + atanh (sqrt (squared) * sine) / sqrt (squared));
}

double
qd_kriging_targets_measure_cell (const QdKrigingTargets *targets, gsize row)
{
  const QdKrigingGrid *grid = &targets->grid;
  const double width = qd_extent_width (&grid->extent) / grid->size.width,
               height = qd_extent_height (&grid->extent) / grid->size.height,
               north = grid->extent.y_max - row * height;

  if (targets->points != NULL)
    return 1;
  if (targets->site->samples->lonlat)
    return width * QD_RADIANS_PER_DEGREE * (measure_zone (north) - measure_zone (north - height));
  return width * height * (grid->depth > 0 ? (grid->z_max - grid->z_min) / grid->depth : 1);
}
