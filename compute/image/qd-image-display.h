/* Showing an image of any depth. Only the display is stretched; the samples never change. */

#pragma once

#include "qd-pixels.h"
#include "qd-view.h"

#define QD_CHANGE_COLORMAP QD_COLORMAP_EMBER

/* The values shown as black and as white. */
typedef struct
{
  double low, high;
} QdStretch;

/* The whole range for 8 bits; otherwise all but the darkest and brightest thousandth. */
QdStretch qd_stretch_choose (const QdPixels *pixels);

/* With the user's @black and @white where they are not NaN. */
QdStretch qd_stretch_override (QdStretch stretch, double black, double white);

/* The finite colour samples of pixels spread evenly over the image, sorted. With @base, how far
 * they are from its samples. */
GArray *qd_pixels_sample (const QdPixels *pixels, const QdPixels *base);

/* The part of @pixels that @view shows, at @scale times the frame's size. Pixel (0, 0) is the
 * square from (0, 0) to (1, -1). Enlarged pixels stay crisp, reduced ones are averaged, and NaN is
 * transparent. The work depends on the frame, not on the image. With @base, it shows each pixel's
 * greatest change from that, in QD_CHANGE_COLORMAP. */
cairo_surface_t *qd_pixels_render (const QdPixels *pixels,
                                   const QdPixels *base,
                                   QdStretch stretch,
                                   const QdView *view,
                                   double scale);

/* A copy at a lesser depth, whose range @stretch fills. NaN becomes black. */
QdPixels *qd_pixels_reduce (const QdPixels *pixels,
                            QdSampleType type,
                            QdStretch stretch,
                            QdJob *job,
                            GError **error);
