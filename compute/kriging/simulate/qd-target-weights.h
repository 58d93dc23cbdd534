/* The kriging weights of every target. */

#pragma once

#include "qd-kriging-layout.h"

/* For each target. Of a global system only the drift is kept, as R⁻ᵀf₀, and its terms count as
 * neighbours that follow the last sample. */
static inline guint
qd_target_weights_count (const QdKrigingProblem *problem)
{
  return problem->panels != NULL ? problem->plan.n_drift : problem->plan.nmax;
}

/* Those of an empty cell are undefined. Free both arrays with qd_memory_free (), also on failure.
 */
gboolean qd_target_weights_compute (QdTargetWeights *self,
                                    const QdKrigingPredictor *predictor,
                                    const QdKrigingLayout *layout,
                                    QdJob *job,
                                    GError **error);
