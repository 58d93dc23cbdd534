/* The steps of kriging.cl for devices whose doubles are slow or absent. It reads the same inputs
 * and writes the same results, as the bits of doubles, and computes in floats and integers alone.
 */

#define QD_SINGLE 1

#include "qd-kriging-single-solve.h"

#include "qd-kriging-single-search.h"

/* Puts the index into the frame: a thread for each node, and for each point. */
QD_KERNEL void
qd_kriging_convert_index (QdKrigingPlan plan,
                          QdKrigingFrame frame,
                          QD_GLOBAL const QdKrigingNode *nodes,
                          QD_GLOBAL const QdKrigingPoint *points,
                          QD_GLOBAL QdSingleNode *single_nodes,
                          QD_GLOBAL QdSinglePoint *single_points)
{
  const uint32_t i = qd_gid ();

  if (i < 2 * plan.first_leaf)
    {
      const QdKrigingNode node = nodes[i];
      const QdSingleNode single = {
        qd_position_of (&frame, node.low[0], node.low[1], node.low[2]),
        qd_position_of (&frame, node.high[0], node.high[1], node.high[2]), node.first, node.end
      };

      single_nodes[i] = single;
    }
  if (i < plan.n_samples)
    {
      const QdKrigingPoint point = points[i];
      const QdSinglePoint single = { qd_position_of (&frame, point.position[0], point.position[1],
                                                     point.position[2]),
                                     point.sample, 0 };

      single_points[i] = single;
    }
}

/* What goes to a QD_RARE_FN is filled in place. A returned struct would leave a note for the
 * optimiser in the kernel, which Oclgrind cannot run. */
QD_FN void
start_search (QdSearch *started,
              const QdKrigingPlan *plan,
              const QdKrigingFrame *frame,
              QD_GLOBAL const QdSingleNode *nodes,
              QD_GLOBAL const QdSinglePoint *points,
              QD_GLOBAL const QdKrigingSample *samples,
              QdCell cell)
{
  const QdSoftPlace place = qd_locate_cell (plan->lonlat, cell);
  const QdPosition position = qd_position_of (frame, place.x, place.y, place.z);
  const QdSearch search = { nodes,          points,       samples,
                            place,          position,     plan->max_key,
                            frame->max_key, plan->lonlat, plan->first_leaf,
                            QD_ANY_QUADRANT };

  *started = search;
}

/* The rare exact walk would otherwise claim registers enough to halve the threads that run at once.
 */
#ifdef __CUDACC__
#define GROUPS_AT_ONCE(n) __launch_bounds__ (QD_KRIGING_GROUP_CELLS, n)
#else
#define GROUPS_AT_ONCE(n)
#endif

/* It also clears @doubts, which has a flag for each block of the batch. */
#define DEFINE_SEARCH(variant, n_groups, find, wanted, n_keys, capacity, n)                        \
  QD_KERNEL void GROUPS_AT_ONCE (n_groups) qd_kriging_search_##variant##_single (                  \
      QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks,                  \
      QD_GLOBAL const QdKrigingLine *lines, QdKrigingFrame frame,                                  \
      QD_GLOBAL const QdSingleNode *nodes, QD_GLOBAL const QdSinglePoint *points,                  \
      QD_GLOBAL const QdKrigingSample *samples, QD_GLOBAL QdKrigingTally *tally,                   \
      QD_GLOBAL uint32_t *sets, QD_GLOBAL uint32_t *cell_systems, QD_GLOBAL uint32_t *doubts)      \
  {                                                                                                \
    QD_SHARED QdCellGroup group;                                                                   \
    const QdCell cell = qd_grid_cell (&plan, &batch, blocks, lines, qd_gid ());                    \
    QdSoft keys[n_keys];                                                                           \
    uint32_t found[capacity];                                                                      \
    uint64_t hash = 0;                                                                             \
                                                                                                   \
    if (qd_gid () % QD_KRIGING_BLOCK_CELLS == 0)                                                   \
      doubts[qd_gid () / QD_KRIGING_BLOCK_CELLS] = 0;                                              \
    if (cell.is_real)                                                                              \
      {                                                                                            \
        QdSearch search;                                                                           \
                                                                                                   \
        start_search (&search, &plan, &frame, nodes, points, samples, cell);                       \
        find (&search, wanted, n, keys, found);                                                    \
        hash = qd_trim_set (&plan, n, found);                                                      \
      }                                                                                            \
    cell_systems[qd_gid ()] = qd_number_set (&plan, &group, hash, n, found, tally, sets);          \
  }

#define DEFINE_SOLVER(variant, capacity, n)                                                        \
  QD_KERNEL void qd_kriging_factor_##variant##_single (                                            \
      QdKrigingPlan plan, QdKrigingFrame frame, QD_GLOBAL const QdKrigingTables *tables,           \
      QD_GLOBAL const QdKrigingSample *samples, QD_GLOBAL const uint32_t *sets,                    \
      uint32_t first_system, uint32_t n_systems, QD_GLOBAL float *systems)                         \
  {                                                                                                \
    float vector[capacity];                                                                        \
                                                                                                   \
    if (qd_gid () < n_systems)                                                                     \
      qd_factor_single_set (&plan, &frame, qd_single_model (&plan, &frame, tables),                \
                            qd_find_system (systems, QD_SINGLE_SYSTEM_ENTRIES (n), qd_gid ()), n,  \
                            samples, sets + (first_system + qd_gid ()) * (n), vector);             \
  }                                                                                                \
                                                                                                   \
  QD_KERNEL void qd_kriging_predict_##variant##_single (                                           \
      QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks,                  \
      QD_GLOBAL const QdKrigingLine *lines, QdKrigingFrame frame,                                  \
      QD_GLOBAL const QdKrigingTables *tables, QD_GLOBAL const QdKrigingSample *samples,           \
      QD_GLOBAL const uint32_t *sets, QD_GLOBAL const uint32_t *cell_systems,                      \
      uint32_t first_system, uint32_t n_systems, QD_GLOBAL float *systems,                         \
      QD_GLOBAL QdSoft *results, QD_GLOBAL QdKrigingTally *tally, QD_GLOBAL uint32_t *doubts)      \
  {                                                                                                \
    const QdCell cell = qd_grid_cell (&plan, &batch, blocks, lines, qd_gid ());                    \
    const uint32_t number = cell_systems[qd_gid ()];                                               \
    QdSingleResult result = { QD_EMPTY_CELL_BITS, QD_EMPTY_CELL_BITS, 0 };                         \
    float vector[capacity];                                                                        \
                                                                                                   \
    if (!qd_is_in_round (&batch, cell, number, first_system, n_systems))                           \
      return;                                                                                      \
    if (number != QD_NO_SYSTEM)                                                                    \
      result = qd_predict_single_cell (                                                            \
          &frame, qd_single_model (&plan, &frame, tables),                                         \
          qd_find_system (systems, QD_SINGLE_SYSTEM_ENTRIES (n), number - first_system), n,        \
          samples, sets + number * (n), cell, vector);                                             \
    results[cell.target] = result.prediction;                                                      \
    results[batch.n_results + cell.target] = result.variance;                                      \
    if (result.is_in_doubt                                                                         \
        && qd_atomic_add (&doubts[qd_gid () / QD_KRIGING_BLOCK_CELLS], 1u) == 0)                   \
      qd_atomic_add (&tally->n_doubts, 1u);                                                        \
  }

/* clang-format off */
DEFINE_SEARCH (few, 2, qd_single_search_few, plan.nmax, QD_KRIGING_FEW, QD_KRIGING_FEW,
               QD_KRIGING_FEW)
DEFINE_SEARCH (many, 4, qd_single_search, plan.nmax, QD_KRIGING_MAX_NEIGHBOURS,
               QD_KRIGING_MAX_NEIGHBOURS, QD_SYSTEM_ORDER (plan.nmax))
DEFINE_SEARCH (by_quadrant, 4, qd_single_search_quadrants, plan.per_quadrant,
               QD_KRIGING_MAX_PER_QUADRANT, QD_KRIGING_MAX_NEIGHBOURS,
               QD_MAX (plan.nmax, (uint32_t) QD_KRIGING_FEW))
DEFINE_SOLVER (few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_SOLVER (many, QD_KRIGING_MAX_NEIGHBOURS, QD_SYSTEM_ORDER (plan.nmax))
/* clang-format on */
