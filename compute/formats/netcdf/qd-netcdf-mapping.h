/* The coordinate system that a file names, by a CF grid mapping or as models do without one.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-netcdf-variable.h"

/* NULL if @variable has no grid mapping. */
char *qd_variable_dup_mapping_name (const QdVariable *variable);

/* Gives @system the text that PROJ takes, or NULL if none is named. @axis is the variable of x.
 * Fails for a grid mapping that is not CF's or lacks a parameter. */
gboolean qd_variable_find_system (const QdVariable *variable,
                                  const QdVariable *axis,
                                  char **system,
                                  GError **error);
