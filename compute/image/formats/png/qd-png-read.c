/* Reads a still PNG. libpng reads the chunks, and the rows that are interlaced or have to be
 * expanded. Rows that are stored as we hold them go through a faster inflater, and are unfiltered
 * while the next are inflated. Where that meets anything unusual, libpng is the judge of it. */

#include "qd-exif.h"
#include "qd-png-private.h"

#include <png.h>
#include <stdatomic.h>

#define SAFE_TO_COPY 0x20
#define ANCILLARY 0x20000000

/* A chunk's length and type. */
#define CHUNK_HEAD_BYTES 8

/* libpng reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  png_structp png;
  png_infop info;
  GError **error;

  /* What libpng has yet to be given. The texts come just before the first IDAT chunk. */
  const guint8 *data, *first_idat;
  gsize left;
  GString *texts;
  gsize texts_given;

  QdPixels *pixels;
  GArray *palette;
  int n_passes;
  gsize n_read;             /* the rows that libpng has decoded */
  QdPngInflater *inflater;  /* NULL unless the rows are stored as we hold them */
  atomic_size_t n_inflated; /* the rows that came from that */
} Session;

static void
session_free (gpointer data)
{
  Session *session = data;

  png_destroy_read_struct (&session->png, &session->info, NULL);
  g_string_free (session->texts, TRUE);
  g_clear_pointer (&session->pixels, qd_pixels_unref);
  g_clear_pointer (&session->palette, g_array_unref);
  g_free (session->inflater);
  g_free (session);
}

static void
on_error (png_structp png, const char *message)
{
  Session *session = png_get_error_ptr (png);

  g_set_error (session->error, QD_ERROR, QD_ERROR_INPUT, _ ("The PNG data is damaged: %s."),
               message);
  png_longjmp (png, 1);
}

/* A wrong checksum of the samples is only a warning if it is found after the last row. The others
 * are about surplus data and ancillary chunks. */
static void
on_warning (png_structp png, const char *message)
{
  if (g_str_has_prefix (message, "IDAT: ") && strstr (message, "Extra compressed data") == NULL
      && strstr (message, "Too ") == NULL)
    on_error (png, message);
}

static void
read_bytes (png_structp png, png_bytep target, size_t size)
{
  Session *session = png_get_io_ptr (png);

  if (session->data == session->first_idat && session->texts_given + size <= session->texts->len)
    {
      memcpy (target, session->texts->str + session->texts_given, size);
      session->texts_given += size;
      return;
    }
  if (size > session->left)
    png_error (png, _ ("the file ends too soon"));
  memcpy (target, session->data, size);
  session->data += size;
  session->left -= size;
}

/* @names has four letters and a space for each. */
static gboolean
is_one_of (guint32 id, const char *names)
{
  for (gsize i = 0; i < strlen (names); i += 5)
    if (id == QD_PNG_ID (names + i))
      return TRUE;
  return FALSE;
}

/* Texts may follow the pixels. They are moved before them, so that all is known from the start. */
static void
gather_late_texts (Session *session, const guint8 *data, gsize size)
{
  for (QdPngChunk chunk = { 0 }; qd_png_next_chunk (data, size, &chunk);)
    {
      const guint8 *start = chunk.data - CHUNK_HEAD_BYTES;

      if (session->first_idat == NULL)
        session->first_idat = chunk.id == QD_PNG_ID ("IDAT") ? start : NULL;
      else if (is_one_of (chunk.id, "tEXt zTXt iTXt") && chunk.size < PNG_USER_CHUNK_MALLOC_MAX)
        g_string_append_len (session->texts, (const char *) start, data + chunk.next - start);
    }
}

/* Keeps the chunks that PNG lets an editor copy, and those on colour and scale, which filtering
 * leaves valid. libpng skips an ancillary chunk with a wrong checksum, so that is checked here. */
static gboolean
read_chunks (const guint8 *data, gsize size, QdImageMetadata *metadata, QdJob *job, GError **error)
{
  metadata->png_chunks = qd_tags_new ();
  for (QdPngChunk chunk = { 0 }; qd_png_next_chunk (data, size, &chunk);)
    if (!(chunk.id & ANCILLARY) || chunk.id == QD_PNG_ID ("fdAT"))
      continue;
    else if (!qd_png_chunk_is_intact (&chunk))
      {
        /* These say what the samples mean, or where they are. */
        if (is_one_of (chunk.id, "tRNS iCCP gAMA cHRM sRGB cICP eXIf pHYs sCAL pCAL acTL"))
          return qd_fail (error, QD_ERROR_INPUT,
                          _ ("The PNG data is damaged: its %.4s chunk fails its checksum."),
                          (const char *) chunk.data - 4);
        qd_job_warn (job, _ ("An optional chunk of the PNG fails its checksum, and is left out."));
      }
    else if (chunk.id == QD_PNG_ID ("eXIf"))
      qd_exif_read (chunk.data, chunk.size, metadata);
    else if (is_one_of (chunk.id, "gAMA cHRM sRGB cICP mDCV sCAL pCAL tIME")
             || (chunk.id & SAFE_TO_COPY && chunk.id != QD_PNG_ID ("pHYs")))
      qd_tags_add (metadata->png_chunks, chunk.id, 0, chunk.data, chunk.size);
  return TRUE;
}

static void
read_texts (png_structp png, png_infop info, QdImageMetadata *metadata)
{
  png_textp texts;
  const int n = png_get_text (png, info, &texts, NULL);

  for (int i = 0; i < n; i++)
    {
      g_autofree char *name = g_convert (texts[i].key, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
      g_autofree char *text =
          texts[i].compression >= PNG_ITXT_COMPRESSION_NONE
              ? g_utf8_make_valid (texts[i].text, -1)
              : g_convert (texts[i].text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);

      if (name != NULL && text != NULL)
        qd_image_metadata_add_text (metadata, name, text);
    }
}

static GArray *
read_palette (png_structp png, png_infop info)
{
  GArray *palette = g_array_new (FALSE, FALSE, sizeof (QdPaletteEntry));
  png_colorp colors;
  png_bytep alphas;
  int n = 0, n_alphas = 0;

  png_get_PLTE (png, info, &colors, &n);
  png_get_tRNS (png, info, &alphas, &n_alphas, NULL);
  for (int i = 0; i < n; i++)
    {
      const QdPaletteEntry entry = { { 257 * colors[i].red, 257 * colors[i].green,
                                       257 * colors[i].blue,
                                       i < n_alphas ? 257 * alphas[i] : G_MAXUINT16 } };

      g_array_append_val (palette, entry);
    }
  return palette;
}

static void
read_header (png_structp png, png_infop info, QdImageMetadata *metadata)
{
  png_uint_32 size, x, y;
  png_bytep profile;
  png_charp name;
  int compression, unit;

  if (png_get_iCCP (png, info, &name, &compression, &profile, &size))
    metadata->profile = g_bytes_new (profile, size);
  if (png_get_pHYs (png, info, &x, &y, &unit))
    {
      const double scale = unit == PNG_RESOLUTION_METER ? 0.01 : 1;

      metadata->unit = unit == PNG_RESOLUTION_METER ? QD_RESOLUTION_CENTIMETRE : QD_RESOLUTION_NONE;
      metadata->resolution[0] = scale * x;
      metadata->resolution[1] = scale * y;
    }
}

/* A value whose colour is wholly transparent is no data, as GDAL has it. */
static void
keep_values (QdImageMetadata *metadata)
{
  metadata->palette = g_steal_pointer (&metadata->png_palette);
  for (guint i = metadata->palette->len; i-- > 0;)
    if (g_array_index (metadata->palette, QdPaletteEntry, i).rgba[3] == 0)
      qd_image_metadata_set_no_data (metadata, i);
}

/* The transparent grey, or the colour of three equal bytes, as a no-data value; otherwise NaN. */
static double
read_no_data (png_structp png, png_infop info)
{
  const int type = png_get_color_type (png, info), bits = png_get_bit_depth (png, info);
  png_color_16p key;

  if (bits < 8 || !png_get_tRNS (png, info, NULL, NULL, &key))
    return NAN;
  if (type == PNG_COLOR_TYPE_GRAY)
    return key->gray;
  return type == PNG_COLOR_TYPE_RGB && bits == 8 && key->red == key->green && key->red == key->blue
             ? (double) key->red
             : NAN;
}

static gboolean
read_start (Session *session, const guint8 *data, gsize size, gboolean keeps_values, QdJob *job)
{
  static const png_byte unapplied[][5] = { "gAMA", "cHRM", "sRGB" };
  png_structp png = session->png;
  png_infop info = session->info;
  gboolean has_palette;
  int bits, channels;
  double no_data;

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  /* Some widespread profiles are slightly wrong, or at odds with these chunks, and are to be
   * copied as they are. */
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_NEVER, (png_const_bytep) unapplied,
                               G_N_ELEMENTS (unapplied));
  png_set_benign_errors (png, TRUE);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_read_fn (png, session, read_bytes);
  png_read_info (png, info);
  /* Deflate packs at most 1032 to 1. */
  if ((double) png_get_rowbytes (png, info) * png_get_image_height (png, info)
      > 1100.0 * session->left)
    png_error (png, _ ("the file is too short for the size that it claims"));

  bits = png_get_bit_depth (png, info);
  channels = png_get_channels (png, info);
  has_palette = png_get_color_type (png, info) == PNG_COLOR_TYPE_PALETTE;
  if (has_palette)
    session->palette = read_palette (png, info);
  no_data = keeps_values ? read_no_data (png, info) : NAN;
  ((has_palette && keeps_values) || !isnan (no_data) ? png_set_packing : png_set_expand) (png);
  png_set_swap (png);
  session->n_passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);
  if (bits >= 8 && png_get_channels (png, info) == channels && session->n_passes == 1)
    session->inflater = qd_png_inflater_new (data, size);

  session->pixels = qd_pixels_new (png_get_image_width (png, info),
                                   png_get_image_height (png, info), png_get_channels (png, info),
                                   png_get_bit_depth (png, info) == 16 ? QD_DATA_U16 : QD_DATA_U8,
                                   job, session->error);
  if (session->pixels == NULL)
    return FALSE;

  read_header (png, info, session->pixels->metadata);
  session->pixels->metadata->png_palette = g_steal_pointer (&session->palette);
  if (bits < 8 && !has_palette && session->pixels->channels == 1)
    session->pixels->metadata->packed_bits = bits;
  qd_image_metadata_set_no_data (session->pixels->metadata, no_data);
  if (has_palette && keeps_values)
    keep_values (session->pixels->metadata);
  return TRUE;
}

/* libpng starts from the top. An interlaced picture has no whole row before its last pass. */
static gboolean
read_rows (Session *session, const QdRowBand *band, GError **error)
{
  const QdRange rows = band->rows;
  const gsize end =
      session->n_passes > 1 ? (gsize) session->pixels->height : rows.first + rows.count;

  session->error = error;
  if (setjmp (png_jmpbuf (session->png)))
    return FALSE;

  for (int pass = 0; pass < session->n_passes; pass++)
    for (gsize y = session->n_read; y < end; y++)
      {
        if (qd_job_check_cancelled (band->job, error))
          return FALSE;
        png_read_row (session->png, y >= rows.first ? qd_pixels_get_row (session->pixels, y) : NULL,
                      NULL);
      }
  session->n_read = end;
  return TRUE;
}

static gboolean
inflate_rows (Session *session, QdRange rows, guint8 *filtered)
{
  const gsize stride = 1 + qd_pixels_get_row_bytes (session->pixels);

  if (!qd_png_inflate (session->inflater, filtered, rows.count * stride,
                       rows.first + rows.count == (gsize) session->pixels->height))
    return FALSE;
  for (gsize y = 0; y < rows.count; y++)
    if (filtered[y * stride] >= QD_PNG_N_FILTERS)
      return FALSE;
  session->n_inflated += rows.count;
  return TRUE;
}

static gboolean
unpack_rows (gpointer data, const QdRowBand *band, GError **error)
{
  Session *session = data;

  return (session->inflater != NULL && session->n_inflated == band->rows.first
          && inflate_rows (session, band->rows, band->scratch))
         || read_rows (session, band, error);
}

static void
place_rows (gpointer data, const QdRowBand *band)
{
  Session *session = data;

  if (band->rows.first < session->n_inflated)
    qd_png_unfilter (band->scratch, session->pixels, band->rows);
}

QdRowDecoder *
qd_png_start (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error)
{
  Session *session = g_new (Session, 1);

  *session = (Session){ .error = error, .data = data, .left = size, .texts = g_string_new (NULL) };
  session->png = png_create_read_struct (PNG_LIBPNG_VER_STRING, session, on_error, on_warning);
  session->info = png_create_info_struct (session->png);
  gather_late_texts (session, data, size);
  if (!read_start (session, data, size, keeps_values, job)
      || !read_chunks (data, size, session->pixels->metadata, job, error))
    {
      session_free (session);
      return NULL;
    }

  read_texts (session->png, session->info, session->pixels->metadata);
  return qd_row_decoder_new (session->pixels,
                             (QdRowSteps){ unpack_rows,
                                           session->inflater != NULL ? place_rows : NULL,
                                           session_free, 1, 1 },
                             session);
}
