/* Chooses which values of a plane are shown as black and as white, from a sample of its pixels.
 * A @band is a channel to take alone, or QD_PARAM_UNSET for the plane's grey or colours. */

#pragma once

#include "qd-pixels.h"

typedef struct
{
  double low, high;
} QdStretch;

/* The whole range for 8 bits; otherwise all but the darkest and brightest thousandth. */
QdStretch qd_stretch_choose (const QdPixels *pixels, int band);

/* With the user's @black and @white where they are not NaN. */
QdStretch qd_stretch_override (QdStretch stretch, double black, double white);

/* The valid, finite samples of pixels spread evenly over the plane, sorted. With @base, how far
 * they are from its samples. */
GArray *qd_pixels_sample (const QdPixels *pixels, const QdPixels *base, int band);
