#include "qd-kriging-dsp-private.h"
#include "qd-kriging-quadrants.h"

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

double
qd_kriging_find_nearest (const QdKrigingProblem *problem, QdKrigingSample place, QdKrigingSet *set)
{
  const uint32_t n = QD_CLAMP (problem->plan.nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  double keys[QD_KRIGING_MAX_NEIGHBOURS];

  qd_kriging_search (&problem->plan, problem->nodes, problem->points, qd_place_of (place), n, keys,
                     set->samples);
  for (set->count = 0; set->count < n && set->samples[set->count] != QD_KRIGING_NO_SAMPLE;)
    set->count++;
  return keys[n - 1];
}

static void
find_by_quadrant (const QdKrigingProblem *problem,
                  QdKrigingSample place,
                  uint32_t left_out,
                  QdKrigingSet *set)
{
  set->count = qd_kriging_search_quadrants (&problem->plan, problem->nodes, problem->points,
                                            qd_place_of (place), left_out, set->samples);
}

void
qd_kriging_find_neighbours (const QdKrigingProblem *problem,
                            QdKrigingSample place,
                            QdKrigingSet *set)
{
  if (problem->plan.per_quadrant > 0)
    find_by_quadrant (problem, place, QD_KRIGING_NO_SAMPLE, set);
  else
    qd_kriging_find_nearest (problem, place, set);
}

void
qd_kriging_find_others (const QdKrigingProblem *problem, uint32_t sample, QdKrigingSet *set)
{
  const uint32_t n = QD_CLAMP (problem->plan.nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  double keys[QD_KRIGING_MAX_NEIGHBOURS + 1];
  uint32_t found[QD_KRIGING_MAX_NEIGHBOURS + 1];

  if (problem->plan.per_quadrant > 0)
    {
      find_by_quadrant (problem, problem->samples[sample], sample, set);
      return;
    }

  qd_kriging_search (&problem->plan, problem->nodes, problem->points,
                     qd_place_of (problem->samples[sample]), n + 1, keys, found);
  set->count = 0;
  for (uint32_t i = 0; i <= n && set->count < n; i++)
    if (found[i] != sample && found[i] != QD_KRIGING_NO_SAMPLE)
      set->samples[set->count++] = found[i];
}

bool
qd_kriging_find_within (const QdKrigingProblem *problem,
                        QdKrigingSample place,
                        double max_key,
                        uint32_t room,
                        uint32_t *samples,
                        uint32_t *count)
{
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1] = { 1 };

  *count = 0;
  for (uint32_t depth = 1; depth > 0;)
    {
      const uint32_t number = stack[--depth];
      const QdKrigingNode *node = &problem->nodes[number];

      if (qd_kriging_least_key (problem->plan.lonlat, node, qd_place_of (place)) > max_key)
        continue;

      if (number < problem->plan.first_leaf)
        {
          stack[depth++] = 2 * number;
          stack[depth++] = 2 * number + 1;
        }
      else if (*count + node->end - node->first > room)
        return false;
      else
        for (uint32_t i = node->first; i < node->end; i++)
          samples[(*count)++] = problem->points[i].sample;
    }
  return true;
}

QdKrigingLine
qd_kriging_line (bool lonlat, double position)
{
  /* Reduced first, so that both names of a meridian give the same bits. */
  const double radians =
      lonlat ? (position - 360 * floor (position / 360 + 0.5)) * (M_PI / 180) : 0;

  return lonlat ? (QdKrigingLine){ position, cos (radians), sin (radians) }
                : (QdKrigingLine){ position, 1, 0 };
}

QdKrigingSample
qd_kriging_place (bool lonlat, double x, double y)
{
  return qd_kriging_locate (lonlat, qd_kriging_line (lonlat, x), qd_kriging_line (lonlat, y));
}
