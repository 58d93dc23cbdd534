/* Finds the variables that describe an unstructured mesh: by UGRID, by the names that models give
 * them, or as the bounds of cells. Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-mesh.h"
#include "qd-flow-names.h"

#define QD_FLOW_MAX_NODE_PAIRS 6

typedef struct
{
  const QdVariable *x, *y;
  const QdVariable *label; /* whose attributes say what x is */
} QdFlowNodePair;

typedef struct
{
  const QdVariable *table; /* each face's nodes; NULL if @pairs have the corners of every face */
  gboolean is_transposed;  /* the table has a column for each face */
  QdFlowNodePair pairs[QD_FLOW_MAX_NODE_PAIRS]; /* the likeliest first */
  int n_pairs;
  int usual_start; /* the number of the first node, where the table does not tell */

  /* The dimension of the places that hold the currents, and that of the other kind, or -1. */
  int dim, other_dim;
  QdFlowFaces faces; /* its arrays are the grid's, once that is made */
} QdFlowTopology;

/* Finds the mesh on whose nodes or faces @component lies. */
gboolean qd_flow_find_topology (const GPtrArray *variables,
                                const QdVariable *component,
                                const QdFlowReadParams *params,
                                QdFlowTopology *topology);

/* Whether @variables have a table of faces, or cells with bounds. */
gboolean qd_flow_has_mesh (const GPtrArray *variables);

/* Whether @variable is of a mesh's edges, or of a network of channels. */
gboolean qd_flow_is_on_lines (const QdVariable *variable);

/* Replaces @error if @component, for which no topology was found, has to do with a mesh. */
void qd_flow_explain_mesh (const GPtrArray *variables, const QdVariable *component, GError **error);

/* From values on the other kind of places, the means of those that touch each of the currents'. */
double *
qd_flow_topology_average (const QdFlowTopology *topology, const double *values, GError **error);
