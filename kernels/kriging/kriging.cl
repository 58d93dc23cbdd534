/* Kriging on a device, in three steps over a batch of blocks: find each cell's neighbours and
 * number the distinct sets, factor one system for each set, and predict each cell from its system.
 * Each step has a "few" kernel for up to QD_KRIGING_FEW neighbours and a "many" kernel for more. */

#include "qd-kriging-local.h"
#include "qd-kriging-pairs.h"
#include "qd-kriging-quadrants.h"

/* The hash of the first nmax neighbours; 0 if there are too few. The rest are struck out. */
QD_FN uint64_t
trim_set (const QdKrigingPlan *plan, uint32_t n, uint32_t *samples)
{
  uint64_t hash = 0;
  uint32_t count = 0;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      if (i >= plan->nmax)
        samples[i] = QD_KRIGING_NO_SAMPLE;
      if (samples[i] != QD_KRIGING_NO_SAMPLE)
        {
          hash += qd_kriging_hash (samples[i]);
          count++;
        }
    }
  return count >= plan->nmin ? hash | 1 : 0;
}

typedef struct
{
  uint64_t hashes[QD_KRIGING_GROUP_CELLS];
  uint32_t numbers[QD_KRIGING_GROUP_CELLS];
  uint32_t n_sets, first_number;
} Group;

/* Of the cells in a group that have the same set, the first leads: it takes a number and writes the
 * set. A group's numbers are consecutive, so its cells later read neighbouring memory. */
QD_FN uint32_t
number_set (const QdKrigingPlan *plan,
            QD_LOCAL_PTR Group *group,
            uint64_t hash,
            uint32_t n,
            const uint32_t *samples,
            QD_GLOBAL QdKrigingTally *tally,
            QD_GLOBAL uint32_t *sets)
{
  const uint32_t self = qd_lid ();
  uint32_t leader = plan->shares_systems ? 0 : self, number;

  group->hashes[self] = hash;
  if (self == 0)
    group->n_sets = 0;
  qd_barrier ();

  while (group->hashes[leader] != hash)
    leader++;
  if (hash != 0 && leader == self)
    group->numbers[self] = qd_atomic_add (&group->n_sets, 1u);
  qd_barrier ();

  if (self == 0)
    group->first_number = qd_atomic_add (&tally->n_systems, group->n_sets);
  qd_barrier ();

  number = hash != 0 ? group->first_number + group->numbers[leader] : QD_NO_SYSTEM;
  if (hash != 0 && leader == self)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < n; i++)
        sets[number * n + i] = samples[i];
    }
  return number;
}

#define DEFINE_SEARCH(name, capacity, n)                                                           \
  QD_KERNEL void name (QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks, \
                       QD_GLOBAL const QdKrigingLine *lines, QD_GLOBAL const QdKrigingNode *nodes, \
                       QD_GLOBAL const QdKrigingPoint *points, QD_GLOBAL QdKrigingTally *tally,    \
                       QD_GLOBAL uint32_t *sets, QD_GLOBAL uint32_t *cell_systems)                 \
  {                                                                                                \
    QD_SHARED Group group;                                                                         \
    const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());                   \
    double keys[capacity];                                                                         \
    uint32_t samples[capacity];                                                                    \
    uint64_t hash = 0;                                                                             \
                                                                                                   \
    if (cell.is_real)                                                                              \
      {                                                                                            \
        qd_kriging_search (&plan, nodes, points, qd_place_of (cell.place), n, keys, samples);      \
        hash = trim_set (&plan, n, samples);                                                       \
      }                                                                                            \
    cell_systems[qd_gid ()] = number_set (&plan, &group, hash, n, samples, tally, sets);           \
  }

/* clang-format off */
DEFINE_SEARCH (qd_kriging_search_few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_SEARCH (qd_kriging_search_many, QD_KRIGING_MAX_NEIGHBOURS, QD_SYSTEM_ORDER (plan.nmax))
QD_DEFINE_SOLVER (few, QD_KRIGING_FEW, QD_KRIGING_FEW)
QD_DEFINE_SOLVER (many, QD_KRIGING_MAX_NEIGHBOURS, QD_SYSTEM_ORDER (plan.nmax))
/* clang-format on */

QD_KERNEL void
qd_kriging_search_by_quadrant (QdKrigingPlan plan,
                               QdKrigingBatch batch,
                               QD_GLOBAL const uint32_t *blocks,
                               QD_GLOBAL const QdKrigingLine *lines,
                               QD_GLOBAL const QdKrigingNode *nodes,
                               QD_GLOBAL const QdKrigingPoint *points,
                               QD_GLOBAL QdKrigingTally *tally,
                               QD_GLOBAL uint32_t *sets,
                               QD_GLOBAL uint32_t *cell_systems)
{
  QD_SHARED Group group;
  const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());
  const uint32_t n = QD_MAX (plan.nmax, (uint32_t) QD_KRIGING_FEW);
  uint32_t samples[QD_KRIGING_MAX_NEIGHBOURS];
  uint64_t hash = 0;

  if (cell.is_real)
    {
      for (uint32_t i = qd_kriging_search_quadrants (&plan, nodes, points, qd_place_of (cell.place),
                                                     QD_KRIGING_NO_SAMPLE, samples);
           i < n; i++)
        samples[i] = QD_KRIGING_NO_SAMPLE;
      hash = trim_set (&plan, n, samples);
    }
  cell_systems[qd_gid ()] = number_set (&plan, &group, hash, n, samples, tally, sets);
}

/* One group for each partial sum, from number @first_part on. */
QD_KERNEL void
qd_kriging_sum_pairs (QdKrigingPairPlan plan,
                      QD_GLOBAL const QdKrigingSample *samples,
                      uint32_t first_part,
                      QD_GLOBAL QdKrigingBinSums *parts)
{
  QD_SHARED QdKrigingBinSums shares[QD_KRIGING_PAIR_GROUP];
  const QdKrigingBinSums none = { 0, 0, 0 };
  const uint32_t self = qd_lid (), first = (first_part + qd_group ()) * QD_KRIGING_PAIR_ROWS;
  QdKrigingBinSums bins[QD_KRIGING_MAX_BINS];

  for (uint32_t bin = 0; bin < plan.n_bins; bin++)
    bins[bin] = none;
  for (uint32_t j = first + 1 + self; j < plan.n_samples; j += QD_KRIGING_PAIR_GROUP)
    for (uint32_t i = first; i < QD_MIN (j, first + QD_KRIGING_PAIR_ROWS); i++)
      qd_kriging_add_pair (&plan, samples[i], samples[j], bins);

  for (uint32_t bin = 0; bin < plan.n_bins; bin++)
    {
      shares[self] = bins[bin];
      qd_barrier ();
      if (self == 0)
        {
          QdKrigingBinSums sums = none;

          for (uint32_t i = 0; i < QD_KRIGING_PAIR_GROUP; i++)
            sums = qd_kriging_add_sums (sums, shares[i]);
          parts[qd_group () * plan.n_bins + bin] = sums;
        }
      qd_barrier ();
    }
}
