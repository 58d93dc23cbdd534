/* The convex hull of points on a plane. */

#pragma once

#include "qd-base.h"
#include "qd-kriging-types.h"

/* The QdCoordinates of its corners, clockwise. */
GArray *qd_convex_hull_find (const QdCoordinates *coordinates, guint n, int threads);

/* Where the line at @y enters and leaves @hull. @west is above @east if it misses. */
void qd_convex_hull_span (const GArray *hull, double y, double *west, double *east);
