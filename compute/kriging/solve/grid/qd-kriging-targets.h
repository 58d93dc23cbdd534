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

  guint8 *is_inside; /* the site's boundary, for each cell of a level; NULL without one */
  double *drift[QD_MAX_DRIFT_VARIABLES]; /* each variable of the samples, at each cell */
} QdKrigingTargets;

/* The points of @site if it has any, and otherwise @grid. */
QdKrigingTargets *
qd_kriging_targets_new (QdSite *site, const QdKrigingGrid *grid, QdJob *job, GError **error);
void qd_kriging_targets_unref (QdKrigingTargets *targets);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingTargets, qd_kriging_targets_unref)
