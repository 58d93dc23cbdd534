/* MP4 and WebM, encoded by the ffmpeg program. A video that is not committed leaves no trace. */

#pragma once

#include "qd-paint.h"

typedef struct _QdFlowVideo QdFlowVideo;

/* Fails at once if there is no ffmpeg, or @path cannot be written. */
QdFlowVideo *qd_flow_video_new (const char *path, double frame_rate, GError **error);

/* Every frame has the size of the first. The encoder ends with the thread that adds that one. */
gboolean qd_flow_video_add (QdFlowVideo *video, cairo_surface_t *frame, GError **error);

gboolean qd_flow_video_commit (QdFlowVideo *video, GCancellable *cancellable, GError **error);
void qd_flow_video_free (QdFlowVideo *video);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowVideo, qd_flow_video_free)
