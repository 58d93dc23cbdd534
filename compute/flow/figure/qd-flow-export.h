/* Writes a picture as a figure, as its texture alone or as a GeoTIFF. */

#pragma once

#include "qd-figure.h"
#include "qd-flow-figure.h"

#define QD_FLOW_PICTURE_FORMATS QD_FIGURE_FORMATS " .tif .tiff"

/* Gives @view the size that fills the frame of @params, if they have one. */
gboolean qd_flow_fit_frame (const QdFlowSlice *slice,
                            const QdFlowFigureParams *params,
                            QdFlowViewParams *view,
                            QdJob *job,
                            GError **error);

/* Without a @job it keeps to this thread. */
gboolean qd_flow_save_picture (const QdFlowPicture *picture,
                               const QdFlowFigureParams *params,
                               const char *path,
                               QdJob *job,
                               GError **error);

/* The same in memory, at @phase of the animation. @picture is not shaded. */
cairo_surface_t *qd_flow_draw_frame (const QdFlowPicture *picture,
                                     const QdFlowFigureParams *params,
                                     double phase,
                                     GError **error);
