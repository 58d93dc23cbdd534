#include "qd-tiff-private.h"

typedef struct
{
  guint32 width, height;
  guint32 block_width, block_height; /* of a tile or a strip */
  guint16 bits, samples, format, photometric, planar, orientation;
  gboolean is_premultiplied, is_geo;
  int n_extra_bands;
  double no_data; /* NaN without one */
  double absent;  /* the samples of a block that a sparse file leaves out */
  guint16 *palette[3];
} Layout;

static gpointer
fail_to_read (const QdTiffStream *stream, GError **error)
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
  layout->is_geo = qd_tiff_is_geo (tiff);
  if (qd_tiff_get_no_data (tiff, &layout->no_data))
    layout->absent = layout->no_data;
  else
    layout->no_data = NAN;

  /* Some programs leave the alpha of an RGB picture unmarked, but none that makes maps. */
  if (n_extra > 0 && extra[n_extra - 1] == EXTRASAMPLE_UNSPECIFIED
      && (layout->is_geo || layout->photometric != PHOTOMETRIC_RGB))
    layout->n_extra_bands = MIN (n_extra, layout->samples - 1);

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

static void
store_absent (const Layout *layout, gsize count, QdPixels *pixels, gsize index, gsize step)
{
  const double value = isnan (layout->absent) && pixels->type != QD_SAMPLE_F32 ? 0 : layout->absent;

  for (gsize i = 0; i < count; i++, index += step)
    if (layout->palette[0] != NULL)
      memset (pixels->data + index, 0, 3);
    else
      qd_pixels_set_sample (pixels, index, value);
}

static gboolean
read_blocks (TIFF *tiff,
             const QdTiffStream *stream,
             const Layout *layout,
             QdPixels *pixels,
             QdJob *job,
             GError **error)
{
  const gboolean tiled = TIFFIsTiled (tiff);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
  const guint n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->samples : 1;
  const gsize step = n_planes > 1 || layout->palette[0] != NULL ? pixels->channels : 1;
  qd_automemory guint8 *block =
      qd_memory_new (MIN ((double) layout->block_height * row_bytes, 0x1p62), NULL, error);

  if (block == NULL)
    return FALSE;

  for (guint plane = 0; plane < n_planes; plane++)
    for (gsize y = 0; y < layout->height; y += layout->block_height)
      for (gsize x = 0; x < layout->width; x += layout->block_width)
        {
          const gsize rows = MIN (layout->block_height, layout->height - y),
                      columns = MIN (layout->block_width, layout->width - x);
          const tmsize_t wanted = rows * row_bytes;
          const guint32 number =
              tiled ? TIFFComputeTile (tiff, x, y, 0, plane) : TIFFComputeStrip (tiff, y, plane);
          const gboolean is_absent = TIFFGetStrileByteCount (tiff, number) == 0;

          if (qd_job_check_cancelled (job, error))
            return FALSE;
          if (!is_absent
              && (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip) (tiff, number, block, wanted)
                     < MAX (wanted, 1))
            return fail_to_read (stream, error) != NULL;

          for (gsize row = 0; row < rows; row++)
            {
              const gsize count = columns * layout->samples / n_planes,
                          index = ((y + row) * layout->width + x) * pixels->channels + plane;

              if (is_absent)
                store_absent (layout, count, pixels, index, step);
              else
                store_samples (layout, block + row * row_bytes, count, pixels, index, step);
            }
        }
  return TRUE;
}

/* Finds a cut file, or a size that the header only claims, before any memory is taken for it.
 * GDAL leaves out blocks that hold no data. */
static gboolean
check_blocks (TIFF *tiff, const Layout *layout, gsize size, GError **error)
{
  const guint32 n = TIFFIsTiled (tiff) ? TIFFNumberOfTiles (tiff) : TIFFNumberOfStrips (tiff);

  for (guint32 i = 0; i < n; i++)
    {
      const guint64 offset = TIFFGetStrileOffset (tiff, i),
                    bytes = TIFFGetStrileByteCount (tiff, i);

      if ((bytes == 0 && !layout->is_geo) || offset > size || bytes > size - offset)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("The TIFF is too short for the size that it claims: block %u of %u is missing."),
            i + 1, n);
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

/* An image that names a no-data value but has none is filtered faster without it. */
static void
find_no_data (const Layout *layout, QdPixels *pixels, QdJob *job)
{
  if (isnan (layout->no_data))
    return;
  if (layout->palette[0] != NULL)
    {
      qd_job_warn (job, _ ("The palette’s no-data class became a colour like the others."));
      return;
    }

  pixels->metadata->no_data = layout->no_data;
  for (gsize i = 0; i < (gsize) pixels->width * pixels->height * pixels->channels; i++)
    if (qd_pixels_get_sample (pixels, i) == layout->no_data
        && isnan (qd_pixels_get_value (pixels, i)))
      {
        qd_job_warn (job, _ ("Samples of %g are no data, and are filtered as missing."),
                     layout->no_data);
        return;
      }
  pixels->metadata->no_data = NAN;
}

QdPixels *
qd_tiff_read (const guint8 *data, gsize size, QdJob *job, GError **error)
{
  QdTiffStream stream = { data, .size = size };
  g_autoptr (TIFF) tiff = qd_tiff_open (&stream, "rm");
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

  if (!check_blocks (tiff, &layout, size, error))
    return NULL;

  pixels = qd_pixels_new (layout.width, layout.height,
                          layout.palette[0] != NULL ? 3 : layout.samples, type, job, error);
  if (pixels == NULL || !read_blocks (tiff, &stream, &layout, pixels, job, error))
    return NULL;

  qd_tiff_read_metadata (tiff, pixels->metadata);
  pixels->metadata->n_extra_bands = layout.n_extra_bands;
  find_no_data (&layout, pixels, job);
  if (layout.is_premultiplied && qd_pixels_has_alpha (pixels))
    divide_by_alpha (pixels);
  if (type == QD_SAMPLE_F32 && (layout.format != SAMPLEFORMAT_IEEEFP || layout.bits != 32))
    qd_job_warn (job, _ ("The TIFF’s %u-bit samples were converted to 32-bit floats."),
                 layout.bits);
  if (!TIFFLastDirectory (tiff))
    qd_job_warn (job, _ ("The TIFF holds more than one image. Only the first was read."));
  return qd_pixels_orient (g_steal_pointer (&pixels), layout.orientation, job, error);
}
