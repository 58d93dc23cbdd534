/* Kriges a range of blocks on a device. The last function is the way in; the rest is shared by the
 * files qd-kriging-device*.c. */

#pragma once

#include "qd-kriging-blocks.h"
#include "qd-kriging-run.h"

/* For single precision: the inputs of its own, and the results of the batch. */
void qd_kriging_run_convert_index (QdKrigingRun *run, const QdKrigingFrame *frame);
gboolean qd_kriging_run_in_single (QdKrigingRun *run, QdKrigingBlocks *blocks, GError **error);

/* Fills in the blocks of @range, in the surface or else in the staging area, and notes which. */
gboolean
qd_kriging_run_on_device (QdKrigingBlocks *blocks, QdQueue *queue, QdRange range, GError **error);
