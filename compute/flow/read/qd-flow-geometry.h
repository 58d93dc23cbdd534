/* Finds the grid of cells that the two components lie on: at its nodes or, on a staggered (Arakawa
 * C) grid, on the faces between its columns (u) and its rows (v).
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-layout.h"

typedef struct
{
  QdFlowGrid *grid;
  QdFlowLayout components[2];
  QdFlowLayout centres; /* of the cells */
  int threads;          /* that work it out */
  gboolean is_staggered;
  gboolean is_transposed; /* the rows are meridians and the columns parallels */

  /* For columns and for rows: the stored cells that the grid has, and the index of a cell's first
   * face less its own. */
  int first[2], count[2], shift[2];
} QdFlowGeometry;

/* @geometry starts zeroed but for its components and threads. @known, which may be NULL, is the
 * grid that is expected. The caller owns the one that is made. */
gboolean qd_flow_find_geometry (QdFlowGeometry *geometry, QdFlowGrid *known, GError **error);
