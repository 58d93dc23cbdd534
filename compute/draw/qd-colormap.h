/* Colour maps whose lightness changes evenly from end to end, so that they show no false edges and
 * read the same with colour blindness or in grey. */

#pragma once

#include "qd-base.h"

#define QD_COLORMAP_SIZE 256

typedef enum
{
  QD_COLORMAP_MEADOW,    /* indigo, teal, green, yellow: values */
  QD_COLORMAP_EMBER,     /* near black, purple, red, cream: uncertainty and differences */
  QD_COLORMAP_TIDE,      /* navy, blue, turquoise, sand: current speed */
  QD_COLORMAP_RUST,      /* cream, orange, dark red: darker is more, which suits paper */
  QD_COLORMAP_GREY,      /* light to dark */
  QD_COLORMAP_DIVERGING, /* blue, near white in the middle, red: either side of a limit */
  QD_COLORMAP_SWIRL, /* sky blue, dark slate in the middle, amber: signed values under a texture */
  QD_N_COLORMAPS,
} QdColormap;

/* QD_COLORMAP_SIZE opaque 0xAARRGGBB pixels, from the low end. */
const guint32 *qd_colormap_get (QdColormap map);

/* The entry for @value, which is not NaN, on a scale from @low to @high. */
static inline int
qd_colormap_index (double value, double low, double high)
{
  const double position = high > low ? (value - low) / (high - low) : 0.5;

  return (int) (CLAMP (position, 0, 1) * (QD_COLORMAP_SIZE - 1) + 0.5);
}
