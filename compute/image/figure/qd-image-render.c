#include "qd-image-render.h"

#include "qd-colormap.h"
#include "qd-gaps.h"

#include <lcms2.h>

/* A grey is read from the first byte of four. */
#define TYPE_GRAY_OF_FOUR (COLORSPACE_SH (PT_GRAY) | EXTRA_SH (3) | CHANNELS_SH (1) | BYTES_SH (1))

QdColorProfile *
qd_color_profile_new (const QdPixels *pixels)
{
  GBytes *bytes = pixels->metadata->profile;
  const gboolean is_color =
      qd_pixels_count_shown (pixels) == 3 || pixels->metadata->palette != NULL;
  cmsHPROFILE own = bytes != NULL ? cmsOpenProfileFromMem (g_bytes_get_data (bytes, NULL),
                                                           g_bytes_get_size (bytes))
                                  : NULL;
  cmsHPROFILE screen;
  cmsHTRANSFORM transform;

  if (own == NULL)
    return NULL;

  screen = cmsCreate_sRGBProfile ();
  transform = cmsCreateTransform (own, is_color ? TYPE_BGRA_8 : TYPE_GRAY_OF_FOUR, screen,
                                  TYPE_BGRA_8, INTENT_PERCEPTUAL, cmsFLAGS_NOCACHE);
  cmsCloseProfile (screen);
  cmsCloseProfile (own);
  return transform;
}

void
qd_color_profile_free (QdColorProfile *profile)
{
  cmsDeleteTransform (profile);
}

static void
scale_by_alpha (guint32 *colors, int count, gboolean divides)
{
  for (int i = 0; i < count; i++)
    {
      const guint alpha = colors[i] >> 24;
      guint8 *bytes = (guint8 *) &colors[i];

      for (int channel = 0; alpha < 255 && channel < 3; channel++)
        bytes[channel] = divides ? MIN (bytes[channel] * 255 / MAX (alpha, 1), 255)
                                 : (bytes[channel] * alpha + 127) / 255;
    }
}

/* On cairo's premultiplied pixels, in place. */
static void
apply_profile (const QdColorProfile *profile, guint32 *colors, int count)
{
  scale_by_alpha (colors, count, TRUE);
  cmsDoTransform ((cmsHTRANSFORM) profile, colors, colors, count);
  scale_by_alpha (colors, count, FALSE);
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
          qd_pixels_get_change (shader->pixels, shader->base, pixel, shader->channels.first + i);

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
    color = color << 8 | (qd_palette_look_up (palette, index, channel) * alpha + 127) / 255;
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
                  const QdRenderOptions *options,
                  const QdView *view,
                  double scale)
{
  const int width = view->frame.width * scale, height = view->frame.height * scale;
  const Shader shader = { pixels,
                          options->base,
                          qd_pixels_get_shown_channels (pixels, options->band),
                          options->stretch.low,
                          255 / (options->stretch.high - options->stretch.low),
                          255 / qd_data_type_get_full (pixels->type),
                          qd_colormap_get (QD_CHANGE_COLORMAP),
                          options->band <= 0 ? pixels->metadata->palette : NULL };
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
      if (options->profile != NULL && options->base == NULL && options->band == QD_PARAM_UNSET)
        apply_profile (options->profile, target, width);
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}
