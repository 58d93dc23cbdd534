/* The image workload. Its source is a QdPixels. */

#pragma once

#include "qd-filter.h"
#include "qd-workload.h"

typedef struct
{
  GStrv ops;
} QdImageParams;

typedef struct
{
  QdPixels *before, *after;
  QdFilterChain chain;
} QdImageResult;

extern const QdWorkload qd_image_workload;

GStrv qd_image_write_example (const char *folder, int scale, GError **error);
void qd_image_check (QdChecker *checker);
gboolean qd_image_bench (QdBench *bench, GError **error);
