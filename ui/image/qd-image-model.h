/* The model of the Image pane. */

#pragma once

#include "qd-image-stages.h"

#define QD_TYPE_IMAGE_MODEL (qd_image_model_get_type ())
G_DECLARE_FINAL_TYPE (QdImageModel, qd_image_model, QD, IMAGE_MODEL, QdModel)

/* The property "op" as filters. */
QdFilterChain qd_image_model_get_chain (QdModel *model);
void qd_image_model_set_chain (QdModel *model, const QdFilterChain *chain);

/* The rest need a scene. The statistics are the scene's, so that drafts keep its colours. */
const QdImageStatistics *qd_image_model_get_statistics (QdModel *model);

/* The same before and after filtering. */
QdStretch qd_image_model_get_stretch (QdModel *model);

/* NULL while a draft is shown. */
char *qd_image_model_describe_pixel (QdModel *model, int column, int row);
