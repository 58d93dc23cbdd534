/* The image workload. Its source is a QdStack, and a run filters one of its planes. */

#pragma once

#include "qd-filter-apply.h"
#include "qd-image-noise.h"
#include "qd-stack.h"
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
  double noise_percent;
  int seed;
  gboolean no_overlap;
  gboolean reduce_depth;
  int view;
  double divider, black, white;
  int sample; /* a QdDataType, or QD_PARAM_UNSET for the file's */
  QdReadOptions reading;
  int plane, band; /* to show, from 1; below that, the usual ones */
} QdImageParams;

typedef struct _QdImageTotals QdImageTotals;

typedef struct
{
  QdStack *stack;
  guint plane;
  QdPixels *clean; /* the file's plane; the same as before unless noise was added */
  QdPixels *before, *after;
  QdFilterChain chain;
  QdImageTotals *totals; /* NULL, except in a caller's own copy that is to be exported */
} QdImageResult;

QdImageResult *qd_image_result_copy (const QdImageResult *result);
void qd_image_result_unref (QdImageResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageResult, qd_image_result_unref)

extern const QdWorkload qd_image_workload;
