#include "qd-color-profile.h"

#include <lcms2.h>

/* A grey is read from the first channel of a colour. */
#define TYPE_GRAY_OF_FOUR (COLORSPACE_SH (PT_GRAY) | EXTRA_SH (3) | CHANNELS_SH (1) | BYTES_SH (1))
#define TYPE_GRAY_OF_THREE_FLT (TYPE_GRAY_FLT | EXTRA_SH (2))

static gboolean
is_color (const QdPixels *pixels)
{
  return qd_pixels_count_shown (pixels) == 3 || pixels->metadata->palette != NULL;
}

static cmsHTRANSFORM
create_transform (const QdPixels *pixels, guint32 from, guint32 to, gboolean is_linear)
{
  GBytes *bytes = pixels->metadata->profile;
  cmsHPROFILE own = bytes != NULL ? cmsOpenProfileFromMem (g_bytes_get_data (bytes, NULL),
                                                           g_bytes_get_size (bytes))
                                  : NULL;
  cmsHPROFILE screen;
  cmsHTRANSFORM transform;

  if (own == NULL)
    return NULL;

  screen = cmsCreate_sRGBProfile ();
  if (is_linear)
    {
      cmsToneCurve *line = cmsBuildGamma (NULL, 1);

      cmsWriteTag (screen, cmsSigRedTRCTag, line);
      cmsWriteTag (screen, cmsSigGreenTRCTag, line);
      cmsWriteTag (screen, cmsSigBlueTRCTag, line);
      cmsFreeToneCurve (line);
    }
  transform = cmsCreateTransform (own, from, screen, to, INTENT_PERCEPTUAL, cmsFLAGS_NOCACHE);
  cmsCloseProfile (screen);
  cmsCloseProfile (own);
  return transform;
}

QdColorProfile *
qd_color_profile_new (const QdPixels *pixels)
{
  return create_transform (pixels, is_color (pixels) ? TYPE_BGRA_8 : TYPE_GRAY_OF_FOUR, TYPE_BGRA_8,
                           FALSE);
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

void
qd_color_profile_apply (const QdColorProfile *profile, guint32 *colors, int count)
{
  scale_by_alpha (colors, count, TRUE);
  cmsDoTransform ((cmsHTRANSFORM) profile, colors, colors, count);
  scale_by_alpha (colors, count, FALSE);
}

float *
qd_color_cube_new (const QdPixels *pixels)
{
  const int side = QD_COLOR_CUBE_SIDE, n_nodes = side * side * side;
  cmsHTRANSFORM transform = create_transform (
      pixels, is_color (pixels) ? TYPE_RGB_FLT : TYPE_GRAY_OF_THREE_FLT, TYPE_RGB_FLT, TRUE);
  float *cube;

  if (transform == NULL)
    return NULL;

  cube = g_new (float, 3 * n_nodes);
  for (int node = 0; node < n_nodes; node++)
    for (int channel = 0, rest = node; channel < 3; channel++, rest /= side)
      cube[3 * node + channel] = rest % side / (side - 1.0);
  cmsDoTransform (transform, cube, cube, n_nodes);
  cmsDeleteTransform (transform);
  return cube;
}
