/* Where the grid lies and how many cells it has. */

#include "qd-kriging-private.h"

/* A prediction and a variance, and a copy of both on their way to a file or from a device. */
#define BYTES_PER_CELL (4.0 * sizeof (double))

/* An edge this near a line of the grid, in cells, lies on it. */
#define SLACK 1e-6

/* The default grid fits in this. */
#define USUAL_SIZE ((QdSize){ 1280, 800 })

/* What a cell from the nearest samples costs one core. */
#define INTERACTIVE_CELL_NS 170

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

/* In the window, a neighbourhood that was not asked for must not slow the sliders down. */
static QdSize
get_usual_size (const QdSamples *samples, const QdKrigingParams *params)
{
  const QdNeighbourhood near = qd_kriging_choose_neighbourhood (samples, params);
  const double cell_ns = near.is_global ? samples->n * (2 + samples->n / 40.0)
                                        : 100.0 * near.per_quadrant * (samples->lonlat ? 2 : 1);
  const double scale =
      params->is_interactive && params->nmax == QD_PARAM_UNSET && cell_ns > INTERACTIVE_CELL_NS
          ? MAX (sqrt (INTERACTIVE_CELL_NS / cell_ns), 0.5)
          : 1;

  return (QdSize){ scale * USUAL_SIZE.width, scale * USUAL_SIZE.height };
}

/* Square cells that fit in @most. They fill @extent exactly if some size near that does. */
static gboolean
cover_usually (QdExtent *extent, QdSize *size, QdSize most, gboolean lonlat, GError **error)
{
  const double width = qd_extent_width (extent), height = qd_extent_height (extent);
  const double cell = MAX (width / most.width, height / most.height);

  for (int columns = width / cell + SLACK; columns >= 0.9 * width / cell && columns > 0; columns--)
    {
      const double rows = columns * height / width;

      if (rows > 0.5 && fabs (rows - round (rows)) < 1e-11 * rows)
        {
          *size = (QdSize){ columns, round (rows) };
          return TRUE;
        }
    }
  return cover_with_squares (extent, size, cell, FALSE, lonlat, error);
}

static double
get_longer_side (const QdExtent *extent)
{
  return MAX (qd_extent_width (extent), qd_extent_height (extent));
}

/* As it is if it was given in metres for samples in degrees. */
static gboolean
check_cell_size (const QdSamples *samples, const QdKrigingParams *params, GError **error)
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

/* As it does not if it was given in degrees for samples in metres. */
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
  if (!check_extent (&params->extent, samples->lonlat, error)
      || !check_cell_size (samples, params, error)
      || (!params->is_interactive && !check_near (extent, samples, error)))
    return FALSE;

  if (!isnan (params->cell_size))
    return cover_with_squares (extent, size, params->cell_size, !is_given || params->is_interactive,
                               samples->lonlat, error)
           && check_memory (*size, error);
  return size->width > 0 ? check_memory (*size, error)
                         : cover_usually (extent, size, get_usual_size (samples, params),
                                          samples->lonlat, error);
}
