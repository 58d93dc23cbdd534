/* The samples of one TIFF directory, as they are stored. */

#include "qd-gaps.h"
#include "qd-jpeg-errors.h"
#include "qd-pixels-convert.h"
#include "qd-tiff-private.h"

typedef struct
{
  guint32 width, height;
  guint32 block_width, block_height; /* of a tile or a strip */
  guint32 full_height;               /* of one that the image does not cut off */
  guint16 bits, samples, format, photometric, planar, compression;
  guint gain;    /* spreads 1, 2 or 4 bits over 0 to 255 */
  guint64 shift; /* of the samples, from where the directory has them */
} Layout;

gpointer
qd_tiff_fail_to_read (const QdTiffStream *stream, GError **error)
{
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("The TIFF data cannot be read: %s."),
                       stream->message[0] != '\0' ? stream->message : _ ("the file ends too soon"));
}

static void
read_layout (TIFF *tiff, Layout *layout)
{
  *layout =
      (Layout){ .photometric = PHOTOMETRIC_MINISBLACK, .compression = COMPRESSION_NONE, .gain = 1 };
  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &layout->width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &layout->height);
  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &layout->photometric);
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &layout->compression);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &layout->format);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &layout->planar);

  if (layout->photometric == PHOTOMETRIC_YCBCR && layout->compression == COMPRESSION_JPEG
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
  layout->full_height = layout->block_height == G_MAXUINT32 ? layout->height : layout->block_height;
  layout->block_height = MIN (layout->block_height, layout->height);
}

/* Unsigned samples of an odd number of bits take the next type. */
static gboolean
choose_type (const Layout *layout, const GArray *tags, QdDataType *type, GError **error)
{
  const gboolean is_float = layout->format == SAMPLEFORMAT_IEEEFP,
                 is_signed = layout->format == SAMPLEFORMAT_INT;
  const guint bits = is_float || is_signed || layout->bits > 32 || layout->bits % 8 == 0
                         ? layout->bits
                     : layout->bits > 16 ? 32
                     : layout->bits > 8  ? 16
                                         : 8;

  if (layout->photometric > PHOTOMETRIC_MASK)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This TIFF is neither grey, RGB nor palette colour. Convert it to RGB first."));
  if (qd_tags_get_number (tags, TIFFTAG_IMAGEDEPTH, 1) > 1)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This TIFF holds a volume in one page, which is not read. Save it with a page for each slice."));

  for (*type = 0; *type < QD_N_DATA_TYPES; (*type)++)
    {
      const QdDataTypeInfo *info = &qd_data_types[*type];

      if (8 * info->size == bits && info->is_float == is_float
          && (is_float || (info->min < 0) == is_signed) && layout->format <= SAMPLEFORMAT_VOID
          && layout->samples >= (layout->photometric == PHOTOMETRIC_RGB ? 3 : 1))
        return TRUE;
    }
  return qd_fail (error, QD_ERROR_INPUT, _ ("This TIFF’s kind of %u-bit sample is not supported."),
                  layout->bits);
}

/* Stores @count stored samples as every @step-th sample from @target on. */
static void
store_samples (const Layout *layout,
               const guint8 *row,
               gsize count,
               guint8 *target,
               QdDataType type,
               gsize step)
{
  if (layout->bits == 8 * qd_data_types[type].size)
    {
      qd_samples_copy (row, 1, target, step, type, count);
      return;
    }

  for (gsize i = 0, bit = 0; i < count; i++)
    {
      guint32 value = 0;

      for (; bit < (i + 1) * layout->bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
      if (type == QD_DATA_U8)
        target[i * step] = value * layout->gain;
      else if (type == QD_DATA_U16)
        ((guint16 *) target)[i * step] = value;
      else
        ((guint32 *) target)[i * step] = value;
    }
}

guint8 *
qd_tiff_read_packed (TIFF *tiff, QdTiffStream *stream, guint32 number, GError **error)
{
  const gsize size = TIFFGetStrileByteCount (tiff, number);
  qd_automemory guint8 *packed = qd_memory_new (size, NULL, error);
  guint16 order, compression = COMPRESSION_NONE;

  if (packed == NULL)
    return NULL;
  if (qd_tag_source_read (&stream->source, TIFFGetStrileOffset (tiff, number), packed, size) < size)
    return qd_tiff_fail_to_read (stream, error);

  TIFFGetFieldDefaulted (tiff, TIFFTAG_FILLORDER, &order);
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  if (order == FILLORDER_LSB2MSB && compression != COMPRESSION_JPEG)
    TIFFReverseBits (packed, size);
  return g_steal_pointer (&packed);
}

static gboolean
check_jpeg (TIFF *tiff, QdTiffStream *stream, guint32 number, GError **error)
{
  qd_automemory guint8 *packed = qd_tiff_read_packed (tiff, stream, number, error);
  guint32 tables_size = 0;
  guint8 *tables = NULL;

  TIFFGetField (tiff, TIFFTAG_JPEGTABLES, &tables_size, &tables);
  return packed != NULL
         && (qd_jpeg_is_intact (tables_size > 0 ? tables : NULL, tables_size, packed,
                                TIFFGetStrileByteCount (tiff, number))
             || qd_fail (error, QD_ERROR_INPUT,
                         _ ("The TIFF data cannot be read: block %u is damaged or cut short."),
                         number + 1));
}

/* A JPEG shows damage at its end, so a tile is decoded below the foot of the image too. */
static gsize
count_decoded_rows (TIFF *tiff, const Layout *layout, gsize rows)
{
  return layout->compression == COMPRESSION_JPEG && TIFFIsTiled (tiff)
             ? MAX (MIN (layout->full_height, JPEG_MAX_DIMENSION), rows)
             : rows;
}

/* Of a JPEG's warnings, libtiff passes on only the first. */
static gboolean
decode_block (TIFF *tiff,
              QdTiffStream *stream,
              const Layout *layout,
              const QdTiffBlock *block,
              GError **error)
{
  const tmsize_t size = count_decoded_rows (tiff, layout, block->rows) * block->row_bytes;
  const gboolean is_partial = TIFFIsTiled (tiff) && block->rows < block->full_rows;

  stream->doubt = QD_TIFF_NO_DOUBT;
  stream->message[0] = '\0';
  if ((TIFFIsTiled (tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip) (tiff, block->number,
                                                                         block->data, size)
          < MAX (size, 1)
      || stream->doubt >= (is_partial ? QD_TIFF_DAMAGED : QD_TIFF_OTHER_SIZE))
    return qd_tiff_fail_to_read (stream, error) != NULL;

  return layout->compression != COMPRESSION_JPEG || layout->bits != 8
         || stream->doubt == QD_TIFF_NO_DOUBT || check_jpeg (tiff, stream, block->number, error);
}

static gboolean
read_block (TIFF *tiff,
            QdTiffStream *stream,
            const Layout *layout,
            const QdTiffBlock *block,
            GError **error)
{
  const gsize size = block->rows * block->row_bytes;

  if (layout->compression == COMPRESSION_ADOBE_DEFLATE
      || layout->compression == COMPRESSION_DEFLATE)
    return qd_tiff_inflate (tiff, stream, block, error);
  if (layout->shift == 0)
    return decode_block (tiff, stream, layout, block, error);

  if (qd_tag_source_read (&stream->source,
                          TIFFGetStrileOffset (tiff, block->number) + layout->shift, block->data,
                          size)
      < size)
    return qd_tiff_fail_to_read (stream, error) != NULL;
  if (stream->source.is_big_endian && layout->bits % 8 == 0)
    qd_swap_bytes (block->data, size, layout->bits / 8);
  return TRUE;
}

/* @absent is the samples of a block that a sparse file leaves out. */
static gboolean
read_blocks (TIFF *tiff,
             QdTiffStream *stream,
             const Layout *layout,
             QdExact absent,
             QdPixels *pixels,
             QdJob *job,
             GError **error)
{
  const gboolean tiled = TIFFIsTiled (tiff);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
  const guint n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->samples : 1;
  const gboolean is_in_place = !tiled && n_planes == 1
                               && layout->bits == 8 * qd_data_types[pixels->type].size
                               && (gsize) row_bytes == qd_pixels_get_row_bytes (pixels);
  qd_automemory guint8 *block = qd_memory_new (
      is_in_place
          ? 1
          : MIN ((double) count_decoded_rows (tiff, layout, layout->block_height) * row_bytes,
                 0x1p62),
      NULL, error);
  guint64 filler;

  if (block == NULL)
    return FALSE;

  qd_sample_set (&filler, pixels->type, 0, absent);
  for (guint plane = 0; plane < n_planes; plane++)
    for (gsize y = 0; y < layout->height; y += layout->block_height)
      for (gsize x = 0; x < layout->width; x += layout->block_width)
        {
          const gsize rows = MIN (layout->block_height, layout->height - y);
          const gsize count =
              MIN (layout->block_width, layout->width - x) * layout->samples / n_planes;
          const guint32 number =
              tiled ? TIFFComputeTile (tiff, x, y, 0, plane) : TIFFComputeStrip (tiff, y, plane);
          const gboolean is_absent = TIFFGetStrileByteCount (tiff, number) == 0;

          if (qd_job_check_cancelled (job, error))
            return FALSE;
          if (!is_absent
              && !read_block (tiff, stream, layout,
                              &(QdTiffBlock){ number, rows, row_bytes, layout->full_height,
                                              is_in_place ? qd_pixels_get_row (pixels, y) : block },
                              error))
            return FALSE;

          for (gsize row = 0; row < rows && (is_absent || !is_in_place); row++)
            {
              guint8 *target = qd_pixels_locate (pixels, (y + row) * layout->width + x, plane);

              if (is_absent)
                qd_samples_copy (&filler, 0, target, n_planes, pixels->type, count);
              else
                store_samples (layout, block + row * row_bytes, count, target, pixels->type,
                               n_planes);
            }
        }
  return TRUE;
}

static gboolean
is_from_gis (const GArray *tags)
{
  return qd_image_metadata_is_placed (&(QdImageMetadata){ .tags = (GArray *) tags })
         || qd_tags_find (tags, QD_TAG_GDAL_METADATA) != NULL
         || qd_tags_find (tags, QD_TAG_GDAL_NO_DATA) != NULL;
}

/* Finds a cut file, or a size that the header only claims, before any memory is taken for it.
 * GDAL leaves out blocks that hold no data. */
static gboolean
check_blocks (TIFF *tiff, gboolean may_be_sparse, guint64 size, GError **error)
{
  const guint32 n = TIFFIsTiled (tiff) ? TIFFNumberOfTiles (tiff) : TIFFNumberOfStrips (tiff);

  for (guint32 i = 0; i < n; i++)
    {
      const guint64 offset = TIFFGetStrileOffset (tiff, i),
                    bytes = TIFFGetStrileByteCount (tiff, i);

      if ((bytes == 0 && !may_be_sparse) || offset > size || bytes > size - offset)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("The TIFF is too short for the size that it claims: block %u of %u is missing."),
            i + 1, n);
    }
  return TRUE;
}

/* Some programs do not say what a picture's fourth sample is, and mean alpha; none that makes maps
 * does. */
static void
read_channels (const Layout *layout, const GArray *tags, QdPixels *pixels)
{
  const QdTag *extra = qd_tags_find (tags, TIFFTAG_EXTRASAMPLES);
  const int n_extra = MIN (qd_tag_count (extra), layout->samples);

  pixels->colors = layout->photometric == PHOTOMETRIC_RGB ? 3 : 1;
  pixels->alpha =
      extra == NULL && pixels->colors == 3 && layout->samples == 4 && !is_from_gis (tags)
          ? 3
          : QD_NO_ALPHA;
  for (int i = n_extra - 1; i >= 0; i--)
    {
      const double kind = qd_tag_get_number (extra, i, EXTRASAMPLE_UNSPECIFIED);

      if (kind != EXTRASAMPLE_UNSPECIFIED && layout->samples - n_extra + i >= pixels->colors)
        {
          pixels->alpha = layout->samples - n_extra + i;
          pixels->metadata->is_premultiplied = kind == EXTRASAMPLE_ASSOCALPHA;
        }
    }
  pixels->metadata->is_white_zero = layout->photometric == PHOTOMETRIC_MINISWHITE;
  pixels->metadata->is_planar = layout->planar == PLANARCONFIG_SEPARATE;
}

static void
read_palette (const GArray *tags, QdPixels *pixels)
{
  const QdTag *table = qd_tags_find (tags, TIFFTAG_COLORMAP);
  const gsize n = qd_tag_count (table) / 3;

  if (n == 0 || pixels->type > QD_DATA_U16 || table->type != QD_TAG_SHORT)
    return;

  pixels->metadata->palette = g_array_new (FALSE, FALSE, sizeof (QdPaletteEntry));
  for (gsize i = 0; i < MIN (n, qd_data_type_get_full (pixels->type) + 1); i++)
    {
      const QdPaletteEntry entry = { { qd_tag_get_number (table, i, 0),
                                       qd_tag_get_number (table, n + i, 0),
                                       qd_tag_get_number (table, 2 * n + i, 0), G_MAXUINT16 } };

      g_array_append_val (pixels->metadata->palette, entry);
    }
}

QdPixels *
qd_tiff_read_image (TIFF *tiff,
                    QdTiffStream *stream,
                    guint64 offset,
                    guint skipped,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (GArray) tags = qd_tags_read (&stream->source, offset, G_MAXSIZE, NULL);
  g_autofree char *no_data = qd_tags_dup_text (tags, QD_TAG_GDAL_NO_DATA);
  g_autoptr (QdPixels) pixels = NULL;
  QdExact absent = 0;
  QdDataType type;
  Layout layout;

  stream->message[0] = '\0';
  if (tags == NULL
      || (TIFFCurrentDirOffset (tiff) != offset && !TIFFSetSubDirectory (tiff, offset)))
    return qd_tiff_fail_to_read (stream, error);

  read_layout (tiff, &layout);
  if (!choose_type (&layout, tags, &type, error))
    return NULL;
  if (layout.block_width == 0 || layout.block_height == 0
      || (TIFFIsTiled (tiff) ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff)) <= 0)
    return qd_tiff_fail_to_read (stream, error);
  if (!check_blocks (tiff, is_from_gis (tags) || layout.photometric == PHOTOMETRIC_MASK,
                     stream->source.size, error)
      || (pixels = qd_pixels_new (layout.width, layout.height, layout.samples, type, job, error))
             == NULL)
    return NULL;

  read_channels (&layout, tags, pixels);
  if (layout.photometric == PHOTOMETRIC_PALETTE)
    read_palette (tags, pixels);
  qd_tiff_read_metadata (&stream->source, tags, pixels, job);
  if (no_data != NULL)
    pixels->metadata->no_data = qd_no_data_parse (no_data, type);
  if (no_data != NULL && (qd_data_types[type].is_float || qd_pixels_has_no_data (pixels)))
    absent = pixels->metadata->no_data;

  /* A picture's few bits are shades, but a map's are values. */
  if (layout.bits < 8 && 8 % layout.bits == 0 && pixels->metadata->palette == NULL
      && !is_from_gis (tags))
    {
      layout.gain = G_MAXUINT8 / ((1 << layout.bits) - 1);
      pixels->metadata->packed_bits = layout.bits;
    }
  layout.shift = (guint64) skipped * qd_pixels_get_bytes (pixels);

  if (!read_blocks (tiff, stream, &layout, absent, pixels, job, error))
    return NULL;
  if (pixels->metadata->is_premultiplied)
    qd_pixels_scale_by_alpha (pixels, TRUE);
  return g_steal_pointer (&pixels);
}
