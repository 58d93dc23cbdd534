/* Whether a device kriges in single or in double precision, and what the user is told of it. */

#pragma once

#include "qd-kriging-blocks.h"

/* Sets up @job with the program for @precision. A device without doubles raises a question, unless
 * the work @needs_double: that work then stays on the CPU. */
gboolean qd_kriging_set_up_job (QdJob *job,
                                QdKrigingPrecision precision,
                                gboolean needs_double,
                                GError **error);

/* Before the lanes run: sets tries_single and the frame. */
void qd_kriging_choose_precision (QdKrigingBlocks *blocks, QdKrigingPrecision wanted);

/* Afterwards: notes in the surface whether any block is in single precision, and warns where that
 * is not what the user asked for. */
void qd_kriging_report_precision (const QdKrigingBlocks *blocks, QdKrigingPrecision wanted);
