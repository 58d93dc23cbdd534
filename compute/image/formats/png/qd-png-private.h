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
QdRowDecoder *
qd_png_start (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error);

/* Inflates the IDAT chunks of a file, several times as fast as libpng. */
typedef struct _QdPngInflater QdPngInflater;

/* Free it with g_free (). */
QdPngInflater *qd_png_inflater_new (const guint8 *data, gsize size);

/* The next @size bytes, of which the stream's last have @is_last. FALSE if anything is out of the
 * ordinary, harmless or not. */
gboolean qd_png_inflate (QdPngInflater *inflater, guint8 *target, gsize size, gboolean is_last);

#define QD_PNG_N_FILTERS 5

/* Makes @rows of @pixels, which has those above them. In @filtered each row follows its filter's
 * number, and there are two spare bytes after the last. It is changed. */
void qd_png_unfilter (guint8 *filtered, QdPixels *pixels, QdRange rows);

/* To the @writer's output or, as a frame of an animation, to @bytes. */
gboolean qd_png_write_plane (const QdImageWriter *writer,
                             const QdPixels *pixels,
                             GByteArray *bytes,
                             GError **error);
