#include "qd-png-filter.h"

#include <string.h>

/* A row is judged by a run of bytes in every so many. */
#define RUN_BYTES 128
#define RUN_SPACING 384

typedef enum
{
  FILTER_NONE = 0,
  FILTER_SUB = 1,
  FILTER_UP = 2,
  FILTER_PAETH = 4,
} Filter;

static inline guint8
distance (guint8 a, guint8 b)
{
  return MAX (a, b) - MIN (a, b);
}

/* The standard's predictor, rearranged so that a vector's lanes need only 8 bits. */
static inline guint8
predict_paeth (guint8 left, guint8 above, guint8 corner)
{
  const guint8 to_left = distance (above, corner), to_above = distance (left, corner);
  const guint8 between = distance (to_left, to_above);
  const guint8 to_corner = (above >= corner) == (left >= corner) ? G_MAXUINT8 : between;
  const guint8 nearer = to_left <= to_above ? left : above, to_nearer = MIN (to_left, to_above);

  return to_nearer <= to_corner ? nearer : corner;
}

static void
apply (Filter filter, const guint8 *row, const guint8 *above, gsize size, int step, guint8 *out)
{
  const guint8 *left = row - step, *corner = above - step;
  const guint8 *neighbour = filter == FILTER_SUB ? left : above;

  if (filter == FILTER_NONE)
    memcpy (out, row, size);
  else if (filter == FILTER_PAETH)
    {
#pragma omp simd
      for (gsize i = 0; i < size; i++)
        out[i] = row[i] - predict_paeth (left[i], above[i], corner[i]);
    }
  else
    {
#pragma omp simd
      for (gsize i = 0; i < size; i++)
        out[i] = row[i] - neighbour[i];
    }
}

/* It grows as the logarithm of each difference, like the length of its code. The usual sum of the
 * differences overrates a few edges, and gives larger files. */
static guint
estimate_cost (const guint8 *differences, gsize size)
{
  guint16 cost = 0;

#pragma omp simd reduction(+ : cost)
  for (gsize i = 0; i < size; i++)
    {
      const guint8 negated = -differences[i], amount = MIN (differences[i], negated);

      cost += (guint8) ((amount > 0) + (amount > 8) + (amount > 32));
    }
  return cost;
}

/* The estimate cannot see repeats. Up leaves the most for deflate to find, and Paeth the fewest in
 * smooth shading, so their costs are weighed. */
static Filter
choose (const guint8 *row,
        const guint8 *above,
        gsize size,
        int step,
        gboolean tries_paeth,
        gboolean is_photo)
{
  static const Filter filters[] = { FILTER_UP, FILTER_SUB, FILTER_NONE, FILTER_PAETH };
  Filter best = FILTER_UP;
  gsize least = G_MAXSIZE;

  for (guint i = 0; i < G_N_ELEMENTS (filters) - !tries_paeth; i++)
    {
      gsize cost = 0;

      for (gsize x = 0; x < size; x += RUN_SPACING)
        {
          guint8 run[RUN_BYTES];
          const gsize length = MIN (RUN_BYTES, size - x);

          apply (filters[i], row + x, above + x, length, step, run);
          cost += estimate_cost (run, length);
        }

      if (filters[i] == FILTER_UP)
        cost -= cost / 8;
      else if (filters[i] == FILTER_PAETH && is_photo)
        cost += cost / 4;
      if (cost < least)
        {
          least = cost;
          best = filters[i];
        }
    }
  return best;
}

void
qd_png_filter_row (const guint8 *row,
                   const guint8 *above,
                   gsize size,
                   int channels,
                   int bits,
                   gboolean is_photo,
                   guint8 *out)
{
  const int step = MAX (channels * bits / 8, 1);

  /* Paeth takes the two bytes of a sample from different neighbours, which hides repeats. */
  out[0] = choose (row, above, size, step, bits < 16, is_photo);
  apply (out[0], row, above, size, step, out + 1);
}
