/* Reads and writes the chunks that a PNG file is made of. */

#pragma once

#include "qd-base.h"

#define QD_PNG_SIGNATURE_BYTES 8
#define QD_PNG_ID(name)                                                                            \
  ((guint32) (name)[0] << 24 | (guint32) (name)[1] << 16 | (guint32) (name)[2] << 8 | (name)[3])

typedef struct
{
  guint32 id, size;
  const guint8 *data;
  gsize next; /* the offset of the one after it */
} QdPngChunk;

/* Steps to the next chunk, or from a zeroed one to the first. FALSE after the last whole one. */
gboolean qd_png_next_chunk (const guint8 *data, gsize size, QdPngChunk *chunk);
gboolean qd_png_chunk_is_intact (const QdPngChunk *chunk);
void qd_png_append_chunk (GByteArray *bytes, guint32 id, gconstpointer data, gsize size);
