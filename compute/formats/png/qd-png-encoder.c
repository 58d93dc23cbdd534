#include "qd-png-encoder.h"

#include <png.h>
#include <zlib.h>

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
  const QdPngSink *sink = png_get_io_ptr (png);

  if (sink->bytes != NULL)
    g_byte_array_append (sink->bytes, data, size);
  else
    qd_output_write (sink->output, data, size);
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

/* Both are several times faster than libpng's defaults, for files a few percent larger. */
static void
set_compression (png_structp png, QdPngContent content)
{
  if (content == QD_PNG_PHOTO)
    {
      png_set_filter (png, 0, PNG_FILTER_SUB | PNG_FILTER_UP);
      png_set_compression_level (png, 2);
    }
  else if (content == QD_PNG_TEXTURE)
    {
      png_set_filter (png, 0, PNG_FILTER_SUB);
      png_set_compression_strategy (png, Z_RLE);
    }
}

/* libpng reports errors by longjmp, so whatever must be freed belongs to the caller. */
static gboolean
write_file (png_structp png, png_infop info, const QdPngImage *image)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  /* Some widespread sRGB profiles are slightly wrong, and are to be copied as they are. */
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_benign_errors (png, TRUE);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  set_header (png, info, image);
  set_compression (png, image->content);

  png_write_info_before_PLTE (png, info);
  if (image->chunks != NULL)
    write_bytes (png, image->chunks->data, image->chunks->len);
  png_write_info (png, info);
  png_set_swap (png);
  png_set_packing (png);
  for (int y = 0; y < image->height; y++)
    png_write_row (png, image->rows + y * image->stride);
  png_write_end (png, NULL);
  return TRUE;
}

gboolean
qd_png_write (const QdPngImage *image, QdPngSink sink, GError **error)
{
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_set_write_fn (png, &sink, write_bytes, NULL);
  done = info != NULL ? write_file (png, info, image) : qd_fail_for_memory (image->stride, error);
  png_destroy_write_struct (&png, &info);
  return done;
}
