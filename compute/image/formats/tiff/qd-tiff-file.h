/* A TIFF that libtiff has open for reading or writing, with what it has complained of. */

#pragma once

#include "qd-file-view.h"

#include <tiffio.h>

/* libtiff's decoders complain and carry on, with pixels that they make up. */
typedef enum
{
  QD_TIFF_SOUND,
  QD_TIFF_JPEG_WARNED, /* perhaps of something harmless */
  QD_TIFF_OTHER_SIZE,  /* as a tile at the bottom of the image may have */
  QD_TIFF_DAMAGED,
} QdTiffSeverity;

typedef struct
{
  QdFileView view; /* for writing, it has a descriptor and no data */
  TIFF *tiff;
  guint64 position;
  int first_errno;         /* of a write */
  QdTiffSeverity severity; /* of the worst complaint since this was last cleared */
  char message[256];       /* that complaint */
} QdTiffFile;

/* @file starts with only its view set, and must not move while its tiff is open. */
gboolean qd_tiff_file_open (QdTiffFile *file, const char *mode);

gboolean qd_tiff_file_write (QdTiffFile *file, guint64 offset, gconstpointer data, gsize size);

/* A strip or tile of the current directory, still compressed. Free it with qd_memory_free (). */
guint8 *qd_tiff_file_read_packed (QdTiffFile *file, guint32 number, GError **error);

/* These set @error, to libtiff's complaint or about a block, and return FALSE. */
gboolean qd_tiff_fail_to_read (const QdTiffFile *file, GError **error);
gboolean qd_tiff_fail_in_block (guint32 number, GError **error);
