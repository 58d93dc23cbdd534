/* The parts of the image pane. Each follows the model by itself. */

#pragma once

#include "qd-pane.h"

#include "qd-image-statistics.h"
#include "qd-image.h"

/* The image before and after, in the view that the settings choose. */
GtkWidget *qd_image_viewer_new (QdModel *model);

/* Fills @group with a row for each filter of the chain, and one to add another. */
void qd_filter_rows_attach (GtkListBox *group, QdModel *model);

/* The one stretch of both images. The model must have a scene, whose presentation is its
 * statistics. */
static inline QdStretch
qd_image_model_get_stretch (QdModel *model)
{
  const QdImageParams *params = qd_model_get_params (model);
  const QdImageStatistics *statistics = qd_model_get_scene (model)->presentation;

  return qd_stretch_override (statistics->stretch, params->depth.black, params->depth.white);
}
