/* How the two components of a file make currents to the east and the north at the nodes of one
 * grid. Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-file.h"
#include "qd-flow-layout.h"

/* On a staggered (Arakawa C) grid u lies on the faces between the columns of cells, and v between
 * the rows. */
typedef struct
{
  QdFlowGrid *grid;
  QdFlowLayout centres; /* of the cells */
  gboolean is_staggered;

  /* For columns and for rows: the cells that are used, and where a cell's first face is, from its
   * own index. */
  int first[2], count[2], shift[2];

  float (*turns)[2];    /* each node's cosine and sine from east to the grid's x; NULL if the
                           components need no turning */
  gboolean is_mirrored; /* its y lies clockwise from its x */
} QdFlowGeometry;

/* A curvilinear grid is slow to make, so @known, which may be NULL, is used again if it matches.
 * Conventions that were followed are added to @notes. */
gboolean qd_flow_geometry_init (QdFlowGeometry *geometry,
                                const QdFlowLayout components[2],
                                QdFlowGrid *known,
                                GPtrArray *notes,
                                GError **error);
void qd_flow_geometry_clear (QdFlowGeometry *geometry);

/* The last step of making a curvilinear geometry, whose nodes are at @cells. */
gboolean qd_flow_geometry_find_turns (QdFlowGeometry *geometry,
                                      const QdFlowPlaces *cells,
                                      GPtrArray *notes,
                                      GError **error);

/* Whether @variable gives the angle of a grid, or its cosine or sine. */
gboolean qd_flow_is_grid_angle (const QdVariable *variable);
