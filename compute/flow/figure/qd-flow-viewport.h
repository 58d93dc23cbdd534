/* Where a map or a globe lies on the paper or the screen. */

#pragma once

#include "qd-flow-view.h"
#include "qd-view.h"

typedef struct
{
  QdView view; /* of a globe, only the frame counts */
  QdFlowGlobe globe;
} QdFlowStage;

static inline gboolean
qd_flow_stage_is_globe (const QdFlowStage *stage)
{
  return stage->globe.zoom > 0;
}

QdMap qd_flow_get_map (const QdFlowGrid *grid);

/* A globe in @area, with room for title and colour bar. */
QdFlowStage qd_flow_stage_lay_out_globe (const QdFlowGlobe *globe, const QdRect *area);

/* The square round the globe. */
QdRect qd_flow_stage_get_disc (const QdFlowStage *stage);

/* Where a picture of @view belongs: the frame itself, unless the stage has moved since. */
QdRect qd_flow_stage_place_picture (const QdFlowStage *stage, const QdFlowView *view);

/* Fails off the globe or outside the frame. */
gboolean
qd_flow_stage_find_place (const QdFlowStage *stage, double x, double y, QdFlowLonLat *place);

/* Takes the nearest turn of longitude. Fails behind the globe. */
gboolean
qd_flow_stage_find_pixel (const QdFlowStage *stage, QdFlowLonLat place, double *x, double *y);

/* Adds the visible parts of a line of QdFlowLonLat to the path. */
void qd_flow_stage_trace_line (const QdFlowStage *stage, cairo_t *cr, const GArray *line);

/* Makes the path of what @grid covers, to be filled by the even-odd rule. */
void qd_flow_stage_trace_grid (const QdFlowStage *stage, cairo_t *cr, const QdFlowGrid *grid);

/* Adds the limb of the globe to the path, @grown pixels further out. */
void qd_flow_stage_trace_disc (const QdFlowStage *stage, cairo_t *cr, double grown);
