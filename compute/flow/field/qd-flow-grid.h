/* Where the currents lie. They are always drawn from a grid of meridians and parallels: the file's
 * own or, for a curvilinear file, the atlas of its mesh. */

#pragma once

#include "qd-flow-curvilinear.h"

#define QD_FLOW_EARTH_RADIUS_KM 6371.0

/* Nodes along longitude or latitude, in ascending order whatever the file's. */
typedef struct
{
  int count;
  double *degrees;
  int *stored_at; /* the index in the file */
  gboolean is_periodic;
} QdFlowAxis;

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdFlowAxis x, y;
  QdExtent extent;  /* reaches half a cell beyond the outer nodes */
  QdFlowMesh *mesh; /* NULL unless the file is curvilinear */
  GArray *outline;  /* QdFlowLonLat round what the file covers, with no jumps in longitude */
} QdFlowGrid;

/* Longitudes may have any range, and may repeat after a full turn. */
QdFlowGrid *qd_flow_grid_new (const double *longitudes,
                              int n_longitudes,
                              const double *latitudes,
                              int n_latitudes,
                              GError **error);

/* The arguments are those of qd_flow_mesh_new (). */
QdFlowGrid *qd_flow_grid_new_curvilinear (const double *longitudes,
                                          const double *latitudes,
                                          int columns,
                                          int rows,
                                          GError **error);

void qd_flow_grid_unref (QdFlowGrid *grid);

/* A curvilinear grid equals only itself. */
gboolean qd_flow_grid_equal (const QdFlowGrid *grid, const QdFlowGrid *other);

/* The number of the file's own nodes, less any that repeat. */
QdSize qd_flow_grid_get_size (const QdFlowGrid *grid);

/* About the degrees of arc from one of the file's nodes to the next. */
double qd_flow_grid_get_spacing (const QdFlowGrid *grid);

/* The fractional index of a longitude or a latitude on the axes; NaN off them. */
double qd_flow_grid_find_column (const QdFlowGrid *grid, double longitude);
double qd_flow_grid_find_row (const QdFlowGrid *grid, double latitude);

/* The fractional index among the file's own nodes. Fails off the grid. */
gboolean qd_flow_grid_locate (const QdFlowGrid *grid, QdFlowLonLat place, double *x, double *y);

/* Whether @place lies inside the outline. */
gboolean qd_flow_grid_outlines (const QdFlowGrid *grid, QdFlowLonLat place);

/* An outline like a grid's. */
GArray *qd_flow_outline_extent (const QdExtent *extent);

/* The node that stands for @index, which may lie beyond either end. */
static inline int
qd_flow_fold (int index, int count, gboolean is_periodic)
{
  if (index >= 0 && index < count)
    return index;
  return is_periodic ? (index % count + count) % count : CLAMP (index, 0, count - 1);
}

/* Catmull-Rom weights of the four nodes round the fractional index @at. */
static inline void
qd_flow_weigh (double at, float weights[4])
{
  const double t = at - floor (at), s = 1 - t;

  weights[0] = -t * s * s / 2;
  weights[1] = 1 + t * t * (1.5 * t - 2.5);
  weights[2] = 1 + s * s * (1.5 * s - 2.5);
  weights[3] = -s * t * t / 2;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowGrid, qd_flow_grid_unref)
