/* Grid files, in which models keep coordinates, masks and angles apart from the currents.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

/* No file has this many, so each grid file's own dimensions get numbers of their own. */
#define QD_FLOW_DIMS_PER_FILE 1000000

gboolean qd_flow_is_grid_file (const GPtrArray *variables);

/* A variable, not a borrowed one, that has the dimension @name at @position; or NULL. */
const QdVariable *
qd_flow_find_dim_named (const GPtrArray *variables, const char *name, int *position);

/* Copies the variables of @grid among the @variables of @component, with their dimensions numbered
 * to match. Each grid file has its own @number, from 1. Returns FALSE if it is of another grid. */
gboolean qd_flow_borrow_grid (GPtrArray *variables,
                              const QdVariable *component,
                              const GPtrArray *grid,
                              int number);
