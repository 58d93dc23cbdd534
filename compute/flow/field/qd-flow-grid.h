/* Where the nodes of a field lie: the interface of every kind of grid, and the regular kind.
 *
 * A grid locates a place among its own nodes, and has an outline. Pictures are drawn from its
 * raster, whose nodes lie on meridians and parallels. A regular grid is its own raster. */

#pragma once

#include "qd-sphere.h"

/* A fractional column and row; NaN for none. */
typedef struct
{
  float x, y;
} QdFlowIndex;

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
  /* The fractional index of @place among the grid's own nodes. Fails off the grid. */
  gboolean (*locate) (const QdFlowGrid *grid, QdLonLat place, double *x, double *y);

  /* The number and the size of the cells, in words. */
  char *(*describe) (const QdFlowGrid *grid);

  GDestroyNotify clear; /* frees what the kind adds to the struct; may be NULL */
} QdFlowGridKind;

/* Immutable, and an atomic reference-counted box. */
struct _QdFlowGrid
{
  const QdFlowGridKind *kind;
  int columns, rows;    /* of its own nodes */
  gboolean is_periodic; /* the first column follows the last */
  double spacing;       /* typical degrees of arc from one node to the next */
  GArray *outline;      /* of QdLonLat, with no jumps in longitude */
  gboolean has_edge;    /* the outline follows its own nodes; otherwise it is the raster's */

  QdGround ground;

  QdFlowAxis x, y;     /* of the raster */
  QdExtent extent;     /* reaches half a cell beyond the raster's outer nodes */
  QdFlowIndex *lookup; /* where each raster node lies, rows from the south; NULL if regular */
};

/* A regular grid. Longitudes may have any range, and those that repeat after a turn are dropped. */
QdFlowGrid *qd_flow_grid_new (const QdFlowCoordinates *axes, GError **error);

/* For other kinds: gives @grid a raster of @size even cells over @extent. */
gboolean
qd_flow_grid_set_raster (QdFlowGrid *grid, const QdExtent *extent, QdSize size, GError **error);

void qd_flow_grid_unref (QdFlowGrid *grid);

static inline gboolean
qd_flow_grid_is_regular (const QdFlowGrid *grid)
{
  return grid->lookup == NULL;
}

/* Regular grids are compared by their axes. Any other equals only itself. */
gboolean qd_flow_grid_equal (const QdFlowGrid *grid, const QdFlowGrid *other);

/* Whether @place lies inside the outline. */
gboolean qd_flow_grid_contains (const QdFlowGrid *grid, QdLonLat place);

/* Whether any of @region lies on the raster, in any turn of longitude. */
gboolean qd_flow_grid_overlaps (const QdFlowGrid *grid, const QdExtent *region);

/* The fractional index of a longitude or a latitude on the raster; NaN off it. */
double qd_flow_grid_find_column (const QdFlowGrid *grid, double longitude);
double qd_flow_grid_find_row (const QdFlowGrid *grid, double latitude);

/* The outline of @extent, in enough points to curve with the globe. */
GArray *qd_flow_outline_extent (const QdExtent *extent);

/* Appends @count places, evenly spaced in degrees, from @from up to but not including @to. */
void qd_flow_line_add_steps (GArray *line, QdLonLat from, QdLonLat to, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowGrid, qd_flow_grid_unref)
