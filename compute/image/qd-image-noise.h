/* Impulse noise to teach with, and how well a filter took it out again. */

#pragma once

#include "qd-pixels.h"

/* A copy with @percent of the pixels set to black or white: for 8 bits 0 and 255, otherwise the
 * image's least and greatest value. A higher percentage keeps the pixels of a lower one. */
QdPixels *qd_pixels_add_noise (const QdPixels *pixels,
                               double percent,
                               guint32 seed,
                               QdJob *job,
                               GError **error);

/* The peak signal-to-noise ratio in dB over the colour samples that are finite in both. The peak is
 * the distance from @clean's black to its white. Infinite for equal images. */
double qd_pixels_psnr (const QdPixels *clean, const QdPixels *other);
