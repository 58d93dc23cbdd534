/* Image files. Each format is read and written through its own library, so that depth survives. */

#pragma once

#include "qd-file.h"
#include "qd-pixels.h"

typedef struct
{
  const char *name;
  const char *extensions;
  QdSampleType deepest;
  gboolean has_alpha;
  gboolean (*sniff) (const guint8 *head, gsize size);
  QdPixels *(*read) (const guint8 *data, gsize size, QdJob *job, GError **error);

  gboolean (*write) (const QdPixels *pixels, QdOutput *output, GError **error);
} QdImageFormat;

extern const QdImageFormat qd_png_format, qd_jpeg_format, qd_tiff_format;

#define QD_IMAGE_EXTENSIONS ".png .tif .tiff .jpg .jpeg .raw"

const QdImageFormat *qd_image_format_sniff (const guint8 *head, gsize size);

QdPixels *qd_pixels_read (const char *path, QdJob *job, GError **error);

/* The format that @path's extension names; PNG if it names none. */
const QdImageFormat *qd_image_format_for_path (const char *path);

/* Refuses a format that would lose depth or alpha, and warns of one that loses the georeferencing.
 */
gboolean qd_pixels_write (const QdPixels *pixels, const char *path, QdJob *job, GError **error);

/* Returns the orientation, 1 to 8, in the TIFF structure of an EXIF block; 1 if it has none. The
 * block's resolution goes into @metadata unless that has one. */
int qd_exif_read (const guint8 *data, gsize size, QdImageMetadata *metadata);
