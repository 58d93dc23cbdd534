/* The plots of a variogram and of a cross-validation. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-plot.h"
#include "qd-variogram-fit.h"

/* Draws the bins of @fit, and the curve of @model on their scale. */
void qd_variogram_draw (cairo_t *cr,
                        const QdRect *area,
                        const QdTheme *theme,
                        const QdVariogramFit *fit,
                        const QdVariogramModel *model);
QdView qd_variogram_lay_out (const QdRect *area, const QdVariogramFit *fit);

/* Draws each sample's prediction against its value, with the scores. */
void qd_cross_validation_draw (cairo_t *cr,
                               const QdRect *area,
                               const QdTheme *theme,
                               const QdCrossValidation *validation);
