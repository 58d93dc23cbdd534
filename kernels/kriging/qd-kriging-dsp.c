/* Calls the kernels of the CPU level that is asked for. */

#include "qd-kriging-dsp-private.h"

#define WIDEST_VECTOR_BYTES 64
#define MIN_SHARE_FOR_WALKS 0.55

#define AT_EACH_LEVEL(name)                                                                        \
  {                                                                                                \
    name##_scalar, name##_portable, QD_X86_OR_PORTABLE (name, avx2),                               \
        QD_X86_OR_PORTABLE (name, avx512)                                                          \
  }

/* The textbook search knows every kind of neighbourhood and of target. */
#define qd_kriging_walk_to_sets_scalar qd_kriging_find_sets_scalar
#define qd_kriging_find_quadrant_sets_scalar qd_kriging_find_sets_scalar

/* A vector of systems, and then the matrix of a patch. */
static size_t
solver_size (const QdKrigingPlan *plan)
{
  return (size_t) QD_SYSTEM_ENTRIES (QD_SYSTEM_ORDER (plan->nmax)) * WIDEST_VECTOR_BYTES
         + (size_t) QD_PATCH_MATRIX_ENTRIES (plan->nmax) * sizeof (double);
}

size_t
qd_kriging_scratch_size (const QdKrigingProblem *problem)
{
  if (problem->panels != NULL)
    return sizeof (double) * QD_GLOBAL_PASS_CELLS * QD_PANEL_ROWS
           * qd_kriging_count_panels (&problem->plan);
  return solver_size (&problem->plan) + sizeof (QdKrigingSets);
}

/* Whether targets are too far apart for a whole block of them to share a search. */
static bool
walks (const QdKrigingProblem *problem)
{
  return problem->list != NULL || (problem->plan.is_3d && problem->share > MIN_SHARE_FOR_WALKS);
}

static void
find_sets (QdCpuLevel level,
           const QdKrigingProblem *problem,
           QdKrigingBlock block,
           QdKrigingSets *sets)
{
  static QdKrigingFindSets *const nearest[] = AT_EACH_LEVEL (qd_kriging_find_sets);
  static QdKrigingFindSets *const by_quadrant[] = AT_EACH_LEVEL (qd_kriging_find_quadrant_sets);
  static QdKrigingFindSets *const by_walks[] = AT_EACH_LEVEL (qd_kriging_walk_to_sets);
  QdKrigingFindSets *const *of_grid = problem->plan.per_quadrant > 0 ? by_quadrant : nearest;

  (walks (problem) ? by_walks : of_grid)[level](problem, block, sets);
}

uint32_t
qd_kriging_run_block (QdCpuLevel level,
                      const QdKrigingProblem *problem,
                      QdKrigingBlock block,
                      QdKrigingOutput output,
                      void *scratch)
{
  static QdKrigingSolve *const solve[] = AT_EACH_LEVEL (qd_kriging_solve);
  static QdKrigingSolveGlobal *const solve_global[] = AT_EACH_LEVEL (qd_kriging_solve_global);
  QdKrigingSets *sets;

  if (problem->panels != NULL)
    {
      solve_global[level](problem, block, output, scratch);
      return 0;
    }

  sets = (void *) ((char *) scratch + solver_size (&problem->plan));
  find_sets (level, problem, block, sets);
  return solve[level](problem, block, sets, output, scratch);
}

/* Fitted to a Xeon with AVX-512. Patches spare most systems unless nearly every place has its own.
 */
double
qd_kriging_estimate_ns (const QdKrigingProblem *problem)
{
  const QdKrigingPlan *plan = &problem->plan;
  const double n = plan->nmax, n_terms = plan->n_structures * QD_MAX (plan->n_support, 1);
  const double place_ns = (plan->per_quadrant > 0 ? 17 + n_terms : 6 + n_terms) * n + n * n / 20,
               system_ns = 1.5 * n * n + n * n * n / 100;
  const double walk_ns = walks (problem) ? (problem->leaves_out ? 60 : 20) * n : 0,
               octants_ns = plan->is_3d && plan->per_quadrant > 0 ? 100 * problem->share * n : 0;
  const double share =
      plan->nmax >= QD_PATCH_MIN_NEIGHBOURS ? pow (problem->share, 4) : problem->share;

  if (problem->panels != NULL)
    return n * ((plan->lonlat ? 3 : 1) * n_terms + 1 + n / 40);
  return (plan->lonlat ? 3 : 1) * (place_ns + share * system_ns) + walk_ns + octants_ns;
}

double
qd_kriging_sum_covariances (QdCpuLevel level,
                            const QdKrigingProblem *problem,
                            QdKrigingSample place,
                            const QdKrigingSample *others,
                            size_t n)
{
  static QdKrigingSumCorrelations *const sum[] = AT_EACH_LEVEL (qd_kriging_sum_correlations);

  return problem->plan.sill * sum[level](problem, place, others, n);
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
