/* Calls the kernels of the CPU level that is asked for. */

#include "qd-kriging-dsp-private.h"

#define WIDEST_VECTOR_BYTES 64

#define AT_EACH_LEVEL(name)                                                                        \
  {                                                                                                \
    name##_scalar, name##_portable, QD_X86_OR_PORTABLE (name, avx2),                               \
        QD_X86_OR_PORTABLE (name, avx512)                                                          \
  }

static size_t
solver_size (const QdKrigingPlan *plan)
{
  return (size_t) QD_SYSTEM_ENTRIES (QD_SYSTEM_ORDER (plan->nmax)) * WIDEST_VECTOR_BYTES;
}

size_t
qd_kriging_scratch_size (const QdKrigingProblem *problem)
{
  if (problem->panels != NULL)
    return sizeof (double) * QD_GLOBAL_PASS_CELLS * QD_PANEL_ROWS
           * qd_kriging_count_panels (&problem->plan);
  return solver_size (&problem->plan) + sizeof (QdKrigingSets);
}

uint32_t
qd_kriging_run_block (QdCpuLevel level,
                      const QdKrigingProblem *problem,
                      QdKrigingBlock block,
                      QdKrigingOutput output,
                      void *scratch)
{
  static QdKrigingFindSets *const find_sets[] = AT_EACH_LEVEL (qd_kriging_find_sets);
  static QdKrigingSolve *const solve[] = AT_EACH_LEVEL (qd_kriging_solve);
  static QdKrigingSolveGlobal *const solve_global[] = AT_EACH_LEVEL (qd_kriging_solve_global);
  QdKrigingSets *sets;

  if (problem->panels != NULL)
    {
      solve_global[level](problem, block, output, scratch);
      return 0;
    }

  sets = (void *) ((char *) scratch + solver_size (&problem->plan));
  if (problem->plan.per_quadrant > 0 && level != QD_CPU_SCALAR)
    qd_kriging_find_quadrant_sets (problem, block, sets);
  else
    find_sets[level](problem, block, sets);
  return solve[level](problem, block, sets, output, scratch);
}

void
qd_kriging_sum_pairs (QdCpuLevel level,
                      const QdKrigingPairPlan *plan,
                      const QdKrigingSample *samples,
                      uint32_t part,
                      QdKrigingBinSums *bins)
{
  static QdKrigingSumPairs *const sum_pairs[] = AT_EACH_LEVEL (qd_kriging_sum_pairs);

  for (uint32_t bin = 0; bin < plan->n_bins; bin++)
    bins[bin] = (QdKrigingBinSums){ 0 };
  sum_pairs[level](plan, samples, part, bins);
}
