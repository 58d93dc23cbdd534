/* Grid files, in which models keep coordinates, masks and angles apart from the currents.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

gboolean qd_flow_is_grid_file (const GPtrArray *variables);

/* Copies the variables of @grid among the @variables of @component, with their dimensions numbered
 * to match. Each grid file has its own @number, from 1. Returns FALSE if it is of another grid. */
gboolean qd_flow_borrow_grid (GPtrArray *variables,
                              const QdVariable *component,
                              const GPtrArray *grid,
                              int number);
