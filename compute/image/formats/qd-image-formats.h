/* The table of image formats, and choosing one of them. */

#pragma once

#include "qd-image-format.h"

extern const QdImageFormat qd_png_format, qd_jpeg_format, qd_tiff_format, qd_raw_format;

#define QD_IMAGE_EXTENSIONS ".png .tif .tiff .jpg .jpeg .raw"

const QdImageFormat *qd_image_format_sniff (const guint8 *head, gsize size);

/* The format that @path's extension names; PNG if it names none. */
const QdImageFormat *qd_image_format_for_path (const char *path);

gboolean qd_image_format_holds (const QdImageFormat *format, QdDataType type);

/* Whether a PNG would lose something of @stack, which has planes like @plane. */
gboolean qd_stack_needs_tiff (const QdStack *stack, const QdPixels *plane);
