/* What a map shows over its cells: the contours with their labels, the boundary and the marks. */

#pragma once

#include "qd-kriging-figure.h"

/* In bands, if @cr has threads. */
void qd_kriging_overlay_draw (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view);
