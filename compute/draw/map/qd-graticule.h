/* Meridians and parallels in any projection, and the frame with their labels. */

#pragma once

#include "qd-viewport.h"

/* Clip to the frame first. */
void qd_graticule_draw (cairo_t *cr, const QdViewport *viewport, QdColor color);

/* A line is labelled where it leaves the frame below or on the left, or else on the map. */
void qd_graticule_draw_labels (cairo_t *cr, const QdViewport *viewport, const QdTheme *theme);
