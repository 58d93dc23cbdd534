#include "qd-kriging-grid.h"

/* A prediction and a variance, and a copy of both on their way to a file or from a device. */
#define BYTES_PER_CELL (4.0 * sizeof (double))

/* Cells are numbered in 32 bits. */
#define MAX_CELLS ((double) G_MAXINT32)

/* A volume whose size is not given has about this many cells, and at least about these levels. */
#define USUAL_VOLUME_CELLS 300000
#define USUAL_LEVELS 30

/* An edge this near a line of the grid, in cells, lies on it. */
#define SLACK 1e-6

static double
count_cells (double length, double cell)
{
  return MAX (ceil (length / cell - SLACK), 1);
}

/* Cells with these @sides cover the extent from its north-west corner. */
static gboolean
cover_with_cells (QdKrigingGrid *grid,
                  QdCoordinates sides,
                  gboolean is_aligned,
                  gboolean lonlat,
                  GError **error)
{
  QdExtent *extent = &grid->extent;
  const double pole = lonlat ? 90 : INFINITY;
  double columns, rows;

  if (is_aligned)
    {
      extent->x_min = floor (extent->x_min / sides.x + SLACK) * sides.x;
      extent->y_max = MIN (ceil (extent->y_max / sides.y - SLACK) * sides.y, pole);
    }
  columns = count_cells (qd_extent_width (extent), sides.x);
  rows = MIN (count_cells (qd_extent_height (extent), sides.y),
              floor ((extent->y_max + pole) / sides.y + SLACK));
  if (rows < 1)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("Cells of %g° do not fit on the globe. Give their size in degrees."),
                    sides.y);
  if (MAX (columns, rows) > QD_KRIGING_MAX_SIDE)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Cells of %g make a grid of %.0f×%.0f, and a side can have %d. Take larger cells or a smaller extent."),
        sides.x, columns, rows, QD_KRIGING_MAX_SIDE);

  extent->x_max = extent->x_min + columns * sides.x;
  extent->y_min = MAX (extent->y_max - rows * sides.y, -pole);
  grid->size = (QdSize){ columns, rows };
  return TRUE;
}

/* Square cells that fit in @most. They fill the extent exactly if some size near that does. */
static gboolean
cover_within (QdKrigingGrid *grid, QdSize most, gboolean lonlat, GError **error)
{
  const double width = qd_extent_width (&grid->extent), height = qd_extent_height (&grid->extent);
  const double cell = MAX (width / most.width, height / most.height);

  for (int columns = width / cell + SLACK; columns >= 0.9 * width / cell && columns > 0; columns--)
    {
      const double rows = columns * height / width;

      if (rows > 0.5 && fabs (rows - round (rows)) < 1e-11 * rows)
        {
          grid->size = (QdSize){ columns, round (rows) };
          return TRUE;
        }
    }
  return cover_with_cells (grid, (QdCoordinates){ cell, cell }, FALSE, lonlat, error);
}

static double
get_longer_side (const QdExtent *extent)
{
  return MAX (qd_extent_width (extent), qd_extent_height (extent));
}

static double
get_span (const QdSamples *samples)
{
  return MAX (get_longer_side (&samples->extent), samples->z_max - samples->z_min);
}

/* Catches a cell size in metres for samples in degrees. */
static gboolean
check_cell_size (const QdSamples *samples, const QdKrigingGridParams *params, GError **error)
{
  const double span = fmax (get_span (samples), get_longer_side (&params->extent));

  if (!(params->cell_size > span))
    return TRUE;
  if (samples->lonlat)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A cell of %g° is larger than all the samples, which span %.3g°. Give its size in degrees, or convert the places to a system in metres."),
        params->cell_size, span);
  return qd_fail (
      error, QD_ERROR_USAGE,
      _ ("A cell of %g is larger than all the samples, which span %.3g. Give its size in the unit of the coordinates (%s)."),
      params->cell_size, span,
      samples->crs != NULL && samples->crs->unit != NULL
          ? samples->crs->unit
          : samples->column_names[samples->columns[QD_ROLE_X]]);
}

/* Catches an extent in degrees for samples in metres. */
static gboolean
check_near (const QdExtent *extent, const QdSamples *samples, GError **error)
{
  const QdExtent *box = &samples->extent;
  const double gap = MAX (MAX (extent->x_min - box->x_max, box->x_min - extent->x_max),
                          MAX (extent->y_min - box->y_max, box->y_min - extent->y_max)),
               diagonal = hypot (qd_extent_width (box), qd_extent_height (box));

  return samples->lonlat || samples->n < 3 || gap <= 2 * MAX (diagonal, get_span (samples))
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The extent lies far from every sample. Give it in the samples’ own coordinates, which run over %.9g,%.9g,%.9g,%.9g."),
             box->x_min, box->y_min, box->x_max, box->y_max);
}

/* Catches an extent in depths, or in another unit of height. */
static gboolean
check_heights (const QdKrigingGridParams *params, const QdSamples *samples, GError **error)
{
  const double low = samples->z_min, high = samples->z_max;
  const double gap = MAX (params->z_min - high, low - params->z_max);
  const gboolean is_mirrored = gap >= 0 && -params->z_max < high && -params->z_min > low;

  if (samples->record.has_depths && params->z_min >= high)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The extent lies above every sample. Their depths are taken as negative heights, so z runs from %.9g to %.9g."),
        low, high);
  return !(is_mirrored || gap > 2 * get_span (samples))
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The extent runs from height %.9g to %.9g, but the samples from %.9g to %.9g. Heights count upwards."),
             params->z_min, params->z_max, low, high);
}

static gboolean
check_extent (const QdExtent *extent, gboolean lonlat, GError **error)
{
  if (lonlat && (extent->y_min < -90 || extent->y_max > 90))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent runs from latitude %g to %g, but latitudes end at ±90°."),
                    extent->y_min, extent->y_max);
  if (MAX (MAX (-extent->x_min, extent->x_max), MAX (-extent->y_min, extent->y_max))
      > QD_KRIGING_MAX_EDGE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The extent is too large to work with."));
  return TRUE;
}

/* How many such grids would fit in memory. A volume has rows enough for their lines to count. */
static double
find_room (const QdKrigingGrid *grid)
{
  return MIN (qd_machine_bytes () / 2.0 / BYTES_PER_CELL, MAX_CELLS)
         / ((grid->size.width + (grid->depth > 0)) * (double) qd_kriging_grid_count_rows (grid));
}

static gboolean
check_memory (const QdKrigingGrid *grid, GError **error)
{
  const QdSize size = grid->size;
  const double room = find_room (grid);
  QdKrigingGrid smaller = *grid;

  if (room >= 1)
    return TRUE;
  if (grid->depth == 0)
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("A grid of %d×%d cells does not fit in this computer’s memory. %d×%d would."),
        size.width, size.height, (int) (size.width * sqrt (room)),
        (int) (size.height * sqrt (room)));

  for (int step = 0; find_room (&smaller) < 1; step++)
    {
      const double shrink = cbrt (room) * pow (0.99, step);

      smaller.size = (QdSize){ MAX (size.width * shrink, 1), MAX (size.height * shrink, 1) };
      smaller.depth = MAX (grid->depth * shrink, 1);
    }
  return qd_fail (
      error, QD_ERROR_MEMORY,
      _ ("A volume of %d×%d×%d cells does not fit in this computer’s memory. %d×%d×%d would."),
      size.width, size.height, grid->depth, smaller.size.width, smaller.size.height, smaller.depth);
}

static gboolean
check_dimensions (const QdSamples *samples, const QdKrigingGridParams *params, GError **error)
{
  if (!samples->is_3d
      && (!isnan (params->z_min) || params->depth > 0 || !isnan (params->cell_height)))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The grid is given in three dimensions, but the samples have two. Name their column of heights, or leave the third dimension out."));
  if (MAX (-params->z_min, params->z_max) > QD_KRIGING_MAX_EDGE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The extent is too large to work with."));
  return TRUE;
}

/* The nearest of 1, 2, 2.5, 4 and 5 times a power of ten. */
static double
round_length (double length)
{
  static const double steps[] = { 1, 2, 2.5, 4, 5, 10 };
  const double power = pow (10, floor (log10 (length)));
  guint i = 0;

  while (steps[i] < 10 && length / power > sqrt (steps[i] * steps[i + 1]))
    i++;
  return steps[i] * power;
}

/* Levels of @height from the bottom up. If that is NaN they are no higher than cubes would be, and
 * round where the edges are free to move. */
static gboolean
choose_levels (QdKrigingGrid *grid, const QdSamples *samples, double height, GError **error)
{
  const double area = qd_extent_width (&grid->extent) * qd_extent_height (&grid->extent);
  const gboolean is_free = isnan (grid->z_min), is_given = !isnan (height);
  double levels;

  if (is_free)
    {
      grid->z_min = samples->z_min;
      grid->z_max = samples->z_max;
    }
  if (!is_given && grid->depth > 0)
    return TRUE;
  if (!is_given)
    {
      const double thickness = grid->z_max - grid->z_min;

      height = round_length (CLAMP (cbrt (area * thickness / USUAL_VOLUME_CELLS),
                                    thickness / USUAL_LEVELS / 10, thickness / USUAL_LEVELS));
    }

  if (is_free)
    grid->z_min = floor (grid->z_min / height + SLACK) * height;
  levels = count_cells (grid->z_max - grid->z_min, height);
  if (levels > QD_KRIGING_MAX_SIDE)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Cells %g high make %.0f levels, and a volume can have %d. Take higher cells or a smaller extent."),
        height, levels, QD_KRIGING_MAX_SIDE);
  grid->depth = levels;
  if (is_free || is_given)
    grid->z_max = grid->z_min + levels * height;
  return TRUE;
}

/* Round cells for the levels of a volume, or the nearest to those that fill a fixed extent. */
static gboolean
cover_levels (QdKrigingGrid *grid, QdSize most, gboolean is_aligned, GError **error)
{
  const double width = qd_extent_width (&grid->extent), height = qd_extent_height (&grid->extent);
  const double n_cells = MIN (USUAL_VOLUME_CELLS, (double) most.width * most.height);
  const double cell = round_length (
      MAX (sqrt (width * height * grid->depth / n_cells), MAX (width, height) / most.width));

  if (is_aligned)
    return cover_with_cells (grid, (QdCoordinates){ cell, cell }, TRUE, FALSE, error);
  grid->size = (QdSize){ count_cells (width, cell), count_cells (height, cell) };
  return TRUE;
}

/* The @sides of a cell are NaN unless they are given. */
static gboolean
cover (QdKrigingGrid *grid,
       const QdSamples *samples,
       const QdKrigingGridParams *params,
       QdCoordinates sides,
       QdSize max_size,
       gboolean is_aligned,
       GError **error)
{
  gboolean is_covered = TRUE;

  *grid = (QdKrigingGrid){ params->extent, params->size };
  if (!check_dimensions (samples, params, error)
      || !check_extent (&params->extent, samples->lonlat, error)
      || !check_heights (params, samples, error) || !check_cell_size (samples, params, error))
    return FALSE;
  if (samples->is_3d)
    {
      *grid = (QdKrigingGrid){ params->extent, params->size, params->depth, params->z_min,
                               params->z_max };
      if (!choose_levels (grid, samples, params->cell_height, error))
        return FALSE;
    }

  if (!isnan (sides.x))
    is_covered = cover_with_cells (grid, sides, is_aligned, samples->lonlat, error);
  else if (grid->size.width == 0)
    is_covered = samples->is_3d ? cover_levels (grid, max_size, is_aligned, error)
                                : cover_within (grid, max_size, samples->lonlat, error);
  return is_covered && check_memory (grid, error);
}

gboolean
qd_kriging_grid_cover (QdKrigingGrid *grid,
                       const QdSamples *samples,
                       const QdKrigingGridParams *params,
                       QdSize max_size,
                       gboolean is_aligned,
                       GError **error)
{
  return cover (grid, samples, params, (QdCoordinates){ params->cell_size, params->cell_size },
                max_size, is_aligned, error);
}

/* That of the boundary, or else of the samples as far as there is a drift. A raster may count
 * longitudes from another meridian. */
static QdExtent
find_usual_extent (const QdSite *site)
{
  QdExtent extent = site->samples->extent;

  if (site->boundary != NULL)
    return site->boundary->extent;
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES && !site->samples->lonlat; i++)
    if (site->rasters[i] != NULL)
      {
        const QdExtent *raster = &site->rasters[i]->grid.extent;
        const QdExtent both = { MAX (extent.x_min, raster->x_min),
                                MAX (extent.y_min, raster->y_min),
                                MIN (extent.x_max, raster->x_max),
                                MIN (extent.y_max, raster->y_max) };

        if (both.x_min < both.x_max && both.y_min < both.y_max)
          extent = both;
      }
  return extent;
}

gboolean
qd_kriging_grid_choose (QdKrigingGrid *grid,
                        const QdSite *site,
                        const QdKrigingGridParams *params,
                        const QdNumbers *block,
                        GError **error)
{
  const QdSamples *samples = site->samples;
  const gboolean is_given = qd_extent_is_set (&params->extent),
                 has_size = params->size.width > 0 || !isnan (params->cell_size);
  QdCoordinates sides = { params->cell_size, params->cell_size };
  QdKrigingGridParams whole = *params;

  *grid = (QdKrigingGrid){ QD_EXTENT_UNSET };
  if (site->points != NULL)
    return !(is_given || has_size || !isnan (params->cell_height))
           || qd_fail (
               error, QD_ERROR_USAGE,
               _ ("Listed points take the place of a grid, so they have no extent, size or cells. Give one or the other."));

  if (!is_given)
    whole.extent = find_usual_extent (site);
  if (block->n >= 2 && !has_size)
    sides = (QdCoordinates){ block->values[0], block->values[1] };
  if (block->n == 3 && samples->is_3d && params->depth == 0 && isnan (params->cell_height))
    whole.cell_height = block->values[2];
  return cover (grid, samples, &whole, sides, QD_KRIGING_USUAL_SIZE, !is_given, error)
         && check_near (&whole.extent, samples, error);
}

QdKrigingBlock
qd_kriging_grid_get_block (const QdKrigingGrid *grid, guint number)
{
  const guint side = QD_KRIGING_BLOCK_SIDE, per_row = qd_div_up (grid->size.width, side);
  const guint column = number % per_row * side, row = number / per_row * side;

  return (QdKrigingBlock){ column, row, MIN (side, grid->size.width - column),
                           MIN (side, qd_kriging_grid_count_rows (grid) - row) };
}

gboolean
qd_kriging_grid_find_cell (const QdKrigingGrid *grid, double x, double y, int *column, int *row)
{
  const double across = (x - grid->extent.x_min) / qd_extent_width (&grid->extent),
               down = (grid->extent.y_max - y) / qd_extent_height (&grid->extent);

  if (!(across >= 0 && across < 1 && down >= 0 && down < 1))
    return FALSE;
  *column = across * grid->size.width;
  *row = down * grid->size.height;
  return TRUE;
}

gboolean
qd_kriging_grid_find_sample (const QdKrigingGrid *grid,
                             const QdSamples *samples,
                             guint i,
                             int *column,
                             int *row)
{
  const QdCoordinates place = samples->coordinates[i];
  const double x = samples->lonlat ? qd_longitude_from (place.x, grid->extent.x_min) : place.x;

  return qd_kriging_grid_find_cell (grid, x, place.y, column, row);
}
