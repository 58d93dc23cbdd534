/* From an image's ICC profile to the screen, which is taken to be sRGB. */

#pragma once

#include "qd-pixels.h"

#define QD_COLOR_CUBE_SIDE 33

typedef struct _QdColorProfile QdColorProfile;

/* NULL if @pixels has no profile for its grey or its colours. */
QdColorProfile *qd_color_profile_new (const QdPixels *pixels);
void qd_color_profile_free (QdColorProfile *profile);

/* On cairo's premultiplied pixels, in place. */
void qd_color_profile_apply (const QdColorProfile *profile, guint32 *colors, int count);

/* The same transform as a table for a shader, or NULL: a triple for each blue, green and red. They
 * are linear and not clipped, since neither sRGB's curve nor its edges would interpolate well. */
float *qd_color_cube_new (const QdPixels *pixels);
