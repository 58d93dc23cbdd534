/* Kriges every cell of a grid or a volume, or every listed point. */

#pragma once

#include "qd-kriging-surface.h"

/* With @adds_log_means, the surface also has what a back-transformed mean needs. */
QdKrigingSurface *qd_kriging_predict (QdKrigingPredictor *predictor,
                                      QdKrigingTargets *targets,
                                      const QdKrigingSurfaceParams *params,
                                      gboolean adds_log_means,
                                      QdJob *job,
                                      GError **error);
