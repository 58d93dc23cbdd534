/* Cutting the faces of a mesh into triangles, in the order of a tree. */

#pragma once

#include "qd-flow-cells.h"

/* Fills the tables of a mesh, whose nodes are set, but for which triangles adjoin. @nodes has
 * @max_corners to a face, and @firsts the number of triangles before each face. Returns how many
 * faces cross themselves, or -1. */
int qd_flow_cut_faces (QdFlowCellIndex *cells,
                       const int *nodes,
                       int n_faces,
                       int max_corners,
                       const int *firsts,
                       int threads,
                       GError **error);
