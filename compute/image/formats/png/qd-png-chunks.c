#include "qd-png-private.h"

#include <isa-l/crc.h>
#include <png.h>

/* Length, type and CRC. */
#define CHUNK_FRAME_BYTES 12

gboolean
qd_png_next_chunk (const guint8 *data, gsize size, QdPngChunk *chunk)
{
  const gsize at = MAX (chunk->next, QD_PNG_SIGNATURE_BYTES);

  if (chunk->id == QD_PNG_ID ("IEND") || at + CHUNK_FRAME_BYTES > size
      || png_get_uint_32 (data + at) > size - at - CHUNK_FRAME_BYTES)
    return FALSE;
  *chunk =
      (QdPngChunk){ png_get_uint_32 (data + at + 4), png_get_uint_32 (data + at), data + at + 8 };
  chunk->next = at + CHUNK_FRAME_BYTES + chunk->size;
  return TRUE;
}

gboolean
qd_png_chunk_is_intact (const QdPngChunk *chunk)
{
  return crc32_gzip_refl (0, chunk->data - 4, (gsize) chunk->size + 4)
         == png_get_uint_32 (chunk->data + chunk->size);
}

void
qd_png_append_chunk (GByteArray *bytes, guint32 id, gconstpointer data, gsize size)
{
  const guint32 head[2] = { GUINT32_TO_BE (size), GUINT32_TO_BE (id) };
  guint32 check;

  g_byte_array_append (g_byte_array_append (bytes, (const guint8 *) head, sizeof head), data, size);
  check = crc32_gzip_refl (0, bytes->data + bytes->len - size - 4, size + 4);
  g_byte_array_append (bytes, (const guint8 *) &(guint32){ GUINT32_TO_BE (check) }, 4);
}
