/* Gives an automatic model an anisotropy where cross-validation shows that one helps. */

#pragma once

#include "qd-sample-index.h"
#include "qd-variogram-axes.h"

/* As qd_variogram_axes_compute (), but along the anisotropy that is found if @params seek one. */
gboolean qd_variogram_axes_choose (QdVariogramAxes *axes,
                                   QdSampleIndex *index,
                                   const QdBinParams *params,
                                   QdJob *job,
                                   GError **error);
