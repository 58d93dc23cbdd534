/* Kriging from many neighbours on a device, in three steps over a batch: find
 * each cell's neighbours, join the cells into patches, and solve each patch.
 *
 * No barrier here is inside a branch, since PoCL is fragile about those. */

#include "qd-kriging-patch-solve.h"
#include "qd-kriging-quadrants.h"

/* Of QD_PATCH_CELLS cells in Z order, the one in the middle. */
#define PILOT_CELL 48

#define MAX_DOUBTFUL 192

QD_FN QdCell
find_pilot (const QdKrigingPlan *plan,
            const QdKrigingBatch *batch,
            QD_GLOBAL const uint32_t *list,
            QD_GLOBAL const QdKrigingLine *lines,
            uint32_t number)
{
  return qd_batch_cell (plan, batch, list, lines, number * QD_PATCH_CELLS + PILOT_CELL);
}

/* The distance from each pilot to its last neighbour. */
QD_KERNEL void
qd_kriging_measure_reaches (QdKrigingPlan plan,
                            QdKrigingBatch batch,
                            QD_GLOBAL const uint32_t *list,
                            QD_GLOBAL const QdKrigingLine *lines,
                            QD_GLOBAL const QdKrigingNode *nodes,
                            QD_GLOBAL const QdKrigingPoint *points,
                            uint32_t n_pilots,
                            QD_GLOBAL double *reaches)
{
  double keys[QD_KRIGING_MAX_NEIGHBOURS];
  uint32_t samples[QD_KRIGING_MAX_NEIGHBOURS];

  if (qd_gid () >= n_pilots)
    return;
  qd_kriging_search (&plan, nodes, points,
                     qd_cell_place (&plan, find_pilot (&plan, &batch, list, lines, qd_gid ())),
                     QD_KRIGING_NO_SAMPLE, plan.nmax, keys, samples);
  reaches[qd_gid ()] = sqrt (keys[plan.nmax - 1]);
}

/* The samples round a place, by their keys: those below @inner are counted as neighbours, and the
 * others up to @outer are in doubt. */
typedef struct
{
  double inner, outer;
  double keys[MAX_DOUBTFUL];
  uint32_t doubtful[MAX_DOUBTFUL];
  uint32_t n_certain, n_doubtful;
} Ring;

/* Lists the certain samples in @set. Fails if either kind are too many. */
QD_FN int
fill_ring (const QdKrigingPlan *plan,
           QD_GLOBAL const QdKrigingNode *nodes,
           QD_GLOBAL const QdKrigingPoint *points,
           QdCell cell,
           Ring *ring,
           QD_GLOBAL uint32_t *set)
{
  const QdKrigingPlace place = qd_cell_place (plan, cell);
  const double inner = ring->inner, outer = ring->outer;
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1], depth = 0, n_certain = 0, n_doubtful = 0;

  for (stack[depth++] = 1; depth > 0;)
    {
      const uint32_t node = stack[--depth];

      if (qd_kriging_least_key (qd_kriging_space (plan), &nodes[node], place) > outer)
        continue;
      if (node < plan->first_leaf)
        {
          stack[depth++] = 2 * node;
          stack[depth++] = 2 * node + 1;
          continue;
        }

      for (uint32_t i = nodes[node].first, end = nodes[node].end; i < end; i++)
        {
          const QdKrigingPoint point = points[i];
          const QdKrigingPlace other =
              qd_place (point.position[0], point.position[1], point.position[2]);
          double key;

          if (point.sample == cell.left_out
              || (plan->lonlat && qd_least_globe_key (place, other) > outer)
              || (key = qd_kriging_key (qd_kriging_space (plan), place, other)) > outer)
            continue;
          if (key < inner ? n_certain == plan->nmax : n_doubtful == MAX_DOUBTFUL)
            return 0;
          if (key < inner)
            set[n_certain++] = point.sample;
          else
            {
              ring->keys[n_doubtful] = key;
              ring->doubtful[n_doubtful++] = point.sample;
            }
        }
    }
  ring->n_certain = n_certain;
  ring->n_doubtful = n_doubtful;
  return 1;
}

/* Ranking is what a search costs. The cell's reach differs from the pilot's by no more than they
 * are apart, so only a thin ring of samples is ranked. The counts show where that does not hold, as
 * on the globe, whose distances are no exact metric. */
QD_FN uint32_t
list_nearest (const QdKrigingPlan *plan,
              QD_GLOBAL const QdKrigingNode *nodes,
              QD_GLOBAL const QdKrigingPoint *points,
              QdCell cell,
              QdCell pilot,
              double reach,
              QD_GLOBAL uint32_t *set)
{
  const QdKrigingPlace place = qd_cell_place (plan, cell);
  const double apart =
      sqrt (qd_kriging_key (qd_kriging_space (plan), place, qd_cell_place (plan, pilot)));
  const double inner = qd_at_least ((1 - 1e-9) * reach - apart, 0),
               outer = (1 + 1e-9) * reach + apart;
  double keys[QD_KRIGING_MAX_NEIGHBOURS];
  uint32_t found[QD_KRIGING_MAX_NEIGHBOURS], count = 0, wanted = plan->nmax;
  Ring ring;

  ring.inner = inner * inner;
  ring.outer = qd_at_most (outer * outer, plan->max_key);
  if (fill_ring (plan, nodes, points, cell, &ring, set)
      && (ring.n_certain + ring.n_doubtful >= plan->nmax || ring.outer == plan->max_key))
    {
      count = ring.n_certain;
      wanted -= count;
      for (uint32_t i = 0; i < wanted; i++)
        {
          keys[i] = plan->max_key;
          found[i] = QD_KRIGING_NO_SAMPLE;
        }
      for (uint32_t i = 0; i < ring.n_doubtful && wanted > 0; i++)
        qd_kriging_offer (ring.keys[i], ring.doubtful[i], wanted, keys, found);
    }
  else
    qd_kriging_search (plan, nodes, points, place, cell.left_out, wanted, keys, found);

  for (uint32_t i = 0; i < wanted; i++)
    if (found[i] != QD_KRIGING_NO_SAMPLE)
      set[count++] = found[i];
  return count;
}

/* Pads a @set of @count, and returns that. A cell with too few neighbours gets none, and is empty.
 */
QD_FN uint32_t
close_set (const QdKrigingPlan *plan,
           const QdKrigingBatch *batch,
           QdCell cell,
           uint32_t count,
           QD_GLOBAL uint32_t *set,
           QD_GLOBAL double *results)
{
  if (count < plan->nmin)
    count = 0;
  for (uint32_t i = count; i < plan->nmax; i++)
    set[i] = QD_KRIGING_NO_SAMPLE;
  if (count == 0 && (cell.is_real || batch->is_packed))
    results[cell.target] = results[batch->n_results + cell.target] =
        qd_bits_to_double (QD_EMPTY_CELL_BITS);
  return count;
}

QD_KERNEL void
qd_kriging_list_neighbours (QdKrigingPlan plan,
                            QdKrigingBatch batch,
                            QD_GLOBAL const uint32_t *list,
                            QD_GLOBAL const QdKrigingLine *lines,
                            QD_GLOBAL const QdKrigingNode *nodes,
                            QD_GLOBAL const QdKrigingPoint *points,
                            QD_GLOBAL const double *reaches,
                            QD_GLOBAL uint32_t *sets,
                            QD_GLOBAL uint64_t *counts,
                            QD_GLOBAL double *results)
{
  const QdCell cell = qd_batch_cell (&plan, &batch, list, lines, qd_gid ());
  const uint32_t pilot = qd_gid () / QD_PATCH_CELLS;
  QD_GLOBAL uint32_t *set = sets + qd_gid () * plan.nmax;
  uint32_t count = 0;

  if (cell.is_real && plan.per_quadrant > 0)
    {
      uint32_t found[QD_KRIGING_MAX_NEIGHBOURS];

      count = qd_kriging_search_quadrants (&plan, nodes, points, qd_cell_place (&plan, cell),
                                           cell.left_out, found);
      for (uint32_t i = 0; i < count; i++)
        set[i] = found[i];
    }
  else if (cell.is_real)
    count = list_nearest (&plan, nodes, points, cell,
                          find_pilot (&plan, &batch, list, lines, pilot), reaches[pilot], set);
  counts[qd_gid ()] = close_set (&plan, &batch, cell, count, set, results);
}

/* A group halves its cells until they make a patch, and goes on with the rest. @cells holds each
 * one's number of neighbours, and is left with a bit for each sample that it has of the fringe. */
QD_KERNEL void
qd_kriging_join_cells (QdKrigingPlan plan,
                       QdKrigingBatch batch,
                       QD_GLOBAL const uint32_t *list,
                       QD_GLOBAL const QdKrigingLine *lines,
                       QD_GLOBAL const QdKrigingExtra *extras,
                       QD_GLOBAL uint32_t *sets,
                       QD_GLOBAL uint64_t *cells,
                       QD_GLOBAL QdKrigingTally *tally,
                       QD_GLOBAL QdKrigingPatch *patches)
{
  QD_SHARED QdSetUnion all;
  QD_SHARED uint32_t counts[QD_PATCH_CELLS];
  QD_SHARED double longitudes[QD_PATCH_CELLS];
  const uint32_t self = qd_lid (), longest = plan.shares_systems ? QD_PATCH_CELLS : 1;

  counts[self] = cells[qd_gid ()];
  longitudes[self] = qd_batch_cell (&plan, &batch, list, lines, qd_gid ()).column.position;

  for (uint32_t first = 0, n_cells = longest; first < QD_PATCH_CELLS;)
    {
      const uint32_t first_cell = qd_group () * QD_PATCH_CELLS + first;
      const int is_inside = self - first < n_cells;
      uint64_t kriged = 0;
      uint32_t most = 0;
      int fits;

      qd_union_clear (&all);
      qd_barrier ();

      qd_union_add (&all, sets + first_cell * plan.nmax, n_cells, plan.nmax);
      for (uint32_t i = 0; i < n_cells; i++)
        {
          kriged |= (uint64_t) (counts[first + i] > 0) << i;
          most = QD_MAX (most, counts[first + i]);
        }
      qd_global_barrier ();

      qd_union_classify (&all, &plan, extras, longitudes[first], kriged);
      if (is_inside && plan.drift_has_longitude
          && qd_is_remote (longitudes[self], longitudes[first]))
        qd_atomic_add (&all.n_remote, 1u);
      qd_barrier ();

      fits = qd_union_fits (&all, most);
      if (fits)
        qd_union_list (&all, sets + first_cell * plan.nmax);
      qd_barrier ();

      if (fits && is_inside)
        cells[qd_gid ()] = qd_union_get_own (&all, self - first);
      if (fits && kriged != 0 && self == 0)
        {
          const QdKrigingPatch patch = { kriged, first_cell, n_cells, all.n_core,
                                         all.n_samples - all.n_core };

          patches[qd_atomic_add (&tally->n_systems, 1u)] = patch;
        }
      first += fits ? n_cells : 0;
      n_cells = fits ? QD_MIN (QD_MIN (2 * n_cells, longest), first & -first) : n_cells / 2;
      qd_barrier ();
    }
}

/* Each group has QD_PATCH_ENTRIES () of @matrices. It starts with the patch of its own number, and
 * then takes the next that is free. */
QD_KERNEL void
qd_kriging_solve_patches (QdKrigingPlan plan,
                          QdKrigingBatch batch,
                          QD_GLOBAL const uint32_t *list,
                          QD_GLOBAL const QdKrigingLine *lines,
                          QD_GLOBAL const QdKrigingTables *tables,
                          QD_GLOBAL const double *first_drift,
                          QD_GLOBAL const double *second_drift,
                          QD_GLOBAL const QdKrigingSample *samples,
                          QD_GLOBAL const QdKrigingExtra *extras,
                          QD_GLOBAL const uint32_t *sets,
                          QD_GLOBAL const uint64_t *fringes,
                          QD_GLOBAL const QdKrigingPatch *patches,
                          uint32_t n_patches,
                          uint32_t n_groups,
                          QD_GLOBAL QdKrigingTally *tally,
                          QD_GLOBAL double *matrices,
                          QD_GLOBAL double *results)
{
  QD_SHARED QdPatchShared shared;
  QD_SHARED uint32_t next;
  const QdCovariance model = qd_covariance (&plan, tables);
  const uint32_t self = qd_lid ();
  uint32_t number = qd_group ();

  do
    {
      const QdKrigingPatch patch = patches[number];
      const QdPatchMatrix matrix =
          qd_patch_matrix (patch, sets + patch.first_cell * plan.nmax,
                           matrices + qd_group () * QD_PATCH_ENTRIES (plan.nmax));
      uint32_t first = 0;

      qd_patch_load (&matrix, &shared, &plan, samples, extras);
      if (self < patch.n_cells)
        shared.places[matrix.n_columns + QD_SIDE_CELL + self] = qd_cell_place (
            &plan, qd_batch_cell (&plan, &batch, list, lines, patch.first_cell + self));
      qd_barrier ();
      qd_patch_correlate (&matrix, &shared, model, extras);
      qd_global_barrier ();

      do
        {
          const uint32_t depth = QD_MIN (first, matrix.first_fringe);

          qd_patch_stage (&matrix, &shared, first, depth);
          qd_barrier ();
          if (first < matrix.first_fringe)
            qd_patch_reduce_corner (&matrix, &shared, first);
          qd_barrier ();
          if (first < matrix.first_fringe && self == 0)
            qd_patch_factor_corner (&shared);
          qd_barrier ();
          qd_patch_reduce_rows (&matrix, &shared, first, depth);
          first += QD_PATCH_PANEL;
          qd_global_barrier ();
        }
      while (first < matrix.n_columns);

      if (patch.kriged >> self & 1)
        {
          const QdCell cell = qd_batch_cell (&plan, &batch, list, lines, patch.first_cell + self);
          const QdCoordinates drift = qd_cell_drift (&plan, cell, first_drift, second_drift);
          const QdEstimate estimate =
              qd_patch_predict (&matrix, &plan, extras, drift, fringes[patch.first_cell + self]);

          results[cell.target] = estimate.prediction;
          results[batch.n_results + cell.target] = estimate.variance;
        }
      if (self == 0)
        next = n_groups + qd_atomic_add (&tally->n_taken, 1u);
      qd_global_barrier ();
      number = next;
    }
  while (number < n_patches);
}
