/* Renders a plane of any type for the screen. Only the picture is stretched, never the samples. */

#pragma once

#include "qd-stretch.h"
#include "qd-view.h"

#define QD_CHANGE_COLORMAP QD_COLORMAP_EMBER

/* The transform from an image's ICC profile to the screen, which is taken to be sRGB. */
typedef struct _QdColorProfile QdColorProfile;

/* NULL if @pixels has no profile for its grey or its colours. */
QdColorProfile *qd_color_profile_new (const QdPixels *pixels);
void qd_color_profile_free (QdColorProfile *profile);

typedef struct
{
  int band; /* a channel to show alone, or QD_PARAM_UNSET */
  QdStretch stretch;
  const QdColorProfile *profile; /* or NULL */
  const QdPixels *base;          /* if set, the change from it is shown */
} QdRenderOptions;

/* The part of @pixels that @view shows, at @scale times the frame's size. Pixel (0, 0) is the
 * square from (0, 0) to (1, -1). Enlarged pixels stay crisp, reduced ones are averaged, and gaps
 * are transparent. The work depends on the frame, not on the image. A change is the greatest of a
 * pixel's channels, in QD_CHANGE_COLORMAP. */
cairo_surface_t *qd_pixels_render (const QdPixels *pixels,
                                   const QdRenderOptions *options,
                                   const QdView *view,
                                   double scale);
