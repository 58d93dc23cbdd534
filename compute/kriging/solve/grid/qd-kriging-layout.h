/* Targets as the kernels take them, with a predictor's samples and model. */

#pragma once

#include "qd-kriging-surface.h"

typedef struct
{
  QdKrigingProblem problem; /* the predictor's, with the targets */
  const QdKrigingGrid *grid;

  /* For each cell of a level, or each point: whether it is inside both the boundary and the hull.
   * NULL if neither is asked for. */
  guint8 *is_inside;

  /* What the problem points into. The list has the numbers of points, in the order to krige them.
   */
  QdKrigingLine *lines;
  guint32 *list;
  QdKrigingTables *tables; /* NULL unless blocks are predicted */
} QdKrigingLayout;

/* @predictor and @targets must outlive it. */
QdKrigingLayout *qd_kriging_layout_new (const QdKrigingPredictor *predictor,
                                        const QdKrigingTargets *targets,
                                        const QdKrigingSurfaceParams *params,
                                        QdJob *job,
                                        GError **error);
void qd_kriging_layout_free (QdKrigingLayout *layout);

/* The blocks of a grid, in order, but for those that lie wholly outside. Sets @n to their number.
 */
guint32 *qd_kriging_layout_list_blocks (const QdKrigingLayout *layout, guint *n);

/* Sets those of all the @cells that lie outside to NaN. */
void qd_kriging_layout_mask (const QdKrigingLayout *layout, double *cells, int threads);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingLayout, qd_kriging_layout_free)
