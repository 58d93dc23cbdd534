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
