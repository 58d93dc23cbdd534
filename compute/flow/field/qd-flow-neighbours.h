/* What the values of a mesh or a curvilinear grid take from their neighbours. */

#pragma once

#include "qd-flow-lattice.h"

/* Makes the scalar the relative vorticity, by a plane fitted to the wet neighbours. */
void qd_flow_fit_vorticity (QdFlowLattice *lattice, const QdFlowGrid *grid);

/* Fills a mesh's @nodes for pictures, from the faces round each. If the @values are the nodes
 * themselves, only those that lack a current or a scalar take their neighbours'. A node that gets
 * no scalar so has @fallback. */
void qd_flow_mesh_fill_nodes (const QdFlowGrid *grid,
                              const QdFlowLattice *values,
                              QdFlowLattice *nodes,
                              float fallback);

/* The marks of a mesh's triangles: see qd-flow-cell-rules.h. */
void
qd_flow_mesh_mark_triangles (const QdFlowGrid *grid, const QdFlowLattice *values, guint8 *marks);
