#include "qd-png-encoder.h"

#include "qd-bands.h"
#include "qd-memory-cap.h"
#include "qd-png-deflate.h"
#include "qd-png-filter.h"

#include <libdeflate.h>
#include <omp.h>
#include <png.h>
#include <zlib.h>

/* A band starts with no earlier bytes to refer to, which costs about 1% at this size. */
#define BAND_BYTES (256 << 10)
#define MIN_BAND_ROWS 8

/* A band must fit in a chunk. */
#define MAX_BAND_BYTES (1 << 30)

/* Deflate with a window of 32 KB. */
#define ZLIB_HEADER "\x78\x5E"

/* What a thread keeps from band to band. */
typedef struct
{
  QdPngDeflater *deflater;
  guint8 *fetched;  /* the scratch of QdPngFetchFunc */
  guint8 *rows;     /* two as the file has them, each after its margin */
  guint8 *filtered; /* the band */
} Worker;

typedef struct
{
  const QdPngImage *image;
  QdPngSink sink;
  gsize row_bytes; /* in the file, without the filter's number */
  int band_rows;
  gsize n_bands;
  Worker *workers;
  guint32 *checksums; /* the Adler-32 of each band */
} Encoder;

static void
put (const QdPngSink *sink, gconstpointer data, gsize size)
{
  if (sink->bytes != NULL)
    g_byte_array_append (sink->bytes, data, size);
  else
    qd_output_write (sink->output, data, size);
}

static void
on_error (png_structp png, const char *message)
{
  g_set_error (png_get_error_ptr (png), QD_ERROR, QD_ERROR_OUTPUT,
               _ ("The PNG cannot be written: %s."), message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png, const char *message)
{
}

static void
write_bytes (png_structp png, png_bytep data, size_t size)
{
  put (png_get_io_ptr (png), data, size);
}

static void
set_palette (png_structp png, png_infop info, const QdPngImage *image)
{
  png_color colors[QD_PNG_MAX_COLORS] = { 0 };
  png_byte alphas[QD_PNG_MAX_COLORS] = { 0 };
  guint n_alphas = 0;

  for (guint i = 0; i < image->n_colors; i++)
    {
      colors[i] = (png_color){ image->palette[i][0], image->palette[i][1], image->palette[i][2] };
      alphas[i] = image->has_color_key && i == image->color_key ? 0 : image->palette[i][3];
      n_alphas = alphas[i] < G_MAXUINT8 ? i + 1 : n_alphas;
    }
  png_set_PLTE (png, info, colors, image->n_colors);
  if (n_alphas > 0)
    png_set_tRNS (png, info, alphas, n_alphas, NULL);
}

static void
set_header (png_structp png, png_infop info, const QdPngImage *image)
{
  static const int color_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGBA };
  const png_uint_16 key = image->color_key;

  png_set_IHDR (png, info, image->width, image->height, image->bits,
                image->n_colors > 0 ? PNG_COLOR_TYPE_PALETTE : color_types[image->channels - 1],
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (image->n_colors > 0)
    set_palette (png, info, image);
  else if (image->has_color_key)
    png_set_tRNS (png, info, NULL, 0, &(png_color_16){ 0, key, key, key, key });

  if (image->profile != NULL)
    png_set_iCCP (png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                  g_bytes_get_data (image->profile, NULL), g_bytes_get_size (image->profile));
  if (image->resolution[0] > 0)
    png_set_pHYs (png, info, image->resolution[0], image->resolution[1],
                  image->is_per_metre ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
}

/* libpng reports errors by longjmp, so whatever must be freed belongs to the caller. */
static gboolean
write_info (png_structp png, png_infop info, const QdPngImage *image)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  /* Some widespread sRGB profiles are slightly wrong, and are to be copied as they are. */
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_benign_errors (png, TRUE);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  set_header (png, info, image);

  png_write_info_before_PLTE (png, info);
  if (image->chunks != NULL)
    write_bytes (png, image->chunks->data, image->chunks->len);
  png_write_info (png, info);
  return TRUE;
}

/* All that comes before the pixels. */
static gboolean
write_head (const QdPngImage *image, QdPngSink sink, GError **error)
{
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_set_write_fn (png, &sink, write_bytes, NULL);
  done = info != NULL ? write_info (png, info, image) : qd_fail_for_memory (image->stride, error);
  png_destroy_write_struct (&png, &info);
  return done;
}

static void
append_number (GString *bytes, guint32 number)
{
  g_string_append_len (bytes, (const char *) &(guint32){ GUINT32_TO_BE (number) }, 4);
}

static void
begin_chunk (GString *chunk, const char *name)
{
  append_number (chunk, 0);
  g_string_append (chunk, name);
}

/* Fills in the length, and adds the CRC. */
static void
end_chunk (GString *chunk)
{
  png_save_uint_32 ((png_bytep) chunk->str, chunk->len - 8);
  append_number (chunk, libdeflate_crc32 (0, chunk->str + 4, chunk->len - 4));
}

/* The file has the high byte of a sample first, and small samples from the high bits down. */
static void
store_row (const Encoder *self, const guint8 *samples, guint8 *row)
{
  const gsize size = self->row_bytes;
  const int bits = self->image->bits;

  if (bits == 16)
    {
#pragma omp simd
      for (gsize i = 0; i < size / 2; i++)
        ((guint16 *) row)[i] = GUINT16_TO_BE (((const guint16 *) samples)[i]);
    }
  else if (bits == 8)
    memcpy (row, samples, size);
  else
    for (gsize i = 0, x = 0; i < size; i++)
      {
        guint byte = 0;

        for (int shift = 8 - bits; shift >= 0 && x < (gsize) self->image->width; shift -= bits)
          byte |= samples[x++] << shift;
        row[i] = byte;
      }
}

static int
count_rows (const Encoder *self, gsize band)
{
  return MIN (self->band_rows, self->image->height - (int) band * self->band_rows);
}

static gsize
count_filtered_bytes (const Encoder *self, gsize band)
{
  return count_rows (self, band) * (self->row_bytes + 1);
}

static gsize
count_fetched_bytes (const Encoder *self)
{
  return self->image->fetch != NULL ? (count_rows (self, 0) + 1) * self->image->stride : 0;
}

static void
clear_worker (Worker *worker)
{
  g_clear_pointer (&worker->deflater, qd_png_deflater_free);
  g_clear_pointer (&worker->fetched, g_free);
  g_clear_pointer (&worker->rows, g_free);
  g_clear_pointer (&worker->filtered, g_free);
}

static gboolean
prepare_worker (const Encoder *self, Worker *worker, GError **error)
{
  worker->deflater = qd_png_deflater_new (self->image->content == QD_PNG_DRAWING);
  worker->fetched = g_try_malloc (count_fetched_bytes (self) + 1);
  worker->rows = g_try_malloc0_n (2, QD_PNG_ROW_MARGIN + self->row_bytes);
  worker->filtered = g_try_malloc (count_filtered_bytes (self, 0));
  if (worker->deflater != NULL && worker->fetched != NULL && worker->rows != NULL
      && worker->filtered != NULL)
    return TRUE;
  clear_worker (worker);
  return qd_fail_for_memory (count_filtered_bytes (self, 0), error);
}

static gboolean
filter_band (const Encoder *self, Worker *worker, gsize band, GError **error)
{
  const QdPngImage *image = self->image;
  const gboolean has_above = band > 0;
  const int first = (int) band * self->band_rows - has_above, n_rows = count_rows (self, band);
  const guint8 *samples =
      image->fetch != NULL
          ? image->fetch (image->fetch_data, first, n_rows + has_above, worker->fetched, error)
          : image->rows + first * image->stride;
  guint8 *rows[2] = { worker->rows + QD_PNG_ROW_MARGIN,
                      worker->rows + 2 * QD_PNG_ROW_MARGIN + self->row_bytes };

  if (samples == NULL)
    return FALSE;

  if (has_above)
    store_row (self, samples, rows[1]);
  else
    memset (rows[1], 0, self->row_bytes);
  for (int y = 0; y < n_rows; y++)
    {
      store_row (self, samples + (y + has_above) * image->stride, rows[y % 2]);
      qd_png_filter_row (rows[y % 2], rows[1 - y % 2], self->row_bytes, image->channels,
                         image->bits, image->content == QD_PNG_PHOTO,
                         worker->filtered + y * (self->row_bytes + 1));
    }
  return TRUE;
}

/* Makes a chunk of the band. The last is left open for the checksum of all. */
static gboolean
encode_band (gpointer data, gsize band, GString *chunk, GError **error)
{
  const Encoder *self = data;
  const gsize size = count_filtered_bytes (self, band);
  const gboolean is_last = band + 1 == self->n_bands;
  Worker *worker = &self->workers[omp_get_thread_num ()];

  if ((worker->deflater == NULL && !prepare_worker (self, worker, error))
      || !filter_band (self, worker, band, error))
    return FALSE;

  self->checksums[band] = libdeflate_adler32 (1, worker->filtered, size);
  begin_chunk (chunk, "IDAT");
  if (band == 0)
    g_string_append (chunk, ZLIB_HEADER);
  if (!qd_png_deflate (worker->deflater, worker->filtered, size, is_last, chunk))
    return qd_fail_for_memory (size, error);
  if (!is_last)
    end_chunk (chunk);
  return TRUE;
}

static void
write_end (const Encoder *self, const GString *last_band)
{
  g_autoptr (GString) chunk = g_string_new_len (last_band->str, last_band->len);
  guint32 checksum = 1;

  for (gsize band = 0; band < self->n_bands; band++)
    checksum = adler32_combine (checksum, self->checksums[band], count_filtered_bytes (self, band));
  append_number (chunk, checksum);
  end_chunk (chunk);
  put (&self->sink, chunk->str, chunk->len);

  begin_chunk (g_string_truncate (chunk, 0), "IEND");
  end_chunk (chunk);
  put (&self->sink, chunk->str, chunk->len);
}

static gboolean
write_band (gpointer data, gsize band, const GString *chunk, GError **error)
{
  const Encoder *self = data;

  if (band + 1 < self->n_bands)
    put (&self->sink, chunk->str, chunk->len);
  else
    write_end (self, chunk);
  return self->sink.bytes != NULL || qd_output_check (self->sink.output, error);
}

gboolean
qd_png_write (const QdPngImage *image,
              QdPngSink sink,
              int threads,
              GCancellable *cancellable,
              GError **error)
{
  Encoder self = { image, sink,
                   qd_div_up ((gsize) image->width * image->channels * image->bits, 8) };
  gsize worker_bytes;
  gboolean done;

  if (!write_head (image, sink, error))
    return FALSE;
  if (self.row_bytes > MAX_BAND_BYTES)
    return qd_fail_for_memory (self.row_bytes, error);

  self.band_rows =
      MIN (MAX (BAND_BYTES / self.row_bytes, MIN_BAND_ROWS), MAX_BAND_BYTES / self.row_bytes);
  self.n_bands = qd_div_up (image->height, self.band_rows);
  threads = MIN ((gsize) threads, self.n_bands);

  /* A chunk's string takes up to twice the band. */
  worker_bytes =
      QD_PNG_DEFLATER_BYTES + count_fetched_bytes (&self) + 3 * count_filtered_bytes (&self, 0);
  if (!qd_memory_cap_check (threads * worker_bytes, 0, NULL))
    threads = 1;
  if (!qd_memory_cap_check (worker_bytes, 0, error))
    return FALSE;

  self.workers = g_new0 (Worker, threads);
  self.checksums = g_new (guint32, self.n_bands);
  done = qd_bands_run (&(QdBands){ self.n_bands, threads, cancellable, encode_band, write_band },
                       &self, error);
  for (int i = 0; i < threads; i++)
    clear_worker (&self.workers[i]);
  g_free (self.workers);
  g_free (self.checksums);
  return done;
}
