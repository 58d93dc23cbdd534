#pragma once

#include "qd-flow.h"
#include "qd-proof.h"

GStrv qd_flow_write_example (const char *folder, int scale, GError **error);
void qd_flow_check (QdChecker *checker);
gboolean qd_flow_bench (QdBench *bench, GError **error);
gboolean qd_flow_bench_batch (QdBench *bench, GError **error);

/* The benchmarks' sea, moved west by @shift radians of its pattern. */
QdFlowField *qd_flow_make_eddies (QdSize size, double shift, QdJob *job, GError **error);
