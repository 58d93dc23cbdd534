#include "qd-figure.h"

#include "qd-file.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <png.h>
#include <zlib.h>

static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  qd_output_write (output, data, size);
  return CAIRO_STATUS_SUCCESS;
}

static void
write_png_bytes (png_structp png, png_bytep data, size_t size)
{
  qd_output_write (png_get_io_ptr (png), data, size);
}

static void
flush_nothing (png_structp png)
{
}

typedef struct
{
  gboolean is_opaque, is_grey;
  gboolean is_texture; /* many pixels differ clearly from the one before */
} Look;

static Look
look_at (cairo_surface_t *surface)
{
  const int width = cairo_image_surface_get_width (surface),
            height = cairo_image_surface_get_height (surface);
  guint32 common = G_MAXUINT32, colour = 0;
  gsize steps = 0;

  cairo_surface_flush (surface);
  for (int y = 0; y < height; y++)
    {
      const guint32 *pixels = qd_surface_row (surface, y);

      for (int x = 0; x < width; x++)
        {
          common &= pixels[x];
          colour |= (pixels[x] ^ pixels[x] >> 8) & 0xFFFF;
          steps += abs ((guint8) (pixels[x] >> 8) - (guint8) (pixels[MAX (x - 1, 0)] >> 8)) > 4;
        }
    }
  return (Look){ common >> 24 == 0xFF, colour == 0, 6 * steps > (gsize) width * height };
}

/* Fills @row, which has room for three bytes a pixel. */
static gboolean
encode_png (png_structp png,
            png_infop info,
            cairo_surface_t *surface,
            gboolean is_grey,
            guint8 *row)
{
  const int width = cairo_image_surface_get_width (surface),
            height = cairo_image_surface_get_height (surface);

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_IHDR (png, info, width, height, 8, is_grey ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter (png, 0, PNG_FILTER_SUB);
  png_set_compression_strategy (png, Z_RLE);
  png_write_info (png, info);
  for (int y = 0; y < height; y++)
    {
      const guint32 *pixels = qd_surface_row (surface, y);
      guint8 *out = row;

      for (int x = 0; x < width; x++)
        {
          if (!is_grey)
            {
              *out++ = pixels[x] >> 16;
              *out++ = pixels[x] >> 8;
            }
          *out++ = pixels[x];
        }
      png_write_row (png, row);
    }
  png_write_end (png, NULL);
  return TRUE;
}

/* Encoding is most of what a batch of frames costs. A texture has no repeats to find, so not
 * looking for them is several times faster, for a file a few percent larger. */
static cairo_status_t
write_png (cairo_surface_t *surface, QdOutput *output)
{
  const Look look = look_at (surface);
  g_autofree guint8 *row = g_malloc_n (cairo_image_surface_get_width (surface), 3);
  png_structp png;
  png_infop info;
  gboolean done;

  if (!look.is_opaque || !(look.is_texture || look.is_grey))
    return cairo_surface_write_to_png_stream (surface, write_bytes, output);

  png = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  info = png_create_info_struct (png);
  png_set_write_fn (png, output, write_png_bytes, flush_nothing);
  done = info != NULL && encode_png (png, info, surface, look.is_grey, row);
  png_destroy_write_struct (&png, &info);
  return done ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

static gboolean
paint (cairo_surface_t *surface, QdSize size, QdDrawFunc draw, gpointer data, GError **error)
{
  const QdTheme *theme = qd_theme_get (FALSE);
  cairo_t *cr = cairo_create (surface);

  qd_paint_set_color (cr, theme->background);
  cairo_paint (cr);
  draw (cr, &(QdRect){ 0, 0, size.width, size.height }, theme, data);
  return qd_paint_finish (cr, error);
}

gboolean
qd_figure_save (const char *path,
                QdSize size,
                double scale,
                QdDrawFunc draw,
                gpointer data,
                GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (QdSurface) surface = NULL;
  const gboolean is_png = !qd_file_has_extension (path, ".svg .pdf");

  if (output == NULL || !qd_paint_check_room (error))
    return FALSE;

  if (qd_file_has_extension (path, ".svg"))
    surface = cairo_svg_surface_create_for_stream (write_bytes, output, size.width, size.height);
  else if (!is_png)
    surface = cairo_pdf_surface_create_for_stream (write_bytes, output, size.width, size.height);
  else if ((surface = qd_surface_new (size.width * scale, size.height * scale, error)) != NULL)
    cairo_surface_set_device_scale (surface, scale, scale);
  else
    return FALSE;

  if (!paint (surface, size, draw, data, error)
      || (is_png && !qd_paint_check_status (write_png (surface, output), error)))
    return FALSE;

  /* An SVG or a PDF is written only now. */
  cairo_surface_finish (surface);
  return qd_paint_check_status (cairo_surface_status (surface), error)
         && qd_output_commit (output, error);
}
