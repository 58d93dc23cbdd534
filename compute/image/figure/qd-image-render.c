#include "qd-image-render.h"

#define BAND_ROWS 16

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

/* A photograph, unless its stretch was moved. */
static gboolean
is_plain_rgb (const Shader *shader)
{
  return shader->reader.type == QD_DATA_U8 && shader->reader.channels == 4
         && shader->stretch.gain == 1 && shader->stretch.offset == 0;
}

static void
reorder_rgb (const guint32 *restrict texels, gsize count, guint32 *restrict levels)
{
#pragma omp simd
  for (gsize x = 0; x < count; x++)
    {
      const guint32 texel = GUINT32_FROM_LE (texels[x]);

      levels[x] = (texel & 0xFF) << 16 | (texel & 0xFF00) | (texel >> 16 & 0xFF);
    }
}

/* To premultiplied ARGB pixels. */
static void
shade (Shader shader, gconstpointer texels, gsize count, guint32 *colors)
{
  const QdTexelReader *reader = &shader.reader;

  if (is_plain_rgb (&shader))
    reorder_rgb (texels, count, colors);
  else if (reader->type == QD_DATA_U8)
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
    {
#pragma omp simd
      for (gsize x = 0; x < width; x++)
        target[x] = average (upper[x], lower[x]);
      return;
    }

#pragma omp simd
  for (gsize x = 0; x < width; x++)
    target[x] = average (average (upper[2 * x], upper[2 * x + 1]),
                         average (lower[2 * x], lower[2 * x + 1]));
}

typedef struct
{
  Shader shader;
  const QdColorProfile *profile;
  QdTexelGrid grid;
  QdSize taps;
  const int *columns;
} Rendering;

/* An enlarged row is copied from the one above it. */
static void
render_band (const Rendering *rendering, int first, int end, QdSurface *surface)
{
  const QdTexelReader *reader = &rendering->shader.reader;
  const QdSize taps = rendering->taps;
  const gsize count = rendering->grid.size.width, width = count / taps.width;
  g_autofree guint8 *texels = g_malloc_n (count, qd_texel_reader_get_size (reader));
  g_autofree guint32 *colors = g_new (guint32, 2 * count);
  int last_upper = -1;

  for (int y = first; y < end; y++)
    {
      const int upper = qd_texel_grid_find_row (&rendering->grid, reader->pixels, y * taps.height),
                lower = qd_texel_grid_find_row (&rendering->grid, reader->pixels,
                                                (y + 1) * taps.height - 1);
      const int n_rows = upper == lower ? 1 : 2;
      guint32 *target = qd_surface_row (surface, y);

      if (lower == last_upper)
        {
          memcpy (target, qd_surface_row (surface, y - 1), width * sizeof *target);
          continue;
        }

      for (int i = 0; i < n_rows; i++)
        {
          qd_texels_read_row (reader, i == 0 ? upper : lower, rendering->columns, count, texels);
          shade (rendering->shader, texels, count, colors + i * count);
        }
      average_taps (colors, colors + (n_rows - 1) * count, taps.width, width, target);
      if (rendering->profile != NULL)
        qd_color_profile_apply (rendering->profile, target, width);
      last_upper = upper;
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
  g_autofree int *columns = qd_texel_grid_list_columns (&grid, pixels);
  const Rendering rendering = { shader,
                                qd_render_options_use_profile (options) ? options->profile : NULL,
                                grid, taps, columns };
  cairo_surface_t *surface = qd_surface_new (width, height, NULL);

  if (surface == NULL)
    return NULL;

#pragma omp parallel for schedule(dynamic)
  for (int y = 0; y < height; y += BAND_ROWS)
    render_band (&rendering, y, MIN (y + BAND_ROWS, height), surface);
  cairo_surface_mark_dirty (surface);
  return surface;
}
