/* Finds the gaps of a plane, its missing samples, and keeps valid ones from looking missing.
 *
 * A sample has no data if it is NaN or the no-data value. A gap is a sample that has no data, is
 * masked or is wholly transparent. */

#pragma once

#include "qd-pixels.h"

/* Whether a sample can equal the no-data value. */
gboolean qd_pixels_has_no_data (const QdPixels *pixels);

/* A dark colour may have the no-data value in one channel, so 8-bit RGB has no data only with it in
 * all three. In any other image each band has its own no-data samples. */
static inline gboolean
qd_pixels_is_no_data_by_color (const QdPixels *pixels)
{
  return pixels->colors == 3 && pixels->type == QD_DATA_U8;
}

/* Sets to 0 the @weights of the no-data samples in a @range of pixels. */
void qd_pixels_mark_no_data (const QdPixels *pixels, int channel, QdRange range, float *weights);

/* How much each counts in a filter: 0 for a gap, and otherwise its opacity, from 1 down. */
void
qd_pixels_weigh (const QdPixels *pixels, int channel, gsize first, gsize count, float *weights);

/* Sets has_gaps and, for a plane without any, is_translucent. Filters keep both as they are. */
void qd_pixels_find_gaps (QdPixels *pixels, QdJob *job);

/* A sample, or NaN in a gap. Slow for whole planes. */
static inline double
qd_pixels_get_value (const QdPixels *pixels, gsize pixel, int channel)
{
  const gsize first = pixel * pixels->channels;
  const double sample = qd_pixels_get_sample (pixels, first + channel);

  if (!pixels->has_gaps)
    return sample;
  if ((pixels->mask != NULL && pixels->mask->data[pixel] == 0)
      || (qd_pixels_has_alpha (pixels)
          && qd_pixels_get_sample (pixels, first + pixels->alpha) <= 0))
    return NAN;
  if (sample != (double) pixels->metadata->no_data)
    return sample;
  if (qd_pixels_is_no_data_by_color (pixels) && channel < 3)
    return pixels->data[first] == pixels->data[first + 1]
                   && pixels->data[first] == pixels->data[first + 2]
               ? NAN
               : sample;
  return qd_sample_get_exact (pixels->data, pixels->type, first + channel)
                 == pixels->metadata->no_data
             ? NAN
             : sample;
}

static inline double
qd_pixels_get_change (const QdPixels *pixels, const QdPixels *base, gsize pixel, int channel)
{
  return fabs (qd_pixels_get_value (pixels, pixel, channel)
               - qd_pixels_get_value (base, pixel, channel));
}

/* What a valid sample becomes that would equal the no-data value: the next value towards zero, or
 * above it. */
QdExact qd_pixels_get_no_data_neighbor (const QdPixels *pixels);

/* Gives that neighbour to the samples of @target that hold the no-data value, and did not in
 * @source. */
void qd_pixels_avoid_no_data (QdPixels *target, const QdPixels *source, QdJob *job);
