/* Drift on a device, one work item per particle. Each kind of grid has a kernel, so that a regular
 * one needs no registers for the others. */

#include "qd-drift-rules.h"

/* @to may be @from itself. */
#define DEFINE_KERNEL(name, has_cells)                                                             \
  QD_KERNEL void name (QdDriftAxes axes, QdFlowCells cells, uint32_t marks,                        \
                       QD_GLOBAL const QdFlowPoint *QD_RESTRICT tables,                            \
                       QD_GLOBAL const QdDriftNode *QD_RESTRICT nodes,                             \
                       QD_GLOBAL const QdDriftStep *QD_RESTRICT steps, uint32_t n_steps,           \
                       QD_GLOBAL const QdParticle *from, QD_GLOBAL QdParticle *to, uint32_t first, \
                       uint32_t count)                                                             \
  {                                                                                                \
    const QdDriftSea sea = { has_cells, axes, cells, (int32_t) marks, tables, nodes };             \
    const uint32_t i = qd_gid ();                                                                  \
                                                                                                   \
    if (i < count)                                                                                 \
      to[i] = qd_drift_carry (&sea, steps, n_steps, first + i, from[i]);                           \
  }

DEFINE_KERNEL (qd_drift_on_axes, 0)
DEFINE_KERNEL (qd_drift_on_cells, 1)
