/* Runs the kernels of a chain of filters on a job's lanes. */

#pragma once

#include "qd-filter.h"

extern const QdProgram qd_image_program;

/* Runs the kernels on the samples as they stand, whatever the metadata says of them. @source must
 * have a type that they know, and a picture's layout. @progress is the part of the job that this
 * is. */
QdPixels *qd_filter_kernels_run (const QdFilterChain *chain,
                                 QdPixels *source,
                                 double progress,
                                 QdJob *job,
                                 GError **error);

/* One @band of that result, on this thread. It reads the source only as far as the chain's halo
 * beyond the band. Returns the rows, which are in @target unless the chain changes nothing. */
const guint8 *qd_filter_kernels_run_band (const QdFilterChain *chain,
                                          const QdPixels *source,
                                          QdRange band,
                                          QdCpuLevel level,
                                          guint8 *target,
                                          GError **error);

/* How many rows on each side of a band are worked on again for it: by a median, and by any filter
 * that another follows. */
int qd_filter_kernels_count_repeated_rows (const QdFilterChain *chain);

/* A rough cost of one sample of @source on one core. */
double qd_filter_kernels_estimate_ns (const QdFilterChain *chain, const QdPixels *source);
