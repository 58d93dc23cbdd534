#include "qd-kriging-grid.h"

/* A prediction and a variance, and a copy of both on their way to a file or from a device. */
#define BYTES_PER_CELL (4.0 * sizeof (double))

/* An edge this near a line of the grid, in cells, lies on it. */
#define SLACK 1e-6

static double
count_cells (double length, double cell)
{
  return MAX (ceil (length / cell - SLACK), 1);
}

/* Square cells cover the extent from its north-west corner. */
static gboolean
cover_with_squares (QdKrigingGrid *grid,
                    double cell,
                    gboolean is_aligned,
                    gboolean lonlat,
                    GError **error)
{
  QdExtent *extent = &grid->extent;
  const double pole = lonlat ? 90 : INFINITY;
  double columns, rows;

  if (is_aligned)
    {
      extent->x_min = floor (extent->x_min / cell + SLACK) * cell;
      extent->y_max = MIN (ceil (extent->y_max / cell - SLACK) * cell, pole);
    }
  columns = count_cells (qd_extent_width (extent), cell);
  rows = MIN (count_cells (qd_extent_height (extent), cell),
              floor ((extent->y_max + pole) / cell + SLACK));
  if (rows < 1)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("Cells of %g° do not fit on the globe. Give their size in degrees."), cell);
  if (MAX (columns, rows) > QD_KRIGING_MAX_SIDE)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Cells of %g make a grid of %.0f×%.0f, and a side can have %d. Take larger cells or a smaller extent."),
        cell, columns, rows, QD_KRIGING_MAX_SIDE);

  extent->x_max = extent->x_min + columns * cell;
  extent->y_min = MAX (extent->y_max - rows * cell, -pole);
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
  return cover_with_squares (grid, cell, FALSE, lonlat, error);
}

static double
get_longer_side (const QdExtent *extent)
{
  return MAX (qd_extent_width (extent), qd_extent_height (extent));
}

/* Catches a cell size in metres for samples in degrees. */
static gboolean
check_cell_size (const QdSamples *samples, const QdKrigingGridParams *params, GError **error)
{
  const double span = fmax (get_longer_side (&samples->extent), get_longer_side (&params->extent));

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
                          MAX (extent->y_min - box->y_max, box->y_min - extent->y_max));

  return samples->lonlat || samples->n < 3
         || gap <= 2 * hypot (qd_extent_width (box), qd_extent_height (box))
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The extent lies far from every sample. Give it in the samples’ own coordinates, which run over %.9g,%.9g,%.9g,%.9g."),
             box->x_min, box->y_min, box->x_max, box->y_max);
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

static gboolean
check_memory (QdSize size, GError **error)
{
  const double shrink =
      sqrt (qd_machine_bytes () / 2.0 / (BYTES_PER_CELL * size.width * size.height));

  if (shrink < 1)
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("A grid of %d×%d cells does not fit in this computer’s memory. %d×%d would."),
        size.width, size.height, (int) (size.width * shrink), (int) (size.height * shrink));
  return TRUE;
}

gboolean
qd_kriging_grid_cover (QdKrigingGrid *grid,
                       const QdSamples *samples,
                       const QdKrigingGridParams *params,
                       QdSize max_size,
                       gboolean is_aligned,
                       GError **error)
{
  *grid = (QdKrigingGrid){ params->extent, params->size };
  if (!check_extent (&params->extent, samples->lonlat, error)
      || !check_cell_size (samples, params, error))
    return FALSE;
  if (!isnan (params->cell_size))
    return cover_with_squares (grid, params->cell_size, is_aligned, samples->lonlat, error)
           && check_memory (grid->size, error);
  return grid->size.width > 0 ? check_memory (grid->size, error)
                              : cover_within (grid, max_size, samples->lonlat, error);
}

gboolean
qd_kriging_grid_choose (QdKrigingGrid *grid,
                        const QdSamples *samples,
                        const QdKrigingGridParams *params,
                        GError **error)
{
  const gboolean is_given = qd_extent_is_set (&params->extent);
  QdKrigingGridParams whole = *params;

  if (!is_given)
    whole.extent = samples->extent;
  return qd_kriging_grid_cover (grid, samples, &whole, QD_KRIGING_USUAL_SIZE, !is_given, error)
         && check_near (&whole.extent, samples, error);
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
