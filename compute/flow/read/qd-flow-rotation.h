/* Finds whether the components on a curvilinear grid point along it, and if so the rotation that
 * turns them to east and north. Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-geometry.h"

typedef struct
{
  float (*x_axes)[2];   /* the grid's x at each node, as east and north; NULL for no rotation */
  gboolean is_mirrored; /* its y lies clockwise from its x */
} QdFlowRotation;

/* @rotation starts zeroed. Conventions that were followed are added to @notes. */
gboolean qd_flow_rotation_init (QdFlowRotation *rotation,
                                const QdFlowGeometry *geometry,
                                GPtrArray *notes,
                                GError **error);

/* Whether @variable gives the angle of a grid, or its cosine or sine. */
gboolean qd_flow_is_grid_angle (const QdVariable *variable);
