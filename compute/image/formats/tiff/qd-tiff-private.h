/* The parts of the TIFF format that qd-tiff.c puts together. */

#pragma once

#include "qd-image-format.h"
#include "qd-tiff-file.h"

/* ImageJ gives a grey image of any depth a table of 256 colours, but libtiff writes a colour for
 * each value. So that table is written under this unused number, which sorts alike, and renamed. */
#define QD_TAG_COLOR_MAP_STAND_IN TIFFTAG_BADFAXLINES

/* The image of the directory at @offset, with its metadata. For a stack that has one directory, the
 * image is the one that lies @skipped images after it. */
QdPixels *
qd_tiff_read_image (QdTiffFile *file, guint64 offset, guint skipped, QdJob *job, GError **error);

/* A strip or a tile to be decoded. */
typedef struct
{
  guint32 number;
  gsize rows, row_bytes; /* that lie in the image */
  gsize full_rows;       /* of a block that does not reach past its bottom */
  guint8 *data;
} QdTiffBlock;

gboolean qd_tiff_inflate (QdTiffFile *file, const QdTiffBlock *block, GError **error);

/* Takes from a directory's @tags all that a copy can keep, and warns of the rest. */
void
qd_tiff_read_metadata (const QdFileView *source, const GArray *tags, QdPixels *pixels, QdJob *job);
gboolean qd_tiff_write_metadata (QdTiffFile *file, const QdPixels *pixels);

gboolean qd_tiff_write_plane (QdImageWriter *writer, const QdPixels *pixels, GError **error);
