#include "qd-image-render.h"

#include "qd-colormap.h"
#include "qd-gaps.h"
#include "qd-sort.h"

#define SURVEY_PIXELS 20000
#define CLIPPED_FRACTION 0.001

static inline double
get_change (const QdPixels *pixels, const QdPixels *base, gsize pixel, int channel)
{
  return fabs (qd_pixels_get_value (pixels, pixel, channel)
               - qd_pixels_get_value (base, pixel, channel));
}

static QdRange
find_channels (const QdPixels *pixels, int band)
{
  return band == QD_PARAM_UNSET ? (QdRange){ 0, qd_pixels_count_shown (pixels) }
                                : (QdRange){ band, 1 };
}

GArray *
qd_pixels_sample (const QdPixels *pixels, const QdPixels *base, int band)
{
  const gsize n_pixels = qd_pixels_count (pixels), n = MIN (n_pixels, SURVEY_PIXELS);
  const QdRange shown = find_channels (pixels, band);
  GArray *values = g_array_sized_new (FALSE, FALSE, sizeof (double), n * shown.count);

  for (gsize i = 0; i < n; i++)
    for (gsize channel = shown.first; channel < shown.first + shown.count; channel++)
      {
        const gsize pixel =
            n == n_pixels ? i : (gsize) (fmod (i * 0.6180339887498949, 1) * n_pixels);
        const double value = base != NULL ? get_change (pixels, base, pixel, channel)
                                          : qd_pixels_get_value (pixels, pixel, channel);

        if (isfinite (value))
          g_array_append_val (values, value);
      }
  qd_sort_doubles ((double *) values->data, values->len);
  return values;
}

QdStretch
qd_stretch_choose (const QdPixels *pixels, int band)
{
  const QdStretch whole = { 0, qd_data_type_get_full (pixels->type) };
  g_autoptr (GArray) values =
      pixels->type != QD_DATA_U8 ? qd_pixels_sample (pixels, NULL, band) : NULL;
  const double *sorted;
  QdStretch stretch;

  if (values == NULL || values->len == 0)
    return whole;

  sorted = (const double *) values->data;
  stretch.low = qd_sorted_quantile (sorted, values->len, CLIPPED_FRACTION);
  stretch.high = qd_sorted_quantile (sorted, values->len, 1 - CLIPPED_FRACTION);
  if (stretch.high == stretch.low)
    stretch = (QdStretch){ sorted[0], sorted[values->len - 1] };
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
  QdRange channels;
  double low, gain, alpha_gain;
  const guint32 *colors;
  const GArray *palette;
} Shader;

static inline guint
to_byte (double value)
{
  return value > 0 ? (guint) MIN (value + 0.5, 255) : 0;
}

static guint32
shade_change (const Shader *shader, gsize pixel)
{
  double change = 0;

  for (gsize i = 0; i < shader->channels.count; i++)
    {
      const double one =
          get_change (shader->pixels, shader->base, pixel, shader->channels.first + i);

      if (isnan (one))
        return 0;
      change = MAX (change, one);
    }
  return shader->colors[to_byte (change * shader->gain)];
}

static guint32
look_up (const GArray *palette, guint index, guint alpha)
{
  guint32 color = alpha;

  for (int channel = 0; channel < 3; channel++)
    color =
        color << 8
        | (index < palette->len
               ? ((g_array_index (palette, QdPaletteEntry, index).rgba[channel] >> 8) * alpha + 127)
                     / 255
               : 0);
  return color;
}

/* A premultiplied ARGB pixel. */
static inline guint32
shade (const Shader *shader, gsize pixel)
{
  const QdPixels *pixels = shader->pixels;
  const guint alpha =
      qd_pixels_has_alpha (pixels)
          ? to_byte (qd_pixels_get_sample (pixels, pixel * pixels->channels + pixels->alpha)
                     * shader->alpha_gain)
          : 255;
  guint32 color = 0;

  if (shader->base != NULL)
    return shade_change (shader, pixel);

  for (gsize i = 0; i < shader->channels.count; i++)
    {
      const double value = qd_pixels_get_value (pixels, pixel, shader->channels.first + i);
      const guint level = to_byte ((value - shader->low) * shader->gain);

      if (isnan (value))
        return 0;
      if (shader->palette != NULL)
        return look_up (shader->palette, pixels->type == QD_DATA_U8 ? level : value, alpha);
      color = color << 8
              | ((pixels->metadata->is_white_zero ? 255 - level : level) * alpha + 127) / 255;
    }
  return alpha << 24 | (shader->channels.count == 1 ? color * 0x010101 : color);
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
                  QdLook look,
                  const QdView *view,
                  double scale)
{
  const int width = view->frame.width * scale, height = view->frame.height * scale;
  const Shader shader = { pixels,
                          base,
                          find_channels (pixels, look.band),
                          look.stretch.low,
                          255 / (look.stretch.high - look.stretch.low),
                          255 / qd_data_type_get_full (pixels->type),
                          qd_colormap_get (QD_CHANGE_COLORMAP),
                          look.band <= 0 ? pixels->metadata->palette : NULL };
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
      if (look.profile != NULL && base == NULL && look.band == QD_PARAM_UNSET)
        qd_color_profile_apply (look.profile, target, width);
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}
