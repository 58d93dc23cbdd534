/* Where the bytes of a capture come from: a file, or a pipe that was copied to one. The link layer
 * sees them through a window that it moves along. */

#pragma once

#include "qd-input.h"
#include "qd-step-work.h"

/* "-" is the standard input, which can be opened again and again. */
QdInput *qd_byte_source_open (const char *path, GError **error);

/* Zero it, then set the first two members. */
typedef struct
{
  QdInput *input;
  guint64 file_size;
  QdJobBuffer buffer;
  guint8 *bytes;
  guint64 start, end; /* of the bytes, as offsets in the file */
} QdByteWindow;

/* Reads @range, or as much of it as the file has, on the job's threads. Fails if the file has
 * changed. */
gboolean qd_byte_window_move (QdByteWindow *window, QdRange range, QdJob *job, GError **error);
