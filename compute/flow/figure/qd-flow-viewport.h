/* Where a grid and a picture of it lie in a viewport. */

#pragma once

#include "qd-flow-region.h"

/* In the plane of a cylindrical projection. */
QdMap qd_flow_get_map (const QdFlowGrid *grid, QdProjectionKind kind);

/* Where a picture of @view belongs: the frame itself, unless the viewport has moved since. */
QdRect qd_flow_place_picture (const QdViewport *viewport, const QdFlowView *view);
