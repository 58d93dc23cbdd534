/* Turns projected axes into longitudes and latitudes, by the CF grid mapping of a variable.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

/* NULL if @variable has no grid mapping. */
char *qd_flow_dup_grid_mapping_name (const QdVariable *variable);

/* Gives both coordinates for every point, row by row. It leaves them NULL if an axis is NULL or the
 * mapping is not a known one. Free them even after a failure. */
gboolean qd_flow_unproject_axes (const QdVariable *variable,
                                 const QdVariable *x_axis,
                                 const QdVariable *y_axis,
                                 double **longitudes,
                                 double **latitudes,
                                 GError **error);
