/* A surface while the lanes fill it in, block by block. */

#pragma once

#include "qd-kriging-surface.h"

#include <stdatomic.h>

typedef enum
{
  QD_BLOCK_IN_DOUBLE,
  QD_BLOCK_IN_SINGLE,
  QD_BLOCK_IN_DOUBT, /* beyond single precision, on a device that has no other */
} QdBlockOutcome;

/* The units of work are positions in the list of blocks. */
typedef struct
{
  QdKrigingSurface *surface;
  QdKrigingProblem problem; /* the predictor's, with the grid */
  QdJob *job;
  guint per_row, n_blocks;
  guint32 *list; /* without those that are wholly masked */
  guint64 stamp;
  double block_ns;          /* the rough cost of one on one core */
  const QdProgram *program; /* for neighbours in double precision */

  /* Copying scattered blocks from a device one by one is too slow. So the device that has most of
   * them sends its whole grid, and all other blocks are staged here until the end: the predictions
   * in the order of the list, and then the variances. NULL if the list is in order. */
  double *staging;
  guint8 *is_staged;

  gboolean tries_single;
  QdKrigingFrame frame;
  guint8 *outcomes;                /* in the order of the list */
  atomic_uint n_singles, n_doubts; /* blocks that single precision could and could not krige */

  atomic_size_t n_systems;
} QdKrigingBlocks;

static inline QdKrigingOutput
qd_kriging_blocks_find_staged (const QdKrigingBlocks *blocks, gsize position)
{
  return (QdKrigingOutput){ blocks->staging + position * QD_KRIGING_BLOCK_CELLS,
                            blocks->staging
                                + (blocks->n_blocks + position) * QD_KRIGING_BLOCK_CELLS,
                            QD_KRIGING_BLOCK_SIDE };
}
