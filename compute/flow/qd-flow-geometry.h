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

  float (*turns)[2]; /* each node's cosine and sine from east to the grid's x; NULL if the
                        components need no turning */
} QdFlowGeometry;

/* A curvilinear grid is slow to make, so @known, which may be NULL, is used again if it matches. */
gboolean qd_flow_geometry_init (QdFlowGeometry *geometry,
                                const QdFlowLayout components[2],
                                QdFlowAxes axes,
                                QdFlowGrid *known,
                                QdJob *job,
                                GError **error);
void qd_flow_geometry_clear (QdFlowGeometry *geometry);
