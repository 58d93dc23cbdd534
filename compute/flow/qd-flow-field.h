/* The currents at one time and depth, on a grid of meridians and parallels. */

#pragma once

#include "qd-extent.h"
#include "qd-flow-rules.h"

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
  QdExtent extent; /* reaches half a cell beyond the outer nodes */
} QdFlowGrid;

/* Longitudes may have any range, and may repeat after a full turn. */
QdFlowGrid *qd_flow_grid_new (const double *longitudes,
                              int n_longitudes,
                              const double *latitudes,
                              int n_latitudes,
                              GError **error);
void qd_flow_grid_unref (QdFlowGrid *grid);
gboolean qd_flow_grid_equal (const QdFlowGrid *grid, const QdFlowGrid *other);

/* The fractional index of a longitude or a latitude; NaN off the grid. */
double qd_flow_grid_find_column (const QdFlowGrid *grid, double longitude);
double qd_flow_grid_find_row (const QdFlowGrid *grid, double latitude);

/* The node that stands for @index, which may lie beyond either end. */
static inline int
qd_flow_axis_fold (const QdFlowAxis *axis, int index)
{
  return axis->is_periodic ? (index % axis->count + axis->count) % axis->count
                           : CLAMP (index, 0, axis->count - 1);
}

/* Immutable once finished, and an atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  QdFlowNode *nodes; /* rows from the south */
  guint64 stamp;
  gsize wet_cells; /* as stored, so repeated columns count */
  double max_speed;
} QdFlowField;

/* All dry. Set the wet nodes, then call qd_flow_field_finish (). */
QdFlowField *qd_flow_field_new (QdFlowGrid *grid, GError **error);
void qd_flow_field_finish (QdFlowField *field);
void qd_flow_field_unref (QdFlowField *field);

/* The current in m/s, bilinear between the wet corners. Fails where the nearest node is dry. */
gboolean qd_flow_field_probe (const QdFlowField *field,
                              double longitude,
                              double latitude,
                              double *east,
                              double *north);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowGrid, qd_flow_grid_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowField, qd_flow_field_unref)
