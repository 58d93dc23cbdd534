/* Kriging on the CPU, one block of cells at a time. */

#pragma once

#include "qd-cpu.h"
#include "qd-kriging-search.h"

/* Where a block's first cell goes, and how far apart its rows are. */
typedef struct
{
  double *prediction, *variance;
  size_t stride;
} QdKrigingOutput;

/* The distinct sets of neighbours in a block. Cells are numbered in rows of QD_KRIGING_BLOCK_SIDE.
 */
typedef struct
{
  uint32_t n_sets;
  uint16_t of_cell[QD_KRIGING_BLOCK_CELLS];
  QdKrigingSet sets[QD_KRIGING_BLOCK_CELLS];
} QdKrigingSets;

static inline uint32_t
qd_kriging_count_panels (const QdKrigingPlan *plan)
{
  return (plan->n_samples + QD_PANEL_ROWS - 1) / QD_PANEL_ROWS;
}

size_t qd_kriging_scratch_size (const QdKrigingProblem *problem);

/* Fills in a block's cells and returns the number of systems that it solved. @scratch is aligned to
 * 64 bytes. */
uint32_t qd_kriging_run_block (QdCpuLevel level,
                               const QdKrigingProblem *problem,
                               QdKrigingBlock block,
                               QdKrigingOutput output,
                               void *scratch);

#define QD_KRIGING_VALIDATED_AT_ONCE 64

/* Predicts each of up to that many @samples from the others, into one row of @output. */
void qd_kriging_validate (QdCpuLevel level,
                          const QdKrigingProblem *problem,
                          const uint32_t *samples,
                          uint32_t n,
                          QdKrigingOutput output,
                          void *scratch);

/* The rough cost on one core of predicting a place from its neighbours, where a @share of the
 * places need a system of their own. */
double qd_kriging_estimate_ns (const QdKrigingPlan *plan, double share);

typedef struct
{
  double prediction, variance;
  double weights[QD_KRIGING_MAX_NEIGHBOURS + QD_KRIGING_MAX_DRIFT];
} QdKrigingSolution;

/* The textbook solution at one place, from the samples in @set, which has at least one. */
void qd_kriging_solve_place (const QdKrigingProblem *problem,
                             const QdKrigingSet *set,
                             QdKrigingSample place,
                             QdCoordinates coordinates,
                             void *scratch,
                             QdKrigingSolution *solution);

/* Sets @bins to partial sum number @part. */
void qd_kriging_sum_pairs (QdCpuLevel level,
                           const QdKrigingPairPlan *plan,
                           const QdKrigingSample *samples,
                           uint32_t part,
                           QdKrigingBinSums *bins);
