/* What meshes and curvilinear grids share: the tables of qd-flow-cell-rules.h, and the extent. */

#pragma once

#include "qd-flow-grid.h"
#include "qd-memory.h"

/* Sizes in degrees of arc are taken from a sample of this many cells. */
#define QD_FLOW_SAMPLED_CELLS 2000

/* A pole keeps its longitude, and with that its east and north. NaN gives zero. */
QdFlowPoint qd_flow_point_at (QdLonLat place);

static inline gboolean
qd_flow_point_is_known (QdFlowPoint point)
{
  return (point.x | point.y | point.z) != 0;
}

/* NaN unless it is known. */
static inline QdVector3
qd_flow_point_to_vector (QdFlowPoint point)
{
  const double scale = qd_flow_point_is_known (point) ? 1 / QD_FLOW_RADIUS : NAN;

  return (QdVector3){ point.x * scale, point.y * scale, point.z * scale };
}

/* Gives @grid zeroed tables, with a tree of @n_leaves or up to twice as many. @layout lacks where
 * they start. A curvilinear grid has no triangles and no faces in its tables. */
gboolean qd_flow_cells_allocate (QdFlowGrid *grid,
                                 QdFlowCells layout,
                                 gsize n_points,
                                 gsize n_leaves,
                                 gsize n_triangles,
                                 gsize n_faces,
                                 GError **error);

/* Gives a leaf of the tree its box, round @rows of @count triangles from @first on. */
void qd_flow_cells_set_leaf (QdFlowCellIndex *cells, int leaf, int first, int count, int rows);

/* Once all leaves are set. */
void qd_flow_cells_finish_tree (QdFlowCellIndex *cells);

/* The tables to send to @device. A grid is made before any device is open, so a GPU gets a copy
 * in pinned memory, unless that would be large. */
const QdFlowPoint *qd_flow_cells_pin (QdFlowCellIndex *cells, QdDevice *device);

/* From the @sizes of some cells, in radians. Fails if there are none. */
gboolean qd_flow_cells_set_spacing (QdFlowGrid *grid, GArray *sizes);

/* The longitude in the middle of the finished tree. */
double qd_flow_cells_get_middle (const QdFlowCellIndex *cells);

/* Widens @extent to hold @place, in the turn of longitude round @middle. */
void qd_flow_extent_include (QdExtent *extent, double middle, QdLonLat place);

/* Once the tree is finished, widens the extent of a grid that circles the globe or holds a pole. */
void qd_flow_cells_finish_extent (QdFlowGrid *grid);

/* For QdFlowGridKind. */
gboolean qd_flow_cells_locate (const QdFlowGrid *grid, QdLonLat place, QdFlowStencil *stencil);
QdLonLat qd_flow_cells_get_place (const QdFlowGrid *grid, int index);
