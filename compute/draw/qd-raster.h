/* The pixels of a cairo image as a PNG. */

#pragma once

#include "qd-paint.h"
#include "qd-png-encoder.h"

/* The PNG has colour only if @image has, and alpha only if it needs that. */
gboolean qd_raster_write_png (cairo_surface_t *image,
                              QdPngSink sink,
                              int threads,
                              GCancellable *cancellable,
                              GError **error);
