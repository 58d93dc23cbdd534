/* What a picture shows besides its currents: the land, its shore and the outside of the grid. */

#pragma once

#include "qd-coast.h"
#include "qd-flow-slice.h"
#include "qd-flow-view.h"

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  cairo_surface_t *land, *shore, *outside; /* masks with the picture's pixels */
  gboolean has_coast;                      /* otherwise the first two are clear */
  guint64 stamp;
} QdFlowBackdrop;

/* For the @texels and the @gaps of a picture. The last few are kept, so that a film makes one. */
QdFlowBackdrop *qd_flow_backdrop_get (const QdFlowSlice *slice,
                                      const QdFlowView *view,
                                      const guint32 *texels,
                                      const guint8 *gaps,
                                      int threads,
                                      GError **error);
void qd_flow_backdrop_unref (QdFlowBackdrop *backdrop);

/* Makes the path of what @grid covers, to be filled by the even-odd rule. */
void qd_flow_trace_grid (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowBackdrop, qd_flow_backdrop_unref)
