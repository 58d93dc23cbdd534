/* The flow workload's example, kernel checks and benchmarks. */

#pragma once

#include "qd-flow-lic.h"
#include "qd-proof.h"

GStrv qd_flow_write_example (const char *folder, int scale, GError **error);
void qd_flow_check (QdChecker *checker);
gboolean qd_flow_bench_batch (QdBench *bench, GError **error);

/* qd_flow_convolve (), as bytes to compare. */
GBytes *qd_flow_convolve_bytes (const QdFlowField *field,
                                const QdFlowView *view,
                                QdJob *job,
                                GError **error);

/* The benchmarks' sea, moved west by @shift radians of its pattern. */
QdFlowField *qd_flow_make_eddies (QdSize size, double shift, QdJob *job, GError **error);
