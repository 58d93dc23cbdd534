#include "qd-raster.h"

static const guint8 *
fetch_grey (gpointer image, int first, int n_rows, guint8 *scratch, GError **error)
{
  const guint32 *pixels = qd_surface_row (image, first);
  const gsize n = (gsize) cairo_image_surface_get_width (image) * n_rows;

#pragma omp simd
  for (gsize i = 0; i < n; i++)
    scratch[i] = pixels[i];
  return scratch;
}

/* Four bytes are stored faster than three, and the next pixel overwrites the fourth. */
static const guint8 *
fetch_rgb (gpointer image, int first, int n_rows, guint8 *scratch, GError **error)
{
  const guint32 *pixels = qd_surface_row (image, first);
  const gsize last = (gsize) cairo_image_surface_get_width (image) * n_rows - 1;

  for (gsize i = 0; i < last; i++)
    memcpy (scratch + 3 * i, &(guint32){ GUINT32_TO_BE (pixels[i] << 8) }, 4);
  memcpy (scratch + 3 * last, &(guint32){ GUINT32_TO_BE (pixels[last] << 8) }, 3);
  return scratch;
}

/* cairo's colours are multiplied by their alpha, and a PNG's are not. */
static const guint8 *
fetch_rgba (gpointer image, int first, int n_rows, guint8 *scratch, GError **error)
{
  const guint32 *pixels = qd_surface_row (image, first);
  const gsize n = (gsize) cairo_image_surface_get_width (image) * n_rows;

  for (gsize i = 0; i < n; i++)
    {
      const guint alpha = pixels[i] >> 24;

      memcpy (scratch + 4 * i, &(guint32){ GUINT32_TO_BE (pixels[i] << 8 | alpha) }, 4);
      for (int channel = 0; alpha > 0 && alpha < 255 && channel < 3; channel++)
        scratch[4 * i + channel] = (scratch[4 * i + channel] * 255 + alpha / 2) / alpha;
    }
  return scratch;
}

/* An image counts as a photograph if it is grey, or if many pixels differ clearly from the one
 * before. */
static QdPngImage
describe (cairo_surface_t *image, int threads)
{
  const int width = cairo_image_surface_get_width (image),
            height = cairo_image_surface_get_height (image);
  guint32 color = 0, clear = 0;
  gsize steps = 0;
  int channels;

#pragma omp parallel for num_threads(threads) reduction(| : color, clear) reduction(+ : steps)
  for (int y = 0; y < height; y++)
    {
      const guint32 *pixels = qd_surface_row (image, y);
      guint32 row_steps = 0;

      color |= pixels[0] ^ pixels[0] >> 8;
      clear |= ~pixels[0];
#pragma omp simd reduction(| : color, clear) reduction(+ : row_steps)
      for (int x = 1; x < width; x++)
        {
          color |= pixels[x] ^ pixels[x] >> 8;
          clear |= ~pixels[x];
          row_steps += abs ((int) (pixels[x] >> 8 & 255) - (int) (pixels[x - 1] >> 8 & 255)) > 4;
        }
      steps += row_steps;
    }

  channels = clear >> 24 != 0 ? 4 : (color & 0xFFFF) != 0 ? 3 : 1;
  return (QdPngImage){
    width,
    height,
    channels,
    8,
    .content = channels == 1 || 6 * steps > (gsize) width * height ? QD_PNG_PHOTO : QD_PNG_DRAWING,
    .stride = (gsize) channels * width,
    .fetch = channels == 1   ? fetch_grey
             : channels == 3 ? fetch_rgb
                             : fetch_rgba,
    .fetch_data = image,
  };
}

gboolean
qd_raster_write_png (cairo_surface_t *image,
                     QdPngSink sink,
                     int threads,
                     GCancellable *cancellable,
                     GError **error)
{
  QdPngImage png;

  cairo_surface_flush (image);
  png = describe (image, threads);
  return qd_png_write (&png, sink, threads, cancellable, error);
}
