/* Leave-one-out cross-validation: each sample is predicted from the others. */

#pragma once

#include "qd-global-system.h"
#include "qd-kriging-predictor.h"

/* An error is observed less predicted, and z is that over the predicted standard deviation. */
typedef struct
{
  guint n; /* samples with too few neighbours are left out */
  double mean_error, mae, rmse, mean_z, mean_z2, correlation;
} QdValidationScores;

/* Immutable and reference counted. */
typedef struct
{
  QdKrigingPredictor *predictor;
  QdValidationScores scores;
  QdValidationPoint *points; /* as many as were scored */
} QdCrossValidation;

/* Takes about @most of the samples, evenly through the table. Fails if the model is not valid for
 * them. */
QdCrossValidation *
qd_cross_validate (QdKrigingPredictor *predictor, guint most, QdJob *job, GError **error);
void qd_cross_validation_unref (QdCrossValidation *validation);

/* The scores alone, to compare predictors by. An invalid model just scores badly. */
gboolean qd_cross_validation_score (const QdKrigingPredictor *predictor,
                                    guint most,
                                    QdValidationScores *scores,
                                    QdJob *job,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCrossValidation, qd_cross_validation_unref)
