/* Reads the nodes and the faces of a mesh, checks them, and makes its grid.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-rotation.h"

/* For a @geometry whose components have topologies: does what qd_flow_find_geometry () and
 * qd_flow_rotation_init () do for other grids. */
gboolean qd_flow_read_mesh (QdFlowGeometry *geometry,
                            QdFlowRotation *rotation,
                            QdFlowGrid *known,
                            GPtrArray *notes,
                            GError **error);
