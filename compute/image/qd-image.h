/* The image workload. Its source is a QdImageReader, and a run filters one plane into a
 * QdImageResult. */

#pragma once

#include "qd-image-export.h"
#include "qd-workload.h"

typedef struct
{
  GStrv ops;
  int sample; /* a QdDataType, or QD_PARAM_UNSET for the file's */
  gboolean no_overlap;
} QdFilterOptions;

gboolean
qd_filter_options_get_chain (const QdFilterOptions *options, QdFilterChain *chain, GError **error);

typedef struct
{
  QdImageReadOptions read;
  int plane; /* to filter, from 1; below that, the stack's default. It is no option */
  QdNoise noise;
  QdFilterOptions filter;
  QdDepthOptions depth;
} QdImageParams;

extern const QdWorkload qd_image_workload;
