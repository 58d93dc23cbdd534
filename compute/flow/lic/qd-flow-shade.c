#include "qd-flow-shade.h"

#include "qd-memory-cap.h"

/* How far the darkest shade goes towards black, and the lightest towards white. */
#define SHADOW 0.62
#define HIGHLIGHT 0.34

/* In motion the ripple takes over part of the still texture's contrast. */
#define MOVING_TEXTURE 0.78
#define MOVING_RIPPLE 10.5

/* Hatching is enlarged by the whole number of such widths in the picture. */
#define HATCH_WIDTH 1280

/* One thread shades a smaller picture within the time of a frame, so no others need wake. */
#define MIN_PARALLEL_PIXELS 2500000
#define MAX_THREADS 4

/* Shadows and highlights lean towards the map's darker and lighter colours, which keeps them from
 * turning grey. The middle shade is the colour bar's own. */
static void
fill_palette (QdFlowPalette *palette, QdColormap map)
{
  const guint32 *colors = qd_colormap_get (map);
  const int darkest = map == QD_COLORMAP_SWIRL ? QD_COLORMAP_SIZE / 2 : 0,
            span = QD_COLORMAP_SIZE - darkest;

  for (int i = 0; i < QD_COLORMAP_SIZE; i++)
    {
      const int rise = i - darkest, lighter = i + (darkest > 0 ? rise / 3 : 48);
      const guint32 shadow = qd_flow_mix (colors[darkest + rise * 2 / 3], 0x020614, 256 * SHADOW);
      const guint32 highlight =
          qd_flow_mix (colors[CLAMP (lighter, 0, QD_COLORMAP_SIZE - 1)], 0xFFFFFF,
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
qd_flow_get_shading (const QdFlowView *view, double phase, const QdTheme *theme)
{
  QdFlowShading shading = { 256, .land = theme->is_dark ? 0xFF37383B : 0xFFDFDACE,
                            .coast = theme->is_dark ? 0xFF8A8F99 : 0xFF77756F };

  if (view->lacks_land)
    shading.land = shading.coast = theme->is_dark ? 0xFF50555E : 0xFFD3D6DB;
  if (!isnan (phase))
    {
      shading.texture = 256 * MOVING_TEXTURE;
      shading.cosine = lround (256 * MOVING_RIPPLE * cos (2 * G_PI * phase));
      shading.sine = lround (-256 * MOVING_RIPPLE * sin (2 * G_PI * phase));
    }
  return shading;
}

QdFlowHatching
qd_flow_get_hatching (const QdFlowView *view, const QdTheme *theme)
{
  return (QdFlowHatching){ theme->is_dark ? 0xFF1F2329 : 0xFFF4F6F9,
                           theme->is_dark ? 0xFF3C434E : 0xFFC9D0DA,
                           MAX (view->size.width / HATCH_WIDTH, 1) };
}

/* Hatches water that has no current, and greys water that has no scalar. Few fields have either, so
 * this goes over a finished row. */
static void
shade_gaps (const QdFlowPicture *picture,
            QdFlowShading shading,
            QdFlowHatching hatching,
            const guint32 *palette,
            gsize y,
            guint32 *pixels)
{
  const QdFlowView *view = &picture->view;
  const guint32 *texels = picture->texels;
  const guint8 *gaps = picture->gaps;

  for (gsize x = 0, i = y * view->size.width; x < (gsize) view->size.width; x++, i++)
    {
      const int cover = QD_FLOW_COVER (texels[i]);
      guint32 water, hatch;
      int shade;

      if (gaps[i] == 0)
        continue;

      shade = qd_flow_find_shade (shading, texels[i]);
      water = gaps[i] & QD_FLOW_NO_SCALAR
                  ? qd_flow_mix (QD_FLOW_DARKEST_GREY, QD_FLOW_LIGHTEST_GREY,
                                 shade % QD_FLOW_SHADES * 256 / QD_FLOW_SHADES)
                  : palette[shade];
      hatch = (x + y) / hatching.scale % QD_FLOW_HATCH_PERIOD == 0 ? hatching.ink : hatching.paper;
      if (gaps[i] & QD_FLOW_GAP)
        pixels[i] = qd_flow_mix (hatch, water, cover == 255 ? 256 : MAX (2 * (cover - 128), 0));
      else
        pixels[i] = qd_flow_add_land (shading, texels[i], water);
    }
}

void
qd_flow_shade_on_threads (const QdFlowPicture *picture,
                          double phase,
                          const QdTheme *theme,
                          int threads,
                          guint32 *pixels)
{
  const QdFlowView *view = &picture->view;
  const QdFlowShading shading = qd_flow_get_shading (view, phase, theme);
  const QdFlowPalette *palette = qd_flow_get_palette (view->scale.colormap);
  const QdFlowDsp *dsp = qd_flow_dsp (qd_cpu_best_level ());
  const gsize width = view->size.width;

#pragma omp parallel for num_threads(threads)
  for (int y = 0; y < view->size.height; y++)
    {
      dsp->shade_row (&shading, palette->colors, picture->texels + y * width, pixels + y * width,
                      width);
      if (picture->gaps != NULL)
        shade_gaps (picture, shading, qd_flow_get_hatching (view, theme), palette->colors, y,
                    pixels);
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
