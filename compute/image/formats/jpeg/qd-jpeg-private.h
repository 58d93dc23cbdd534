/* What reading and writing JPEG share. */

#pragma once

#include "qd-image-format.h"
#include "qd-jpeg-errors.h"

#define MAX_MARKER_BYTES 65533
#define EXIF_HEADER "Exif\0"
#define XMP_HEADER "http://ns.adobe.com/xap/1.0/"

/* Photoshop's resources, and the start of the nameless one that holds IPTC after its size. */
#define RESOURCES_HEADER "Photoshop 3.0"
#define IPTC_HEADER "8BIM\4\4\0"

/* GDAL appends a mask to the picture: a deflated bit for each pixel, the lowest bit first, and then
 * the size of the JPEG itself in four little-endian bytes. */
#define MASK_TRAILER_BYTES 4

enum
{
  MARKER_EXIF = JPEG_APP0 + 1, /* and XMP */
  MARKER_PROFILE,              /* and the index of pictures */
  MARKER_SIGNATURE = JPEG_APP0 + 11,
  MARKER_RESOURCES = JPEG_APP0 + 13,
  MARKER_ADOBE,
  MARKER_LAST,
};

/* A mask's rows follow each other without padding, but there is room for it at the end. */
static inline gsize
qd_jpeg_count_mask_bytes (const QdPixels *pixels)
{
  return qd_div_up (pixels->width, 8) * pixels->height;
}

gboolean qd_jpeg_write_plane (QdImageWriter *writer, QdPixels *pixels, GError **error);
