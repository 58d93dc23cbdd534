/* Undoes PNG's row filters. A pixel needs the one before it, so the bytes of one pixel make a
 * vector. The filters take each byte of a pixel alone, and so work in either byte order. */

#include "qd-png-private.h"

#include <png.h>

#define MAX_PIXEL_BYTES 8

typedef guint8 Bytes __attribute__ ((vector_size (MAX_PIXEL_BYTES)));
typedef gint16 Pixel __attribute__ ((vector_size (2 * MAX_PIXEL_BYTES)));

#define INLINE static inline __attribute__ ((always_inline))

/* For 3 or 6 bytes it reads 4 or 8, which takes one instruction. */
INLINE Bytes
load (const guint8 *from, gsize size)
{
  guint64 bytes = 0;

  memcpy (&bytes, from, size % 3 == 0 ? size / 3 * 4 : size);
  return (Bytes) bytes;
}

INLINE void
store (guint8 *to, Bytes pixel, gsize size)
{
  const guint64 bytes = (guint64) pixel;

  memcpy (to, &bytes, size);
}

INLINE Pixel
widen (Bytes bytes)
{
  return (Pixel) __builtin_shufflevector (bytes, (Bytes){ 0 }, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5,
                                          13, 6, 14, 7, 15);
}

INLINE Pixel
choose (Pixel mask, Pixel chosen, Pixel other)
{
  return (chosen & mask) | (other & ~mask);
}

/* Whichever of the three is nearest to left + above - corner. Few of the steps depend on @left. */
INLINE Pixel
predict_paeth (Pixel left, Pixel above, Pixel corner)
{
  const Pixel limit = 3 * corner - above - left;
  const Pixel swap = (left ^ above) & (left < above), low = above ^ swap, high = left ^ swap;

  return choose (limit > low, choose (high > limit, corner, low), high);
}

INLINE void
unfilter_pixels (int filter,
                 const guint8 *from,
                 const guint8 *upper,
                 guint8 *to,
                 gsize n,
                 gsize size)
{
  Bytes sum = { 0 };
  Pixel left = { 0 }, corner = { 0 };

  if (filter == PNG_FILTER_VALUE_SUB)
    for (gsize i = 0; i < n; i += size)
      store (to + i, sum += load (from + i, size), size);
  else
    for (gsize i = 0; i < n; i += size)
      {
        const Pixel above = widen (load (upper + i, size));
        const Pixel prediction = filter == PNG_FILTER_VALUE_AVG
                                     ? (left + above) >> 1
                                     : predict_paeth (left, above, corner);

        left = (prediction + widen (load (from + i, size))) & G_MAXUINT8;
        corner = above;
        store (to + i, __builtin_convertvector(left, Bytes), size);
      }
}

/* Each size of pixel gets loops of its own. */
#define CASE(size)                                                                                 \
  case size:                                                                                       \
    unfilter_pixels (filter, from, upper, to, n, size);                                            \
    break;

static void
unfilter_row (int filter, const guint8 *from, const guint8 *upper, guint8 *to, gsize n, gsize size)
{
  if (filter == PNG_FILTER_VALUE_NONE)
    memcpy (to, from, n);
  else if (filter == PNG_FILTER_VALUE_UP)
    {
#pragma omp simd
      for (gsize i = 0; i < n; i++)
        to[i] = from[i] + upper[i];
    }
  else
    switch (size)
      {
        CASE (1) CASE (2) CASE (3) CASE (4) CASE (6) CASE (8) default : g_assert_not_reached ();
      }
}

/* The samples may lie at odd addresses. */
static void
swap_pairs (guint8 *bytes, gsize n)
{
  typedef guint16 Unaligned __attribute__ ((aligned (1), may_alias));
  Unaligned *samples = (Unaligned *) bytes;

#pragma omp simd
  for (gsize i = 0; i < n / 2; i++)
    samples[i] = samples[i] << 8 | samples[i] >> 8;
}

void
qd_png_unfilter (guint8 *filtered, QdPixels *pixels, QdRange rows)
{
  const gsize n = qd_pixels_get_row_bytes (pixels);
  g_autofree guint8 *blank = rows.first == 0 ? g_malloc0 (n + MAX_PIXEL_BYTES) : NULL;

  for (gsize y = rows.first; y < rows.first + rows.count; y++, filtered += 1 + n)
    {
      if (pixels->type == QD_DATA_U16)
        swap_pairs (filtered + 1, n);
      unfilter_row (filtered[0], filtered + 1, y > 0 ? qd_pixels_get_row (pixels, y - 1) : blank,
                    qd_pixels_get_row (pixels, y), n, n / pixels->width);
    }
}
