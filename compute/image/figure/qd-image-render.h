/* Renders a plane of any type for the screen. Only the picture is stretched, never the samples.
 * shaders/image.frag does the same on the GPU. */

#pragma once

#include "qd-color-profile.h"
#include "qd-colormap.h"
#include "qd-image-texels.h"
#include "qd-view.h"

#define QD_CHANGE_COLORMAP QD_COLORMAP_EMBER

typedef struct
{
  int band; /* a channel to show alone, or QD_PARAM_UNSET */
  QdStretch stretch;
  const QdColorProfile *profile; /* or NULL */
  const QdPixels *base;          /* if set, the change from it is shown */
} QdRenderOptions;

/* A band alone, or a change, is not a colour. */
static inline gboolean
qd_render_options_use_profile (const QdRenderOptions *options)
{
  return options->profile != NULL && options->base == NULL && options->band == QD_PARAM_UNSET;
}

/* How many samples, along one axis, a screen pixel takes of the @step image pixels that it spans:
 * one from its middle, or two from a quarter in from its edges. */
static inline int
qd_count_taps (double step)
{
  return step > 0.3 ? 2 : 1;
}

/* The opaque colours of a change or a palette, in whole rows of QD_COLORMAP_SIZE; or NULL. */
GArray *qd_texel_reader_list_colors (const QdTexelReader *reader);

/* The part of @pixels that @view shows, at @scale times the frame's size. Pixel (0, 0) is the
 * square from (0, 0) to (1, -1). Enlarged pixels stay crisp, reduced ones are averaged, and gaps
 * are transparent. The work depends on the frame, not on the image. A change is the greatest of a
 * pixel's channels, in QD_CHANGE_COLORMAP. */
cairo_surface_t *qd_pixels_render (const QdPixels *pixels,
                                   const QdRenderOptions *options,
                                   const QdView *view,
                                   double scale);
