/* Counts the samples that a chain of filters pushes out of the range of their type. */

#pragma once

#include "qd-filter.h"

typedef struct
{
  double clipped, samples; /* of those that were looked at */
  gboolean is_estimate;    /* they were not all */
} QdClipping;

/* Adds to @clipping how many of the valid samples saturate, in the step of the chain where most do.
 * The kernels do not count, so this filters again on the CPU: strips only, where the @n_planes of
 * the stack have many samples. @threads may be QD_PARAM_UNSET. */
gboolean qd_clipping_add (QdClipping *clipping,
                          const QdFilterChain *chain,
                          QdPixels *source,
                          guint n_planes,
                          int threads,
                          GError **error);

static inline double
qd_clipping_get_share (const QdClipping *clipping)
{
  return clipping->clipped / MAX (clipping->samples, 1);
}

/* "12% of the samples were clipped"; NULL if none were. */
char *qd_clipping_describe (const QdClipping *clipping);
