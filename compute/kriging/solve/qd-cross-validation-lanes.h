/* Predicts each of a list of samples from its neighbours among the others, on a job's lanes. */

#pragma once

#include "qd-kriging-predictor.h"

/* Sets the @n @predictions and @variances, to NaN for a sample with too few neighbours. It is
 * fastest when the samples that are consecutive in @list are close together. */
gboolean qd_cross_validate_on_lanes (const QdKrigingPredictor *predictor,
                                     const guint32 *list,
                                     guint n,
                                     double *predictions,
                                     double *variances,
                                     QdJob *job,
                                     GError **error);
