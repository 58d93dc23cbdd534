/* The polygons that bound a site, with their holes, in the coordinates of its samples. Immutable
 * and reference counted. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  guint first, n; /* its corners; the last joins the first */
  gboolean is_hole;
} QdBoundaryRing;

typedef struct
{
  char *name; /* of the file, for display */
  QdExtent extent;
  QdCoordinates *corners;
  QdBoundaryRing *rings; /* each outer one is followed by its holes */
  guint n_rings;
} QdBoundary;

void qd_boundary_unref (QdBoundary *boundary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdBoundary, qd_boundary_unref)
