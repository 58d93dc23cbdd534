#include "qd-image-formats.h"

#include <png.h>

/* These say what the colours mean. libpng passes them through when told that it does not know them.
 */
static const png_byte color_chunks[][5] = { "gAMA", "cHRM", "sRGB", "cICP" };

/* libpng reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  const guint8 *data;
  gsize left;
  QdPixels *pixels;
  GError **error;
} Session;

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 8 && png_sig_cmp (head, 0, 8) == 0;
}

static void
on_error (png_structp png, const char *message)
{
  Session *session = png_get_error_ptr (png);

  g_set_error (session->error, QD_ERROR, QD_ERROR_INPUT, _ ("The PNG data is damaged: %s."),
               message);
  png_longjmp (png, 1);
}

/* Warnings are about ancillary chunks, which the samples do not depend on. */
static void
on_warning (png_structp png, const char *message)
{
}

static void
read_bytes (png_structp png, png_bytep target, size_t size)
{
  Session *session = png_get_io_ptr (png);

  if (size > session->left)
    png_error (png, _ ("the file ends too soon"));
  memcpy (target, session->data, size);
  session->data += size;
  session->left -= size;
}

static void
read_metadata (png_structp png, png_infop info, QdImageMetadata *metadata)
{
  png_unknown_chunkp chunks;
  png_uint_32 size, x, y;
  png_bytep profile;
  png_charp name;
  int compression, unit;
  const int n_chunks = png_get_unknown_chunks (png, info, &chunks);

  for (int i = 0; i < n_chunks; i++)
    qd_image_tags_add (metadata->png_colors, png_get_uint_32 (chunks[i].name), chunks[i].data,
                       chunks[i].size);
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

/* Some widespread sRGB profiles are slightly wrong, and are to be carried as they are. */
static void
pass_colors_through (png_structp png)
{
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) color_chunks,
                               G_N_ELEMENTS (color_chunks));
  png_set_benign_errors (png, TRUE);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
}

static gboolean
decode (png_structp png, png_infop info, Session *session, QdJob *job)
{
  int passes;

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_read_fn (png, session, read_bytes);
  pass_colors_through (png);
  png_read_info (png, info);
  /* Deflate packs at most 1032 to 1. */
  if ((double) png_get_rowbytes (png, info) * png_get_image_height (png, info)
      > 1100.0 * session->left)
    png_error (png, _ ("the file is too short for the size that it claims"));

  png_set_expand (png);
  png_set_swap (png);
  passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);

  session->pixels = qd_pixels_new (
      png_get_image_width (png, info), png_get_image_height (png, info),
      png_get_channels (png, info),
      png_get_bit_depth (png, info) == 16 ? QD_SAMPLE_U16 : QD_SAMPLE_U8, job, session->error);
  if (session->pixels == NULL)
    return FALSE;

  read_metadata (png, info, session->pixels->metadata);
  for (int pass = 0; pass < passes; pass++)
    for (int y = 0; y < session->pixels->height; y++)
      {
        if (qd_job_check_cancelled (job, session->error))
          return FALSE;
        png_read_row (png, qd_pixels_get_row (session->pixels, y), NULL);
      }
  return TRUE;
}

static QdPixels *
read_png (const guint8 *data, gsize size, QdJob *job, GError **error)
{
  Session session = { data, size, NULL, error };
  png_structp png = png_create_read_struct (PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  png_uint_32 exif_size = 0;
  png_bytep exif = NULL;

  if (!decode (png, info, &session, job))
    g_clear_pointer (&session.pixels, qd_pixels_unref);
  else if (png_get_eXIf_1 (png, info, &exif_size, &exif) != 0)
    session.pixels = qd_pixels_orient (
        session.pixels, qd_exif_read (exif, exif_size, session.pixels->metadata), job, error);

  png_destroy_read_struct (&png, &info, NULL);
  return session.pixels;
}

static void
write_bytes (png_structp png, png_bytep data, size_t size)
{
  qd_output_write (png_get_io_ptr (png), data, size);
}

static void
flush_nothing (png_structp png)
{
}

static void
write_metadata (png_structp png, png_infop info, const QdImageMetadata *metadata)
{
  static const double units_per_metre[] = { 1, 100 / QD_CENTIMETRES_PER_INCH, 100 };
  const double x = round (metadata->resolution[0] * units_per_metre[metadata->unit]),
               y = round (metadata->resolution[1] * units_per_metre[metadata->unit]);

  for (guint i = 0; i < metadata->png_colors->len; i++)
    {
      const QdImageTag *tag = &g_array_index (metadata->png_colors, QdImageTag, i);
      png_unknown_chunk chunk = { .location = PNG_HAVE_IHDR };

      png_save_uint_32 (chunk.name, tag->id);
      chunk.data = (png_bytep) g_bytes_get_data (tag->value, &chunk.size);
      png_set_unknown_chunks (png, info, &chunk, 1);
    }
  if (metadata->profile != NULL)
    png_set_iCCP (png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                  g_bytes_get_data (metadata->profile, NULL), g_bytes_get_size (metadata->profile));
  if (MIN (x, y) >= 1 && MAX (x, y) <= PNG_UINT_31_MAX)
    png_set_pHYs (png, info, x, y,
                  metadata->unit == QD_RESOLUTION_NONE ? PNG_RESOLUTION_UNKNOWN
                                                       : PNG_RESOLUTION_METER);
  if (metadata->description != NULL)
    png_set_text (png, info,
                  &(png_text){ PNG_TEXT_COMPRESSION_NONE, "Description", metadata->description },
                  1);
}

static gboolean
encode (png_structp png, png_infop info, const QdPixels *pixels)
{
  static const int color_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGBA };

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  pass_colors_through (png);
  png_set_IHDR (png, info, pixels->width, pixels->height,
                8 * qd_sample_type_get_size (pixels->type), color_types[pixels->channels - 1],
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  write_metadata (png, info, pixels->metadata);

  /* Several times faster than the defaults, for files a few percent larger. */
  png_set_compression_level (png, 2);
  png_set_filter (png, 0, PNG_FILTER_SUB | PNG_FILTER_UP);

  png_write_info (png, info);
  png_set_swap (png);
  for (int y = 0; y < pixels->height; y++)
    png_write_row (png, qd_pixels_get_row (pixels, y));
  png_write_end (png, NULL);
  return TRUE;
}

static gboolean
write_png (const QdPixels *pixels, QdOutput *output, GError **error)
{
  Session session = { .error = error };
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_set_write_fn (png, output, write_bytes, flush_nothing);
  done = encode (png, info, pixels);
  png_destroy_write_struct (&png, &info);
  return done;
}

const QdImageFormat qd_png_format = {
  "PNG", ".png", QD_SAMPLE_U16, TRUE, sniff, read_png, write_png
};
