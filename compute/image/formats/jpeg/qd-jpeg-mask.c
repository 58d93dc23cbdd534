#include "qd-jpeg-mask.h"

#include <zlib.h>

#define SIZE_BYTES 4
#define ZLIB_METHOD 0x78
#define END_OF_IMAGE "\xFF\xD9"

/* Rows follow each other without padding, but there is room for it at the end. */
static gsize
count_bytes (const QdPixels *pixels)
{
  return qd_div_up (pixels->width, 8) * pixels->height;
}

gboolean
qd_jpeg_mask_read (const guint8 *data, gsize size, QdPixels *pixels, QdJob *job, GError **error)
{
  const gsize end = size - MIN (size, SIZE_BYTES), n = qd_pixels_count (pixels);
  const guint64 start =
      qd_file_view_get_uint (&(QdFileView){ data, .size = size }, end, SIZE_BYTES);
  uLongf n_bytes = count_bytes (pixels);
  g_autofree guint8 *bits = NULL;
  int status;

  if (start < 2 || start >= end || memcmp (data + start - 2, END_OF_IMAGE, 2) != 0)
    return TRUE;
  if ((bits = qd_try_alloc (n_bytes, 1, error)) == NULL)
    return FALSE;
  /* Cameras append other things, and may end them in the same way, but without zlib's header. */
  status = uncompress (bits, &n_bytes, data + start, end - start);
  if (status != Z_OK && data[start] == ZLIB_METHOD
      && (ZLIB_METHOD << 8 | data[start + 1]) % 31 == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The JPEG’s mask is damaged."));
  if (status != Z_OK || n_bytes < qd_div_up (n, 8))
    return TRUE;

  pixels->mask = qd_pixels_new (pixels->width, pixels->height, 1, QD_DATA_U8, job, error);
  for (gsize i = 0; pixels->mask != NULL && i < n; i++)
    pixels->mask->data[i] = bits[i / 8] >> i % 8 & 1;
  return pixels->mask != NULL;
}

gboolean
qd_jpeg_mask_write (const QdPixels *mask, gsize jpeg_size, QdImageWriter *writer, GError **error)
{
  const gsize n = qd_pixels_count (mask), n_bytes = count_bytes (mask);
  uLongf size = compressBound (n_bytes);
  g_autofree guint8 *bits = qd_try_alloc (n_bytes + size, 1, error);

  if (bits == NULL)
    return FALSE;

  memset (bits, 0, n_bytes);
  for (gsize i = 0; i < n; i++)
    bits[i / 8] |= (mask->data[i] != 0) << i % 8;
  if (compress (bits + n_bytes, &size, bits, n_bytes) != Z_OK)
    return qd_output_fail (writer->path, zError (Z_MEM_ERROR), error);
  qd_output_write (writer->output, bits + n_bytes, size);
  qd_output_write (writer->output, &(guint32){ GUINT32_TO_LE (jpeg_size) }, SIZE_BYTES);
  return TRUE;
}
