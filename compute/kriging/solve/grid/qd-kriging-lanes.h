/* Shares the blocks of a grid among the job's lanes. */

#pragma once

#include "qd-kriging-surface.h"

/* With @gives_log_means, each prediction is the logarithm of a lognormal mean. */
QdKrigingSurface *qd_kriging_run_lanes (QdKrigingPredictor *predictor,
                                        const QdKrigingGrid *grid,
                                        const QdKrigingSurfaceParams *params,
                                        gboolean gives_log_means,
                                        QdJob *job,
                                        GError **error);
