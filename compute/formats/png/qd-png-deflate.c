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

/* More than either library takes for bytes that do not compress. */
static gsize
count_room (gsize size)
{
  return size + size / 8 + 1024;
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

/* Where ISA-L starts without history, its output now and then depends on the address of its state.
 * So the band's first byte is stored in a block of its own, and is the history of the rest. */
static gboolean
deflate_quickly (QdPngDeflater *self, guint8 *band, gsize size, gboolean is_last, GString *out)
{
  const char first_block[] = { 0, 1, 0, (char) 0xFE, (char) 0xFF, (char) band[0] };
  const gsize start = g_string_append_len (out, first_block, sizeof first_block)->len;
  struct isal_zstream *stream = &self->stream;

  isal_deflate_init (stream);
  stream->level = ISAL_LEVEL;
  stream->level_buf = self->tables;
  stream->level_buf_size = sizeof self->tables;
  stream->flush = SYNC_FLUSH;
  stream->end_of_stream = is_last;
  stream->next_in = band + 1;
  stream->avail_in = size - 1;
  stream->avail_out = count_room (size);
  stream->next_out = (guint8 *) g_string_set_size (out, start + stream->avail_out)->str + start;
  if (isal_deflate_set_dict (stream, band, 1) != COMP_OK || isal_deflate (stream) != COMP_OK)
    return FALSE;
  g_string_truncate (out, start + stream->total_out);
  return stream->avail_out > 0;
}

gboolean
qd_png_deflate (QdPngDeflater *self, guint8 *band, gsize size, gboolean is_last, GString *out)
{
  const gsize start = out->len, room = count_room (size);
  char *bytes;

  if (self->compressor == NULL)
    return deflate_quickly (self, band, size, is_last, out);

  bytes = g_string_set_size (out, start + room)->str + start;
  g_string_truncate (
      out, start + libdeflate_deflate_compress (self->compressor, band, size, bytes, room));
  return is_last || reopen_stream (out, start, band, size);
}
