/* Kriging on a device, in three steps over a batch of blocks: find each cell's neighbours and
 * number the distinct sets, factor one system for each set, and predict each cell from its system.
 * Each step has a "few" kernel for up to QD_KRIGING_FEW neighbours and a "many" kernel for up to
 * QD_KRIGING_MAX_PER_THREAD. A model that is not plain is factored as for many, and
 * predicted by the "any" kernel. kriging-patches.cl takes any number. */

#include "qd-kriging-lags.h"
#include "qd-kriging-local.h"
#include "qd-kriging-pairs.h"
#include "qd-kriging-quadrants.h"

/* For cross-validation: a column and a row that cross at each sample of the batch. Only a drift
 * needs the coordinates of a place on the globe. */
QD_KERNEL void
qd_kriging_draw_lines (QdKrigingPlan plan,
                       QdKrigingBatch batch,
                       QD_GLOBAL const uint32_t *list,
                       QD_GLOBAL QdKrigingLine *lines,
                       QD_GLOBAL const QdKrigingSample *samples,
                       QD_GLOBAL const QdKrigingExtra *extras)
{
  if (qd_gid () < batch.n_results)
    {
      const uint32_t number = list[qd_gid ()];
      const QdKrigingSample at = samples[number];
      const QdKrigingLine column = { plan.drift_has_longitude ? extras[number].drift.x : at.x, at.x,
                                     at.y },
                          row = { plan.drift_has_longitude ? extras[number].drift.y : at.y, 1,
                                  at.z };

      lines[qd_gid ()] = column;
      lines[batch.n_results + qd_gid ()] = row;
    }
}

#define DEFINE_SEARCH(name, capacity, n)                                                           \
  QD_KERNEL void name (QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks, \
                       QD_GLOBAL const QdKrigingLine *lines, QD_GLOBAL const QdKrigingNode *nodes, \
                       QD_GLOBAL const QdKrigingPoint *points, QD_GLOBAL QdKrigingTally *tally,    \
                       QD_GLOBAL uint32_t *sets, QD_GLOBAL uint32_t *cell_systems)                 \
  {                                                                                                \
    QD_SHARED QdCellGroup group;                                                                   \
    const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());                   \
    double keys[capacity];                                                                         \
    uint32_t samples[capacity];                                                                    \
    uint64_t hash = 0;                                                                             \
                                                                                                   \
    if (cell.is_real)                                                                              \
      {                                                                                            \
        qd_kriging_search (&plan, nodes, points, qd_cell_place (&plan, cell), cell.left_out, n,    \
                           keys, samples);                                                         \
        if ((n) > QD_MAX_SORTED)                                                                   \
          qd_sort_heap (n, keys, samples);                                                         \
        hash = qd_trim_set (&plan, n, samples);                                                    \
      }                                                                                            \
    cell_systems[qd_gid ()] = qd_number_set (&plan, &group, hash, n, samples, tally, sets);        \
  }

#define CAPACITY QD_MAX (QD_SYSTEM_ORDER (plan.nmax), (uint32_t) QD_KRIGING_FEW)

/* clang-format off */
DEFINE_SEARCH (qd_kriging_search_few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_SEARCH (qd_kriging_search_many, QD_KRIGING_MAX_PER_THREAD, QD_SYSTEM_ORDER (plan.nmax))
QD_DEFINE_FACTOR (few, QD_KRIGING_FEW, QD_KRIGING_FEW, 1)
QD_DEFINE_FACTOR (many, QD_KRIGING_MAX_PER_THREAD, CAPACITY, 0)
QD_DEFINE_PREDICT (few, QD_KRIGING_FEW, QD_KRIGING_FEW, 1)
QD_DEFINE_PREDICT (many, QD_KRIGING_MAX_PER_THREAD, CAPACITY, 1)
QD_DEFINE_PREDICT (any, QD_KRIGING_MAX_PER_THREAD, CAPACITY, 0)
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
  QD_SHARED QdCellGroup group;
  const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());
  const uint32_t n = QD_MAX (plan.nmax, (uint32_t) QD_KRIGING_FEW);
  uint32_t samples[QD_KRIGING_MAX_PER_THREAD];
  uint64_t hash = 0;

  if (cell.is_real)
    {
      for (uint32_t i = qd_kriging_search_quadrants (
               &plan, nodes, points, qd_cell_place (&plan, cell), cell.left_out, samples);
           i < n; i++)
        samples[i] = QD_KRIGING_NO_SAMPLE;
      hash = qd_trim_set (&plan, n, samples);
    }
  cell_systems[qd_gid ()] = qd_number_set (&plan, &group, hash, n, samples, tally, sets);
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

QD_KERNEL void
qd_kriging_map_lags (QdKrigingLagPlan plan,
                     QD_GLOBAL const QdKrigingSample *samples,
                     uint32_t first_part,
                     uint32_t n_parts,
                     QD_GLOBAL QdKrigingLagSums *parts)
{
  if (qd_gid () < n_parts)
    qd_kriging_sum_lags (&plan, samples, first_part + qd_gid (), parts + qd_gid () * plan.side);
}
