/* Where a map or a globe lies on the paper or the screen: from places to pixels and back. */

#pragma once

#include "qd-flow-view.h"
#include "qd-view.h"

typedef struct
{
  QdView view; /* of a globe, only the frame counts */
  QdFlowGlobe globe;
} QdFlowViewport;

static inline gboolean
qd_flow_viewport_is_globe (const QdFlowViewport *viewport)
{
  return viewport->globe.zoom > 0;
}

QdMap qd_flow_get_map (const QdFlowGrid *grid);

/* A globe in @area, with room for title and colour bar. */
QdFlowViewport qd_flow_viewport_lay_out_globe (const QdFlowGlobe *globe, const QdRect *area);

/* The square round the globe. */
QdRect qd_flow_viewport_get_disc (const QdFlowViewport *viewport);

/* Where a picture of @view belongs: the frame itself, unless the viewport has moved since. */
QdRect qd_flow_viewport_place_picture (const QdFlowViewport *viewport, const QdFlowView *view);

/* Fails off the globe or outside the frame. */
gboolean qd_flow_viewport_find_place (const QdFlowViewport *viewport,
                                      double x,
                                      double y,
                                      QdFlowLonLat *place);

/* Pixels, and a z that is negative behind the globe. A map takes the nearest turn of longitude. */
QdFlowVector qd_flow_viewport_project (const QdFlowViewport *viewport, QdFlowLonLat place);

/* Adds the visible parts of a line of QdFlowLonLat to the path. */
void qd_flow_viewport_trace_line (const QdFlowViewport *viewport, cairo_t *cr, const GArray *line);

/* Makes the path of what @grid covers, to be filled by the even-odd rule. */
void
qd_flow_viewport_trace_grid (const QdFlowViewport *viewport, cairo_t *cr, const QdFlowGrid *grid);

/* Adds the limb of the globe to the path, @grown pixels further out. */
void qd_flow_viewport_trace_disc (const QdFlowViewport *viewport, cairo_t *cr, double grown);
