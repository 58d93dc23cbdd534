/* Where a grid lies and how many cells it has. Cells run from west to east, rows from north to
 * south, and the levels of a volume upwards. */

#pragma once

#include "qd-params.h"
#include "qd-site.h"

#define QD_KRIGING_MAX_SIDE 32768

/* How far from the origin a place or the edge of a grid may lie. */
#define QD_KRIGING_MAX_EDGE 1e16

/* A grid whose size is not given fits in this. */
#define QD_KRIGING_USUAL_SIZE ((QdSize){ 1280, 800 })

/* Any of these may be unset. */
typedef struct
{
  QdExtent extent;
  double z_min, z_max;
  QdSize size;
  int depth;
  double cell_size, cell_height; /* take the place of the size and the depth */
} QdKrigingGridParams;

typedef struct
{
  QdExtent extent;
  QdSize size;
  int depth;           /* the levels of a volume; 0 in two dimensions */
  double z_min, z_max; /* its outer edges */
} QdKrigingGrid;

/* The grid that @params ask for, by default over the site's boundary or else all its samples. It
 * must lie near them. Without a size, its cells are those of @block, if that has any sides. A site
 * with listed points has no grid. */
gboolean qd_kriging_grid_choose (QdKrigingGrid *grid,
                                 const QdSite *site,
                                 const QdKrigingGridParams *params,
                                 const QdNumbers *block,
                                 GError **error);

/* A grid over the extent of @params, wherever that lies, by default of at most @max_size. With
 * @is_aligned, cells of a given size start at multiples of it, so that all such grids line up.
 * Samples in three dimensions get a volume. */
gboolean qd_kriging_grid_cover (QdKrigingGrid *grid,
                                const QdSamples *samples,
                                const QdKrigingGridParams *params,
                                QdSize max_size,
                                gboolean is_aligned,
                                GError **error);

/* FALSE off the grid. */
gboolean
qd_kriging_grid_find_cell (const QdKrigingGrid *grid, double x, double y, int *column, int *row);

/* The same for sample @i, whose longitude may be a turn away from the grid's. */
gboolean qd_kriging_grid_find_sample (const QdKrigingGrid *grid,
                                      const QdSamples *samples,
                                      guint i,
                                      int *column,
                                      int *row);

static inline gsize
qd_kriging_grid_count_level (const QdKrigingGrid *grid)
{
  return (gsize) grid->size.width * grid->size.height;
}

static inline gsize
qd_kriging_grid_count_cells (const QdKrigingGrid *grid)
{
  return qd_kriging_grid_count_level (grid) * MAX (grid->depth, 1);
}

/* The height of the centres of a level's cells. */
static inline double
qd_kriging_grid_get_z (const QdKrigingGrid *grid, int level)
{
  return grid->z_min + (level + 0.5) * (grid->z_max - grid->z_min) / grid->depth;
}

/* Blocks are cut from a volume as if it were one tall grid, with the rows of all its levels. */
static inline guint
qd_kriging_grid_count_rows (const QdKrigingGrid *grid)
{
  return grid->size.height * MAX (grid->depth, 1);
}

static inline guint
qd_kriging_grid_count_blocks (const QdKrigingGrid *grid)
{
  return qd_div_up (grid->size.width, QD_KRIGING_BLOCK_SIDE)
         * qd_div_up (qd_kriging_grid_count_rows (grid), QD_KRIGING_BLOCK_SIDE);
}

QdKrigingBlock qd_kriging_grid_get_block (const QdKrigingGrid *grid, guint number);

/* The block that a cell of that grid lies in. Blocks are numbered as cells are. */
static inline guint
qd_kriging_grid_find_block (const QdKrigingGrid *grid, int column, int row)
{
  return row / QD_KRIGING_BLOCK_SIDE * qd_div_up (grid->size.width, QD_KRIGING_BLOCK_SIDE)
         + column / QD_KRIGING_BLOCK_SIDE;
}

static inline QdCoordinates
qd_kriging_grid_get_centre (const QdKrigingGrid *grid, int column, int row)
{
  return (QdCoordinates){ qd_extent_column_centre (&grid->extent, column, grid->size.width),
                          qd_extent_row_centre (&grid->extent, row, grid->size.height) };
}
