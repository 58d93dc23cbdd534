/* Pictures, numbered frames and videos. Every file is replaced in one step. */

#pragma once

#include "qd-figure.h"
#include "qd-flow.h"

#define QD_FLOW_PICTURE_FORMATS QD_FIGURE_FORMATS " .tif .tiff"
#define QD_FLOW_VIDEO_FORMATS ".mp4 .webm"

/* A figure, the texture alone or a GeoTIFF, as @params and the extension say. @result is not live.
 */
gboolean qd_flow_save_picture (const QdFlowResult *result,
                               const QdFlowParams *params,
                               const char *path,
                               GError **error);

/* The figure of a live @result at @phase, or its texture alone. */
cairo_surface_t *qd_flow_draw_frame (const QdFlowResult *result,
                                     const QdFlowParams *params,
                                     double phase,
                                     GError **error);

/* Whether @path, which may be NULL, gets many frames: a video, a folder, or anything with --times.
 */
gboolean qd_flow_is_film (const char *path, const QdFlowParams *params);

gboolean qd_flow_is_video (const char *path);

/* The steps that @params ask for. */
gboolean qd_flow_choose_times (const QdFlowSeries *series,
                               const QdFlowParams *params,
                               QdRange *times,
                               GError **error);

/* "frame-00012.png" in the folder @path or, if that names a picture, its name with the number. */
char *qd_flow_name_frame (const char *path, gsize number);

/* Fails unless @path is a folder or names a picture. */
gboolean qd_flow_check_frames_path (const char *path, GError **error);
