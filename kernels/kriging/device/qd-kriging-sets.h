/* The distinct sets of neighbours in a batch, and where a device keeps the system of each. */

#ifndef QD_KRIGING_SETS_H
#define QD_KRIGING_SETS_H

/* The loops that unroll for few neighbours cannot for many, which is no cause for a warning. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#include "qd-kriging-batch.h"
#include "qd-kriging-system.h"

#define QD_NO_SYSTEM 0xFFFFFFFFu
#define QD_EMPTY_CELL_BITS 0x7FF8000000000000UL

/* The hash of the first nmax neighbours; 0 if there are too few. The rest are struck out. */
QD_FN uint64_t
qd_trim_set (const QdKrigingPlan *plan, uint32_t n, uint32_t *samples)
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
} QdCellGroup;

/* Of the cells in a group that have the same set, the first leads: it takes a number and writes the
 * set. A group's numbers are consecutive, so its cells later read neighbouring memory. */
QD_FN uint32_t
qd_number_set (const QdKrigingPlan *plan,
               QD_LOCAL_PTR QdCellGroup *group,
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

QD_FN QdSystem
qd_find_system (QD_GLOBAL QdReal *systems, uint32_t n_entries, uint32_t index)
{
  const uint32_t lane = index % QD_KRIGING_INTERLEAVE;
  const QdSystem system = { systems + (index - lane) * n_entries + lane, 0 };

  return system;
}

/* Whether a round of @n_systems from number @first_system on writes the cell, whose system is
 * @number. */
QD_FN int
qd_is_in_round (const QdKrigingBatch *batch,
                QdCell cell,
                uint32_t number,
                uint32_t first_system,
                uint32_t n_systems)
{
  return number == QD_NO_SYSTEM ? cell.is_real || batch->is_packed
                                : number - first_system < n_systems;
}

#endif
