/* Going through all the planes of a stack, in the memory of a few. */

#pragma once

#include "qd-image.h"

struct _QdImageTotals
{
  const QdRepeat *repeat; /* how to time each plane */
  QdTiming timing;        /* starts as that of the result's own plane, and gains the others' */
  QdClipping clipping;
  gboolean has_gaps;
  QdDataType type;      /* of what was written */
  QdPsnr before, after; /* with added noise */
};

/* Filters every plane as the @known one was, writes them to @path unless that is NULL, and fills in
 * its totals if it has any. */
gboolean qd_image_export (const QdImageResult *known,
                          const QdImageParams *params,
                          const char *path,
                          QdJob *job,
                          GError **error);
