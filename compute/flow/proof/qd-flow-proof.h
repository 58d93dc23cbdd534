/* The flow workload's example, kernel checks and benchmarks. */

#pragma once

#include "qd-flow-lic.h"
#include "qd-proof.h"

GStrv qd_flow_write_example (const char *folder, int scale, GError **error);
void qd_flow_check (QdChecker *checker);
void qd_drift_check (QdChecker *checker);
gboolean qd_drift_bench (QdBench *bench, GError **error);
gboolean qd_flow_bench_batch (QdBench *bench, GError **error);

/* qd_flow_convolve (), as bytes to compare. */
GBytes *qd_flow_convolve_bytes (const QdFlowField *field,
                                const QdFlowView *view,
                                QdJob *job,
                                GError **error);

/* The benchmarks' sea, moved west by @shift radians of its pattern. */
QdFlowField *qd_flow_make_eddies (QdSize size, double shift, QdJob *job, GError **error);

typedef enum
{
  QD_FLOW_REGULAR,
  QD_FLOW_CURVILINEAR,
  QD_FLOW_EVEN_MESH,
  QD_FLOW_UNEVEN_MESH,  /* its triangles shrink towards the middle, to a 10,000th on a large one */
  QD_FLOW_UNEVEN_FACES, /* the same, with values on its faces and with holes */
} QdFlowFixture;

/* A grid of @size nodes over @extent. */
QdFlowGrid *
qd_flow_make_grid (QdFlowFixture kind, QdSize size, QdExtent extent, int threads, GError **error);

/* That sea on any @grid, which may be NULL after a failure. */
QdFlowField *qd_flow_make_eddies_on (QdFlowGrid *grid, double shift, QdJob *job, GError **error);
