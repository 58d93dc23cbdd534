#pragma once

#include "qd-kriging-private.h"

#include <stdatomic.h>

/* A grid while it is being filled in. The units of work are places in the list of blocks. */
typedef struct
{
  QdKrigingResult *result;
  QdJob *job;
  guint blocks_per_row, n_blocks;
  guint32 *blocks;

  /* Blocks that are out of order cannot be copied from a device one by one at any speed. So the
   * device that has most of them sends its whole grid, and all others are kept aside until the
   * end: the predictions in the order of the list, and then the variances. NULL if in order. */
  double *aside;
  guint8 *is_aside;

  atomic_bool is_single;
  atomic_size_t n_systems;
  GMutex lock; /* guards the result's list of devices */
} QdKrigingGrid;

extern const QdProgram qd_kriging_global_program, qd_kriging_single_program;

/* Fills in the blocks of @range, in the grid or else aside. */
gboolean qd_kriging_grid_run_on_device (QdKrigingGrid *grid,
                                        QdQueue *queue,
                                        QdRange range,
                                        gboolean in_place,
                                        GError **error);
