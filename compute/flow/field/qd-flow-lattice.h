/* A two-dimensional array of nodes, and what can be done to it whatever grid it lies on. */

#pragma once

#include "qd-flow-grid.h"

#define QD_FLOW_VORTICITY_UNIT 1e-5 /* per second */
#define QD_FLOW_NO_CURRENT ((QdFlowNode){ NAN, NAN, NAN, NAN })

/* The marks of a node. A dry one without a mark may be land or a gap. */
enum
{
  QD_FLOW_GAP = 1 << 0,       /* dry, but not land */
  QD_FLOW_NO_SCALAR = 1 << 1, /* wet, but without a value to colour it by */
  QD_FLOW_FLAGGED = 1 << 2,   /* a gap that a quality flag made */
  QD_FLOW_LAND = 1 << 3,
};

typedef struct
{
  int columns, rows;
  gboolean is_periodic;
  QdFlowNode *nodes; /* row by row */
  guint8 *marks;     /* may be NULL */
  int threads;       /* that work on it while it is made */
} QdFlowLattice;

/* A few nodes are not worth waking other @threads for. */
static inline int
qd_flow_limit_threads (int threads, gsize n_nodes)
{
  return n_nodes > 100000 ? MAX (threads, 1) : 1;
}

static inline gboolean
qd_flow_is_wet (const QdFlowNode *node)
{
  return node->wetness > 0.5f;
}

/* Brings @index within @count: it wraps round if @is_periodic, and is clamped otherwise. */
static inline int
qd_flow_fold (int index, int count, gboolean is_periodic)
{
  if (index >= 0 && index < count)
    return index;
  return is_periodic ? (index % count + count) % count : CLAMP (index, 0, count - 1);
}

static inline gsize
qd_flow_lattice_count (const QdFlowLattice *lattice)
{
  return (gsize) lattice->columns * lattice->rows;
}

static inline int
qd_flow_lattice_get_threads (const QdFlowLattice *lattice)
{
  return qd_flow_limit_threads (lattice->threads, qd_flow_lattice_count (lattice));
}

/* The column and the row may lie beyond the edges. */
static inline gsize
qd_flow_lattice_index (const QdFlowLattice *lattice, int column, int row)
{
  return (gsize) CLAMP (row, 0, lattice->rows - 1) * lattice->columns
         + qd_flow_fold (column, lattice->columns, lattice->is_periodic);
}

static inline gboolean
qd_flow_lattice_has_scalar (const QdFlowLattice *lattice, gsize i)
{
  return qd_flow_is_wet (&lattice->nodes[i])
         && (lattice->marks == NULL || (lattice->marks[i] & QD_FLOW_NO_SCALAR) == 0);
}

/* The four nodes round the fractional index @at, with Catmull-Rom weights; all zero for NaN. */
QdFlowTap qd_flow_make_tap (double at, int count, gboolean is_periodic);

/* From the wet nodes of @stencil. All is NaN where the heaviest is dry, and the scalar is where
 * that node has none. */
QdFlowNode qd_flow_lattice_sample (const QdFlowLattice *lattice, const QdFlowStencil *stencil);

/* QD_FLOW_GAP and QD_FLOW_NO_SCALAR, each if it has half the bilinear weight. */
guint8 qd_flow_lattice_sample_marks (const QdFlowLattice *lattice, double x, double y);

/* Spreads those two marks, as far as they are among @kinds, across the edge of the water. A node
 * without a scalar gets its neighbours', or else @fallback. */
void qd_flow_lattice_spread_marks (QdFlowLattice *lattice, guint8 kinds, double fallback);

/* Extends the values a little way onto dry nodes, and blurs the wetness. */
void qd_flow_lattice_shape_coast (QdFlowLattice *lattice);

/* Makes the scalar the relative vorticity, on a regular @grid. */
void qd_flow_lattice_fill_vorticity (QdFlowLattice *lattice, const QdFlowGrid *grid);

/* Fills @blend, @amount of the way from @from to @to, and returns its greatest speed. */
double qd_flow_lattice_blend (QdFlowLattice *blend,
                              const QdFlowLattice *from,
                              const QdFlowLattice *to,
                              float amount);
