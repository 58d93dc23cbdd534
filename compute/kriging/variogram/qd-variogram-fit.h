/* Fits a model to the empirical variogram by weighted least squares. */

#pragma once

#include "qd-variogram-model.h"
#include "qd-variogram.h"

#define QD_VARIOGRAM_MIN_BINS 3

/* Immutable and reference counted. */
typedef struct
{
  QdSamples *samples;
  QdVariogram *empirical; /* NULL if the user gave the whole model */
  QdVariogramModel model;
  gboolean is_automatic; /* nothing was given of its shape, range or anisotropy */
  double error_variance; /* the mean of the samples, by which the bins lie above the model */
} QdVariogramFit;

/* Takes what @params give, and fits the rest to @empirical. That may be NULL if they give all. */
QdVariogramFit *qd_variogram_fit_new (QdSamples *samples,
                                      const QdVariogram *empirical,
                                      const QdVariogramModelParams *params,
                                      QdJob *job,
                                      GError **error);
void qd_variogram_fit_unref (QdVariogramFit *fit);

/* The best model when nothing is given. Its numbers are NaN if there are too few bins. */
QdVariogramModel qd_variogram_fit_freely (const QdVariogram *variogram);

const char *qd_variogram_explain_no_sill (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdVariogramFit, qd_variogram_fit_unref)
