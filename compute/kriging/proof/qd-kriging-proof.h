/* The example, the kernel checks and the benchmarks of kriging. */

#pragma once

#include "qd-kriging.h"
#include "qd-proof.h"

GStrv qd_kriging_write_example (const char *folder, int scale, GError **error);
void qd_kriging_check (QdChecker *checker);

/* Both are words such as "nmax=8 model=exp". */
QdKrigingParams *qd_kriging_make_params (const char *defaults, const char *options);
