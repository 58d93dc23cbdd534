#include "qd-flow-shade.h"

#include "qd-flow-marks.h"
#include "qd-memory-cap.h"

/* How far the darkest shade goes towards black, and the lightest towards white. */
#define SHADOW 0.62
#define HIGHLIGHT 0.34

/* In motion the ripple takes over part of the still texture's contrast. */
#define MOVING_TEXTURE 0.78
#define MOVING_RIPPLE 10.5

/* Hatching is enlarged by the whole number of such widths in the picture. */
#define HATCH_WIDTH 1280

/* Pixels that are composed at once if they are alike. */
#define RUN 32

/* One thread shades a smaller picture within the time of a frame, so no others need wake. */
#define MIN_PARALLEL_PIXELS 2500000
#define MAX_THREADS 4

/* Shadows and highlights lean towards the map's darker and lighter colours, which keeps them from
 * turning grey; but not on a map that gets darker. The middle shade is the colour bar's own. */
static void
fill_palette (QdFlowPalette *palette, QdColormap map)
{
  const guint32 *colors = qd_colormap_get (map);
  const int darkest = map == QD_COLORMAP_SWIRL ? QD_COLORMAP_SIZE / 2 : 0,
            span = QD_COLORMAP_SIZE - darkest;
  const gboolean is_pale = map >= QD_COLORMAP_RUST && map <= QD_COLORMAP_DIVERGING;

  for (int i = 0; i < QD_COLORMAP_SIZE; i++)
    {
      const int rise = i - darkest, lighter = i + (darkest > 0 ? rise / 3 : 48);
      const guint32 shadow =
          is_pale ? qd_flow_mix (colors[i], 0x020614, 110)
                  : qd_flow_mix (colors[darkest + rise * 2 / 3], 0x020614, 256 * SHADOW);
      const guint32 highlight =
          is_pale ? qd_flow_mix (colors[i], 0xFFFFFF, 130)
                  : qd_flow_mix (colors[CLAMP (lighter, 0, QD_COLORMAP_SIZE - 1)], 0xFFFFFF,
                                 256 * HIGHLIGHT * (0.4 + 1.6 * ABS (rise) / span));

      for (int shade = 0; shade < QD_FLOW_SHADES; shade++)
        palette->colors[i * QD_FLOW_SHADES + shade] =
            qd_flow_mix (colors[i], shade < QD_FLOW_SHADES / 2 ? shadow : highlight,
                         ABS (shade - QD_FLOW_SHADES / 2) * 512 / QD_FLOW_SHADES);
    }
  palette->stamp = qd_stamp_new ();
}

const QdFlowPalette *
qd_flow_get_palette (QdColormap map)
{
  static QdFlowPalette palettes[QD_N_COLORMAPS];
  static GMutex lock;
  QD_LOCK_SCOPE (&lock);

  if (palettes[map].stamp == 0)
    fill_palette (&palettes[map], map);
  return &palettes[map];
}

QdFlowShading
qd_flow_get_shading (double phase)
{
  QdFlowShading shading = { 256 };

  if (!isnan (phase))
    {
      shading.texture = 256 * MOVING_TEXTURE;
      shading.cosine = lround (256 * MOVING_RIPPLE * cos (2 * G_PI * phase));
      shading.sine = lround (-256 * MOVING_RIPPLE * sin (2 * G_PI * phase));
    }
  return shading;
}

/* Beside a true coast, the grid's dry cells are shallows. Without one they are the land. */
QdFlowLook
qd_flow_get_look (const QdFlowPicture *picture, const QdTheme *theme)
{
  static const QdFlowLook looks[] = {
    { 0xB7C9DC, 0xB7C9DC, 0xF0F3F7, 0xE2DCCD, 0x827D71, 0xF4F6F9, 0xC9D0DA },
    { 0x2E3C4E, 0x2E3C4E, 0x222428, 0x42413F, 0x8A8A88, 0x1F2329, 0x3C434E },
  };
  QdFlowLook look = looks[theme->is_dark != 0];

  look.hatch_width = MAX (picture->view.size.width / HATCH_WIDTH, 1);
  if (picture->view.is_mesh)
    look.dry = look.edge = look.outside;
  else if (picture->backdrop == NULL || !picture->backdrop->has_coast)
    {
      const guint32 unknown = theme->is_dark ? 0x50555E : 0xD3D6DB;

      look.dry = picture->view.lacks_land ? unknown : look.land;
      look.edge = picture->view.lacks_land ? unknown : look.shore;
    }
  return look;
}

/* @amount is up to 255. */
static inline guint32
mix (guint32 from, guint32 to, int amount)
{
  return qd_flow_mix (from, to, amount + (amount >> 7));
}

static guint32
shade_grey (QdFlowShading shading, guint32 texel)
{
  const int shade = qd_flow_find_shade (shading, texel) % QD_FLOW_SHADES;

  return qd_flow_mix (QD_FLOW_DARKEST_GREY, QD_FLOW_LIGHTEST_GREY, shade * 256 / QD_FLOW_SHADES);
}

typedef struct
{
  const QdFlowLook *look;
  QdFlowShading shading;
  int y;
  const guint32 *texels, *water; /* before and after shading */
  const guint8 *land, *shore, *outside, *gaps;
} Row;

static inline gboolean
is_open_water (const Row *row, gsize x)
{
  return QD_FLOW_COVER (row->water[x]) == 255
         && (row->shore[x] | row->outside[x] | row->gaps[x]) == 0;
}

/* Lays the water over all the rest. */
static guint32
compose_pixel (const Row *row, gsize x)
{
  const QdFlowLook *look = row->look;
  const int cover = QD_FLOW_COVER (row->water[x]), shore = row->shore[x], outside = row->outside[x];
  guint32 ground = (row->gaps[x] & QD_FLOW_GAP) == 0
                       ? mix (look->dry, look->edge, MIN (4 * cover, 255))
                   : (x + row->y) / look->hatch_width % QD_FLOW_HATCH_PERIOD == 0 ? look->ink
                                                                                  : look->paper;
  guint32 colour;

  ground = mix (mix (mix (ground, look->outside, outside), look->land, row->land[x]), look->shore,
                shore);
  if (cover <= QD_FLOW_MIN_COVER)
    return ground;

  colour =
      row->gaps[x] & QD_FLOW_NO_SCALAR ? shade_grey (row->shading, row->texels[x]) : row->water[x];
  return mix (ground, mix (colour, QD_FLOW_WET_SHORE, shore * QD_FLOW_WET_SHORE_STRENGTH >> 8),
              qd_flow_get_opacity (row->water[x]) * (256 - outside) >> 8);
}

/* Nearly every run is all open water, or all dry in one way. */
static void
compose_run (const Row *row, gsize first, gsize end, guint32 *pixels)
{
  guint32 other_cover = 0;
  guint8 other_masks = 0;

#pragma omp simd reduction(| : other_cover, other_masks)
  for (gsize x = first; x < end; x++)
    {
      other_cover |= row->water[x] ^ row->water[first];
      other_masks |= (row->land[x] ^ row->land[first]) | (row->outside[x] ^ row->outside[first])
                     | row->shore[x] | row->gaps[x];
    }

  if ((QD_FLOW_COVER (other_cover) | other_masks) == 0 && is_open_water (row, first))
    memmove (pixels + first, row->water + first, (end - first) * sizeof *pixels);
  else if ((QD_FLOW_COVER (other_cover | row->water[first]) | other_masks) == 0)
    for (gsize x = first, ground = compose_pixel (row, first); x < end; x++)
      pixels[x] = ground;
  else
    for (gsize x = first; x < end; x++)
      pixels[x] = is_open_water (row, x) ? row->water[x] : compose_pixel (row, x);
}

/* Sides are light on dark colours and dark on light ones. The texture has no say in that. */
static void
draw_sides (const QdFlowPicture *picture, const guint32 *palette, gsize y, guint32 *pixels)
{
  for (gsize x = 0, i = y * picture->view.size.width; x < (gsize) picture->view.size.width;
       x++, i++)
    if (picture->gaps[i] >> QD_FLOW_SIDE_SHIFT != 0)
      {
        const guint32
            texel = picture->texels[i],
            under = QD_FLOW_COVER (texel) < 128
                        ? pixels[x]
                        : palette[QD_FLOW_COLOUR (texel) * QD_FLOW_SHADES + QD_FLOW_SHADES / 2];

        pixels[x] = qd_flow_mix (pixels[x], (under >> 8 & 0xFF) < 208 ? 0xFFFFFF : 0,
                                 2 * (picture->gaps[i] >> QD_FLOW_SIDE_SHIFT));
      }
}

cairo_surface_t *
qd_flow_image_new (QdSize size, GError **error)
{
  static const cairo_user_data_key_t pixels_key;
  const gsize stride = sizeof (guint32) * size.width;
  guint8 *pixels = qd_memory_new (stride * size.height, NULL, error);
  cairo_surface_t *image;

  if (pixels == NULL)
    return NULL;

  image = cairo_image_surface_create_for_data (pixels, CAIRO_FORMAT_ARGB32, size.width, size.height,
                                               stride);
  cairo_surface_set_user_data (image, &pixels_key, pixels, qd_memory_free);
  return image;
}

void
qd_flow_shade_on_threads (const QdFlowPicture *picture,
                          double phase,
                          const QdTheme *theme,
                          int threads,
                          guint32 *pixels)
{
  const QdFlowView *view = &picture->view;
  const QdFlowShading shading = qd_flow_get_shading (phase);
  const QdFlowLook look = qd_flow_get_look (picture, theme);
  const QdFlowPalette *palette = qd_flow_get_palette (view->scale.colormap);
  const QdBackdrop *backdrop = picture->backdrop;
  const QdFlowDsp *dsp = qd_flow_dsp (qd_cpu_best_level ());
  const gsize width = view->size.width;
  g_autofree guint8 *zeros = g_malloc0 (width);

#pragma omp parallel for num_threads(threads)
  for (int y = 0; y < view->size.height; y++)
    {
      const guint32 *texels = picture->texels + y * width;
      guint32 *line = pixels + y * width;
      const Row row = { &look,
                        shading,
                        y,
                        texels,
                        view->is_shaded ? texels : line,
                        backdrop != NULL ? qd_mask_row (backdrop->land, y) : zeros,
                        backdrop != NULL ? qd_mask_row (backdrop->shore, y) : zeros,
                        backdrop != NULL ? qd_mask_row (backdrop->outside, y) : zeros,
                        picture->gaps != NULL ? picture->gaps + y * width : zeros };

      if (!view->is_shaded)
        dsp->shade_row (&shading, palette->colors, texels, line, width);
      for (gsize x = 0; x < width; x += RUN)
        compose_run (&row, x, MIN (x + RUN, width), line);
      if (view->shows_mesh)
        draw_sides (picture, palette->colors, y, line);
    }
}

void
qd_flow_shade (const QdFlowPicture *picture, double phase, const QdTheme *theme, guint32 *pixels)
{
  const QdSize size = picture->view.size;
  const int threads = qd_memory_cap_get_team (MIN (g_get_num_processors (), MAX_THREADS));

  qd_flow_shade_on_threads (picture, phase, theme,
                            size.width * size.height > MIN_PARALLEL_PIXELS ? threads : 1, pixels);
}
