/* Where the nodes of a field lie: the interface of every kind of grid, and the regular kind.
 *
 * A grid locates a place among its nodes, and has an outline. A regular one does so by its axes,
 * and the others by tables that kernels can read too. */

#pragma once

#include "qd-flow-cell-rules.h"
#include "qd-sphere.h"

#define QD_FLOW_MAX_NEIGHBOURS 64

/* The tables of qd-flow-cell-rules.h. */
typedef struct
{
  QdFlowCells layout;
  QdFlowPoint *tables;
  gsize bytes;
  guint64 stamp;
  int n_triangles;     /* of a mesh */
  QdFlowPoint *pinned; /* see qd_flow_cells_pin () */
} QdFlowCellIndex;

/* Nodes along longitude or latitude, in ascending order whatever the file's. */
typedef struct
{
  int count;
  double *degrees;
  int *stored_at; /* the index in the file */
  gboolean is_periodic;
} QdFlowAxis;

/* The places of a grid's nodes as they are stored, in degrees: one longitude to a column and one
 * latitude to a row if rectilinear, otherwise both for every node, row by row. */
typedef struct
{
  int columns, rows;
  gboolean is_rectilinear;
  double *longitudes, *latitudes;
  QdGround ground; /* what those degrees are on; zero for the Earth */
} QdFlowCoordinates;

typedef struct _QdFlowGrid QdFlowGrid;

typedef struct
{
  gboolean (*locate) (const QdFlowGrid *grid, QdLonLat place, QdFlowStencil *stencil);
  QdLonLat (*get_place) (const QdFlowGrid *grid, int index);

  /* The number and the size of the cells, in words. */
  char *(*describe) (const QdFlowGrid *grid);

  /* Lists the values next to the one at @index, and returns how many. NULL for a regular grid. */
  int (*list_neighbours) (const QdFlowGrid *grid, int index, int list[QD_FLOW_MAX_NEIGHBOURS]);

  GDestroyNotify clear; /* frees what the kind adds to the struct; may be NULL */
} QdFlowGridKind;

/* Immutable, and an atomic reference-counted box. */
struct _QdFlowGrid
{
  const QdFlowGridKind *kind;
  int columns, rows;    /* of its own nodes */
  gboolean is_periodic; /* the first column follows the last */
  double spacing;       /* typical degrees of arc from one node to the next */
  double finest;        /* the same where they are closest */
  GArray *outline;      /* of QdLonLat, with no jumps in longitude */
  gboolean has_edge;    /* the outline follows its own nodes; otherwise it is the extent's */

  QdGround ground;

  QdExtent extent; /* reaches half a cell beyond the outer nodes, but on a mesh */
  QdFlowAxis x, y; /* with nodes only if regular; x is periodic if the extent circles the globe */
  QdFlowCellIndex *cells; /* NULL if regular */
};

/* A regular grid. Longitudes may have any range, and those that repeat after a turn are dropped. */
QdFlowGrid *qd_flow_grid_new (const QdFlowCoordinates *axes, GError **error);

void qd_flow_grid_unref (QdFlowGrid *grid);

static inline gboolean
qd_flow_grid_is_regular (const QdFlowGrid *grid)
{
  return grid->cells == NULL;
}

/* The nodes of a field on @grid that give @place its value. Fails outside the grid. */
static inline gboolean
qd_flow_grid_locate (const QdFlowGrid *grid, QdLonLat place, QdFlowStencil *stencil)
{
  return grid->kind->locate (grid, place, stencil);
}

/* Where the node at @index of a field lies; NaN if that is not known. */
static inline QdLonLat
qd_flow_grid_get_place (const QdFlowGrid *grid, int index)
{
  return grid->kind->get_place (grid, index);
}

/* A @ground that is NULL, or not flat, is the Earth. */
gboolean qd_flow_grid_lies_on (const QdFlowGrid *grid, const QdGround *ground);

/* Regular grids are compared by their axes. Any other equals only itself. */
gboolean qd_flow_grid_equal (const QdFlowGrid *grid, const QdFlowGrid *other);

/* Whether @place lies inside the outline. */
gboolean qd_flow_grid_contains (const QdFlowGrid *grid, QdLonLat place);

/* Whether any of @region lies within the extent, in any turn of longitude. */
gboolean qd_flow_grid_overlaps (const QdFlowGrid *grid, const QdExtent *region);

/* The fractional index of a longitude or a latitude on a regular grid; NaN off it. */
double qd_flow_grid_find_column (const QdFlowGrid *grid, double longitude);
double qd_flow_grid_find_row (const QdFlowGrid *grid, double latitude);

/* The outline of @extent, in enough points to curve with the globe. */
GArray *qd_flow_outline_extent (const QdExtent *extent);

/* Appends @count places, evenly spaced in degrees, from @from up to but not including @to. */
void qd_flow_line_add_steps (GArray *line, QdLonLat from, QdLonLat to, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowGrid, qd_flow_grid_unref)
