#include "qd-image-display.h"

#include "qd-colormap.h"
#include "qd-sort.h"

#define SURVEY_PIXELS 20000
#define CLIPPED_FRACTION 0.001

static inline double
get_change (const QdPixels *pixels, const QdPixels *base, gsize index)
{
  return fabs (qd_pixels_get_value (pixels, index) - qd_pixels_get_value (base, index));
}

GArray *
qd_pixels_sample (const QdPixels *pixels, const QdPixels *base)
{
  const gsize n_pixels = (gsize) pixels->width * pixels->height, n = MIN (n_pixels, SURVEY_PIXELS);
  GArray *values =
      g_array_sized_new (FALSE, FALSE, sizeof (double), n * qd_pixels_count_colors (pixels));

  for (gsize i = 0; i < n; i++)
    for (int channel = 0; channel < qd_pixels_count_colors (pixels); channel++)
      {
        const gsize pixel =
            n == n_pixels ? i : (gsize) (fmod (i * 0.6180339887498949, 1) * n_pixels);
        const gsize index = pixel * pixels->channels + channel;
        const double value =
            base != NULL ? get_change (pixels, base, index) : qd_pixels_get_value (pixels, index);

        if (isfinite (value))
          g_array_append_val (values, value);
      }
  qd_sort_doubles ((double *) values->data, values->len);
  return values;
}

QdStretch
qd_stretch_choose (const QdPixels *pixels)
{
  const QdStretch whole = { 0, qd_sample_type_get_full (pixels->type) };
  g_autoptr (GArray) values = pixels->type != QD_SAMPLE_U8 ? qd_pixels_sample (pixels, NULL) : NULL;
  QdStretch stretch;

  if (values == NULL || values->len == 0)
    return whole;

  stretch.low = qd_sorted_quantile ((double *) values->data, values->len, CLIPPED_FRACTION);
  stretch.high = qd_sorted_quantile ((double *) values->data, values->len, 1 - CLIPPED_FRACTION);
  return stretch.high > stretch.low
             ? stretch
             : (QdStretch){ MIN (whole.low, stretch.low), MAX (whole.high, stretch.high) };
}

QdStretch
qd_stretch_override (QdStretch stretch, double black, double white)
{
  const double least = 1e-4 * (stretch.high - stretch.low);

  stretch.low = isnan (black) ? stretch.low : black;
  stretch.high = MAX (isnan (white) ? stretch.high : white, stretch.low + least);
  return stretch;
}

typedef struct
{
  const QdPixels *pixels, *base;
  float low, gain, alpha_gain;
  const guint32 *colors;
} Shader;

static inline guint
to_byte (float value)
{
  return value > 0 ? (guint) MIN (value + 0.5f, 255) : 0;
}

static guint32
shade_change (const Shader *shader, gsize index)
{
  float change = 0;

  for (int channel = 0; channel < qd_pixels_count_colors (shader->pixels); channel++)
    {
      const float one = get_change (shader->pixels, shader->base, index + channel);

      if (isnan (one))
        return 0;
      change = MAX (change, one);
    }
  return shader->colors[to_byte (change * shader->gain)];
}

/* A premultiplied ARGB pixel. */
static inline guint32
shade (const Shader *shader, gsize pixel)
{
  const QdPixels *pixels = shader->pixels;
  const gsize index = pixel * pixels->channels;
  const guint alpha = qd_pixels_has_alpha (pixels)
                          ? to_byte (qd_pixels_get_sample (pixels, index + pixels->channels - 1)
                                     * shader->alpha_gain)
                          : 255;
  guint32 color = 0;

  if (shader->base != NULL)
    return shade_change (shader, index);

  for (int channel = 0; channel < qd_pixels_count_colors (pixels); channel++)
    {
      const float value = qd_pixels_get_value (pixels, index + channel);

      if (isnan (value))
        return 0;
      color = color << 8 | (to_byte ((value - shader->low) * shader->gain) * alpha + 127) / 255;
    }
  return alpha << 24 | (qd_pixels_count_colors (pixels) == 1 ? color * 0x010101 : color);
}

static inline guint32
average (guint32 a, guint32 b)
{
  return (a | b) - (((a ^ b) & 0xFEFEFEFE) >> 1);
}

/* The two image pixels that each of @count screen pixels looks at: a quarter in from its edges. */
static int *
find_taps (double start, double length, int count, int limit)
{
  int *taps = g_new0 (int, 2 * count);
  const double step = length / count, spread = step > 0.3 ? 0.25 : 0;

  for (int i = 0; i < 2 * count; i++)
    {
      const double position = start + ((i >> 1) + 0.5 + (i % 2 == 0 ? -spread : spread)) * step;

      taps[i] = (int) CLAMP (position, 0, limit - 1);
    }
  return taps;
}

static inline guint32
shade_pair (const Shader *shader, int row, const int columns[2])
{
  const gsize start = (gsize) row * shader->pixels->width;
  const guint32 first = shade (shader, start + columns[0]);

  return columns[0] == columns[1] ? first : average (first, shade (shader, start + columns[1]));
}

cairo_surface_t *
qd_pixels_render (const QdPixels *pixels,
                  const QdPixels *base,
                  QdStretch stretch,
                  const QdView *view,
                  double scale)
{
  const int width = view->frame.width * scale, height = view->frame.height * scale;
  const Shader shader = { pixels,
                          base,
                          stretch.low,
                          255 / (stretch.high - stretch.low),
                          255 / qd_sample_type_get_full (pixels->type),
                          qd_colormap_get (QD_CHANGE_COLORMAP) };
  g_autofree int *columns =
      find_taps (view->extent.x_min, qd_extent_width (&view->extent), width, pixels->width);
  g_autofree int *rows =
      find_taps (-view->extent.y_max, qd_extent_height (&view->extent), height, pixels->height);
  cairo_surface_t *surface = qd_surface_new (width, height, NULL);

  if (surface == NULL)
    return NULL;

#pragma omp parallel for schedule(dynamic, 32)
  for (int y = 0; y < height; y++)
    {
      guint32 *target = qd_surface_row (surface, y);

      for (int x = 0; x < width; x++)
        {
          const guint32 upper = shade_pair (&shader, rows[2 * y], &columns[2 * x]);

          target[x] = rows[2 * y] == rows[2 * y + 1]
                          ? upper
                          : average (upper, shade_pair (&shader, rows[2 * y + 1], &columns[2 * x]));
        }
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}

QdPixels *
qd_pixels_reduce (const QdPixels *pixels,
                  QdSampleType type,
                  QdStretch stretch,
                  QdJob *job,
                  GError **error)
{
  QdPixels *reduced =
      qd_pixels_new (pixels->width, pixels->height, pixels->channels, type, job, error);
  const QdStretch opacity = { 0, qd_sample_type_get_full (pixels->type) };
  const gsize n = (gsize) pixels->width * pixels->height * pixels->channels;

  if (reduced == NULL)
    return NULL;

  qd_pixels_share_metadata (reduced, pixels);
#pragma omp parallel for
  for (gsize i = 0; i < n; i++)
    {
      const gboolean is_alpha =
          qd_pixels_has_alpha (pixels) && qd_filter_is_alpha (i, pixels->channels);
      const QdStretch span = is_alpha ? opacity : stretch;
      const double value =
          is_alpha ? qd_pixels_get_sample (pixels, i) : qd_pixels_get_value (pixels, i);
      const double part = (value - span.low) / (span.high - span.low);

      qd_pixels_set_sample (reduced, i, isnan (part) ? 0 : part * qd_sample_type_get_full (type));
    }
  return reduced;
}
