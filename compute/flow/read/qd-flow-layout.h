/* Finds which dimension of a variable is x, y, time or level, and reads maps in that order.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-topology.h"

typedef struct
{
  const GPtrArray *variables; /* of its file */
  const QdVariable *variable;
  int component; /* 0 for u, 1 for v */
  const QdFlowReadParams *params;
  QdFlowTopology *topology; /* NULL but on a mesh, which is a column with a row for each place */
  GHashTable *projections;  /* see qd_flow_file_open () */

  /* For each role; -1, 1 and NULL where the variable lacks it. Longitude and latitude have either
   * their own dimension or both. */
  int dims[QD_FLOW_N_ROLES];
  size_t lengths[QD_FLOW_N_ROLES];
  const QdVariable *coordinates[QD_FLOW_N_ROLES];

  int member_dim, n_members; /* of one more dimension, such as an ensemble's; -1 and 1 without it */
} QdFlowLayout;

/* Gives each dimension its role. @layout starts zeroed but for its first six members. */
gboolean qd_flow_layout_assign_dims (QdFlowLayout *layout, GError **error);

/* Takes for x and y the last two dimensions of @longitude or, if both are NULL, of the variable. */
void qd_flow_layout_set_map (QdFlowLayout *layout,
                             const QdVariable *longitude,
                             const QdVariable *latitude);

/* The same for the likeliest two-dimensional coordinates on @shape, if it has any. */
gboolean qd_flow_layout_find_map (QdFlowLayout *layout, const QdVariable *shape);

/* The name of the members' dimension, and its value at @member. */
char *qd_flow_layout_describe_member (const QdFlowLayout *layout, int member);

gboolean qd_flow_layout_shares_map (const QdFlowLayout *layout, const QdFlowLayout *other);

/* Whether @variable, of the same file, has the layout's x and y and no dimension that it lacks. */
gboolean qd_flow_layout_holds (const QdFlowLayout *layout, const QdVariable *variable);

/* Whether @variable is on a mesh's nodes while the currents are on its faces, or the reverse. */
gboolean qd_flow_layout_averages (const QdFlowLayout *layout, const QdVariable *variable);

/* Whether the levels along a dimension of that name start at the sea floor. */
gboolean qd_flow_layout_is_bottom_first (const QdFlowLayout *layout, const char *dim_name);

/* The one-dimensional variable that is named after the dimension of @role, or NULL. */
const QdVariable *qd_flow_layout_find_axis (const QdFlowLayout *layout, QdFlowRole role);

/* Whole rows of one map. */
typedef struct
{
  int time, level;
  int first_row, n_rows;
  int threads; /* that may work on it; 0 for one */
} QdFlowStrip;

/* Values of a variable that the layout holds, a row after another whatever the file's order. On a
 * mesh, those of the other kind of places are averaged. */
double *qd_flow_layout_read (const QdFlowLayout *layout,
                             const QdVariable *variable,
                             const QdFlowStrip *strip,
                             GError **error);
