/* Reads and writes the mask that GDAL appends to a JPEG: a deflated bit for each pixel, the lowest
 * bit first, and then the size of the JPEG itself in four little-endian bytes. */

#pragma once

#include "qd-image-format.h"

/* Gives @pixels the mask of their file's @data, if that has one. */
gboolean
qd_jpeg_mask_read (const guint8 *data, gsize size, QdPixels *pixels, QdJob *job, GError **error);

/* After the @jpeg_size bytes of the picture. */
gboolean
qd_jpeg_mask_write (const QdPixels *mask, gsize jpeg_size, QdImageWriter *writer, GError **error);

/* Few programs but GDAL see such a mask, so it is written only where a JPEG had one. */
static inline gboolean
qd_jpeg_keeps_mask (const QdPixels *pixels)
{
  return pixels->mask != NULL && pixels->metadata->jpeg_markers != NULL;
}
