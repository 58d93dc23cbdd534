/* Where a map or a globe lies on the paper or the screen: from places to pixels and back. */

#pragma once

#include "qd-sphere.h"
#include "qd-view.h"

/* An orthographic view. At a zoom of 1 the globe just fits the picture; 0 stands for a map. */
typedef struct
{
  QdLonLat centre;
  double zoom;
} QdGlobe;

/* In radii from the centre: x to the right, y up, and z towards the viewer. */
QdVector3 qd_globe_project (const QdGlobe *globe, QdLonLat place);

/* The reverse. Fails off the disc. */
gboolean qd_globe_unproject (const QdGlobe *globe, double x, double y, QdLonLat *place);

typedef struct
{
  QdView view; /* of a globe, only the frame counts */
  QdGlobe globe;
} QdViewport;

static inline gboolean
qd_viewport_is_globe (const QdViewport *viewport)
{
  return viewport->globe.zoom > 0;
}

/* A globe in @area, with room for title and colour bar. */
QdViewport qd_viewport_lay_out_globe (const QdGlobe *globe, const QdRect *area);

/* The square round the globe. */
QdRect qd_viewport_get_disc (const QdViewport *viewport);

/* Fails off the globe or outside the frame. */
gboolean qd_viewport_find_place (const QdViewport *viewport, double x, double y, QdLonLat *place);

/* Pixels, and a z that is negative behind the globe. A map takes the nearest turn of longitude. */
QdVector3 qd_viewport_project (const QdViewport *viewport, QdLonLat place);

/* Adds the visible parts of a line of QdLonLat to the path. */
void qd_viewport_trace_line (const QdViewport *viewport, cairo_t *cr, const GArray *line);

/* The same for a closed ring, to be filled by the even-odd rule. */
void qd_viewport_trace_ring (const QdViewport *viewport, cairo_t *cr, const GArray *ring);

/* Adds the limb of the globe to the path, @grown pixels further out. */
void qd_viewport_trace_disc (const QdViewport *viewport, cairo_t *cr, double grown);
