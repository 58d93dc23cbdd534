/* Makes the variogram along each axis of a model, with pairs and bins that suit the samples. */

#pragma once

#include "qd-variogram-fit.h"

/* This seeks no anisotropy: see qd_variogram_axes_choose (). */
gboolean qd_variogram_axes_compute (QdVariogramAxes *axes,
                                    const QdSamples *samples,
                                    const QdBinParams *params,
                                    QdJob *job,
                                    GError **error);
