/* Where the samples and the boundary of a site lie on the map of a surface, and in what unit. */

#pragma once

#include "qd-figure-params.h"
#include "qd-plot.h"

/* No more samples than this are drawn. */
#define QD_MAX_DRAWN_SAMPLES 20000

extern const QdParamChoice qd_length_units[];

/* As in “East (km)”, “x [m]” or “rain_mm”. */
gboolean qd_name_has_unit (const char *name, const char *unit);

/* "m", or NULL unless the coordinate system, @params or the columns' names tell the unit. */
const char *qd_kriging_find_length_unit (const QdSamples *samples,
                                         const QdKrigingFigureParams *params);

/* That of the grid, with room for the outline of a boundary; or round listed points. */
QdExtent qd_kriging_find_map_extent (const QdKrigingSurface *surface);

/* Where a place lies in pixels. Returns FALSE if that is off the frame, or far from a slice. */
gboolean qd_kriging_place_on_map (const QdKrigingSurface *surface,
                                  QdCoordinates place,
                                  double z,
                                  const QdView *view,
                                  QdPoint *pixel);

static inline gboolean
qd_kriging_place_sample (const QdKrigingSurface *surface,
                         guint i,
                         const QdView *view,
                         QdPoint *pixel)
{
  return qd_kriging_place_on_map (surface, surface->samples->coordinates[i],
                                  surface->samples->samples[i].z, view, pixel);
}

/* Makes the boundary the path, which fills without its holes. */
void qd_boundary_trace (const QdBoundary *boundary, cairo_t *cr, const QdView *view);
