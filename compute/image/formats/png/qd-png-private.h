/* Reads and writes a still PNG, which is also what each frame of an animation is made into. */

#pragma once

#include "qd-image-format.h"
#include "qd-png-chunks.h"
#include "qd-png-encoder.h"

/* With @keeps_values, a palette stays one and a transparent colour becomes the no-data value.
 * Otherwise they become colours and alpha. */
QdPixels *
qd_png_decode (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error);

/* A @sink in memory is taken for a frame of an animation. */
gboolean qd_png_write_plane (const QdPixels *pixels, QdPngSink sink, GError **error);
