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

/* Fails if the faces are broken. A mesh is slow to index, so @known, which may be NULL, is used
 * again if it has the same faces. */
QdFlowGrid *
qd_flow_mesh_new (const QdFlowFaces *faces, QdFlowGrid *known, int threads, GError **error);
