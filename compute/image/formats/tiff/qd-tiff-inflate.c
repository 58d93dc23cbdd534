/* Strips and tiles that are packed with Deflate. libtiff stops as soon as it has enough samples,
 * and damaged data often gives more than enough, so it would never come to the checksum. */

#include "qd-tiff-private.h"

#include <libdeflate.h>

/* Deflate packs at most 1032 to 1. */
#define MAX_RATIO 1100

/* The sum stays in a register, where reading it back from the row would take several cycles. */
#define ADD_UP(type, row, n, step)                                                                 \
  for (gsize channel = 0; channel < (step); channel++)                                             \
    {                                                                                              \
      type sum = 0;                                                                                \
                                                                                                   \
      for (gsize i = channel; i < (n); i += (step))                                                \
        ((type *) (row))[i] = sum += ((type *) (row))[i];                                          \
    }

/* Each of the @n samples is stored as its difference from the one @step before. */
static void
add_up (guint8 *row, gsize n, gsize sample_bytes, gsize step)
{
  if (sample_bytes == 1)
    ADD_UP (guint8, row, n, step)
  else if (sample_bytes == 2)
    ADD_UP (guint16, row, n, step)
  else if (sample_bytes == 4)
    ADD_UP (guint32, row, n, step)
  else
    ADD_UP (guint64, row, n, step)
}

/* Adobe's TIFF Technical Note 3: a row has the highest bytes of all its samples first. */
static void
gather_floats (guint8 *row, guint8 *spare, gsize n, gsize sample_bytes)
{
  memcpy (spare, row, n * sample_bytes);
  for (gsize byte = 0; byte < sample_bytes; byte++)
    for (gsize i = 0; i < n; i++)
      row[(i + 1) * sample_bytes - 1 - byte] = spare[byte * n + i];
}

static void
add_up_rows (const QdTiffBlock *block, QdRange rows, gsize sample_bytes, gsize step, guint8 *spare)
{
  const gsize n = block->row_bytes / sample_bytes;

  for (gsize y = rows.first; y < rows.first + rows.count; y++)
    {
      guint8 *row = block->data + y * block->row_bytes;

      if (spare == NULL)
        add_up (row, n, sample_bytes, step);
      else
        {
          add_up (row, block->row_bytes, 1, step);
          gather_floats (row, spare, n, sample_bytes);
        }
    }
}

static gboolean
undo_predictor (TIFF *tiff, const QdTiffBlock *block, GError **error)
{
  const gsize share = qd_div_up (block->rows, block->threads);
  guint16 predictor = PREDICTOR_NONE, bits, step, planar;
  g_autofree guint8 *spares = NULL; /* for floats, a row for each thread */

  TIFFGetField (tiff, TIFFTAG_PREDICTOR, &predictor);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &bits);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &step);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &planar);
  step = planar == PLANARCONFIG_SEPARATE ? 1 : step;

  if (TIFFIsByteSwapped (tiff) && predictor != PREDICTOR_FLOATINGPOINT)
    qd_tiff_swap_samples (block->data, block->rows * block->row_bytes, bits);
  if (predictor == PREDICTOR_NONE)
    return TRUE;
  if ((predictor != PREDICTOR_HORIZONTAL && predictor != PREDICTOR_FLOATINGPOINT)
      || (bits != 8 && bits != 16 && bits != 32 && bits != 64))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This TIFF’s predictor %u is not supported for %u-bit samples."), predictor,
                    bits);
  if (predictor == PREDICTOR_FLOATINGPOINT
      && (spares = qd_try_alloc (block->row_bytes, block->threads, error)) == NULL)
    return FALSE;

#pragma omp parallel for num_threads(block->threads)
  for (gsize y = 0; y < block->rows; y += share)
    add_up_rows (block, (QdRange){ y, MIN (share, block->rows - y) }, bits / 8, step,
                 spares != NULL ? spares + y / share * block->row_bytes : NULL);
  return TRUE;
}

typedef struct libdeflate_decompressor Inflater;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Inflater, libdeflate_free_decompressor)

gboolean
qd_tiff_inflate (QdTiffFile *file, const QdTiffBlock *block, GError **error)
{
  const gsize packed_size = TIFFGetStrileByteCount (file->tiff, block->number),
              size = block->rows * block->row_bytes;
  /* At the bottom of the image, the rows below it may be stored or not. */
  const gsize room = MAX (size, (gsize) MIN ((double) block->full_rows * block->row_bytes,
                                             MAX_RATIO * 1.0 * packed_size));
  g_autoptr (Inflater) inflater = libdeflate_alloc_decompressor ();
  const guint8 *packed = qd_tiff_file_read_packed (file, block->number, error);
  qd_automemory guint8 *larger = NULL;
  enum libdeflate_result result;
  size_t n_made = 0;

  if (packed == NULL || (inflater == NULL && !qd_fail_for_memory (size, error)))
    return FALSE;

  result = libdeflate_zlib_decompress (inflater, packed, packed_size, block->data, size, &n_made);
  if (result == LIBDEFLATE_INSUFFICIENT_SPACE && room > size)
    {
      if ((larger = qd_memory_new (room, NULL, error)) == NULL)
        return FALSE;
      result = libdeflate_zlib_decompress (inflater, packed, packed_size, larger, room, &n_made);
      memcpy (block->data, larger, size);
    }
  if (result != LIBDEFLATE_SUCCESS || n_made < size)
    return qd_tiff_fail_in_block (block->number, error);
  return undo_predictor (file->tiff, block, error);
}
