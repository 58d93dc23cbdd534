/* One plane of an image in memory, with its own sample type: top row first, no padding, channels
 * interleaved. One grey or three colours come first; the others are bands of data, or straight
 * alpha. It is an atomically reference-counted box, and immutable once it has been handed on. */

#pragma once

#include "qd-image-metadata.h"
#include "qd-job.h"

#define QD_NO_ALPHA (-1)

typedef struct _QdPixels QdPixels;

struct _QdPixels
{
  int width, height, channels;
  QdDataType type;
  int colors; /* 1 or 3 */
  int alpha;  /* its channel, or QD_NO_ALPHA */
  guint8 *data;
  QdPixels *mask;                    /* 8-bit, and 0 where a pixel is hidden; or NULL */
  gboolean has_gaps, is_translucent; /* see qd_pixels_find_gaps () */
  QdImageMetadata *metadata;
  guint8 *memory;  /* that holds the data, */
  QdPixels *owner; /* or else the plane whose data this shares */
};

/* Refuses sizes that the machine cannot hold. The samples are undefined. Up to four channels are G,
 * GA, RGB or RGBA. */
QdPixels *qd_pixels_new (gsize width,
                         gsize height,
                         int channels,
                         QdDataType type,
                         QdJob *job,
                         GError **error);

/* With the size, mask and metadata of @model, and undefined samples of @type. */
QdPixels *qd_pixels_new_like (const QdPixels *model, QdDataType type, QdJob *job, GError **error);

QdPixels *qd_pixels_copy (const QdPixels *pixels, QdJob *job, GError **error);
QdPixels *qd_pixels_copy_rows (const QdPixels *pixels, QdRange rows, QdJob *job, GError **error);

/* The same samples, which are not copied, with metadata and a mask that can be changed. */
QdPixels *qd_pixels_share (QdPixels *pixels);

QdPixels *qd_pixels_ref (QdPixels *pixels);
void qd_pixels_unref (QdPixels *pixels);

/* Gives @pixels a copy of its metadata, and returns that to be changed. */
QdImageMetadata *qd_pixels_edit_metadata (QdPixels *pixels);

static inline gsize
qd_pixels_count (const QdPixels *pixels)
{
  return (gsize) pixels->width * pixels->height;
}

static inline gsize
qd_pixels_get_row_bytes (const QdPixels *pixels)
{
  return (gsize) pixels->width * pixels->channels * qd_data_types[pixels->type].size;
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

/* @pixel is counted through all rows. */
static inline guint8 *
qd_pixels_locate (const QdPixels *pixels, gsize pixel, int channel)
{
  return pixels->data + (pixel * pixels->channels + channel) * qd_data_types[pixels->type].size;
}

static inline gboolean
qd_pixels_has_alpha (const QdPixels *pixels)
{
  return pixels->alpha != QD_NO_ALPHA;
}

static inline gboolean
qd_pixels_has_extra_bands (const QdPixels *pixels)
{
  return pixels->channels > pixels->colors + qd_pixels_has_alpha (pixels);
}

/* Whether it is laid out as G, GA, RGB or RGBA. Three bands of data are too. */
static inline gboolean
qd_pixels_has_picture_layout (const QdPixels *pixels)
{
  return pixels->channels <= 4
         && pixels->alpha == (pixels->channels % 2 == 0 ? pixels->channels - 1 : QD_NO_ALPHA);
}

/* How many channels are displayed. Three or four bands of data are most often unmarked colours. */
static inline int
qd_pixels_count_shown (const QdPixels *pixels)
{
  const gboolean may_be_rgb = (pixels->channels == 3 || pixels->channels == 4)
                              && (!qd_pixels_has_alpha (pixels) || pixels->alpha == 3)
                              && pixels->metadata->palette == NULL;

  return may_be_rgb ? 3 : pixels->colors;
}

static inline QdRange
qd_pixels_get_shown_channels (const QdPixels *pixels, int band)
{
  return band == QD_PARAM_UNSET ? (QdRange){ 0, qd_pixels_count_shown (pixels) }
                                : (QdRange){ band, 1 };
}

/* The sample at @index, counted through all rows and channels. */
static inline double
qd_pixels_get_sample (const QdPixels *pixels, gsize index)
{
  return qd_sample_get (pixels->data, pixels->type, index);
}

/* Integers are rounded and saturate. */
static inline void
qd_pixels_set_sample (QdPixels *pixels, gsize index, QdExact value)
{
  qd_sample_set (pixels->data, pixels->type, index, value);
}

/* A copy that is rotated or flipped by EXIF's @orientation code. Its metadata is unchanged. */
QdPixels *qd_pixels_orient (const QdPixels *stored, int orientation, QdJob *job, GError **error);

/* "512 × 512, grey, 8-bit" */
char *qd_pixels_describe (const QdPixels *pixels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdPixels, qd_pixels_unref)
