/* Reads the samples of one TIFF directory, from its strips or tiles, on all threads. */

#include "qd-gaps.h"
#include "qd-jpeg-errors.h"
#include "qd-pixels-convert.h"
#include "qd-tiff-private.h"

#include <stdatomic.h>

/* A thread takes a run of blocks at a time. Short runs end together, and long ones keep the threads
 * out of each other's pages. */
#define RUNS_PER_THREAD 4
#define MIN_RUN_BYTES (64 << 10)
#define MAX_RUN_BYTES (2 << 20)

/* How a directory stores its samples. */
typedef struct
{
  QdTiffFile *file;
  guint64 directory;
  gboolean is_tiled;
  tmsize_t row_bytes; /* of a tile or a strip */
  QdExact absent;     /* the samples of a block that a sparse file leaves out */
  guint32 width, height;
  guint32 block_width, block_height; /* of a tile or a strip */
  guint32 full_height;               /* of one that the image does not cut off */
  guint16 bits, samples, format, photometric, planar, compression;
  QdDataType type; /* that they are read as */
  guint gain;      /* spreads 1, 2 or 4 bits over 0 to 255 */
  guint64 shift;   /* of the samples, from where the directory has them */
} Layout;

static void
read_layout (QdTiffFile *file, Layout *layout)
{
  TIFF *tiff = file->tiff;

  *layout = (Layout){ file,
                      TIFFCurrentDirOffset (tiff),
                      TIFFIsTiled (tiff),
                      .photometric = PHOTOMETRIC_MINISBLACK,
                      .compression = COMPRESSION_NONE,
                      .gain = 1 };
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
  if (layout->is_tiled)
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    }
  else
    TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
  layout->full_height = layout->block_height == G_MAXUINT32 ? layout->height : layout->block_height;
  layout->block_height = MIN (layout->block_height, layout->height);
  layout->row_bytes = layout->is_tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
}

/* Unsigned samples of an odd number of bits take the next type. */
static gboolean
choose_type (Layout *layout, const GArray *tags, GError **error)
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

  for (layout->type = 0; layout->type < QD_N_DATA_TYPES; layout->type++)
    {
      const QdDataTypeInfo *info = &qd_data_types[layout->type];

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
store_samples (const Layout *layout, const guint8 *row, gsize count, guint8 *target, gsize step)
{
  const QdDataType type = layout->type;

  if (layout->bits == 8 * qd_data_types[type].size)
    {
      qd_samples_copy (row, 1, target, step, type, count);
      return;
    }

  for (guint64 i = 0, held = 0, n_held = 0; i < count; i++)
    {
      guint32 value;

      for (; n_held < layout->bits; n_held += 8)
        held = held << 8 | *row++;
      n_held -= layout->bits;
      value = held >> n_held & (((guint64) 1 << layout->bits) - 1);
      if (type == QD_DATA_U8)
        target[i * step] = value * layout->gain;
      else if (type == QD_DATA_U16)
        ((guint16 *) target)[i * step] = value;
      else
        ((guint32 *) target)[i * step] = value;
    }
}

static gboolean
check_jpeg (QdTiffFile *file, guint32 number, GError **error)
{
  const guint8 *packed = qd_tiff_file_read_packed (file, number, error);
  guint32 tables_size = 0;
  guint8 *tables = NULL;

  TIFFGetField (file->tiff, TIFFTAG_JPEGTABLES, &tables_size, &tables);
  return packed != NULL
         && (qd_jpeg_is_intact (tables_size > 0 ? tables : NULL, tables_size, packed,
                                TIFFGetStrileByteCount (file->tiff, number))
             || qd_tiff_fail_in_block (number, error));
}

/* A JPEG shows damage at its end, so a tile is decoded below the bottom of the image too. */
static gsize
count_decoded_rows (const Layout *layout, gsize rows)
{
  return layout->compression == COMPRESSION_JPEG && layout->is_tiled
             ? MAX (MIN (layout->full_height, JPEG_MAX_DIMENSION), rows)
             : rows;
}

/* libtiff passes on only the first of a JPEG's warnings, so such a block is checked again. */
static gboolean
decode_block (const Layout *layout, const QdTiffBlock *block, GError **error)
{
  QdTiffFile *file = layout->file;
  const tmsize_t size = count_decoded_rows (layout, block->rows) * block->row_bytes;
  const gboolean is_partial = layout->is_tiled && block->rows < block->full_rows;

  file->severity = QD_TIFF_INTACT;
  file->message[0] = '\0';
  if ((layout->is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip) (file->tiff, block->number,
                                                                       block->data, size)
          < MAX (size, 1)
      || file->severity >= (is_partial ? QD_TIFF_DAMAGED : QD_TIFF_OTHER_SIZE))
    return qd_tiff_fail_to_read (file, error);

  return layout->compression != COMPRESSION_JPEG || layout->bits != 8
         || file->severity == QD_TIFF_INTACT || check_jpeg (file, block->number, error);
}

static gboolean
read_block (const Layout *layout, const QdTiffBlock *block, GError **error)
{
  QdTiffFile *file = layout->file;
  const gsize size = block->rows * block->row_bytes;

  if (layout->compression == COMPRESSION_ADOBE_DEFLATE
      || layout->compression == COMPRESSION_DEFLATE)
    return qd_tiff_inflate (file, block, error);
  if (layout->shift == 0)
    return decode_block (layout, block, error);

  if (qd_file_view_read (&file->view,
                         TIFFGetStrileOffset (file->tiff, block->number) + layout->shift,
                         block->data, size)
      < size)
    return qd_tiff_fail_to_read (file, error);
  if (file->view.is_big_endian)
    qd_tiff_swap_samples (block->data, size, layout->bits);
  return TRUE;
}

/* What the threads that read a directory share. */
typedef struct
{
  const Layout *layout;
  QdPixels *pixels;
  QdJob *job;
  gsize n_planes, n_down, n_across; /* of blocks */
  gsize run_length;
  gboolean is_in_place; /* a block is whole rows, as the pixels have them */
  int block_threads;
  atomic_size_t next;
  atomic_size_t end; /* of the blocks, or else the first that is known to fail */
  GMutex lock;
  GError *error; /* of that one */
} Reading;

static gboolean
place_block (const Reading *reading,
             const Layout *layout,
             gsize index,
             guint8 *buffer,
             GError **error)
{
  TIFF *tiff = layout->file->tiff;
  QdPixels *pixels = reading->pixels;
  const gsize n_planes = reading->n_planes, plane = index / reading->n_across / reading->n_down;
  const gsize y = index / reading->n_across % reading->n_down * layout->block_height,
              x = index % reading->n_across * layout->block_width;
  const gsize rows = MIN (layout->block_height, layout->height - y);
  const gsize count = MIN (layout->block_width, layout->width - x) * layout->samples / n_planes;
  const guint32 number =
      layout->is_tiled ? TIFFComputeTile (tiff, x, y, 0, plane) : TIFFComputeStrip (tiff, y, plane);
  const gboolean is_absent = TIFFGetStrileByteCount (tiff, number) == 0;
  guint64 filler;

  if (is_absent)
    qd_sample_set (&filler, pixels->type, 0, layout->absent);
  else if (!read_block (
               layout,
               &(QdTiffBlock){ number, rows, layout->row_bytes, layout->full_height,
                               reading->is_in_place ? qd_pixels_get_row (pixels, y) : buffer,
                               reading->block_threads },
               error))
    return FALSE;

  for (gsize row = 0; row < rows && (is_absent || !reading->is_in_place); row++)
    {
      guint8 *target = qd_pixels_locate (pixels, (y + row) * layout->width + x, plane);

      if (is_absent)
        qd_samples_copy (&filler, 0, target, n_planes, pixels->type, count);
      else
        store_samples (layout, buffer + row * layout->row_bytes, count, target, n_planes);
    }
  return TRUE;
}

/* Takes runs of blocks until none is left, from the one at *@index on. That is left at a block that
 * fails. */
static gboolean
place_runs (Reading *reading, const Layout *layout, gsize *index, GError **error)
{
  const double bytes =
      (double) count_decoded_rows (layout, layout->block_height) * layout->row_bytes;
  qd_automemory guint8 *buffer =
      qd_memory_new (reading->is_in_place ? 1 : MIN (bytes, 0x1p62), NULL, error);

  while (buffer != NULL && *index < reading->end)
    {
      if (qd_job_check_cancelled (reading->job, error)
          || !place_block (reading, layout, *index, buffer, error))
        return FALSE;
      if (++*index % reading->run_length == 0)
        *index = atomic_fetch_add (&reading->next, reading->run_length);
    }
  return buffer != NULL;
}

/* What each thread does. The one that takes the first run has the handle that is open already. */
static void
take_blocks (Reading *reading)
{
  gsize index = atomic_fetch_add (&reading->next, reading->run_length);
  Layout layout = *reading->layout;
  g_auto (QdTiffFile) own = { layout.file->view };
  g_autoptr (GError) error = NULL;

  if (index >= reading->end)
    return;
  if (index > 0 && qd_tiff_file_open_at (&own, layout.directory, &error))
    {
      layout.file = &own;
      if (layout.compression == COMPRESSION_JPEG && layout.photometric == PHOTOMETRIC_RGB)
        TIFFSetField (own.tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
  if (error != NULL || !place_runs (reading, &layout, &index, &error))
    {
      QD_LOCK_SCOPE (&reading->lock);

      if (index < reading->end)
        {
          reading->end = index;
          g_clear_error (&reading->error);
          reading->error = g_steal_pointer (&error);
        }
    }
}

static gboolean
read_blocks (const Layout *layout, QdPixels *pixels, QdJob *job, GError **error)
{
  const int threads = qd_job_get_threads (job);
  const gsize n_planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->samples : 1;
  const gsize n_down = qd_div_up (layout->height, layout->block_height),
              n_across = qd_div_up (layout->width, layout->block_width);
  const gsize n = n_planes * n_down * n_across, bytes = qd_pixels_get_bytes (pixels);
  const gsize run_bytes = CLAMP (bytes / threads / RUNS_PER_THREAD, MIN_RUN_BYTES, MAX_RUN_BYTES);
  Reading reading = { layout,
                      pixels,
                      job,
                      n_planes,
                      n_down,
                      n_across,
                      qd_div_up (run_bytes, bytes / n),
                      !layout->is_tiled && n_planes == 1
                          && layout->bits == 8 * qd_data_types[pixels->type].size
                          && (gsize) layout->row_bytes == qd_pixels_get_row_bytes (pixels),
                      n == 1 && bytes > MIN_RUN_BYTES ? threads : 1,
                      .end = n };

  g_mutex_init (&reading.lock);
  if (n <= reading.run_length)
    take_blocks (&reading);
  else
    {
#pragma omp parallel num_threads(threads)
      take_blocks (&reading);
    }
  g_mutex_clear (&reading.lock);

  if (reading.error == NULL)
    return TRUE;
  g_propagate_error (error, reading.error);
  return FALSE;
}

static gboolean
is_from_gis (const GArray *tags)
{
  return qd_tags_are_georeferenced (tags) || qd_tags_find (tags, QD_TAG_GDAL_METADATA) != NULL
         || qd_tags_find (tags, QD_TAG_GDAL_NO_DATA) != NULL;
}

/* Finds a cut file, or a size that the header only claims, before any memory is taken for it.
 * GDAL leaves out blocks that hold no data. */
static gboolean
check_blocks (const Layout *layout, gboolean may_be_sparse, GError **error)
{
  TIFF *tiff = layout->file->tiff;
  const guint64 size = layout->file->view.size;
  const guint32 n = layout->is_tiled ? TIFFNumberOfTiles (tiff) : TIFFNumberOfStrips (tiff);

  if (layout->block_width == 0 || layout->block_height == 0 || layout->row_bytes <= 0)
    return qd_tiff_fail_to_read (layout->file, error);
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

/* An unmarked fourth sample of RGB is alpha, except in a file from a GIS. */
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
qd_tiff_read_image (const QdFileView *view,
                    guint64 offset,
                    guint skipped,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (GArray) tags = qd_ifd_read (view, offset, G_MAXSIZE, NULL);
  g_autofree char *no_data = qd_tags_dup_text (tags, QD_TAG_GDAL_NO_DATA);
  g_auto (QdTiffFile) file = { *view };
  g_autoptr (QdPixels) pixels = NULL;
  Layout layout;

  if (!(tags != NULL ? qd_tiff_file_open_at (&file, offset, error)
                     : qd_tiff_fail_to_read (&file, error)))
    return NULL;

  read_layout (&file, &layout);
  if (!choose_type (&layout, tags, error)
      || !check_blocks (&layout, is_from_gis (tags) || layout.photometric == PHOTOMETRIC_MASK,
                        error)
      || (pixels =
              qd_pixels_new (layout.width, layout.height, layout.samples, layout.type, job, error))
             == NULL)
    return NULL;

  read_channels (&layout, tags, pixels);
  if (layout.photometric == PHOTOMETRIC_PALETTE)
    read_palette (tags, pixels);
  qd_tiff_read_metadata (view, tags, pixels, job);
  if (no_data != NULL)
    pixels->metadata->no_data = qd_no_data_parse (no_data, layout.type);
  if (no_data != NULL && (qd_data_types[layout.type].is_float || qd_pixels_has_no_data (pixels)))
    layout.absent = pixels->metadata->no_data;

  /* In a picture, 1, 2 or 4 bits are shades of grey. In a map they are values. */
  if (layout.bits < 8 && 8 % layout.bits == 0 && pixels->metadata->palette == NULL
      && !is_from_gis (tags))
    {
      layout.gain = G_MAXUINT8 / ((1 << layout.bits) - 1);
      pixels->metadata->packed_bits = layout.bits;
    }
  layout.shift = (guint64) skipped * qd_pixels_get_bytes (pixels);

  if (!read_blocks (&layout, pixels, job, error))
    return NULL;
  if (pixels->metadata->is_premultiplied)
    qd_pixels_scale_by_alpha (pixels, TRUE, job);
  return g_steal_pointer (&pixels);
}
