#include "qd-image-formats.h"

#include <stdio.h>
#include <tiffio.h>

/* A file in memory, as libtiff's client functions see it. */
typedef struct
{
  const guint8 *data;
  gsize size;
  GString *written; /* NULL when reading */
  gsize position;
  char message[256]; /* libtiff's first complaint */
} Stream;

typedef struct
{
  guint32 width, height;
  guint32 block_width, block_height; /* of a tile or a strip */
  guint16 bits, samples, format, photometric, planar, orientation;
  gboolean is_premultiplied;
  guint16 *palette[3];
} Layout;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFClose)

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
  Stream *stream = handle;

  if (stream->position >= stream->size)
    return 0;
  size = MIN ((gsize) size, stream->size - stream->position);
  memcpy (target, stream->data + stream->position, size);
  stream->position += size;
  return size;
}

static tmsize_t
stream_write (thandle_t handle, void *source, tmsize_t size)
{
  Stream *stream = handle;

  while (stream->written->len < stream->position)
    g_string_append_c (stream->written, 0);
  g_string_overwrite_len (stream->written, stream->position, source, size);
  stream->data = (const guint8 *) stream->written->str;
  stream->size = stream->written->len;
  stream->position += size;
  return size;
}

static toff_t
stream_seek (thandle_t handle, toff_t offset, int whence)
{
  Stream *stream = handle;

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
  return ((Stream *) handle)->size;
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  Stream *stream = data;

  if (stream != NULL && stream->message[0] == '\0')
    g_vsnprintf (stream->message, sizeof stream->message, format, arguments);
  return TRUE;
}

static TIFF *
open_stream (Stream *stream, const char *mode)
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

static gpointer
fail_to_read (const Stream *stream, GError **error)
{
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("The TIFF data cannot be read: %s."),
                       stream->message[0] != '\0' ? stream->message : _ ("the file ends too soon"));
}

static void
read_layout (TIFF *tiff, Layout *layout)
{
  guint16 compression = COMPRESSION_NONE, n_extra = 0, *extra = NULL;

  *layout = (Layout){ .photometric = PHOTOMETRIC_MINISBLACK };
  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &layout->width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &layout->height);
  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &layout->photometric);
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &layout->format);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &layout->planar);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_ORIENTATION, &layout->orientation);
  TIFFGetField (tiff, TIFFTAG_EXTRASAMPLES, &n_extra, &extra);
  layout->is_premultiplied = n_extra > 0 && extra[0] == EXTRASAMPLE_ASSOCALPHA;

  if (layout->photometric == PHOTOMETRIC_PALETTE)
    TIFFGetField (tiff, TIFFTAG_COLORMAP, &layout->palette[0], &layout->palette[1],
                  &layout->palette[2]);
  if (layout->photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG
      && layout->planar == PLANARCONFIG_CONTIG)
    {
      TIFFSetField (tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      layout->photometric = PHOTOMETRIC_RGB;
    }

  layout->block_width = layout->width;
  if (TIFFIsTiled (tiff))
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    }
  else
    TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
  layout->block_height = MIN (layout->block_height, layout->height);
}

/* Signed and wide samples have no type of their own here, and become floats. */
static gboolean
choose_type (const Layout *layout, QdSampleType *type, GError **error)
{
  const gboolean is_float = layout->format == SAMPLEFORMAT_IEEEFP,
                 is_signed = layout->format == SAMPLEFORMAT_INT;

  if (layout->photometric > PHOTOMETRIC_PALETTE)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This TIFF is neither grey, RGB nor palette colour. Convert it to RGB first."));
  if (layout->samples < 1 || layout->samples > (layout->palette[0] != NULL ? 1 : 4))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This TIFF has %u channels; at most four can be filtered."),
                    layout->samples);
  if (layout->bits < 1 || layout->format > SAMPLEFORMAT_VOID
      || (is_float    ? layout->bits != 32 && layout->bits != 64
          : is_signed ? layout->bits % 8 != 0 || layout->bits == 24 || layout->bits > 32
                      : layout->bits > 16 && layout->bits != 32)
      || (layout->palette[0] != NULL && (is_float || is_signed || layout->bits > 16)))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This TIFF’s kind of %u-bit sample is not supported."), layout->bits);

  *type = is_float || is_signed || layout->bits > 16       ? QD_SAMPLE_F32
          : layout->bits > 8 && layout->palette[0] == NULL ? QD_SAMPLE_U16
                                                           : QD_SAMPLE_U8;
  return TRUE;
}

static double
get_stored (const Layout *layout, gconstpointer row, gsize index)
{
  const gboolean is_signed = layout->format == SAMPLEFORMAT_INT;
  guint value = 0;

  if (layout->format == SAMPLEFORMAT_IEEEFP)
    return layout->bits == 32 ? ((const float *) row)[index] : ((const double *) row)[index];
  if (layout->bits == 8)
    return is_signed ? ((const gint8 *) row)[index] : ((const guint8 *) row)[index];
  if (layout->bits == 16)
    return is_signed ? ((const gint16 *) row)[index] : ((const guint16 *) row)[index];
  if (layout->bits == 32)
    return is_signed ? (double) ((const gint32 *) row)[index] : ((const guint32 *) row)[index];

  for (gsize bit = index * layout->bits; bit < (index + 1) * layout->bits; bit++)
    value = value << 1 | (((const guint8 *) row)[bit / 8] >> (7 - bit % 8) & 1);
  return value;
}

/* Stores @count stored samples as every @step-th sample of the image from @index on. */
static void
store_samples (const Layout *layout,
               gconstpointer row,
               gsize count,
               QdPixels *pixels,
               gsize index,
               gsize step)
{
  const double full = exp2 (layout->bits) - 1;
  const gboolean invert =
      layout->photometric == PHOTOMETRIC_MINISWHITE && pixels->type != QD_SAMPLE_F32;
  const gsize size = qd_sample_type_get_size (pixels->type);

  if (step == 1 && layout->bits == 8 * size && !invert
      && (pixels->type != QD_SAMPLE_F32 || layout->format == SAMPLEFORMAT_IEEEFP))
    {
      memcpy (pixels->data + index * size, row, count * size);
      return;
    }

  for (gsize i = 0; i < count; i++, index += step)
    {
      double value = get_stored (layout, row, i);

      if (invert && !qd_filter_is_alpha (index % pixels->channels, pixels->channels))
        value = full - value;

      if (layout->palette[0] != NULL)
        for (int channel = 0; channel < 3; channel++)
          pixels->data[index + channel] = layout->palette[channel][(gsize) value] >> 8;
      else
        qd_pixels_set_sample (pixels, index,
                              pixels->type == QD_SAMPLE_U8 ? value * 255 / full : value);
    }
}

static gboolean
read_blocks (TIFF *tiff,
             const Stream *stream,
             const Layout *layout,
             QdPixels *pixels,
             QdJob *job,
             GError **error)
{
  const gboolean tiled = TIFFIsTiled (tiff);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
  const guint n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->samples : 1;
  const gsize step = n_planes > 1 || layout->palette[0] != NULL ? pixels->channels : 1;
  qd_automemory guint8 *block = qd_job_alloc (job, layout->block_height, row_bytes, error);

  if (block == NULL)
    return FALSE;

  for (guint plane = 0; plane < n_planes; plane++)
    for (gsize y = 0; y < layout->height; y += layout->block_height)
      for (gsize x = 0; x < layout->width; x += layout->block_width)
        {
          const gsize rows = MIN (layout->block_height, layout->height - y),
                      columns = MIN (layout->block_width, layout->width - x);
          const tmsize_t wanted = rows * row_bytes;

          if (qd_job_check_cancelled (job, error))
            return FALSE;
          if ((tiled
                   ? TIFFReadEncodedTile (tiff, TIFFComputeTile (tiff, x, y, 0, plane), block,
                                          wanted)
                   : TIFFReadEncodedStrip (tiff, TIFFComputeStrip (tiff, y, plane), block, wanted))
              < MAX (wanted, 1))
            return fail_to_read (stream, error) != NULL;

          for (gsize row = 0; row < rows; row++)
            store_samples (layout, block + row * row_bytes, columns * layout->samples / n_planes,
                           pixels, ((y + row) * layout->width + x) * pixels->channels + plane,
                           step);
        }
  return TRUE;
}

static void
divide_by_alpha (QdPixels *pixels)
{
  const double opaque = qd_sample_type_get_full (pixels->type);

  for (gsize i = 0; i < (gsize) pixels->width * pixels->height * pixels->channels;
       i += pixels->channels)
    {
      const double alpha = qd_pixels_get_sample (pixels, i + pixels->channels - 1);

      for (int channel = 0; alpha > 0 && channel < pixels->channels - 1; channel++)
        qd_pixels_set_sample (pixels, i + channel,
                              qd_pixels_get_sample (pixels, i + channel) * opaque / alpha);
    }
}

static QdPixels *
read_tiff (const guint8 *data, gsize size, QdJob *job, GError **error)
{
  Stream stream = { data, size };
  g_autoptr (TIFF) tiff = open_stream (&stream, "rm");
  g_autoptr (QdPixels) pixels = NULL;
  QdSampleType type;
  Layout layout;

  if (tiff == NULL)
    return fail_to_read (&stream, error);

  read_layout (tiff, &layout);
  if (!choose_type (&layout, &type, error))
    return NULL;
  if (layout.block_width == 0 || layout.block_height == 0)
    return fail_to_read (&stream, error);

  pixels = qd_pixels_new (layout.width, layout.height,
                          layout.palette[0] != NULL ? 3 : layout.samples, type, job, error);
  if (pixels == NULL || !read_blocks (tiff, &stream, &layout, pixels, job, error))
    return NULL;

  if (layout.is_premultiplied && qd_pixels_has_alpha (pixels))
    divide_by_alpha (pixels);
  if (type == QD_SAMPLE_F32 && (layout.format != SAMPLEFORMAT_IEEEFP || layout.bits != 32))
    qd_job_warn (job, _ ("The TIFF’s %u-bit samples were converted to 32-bit floats."),
                 layout.bits);
  if (!TIFFLastDirectory (tiff))
    qd_job_warn (job, _ ("The TIFF holds more than one image. Only the first was read."));
  return qd_pixels_orient (g_steal_pointer (&pixels), layout.orientation, job, error);
}

static gboolean
encode (TIFF *tiff, const QdPixels *pixels, const char *note)
{
  g_autofree guint8 *row = g_malloc (qd_pixels_get_row_bytes (pixels));

  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, pixels->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, pixels->height);
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, pixels->channels);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, (int) (8 * qd_sample_type_get_size (pixels->type)));
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                pixels->type == QD_SAMPLE_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                pixels->channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, 64);
  if (qd_pixels_has_alpha (pixels))
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, 1, (guint16[]){ EXTRASAMPLE_UNASSALPHA });
  if (note != NULL)
    TIFFSetField (tiff, TIFFTAG_IMAGEDESCRIPTION, note);

  /* libtiff may change the row that it is given. */
  for (int y = 0; y < pixels->height; y++)
    if (TIFFWriteScanline (
            tiff, memcpy (row, qd_pixels_get_row (pixels, y), qd_pixels_get_row_bytes (pixels)), y,
            0)
        < 0)
      return FALSE;
  return TIFFFlush (tiff);
}

static gboolean
write_tiff (const QdPixels *pixels, const char *note, QdOutput *output, GError **error)
{
  g_autoptr (GString) written = g_string_new (NULL);
  Stream stream = { .written = written };
  g_autoptr (TIFF) tiff = open_stream (&stream, qd_pixels_get_bytes (pixels) > 4e9 ? "w8" : "w");

  if (tiff == NULL || !encode (tiff, pixels, note))
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The TIFF cannot be written: %s."), stream.message);
  qd_output_write (output, written->str, written->len);
  return TRUE;
}

const QdImageFormat qd_tiff_format = { "TIFF", ".tif .tiff", QD_SAMPLE_F32, TRUE,
                                       sniff,  read_tiff,    write_tiff };
