/* What the TIFF reader and writer share. */

#pragma once

#include "qd-image-formats.h"

#include <tiffio.h>

/* ImageJ gives a grey image of any depth a table of 256 colours, but libtiff writes a colour for
 * each value. So that table is written under this unused number, which sorts alike, and renamed. */
#define QD_TAG_COLOR_MAP_STAND_IN TIFFTAG_BADFAXLINES

/* libtiff's decoders complain and carry on, with pixels that they make up. */
typedef enum
{
  QD_TIFF_NO_DOUBT,
  QD_TIFF_JPEG_WARNED, /* perhaps of something harmless */
  QD_TIFF_OTHER_SIZE,  /* as a tile at the foot of the image may have */
  QD_TIFF_DAMAGED,
} QdTiffDoubt;

/* libtiff's client data. To be written, the source has a descriptor and no data. */
typedef struct
{
  QdTagSource source;
  guint64 position;
  int first_errno;   /* of a write */
  char message[256]; /* libtiff's first complaint */
  QdTiffDoubt doubt; /* the gravest since it was last cleared */
} QdTiffStream;

TIFF *qd_tiff_open (QdTiffStream *stream, const char *mode);

/* Returns whether all went well. */
gboolean
qd_tiff_stream_write (QdTiffStream *stream, guint64 offset, gconstpointer data, gsize size);

/* The image of the directory at @offset, with the metadata that says what its samples mean. For a
 * stack that has one directory, the image is the one that lies @skipped images after it. */
QdPixels *qd_tiff_read_image (TIFF *tiff,
                              QdTiffStream *stream,
                              guint64 offset,
                              guint skipped,
                              QdJob *job,
                              GError **error);

/* A strip or a tile to be decoded. */
typedef struct
{
  guint32 number;
  gsize rows, row_bytes; /* that lie in the image */
  gsize full_rows;       /* of a block that does not hang over its foot */
  guint8 *data;
} QdTiffBlock;

/* A block as it is stored. Free it with qd_memory_free (). */
guint8 *qd_tiff_read_packed (TIFF *tiff, QdTiffStream *stream, guint32 number, GError **error);

gboolean
qd_tiff_inflate (TIFF *tiff, QdTiffStream *stream, const QdTiffBlock *block, GError **error);

gpointer qd_tiff_fail_to_read (const QdTiffStream *stream, GError **error);

/* Takes from a directory's @tags all that can be carried, and warns of the rest. */
void
qd_tiff_read_metadata (const QdTagSource *source, const GArray *tags, QdPixels *pixels, QdJob *job);
gboolean qd_tiff_write_metadata (TIFF *tiff, QdTiffStream *stream, const QdPixels *pixels);

gboolean qd_tiff_open_stack (QdStack *stack, QdJob *job, GError **error);
QdPixels *qd_tiff_read_plane (QdStack *stack, guint index, QdJob *job, GError **error);
gboolean qd_tiff_write_plane (QdImageWriter *writer, const QdPixels *pixels, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFClose)
