/* The kernels that exist once for each CPU level. */

#pragma once

#include "qd-kriging-dsp.h"
#include "qd-kriging-target.h"

/* With fewer, a vector of whole systems is as fast. */
#define QD_PATCH_MIN_NEIGHBOURS 33

/* A hash table of the sets of one block. It starts as zeros. */
#define QD_SET_SLOTS (2 * QD_KRIGING_BLOCK_CELLS)

typedef struct
{
  uint64_t hashes[QD_KRIGING_BLOCK_CELLS]; /* of each set */
  uint16_t slots[QD_SET_SLOTS];            /* set numbers, counted from 1 */
} QdSetTable;

/* The number of the set with @hash. If there is none, that is the next of @sets, which is counted.
 */
static inline uint16_t
qd_set_table_add (QdSetTable *table, QdKrigingSets *sets, uint64_t hash)
{
  uint32_t slot = hash % QD_SET_SLOTS;

  for (; table->slots[slot] != 0; slot = (slot + 1) % QD_SET_SLOTS)
    if (table->hashes[table->slots[slot] - 1] == hash)
      return table->slots[slot] - 1;

  table->hashes[sets->n_sets] = hash;
  table->slots[slot] = ++sets->n_sets;
  return sets->n_sets - 1;
}

/* The number of the set that has been written after the last of @sets. It is kept only if it is
 * new. */
static inline uint16_t
qd_set_table_add_next (QdSetTable *table, QdKrigingSets *sets)
{
  const QdKrigingSet *set = &sets->sets[sets->n_sets];
  uint64_t hash = 0;

  for (uint32_t i = 0; i < set->count; i++)
    hash += qd_kriging_hash (set->samples[i]);
  return qd_set_table_add (table, sets, hash);
}

/* The number of the set of one target, which walks the index by itself. */
static inline uint16_t
qd_set_table_search (QdSetTable *table,
                     QdKrigingSets *sets,
                     const QdKrigingProblem *problem,
                     uint32_t column,
                     uint32_t row)
{
  const QdKrigingTarget target = qd_kriging_get_target (problem, column, row);

  qd_kriging_find_neighbours (problem, target.place, target.left_out, &sets->sets[sets->n_sets]);
  return qd_set_table_add_next (table, sets);
}

/* The weights of the samples in @set lie @stride apart. */
static inline void
qd_target_weights_put (const QdTargetWeights *kept,
                       size_t target,
                       uint32_t nmax,
                       const QdKrigingSet *set,
                       const double *weights,
                       size_t stride)
{
  for (uint32_t i = 0; i < nmax; i++)
    {
      kept->neighbours[target * nmax + i] = i < set->count ? set->samples[i] : 0;
      kept->weights[target * nmax + i] = i < set->count ? weights[i * stride] : 0;
    }
}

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
typedef double QdKrigingSumCorrelations (const QdKrigingProblem *problem,
                                         QdKrigingSample place,
                                         const QdKrigingSample *others,
                                         size_t n);
typedef void QdKrigingSumPairs (const QdKrigingPairPlan *plan,
                                const QdKrigingSample *samples,
                                uint32_t part,
                                QdKrigingBinSums *bins);

/* The tuned steps are separate files because only the solvers may fuse operations. */
#define QD_DECLARE_KRIGING_LEVEL(level)                                                            \
  QdKrigingFindSets qd_kriging_find_sets_##level, qd_kriging_find_quadrant_sets_##level,           \
      qd_kriging_walk_to_sets_##level;                                                             \
  QdKrigingSolve qd_kriging_solve_##level;                                                         \
  QdKrigingSolveGlobal qd_kriging_solve_global_##level;                                            \
  QdKrigingSumCorrelations qd_kriging_sum_correlations_##level;                                    \
  QdKrigingSumPairs qd_kriging_sum_pairs_##level

/* A bit for each term of the drift that can be fitted to @set. */
uint32_t qd_kriging_find_fitted_terms (const QdKrigingProblem *problem, const QdKrigingSet *set);

QD_DECLARE_KRIGING_LEVEL (scalar);
QD_DECLARE_KRIGING_LEVEL (portable);
QD_DECLARE_KRIGING_LEVEL (avx2);
QD_DECLARE_KRIGING_LEVEL (avx512);
