#include "qd-exif.h"
#include "qd-gaps.h"
#include "qd-png-private.h"

#include <png.h>

/* libpng reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  QdOutput *output;
  GByteArray *bytes;
  GArray *chunks;
  const GArray *palette;
  guint8 *indices; /* in place of the pixels: places in that, or shades of a few bits */
  int bits;
  GError **error;
} Session;

static void
on_error (png_structp png, const char *message)
{
  Session *session = png_get_error_ptr (png);

  g_set_error (session->error, QD_ERROR, QD_ERROR_OUTPUT, _ ("The PNG cannot be written: %s."),
               message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png, const char *message)
{
}

static void
write_bytes (png_structp png, png_bytep data, size_t size)
{
  Session *session = png_get_io_ptr (png);

  if (session->bytes != NULL)
    g_byte_array_append (session->bytes, data, size);
  else
    qd_output_write (session->output, data, size);
}

static void
flush_nothing (png_structp png)
{
}

/* tEXt is in Latin-1, and iTXt in UTF-8 after two flags, a language and a translated name. */
static void
add_text (GArray *chunks, const char *name, const char *text)
{
  const gboolean is_plain = g_str_is_ascii (text) && !g_str_has_prefix (name, "XML:");
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) chunk = g_string_new (name);

  g_string_append (g_string_append_len (chunk, "\0\0\0\0", is_plain ? 1 : 5), valid);
  qd_tags_add (chunks, is_plain ? QD_PNG_ID ("tEXt") : QD_PNG_ID ("iTXt"), 0, chunk->str,
               chunk->len);
}

static GArray *
list_chunks (const QdImageMetadata *metadata)
{
  const gboolean was_png = metadata->png_chunks != NULL;
  GArray *chunks = was_png ? qd_tags_copy (metadata->png_chunks) : qd_tags_new ();
  gboolean needs_exif = metadata->exif != NULL || metadata->orientation != 1
                        || metadata->exif_tags->len + metadata->gps_tags->len > 0;
  g_autoptr (GBytes) exif = NULL;

  for (guint i = 0; !was_png && i < metadata->tags->len; i++)
    {
      const QdTag *tag = &g_array_index (metadata->tags, QdTag, i);
      g_autofree char *text = qd_tags_dup_text (metadata->tags, tag->id);

      if (qd_tag_get_keyword (tag->id) != NULL)
        add_text (chunks, qd_tag_get_keyword (tag->id), text);
      else
        needs_exif |= qd_exif_holds (tag);
    }
  for (guint i = 0; !was_png && i < metadata->comments->len; i++)
    {
      const char *name =
          g_bytes_get_data (g_array_index (metadata->comments, QdTag, i).value, NULL);

      add_text (chunks, name, name + strlen (name) + 1);
    }
  if (metadata->processing != NULL)
    add_text (chunks, qd_tag_get_keyword (QD_TAG_PROCESSING), metadata->processing);
  if (needs_exif && (exif = qd_exif_write (metadata)) != NULL)
    qd_tags_add_copy (chunks, &(QdTag){ QD_PNG_ID ("eXIf"), 0, exif });
  return chunks;
}

/* The place of each pixel's colour in the table that it came from. NULL if a filter made others. */
static guint8 *
find_indices (const QdPixels *pixels, const GArray *palette)
{
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *indices = g_try_malloc (qd_pixels_count (pixels));

  for (guint i = palette->len; i-- > 0;)
    {
      guint color = 0;

      for (int channel = 0; channel < pixels->channels; channel++)
        color = color << 8 | g_array_index (palette, QdPaletteEntry, i).rgba[channel] >> 8;
      g_hash_table_insert (places, GUINT_TO_POINTER (color), GUINT_TO_POINTER (i + 1));
    }
  for (gsize i = 0, place = 0, latest = G_MAXSIZE; indices != NULL && i < qd_pixels_count (pixels);
       i++)
    {
      guint color = 0;

      for (int channel = 0; channel < pixels->channels; channel++)
        color = color << 8 | pixels->data[i * pixels->channels + channel];
      if (color != latest
          && (place = GPOINTER_TO_UINT (g_hash_table_lookup (places, GUINT_TO_POINTER (color))))
                 == 0)
        return NULL;
      latest = color;
      indices[i] = place - 1;
    }
  return g_steal_pointer (&indices);
}

static guint8 *
find_shades (const QdPixels *pixels, int bits)
{
  guint8 *shades = g_try_malloc (qd_pixels_count (pixels));

  for (gsize i = 0; shades != NULL && i < qd_pixels_count (pixels); i++)
    shades[i] = pixels->data[i] >> (8 - bits);
  return shades;
}

/* A filter can give values past the table's end, so that is filled up. */
static void
set_palette (png_structp png, png_infop info, const Session *session, const QdPixels *pixels)
{
  const GArray *palette = session->palette;
  png_color colors[PNG_MAX_PALETTE_LENGTH] = { 0 };
  png_byte alphas[PNG_MAX_PALETTE_LENGTH];
  guint n = MIN (palette->len, PNG_MAX_PALETTE_LENGTH), n_alphas = 0;

  memset (alphas, G_MAXUINT8, sizeof alphas);
  for (guint i = 0; i < n; i++)
    {
      const guint16 *rgba = g_array_index (palette, QdPaletteEntry, i).rgba;

      colors[i] = (png_color){ rgba[0] >> 8, rgba[1] >> 8, rgba[2] >> 8 };
      alphas[i] = rgba[3] >> 8;
    }
  for (gsize i = 0; session->indices == NULL && i < qd_pixels_count (pixels); i++)
    n = MAX (n, pixels->data[i] + 1u);
  if (qd_pixels_has_no_data (pixels) && session->indices == NULL)
    alphas[(int) pixels->metadata->no_data] = 0;
  for (guint i = 0; i < n; i++)
    n_alphas = alphas[i] < G_MAXUINT8 ? i + 1 : n_alphas;

  png_set_PLTE (png, info, colors, n);
  if (n_alphas > 0)
    png_set_tRNS (png, info, alphas, n_alphas, NULL);
}

static void
set_header (png_structp png, png_infop info, const Session *session, const QdPixels *pixels)
{
  static const int color_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGBA };
  static const double units_per_metre[] = { 1, 100 / QD_CENTIMETRES_PER_INCH, 100 };
  const QdImageMetadata *metadata = pixels->metadata;
  const double x = round (metadata->resolution[0] * units_per_metre[metadata->unit]),
               y = round (metadata->resolution[1] * units_per_metre[metadata->unit]);

  png_set_IHDR (png, info, pixels->width, pixels->height, session->bits,
                session->palette != NULL ? PNG_COLOR_TYPE_PALETTE
                                         : color_types[pixels->channels - 1],
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (session->palette != NULL)
    set_palette (png, info, session, pixels);
  else if (qd_pixels_has_no_data (pixels))
    {
      const png_uint_16 key = metadata->no_data;

      png_set_tRNS (png, info, NULL, 0, &(png_color_16){ 0, key, key, key, key });
    }

  if (metadata->profile != NULL)
    png_set_iCCP (png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                  g_bytes_get_data (metadata->profile, NULL), g_bytes_get_size (metadata->profile));
  if (MIN (x, y) >= 1 && MAX (x, y) <= PNG_UINT_31_MAX)
    png_set_pHYs (png, info, x, y,
                  metadata->unit == QD_RESOLUTION_NONE ? PNG_RESOLUTION_UNKNOWN
                                                       : PNG_RESOLUTION_METER);
}

static gboolean
encode (png_structp png, png_infop info, const Session *session, const QdPixels *pixels)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  /* Some widespread sRGB profiles are slightly wrong, and are to be carried as they are. */
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_benign_errors (png, TRUE);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  set_header (png, info, session, pixels);

  /* Several times faster than the defaults, for files a few percent larger. */
  png_set_compression_level (png, 2);
  png_set_filter (png, 0, PNG_FILTER_SUB | PNG_FILTER_UP);

  png_write_info_before_PLTE (png, info);
  for (guint i = 0; i < session->chunks->len; i++)
    {
      const QdTag *chunk = &g_array_index (session->chunks, QdTag, i);

      png_write_chunk (png, (png_const_bytep) & (guint32){ GUINT32_TO_BE (chunk->id) },
                       g_bytes_get_data (chunk->value, NULL), g_bytes_get_size (chunk->value));
    }
  png_write_info (png, info);
  png_set_swap (png);
  png_set_packing (png);
  for (gsize y = 0; y < (gsize) pixels->height; y++)
    png_write_row (png, session->indices != NULL ? session->indices + y * pixels->width
                                                 : qd_pixels_get_row (pixels, y));
  png_write_end (png, NULL);
  return TRUE;
}

gboolean
qd_png_encode (QdImageWriter *writer, const QdPixels *pixels, GByteArray *bytes, GError **error)
{
  const QdImageMetadata *metadata = pixels->metadata;
  g_autoptr (GArray) chunks = list_chunks (metadata);
  const gboolean is_plain = pixels->type == QD_DATA_U8 && !qd_pixels_has_no_data (pixels);
  g_autofree guint8 *places = is_plain && metadata->png_palette != NULL && bytes == NULL
                                  ? find_indices (pixels, metadata->png_palette)
                                  : NULL;
  g_autofree guint8 *shades = is_plain && metadata->packed_bits > 0 && pixels->channels == 1
                                  ? find_shades (pixels, metadata->packed_bits)
                                  : NULL;
  Session session = { writer->output,
                      bytes,
                      chunks,
                      places != NULL ? metadata->png_palette : metadata->palette,
                      places != NULL ? places : shades,
                      shades != NULL ? metadata->packed_bits
                                     : 8 * (int) qd_data_types[pixels->type].size,
                      error };
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_set_write_fn (png, &session, write_bytes, flush_nothing);
  done = encode (png, info, &session, pixels);
  png_destroy_write_struct (&png, &info);
  return done;
}
