#pragma once

#include "qd-kriging-dsp.h"

/* Global kriging keeps the correlations of this many cells at a time. */
#define QD_GLOBAL_PASS_CELLS 192

typedef void
QdKrigingFindSets (const QdKrigingProblem *problem, QdKrigingBlock block, QdKrigingSets *sets);
typedef uint32_t QdKrigingSolve (const QdKrigingProblem *problem,
                                 QdKrigingBlock block,
                                 const QdKrigingSets *sets,
                                 QdKrigingOutput output,
                                 void *scratch);
typedef void QdKrigingSolveGlobal (const QdKrigingProblem *problem,
                                   QdKrigingBlock block,
                                   QdKrigingOutput output,
                                   void *scratch);
typedef void QdKrigingSumPairs (const QdKrigingPairPlan *plan,
                                const QdKrigingSample *samples,
                                uint32_t part,
                                QdKrigingBinSums *bins);

/* The tuned steps are separate files because only the solvers may fuse operations. */
#define QD_DECLARE_KRIGING_LEVEL(level)                                                            \
  QdKrigingFindSets qd_kriging_find_sets_##level;                                                  \
  QdKrigingSolve qd_kriging_solve_##level;                                                         \
  QdKrigingSolveGlobal qd_kriging_solve_global_##level;                                            \
  QdKrigingSumPairs qd_kriging_sum_pairs_##level

QdKrigingFindSets qd_kriging_find_quadrant_sets;

QD_DECLARE_KRIGING_LEVEL (scalar);
QD_DECLARE_KRIGING_LEVEL (portable);
QD_DECLARE_KRIGING_LEVEL (avx2);
QD_DECLARE_KRIGING_LEVEL (avx512);
