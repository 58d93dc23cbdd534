/* Every filter for any type and any gaps, on the CPU, a tile at a time.
 *
 * A gap keeps its stored value. A median takes the lower middle of its window's other values. A
 * Gaussian is G(w·x) / G(w), with the weights of qd_pixels_weigh (). In the 3 × 3 filters a
 * neighbour that is a gap takes the centre's value, so that it makes no edge. */

#pragma once

#include "qd-filter.h"

typedef struct
{
  const QdFilter *filter;
  const QdPixels *source;
  QdRange rows;
  QdPixels *target;        /* its alpha is left alone. NULL only counts, for a 3 × 3 filter */
  gboolean only_near_gaps; /* skip the tiles that no gap reaches */
  double progress;         /* the part of the job that this is */
  gsize *clipped;          /* without a target, gains the number of samples that saturate */
} QdTileTask;

gboolean qd_filter_tiles (const QdTileTask *task, QdJob *job, GError **error);
