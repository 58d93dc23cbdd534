#include "qd-figure.h"

#include "qd-file.h"
#include "qd-paint-bands.h"
#include "qd-png-encoder.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  qd_output_write (output, data, size);
  return CAIRO_STATUS_SUCCESS;
}

/* Opaque pixels, on their way to a PNG. */
typedef struct
{
  cairo_surface_t *surface;
  int width;
  gboolean is_grey;
} Raster;

static const guint8 *
pack_rows (gpointer data, int first, int n_rows, guint8 *scratch, GError **error)
{
  const Raster *raster = data;
  const guint32 *pixels = qd_surface_row (raster->surface, first);
  const gsize n = (gsize) raster->width * n_rows;

  if (raster->is_grey)
    {
#pragma omp simd
      for (gsize i = 0; i < n; i++)
        scratch[i] = pixels[i];
      return scratch;
    }

  /* Four bytes are stored faster than three, and the next pixel overwrites the fourth. */
  for (gsize i = 0; i + 1 < n; i++)
    memcpy (scratch + 3 * i, &(guint32){ GUINT32_TO_BE (pixels[i] << 8) }, 4);
  memcpy (scratch + 3 * (n - 1), &(guint32){ GUINT32_TO_BE (pixels[n - 1] << 8) }, 3);
  return scratch;
}

/* A figure is compressed as a photograph if it is grey, or if many pixels differ clearly from the
 * one before. */
static QdPngImage
describe_raster (Raster *raster, int threads)
{
  const int width = raster->width, height = cairo_image_surface_get_height (raster->surface);
  guint32 color = 0;
  gsize steps = 0;

#pragma omp parallel for num_threads(threads) reduction(| : color) reduction(+ : steps)
  for (int y = 0; y < height; y++)
    {
      const guint32 *pixels = qd_surface_row (raster->surface, y);
      guint32 row_color = (pixels[0] ^ pixels[0] >> 8) & 0xFFFF, row_steps = 0;

#pragma omp simd reduction(| : row_color) reduction(+ : row_steps)
      for (int x = 1; x < width; x++)
        {
          row_color |= (pixels[x] ^ pixels[x] >> 8) & 0xFFFF;
          row_steps += abs ((int) (pixels[x] >> 8 & 255) - (int) (pixels[x - 1] >> 8 & 255)) > 4;
        }
      color |= row_color;
      steps += row_steps;
    }
  raster->is_grey = color == 0;
  return (QdPngImage){ width,
                       height,
                       .channels = color == 0 ? 1 : 3,
                       .bits = 8,
                       .content = color == 0 || 6 * steps > (gsize) width * height ? QD_PNG_PHOTO
                                                                                   : QD_PNG_DRAWING,
                       .stride = color == 0 ? width : 3 * width,
                       .fetch = pack_rows,
                       .fetch_data = raster };
}

static void
draw_paper (cairo_t *band, double top, double bottom, gconstpointer theme)
{
  qd_paint_set_color (band, ((const QdTheme *) theme)->background);
  cairo_paint (band);
}

/* Destroys @cr. */
static gboolean
paint (cairo_t *cr, QdSize size, QdDrawFunc draw, gpointer data, GError **error)
{
  const QdTheme *theme = qd_theme_get (FALSE);

  qd_paint_in_bands (cr, draw_paper, theme);
  draw (cr, &(QdRect){ 0, 0, size.width, size.height }, theme, data);
  return qd_paint_finish (cr, error);
}

static gboolean
write_png (QdPngSink sink,
           QdSize size,
           double scale,
           QdDrawFunc draw,
           gpointer data,
           QdJob *job,
           GError **error)
{
  g_autoptr (QdSurface) surface = qd_surface_new (size.width * scale, size.height * scale, error);
  const int threads = job != NULL ? qd_job_get_threads (job) : 1;
  Raster raster = { surface, size.width * scale };
  QdPngImage image;
  cairo_t *cr;

  if (surface == NULL)
    return FALSE;
  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  qd_paint_set_threads (cr, threads);
  if (!paint (cr, size, draw, data, error))
    return FALSE;

  cairo_surface_flush (surface);
  image = describe_raster (&raster, threads);
  return qd_png_write (&image, sink, threads, job != NULL ? qd_job_get_cancellable (job) : NULL,
                       error);
}

GByteArray *
qd_figure_encode_png (QdSize size,
                      double scale,
                      QdDrawFunc draw,
                      gpointer data,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();

  if (!qd_paint_check_room (error)
      || !write_png ((QdPngSink){ .bytes = png }, size, scale, draw, data, job, error))
    return NULL;
  return g_steal_pointer (&png);
}

gboolean
qd_figure_save (const char *path,
                QdSize size,
                double scale,
                QdDrawFunc draw,
                gpointer data,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (QdSurface) surface = NULL;

  if (output == NULL || !qd_paint_check_room (error))
    return FALSE;

  if (!qd_file_has_extension (path, ".svg .pdf"))
    return write_png ((QdPngSink){ output }, size, scale, draw, data, job, error)
           && qd_output_commit (output, error);

  surface =
      qd_file_has_extension (path, ".svg")
          ? cairo_svg_surface_create_for_stream (write_bytes, output, size.width, size.height)
          : cairo_pdf_surface_create_for_stream (write_bytes, output, size.width, size.height);
  if (!paint (cairo_create (surface), size, draw, data, error))
    return FALSE;

  /* An SVG or a PDF is written only now. */
  cairo_surface_finish (surface);
  return qd_paint_check_status (cairo_surface_status (surface), error)
         && qd_output_commit (output, error);
}
