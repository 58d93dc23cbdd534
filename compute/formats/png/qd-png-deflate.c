#include "qd-png-deflate.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

/* The lowest levels at which files are as small as zlib's. */
#define ISAL_LEVEL 2
#define LIBDEFLATE_LEVEL 5

/* What inflate () says in data_type. */
#define UNUSED_BITS 7
#define IN_FINAL_BLOCK 64

#define BLOCK_HEADER_BITS 3

struct _QdPngDeflater
{
  struct libdeflate_compressor *compressor; /* or NULL for ISA-L */
  struct isal_zstream stream;
  guint8 tables[ISAL_DEF_LVL2_DEFAULT];
};

QdPngDeflater *
qd_png_deflater_new (gboolean searches)
{
  g_autofree QdPngDeflater *self = g_try_new0 (QdPngDeflater, 1);

  if (self == NULL
      || (searches && (self->compressor = libdeflate_alloc_compressor (LIBDEFLATE_LEVEL)) == NULL))
    return NULL;
  return g_steal_pointer (&self);
}

void
qd_png_deflater_free (QdPngDeflater *self)
{
  libdeflate_free_compressor (self->compressor);
  g_free (self);
}

/* libdeflate always ends its stream. This undoes that as zlib's gzjoin does: it inflates into
 * @scratch to find the final block, unmarks it, and fills the last byte with an empty block. */
static gboolean
reopen_stream (GString *out, gsize start, guint8 *scratch, gsize size)
{
  guint8 *bytes = (guint8 *) out->str + start;
  z_stream stream = { bytes, out->len - start, .next_out = scratch, .avail_out = size };
  int status = inflateInit2 (&stream, -MAX_WBITS);
  gsize block_bit = 0;

  while (status == Z_OK && (status = inflate (&stream, Z_BLOCK)) == Z_OK
         && !(stream.data_type & IN_FINAL_BLOCK))
    block_bit = 8 * stream.total_in - (stream.data_type & UNUSED_BITS);

  bytes[block_bit / 8] &= ~(1 << block_bit % 8);
  if ((stream.data_type & UNUSED_BITS) < BLOCK_HEADER_BITS)
    g_string_append_c (out, 0);
  g_string_append_len (out, "\0\0\xFF\xFF", 4);
  inflateEnd (&stream);
  return status == Z_OK;
}

gboolean
qd_png_deflate (QdPngDeflater *self, guint8 *band, gsize size, gboolean is_last, GString *out)
{
  /* More than either library takes for bytes that do not compress. */
  const gsize start = out->len, room = libdeflate_deflate_compress_bound (NULL, size) + 64;
  guint8 *bytes = (guint8 *) g_string_set_size (out, start + room)->str + start;
  struct isal_zstream *stream = &self->stream;

  if (self->compressor != NULL)
    {
      g_string_truncate (
          out, start + libdeflate_deflate_compress (self->compressor, band, size, bytes, room));
      return is_last || reopen_stream (out, start, band, size);
    }

  isal_deflate_stateless_init (stream);
  stream->level = ISAL_LEVEL;
  stream->level_buf = self->tables;
  stream->level_buf_size = sizeof self->tables;
  stream->flush = FULL_FLUSH;
  stream->end_of_stream = is_last;
  stream->next_in = band;
  stream->avail_in = size;
  stream->next_out = bytes;
  stream->avail_out = room;
  if (isal_deflate_stateless (stream) != COMP_OK)
    return FALSE;
  g_string_truncate (out, start + stream->total_out);
  return TRUE;
}
