/* Copies of a plane in another form. */

#pragma once

#include "qd-stretch.h"

/* The same values in another @type, rounded and saturated; those that saturate are added to
 * @clipped, which may be NULL. No data stays so, under another value if need be. */
QdPixels *
qd_pixels_convert (QdPixels *pixels, QdDataType type, gsize *clipped, QdJob *job, GError **error);

/* A copy in an unsigned @type, whose range @stretch fills. No data becomes 0. */
QdPixels *qd_pixels_reduce (const QdPixels *pixels,
                            QdDataType type,
                            QdStretch stretch,
                            QdJob *job,
                            GError **error);

/* The colours of the palette in place of its values. Gaps become masked. */
QdPixels *qd_pixels_apply_palette (const QdPixels *pixels, QdJob *job, GError **error);

/* Turns unsigned samples with white as zero into the same picture with black as zero. */
QdPixels *qd_pixels_invert (const QdPixels *pixels, QdJob *job, GError **error);

/* Turns the gaps into alpha, without a mask or no-data value. It needs a picture's layout. */
QdPixels *qd_pixels_gaps_to_alpha (const QdPixels *pixels, QdJob *job, GError **error);

/* Multiplies the colours by alpha, or divides them, in place. */
void qd_pixels_scale_by_alpha (QdPixels *pixels, gboolean divides, QdJob *job);
