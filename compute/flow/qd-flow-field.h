/* The currents at one time and depth. */

#pragma once

#include "qd-flow-grid.h"
#include "qd-flow-rules.h"
#include "qd-job.h"

/* Nodes, row by row. One is wet where its shore is above a half. */
typedef struct
{
  int columns, rows;
  gboolean is_periodic;
  QdFlowNode *nodes;
} QdFlowLattice;

/* Bilinear between the wet corners. Everything is NaN where the nearest node is dry. */
QdFlowNode qd_flow_lattice_sample (const QdFlowLattice *lattice, double x, double y);

/* Immutable once finished, and an atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  QdFlowLattice data; /* on the file's nodes, in the grid's order */
  QdFlowLattice
      map; /* on the grid's axes, rows from the south; the same nodes unless there is a mesh */
  guint64 stamp;
  gsize wet_cells; /* as stored, so repeated columns count */
  double max_speed;
  gboolean lacks_tints; /* some cells are dry only because they have no tint */
} QdFlowField;

/* Set every node of the data, with a shore of 1 if it is wet and all zero if not. Then finish it.
 */
QdFlowField *qd_flow_field_new (QdFlowGrid *grid, QdJob *job, GError **error);

/* With @tints_vorticity, the map's tint becomes the relative vorticity in units of 1e-5 / s. */
void qd_flow_field_finish (QdFlowField *field, gboolean tints_vorticity);

/* The currents @amount of the way from @from to @to. */
QdFlowField *qd_flow_field_blend (const QdFlowField *from,
                                  const QdFlowField *to,
                                  double amount,
                                  QdJob *job,
                                  GError **error);

void qd_flow_field_unref (QdFlowField *field);

/* The current in m/s from the file's own nodes, and the tint. NaN where there is none. */
QdFlowNode qd_flow_field_probe (const QdFlowField *field, QdFlowLonLat place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowField, qd_flow_field_unref)
