/* What a still PNG and the frames of an animated one share. */

#pragma once

#include "qd-image-formats.h"

#define QD_PNG_SIGNATURE_BYTES 8
#define QD_PNG_ID(name)                                                                            \
  ((guint32) (name)[0] << 24 | (guint32) (name)[1] << 16 | (guint32) (name)[2] << 8 | (name)[3])

typedef struct
{
  guint32 id, size;
  const guint8 *data;
  gsize next; /* the offset of the one after it */
} QdPngChunk;

/* Steps to the next chunk; from one that is zeroed, to the first. FALSE after the last whole one.
 */
gboolean qd_png_next_chunk (const guint8 *data, gsize size, QdPngChunk *chunk);
gboolean qd_png_chunk_is_intact (const QdPngChunk *chunk);
void qd_png_append_chunk (GByteArray *bytes, guint32 id, gconstpointer data, gsize size);

QdPixels *
qd_png_decode (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error);

/* To the writer's output or, for a frame, to the end of @bytes. */
gboolean
qd_png_encode (QdImageWriter *writer, const QdPixels *pixels, GByteArray *bytes, GError **error);

/* Leaves a still PNG as a stack of one. */
gboolean qd_apng_open (QdStack *stack, QdJob *job, GError **error);
QdPixels *qd_apng_read (QdStack *stack, guint index, QdJob *job, GError **error);
gboolean qd_apng_write (QdImageWriter *writer, const QdPixels *pixels, GError **error);
