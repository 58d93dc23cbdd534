/* Joins consecutive cells into patches: as many as have nearly the same neighbours. */

#ifndef QD_KRIGING_PATCH_JOIN_H
#define QD_KRIGING_PATCH_JOIN_H

#include "qd-kriging-patches.h"

/* Each thread may add one sample too many before it stops, and the table must not fill up. */
#define QD_UNION_SLOT_BITS 9
#define QD_UNION_SLOTS (1 << QD_UNION_SLOT_BITS)

/* Sorts the fringe after the core. */
#define QD_FRINGE_BIT 0x80000000u

/* The union of the sets of a patch's cells. */
typedef struct
{
  uint64_t fringe_cells[QD_PATCH_MAX_FRINGE]; /* in the order of the fringe */

  /* A hash table of samples, each with a bit for every cell that has it. */
  uint32_t samples[QD_UNION_SLOTS], cells[QD_UNION_SLOTS][2];

  uint32_t slots[QD_PATCH_MAX_SAMPLES], sort_keys[QD_PATCH_MAX_SAMPLES];
  uint32_t n_samples, n_core, n_remote;
} QdSetUnion;

QD_FN void
qd_union_clear (QD_LOCAL_PTR QdSetUnion *all)
{
  for (uint32_t slot = qd_lid (); slot < QD_UNION_SLOTS; slot += QD_PATCH_CELLS)
    {
      all->samples[slot] = QD_KRIGING_NO_SAMPLE;
      all->cells[slot][0] = all->cells[slot][1] = 0;
    }
  if (qd_lid () == 0)
    all->n_samples = all->n_core = all->n_remote = 0;
}

/* Adds @n_sets sets of @n entries each, or as many entries as show that they are too many. */
QD_FN void
qd_union_add (QD_LOCAL_PTR QdSetUnion *all,
              QD_GLOBAL const uint32_t *sets,
              uint32_t n_sets,
              uint32_t n)
{
  for (uint32_t entry = qd_lid (); entry < n_sets * n; entry += QD_PATCH_CELLS)
    {
      const uint32_t sample = sets[entry], cell = entry / n;
      uint32_t slot = sample * 0x9E3779B1u >> (32 - QD_UNION_SLOT_BITS), found;

      if (sample == QD_KRIGING_NO_SAMPLE)
        continue;
      while ((found = qd_compare_and_swap (&all->samples[slot], QD_KRIGING_NO_SAMPLE, sample))
                 != QD_KRIGING_NO_SAMPLE
             && found != sample)
        slot = (slot + 1) % QD_UNION_SLOTS;

      if (found == QD_KRIGING_NO_SAMPLE)
        {
          const uint32_t number = qd_atomic_add (&all->n_samples, 1u);

          if (number >= QD_PATCH_MAX_SAMPLES)
            break;
          all->slots[number] = slot;
        }
      qd_atomic_add (&all->cells[slot][cell / 32], 1u << cell % 32);
    }
}

QD_FN uint64_t
qd_union_get_cells (QD_LOCAL_PTR const QdSetUnion *all, uint32_t number)
{
  return all->cells[all->slots[number]][0] | (uint64_t) all->cells[all->slots[number]][1] << 32;
}

/* Tells the core from the fringe. @kriged has a bit for each cell that has a set. */
QD_FN void
qd_union_classify (QD_LOCAL_PTR QdSetUnion *all,
                   const QdKrigingPlan *plan,
                   QD_GLOBAL const QdKrigingExtra *extras,
                   double longitude,
                   uint64_t kriged)
{
  for (uint32_t i = qd_lid (); i < QD_MIN (all->n_samples, QD_PATCH_MAX_SAMPLES);
       i += QD_PATCH_CELLS)
    {
      const uint32_t sample = all->samples[all->slots[i]];
      const int is_core = qd_union_get_cells (all, i) == kriged;

      all->sort_keys[i] = is_core ? sample : sample | QD_FRINGE_BIT;
      if (is_core)
        qd_atomic_add (&all->n_core, 1u);
      if (plan->drift_has_longitude && qd_is_remote (extras[sample].drift.x, longitude))
        qd_atomic_add (&all->n_remote, 1u);
    }
}

/* Whether cells with up to @most neighbours can be solved together. One cell always can. */
QD_FN int
qd_union_fits (QD_LOCAL_PTR const QdSetUnion *all, uint32_t most)
{
  const uint32_t n_fringe = all->n_samples - all->n_core;

  return n_fringe == 0
         || (all->n_samples <= QD_PATCH_MAX_SAMPLES && n_fringe <= QD_PATCH_MAX_FRINGE
             && all->n_core > 0 && most - all->n_core <= QD_PATCH_MAX_OWN && all->n_remote == 0);
}

/* Sorted, so that the results do not depend on which thread came first. */
QD_FN void
qd_union_list (QD_LOCAL_PTR QdSetUnion *all, QD_GLOBAL uint32_t *list)
{
  for (uint32_t i = qd_lid (); i < all->n_samples; i += QD_PATCH_CELLS)
    {
      const uint32_t key = all->sort_keys[i];
      uint32_t rank = 0;

      for (uint32_t j = 0; j < all->n_samples; j++)
        rank += all->sort_keys[j] < key;
      list[rank] = key & ~QD_FRINGE_BIT;
      if (rank >= all->n_core)
        all->fringe_cells[rank - all->n_core] = qd_union_get_cells (all, i);
    }
}

/* A bit for each sample of the fringe that @cell has. */
QD_FN uint64_t
qd_union_get_own (QD_LOCAL_PTR const QdSetUnion *all, uint32_t cell)
{
  uint64_t own = 0;

  for (uint32_t i = 0; i < all->n_samples - all->n_core; i++)
    own |= (all->fringe_cells[i] >> cell & 1) << i;
  return own;
}

#endif
