/* The tuned medians of one CPU level. */

#pragma once

#include "qd-image-dsp.h"

/* Windows from 5 to QD_MAX_CPU_NETWORK, without NaN. */
void QD_AT_LEVEL (qd_median_by_network) (const QdFilterTask *task);

/* Any window, for 8 bits. */
void QD_AT_LEVEL (qd_median_by_histogram) (const QdFilterTask *task);

/* Any window and depth, NaN included. */
void QD_AT_LEVEL (qd_median_by_rank) (const QdFilterTask *task);

static inline uint32_t
qd_count_colors (const QdFilterBand *band)
{
  return band->channels >= 3 ? 3 : 1;
}
