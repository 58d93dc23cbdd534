/* Turns projected axes into longitudes and latitudes, by the CF grid mapping of a variable.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

/* NULL if @variable has no grid mapping. */
char *qd_flow_dup_grid_mapping_name (const QdVariable *variable);

/* Gives @places both coordinates for every point. It leaves them NULL if one of the @axes, x and y,
 * is NULL or the mapping is not a known one. Free them even after a failure. */
gboolean qd_flow_unproject_axes (const QdVariable *variable,
                                 const QdVariable *const axes[2],
                                 QdFlowCoordinates *places,
                                 GError **error);
