/* Draws particles over a map, in the window and in an exported file. */

#pragma once

#include "qd-text.h"
#include "qd-trails.h"
#include "qd-viewport.h"

#include <pango/pango.h>

/* Trails, particles and releases. It draws no text, so any thread may call it. */
void qd_trails_draw (const QdTrails *trails, cairo_t *cr, const QdViewport *viewport);

/* The marks, with the dates and the counts, in a corner of the frame. */
void qd_trails_draw_key (const QdTrails *trails, cairo_t *cr, const QdViewport *viewport);

/* The key as two lines of text, with @remark on the first. The marks get their @colors. */
char *qd_trails_describe (const QdTrails *trails, const char *remark, PangoAttrList *colors);

/* How many particles are in each state, on one line. */
char *qd_cloud_describe (const QdCloud *cloud);
