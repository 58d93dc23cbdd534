/* Where the bytes of a capture come from: a file, or a pipe that was copied to one. The link layer
 * sees them through a window that it moves along. */

#pragma once

#include "qd-input.h"
#include "qd-step-work.h"

/* "-" is the standard input, which can be opened again and again. */
QdInput *qd_byte_source_open (const char *path, GError **error);

/* A window is read in tiles of this size, from its start. */
#define QD_READ_TILE_BYTES (128 << 10)

/* Zero it, then set the first two members. */
typedef struct
{
  QdInput *input;
  guint64 file_size;
  guint8 *bytes;      /* with QD_PACKET_SLACK after them */
  guint64 start, end; /* of the bytes, as offsets in the file */

  /* Optional. The thread that has read a tile calls it, while the bytes are in its cache. */
  void (*inspect) (gpointer data, QdRange tile, const guint8 *bytes);
  gpointer data;

  QdJobBuffer buffer, next_buffer;
  QdRange next; /* what that holds */
} QdByteWindow;

/* Reads @range, or as much of it as the file has, on the job's threads. Fails if the file has
 * changed. */
gboolean qd_byte_window_move (QdByteWindow *window, QdRange range, QdJob *job, GError **error);

/* Reads the @range of the next move now, and leaves the window as it is. A failure is left for that
 * move to meet again. */
void qd_byte_window_read_ahead (QdByteWindow *window, QdRange range, QdJob *job);

void qd_byte_window_clear (QdByteWindow *window);
