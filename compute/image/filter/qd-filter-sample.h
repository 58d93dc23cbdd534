/* The result of a chain at some of an image's pixels only, for less work than the whole takes. */

#pragma once

#include "qd-filter.h"

/* Every @step-th pixel across and down, from (@x, @y). All lie inside the image. */
typedef struct
{
  int x, y, step;
  QdSize size;
} QdPixelGrid;

/* Those pixels of @pixels, with its mask and metadata. */
QdPixels *
qd_pixels_pick (const QdPixels *pixels, const QdPixelGrid *grid, QdJob *job, GError **error);

/* The same as picking them from the result of qd_filter_chain_apply (). */
QdPixels *qd_filter_chain_sample (const QdFilterChain *chain,
                                  const QdPixels *source,
                                  const QdPixelGrid *grid,
                                  QdJob *job,
                                  GError **error);

/* About how many rows of the whole result cost as much as one row that is filtered alone. */
double qd_filter_chain_weigh_lone_row (const QdFilterChain *chain, const QdPixels *source);
