/* Every filter for any type and any gaps, on the CPU, a tile at a time.
 *
 * A gap keeps its stored value. A median takes the lower middle of its window's other values. A
 * Gaussian is G(w·x) / G(w), with the weights of qd_pixels_weigh (). In the 3 × 3 filters a
 * neighbour that is a gap takes the centre's value, so that it makes no edge. */

#pragma once

#include "qd-filter.h"

/* Leaves @target's alpha alone. With @only_near_gaps, also the tiles that no gap reaches. */
gboolean qd_filter_tiles (const QdFilter *filter,
                          const QdPixels *source,
                          QdPixels *target,
                          gboolean only_near_gaps,
                          double progress,
                          QdJob *job,
                          GError **error);

/* Adds to @clipped how many samples of @rows saturate in a 3 × 3 filter. */
gboolean qd_filter_tiles_count_clipped (const QdFilter *filter,
                                        const QdPixels *source,
                                        QdRange rows,
                                        gsize *clipped,
                                        QdJob *job,
                                        GError **error);
