/* Mesh files, in which models keep the mesh, and perhaps what is dry, apart from the currents.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-topology.h"

/* Copies the variables of @mesh among the @variables of @component, with their dimensions numbered
 * to match. Each grid file has its own @number, from 1. Fails if it is of another mesh. */
gboolean qd_flow_borrow_mesh (GPtrArray *variables,
                              const QdVariable *component,
                              const GPtrArray *mesh,
                              int number,
                              GError **error);
