#include "qd-image-render.h"

#define BAND_ROWS 8

GArray *
qd_texel_reader_list_colors (const QdTexelReader *reader)
{
  GArray *colors;

  if (reader->base == NULL && reader->palette == NULL)
    return NULL;

  colors = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (reader->base != NULL)
    return g_array_append_vals (colors, qd_colormap_get (QD_CHANGE_COLORMAP), QD_COLORMAP_SIZE);

  for (guint index = 0; index <= reader->palette->len || index % QD_COLORMAP_SIZE != 0; index++)
    {
      guint32 color = 0xFF;

      for (int channel = 0; channel < 3; channel++)
        color = color << 8 | qd_palette_look_up (reader->palette, index, channel);
      g_array_append_val (colors, color);
    }
  return colors;
}

typedef struct
{
  QdTexelReader reader;
  QdTexelStretch stretch;
  const GArray *colors;
  float top_level;
  guint32 inversion;
} Shader;

static inline guint32
get_level (const Shader *shader, gconstpointer texels, QdDataType type, gsize index)
{
  const float level = (float) qd_sample_get (texels, type, index) * shader->stretch.gain
                      + shader->stretch.offset + 0.5f;
  const float above = level > 0 ? level : 0;

  return (int) MIN (above, shader->top_level);
}

/* Inlined with constant arguments, so that each kind of texel gets a vector loop. */
static inline __attribute__ ((always_inline)) void
stretch_texels (const Shader *shader,
                QdDataType type,
                gsize channels,
                gconstpointer restrict texels,
                gsize count,
                guint32 *restrict levels)
{
#pragma omp simd
  for (gsize x = 0; x < count; x++)
    levels[x] = channels < 4 ? get_level (shader, texels, type, channels * x)
                             : get_level (shader, texels, type, 4 * x) << 16
                                   | get_level (shader, texels, type, 4 * x + 1) << 8
                                   | get_level (shader, texels, type, 4 * x + 2);
}

static inline __attribute__ ((always_inline)) void
stretch_type (const Shader *shader,
              QdDataType type,
              gconstpointer texels,
              gsize count,
              guint32 *levels)
{
  if (shader->reader.channels == 1)
    stretch_texels (shader, type, 1, texels, count, levels);
  else if (shader->reader.channels == 2)
    stretch_texels (shader, type, 2, texels, count, levels);
  else
    stretch_texels (shader, type, 4, texels, count, levels);
}

static inline guint32
premultiply (guint32 color, guint alpha)
{
  guint32 product = alpha;

  for (int shift = 16; shift >= 0; shift -= 8)
    product = product << 8 | ((color >> shift & 255) * alpha + 127) / 255;
  return product;
}

/* To premultiplied ARGB pixels. */
static void
shade (Shader shader, gconstpointer texels, gsize count, guint32 *colors)
{
  const QdTexelReader *reader = &shader.reader;

  if (reader->type == QD_DATA_U8)
    stretch_type (&shader, QD_DATA_U8, texels, count, colors);
  else if (reader->type == QD_DATA_U16)
    stretch_type (&shader, QD_DATA_U16, texels, count, colors);
  else
    stretch_type (&shader, QD_DATA_F32, texels, count, colors);

  if (shader.colors != NULL)
    for (gsize x = 0; x < count; x++)
      colors[x] = g_array_index (shader.colors, guint32, colors[x]);
  else
    {
      const guint32 spread = reader->n_values == 1 ? 0x010101 : 1;

#pragma omp simd
      for (gsize x = 0; x < count; x++)
        colors[x] = (0xFF000000 | colors[x] * spread) ^ shader.inversion;
    }

  for (gsize x = 0; reader->has_alpha && x < count; x++)
    {
      const guint alpha = qd_sample_get (texels, reader->type, (x + 1) * reader->channels - 1);

      if (alpha < 255)
        colors[x] = premultiply (colors[x], alpha);
    }
}

static inline guint32
average (guint32 a, guint32 b)
{
  return (a | b) - (((a ^ b) & 0xFEFEFEFE) >> 1);
}

/* @upper and @lower may be one row. */
static void
average_taps (const guint32 *upper, const guint32 *lower, int taps, gsize width, guint32 *target)
{
  if (taps == 1)
#pragma omp simd
    for (gsize x = 0; x < width; x++)
      target[x] = average (upper[x], lower[x]);
  else
#pragma omp simd
    for (gsize x = 0; x < width; x++)
      target[x] = average (average (upper[2 * x], upper[2 * x + 1]),
                           average (lower[2 * x], lower[2 * x + 1]));
}

static void
render_band (const Shader *shader,
             const QdTexelGrid *grid,
             QdSize taps,
             QdRange rows,
             QdSurface *surface)
{
  const gsize width = grid->size.width, count = width * taps.height,
              stride = count * qd_texel_reader_get_size (&shader->reader);
  g_autofree guint8 *texels = g_malloc (rows.count * stride);
  g_autofree guint32 *colors = g_new (guint32, count);

  qd_texels_read (&shader->reader, grid,
                  (QdRange){ rows.first * taps.height, rows.count * taps.height }, texels);
  for (gsize i = 0; i < rows.count; i++)
    {
      shade (*shader, texels + i * stride, count, colors);
      average_taps (colors, colors + count - width, taps.width, width / taps.width,
                    qd_surface_row (surface, rows.first + i));
    }
}

cairo_surface_t *
qd_pixels_render (const QdPixels *pixels,
                  const QdRenderOptions *options,
                  const QdView *view,
                  double scale)
{
  const int width = view->frame.width * scale, height = view->frame.height * scale;
  const QdRect area = { view->extent.x_min, -view->extent.y_max, qd_extent_width (&view->extent),
                        qd_extent_height (&view->extent) };
  const QdSize taps = { qd_count_taps (area.width / width), qd_count_taps (area.height / height) };
  const QdTexelGrid grid = { area, { taps.width * width, taps.height * height } };
  const QdTexelReader reader =
      qd_texel_reader (pixels, options->base, options->band, options->stretch);
  g_autoptr (GArray) colors = qd_texel_reader_list_colors (&reader);
  const Shader shader = { reader, qd_texel_reader_get_stretch (&reader, options->stretch), colors,
                          qd_texel_reader_get_top_level (&reader),
                          qd_texel_reader_is_inverted (&reader) ? 0xFFFFFF : 0 };
  cairo_surface_t *surface = qd_surface_new (width, height, NULL);

  if (surface == NULL)
    return NULL;

#pragma omp parallel for schedule(dynamic)
  for (int y = 0; y < height; y += BAND_ROWS)
    {
      const QdRange rows = { y, MIN (BAND_ROWS, height - y) };

      render_band (&shader, &grid, taps, rows, surface);
      if (qd_render_options_use_profile (options))
        qd_color_profile_apply (options->profile, qd_surface_row (surface, y), rows.count * width);
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}
