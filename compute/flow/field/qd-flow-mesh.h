/* An unstructured mesh: faces of three corners or more, joined as the file says. As a grid it has
 * one row, with a column for each node or for each face, whichever holds the currents. */

#pragma once

#include "qd-flow-grid.h"

typedef struct
{
  int n_nodes, n_faces, max_corners;
  double *longitudes, *latitudes; /* of the nodes */
  int *corners; /* @max_corners nodes to a face, from 0 and either way round; -1 pads them */
  gboolean has_face_values;
  const QdGround *flat; /* what the degrees are on; NULL for the Earth */
} QdFlowFaces;

/* A side on the outer boundary, with the mesh to its left. */
typedef struct
{
  int triangle, from, to;
} QdFlowSide;

/* Each face has three or more different corners, which have places. Fails if the faces are tangled.
 * A mesh is slow to index, so @known, which may be NULL, is used again if it has the same faces. */
QdFlowGrid *
qd_flow_mesh_new (const QdFlowFaces *faces, QdFlowGrid *known, int threads, GError **error);

/* NULL unless @grid is a mesh. */
const QdFlowFaces *qd_flow_mesh_get_faces (const QdFlowGrid *grid);

static inline gboolean
qd_flow_grid_is_mesh (const QdFlowGrid *grid)
{
  return qd_flow_mesh_get_faces (grid) != NULL;
}

/* The QdFlowSide round the mesh, in their order, without those round its islands. */
const GArray *qd_flow_mesh_get_boundary (const QdFlowGrid *grid);

/* Lists up to @room of the values round @node: those of its faces, or of the nodes next to it.
 * Returns how many. */
int qd_flow_mesh_list_around (const QdFlowGrid *grid, int node, int *list, int room);
