/* Writes pixels as a PNG: filtered images, figures and the frames of a film alike. Bands of
 * rows are filtered and deflated on many threads, and make one ordinary stream. */

#pragma once

#include "qd-output.h"

#define QD_PNG_MAX_COLORS 256

/* What the pixels show, which decides how they are best compressed. */
typedef enum
{
  QD_PNG_DRAWING, /* lines and flat areas, which repeat */
  QD_PNG_PHOTO,   /* or any fine grain, which has few repeats worth looking for */
} QdPngContent;

/* Returns @n_rows from row @first on, or NULL. It may make them in @scratch, which has room for
 * them. It is called for many bands at once, started from the top down. Each band but the first
 * begins with the last row of the one before. */
typedef const guint8 *(
    *QdPngFetchFunc) (gpointer data, int first, int n_rows, guint8 *scratch, GError **error);

typedef struct
{
  int width, height;
  int channels; /* 1 to 4: G, GA, RGB or RGBA; 1 with a palette */
  int bits;     /* a sample of fewer than 8 still takes a byte in the rows */
  QdPngContent content;
  const guint8 *rows;
  gsize stride;

  /* The rest is optional. */
  QdPngFetchFunc fetch; /* in place of the rows */
  gpointer fetch_data;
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

/* The file is the same for any number of @threads. */
gboolean qd_png_write (const QdPngImage *image,
                       QdPngSink sink,
                       int threads,
                       GCancellable *cancellable,
                       GError **error);
