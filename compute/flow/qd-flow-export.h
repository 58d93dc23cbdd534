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

/* The steps that @params ask for. */
gboolean qd_flow_choose_times (const QdFlowSeries *series,
                               const QdFlowParams *params,
                               QdRange *times,
                               GError **error);

/* "frame-00012.png" in the folder @path or, if that names a picture, its name with the number. */
char *qd_flow_name_frame (const char *path, gsize number);

typedef struct
{
  gsize n_frames, n_skipped;
  QdFlowResult *first; /* for the caller to unref */
} QdFlowFilm;

/* Draws the steps one after another. A damaged one is skipped with a warning. With no @path nothing
 * is written. @film may be NULL. */
gboolean qd_flow_save_film (QdFlowSeries *series,
                            const QdFlowParams *params,
                            const char *path,
                            QdFlowFilm *film,
                            QdJob *job,
                            GError **error);
