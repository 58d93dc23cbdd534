/* The parts of the TIFF format that qd-tiff.c puts together. */

#pragma once

#include "qd-image-format.h"

#include <tiffio.h>

/* libtiff's decoders complain and carry on, with pixels that they make up. */
typedef enum
{
  QD_TIFF_INTACT,
  QD_TIFF_JPEG_WARNED, /* perhaps of something harmless */
  QD_TIFF_OTHER_SIZE,  /* as a tile at the bottom of the image may have */
  QD_TIFF_DAMAGED,
} QdTiffSeverity;

/* A TIFF that libtiff has open for reading or writing, with what it has complained of. */
typedef struct
{
  QdFileView view; /* for writing, it has a descriptor and no data */
  TIFF *tiff;
  guint64 position;
  QdOutput *output;        /* NULL for reading */
  QdTiffSeverity severity; /* of the worst complaint since this was last cleared */
  char message[256];       /* that complaint */
  guint8 *packed;          /* the block that was last read */
  gsize packed_room;
} QdTiffFile;

/* @file starts with only its view set, and must not move while its tiff is open. */
gboolean qd_tiff_file_open (QdTiffFile *file, const char *mode);

/* The same for reading, at the @directory with that offset. libtiff's handles are for one thread
 * each, so every reader opens its own. */
gboolean qd_tiff_file_open_at (QdTiffFile *file, guint64 directory, GError **error);

void qd_tiff_file_close (QdTiffFile *file);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdTiffFile, qd_tiff_file_close)

gboolean qd_tiff_file_write (QdTiffFile *file, guint64 offset, gconstpointer data, gsize size);

/* A strip or tile of the current directory, still compressed. It lasts until the next call. */
const guint8 *qd_tiff_file_read_packed (QdTiffFile *file, guint32 number, GError **error);

/* These set @error, to libtiff's complaint or about a block, and return FALSE. */
gboolean qd_tiff_fail_to_read (const QdTiffFile *file, GError **error);
gboolean qd_tiff_fail_in_block (guint32 number, GError **error);

/* ImageJ gives a grey image of any depth a table of 256 colours, but libtiff writes a colour for
 * each value. So that table is written under this unused number, which sorts alike, and renamed. */
#define QD_TAG_COLOR_MAP_STAND_IN TIFFTAG_BADFAXLINES

/* The image of the directory at @offset, with its metadata. For a stack that has one directory, the
 * image is the one that lies @skipped images after it. */
QdPixels *qd_tiff_read_image (const QdFileView *view,
                              guint64 offset,
                              guint skipped,
                              QdJob *job,
                              GError **error);

/* A strip or a tile to be decoded. */
typedef struct
{
  guint32 number;
  gsize rows, row_bytes; /* that lie in the image */
  gsize full_rows;       /* of a block that does not reach past its bottom */
  guint8 *data;
  int threads; /* that it may use */
} QdTiffBlock;

/* Turns samples of 16, 32 or 64 @bits from one byte order to the other. */
void qd_tiff_swap_samples (gpointer samples, gsize size, guint bits);

gboolean qd_tiff_inflate (QdTiffFile *file, const QdTiffBlock *block, GError **error);

/* Takes from a directory's @tags all that a copy can keep, and warns of the rest. */
void
qd_tiff_read_metadata (const QdFileView *source, const GArray *tags, QdPixels *pixels, QdJob *job);
gboolean qd_tiff_write_metadata (QdTiffFile *file, const QdPixels *pixels);

gboolean qd_tiff_write_plane (QdImageWriter *writer, QdPixels *pixels, GError **error);
