/* From texels to pixels. It is cheap enough to do for every frame of the animation. */

#pragma once

#include "qd-colormap.h"
#include "qd-paint.h"

#define QD_FLOW_COLORMAP QD_COLORMAP_TIDE

/* The phase of a still picture, which has no ripple. */
#define QD_FLOW_STILL NAN

/* Fills @image, which has the size of @texels. As @phase grows, in turns, the texture moves
 * downstream. */
void
qd_flow_shade (const guint32 *texels, double phase, const QdTheme *theme, cairo_surface_t *image);

QdColor qd_flow_get_land_color (const QdTheme *theme);
