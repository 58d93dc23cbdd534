/* Where a map or a globe lies on the paper or the screen: from places to pixels and back. */

#pragma once

#include "qd-projection.h"
#include "qd-view.h"

typedef struct
{
  QdView view; /* its extent is in the plane of a cylindrical projection; any other needs none */
  QdProjection projection;
} QdViewport;

static inline gboolean
qd_viewport_is_globe (const QdViewport *viewport)
{
  return viewport->projection.kind == QD_PROJECTION_GLOBE;
}

gboolean qd_viewport_equal (const QdViewport *viewport, const QdViewport *other);

/* The largest frame in @area that leaves room for labels, title, colour bar and scale bar. */
QdRect qd_viewport_get_room (const QdRect *area);

/* The frame, with the part of the projection's plane that it shows. */
QdView qd_viewport_get_plane (const QdViewport *viewport);

/* Degrees that hold all that is shown; just that for a cylindrical projection. */
QdExtent qd_viewport_get_region (const QdViewport *viewport);

/* Pixels to a degree of latitude, in the middle. */
double qd_viewport_get_scale (const QdViewport *viewport);

/* The square round the globe. */
QdRect qd_viewport_get_disc (const QdViewport *viewport);

/* Fails off the Earth or outside the frame. */
gboolean qd_viewport_find_place (const QdViewport *viewport, double x, double y, QdLonLat *place);

/* Pixels, and a z that is negative behind the globe. Of the turns, it takes the nearest. */
QdVector3 qd_viewport_project (const QdViewport *viewport, QdLonLat place);

/* Adds the visible parts of a line of QdLonLat to the path. */
void qd_viewport_trace_line (const QdViewport *viewport, cairo_t *cr, const GArray *line);

/* The same for a closed ring, to be filled by the even-odd rule. */
void qd_viewport_trace_ring (const QdViewport *viewport, cairo_t *cr, const GArray *ring);

/* Adds the limb of the globe to the path, @grown pixels further out. */
void qd_viewport_trace_disc (const QdViewport *viewport, cairo_t *cr, double grown);
