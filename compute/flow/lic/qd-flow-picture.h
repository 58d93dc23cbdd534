/* The picture of a slice: its view, which is chosen here, and its texels. */

#pragma once

#include "qd-flow-slice.h"
#include "qd-flow-view.h"

typedef enum
{
  QD_FLOW_ON_MAP,
  QD_FLOW_ON_GLOBE,
} QdFlowProjection;

/* What is unset is chosen to suit the slice. */
typedef struct
{
  int projection; /* QdFlowProjection */
  QdExtent extent;
  QdLonLat centre; /* of a globe */
  double zoom;
  QdSize size;

  int steps, passes;
  int method; /* QdFlowMethod */
  gboolean texture_only;
  double max_speed;
  double range[2]; /* of any other colouring */
} QdFlowViewParams;

/* A map, unless @grid lies round a pole. */
QdFlowProjection qd_flow_grid_suggest_projection (const QdFlowGrid *grid);

QdFlowProjection qd_flow_choose_projection (const QdFlowGrid *grid, const QdFlowViewParams *params);

/* The view for a still. To animate the picture, clear its is_shaded. */
gboolean qd_flow_choose_view (QdFlowView *view,
                              const QdFlowSlice *slice,
                              const QdFlowViewParams *params,
                              QdJob *job,
                              GError **error);

/* Immutable once convolved, and an atomic reference-counted box. */
typedef struct
{
  QdFlowSlice *slice;
  QdFlowView view;
  guint8 *gaps;    /* each pixel's marks QD_FLOW_GAP and QD_FLOW_NO_SCALAR; NULL for none */
  guint32 *texels; /* as qd_flow_convolve () gives them */
} QdFlowPicture;

/* A picture that has no texels yet. */
QdFlowPicture *
qd_flow_picture_new (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error);
void qd_flow_picture_unref (QdFlowPicture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowPicture, qd_flow_picture_unref)
