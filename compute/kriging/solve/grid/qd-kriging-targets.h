/* Where to predict: the cells of a grid, or listed points. Targets are immutable and reference
 * counted. */

#pragma once

#include "qd-kriging-grid.h"
#include "qd-site.h"

typedef struct
{
  QdKrigingGrid grid; /* of listed points: one row, with a cell for each and no extent */
  QdSite *site;
  const QdSitePoints *points; /* the site's, or NULL for a grid */

  /* For each cell of a level: whether it is inside the site's boundary and has its drift. NULL if
   * there is no boundary and no gap. */
  guint8 *is_inside;

  /* Each variable of the samples, at each cell; and what owns it, for a grid. */
  const double *drift[QD_MAX_DRIFT_VARIABLES];
  guint64 drift_stamps[QD_MAX_DRIFT_VARIABLES];
  QdDriftCells *drift_cells[QD_MAX_DRIFT_VARIABLES];
} QdKrigingTargets;

/* The points of @site if it has any, and otherwise @grid. Fails if the boundary leaves no cell, or
 * if one lacks its drift. */
QdKrigingTargets *
qd_kriging_targets_new (QdSite *site, const QdKrigingGrid *grid, QdJob *job, GError **error);

/* Always @grid, which may lie anywhere: such cells are only left empty. */
QdKrigingTargets *qd_kriging_targets_new_for_view (QdSite *site,
                                                   const QdKrigingGrid *grid,
                                                   QdJob *job,
                                                   GError **error);
void qd_kriging_targets_unref (QdKrigingTargets *targets);

/* The x, y and z of a cell's centre, or of a listed point. In two dimensions z is 0. */
void qd_kriging_targets_locate (const QdKrigingTargets *targets, gsize cell, double place[3]);

/* The area or the volume of a cell in @row; on the globe, in km² of the ellipsoid. A listed point
 * counts as 1. */
double qd_kriging_targets_measure_cell (const QdKrigingTargets *targets, gsize row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingTargets, qd_kriging_targets_unref)
