#include "qd-flow-shade.h"

#include "qd-flow-rules.h"

#define N_SHADES 64

/* How far the darkest shade goes towards black, and the lightest towards white. */
#define SHADOW 0.62
#define HIGHLIGHT 0.34

/* In motion the ripple takes over part of the still texture's contrast. */
#define MOVING_TEXTURE 0.78
#define MOVING_RIPPLE 10.5

typedef guint32 Palette[QD_COLORMAP_SIZE][N_SHADES];

static guint32
pack (QdColor color)
{
  return 0xFF000000u | lround (255 * color.red) << 16 | lround (255 * color.green) << 8
         | lround (255 * color.blue);
}

/* @amount of 256 parts are @to. */
static inline guint32
mix (guint32 from, guint32 to, guint amount)
{
  const guint32 red_blue = (from & 0xFF00FF) * (256 - amount) + (to & 0xFF00FF) * amount;
  const guint32 green = (from & 0xFF00) * (256 - amount) + (to & 0xFF00) * amount;

  return 0xFF000000u | (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00);
}

/* Shadows and highlights lean towards the colours of slower and faster water, which keeps them
 * from turning grey. The middle shade is the colour bar's own. */
static gpointer
fill_palette (gpointer data)
{
  const guint32 *colors = qd_colormap_get (QD_FLOW_COLORMAP);
  Palette *palette = data;

  for (int speed = 0; speed < QD_COLORMAP_SIZE; speed++)
    {
      const guint32 shadow = mix (colors[speed * 2 / 3], 0x020614, 256 * SHADOW);
      const guint32 highlight = mix (colors[MIN (speed + 48, QD_COLORMAP_SIZE - 1)], 0xFFFFFF,
                                     256 * HIGHLIGHT * (0.4 + speed / 160.0));

      for (int shade = 0; shade < N_SHADES; shade++)
        (*palette)[speed][shade] = mix (colors[speed], shade < N_SHADES / 2 ? shadow : highlight,
                                        ABS (shade - N_SHADES / 2) * 512 / N_SHADES);
    }
  return palette;
}

QdColor
qd_flow_get_land_color (const QdTheme *theme)
{
  return theme->is_dark ? (QdColor) QD_RGB (0x37383B) : (QdColor) QD_RGB (0xDFDACE);
}

/* The shade for the low 16 bits of a texel. */
static void
fill_shades (guint8 shades[256][256], double phase)
{
  const double cosine = cos (2 * G_PI * phase), sine = sin (2 * G_PI * phase);
  const float contrast = isnan (phase) ? 1 : MOVING_TEXTURE;

  for (int ripple = 0; ripple < 256; ripple++)
    {
      const float middle =
          128
          + (isnan (phase)
                 ? 0
                 : MOVING_RIPPLE * (((ripple & 15) - 8) * cosine - ((ripple >> 4) - 8) * sine));

#pragma omp simd
      for (int texture = 0; texture < 256; texture++)
        shades[ripple][texture] =
            qd_flow_quantise (middle + contrast * (texture - 128), 0, 255) / (256 / N_SHADES);
    }
}

void
qd_flow_shade (const guint32 *texels, double phase, const QdTheme *theme, cairo_surface_t *image)
{
  static Palette palette;
  static GOnce once = G_ONCE_INIT;
  const gsize width = cairo_image_surface_get_width (image);
  const guint32 land = pack (qd_flow_get_land_color (theme)),
                coast = theme->is_dark ? 0x8A8F99 : 0x77756F;
  guint8 shades[256][256];

  g_once (&once, fill_palette, &palette);
  fill_shades (shades, phase);

  cairo_surface_flush (image);
  for (int y = 0; y < cairo_image_surface_get_height (image); y++, texels += width)
    {
      guint32 *row = qd_surface_row (image, y);

      for (gsize x = 0; x < width; x++)
        {
          const guint32 texel = texels[x], cover = QD_FLOW_COVER (texel);
          const guint32 water = palette[QD_FLOW_SPEED (texel)]
                                       [shades[QD_FLOW_RIPPLE (texel)][QD_FLOW_TEXTURE (texel)]];

          row[x] = cover == 255  ? water
                   : cover == 0  ? land
                   : cover < 128 ? mix (land, coast, 2 * cover)
                                 : mix (coast, water, 2 * (cover - 128));
        }
    }
  cairo_surface_mark_dirty (image);
}
