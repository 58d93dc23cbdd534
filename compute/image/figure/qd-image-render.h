/* Showing an image of any depth. Only the display is stretched; the samples never change. */

#pragma once

#include "qd-color-profile.h"
#include "qd-pixels-convert.h"
#include "qd-view.h"

#define QD_CHANGE_COLORMAP QD_COLORMAP_EMBER

/* A @band is a channel to show alone, or QD_PARAM_UNSET for the image's grey or colours. */

/* The whole range for 8 bits; otherwise all but the darkest and brightest thousandth. */
QdStretch qd_stretch_choose (const QdPixels *pixels, int band);

/* With the user's @black and @white where they are not NaN. */
QdStretch qd_stretch_override (QdStretch stretch, double black, double white);

/* The valid, finite samples of pixels spread evenly over the image, sorted. With @base, how far
 * they are from its samples. */
GArray *qd_pixels_sample (const QdPixels *pixels, const QdPixels *base, int band);

typedef struct
{
  int band;
  QdStretch stretch;
  const QdColorProfile *profile; /* or NULL */
} QdLook;

/* The part of @pixels that @view shows, at @scale times the frame's size. Pixel (0, 0) is the
 * square from (0, 0) to (1, -1). Enlarged pixels stay crisp, reduced ones are averaged, and gaps
 * are transparent. The work depends on the frame, not on the image. With @base, it shows each
 * pixel's greatest change from that, in QD_CHANGE_COLORMAP. */
cairo_surface_t *qd_pixels_render (const QdPixels *pixels,
                                   const QdPixels *base,
                                   QdLook look,
                                   const QdView *view,
                                   double scale);
