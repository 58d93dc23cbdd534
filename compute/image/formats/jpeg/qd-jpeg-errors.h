/* Turns libjpeg's errors, and those of its warnings that mean wrong pixels, into a GError. JPEG has
 * no checksum, so damage shows only as a scan that ends too soon or too late. */

#pragma once

#include "qd-base.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

typedef struct
{
  struct jpeg_error_mgr manager;
  jmp_buf escape; /* where a failure jumps to, once it has set the error */
  GError **error;
  const guint8 *start; /* of the data that is decoded, which is in memory */
  gsize padding;       /* seen before restart markers, and not yet warned of */
} QdJpegErrors;

/* Returns the codec's `err`. */
struct jpeg_error_mgr *qd_jpeg_errors_init (QdJpegErrors *errors, GError **error);

/* Decodes a JPEG only to check it. @tables is NULL unless it has them apart, as in a TIFF. */
gboolean
qd_jpeg_is_intact (const guint8 *tables, gsize tables_size, const guint8 *data, gsize size);
