#pragma once

#include "qd-kriging-dsp.h"

typedef void
QdKrigingFindSets (const QdKrigingProblem *problem, QdKrigingBlock block, QdKrigingSets *sets);
typedef uint32_t QdKrigingSolve (const QdKrigingProblem *problem,
                                 QdKrigingBlock block,
                                 const QdKrigingSets *sets,
                                 void *scratch);
typedef void QdKrigingSumPairs (const QdKrigingPairPlan *plan,
                                const QdKrigingSample *samples,
                                uint32_t part,
                                QdKrigingBinSums *bins);

/* The tuned steps are separate files because only the solver may fuse operations. */
#define QD_DECLARE_KRIGING_LEVEL(level)                                                            \
  QdKrigingFindSets qd_kriging_find_sets_##level;                                                  \
  QdKrigingSolve qd_kriging_solve_##level;                                                         \
  QdKrigingSumPairs qd_kriging_sum_pairs_##level

QD_DECLARE_KRIGING_LEVEL (scalar);
QD_DECLARE_KRIGING_LEVEL (portable);
QD_DECLARE_KRIGING_LEVEL (avx2);
QD_DECLARE_KRIGING_LEVEL (avx512);
