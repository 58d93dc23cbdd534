/* The image workload. Its source is a QdPixels. */

#pragma once

#include "qd-filter-run.h"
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
} QdImageParams;

typedef struct
{
  QdPixels *clean; /* the file's image; the same as before unless noise was added */
  QdPixels *before, *after;
  QdFilterChain chain;
} QdImageResult;

extern const QdWorkload qd_image_workload;

GStrv qd_image_write_example (const char *folder, int scale, GError **error);
void qd_image_check (QdChecker *checker);
gboolean qd_image_bench (QdBench *bench, GError **error);
