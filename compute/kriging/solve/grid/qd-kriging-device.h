/* Kriges a range of blocks on a device. The last function is the way in; the rest is shared by the
 * files qd-kriging-device*.c. */

#pragma once

#include "qd-kriging-blocks.h"
#include "qd-kriging-programs.h"

#define QD_CELL_GROUP 128

typedef struct
{
  QdKrigingBlocks *blocks;
  const QdKrigingProblem *problem;
  QdQueue *queue;
  const QdDeviceInfo *device;
  QdRange range;
  gsize working_bytes; /* for the systems, or the correlations of global kriging */

  QdKrigingBatch batch;
  guint n_cells; /* in the batch, with those beyond the grid's edges */
  gsize n_systems;
  QdBuffer *list, *lines, *samples, *curve, *results;

  /* From neighbours. */
  QdBuffer *coordinates, *nodes, *points, *single_nodes, *single_points;
  QdBuffer *tally, *sets, *cell_systems, *doubts;

  /* From all the samples. @panels is NULL if the device cannot hold them all at once. */
  QdBuffer *panels, *last_panel;
} QdKrigingRun;

#define QD_CELL_ARGS(run)                                                                          \
  QD_STRUCT ((run)->problem->plan), QD_STRUCT ((run)->batch), QD_BUF ((run)->list),                \
      QD_BUF ((run)->lines)

/* The neighbours that a device makes room for. */
guint qd_kriging_get_capacity (const QdKrigingProblem *problem);

/* For each method: the inputs of its own, and the results of the batch. */
gboolean qd_kriging_run_send_index (QdKrigingRun *run, GError **error);
gboolean qd_kriging_run_locally (QdKrigingRun *run, GError **error);
void qd_kriging_run_send_panels (QdKrigingRun *run);
gboolean qd_kriging_run_globally (const QdKrigingRun *run, GError **error);

/* Fills in the blocks of @range, in the surface or else in the staging area, and notes which. */
gboolean
qd_kriging_run_on_device (QdKrigingBlocks *blocks, QdQueue *queue, QdRange range, GError **error);
