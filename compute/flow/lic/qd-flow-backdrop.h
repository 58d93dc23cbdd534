/* What a picture shows besides its currents: the land, its shore and the outside of the grid. */

#pragma once

#include "qd-coast.h"
#include "qd-flow-slice.h"
#include "qd-flow-view.h"

/* Whether the edge of the model's water is the better coast. Only then are the texels read. */
gboolean qd_flow_has_better_shore (const QdFlowSlice *slice, const QdFlowView *view);

/* For the @texels and the @gaps of a picture. */
QdBackdrop *qd_flow_get_backdrop (const QdFlowSlice *slice,
                                  const QdFlowView *view,
                                  const guint32 *texels,
                                  const guint8 *gaps,
                                  int threads,
                                  GError **error);

/* Makes the path of what @grid covers, to be filled by the even-odd rule. */
void qd_flow_trace_grid (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid);
