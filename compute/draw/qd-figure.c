#include "qd-figure.h"

#include "qd-file.h"
#include "qd-png-encoder.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  qd_output_write (output, data, size);
  return CAIRO_STATUS_SUCCESS;
}

/* Turns each opaque pixel into one grey byte or three of colour, in place. */
static void
pack_row (guint32 *pixels, int width, gboolean is_grey)
{
  guint8 *out = (guint8 *) pixels;

  for (int x = 0; x < width; x++)
    {
      const guint32 pixel = pixels[x];

      if (!is_grey)
        {
          *out++ = pixel >> 16;
          *out++ = pixel >> 8;
        }
      *out++ = pixel;
    }
}

/* Overwrites @surface with the PNG's rows. A figure counts as a texture if it is grey, or if many
 * pixels differ clearly from the one before. */
static QdPngImage
pack_surface (cairo_surface_t *surface)
{
  const int width = cairo_image_surface_get_width (surface),
            height = cairo_image_surface_get_height (surface);
  guint32 color = 0;
  gsize steps = 0;

  cairo_surface_flush (surface);
  for (int y = 0; y < height; y++)
    {
      const guint32 *pixels = qd_surface_row (surface, y);

      for (int x = 0; x < width; x++)
        {
          color |= (pixels[x] ^ pixels[x] >> 8) & 0xFFFF;
          steps += abs ((guint8) (pixels[x] >> 8) - (guint8) (pixels[MAX (x - 1, 0)] >> 8)) > 4;
        }
    }
  for (int y = 0; y < height; y++)
    pack_row (qd_surface_row (surface, y), width, color == 0);
  return (QdPngImage){ width,
                       height,
                       .channels = color == 0 ? 1 : 3,
                       .bits = 8,
                       .content = color == 0 || 6 * steps > (gsize) width * height ? QD_PNG_TEXTURE
                                                                                   : QD_PNG_DRAWING,
                       .rows = cairo_image_surface_get_data (surface),
                       .stride = cairo_image_surface_get_stride (surface) };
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

static gboolean
write_png (QdPngSink sink,
           QdSize size,
           double scale,
           QdDrawFunc draw,
           gpointer data,
           GError **error)
{
  g_autoptr (QdSurface) surface = qd_surface_new (size.width * scale, size.height * scale, error);
  QdPngImage image;

  if (surface == NULL)
    return FALSE;
  cairo_surface_set_device_scale (surface, scale, scale);
  if (!paint (surface, size, draw, data, error))
    return FALSE;

  /* With a header that is always valid, libpng can only fail for want of memory. */
  image = pack_surface (surface);
  return qd_png_write (&image, sink, NULL) || qd_paint_check_status (CAIRO_STATUS_NO_MEMORY, error);
}

GByteArray *
qd_figure_encode_png (QdSize size, double scale, QdDrawFunc draw, gpointer data, GError **error)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();

  if (!qd_paint_check_room (error)
      || !write_png ((QdPngSink){ .bytes = png }, size, scale, draw, data, error))
    return NULL;
  return g_steal_pointer (&png);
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

  if (output == NULL || !qd_paint_check_room (error))
    return FALSE;

  if (!qd_file_has_extension (path, ".svg .pdf"))
    return write_png ((QdPngSink){ output }, size, scale, draw, data, error)
           && qd_output_commit (output, error);

  surface =
      qd_file_has_extension (path, ".svg")
          ? cairo_svg_surface_create_for_stream (write_bytes, output, size.width, size.height)
          : cairo_pdf_surface_create_for_stream (write_bytes, output, size.width, size.height);
  if (!paint (surface, size, draw, data, error))
    return FALSE;

  /* An SVG or a PDF is written only now. */
  cairo_surface_finish (surface);
  return qd_paint_check_status (cairo_surface_status (surface), error)
         && qd_output_commit (output, error);
}
