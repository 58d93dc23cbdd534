/* Over arcs of the globe, a smooth model with a long range is not positive definite. Its systems
 * then have no Cholesky factor, and the kernels, which do not check, would give NaN or nonsense. */

#pragma once

#include "qd-kriging-predictor.h"

/* Whether the model is of that kind, so that some neighbourhoods should be checked. */
gboolean qd_kriging_may_be_invalid (const QdKrigingPredictor *predictor);

/* Fails if the neighbours of @place have no solution. @left_out is as for
 * qd_kriging_find_neighbours (). */
gboolean qd_kriging_check_validity (const QdKrigingPredictor *predictor,
                                    QdKrigingSample place,
                                    guint left_out,
                                    QdJob *job,
                                    GError **error);
