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
  char *name;      /* of the file, for display */
  gboolean lonlat; /* longitudes then lie near the samples', and run on across 180° */
  QdExtent extent;
  QdCoordinates *corners;
  QdBoundaryRing *rings; /* each outer one is followed by its holes */
  guint n_rings;
} QdBoundary;

void qd_boundary_unref (QdBoundary *boundary);

/* Whether @place is inside any of the polygons, and outside the holes of that one. */
gboolean qd_boundary_contains (const QdBoundary *boundary, QdCoordinates place);

/* Sets the items of @is_inside for the cells of a grid whose centres it contains, and leaves the
 * others. Rows run from north to south. */
void qd_boundary_fill (const QdBoundary *boundary,
                       const QdExtent *extent,
                       QdSize size,
                       guint8 *is_inside);

gboolean qd_boundary_ring_contains (const QdCoordinates *corners, guint n, QdCoordinates place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdBoundary, qd_boundary_unref)
