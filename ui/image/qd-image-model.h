/* The model of the Image pane. A scene's presentation is the QdImageStatistics of its result. */

#pragma once

#include "qd-image-statistics.h"
#include "qd-image.h"
#include "qd-model.h"

typedef enum
{
  QD_IMAGE_VIEW_DIVIDER,
  QD_IMAGE_VIEW_SIDE_BY_SIDE,
  QD_IMAGE_VIEW_DIFFERENCE,
} QdImageView;

typedef struct
{
  QdImageParams image;
  int band;       /* to show alone, from 1; or QD_PARAM_UNSET */
  int view;       /* a QdImageView */
  double divider; /* in percent of the picture's width */
} QdImageSettings;

#define QD_TYPE_IMAGE_MODEL (qd_image_model_get_type ())
G_DECLARE_FINAL_TYPE (QdImageModel, qd_image_model, QD, IMAGE_MODEL, QdModel)

/* The property "op" as filters. */
QdFilterChain qd_image_model_get_chain (QdModel *model);
void qd_image_model_set_chain (QdModel *model, const QdFilterChain *chain);

/* These two need a scene. The stretch is the same before and after filtering. */
QdStretch qd_image_model_get_stretch (QdModel *model);
char *qd_image_model_describe_pixel (QdModel *model, int column, int row);
