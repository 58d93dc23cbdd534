/* Bounds-checked reading of a file's bytes, which are in memory or behind a descriptor. */

#pragma once

#include "qd-base.h"

typedef struct
{
  const guint8 *data; /* or NULL, to use the descriptor */
  int descriptor;
  guint64 size;
  gboolean is_big_endian, is_bigtiff;
} QdFileView;

/* Returns how many bytes there were. */
gsize qd_file_view_read (const QdFileView *view, guint64 offset, gpointer target, gsize size);

/* An unsigned integer of up to 8 bytes; 0 beyond the end. */
guint64 qd_file_view_get_uint (const QdFileView *view, guint64 offset, gsize size);

/* Turns each of the numbers of @width bytes from one byte order to the other. */
void qd_swap_bytes (gpointer data, gsize size, gsize width);
