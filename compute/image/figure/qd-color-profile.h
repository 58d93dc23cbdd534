/* Shows an image in the colours that its ICC profile gives it. The screen is taken to be sRGB. */

#pragma once

#include "qd-pixels.h"

typedef struct _QdColorProfile QdColorProfile;

/* NULL if @pixels has no profile for its grey or its colours. */
QdColorProfile *qd_color_profile_new (const QdPixels *pixels);
void qd_color_profile_free (QdColorProfile *profile);

/* On cairo's premultiplied pixels, in place. Safe on any thread. */
void qd_color_profile_apply (const QdColorProfile *profile, guint32 *colors, int count);
