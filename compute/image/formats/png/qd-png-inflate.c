#include "qd-png-private.h"

#include <isa-l/igzip_lib.h>

/* In the first byte of zlib's header. */
#define MAX_WINDOW_CODE 7

struct _QdPngInflater
{
  struct inflate_state stream;
  const guint8 *data;
  gsize size;
  QdPngChunk chunk; /* that is being inflated, or is before the first */
};

QdPngInflater *
qd_png_inflater_new (const guint8 *data, gsize size)
{
  QdPngInflater *inflater = g_new0 (QdPngInflater, 1);

  isal_inflate_init (&inflater->stream);
  inflater->stream.crc_flag = ISAL_ZLIB;
  inflater->data = data;
  inflater->size = size;
  for (QdPngChunk chunk = { 0 };
       qd_png_next_chunk (data, size, &chunk) && chunk.id != QD_PNG_ID ("IDAT");)
    inflater->chunk = chunk;
  return inflater;
}

static gboolean
take_chunk (QdPngInflater *inflater)
{
  QdPngChunk *chunk = &inflater->chunk;
  const gboolean is_first = chunk->id != QD_PNG_ID ("IDAT");

  if (!qd_png_next_chunk (inflater->data, inflater->size, chunk) || chunk->id != QD_PNG_ID ("IDAT")
      || !qd_png_chunk_is_intact (chunk))
    return FALSE;
  inflater->stream.next_in = (guint8 *) chunk->data;
  inflater->stream.avail_in = chunk->size;
  return !is_first || (chunk->size > 0 && chunk->data[0] >> 4 <= MAX_WINDOW_CODE);
}

/* Until the @size bytes are there or the stream ends, which is where its checksum is checked. */
static gboolean
fill (QdPngInflater *inflater, guint8 *target, gsize size)
{
  struct inflate_state *stream = &inflater->stream;

  stream->next_out = target;
  stream->avail_out = size;
  while (isal_inflate (stream) == ISAL_DECOMP_OK)
    {
      if (stream->avail_out == 0 || stream->block_state == ISAL_BLOCK_FINISH)
        return TRUE;
      if (stream->avail_in > 0 || !take_chunk (inflater))
        break;
    }
  return FALSE;
}

gboolean
qd_png_inflate (QdPngInflater *inflater, guint8 *target, gsize size, gboolean is_last)
{
  guint8 surplus;

  return fill (inflater, target, size) && inflater->stream.avail_out == 0
         && (!is_last || (fill (inflater, &surplus, 1) && inflater->stream.avail_out == 1));
}
