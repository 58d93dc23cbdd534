/* Moves the view of a flow map: turning and zooming an azimuthal projection, which the canvas
 * cannot do itself, and keeping the place on show from one projection to the next. */

#pragma once

#include "qd-canvas.h"
#include "qd-viewport.h"

/* The projection of @viewport after a drag. */
QdProjection qd_flow_camera_pan (QdViewport viewport, double dx, double dy);

/* The same after zooming at a pixel, by no more than to @max_zoom. */
QdProjection
qd_flow_camera_zoom (QdViewport viewport, double factor, double x, double y, double max_zoom);

/* Gives @canvas the @map of a cylindrical projection, looking at what @before did. */
void qd_flow_camera_carry (QdCanvas *canvas,
                           const QdMap *map,
                           QdProjectionKind kind,
                           const QdViewport *before);
