#pragma once

#include "qd-bench.h"
#include "qd-telemetry.h"

/* The cases that run the whole chain, on temporary files. */
gboolean qd_telemetry_bench_captures (QdBench *bench, GError **error);
