/* How a variable is laid out: which of its dimensions are what, and where its points lie.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"
#include "qd-job.h"

typedef struct
{
  const GPtrArray *variables; /* of its file */
  const QdVariable *variable;

  /* For each role; -1, 1 and NULL where the variable lacks it. Longitude and latitude have either
   * their own dimension or both. */
  int dims[QD_N_ROLES];
  size_t lengths[QD_N_ROLES];
  const QdVariable *coordinates[QD_N_ROLES];

  int member_dim, n_members; /* of one more dimension, such as an ensemble's; -1 and 1 without it */
  int component;             /* 0 for u, 1 for v */
  const QdFlowReading *reading;
} QdFlowLayout;

gboolean qd_flow_layout_init (QdFlowLayout *layout,
                              const GPtrArray *variables,
                              const QdVariable *variable,
                              int component,
                              const QdFlowReading *reading,
                              GError **error);

/* Makes the layout's map that of the two-dimensional @longitude and @latitude. */
void qd_flow_layout_set_map (QdFlowLayout *layout,
                             const QdVariable *longitude,
                             const QdVariable *latitude);

/* The same for the best such pair over two of @shape's dimensions, if there is one. */
gboolean qd_flow_layout_find_map (QdFlowLayout *layout, const QdVariable *shape);

/* The name of the members' dimension, and its value at @member. */
char *qd_flow_layout_describe_member (const QdFlowLayout *layout, int member);

gboolean qd_flow_layout_shares_map (const QdFlowLayout *layout, const QdFlowLayout *other);

/* Whether @variable, of the same file, is one map or more on this layout. */
gboolean qd_flow_layout_holds (const QdFlowLayout *layout, const QdVariable *variable);

/* The one-dimensional variable that is named after the dimension of @role, or NULL. */
const QdVariable *qd_flow_layout_find_axis (const QdFlowLayout *layout, QdRole role);

/* Whole rows of one map. */
typedef struct
{
  int time, level;
  int first_row, n_rows;
} QdFlowStrip;

/* Values of a variable that the layout holds, a row after another whatever the file's order. */
double *qd_flow_layout_read (const QdFlowLayout *layout,
                             const QdVariable *variable,
                             const QdFlowStrip *strip,
                             GError **error);

/* In degrees: one longitude to a column and one latitude to a row if rectilinear, otherwise both
 * for every point. */
typedef struct
{
  int columns, rows;
  gboolean is_rectilinear;
  double *longitudes, *latitudes; /* NULL if the file does not tell */
} QdFlowPlaces;

gboolean
qd_flow_layout_read_places (const QdFlowLayout *layout, QdFlowPlaces *places, GError **error);
void qd_flow_places_clear (QdFlowPlaces *places);

/* Fails with the cause unless @places, as read, are true ones. */
gboolean qd_flow_layout_check_places (const QdFlowLayout *layout,
                                      const QdFlowPlaces *places,
                                      GError **error);

/* The name of the CF grid mapping, or NULL. */
char *qd_flow_layout_dup_projection (const QdFlowLayout *layout);
gboolean qd_flow_layout_has_rotated_pole (const QdFlowLayout *layout);

/* Fills @places from the CF grid mapping, if it is one that is known. */
gboolean
qd_flow_layout_unproject (const QdFlowLayout *layout, QdFlowPlaces *places, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowPlaces, qd_flow_places_clear)
