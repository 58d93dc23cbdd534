/* Cuts a volume. A slice is a surface in two dimensions, so that figures, contours and files take
 * it as they take any other. The x of an upright section is the distance along it, and its y the
 * height. */

#pragma once

#include "qd-kriging-surface.h"
#include "qd-kriging-weights.h"

typedef struct
{
  double level;        /* a height; NaN for the middle of the samples */
  QdNumbers section;   /* X,Y,X,Y, which takes the place of the level */
  double exaggeration; /* of heights; NaN to choose one */
} QdCutParams;

/* Another reference to @surface if that is not a volume. Fails if the cut misses the volume. */
QdKrigingSurface *
qd_kriging_surface_cut (QdKrigingSurface *surface, const QdCutParams *params, GError **error);

/* The volume that @surface was cut from, or else itself. */
static inline const QdKrigingSurface *
qd_kriging_surface_get_whole (const QdKrigingSurface *surface)
{
  return surface->slice != NULL ? surface->slice->volume : surface;
}

static inline gboolean
qd_kriging_surface_is_section (const QdKrigingSurface *surface)
{
  return surface->slice != NULL && surface->slice->is_upright;
}

/* A section lies in no coordinate system. */
static inline const char *
qd_kriging_surface_get_crs (const QdKrigingSurface *surface)
{
  return qd_kriging_surface_is_section (surface) ? NULL : qd_samples_get_crs (surface->samples);
}

/* The place in space at an @x and a @y of the grid of any surface. */
QdKrigingSample qd_kriging_surface_get_place (const QdKrigingSurface *surface, double x, double y);

/* The reverse. Returns FALSE if @place is too far from the cut to be drawn on it. */
gboolean qd_slice_project (const QdSlice *slice, QdKrigingSample place, QdCoordinates *on_slice);

/* The weights of a point or a block @at such an x and y, with the drift that the site has there. */
QdWeights *qd_kriging_surface_weigh (const QdKrigingSurface *surface, QdCoordinates at);

/* The cell of the whole that a @cell of any surface shows. */
gsize qd_kriging_surface_find_source (const QdKrigingSurface *surface, gsize cell);

/* The number of the level of @grid that is nearest to the one that @params ask for. */
int
qd_cut_find_level (const QdCutParams *params, const QdKrigingGrid *grid, const QdSamples *samples);

/* "level z = 155" */
char *qd_slice_describe (const QdSlice *slice);

/* What the axes of a section are: "Heights × 2 · Distance from (0, 50) towards (300, 50)" */
char *qd_slice_describe_axes (const QdSlice *slice);

/* "x 10  y 20  z 155", for an @x and a @y of the grid of @cut. */
char *qd_slice_describe_place (const QdKrigingSurface *cut, double x, double y);

/* "Heights × 5", or NULL for a @factor of 1. */
char *qd_describe_exaggeration (double factor);

/* The round factor by which a @height must be stretched to be seen beside a @length. */
double qd_choose_exaggeration (const QdCutParams *params, double length, double height);
