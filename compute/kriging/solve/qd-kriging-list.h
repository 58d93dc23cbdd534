/* Predicts listed places, on the lanes of a job: points, or samples from the other samples. */

#pragma once

#include "qd-kriging-predictor.h"

/* @problem is the predictor's with a list, in whose order @output is filled. A @share of the places
 * have a set of their own. Those with too few neighbours get NaN. Adds to @n_systems, if given. */
gboolean qd_kriging_predict_list (const QdKrigingPredictor *predictor,
                                  const QdKrigingProblem *problem,
                                  double share,
                                  QdKrigingOutput output,
                                  gsize *n_systems,
                                  QdJob *job,
                                  GError **error);
