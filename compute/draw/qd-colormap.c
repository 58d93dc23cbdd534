#include "qd-colormap.h"

#define N_STOPS 5

/* A path through the Oklab colour space: straight in lightness, smooth in chroma and hue. */
typedef struct
{
  double from, to; /* the lightness at the ends, or with two arms in the middle and at both ends */
  double chroma[N_STOPS];
  double hue_degrees[N_STOPS];
  gboolean has_two_arms;
  double blue; /* tinges a dark middle, to tell it from a dark grey background */
} Path;

static const Path paths[QD_N_COLORMAPS] = {
  [QD_COLORMAP_MEADOW] = { 0.27,
                           0.95,
                           { 0.11, 0.11, 0.10, 0.17, 0.14 },
                           { 300, 258, 200, 145, 100 } },
  [QD_COLORMAP_EMBER] = { 0.17,
                          0.97,
                          { 0.05, 0.16, 0.19, 0.15, 0.06 },
                          { 280, 310, 365, 415, 455 } },
  [QD_COLORMAP_TIDE] = { 0.28,
                         0.96,
                         { 0.08, 0.13, 0.115, 0.13, 0.11 },
                         { 268, 255, 218, 168, 95 } },
  [QD_COLORMAP_RUST] = { 0.97, 0.3, { 0.05, 0.13, 0.17, 0.16, 0.09 }, { 102, 82, 52, 26, 5 } },
  [QD_COLORMAP_GREY] = { 0.91, 0.22 },
  [QD_COLORMAP_DIVERGING] = { 0.97,
                              0.38,
                              { 0.12, 0.11, 0, 0.14, 0.14 },
                              { 262, 238, 0, 42, 18 },
                              TRUE },
  [QD_COLORMAP_SWIRL] = { 0.29,
                          0.9,
                          { 0.09, 0.13, 0, 0.16, 0.12 },
                          { 200, 238, 0, 48, 92 },
                          TRUE,
                          0.05 },
};

static double
catmull_rom (const double stops[N_STOPS], double position)
{
  const int i = MIN ((int) (position * (N_STOPS - 1)), N_STOPS - 2);
  const double t = position * (N_STOPS - 1) - i, b = stops[i], c = stops[i + 1];
  const double a = i > 0 ? stops[i - 1] : 2 * b - c, d = i + 2 < N_STOPS ? stops[i + 2] : 2 * c - b;

  return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

/* A map with two arms has no hue where they meet: each runs straight through its own two stops. */
static double
find_hue (const Path *path, double position)
{
  const double *hues = path->hue_degrees;

  if (!path->has_two_arms)
    return catmull_rom (hues, position);
  return position < 0.5 ? hues[0] + 4 * position * (hues[1] - hues[0])
                        : hues[4] + 4 * (1 - position) * (hues[3] - hues[4]);
}

static gboolean
to_linear_rgb (double lightness, double chroma, double hue, double rgb[3])
{
  const double a = chroma * cos (hue), b = chroma * sin (hue);
  const double l = pow (lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = pow (lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = pow (lightness - 0.0894841775 * a - 1.2914855480 * b, 3);

  rgb[0] = 4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s;
  rgb[1] = -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s;
  rgb[2] = -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s;
  return MIN (rgb[0], MIN (rgb[1], rgb[2])) >= 0 && MAX (rgb[0], MAX (rgb[1], rgb[2])) <= 1;
}

static guint32
sample (const Path *path, double position)
{
  const double rise = path->has_two_arms ? fabs (2 * position - 1) : position;
  const double lightness = path->from + rise * (path->to - path->from);
  const double angle = find_hue (path, position) * QD_RADIANS_PER_DEGREE,
               strength = catmull_rom (path->chroma, position);

  const double a = strength * cos (angle),
               b = strength * sin (angle) - path->blue * pow (1 - rise, 6), hue = atan2 (b, a);
  double chroma = hypot (a, b), rgb[3];
  guint32 pixel = 0xFF;

  /* A colour that screens cannot show gives up chroma, never lightness. */
  while (!to_linear_rgb (lightness, chroma, hue, rgb))
    chroma *= 0.995;

  for (int i = 0; i < 3; i++)
    pixel =
        pixel << 8
        | lround (255
                  * (rgb[i] <= 0.0031308 ? 12.92 * rgb[i] : 1.055 * pow (rgb[i], 1 / 2.4) - 0.055));
  return pixel;
}

const guint32 *
qd_colormap_get (QdColormap map)
{
  static guint32 tables[QD_N_COLORMAPS][QD_COLORMAP_SIZE];
  static gsize is_filled[QD_N_COLORMAPS];

  if (g_once_init_enter (&is_filled[map]))
    {
      for (int i = 0; i < QD_COLORMAP_SIZE; i++)
        tables[map][i] = sample (&paths[map], i / (QD_COLORMAP_SIZE - 1.0));
      g_once_init_leave (&is_filled[map], TRUE);
    }
  return tables[map];
}
