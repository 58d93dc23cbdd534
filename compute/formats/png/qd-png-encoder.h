/* Writes pixels as a PNG: filtered images, figures and the frames of a film alike. */

#pragma once

#include "qd-output.h"

#define QD_PNG_MAX_COLORS 256

/* What the pixels show, which decides how they are best compressed. */
typedef enum
{
  QD_PNG_DRAWING, /* lines and flat areas, which repeat */
  QD_PNG_PHOTO,
  QD_PNG_TEXTURE, /* fine grain, which has no repeats worth looking for */
} QdPngContent;

typedef struct
{
  int width, height;
  int channels; /* 1 to 4: G, GA, RGB or RGBA; 1 with a palette */
  int bits;     /* a sample of fewer than 8 still takes a byte in the rows */
  QdPngContent content;
  const guint8 *rows;
  gsize stride;

  /* The rest is optional. */
  guint n_colors;
  guint8 palette[QD_PNG_MAX_COLORS][4]; /* RGBA */
  gboolean has_color_key;
  guint16 color_key;        /* a pixel with this value in all channels is transparent */
  GBytes *profile;          /* ICC */
  guint32 resolution[2];    /* pixels to the unit, across and down */
  gboolean is_per_metre;    /* otherwise only their ratio means something */
  const GByteArray *chunks; /* whole ancillary chunks, which go before the palette and the pixels */
} QdPngImage;

/* Where the file goes: one of the two. */
typedef struct
{
  QdOutput *output;
  GByteArray *bytes;
} QdPngSink;

gboolean qd_png_write (const QdPngImage *image, QdPngSink sink, GError **error);
