/* What a map shows over its cells: the contours with their labels, and a mark for each sample. */

#pragma once

#include "qd-kriging-figure.h"

/* In bands, if @cr has threads. */
void qd_kriging_overlay_draw (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view);
