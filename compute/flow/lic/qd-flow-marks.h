/* What a picture shows of the grid itself, besides its currents. */

#pragma once

#include "qd-flow-view.h"

/* The bits of a pixel's marks from this one up say how much of it the sides of cells cover. */
#define QD_FLOW_SIDE_SHIFT 2

/* A byte for each pixel: QD_FLOW_GAP, QD_FLOW_NO_SCALAR and, if @view shows them, the sides. */
guint8 *
qd_flow_find_marks (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error);
