/* What the Image pane does on a worker thread. A change to a filter reuses the plane with its
 * noise and, if that is small, what the filters before it made. A scene's analysis is the
 * QdImageStatistics of its result. */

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
  int band;         /* to show alone, from 1; or QD_PARAM_UNSET */
  int view;         /* a QdImageView */
  double divider;   /* in percent of the picture's width */
  QdExtent visible; /* the part that is in view, like a picture's extent */
} QdImageSettings;

/* A scene's presentation. In the plane's extent, pixel (0, 0) lies from (0, 0) to (1, -1). */
typedef struct
{
  QdFilterChain chain;
  QdPixels *before; /* the whole plane, with any noise */
  gboolean has_noise;
  QdPixels *after, *base; /* with and without the filters; a draft's are a sample of the pixels */
  QdExtent extent;        /* that those two cover */
} QdImagePicture;

/* Replaces the functions of @klass's workload, and sets its presenter. */
void qd_image_stages_install (QdModelClass *klass);
