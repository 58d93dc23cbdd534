/* Leave-one-out cross-validation: each sample is predicted from the others. */

#pragma once

#include "qd-global-system.h"
#include "qd-kriging-predictor.h"

/* An error is observed less predicted, and z is that over its standard deviation. The kriging
 * variance is that of the true value, so the variance of the measurement is added to it. */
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

  /* What the points' numbers refer to: the samples or, where listed places were predicted from all
   * of those, the values that were measured there. */
  const QdKrigingSample *observed;
  QdKrigingSample *listed; /* the latter, or NULL */
} QdCrossValidation;

/* Of its first @n points. */
QdValidationScores qd_validation_score (const QdCrossValidation *validation, guint n, int threads);

/* Takes about @most of the samples, evenly through the table. A model that is not valid for them is
 * an error with @checks_validity, and otherwise just scores badly. */
QdCrossValidation *qd_cross_validate (QdKrigingPredictor *predictor,
                                      guint most,
                                      gboolean checks_validity,
                                      QdJob *job,
                                      GError **error);
void qd_cross_validation_unref (QdCrossValidation *validation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCrossValidation, qd_cross_validation_unref)
