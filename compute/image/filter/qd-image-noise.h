/* Adds impulse noise, for teaching, and measures how well a filter took it out again. */

#pragma once

#include "qd-pixels.h"

typedef struct
{
  double percent;
  int seed;
} QdNoise;

/* A copy with a percentage of the pixels set to black or white: for 8 bits 0 and 255, otherwise the
 * image's least and greatest value. A higher percentage keeps the pixels of a lower one. */
QdPixels *qd_pixels_add_noise (const QdPixels *pixels, QdNoise noise, QdJob *job, GError **error);

/* The sums for a peak signal-to-noise ratio, over any number of planes. They start zeroed. */
typedef struct
{
  double squares, count;
  double black, white;
} QdPsnr;

/* Adds the samples that are valid and finite in both. */
void qd_psnr_add (QdPsnr *psnr, const QdPixels *clean, const QdPixels *other);

/* In dB. The peak is the distance from the clean planes' black to their white. Infinite for equal
 * images. */
double qd_psnr_get (const QdPsnr *psnr);
