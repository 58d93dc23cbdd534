/* Where the grid lies and how many cells it has. */

#include "qd-kriging-private.h"

/* A prediction and a variance, and a copy of both on their way to a file or from a device. */
#define BYTES_PER_CELL (4.0 * sizeof (double))

/* An edge this near a line of the grid, in cells, lies on it. */
#define SLACK 1e-6

double
qd_kriging_get_memory_budget (void)
{
  return qd_machine_bytes () / 2.0;
}

static double
count_cells (double length, double cell)
{
  return MAX (ceil (length / cell - SLACK), 1);
}

/* Square cells cover @extent from its north-west corner. If @is_aligned, that corner first moves
 * out to multiples of their side, so that grids of different places line up. */
static gboolean
cover_with_squares (QdExtent *extent,
                    QdSize *size,
                    double cell,
                    gboolean is_aligned,
                    gboolean lonlat,
                    GError **error)
{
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
  *size = (QdSize){ columns, rows };
  return TRUE;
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
      sqrt (qd_kriging_get_memory_budget () / (BYTES_PER_CELL * size.width * size.height));

  if (shrink < 1)
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("A grid of %d×%d cells does not fit in this computer’s memory. %d×%d would."),
        size.width, size.height, (int) (size.width * shrink), (int) (size.height * shrink));
  return TRUE;
}

gboolean
qd_kriging_lay_cells (const QdSamples *samples,
                      const QdKrigingParams *params,
                      QdExtent *extent,
                      QdSize *size,
                      GError **error)
{
  const gboolean is_given = qd_extent_is_set (&params->extent);

  *extent = is_given ? params->extent : params->is_interactive ? samples->home : samples->extent;
  *size = params->size;
  return check_extent (&params->extent, samples->lonlat, error)
         && (isnan (params->cell_size)
             || cover_with_squares (extent, size, params->cell_size,
                                    !is_given || params->is_interactive, samples->lonlat, error))
         && check_memory (*size, error);
}
