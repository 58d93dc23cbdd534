/* Fits a model to the empirical variogram by weighted least squares. */

#pragma once

#include "qd-variogram-model.h"
#include "qd-variogram.h"

#define QD_VARIOGRAM_MIN_BINS 3

/* What a model is fitted to and plotted with. One that was not made has a cutoff of 0. */
typedef struct
{
  QdBinParams params; /* as they were asked for */
  QdVariogram main;   /* along the long axis, if any. In three dimensions it is horizontal, unless a
                         dip is given. */
  QdVariogram across; /* that axis */
  QdVariogram vertical; /* or down inclined holes */

  /* The automatic model, if an anisotropy was found for it. Otherwise its gain is 0. */
  QdVariogramModel found;
} QdVariogramAxes;

/* Those that a fit takes. */
static inline guint
qd_variogram_axes_count_bins (const QdVariogramAxes *axes)
{
  return axes->main.n_bins + axes->vertical.n_bins;
}

/* Immutable and reference counted. */
typedef struct
{
  QdSamples *samples;
  QdVariogramAxes *axes;        /* NULL if the user gave the whole model */
  const QdVariogram *empirical; /* the main one of those */
  QdVariogramModel model;
  double error_variance; /* the mean of the samples, by which the bins lie above the model */
} QdVariogramFit;

/* Takes what @params give, and fits the rest to @axes. Those may be NULL if they give all. */
QdVariogramFit *qd_variogram_fit_new (QdSamples *samples,
                                      const QdVariogramAxes *axes,
                                      const QdVariogramModelParams *params,
                                      QdJob *job,
                                      GError **error);
void qd_variogram_fit_unref (QdVariogramFit *fit);

/* The best model when nothing is given. Its numbers are NaN if there are too few bins. */
QdVariogramModel qd_variogram_fit_freely (const QdVariogram *variogram);

/* The same with this @anisotropy and, unless it is NaN, this @psill, ready to krige @samples with.
 * The variogram needs enough bins. */
QdVariogramModel qd_variogram_fit_automatically (const QdSamples *samples,
                                                 const QdVariogram *variogram,
                                                 double psill,
                                                 QdAnisotropy anisotropy);

/* The weighted squared errors of such a model on both horizontal @axes. */
double qd_variogram_measure_misfit (const QdSamples *samples,
                                    const QdVariogramAxes *axes,
                                    const QdVariogramModel *model);

const char *qd_variogram_explain_no_sill (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdVariogramFit, qd_variogram_fit_unref)
