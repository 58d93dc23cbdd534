#include "qd-tiff-private.h"

#include <stdio.h>

#define STRIP_BYTES (256 << 10)

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 8
         && ((memcmp (head, "II", 2) == 0 && (head[2] == 42 || head[2] == 43) && head[3] == 0)
             || (memcmp (head, "MM", 3) == 0 && (head[3] == 42 || head[3] == 43)));
}

static tmsize_t
stream_read (thandle_t handle, void *target, tmsize_t size)
{
  QdTiffStream *stream = handle;

  if (stream->data == NULL || stream->position >= stream->size)
    return 0;
  size = MIN ((gsize) size, stream->size - stream->position);
  memcpy (target, stream->data + stream->position, size);
  stream->position += size;
  return size;
}

static tmsize_t
stream_write (thandle_t handle, void *source, tmsize_t size)
{
  QdTiffStream *stream = handle;

  qd_output_write_at (stream->output, stream->position, source, size);
  stream->position += size;
  stream->size = MAX (stream->size, stream->position);
  return size;
}

static toff_t
stream_seek (thandle_t handle, toff_t offset, int whence)
{
  QdTiffStream *stream = handle;

  stream->position = offset
                     + (whence == SEEK_CUR   ? stream->position
                        : whence == SEEK_END ? stream->size
                                             : 0);
  return stream->position;
}

static int
stream_close (thandle_t handle)
{
  return 0;
}

static toff_t
stream_size (thandle_t handle)
{
  return ((QdTiffStream *) handle)->size;
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  QdTiffStream *stream = data;

  if (stream != NULL && stream->message[0] == '\0')
    g_vsnprintf (stream->message, sizeof stream->message, format, arguments);
  return TRUE;
}

TIFF *
qd_tiff_open (QdTiffStream *stream, const char *mode)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();
  TIFF *tiff;

  TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, stream);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_error, NULL);
  tiff = TIFFClientOpenExt ("TIFF", mode, stream, stream_read, stream_write, stream_seek,
                            stream_close, stream_size, NULL, NULL, options);
  TIFFOpenOptionsFree (options);
  return tiff;
}

static void
set_fields (TIFF *tiff, const QdPixels *pixels, guint32 strip_rows)
{
  const int n_extra = pixels->metadata->n_extra_bands;

  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, pixels->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, pixels->height);
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, pixels->channels);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, (int) (8 * qd_sample_type_get_size (pixels->type)));
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                pixels->type == QD_SAMPLE_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                pixels->channels - n_extra >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField (tiff, TIFFTAG_ZIPQUALITY, 1);
  if (pixels->type != QD_SAMPLE_F32)
    TIFFSetField (tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, strip_rows);
  if (qd_pixels_has_alpha (pixels))
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, 1, (guint16[]){ EXTRASAMPLE_UNASSALPHA });
  else if (n_extra > 0)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, n_extra, (guint16[3]){ EXTRASAMPLE_UNSPECIFIED });
  qd_tiff_write_metadata (tiff, pixels->metadata);
}

static gboolean
encode (TIFF *tiff, const QdPixels *pixels)
{
  const gsize row_bytes = qd_pixels_get_row_bytes (pixels),
              strip_rows = qd_div_up (STRIP_BYTES, row_bytes);
  g_autofree guint8 *strip = g_malloc (strip_rows * row_bytes);

  set_fields (tiff, pixels, strip_rows);
  for (gsize y = 0; y < (gsize) pixels->height; y += strip_rows)
    {
      const gsize bytes = MIN (strip_rows, pixels->height - y) * row_bytes;

      /* libtiff may change what it is given. */
      if (TIFFWriteEncodedStrip (tiff, y / strip_rows,
                                 memcpy (strip, qd_pixels_get_row (pixels, y), bytes), bytes)
          < 0)
        return FALSE;
    }
  return TIFFFlush (tiff);
}

static gboolean
write_tiff (const QdPixels *pixels, QdOutput *output, GError **error)
{
  QdTiffStream stream = { .output = output };
  g_autoptr (TIFF) tiff = qd_tiff_open (&stream, qd_pixels_get_bytes (pixels) > 4e9 ? "w8" : "w");

  return (tiff != NULL && encode (tiff, pixels))
         || qd_fail (error, QD_ERROR_OUTPUT, _ ("The TIFF cannot be written: %s."), stream.message);
}

const QdImageFormat qd_tiff_format = { "TIFF", ".tif .tiff", QD_SAMPLE_F32, TRUE,
                                       sniff,  qd_tiff_read, write_tiff };
