#include "qd-color-profile.h"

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

void
qd_color_profile_apply (const QdColorProfile *profile, guint32 *colors, int count)
{
  scale_by_alpha (colors, count, TRUE);
  cmsDoTransform ((cmsHTRANSFORM) profile, colors, colors, count);
  scale_by_alpha (colors, count, FALSE);
}
