/* Running a chain of filters on a job's lanes. */

#pragma once

#include "qd-filter.h"

extern const QdProgram qd_image_program;

typedef struct
{
  /* Without it a device takes its rows in as few bands as it can hold, so that the upload, the
   * kernels and the download follow one another and can be timed apart. */
  gboolean overlap;
  double progress; /* the part of the job that this is */
} QdFilterOptions;

/* Runs the kernels on the samples as they stand, whatever the metadata says of them. @source must
 * have a type that they know, and a picture's layout. */
QdPixels *qd_filter_chain_run (const QdFilterChain *chain,
                               QdPixels *source,
                               QdFilterOptions options,
                               QdJob *job,
                               GError **error);
