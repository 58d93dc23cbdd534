/* Finds how thick the layers are, and how wide the faces of a staggered grid.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-geometry.h"
#include "qd-flow-layer.h"

/* Whether a grid file's @variable may be of use here. */
gboolean qd_flow_is_cell_size (const QdVariable *variable);

/* Fills in the sizes of @layer, whose nodes are at these stored columns and rows of the cells in
 * use. @strip holds them all. The faces stay in the file's order. */
gboolean qd_flow_read_thickness (const QdFlowGeometry *geometry,
                                 const QdFlowMetadata *metadata,
                                 QdFlowStrip strip,
                                 int (*cells)[2],
                                 QdFlowLayer *layer,
                                 GError **error);
