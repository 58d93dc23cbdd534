/* Filtering a plane of any type, with any bands and gaps. */

#pragma once

#include "qd-filter-kernels.h"

/* @type is the result's, or QD_PARAM_UNSET for the source's own. */
QdPixels *qd_filter_chain_apply (const QdFilterChain *chain,
                                 QdPixels *source,
                                 int type,
                                 gboolean overlap,
                                 QdJob *job,
                                 GError **error);

typedef struct
{
  double clipped, samples; /* of those that were looked at */
  gboolean is_estimate;    /* they were not all */
} QdClipping;

/* Adds to @clipping how many of the valid samples saturate, in the step of the chain where most do.
 * The kernels do not count, so this filters again on the CPU: strips only, where the @n_planes of
 * the stack have many samples. */
gboolean qd_filter_chain_count_clipped (const QdFilterChain *chain,
                                        QdPixels *source,
                                        int type,
                                        guint n_planes,
                                        QdClipping *clipping,
                                        GError **error);

static inline double
qd_clipping_get_share (const QdClipping *clipping)
{
  return clipping->clipped / MAX (clipping->samples, 1);
}

/* "12% of the samples were clipped"; NULL if none were. */
char *qd_clipping_describe (const QdClipping *clipping);
