#pragma once

#include "qd-kriging-private.h"

#include <stdatomic.h>

/* A device gets no less than a grain at a time, so that is kept below this cost on one core. */
#define QD_MAX_GRAIN_NS 1e8

typedef enum
{
  QD_BLOCK_IN_DOUBLE,
  QD_BLOCK_IN_SINGLE,
  QD_BLOCK_IN_DOUBT, /* beyond single precision, on a device that has no other */
} QdBlockOutcome;

/* A grid while it is being filled in. The units of work are places in the list of blocks. */
typedef struct
{
  QdKrigingResult *result;
  QdJob *job;
  guint blocks_per_row, n_blocks;
  guint32 *blocks;
  guint64 stamp;
  double block_ns; /* the rough cost of one on one core */

  /* Blocks that are out of order cannot be copied from a device one by one at any speed. So the
   * device that has most of them sends its whole grid, and all others are kept aside until the
   * end: the predictions in the order of the list, and then the variances. NULL if in order. */
  double *aside;
  guint8 *is_aside;

  gboolean tries_single;
  QdKrigingFrame frame;
  guint8 *outcomes;                /* in the order of the list */
  atomic_uint n_singles, n_doubts; /* the blocks that single precision held, and those it did not */

  atomic_size_t n_systems;
  GMutex lock; /* guards the result's list of devices */
} QdKrigingGrid;

static inline QdKrigingOutput
qd_kriging_grid_find_aside (const QdKrigingGrid *grid, gsize position)
{
  return (QdKrigingOutput){ grid->aside + position * QD_KRIGING_BLOCK_CELLS,
                            grid->aside + (grid->n_blocks + position) * QD_KRIGING_BLOCK_CELLS,
                            QD_KRIGING_BLOCK_SIDE };
}

/* Fills in the blocks of @range, in the grid or else aside, and notes which. */
gboolean
qd_kriging_grid_run_on_device (QdKrigingGrid *grid, QdQueue *queue, QdRange range, GError **error);

/* The reason, or NULL where single precision is worth trying. */
const char *qd_kriging_rule_out_single (const QdKrigingResult *result);

QdKrigingFrame qd_kriging_make_frame (const QdKrigingResult *result);

/* Notes in the result whether any block is in single precision, and warns of what the user did not
 * ask for. */
void qd_kriging_grid_report_precision (const QdKrigingGrid *grid, const QdKrigingParams *params);
