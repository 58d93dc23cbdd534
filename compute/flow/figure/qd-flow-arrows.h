/* Small arrows along the streamlines, since the streaks of a still do not say which way. */

#pragma once

#include "qd-flow-picture.h"

void qd_flow_draw_arrows (cairo_t *cr, const QdViewport *viewport, const QdFlowPicture *picture);
