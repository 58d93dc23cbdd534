/* The image workload. Its source is a QdImageFile, and a run filters one plane into a
 * QdImageResult. */

#pragma once

#include "qd-image-export.h"
#include "qd-workload.h"

typedef enum
{
  QD_IMAGE_VIEW_DIVIDER,
  QD_IMAGE_VIEW_SIDE_BY_SIDE,
  QD_IMAGE_VIEW_DIFFERENCE,
} QdImageView;

typedef struct
{
  GStrv ops;
  int sample; /* a QdDataType, or QD_PARAM_UNSET for the file's */
  gboolean no_overlap;
} QdFilterOptions;

typedef struct
{
  QdImageReadOptions read;
  int plane; /* to filter, from 1; below that, the stack's default */
  QdNoise noise;
  QdFilterOptions filter;
  QdDepthOptions depth;
  int view, band;
  double divider;
} QdImageParams;

extern const QdWorkload qd_image_workload;
