/* The currents at one time and depth. */

#pragma once

#include "qd-flow-lattice.h"
#include "qd-job.h"

/* Immutable once finished, and an atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  QdFlowLattice native;   /* on the grid's own nodes; it keeps marks only if some need drawing */
  QdFlowLattice raster;   /* what pictures sample: the same or, for faces, the mesh's nodes */
  guint8 *triangle_marks; /* of a mesh */
  guint64 stamp;
  gsize wet_cells;   /* as stored, so repeated columns count */
  gsize still_cells; /* of those, before any were found to be land */
  gsize gap_cells, flagged_cells, no_scalar_cells;
  double max_speed;
  float still_speed;             /* the most that a current of zero reads as, once it is packed */
  double min_scalar, max_scalar; /* NaN without a scalar */
  gboolean is_masked;            /* a mask tells land from water at this level */
  gboolean has_land;             /* some node is known to be land */
  gboolean has_variable;         /* the scalar is a variable of the file */
} QdFlowField;

/* Set every native node, with a wetness of 1 if it is wet and all zero if not. Then finish it. */
QdFlowField *qd_flow_field_new (QdFlowGrid *grid, QdJob *job, GError **error);

/* Readies the field for pictures. Its scalar becomes the vorticity if that is wanted. */
void qd_flow_field_finish (QdFlowField *field, gboolean wants_vorticity);

/* The currents @amount of the way from @from to @to. */
QdFlowField *qd_flow_field_blend (const QdFlowField *from,
                                  const QdFlowField *to,
                                  double amount,
                                  QdJob *job,
                                  GError **error);

void qd_flow_field_unref (QdFlowField *field);

/* The current in m/s from the grid's own nodes, and the scalar. NaN where there is none. */
QdFlowNode qd_flow_field_probe (const QdFlowField *field, QdLonLat place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowField, qd_flow_field_unref)
