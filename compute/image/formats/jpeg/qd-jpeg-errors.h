/* Which of libjpeg's warnings mean wrong pixels. JPEG has no checksum, and the library decodes
 * whatever it is given: damage shows only as a scan that ends too soon or too late. */

#pragma once

#include "qd-base.h"

#include <stdio.h>

#include <jpeglib.h>

typedef struct
{
  const guint8 *start; /* of the data, which is in memory */
  gsize padding;       /* seen before restart markers, and not yet warned of */
} QdJpegWatch;

/* Call it for each of the library's messages, of any level. */
gboolean qd_jpeg_watch_sees_damage (QdJpegWatch *watch, j_decompress_ptr codec);

/* Decodes a JPEG only to judge it. @tables is NULL unless it has them apart, as in a TIFF. */
gboolean
qd_jpeg_is_intact (const guint8 *tables, gsize tables_size, const guint8 *data, gsize size);
