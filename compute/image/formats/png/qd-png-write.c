#include "qd-exif.h"
#include "qd-gaps.h"
#include "qd-png-private.h"

/* tEXt is in Latin-1, and iTXt in UTF-8 after two flags, a language and a translated name. */
static void
add_text (GByteArray *chunks, const char *name, const char *text)
{
  const gboolean is_plain = g_str_is_ascii (text) && !g_str_has_prefix (name, "XML:");
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) chunk = g_string_new (name);

  g_string_append (g_string_append_len (chunk, "\0\0\0\0", is_plain ? 1 : 5), valid);
  qd_png_append_chunk (chunks, is_plain ? QD_PNG_ID ("tEXt") : QD_PNG_ID ("iTXt"), chunk->str,
                       chunk->len);
}

static void
add_chunk (GByteArray *chunks, guint32 id, GBytes *value)
{
  qd_png_append_chunk (chunks, id, g_bytes_get_data (value, NULL), g_bytes_get_size (value));
}

static GByteArray *
format_chunks (const QdImageMetadata *metadata)
{
  const gboolean was_png = metadata->png_chunks != NULL;
  GByteArray *chunks = g_byte_array_new ();
  gboolean needs_exif = metadata->exif != NULL || metadata->orientation != 1
                        || metadata->exif_tags->len + metadata->gps_tags->len > 0;
  g_autoptr (GBytes) exif = NULL;

  for (guint i = 0; was_png && i < metadata->png_chunks->len; i++)
    {
      const QdTag *chunk = &g_array_index (metadata->png_chunks, QdTag, i);

      if (chunk->id != QD_PNG_ID ("pCAL") || metadata->calibration == QD_CALIBRATION_WHOLE)
        add_chunk (chunks, chunk->id, chunk->value);
    }
  for (guint i = 0; !was_png && i < metadata->tags->len; i++)
    {
      const QdTag *tag = &g_array_index (metadata->tags, QdTag, i);
      g_autofree char *text = qd_tags_dup_text (metadata->tags, tag->id);

      if (qd_tag_get_keyword (tag->id) != NULL)
        add_text (chunks, qd_tag_get_keyword (tag->id), text);
      else
        needs_exif |= qd_exif_holds (tag);
    }
  for (guint i = 0; !was_png && i < metadata->comments->len; i += 2)
    add_text (chunks, metadata->comments->pdata[i], metadata->comments->pdata[i + 1]);
  if (metadata->processing != NULL)
    add_text (chunks, qd_tag_get_keyword (QD_TAG_PROCESSING), metadata->processing);
  if (needs_exif && (exif = qd_exif_write (metadata)) != NULL)
    add_chunk (chunks, QD_PNG_ID ("eXIf"), exif);
  return chunks;
}

/* FALSE if a pixel has a colour that is not in @by_color, which gives each index plus one. */
static gboolean
look_up_row (const QdPixels *pixels, int y, GHashTable *by_color, guint8 *indices)
{
  const guint8 *samples = qd_pixels_get_row (pixels, y);

  for (gsize x = 0, found = 0, latest = G_MAXSIZE; x < (gsize) pixels->width; x++)
    {
      guint color = 0;

      for (int channel = 0; channel < pixels->channels; channel++)
        color = color << 8 | *samples++;
      if (color != latest
          && (found = GPOINTER_TO_UINT (g_hash_table_lookup (by_color, GUINT_TO_POINTER (color))))
                 == 0)
        return FALSE;
      latest = color;
      indices[x] = found - 1;
    }
  return TRUE;
}

/* Each pixel's index in the palette that it came from. NULL if a filter made other colours. */
static guint8 *
find_indices (const QdPixels *pixels, const GArray *palette, int threads)
{
  g_autoptr (GHashTable) by_color = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *indices = g_try_malloc (qd_pixels_count (pixels));
  gboolean has_failed = FALSE;

  for (guint i = palette->len; i-- > 0;)
    {
      guint color = 0;

      for (int channel = 0; channel < pixels->channels; channel++)
        color = color << 8 | qd_palette_look_up (palette, i, channel);
      g_hash_table_insert (by_color, GUINT_TO_POINTER (color), GUINT_TO_POINTER (i + 1));
    }

#pragma omp parallel for reduction(|| : has_failed) num_threads(threads)
  for (int y = 0; y < pixels->height; y++)
    has_failed = has_failed || indices == NULL
                 || !look_up_row (pixels, y, by_color, indices + (gsize) y * pixels->width);
  return has_failed ? NULL : g_steal_pointer (&indices);
}

/* Undoes the scaling of samples of a few @bits to 0–255. */
static guint8 *
find_shades (const QdPixels *pixels, int bits)
{
  guint8 *shades = g_try_malloc (qd_pixels_count (pixels));

  for (gsize i = 0; shades != NULL && i < qd_pixels_count (pixels); i++)
    shades[i] = pixels->data[i] >> (8 - bits);
  return shades;
}

/* The palette grows to cover every index that the image uses. */
static void
set_palette (QdPngImage *image, const GArray *palette)
{
  guint8 greatest = 0;

#pragma omp simd reduction(max : greatest)
  for (gsize i = 0; i < (gsize) image->width * image->height; i++)
    greatest = MAX (greatest, image->rows[i]);
  image->n_colors = CLAMP (palette->len, greatest + 1u, QD_PNG_MAX_COLORS);

  for (guint i = 0; i < image->n_colors; i++)
    for (int channel = 0; channel < 4; channel++)
      image->palette[i][channel] = qd_palette_look_up (palette, i, channel);
}

static void
set_resolution (QdPngImage *image, const QdImageMetadata *metadata)
{
  static const double units_per_metre[] = { 1, 100 / QD_CENTIMETRES_PER_INCH, 100 };
  const double x = round (metadata->resolution[0] * units_per_metre[metadata->unit]),
               y = round (metadata->resolution[1] * units_per_metre[metadata->unit]);

  if (MIN (x, y) >= 1 && MAX (x, y) <= G_MAXINT32)
    {
      image->resolution[0] = x;
      image->resolution[1] = y;
      image->is_per_metre = metadata->unit != QD_RESOLUTION_NONE;
    }
}

gboolean
qd_png_write_plane (const QdImageWriter *writer,
                    const QdPixels *pixels,
                    GByteArray *bytes,
                    GError **error)
{
  const QdImageMetadata *metadata = pixels->metadata;
  const int threads = qd_job_get_threads (writer->job);
  const gboolean has_no_data = qd_pixels_has_no_data (pixels);
  const gboolean may_pack = pixels->type == QD_DATA_U8 && !has_no_data;
  g_autoptr (GByteArray) chunks = format_chunks (metadata);
  g_autofree guint8 *packed = NULL;
  QdPngImage image = { pixels->width,
                       pixels->height,
                       pixels->channels,
                       8 * (int) qd_data_types[pixels->type].size,
                       QD_PNG_PHOTO,
                       pixels->data,
                       qd_pixels_get_row_bytes (pixels),
                       writer->fetch,
                       writer->fetch_data,
                       .has_color_key = has_no_data,
                       .color_key = has_no_data ? metadata->no_data : 0,
                       .profile = metadata->profile,
                       .chunks = chunks };

  /* The frames of an animation must all be stored alike. */
  if (may_pack && metadata->png_palette != NULL && bytes == NULL
      && (packed = find_indices (pixels, metadata->png_palette, threads)) != NULL)
    {
      image.channels = 1;
      image.stride = pixels->width;
      image.rows = packed;
      set_palette (&image, metadata->png_palette);
    }
  else if (may_pack && metadata->packed_bits > 0 && pixels->channels == 1
           && (packed = find_shades (pixels, metadata->packed_bits)) != NULL)
    {
      image.bits = metadata->packed_bits;
      image.rows = packed;
    }
  else if (metadata->palette != NULL)
    set_palette (&image, metadata->palette);

  set_resolution (&image, metadata);
  return qd_png_write (&image, (QdPngSink){ bytes == NULL ? writer->output : NULL, bytes }, threads,
                       qd_job_get_cancellable (writer->job), error);
}
