#include "qd-image-formats.h"

#include <png.h>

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

static gboolean
decode (png_structp png, png_infop info, Session *session, QdJob *job)
{
  int passes;

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_read_fn (png, session, read_bytes);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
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
    session.pixels =
        qd_pixels_orient (session.pixels, qd_exif_find_orientation (exif, exif_size), job, error);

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

static gboolean
encode (png_structp png, png_infop info, const QdPixels *pixels, const char *note)
{
  static const int color_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGBA };

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_IHDR (png, info, pixels->width, pixels->height,
                8 * qd_sample_type_get_size (pixels->type), color_types[pixels->channels - 1],
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (note != NULL)
    png_set_text (png, info, &(png_text){ PNG_TEXT_COMPRESSION_NONE, "Description", (char *) note },
                  1);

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
write_png (const QdPixels *pixels, const char *note, QdOutput *output, GError **error)
{
  Session session = { .error = error };
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  png_infop info = png_create_info_struct (png);
  gboolean done;

  png_set_write_fn (png, output, write_bytes, flush_nothing);
  done = encode (png, info, pixels, note);
  png_destroy_write_struct (&png, &info);
  return done;
}

const QdImageFormat qd_png_format = {
  "PNG", ".png", QD_SAMPLE_U16, TRUE, sniff, read_png, write_png
};
