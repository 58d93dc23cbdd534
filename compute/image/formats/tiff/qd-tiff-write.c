/* Writes planes as the pages of a deflated TIFF. */

#include "qd-pixels-convert.h"
#include "qd-tiff-private.h"

#define STRIP_BYTES (256 << 10)

/* Deflate can add a little, and so do the directories. */
#define MAX_CLASSIC_BYTES 4e9
#define DIRECTORY_BYTES 4096

typedef struct
{
  QdTiffFile file;
  guint64 directory; /* the last in which a colour table was renamed, or 0 */
} State;

/* How a directory holds its samples. */
typedef struct
{
  int bits;
  int n_planes; /* one for each channel, or one for all */
  gboolean is_mask;
} Storage;

static void
state_free (gpointer data)
{
  g_clear_pointer (&((State *) data)->file.tiff, TIFFClose);
  g_free (data);
}

static void
set_palette (TIFF *tiff, const GArray *palette, int bits)
{
  const gsize n = (gsize) 1 << bits;
  g_autofree guint16 *table = g_new0 (guint16, 3 * n);

  for (gsize i = 0; i < MIN (n, palette->len); i++)
    for (int channel = 0; channel < 3; channel++)
      table[channel * n + i] = g_array_index (palette, QdPaletteEntry, i).rgba[channel];
  TIFFSetField (tiff, TIFFTAG_COLORMAP, table, table + n, table + 2 * n);
}

static void
set_fields (TIFF *tiff, const QdPixels *pixels, Storage storage)
{
  const QdImageMetadata *metadata = pixels->metadata;
  const QdDataTypeInfo *info = &qd_data_types[pixels->type];
  const int n_extra = pixels->channels - pixels->colors;
  g_autofree guint16 *extra = g_new0 (guint16, n_extra + 1);

  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, pixels->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, pixels->height);
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, pixels->channels);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, storage.bits);
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                info->is_float  ? SAMPLEFORMAT_IEEEFP
                : info->min < 0 ? SAMPLEFORMAT_INT
                                : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                storage.is_mask             ? PHOTOMETRIC_MASK
                : pixels->colors == 3       ? PHOTOMETRIC_RGB
                : metadata->palette != NULL ? PHOTOMETRIC_PALETTE
                : metadata->is_white_zero   ? PHOTOMETRIC_MINISWHITE
                                            : PHOTOMETRIC_MINISBLACK);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG,
                storage.n_planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField (tiff, TIFFTAG_ZIPQUALITY, 1);
  /* Not all readers have the predictor for other sizes. */
  if (storage.bits == 8 || storage.bits == 16)
    TIFFSetField (tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);

  if (storage.is_mask)
    TIFFSetField (tiff, TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
  else if (metadata->palette != NULL)
    set_palette (tiff, metadata->palette, storage.bits);
  if (qd_pixels_has_alpha (pixels))
    extra[pixels->alpha - pixels->colors] =
        metadata->is_premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  if (n_extra > 0)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, n_extra, extra);
}

static void
fill_row (const QdPixels *pixels, Storage storage, int plane, gsize y, guint8 *row, gsize row_bytes)
{
  const gsize count = (gsize) pixels->width * pixels->channels / storage.n_planes;
  const guint8 *samples = qd_pixels_locate (pixels, y * pixels->width, plane);

  if (storage.bits >= 8)
    {
      qd_samples_copy (samples, storage.n_planes, row, 1, pixels->type, count);
      return;
    }

  memset (row, 0, row_bytes);
  for (gsize i = 0, bit = 0; i < count; i++, bit += storage.bits)
    {
      const guint sample = samples[i * storage.n_planes];
      const guint value = storage.is_mask ? sample != 0 : sample >> (8 - storage.bits);

      row[bit / 8] |= value << (8 - storage.bits - bit % 8);
    }
}

/* libtiff may change what it is given, so it gets a copy. */
static gboolean
write_strips (TIFF *tiff, const QdPixels *pixels, Storage storage)
{
  const gsize row_bytes =
      qd_div_up ((gsize) pixels->width * pixels->channels / storage.n_planes * storage.bits, 8);
  const gsize strip_rows = MIN (qd_div_up (STRIP_BYTES, row_bytes), (gsize) pixels->height);
  g_autofree guint8 *strip = g_malloc (strip_rows * row_bytes);
  guint32 number = 0;

  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, (guint32) strip_rows);
  for (int plane = 0; plane < storage.n_planes; plane++)
    for (gsize y = 0; y < (gsize) pixels->height; y += strip_rows)
      {
        const gsize rows = MIN (strip_rows, pixels->height - y);

        for (gsize row = 0; row < rows; row++)
          fill_row (pixels, storage, plane, y + row, strip + row * row_bytes, row_bytes);
        if (TIFFWriteEncodedStrip (tiff, number++, strip, rows * row_bytes) < 0)
          return FALSE;
      }
  return TIFFWriteDirectory (tiff);
}

/* Gives QD_TAG_COLOR_MAP_STAND_IN its real number, in the directory that has just been written. */
static gboolean
rename_color_map (State *state)
{
  QdFileView *source = &state->file.view;
  const guint64 first = qd_ifd_read_header (source);
  guint64 next = state->directory != 0 ? state->directory : first;
  g_autoptr (GArray) tags = NULL;
  const QdTag *table;
  guint16 id = QD_TAG_COLOR_MAP;

  while (next != 0)
    {
      g_clear_pointer (&tags, g_array_unref);
      state->directory = next;
      if ((tags = qd_ifd_read (source, next, G_MAXSIZE, &next)) == NULL)
        return FALSE;
    }
  table = qd_tags_find (tags, QD_TAG_COLOR_MAP_STAND_IN);
  qd_swap_bytes (&id, sizeof id, source->is_big_endian ? sizeof id : 1);
  return table != NULL && qd_tiff_file_write (&state->file, table->position, &id, sizeof id);
}

static gboolean
write_page (State *state, const QdPixels *pixels)
{
  const QdImageMetadata *metadata = pixels->metadata;
  const Storage mask = { 1, 1, TRUE };
  const Storage storage = { metadata->packed_bits > 0 ? metadata->packed_bits
                                                      : 8 * (int) qd_data_types[pixels->type].size,
                            metadata->is_planar ? pixels->channels : 1 };

  set_fields (state->file.tiff, pixels, storage);
  if (!qd_tiff_write_metadata (&state->file, pixels)
      || !write_strips (state->file.tiff, pixels, storage)
      || (qd_tags_find (metadata->tags, QD_TAG_COLOR_MAP) != NULL && !rename_color_map (state)))
    return FALSE;
  if (pixels->mask == NULL)
    return TRUE;
  set_fields (state->file.tiff, pixels->mask, mask);
  return write_strips (state->file.tiff, pixels->mask, mask);
}

static gboolean
start_file (QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  const QdStack *stack = &writer->source->stack;
  const double n_samples =
      MAX (stack->n_samples, (double) qd_pixels_count (pixels) * pixels->channels
                                 * (stack->is_mixed ? 1 : stack->n_planes));
  const double bytes = n_samples
                           * ((stack->is_mixed ? 8 : qd_data_types[pixels->type].size)
                              + (pixels->mask != NULL) / 8.0)
                       + (double) stack->n_planes * DIRECTORY_BYTES;
  /* ImageJ's labels and overlays are in their file's byte order. */
  const gboolean is_big_endian =
      pixels->metadata->is_big_endian
      && qd_tags_find (pixels->metadata->tags, QD_TAG_IMAGEJ_DATA) != NULL;
  const char mode[] = { 'w', is_big_endian ? 'b' : 'l', bytes > MAX_CLASSIC_BYTES ? '8' : '\0',
                        '\0' };
  const int descriptor = qd_output_get_descriptor (writer->output, error);
  State *state;

  if (descriptor < 0)
    return FALSE;
  writer->state = state = g_new0 (State, 1);
  writer->state_free = state_free;
  state->file.view.descriptor = descriptor;
  qd_tiff_file_open (&state->file, mode);
  return TRUE;
}

gboolean
qd_tiff_write_plane (QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  g_autoptr (QdPixels) multiplied = NULL;
  State *state;

  if (writer->state == NULL && !start_file (writer, pixels, error))
    return FALSE;
  if (pixels->metadata->is_premultiplied)
    {
      if ((multiplied = qd_pixels_copy (pixels, writer->job, error)) == NULL)
        return FALSE;
      qd_pixels_scale_by_alpha (multiplied, FALSE);
    }

  state = writer->state;
  if (state->file.tiff != NULL && write_page (state, multiplied != NULL ? multiplied : pixels))
    return TRUE;
  return state->file.first_errno != 0
             ? qd_output_fail (writer->path, g_strerror (state->file.first_errno), error)
             : qd_fail (error, QD_ERROR_OUTPUT, _ ("The TIFF cannot be written: %s."),
                        state->file.message);
}
