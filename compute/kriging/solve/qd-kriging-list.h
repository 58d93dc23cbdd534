/* Predicts listed places, on the lanes of a job: points, or samples from the other samples. */

#pragma once

#include "qd-kriging-predictor.h"

/* @problem is the predictor's with a list, in whose order @output is filled. Places with too few
 * neighbours get NaN. Adds to @n_systems, if given. */
gboolean qd_kriging_predict_list (const QdKrigingPredictor *predictor,
                                  const QdKrigingProblem *problem,
                                  QdKrigingOutput output,
                                  gsize *n_systems,
                                  QdJob *job,
                                  GError **error);
