/* Writes planes as the pages of a deflated TIFF. The strips are packed on all threads, and libtiff
 * only stores them. Small planes wait until they are enough work between them. */

#include "qd-bands.h"
#include "qd-pixels-convert.h"
#include "qd-tiff-private.h"

#include <libdeflate.h>

#define STRIP_BYTES (256 << 10)
#define BATCH_BYTES_PER_THREAD (1 << 20)
#define MAX_BATCH_STRIPS 256

/* ISA-L is a third faster on photographs, but makes masks and labels a seventh larger. */
#define DEFLATE_LEVEL 1

/* Deflate can add a little, and so do the directories. */
#define MAX_CLASSIC_BYTES 4e9
#define DIRECTORY_BYTES 4096

typedef struct
{
  QdTiffFile file;
  guint64 directory; /* the last in which a colour table was renamed, or 0 */
  gboolean is_big_endian;
  GArray *strips; /* that are still to be written */
  gsize n_bytes;  /* of their samples */
} State;

/* How a directory holds its samples. */
typedef struct
{
  int bits;
  int n_planes; /* one for each channel, or one for all */
  gboolean is_mask;
} Storage;

typedef struct
{
  QdPixels *pixels;
  Storage storage;
  guint32 number;
  int plane;
  QdRange rows;
} Strip;

static void
strip_clear (gpointer strip)
{
  qd_pixels_unref (((Strip *) strip)->pixels);
}

static void
state_free (gpointer data)
{
  State *state = data;

  qd_tiff_file_close (&state->file);
  g_array_unref (state->strips);
  g_free (state);
}

/* Not all readers have it for other sizes. */
static gboolean
has_predictor (Storage storage)
{
  return storage.bits == 8 || storage.bits == 16;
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
  if (has_predictor (storage))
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

static gsize
count_row_samples (const QdPixels *pixels, Storage storage)
{
  return (gsize) pixels->width * pixels->channels / storage.n_planes;
}

static gsize
count_row_bytes (const QdPixels *pixels, Storage storage)
{
  return qd_div_up (count_row_samples (pixels, storage) * storage.bits, 8);
}

static void
pack_bits (const Strip *strip, const guint8 *samples, guint8 *row)
{
  const Storage storage = strip->storage;
  const gsize count = count_row_samples (strip->pixels, storage);

  memset (row, 0, count_row_bytes (strip->pixels, storage));
  for (gsize i = 0, bit = 0; i < count; i++, bit += storage.bits)
    {
      const guint sample = samples[i * storage.n_planes];
      const guint value = storage.is_mask ? sample != 0 : sample >> (8 - storage.bits);

      row[bit / 8] |= value << (8 - storage.bits - bit % 8);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone): T is a type. */

/* Each sample less that of the pixel before. With a step of 1, the compiler takes whole vectors. */
#define SUBTRACT(T, step)                                                                          \
  _Pragma ("omp simd") for (gsize i = n_plain; i < count; i++) ((T *) row)[i] =                    \
      ((const T *) samples)[i * (step)] - ((const T *) samples)[(i - n_plain) * (step)];

static void
copy_or_predict (const Strip *strip, const guint8 *samples, guint8 *row)
{
  const Storage storage = strip->storage;
  const gsize count = count_row_samples (strip->pixels, storage), step = storage.n_planes;
  const gsize n_plain = has_predictor (storage) ? strip->pixels->channels / step : count;

  qd_samples_copy (samples, step, row, 1, strip->pixels->type, n_plain);
  if (storage.bits == 8 && step == 1)
    SUBTRACT (guint8, 1)
  else if (storage.bits == 8)
    SUBTRACT (guint8, step)
  else if (step == 1)
    SUBTRACT (guint16, 1)
  else
    SUBTRACT (guint16, step)
}

/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone) */

typedef struct libdeflate_compressor Deflater;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Deflater, libdeflate_free_compressor)

static gboolean
pack_strip (gpointer data, gsize index, GString *packed, GError **error)
{
  const QdImageWriter *writer = data;
  const State *state = writer->state;
  const Strip *strip = &g_array_index (state->strips, Strip, index);
  const QdPixels *pixels = strip->pixels;
  const gsize row_bytes = count_row_bytes (pixels, strip->storage),
              size = strip->rows.count * row_bytes;
  g_autoptr (Deflater) deflater = libdeflate_alloc_compressor (DEFLATE_LEVEL);
  qd_automemory guint8 *fetched = NULL;
  const guint8 *samples = qd_image_writer_get_rows (writer, pixels, strip->rows, &fetched, error);
  qd_automemory guint8 *plain = samples != NULL ? qd_memory_new (size, NULL, error) : NULL;

  if (plain == NULL || (deflater == NULL && !qd_fail_for_memory (size, error)))
    return FALSE;

  samples += strip->plane * qd_data_types[pixels->type].size;
  for (gsize y = 0; y < strip->rows.count; y++)
    (strip->storage.bits < 8 ? pack_bits : copy_or_predict) (
        strip, samples + y * qd_pixels_get_row_bytes (pixels), plain + y * row_bytes);
  if (state->is_big_endian)
    qd_tiff_swap_samples (plain, size, strip->storage.bits);

  g_string_set_size (packed, libdeflate_zlib_compress_bound (deflater, size));
  g_string_truncate (packed,
                     libdeflate_zlib_compress (deflater, plain, size, packed->str, packed->len));
  return TRUE;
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
start_directory (State *state, const Strip *first)
{
  set_fields (state->file.tiff, first->pixels, first->storage);
  return (first->storage.is_mask || qd_tiff_write_metadata (&state->file, first->pixels))
         && TIFFSetField (state->file.tiff, TIFFTAG_ROWSPERSTRIP, (guint32) first->rows.count);
}

static gboolean
end_directory (State *state, const Strip *last)
{
  return TIFFWriteDirectory (state->file.tiff)
         && (last->storage.is_mask
             || qd_tags_find (last->pixels->metadata->tags, QD_TAG_COLOR_MAP) == NULL
             || rename_color_map (state));
}

static gboolean
fail_to_write (const QdImageWriter *writer, GError **error)
{
  const QdTiffFile *file = &((const State *) writer->state)->file;

  return qd_output_check (writer->output, error)
         && qd_fail (error, QD_ERROR_OUTPUT, _ ("The TIFF cannot be written: %s."), file->message);
}

static gboolean
store_strip (gpointer data, gsize index, const GString *packed, GError **error)
{
  const QdImageWriter *writer = data;
  State *state = writer->state;
  const Strip *strip = &g_array_index (state->strips, Strip, index);
  const gboolean is_last = index + 1 == state->strips->len || strip[1].number == 0;

  return ((strip->number > 0 || start_directory (state, strip))
          && TIFFWriteRawStrip (state->file.tiff, strip->number, packed->str, packed->len) >= 0
          && (!is_last || end_directory (state, strip)))
         || fail_to_write (writer, error);
}

static void
add_directory (State *state, QdPixels *pixels, Storage storage)
{
  const gsize height = pixels->height,
              rows = qd_div_up (STRIP_BYTES, count_row_bytes (pixels, storage));
  guint32 number = 0;

  for (int plane = 0; plane < storage.n_planes; plane++)
    for (gsize y = 0; y < height; y += rows)
      g_array_append_val (
          state->strips,
          ((Strip){
              qd_pixels_ref (pixels), storage, number++, plane, { y, MIN (rows, height - y) } }));
}

static void
add_page (State *state, QdPixels *pixels)
{
  const QdImageMetadata *metadata = pixels->metadata;

  add_directory (state, pixels,
                 (Storage){ metadata->packed_bits > 0 ? metadata->packed_bits
                                                      : 8 * (int) qd_data_types[pixels->type].size,
                            metadata->is_planar ? pixels->channels : 1 });
  if (pixels->mask != NULL)
    add_directory (state, pixels->mask, (Storage){ 1, 1, TRUE });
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
  state->file.output = writer->output;
  state->is_big_endian = is_big_endian;
  state->strips = g_array_new (FALSE, FALSE, sizeof (Strip));
  g_array_set_clear_func (state->strips, strip_clear);
  return qd_tiff_file_open (&state->file, mode) || fail_to_write (writer, error);
}

gboolean
qd_tiff_write_plane (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  const int threads = qd_job_get_threads (writer->job);
  g_autoptr (QdPixels) multiplied = NULL;
  State *state;

  if (writer->state == NULL && !start_file (writer, pixels, error))
    return FALSE;
  if (pixels->metadata->is_premultiplied)
    {
      if ((multiplied = qd_pixels_copy (pixels, writer->job, error)) == NULL)
        return FALSE;
      qd_pixels_scale_by_alpha (multiplied, FALSE, writer->job);
    }

  state = writer->state;
  add_page (state, multiplied != NULL ? multiplied : pixels);
  state->n_bytes += qd_pixels_get_bytes (pixels);
  if (state->n_bytes / threads < BATCH_BYTES_PER_THREAD && state->strips->len < MAX_BATCH_STRIPS
      && writer->index + 1 < writer->source->stack.n_planes)
    return TRUE;
  if (!qd_bands_run (&(QdBands){ state->strips->len, threads, qd_job_get_cancellable (writer->job),
                                 pack_strip, store_strip },
                     writer, error))
    return FALSE;
  g_array_set_size (state->strips, 0);
  state->n_bytes = 0;
  return TRUE;
}
