/* The parts of the PNG format: chunks, and a still picture, as each frame of an animation is. */

#pragma once

#include "qd-image-format.h"
#include "qd-png-encoder.h"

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

/* With @keeps_values, a palette stays one and a transparent colour becomes the no-data value.
 * Otherwise they become colours and alpha. */
QdPixels *
qd_png_decode (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error);

/* A @sink in memory is taken for a frame of an animation. */
gboolean qd_png_write_plane (const QdPixels *pixels, QdPngSink sink, QdJob *job, GError **error);
