/* Drift on a device, one work item per particle. */

#include "qd-drift-rules.h"

/* @to may be @from itself. */
QD_KERNEL void
qd_drift (QdDriftGrid grid,
          QD_GLOBAL const uint32_t *QD_RESTRICT tables,
          QD_GLOBAL const QdDriftNode *QD_RESTRICT nodes,
          QD_GLOBAL const QdDriftStep *QD_RESTRICT steps,
          uint32_t n_steps,
          QD_GLOBAL const QdParticle *from,
          QD_GLOBAL QdParticle *to,
          uint32_t first,
          uint32_t count)
{
  const QdDriftSea sea = { grid, tables, nodes };
  const uint32_t i = qd_gid ();

  if (i < count)
    to[i] = qd_drift_carry (&sea, steps, n_steps, first + i, from[i]);
}
