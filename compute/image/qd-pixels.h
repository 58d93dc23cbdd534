/* An image in memory at its own depth: top row first, no padding, channels interleaved as G, GA,
 * RGB or RGBA, with straight alpha; a TIFF can have data in place of alpha. Immutable once it has
 * been handed on. */

#pragma once

#include "qd-image-dsp.h"
#include "qd-image-metadata.h"
#include "qd-job.h"

typedef struct
{
  int width, height, channels;
  QdSampleType type;
  guint8 *data;
  QdImageMetadata *metadata;
  guint8 *memory; /* that holds the data */
} QdPixels;

/* Refuses sizes that the machine cannot hold. The samples are undefined. */
QdPixels *qd_pixels_new (guint64 width,
                         guint64 height,
                         int channels,
                         QdSampleType type,
                         QdJob *job,
                         GError **error);

/* The same shape, sharing the metadata. */
QdPixels *qd_pixels_new_like (const QdPixels *model, QdJob *job, GError **error);

QdPixels *qd_pixels_ref (QdPixels *pixels);
void qd_pixels_unref (QdPixels *pixels);

/* "u8", "u16" or "f32" */
const char *qd_sample_type_get_name (QdSampleType type);

static inline gsize
qd_sample_type_get_size (QdSampleType type)
{
  return (gsize) 1 << type;
}

/* The value of white, and of opaque. */
static inline double
qd_sample_type_get_full (QdSampleType type)
{
  return type == QD_SAMPLE_U8 ? G_MAXUINT8 : type == QD_SAMPLE_U16 ? G_MAXUINT16 : 1;
}

static inline gsize
qd_pixels_get_row_bytes (const QdPixels *pixels)
{
  return (gsize) pixels->width * pixels->channels * qd_sample_type_get_size (pixels->type);
}

static inline gsize
qd_pixels_get_bytes (const QdPixels *pixels)
{
  return qd_pixels_get_row_bytes (pixels) * pixels->height;
}

static inline guint8 *
qd_pixels_get_row (const QdPixels *pixels, gsize row)
{
  return pixels->data + row * qd_pixels_get_row_bytes (pixels);
}

/* Whether the channel that would be alpha holds data. */
static inline gboolean
qd_pixels_has_extra_band (const QdPixels *pixels)
{
  return pixels->channels % 2 == 0 && pixels->metadata->n_extra_bands > 0;
}

static inline gboolean
qd_pixels_has_alpha (const QdPixels *pixels)
{
  return pixels->channels % 2 == 0 && !qd_pixels_has_extra_band (pixels);
}

static inline int
qd_pixels_count_colors (const QdPixels *pixels)
{
  return pixels->channels >= 3 ? 3 : 1;
}

/* The sample at @index, counted through all rows and channels. */
static inline double
qd_pixels_get_sample (const QdPixels *pixels, gsize index)
{
  return pixels->type == QD_SAMPLE_U8    ? pixels->data[index]
         : pixels->type == QD_SAMPLE_U16 ? ((const guint16 *) pixels->data)[index]
                                         : ((const float *) pixels->data)[index];
}

/* The same, but NaN where the sample is missing. A dark colour can have the no-data value in one
 * channel, so a pixel of integers is missing only with it in all three. */
static inline double
qd_pixels_get_value (const QdPixels *pixels, gsize index)
{
  const double sample = qd_pixels_get_sample (pixels, index);

  if (sample != pixels->metadata->no_data)
    return sample;
  for (int i = 0; pixels->type != QD_SAMPLE_F32 && pixels->channels >= 3 && i < 3; i++)
    if (qd_pixels_get_sample (pixels, index - index % pixels->channels + i) != sample)
      return sample;
  return NAN;
}

/* Integers are rounded and saturate. */
static inline void
qd_pixels_set_sample (QdPixels *pixels, gsize index, double value)
{
  if (pixels->type == QD_SAMPLE_U8)
    pixels->data[index] = CLAMP (value + 0.5, 0, G_MAXUINT8);
  else if (pixels->type == QD_SAMPLE_U16)
    ((guint16 *) pixels->data)[index] = CLAMP (value + 0.5, 0, G_MAXUINT16);
  else
    ((float *) pixels->data)[index] = value;
}

/* Turns an image stored in an EXIF or TIFF @orientation upright. Takes over @pixels. */
QdPixels *qd_pixels_orient (QdPixels *pixels, int orientation, QdJob *job, GError **error);

void qd_pixels_share_metadata (QdPixels *pixels, const QdPixels *other);

/* "512 × 512, grey, 8-bit" */
char *qd_pixels_describe (const QdPixels *pixels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdPixels, qd_pixels_unref)
