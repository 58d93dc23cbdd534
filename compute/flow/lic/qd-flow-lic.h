/* Line integral convolution of a field over a view, on a job's lanes. */

#pragma once

#include "qd-flow-picture.h"

extern const QdProgram qd_flow_program;

/* Returns the texels of qd-flow-rules.h or, for a shaded view, the water's colours; the top row
 * first. Free them with qd_memory_free (). */
guint32 *
qd_flow_convolve (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error);

/* Gives a new picture those texels, and its FTLE if it shows that. */
gboolean qd_flow_fill_picture (QdFlowPicture *picture, QdJob *job, GError **error);

/* A picture with those texels. One that can be animated has its backdrop. */
QdFlowPicture *
qd_flow_render (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error);

/* The texels of @picture with the colours of @view, which differs from its own in the scale alone.
 * Nothing is convolved again, so the ripple keeps its pace. */
QdFlowPicture *
qd_flow_recolour (const QdFlowPicture *picture, const QdFlowView *view, QdJob *job, GError **error);
