/* What the TIFF reader and writer share. */

#pragma once

#include "qd-image-formats.h"

#include <tiffio.h>

/* libtiff's client data: a file in memory to read, or an output to write. */
typedef struct
{
  const guint8 *data;
  QdOutput *output;
  gsize size, position;
  char message[256]; /* libtiff's first complaint */
} QdTiffStream;

TIFF *qd_tiff_open (QdTiffStream *stream, const char *mode);

/* Whether it has a field of GeoTIFF's or GDAL's. */
gboolean qd_tiff_is_geo (TIFF *tiff);

/* GDAL's no-data value, as a 32-bit float would hold it. FALSE where the file names none. */
gboolean qd_tiff_get_no_data (TIFF *tiff, double *value);

void qd_tiff_read_metadata (TIFF *tiff, QdImageMetadata *metadata);
void qd_tiff_write_metadata (TIFF *tiff, const QdImageMetadata *metadata);

QdPixels *qd_tiff_read (const guint8 *data, gsize size, QdJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFClose)
