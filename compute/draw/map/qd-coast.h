/* The true coast in a viewport, as paths and as masks. It may read files, so it belongs on a
 * worker. Without the coastlines all is sea. */

#pragma once

#include "qd-gshhg.h"
#include "qd-viewport.h"

/* Adds the land or its shores to the path. */
gboolean
qd_coast_trace (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, GError **error);

/* A clear A8 surface. */
cairo_surface_t *qd_mask_new (QdSize size, GError **error);

static inline guint8 *
qd_mask_row (cairo_surface_t *mask, int row)
{
  return (guint8 *) qd_surface_row (mask, row);
}

/* How much of each pixel is land. The frame of @viewport starts at 0, 0. */
cairo_surface_t *qd_coast_new_land (const QdViewport *viewport, GError **error);

/* A fine line along the edge of @land. This takes a tenth of the time of stroking the shores. */
cairo_surface_t *qd_coast_new_shore (cairo_surface_t *land, int threads, GError **error);
