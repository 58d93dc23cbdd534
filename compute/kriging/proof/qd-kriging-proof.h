/* The example, the kernel checks and the benchmarks of kriging. */

#pragma once

#include "qd-kriging.h"
#include "qd-proof.h"

GStrv qd_kriging_write_example (const char *folder, int scale, GError **error);
void qd_kriging_check (QdChecker *checker);

/* Both are words such as "nmax=8 model=exp". */
QdKrigingParams *qd_kriging_make_params (const char *defaults, const char *options);

/* A site of @rows, in three dimensions if they have a @z. What @params would read is made up:
 * "error-column=NAME", each "drift=NAME", "mask=NAME", and as many points as "at=N" says. */
QdSite *qd_kriging_make_site (const QdSampleRow *rows,
                              double *z,
                              guint n,
                              const QdKrigingParams *params,
                              QdJob *job,
                              GError **error);

/* A case simulates if its @options count realisations. */
const QdWorkload *qd_kriging_choose_workload (const char *options);
