/* Kriging on the CPU, one block of cells at a time. A block of a list is one row of as many. */

#pragma once

#include "qd-cpu.h"
#include "qd-kriging-search.h"

/* Global kriging keeps the correlations of this many cells at a time. */
#define QD_GLOBAL_PASS_CELLS 192

/* For each target, by its number: nmax samples and their weights. Those that it does not need weigh
 * nothing, and all are undefined if it has too few neighbours. */
typedef struct
{
  uint32_t *neighbours;
  double *weights;
} QdTargetWeights;

/* Where a block's first cell goes, and how far apart its rows are. */
typedef struct
{
  double *prediction, *variance;
  size_t stride;
  QdTargetWeights kept; /* from neighbours, unless its arrays are NULL */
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

/* The rough cost on one core of predicting a target. */
double qd_kriging_estimate_ns (const QdKrigingProblem *problem);

typedef struct
{
  double prediction, variance;
  double weights[QD_KRIGING_MAX_NEIGHBOURS + QD_KRIGING_MAX_DRIFT];
} QdKrigingSolution;

/* The textbook solution at one place, from the samples in @set, which has at least one. */
void qd_kriging_solve_place (const QdKrigingProblem *problem,
                             const QdKrigingSet *set,
                             QdKrigingSample place,
                             QdCoordinates drift,
                             void *scratch,
                             QdKrigingSolution *solution);

/* The covariance of @place with each of the @others, times its value. As in a block, the nugget is
 * left out. */
double qd_kriging_sum_covariances (QdCpuLevel level,
                                   const QdKrigingProblem *problem,
                                   QdKrigingSample place,
                                   const QdKrigingSample *others,
                                   size_t n);

/* Sets @bins to partial sum number @part. */
void qd_kriging_sum_pairs (QdCpuLevel level,
                           const QdKrigingPairPlan *plan,
                           const QdKrigingSample *samples,
                           uint32_t part,
                           QdKrigingBinSums *bins);
