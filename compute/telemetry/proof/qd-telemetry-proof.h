/* The example, the checker's cases and the benchmarks of the telemetry workload. */

#pragma once

#include "qd-proof.h"

GStrv qd_telemetry_write_example (const char *folder, int scale, GError **error);
void qd_telemetry_check (QdChecker *checker);

/* The cases of the benchmark that run the whole chain, on temporary files. */
gboolean qd_telemetry_bench_captures (QdBench *bench, GError **error);
