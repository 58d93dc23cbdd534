/* Shows the image before and after: under a divider, side by side or as their difference. Its child
 * is its canvas. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_IMAGE_VIEWER (qd_image_viewer_get_type ())
G_DECLARE_FINAL_TYPE (QdImageViewer, qd_image_viewer, QD, IMAGE_VIEWER, QdModelView)

/* Viewers come in pairs, which share one camera. The @second is shown only side by side. */
void qd_image_viewer_pair (QdImageViewer *first, QdImageViewer *second);
