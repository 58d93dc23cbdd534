/* Compares predictors by cross-validation, where the user has left the choice open. */

#pragma once

#include "qd-kriging-predictor.h"

/* The predictor that @params ask for. A global one that was only the default gives way to the
 * nearest samples if it is singular, or predicts clearly worse. */
QdKrigingPredictor *qd_kriging_predictor_choose (QdSampleIndex *index,
                                                 const QdVariogramModel *model,
                                                 const QdTrendParams *trend,
                                                 const QdNeighbourhoodParams *params,
                                                 QdJob *job,
                                                 GError **error);
