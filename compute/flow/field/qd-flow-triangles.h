/* Cutting the faces of a mesh into triangles, in the order of a tree. */

#pragma once

#include "qd-flow-mesh.h"

/* Fills the tables of a mesh, whose nodes are set, but for which triangles adjoin. @firsts has the
 * number of triangles before each face. Returns how many faces cross themselves, or -1. */
int qd_flow_cut_faces (QdFlowCellIndex *cells,
                       const QdFlowFaces *faces,
                       const int *firsts,
                       int threads,
                       GError **error);
