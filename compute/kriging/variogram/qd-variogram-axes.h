/* The empirical variograms that a model is fitted to and plotted with, one for each of its axes. */

#pragma once

#include "qd-variogram-model.h"
#include "qd-variogram.h"

/* A variogram that was not made has a cutoff of 0. */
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

/* This seeks no anisotropy: see qd_variogram_axes_choose (). */
gboolean qd_variogram_axes_compute (QdVariogramAxes *axes,
                                    const QdSamples *samples,
                                    const QdBinParams *params,
                                    QdJob *job,
                                    GError **error);

/* Those that a fit takes. */
static inline guint
qd_variogram_axes_count_bins (const QdVariogramAxes *axes)
{
  return axes->main.n_bins + axes->vertical.n_bins;
}
