/* The neighbours of one place and their weights: marked on the map, and magnified in a corner. The
 * figure must have weights. */

#pragma once

#include "qd-kriging-figure.h"

QdRect qd_weights_inset_locate (const QdKrigingFigure *figure, const QdView *view);
void qd_weights_inset_draw (const QdKrigingFigure *figure,
                            cairo_t *cr,
                            const QdView *view,
                            const QdTheme *theme);
