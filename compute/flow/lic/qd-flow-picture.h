/* The picture of a slice: its view, which is chosen here, and its texels. */

#pragma once

#include "qd-flow-backdrop.h"
#include "qd-flow-ftle.h"
#include "qd-flow-region.h"

/* The view for a still. To animate the picture, clear its is_shaded. */
gboolean qd_flow_choose_view (QdFlowView *view,
                              const QdFlowSlice *slice,
                              const QdFlowViewParams *params,
                              QdJob *job,
                              GError **error);

/* Gives a scale that follows the view fixed ends, which suit all the times of @slice's series. */
gboolean
qd_flow_hold_scale (const QdFlowSlice *slice, QdFlowViewParams *params, QdJob *job, GError **error);

/* Immutable once convolved, and an atomic reference-counted box. */
typedef struct
{
  QdFlowSlice *slice;
  QdFlowView view;
  guint8 *gaps;           /* as qd_flow_find_marks () gives them; NULL for none */
  guint32 *texels;        /* as qd_flow_convolve () gives them */
  QdBackdrop *backdrop;   /* may be NULL */
  QdFlowFtle *ftle;       /* NULL unless the colours show it */
  double lowest, highest; /* like the slice's, but FTLE has those of the pixels */
  GPtrArray *sections;    /* of QdFlowSection, for a figure to plot; may be NULL */
  GThread *helper;        /* makes the backdrop ahead; may be NULL */
} QdFlowPicture;

/* A picture that has no texels yet. */
QdFlowPicture *
qd_flow_picture_new (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error);

/* Has the backdrop made and kept during the convolution, if there are @threads to spare. */
void qd_flow_picture_prepare_backdrop (QdFlowPicture *picture, int threads);

/* Once it has texels, and before it is shared. */
gboolean qd_flow_picture_add_backdrop (QdFlowPicture *picture, int threads, GError **error);

void qd_flow_picture_unref (QdFlowPicture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowPicture, qd_flow_picture_unref)
