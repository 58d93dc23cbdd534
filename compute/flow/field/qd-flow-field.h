/* The currents at one time and depth. */

#pragma once

#include "qd-flow-grid.h"
#include "qd-flow-rules.h"
#include "qd-job.h"

/* What is known of a node besides its current. A dry one without a mark may be either. */
enum
{
  QD_FLOW_GAP = 1 << 0,      /* dry, but not land */
  QD_FLOW_UNTINTED = 1 << 1, /* wet, but without a value to colour it by */
  QD_FLOW_FLAGGED = 1 << 2,  /* a gap that a quality flag made */
  QD_FLOW_LAND = 1 << 3,
};

/* Nodes, row by row. One is wet where its shore is above a half. */
typedef struct
{
  int columns, rows;
  gboolean is_periodic;
  QdFlowNode *nodes;
  guint8 *marks; /* may be NULL; in a finished field they are, unless some node needs one */
} QdFlowLattice;

/* The column and the row may lie beyond the edges. */
static inline gsize
qd_flow_lattice_index (const QdFlowLattice *lattice, int column, int row)
{
  return (gsize) CLAMP (row, 0, lattice->rows - 1) * lattice->columns
         + qd_flow_fold (column, lattice->columns, lattice->is_periodic);
}

/* Bilinear between the wet corners. Everything is NaN where the nearest node is dry, and the
 * tint where it has none. */
QdFlowNode qd_flow_lattice_sample (const QdFlowLattice *lattice, double x, double y);

/* Immutable once finished, and an atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  QdFlowLattice data; /* on the file's nodes, in the grid's order */
  QdFlowLattice
      map; /* on the grid's axes, rows from the south; the same nodes unless there is a mesh */
  guint64 stamp;
  gsize wet_cells;   /* as stored, so repeated columns count */
  gsize still_cells; /* of those, before any were found to be land */
  gsize gap_cells, flagged_cells, untinted_cells;
  double max_speed;
  float still_speed;         /* what no current at all comes to, once it is packed */
  double min_tint, max_tint; /* NaN without tints */
  gboolean is_masked;        /* a mask tells land from water at this level */
  gboolean has_land;         /* some node is known to be land */
  gboolean is_tinted;        /* by a variable of the file */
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
