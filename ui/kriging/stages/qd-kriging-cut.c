#include "qd-kriging-cut.h"

double
qd_kriging_snap_to_cell (double place, double low, double high, int n)
{
  const double cell = floor ((isnan (place) ? 0.5 : (place - low) / (high - low)) * n);

  return low + (CLAMP (cell, 0, n - 1) + 0.5) * (high - low) / n;
}

/* A slider may be left beyond a volume that has shrunk. */
QdKrigingFigureParams
qd_kriging_get_figure_params (const QdKrigingSettings *settings, const QdKrigingGrid *grid)
{
  const QdExtent *box = &grid->extent;
  const double x = qd_kriging_snap_to_cell (settings->easting, box->x_min, box->x_max,
                                            grid->size.width),
               y = qd_kriging_snap_to_cell (settings->northing, box->y_min, box->y_max,
                                            grid->size.height);
  QdKrigingFigureParams params = settings->params.figure;

  params.in_3d = settings->view == QD_KRIGING_VIEW_RELIEF;
  params.camera = params.in_3d ? qd_orbit_to_numbers (settings->orbit) : (QdNumbers){ 0 };
  if (grid->depth == 0)
    return params;

  params.cut.level = CLAMP (params.cut.level, grid->z_min, grid->z_max);
  if (settings->cut == QD_KRIGING_CUT_WEST_EAST)
    params.cut.section = (QdNumbers){ { box->x_min, y, box->x_max, y }, 4 };
  else if (settings->cut == QD_KRIGING_CUT_SOUTH_NORTH)
    params.cut.section = (QdNumbers){ { x, box->y_min, x, box->y_max }, 4 };
  return params;
}

/* Leaves only the cell that has @centre. */
static void
keep_cell (double centre, double *low, double *high, int *n)
{
  const double half = (*high - *low) / *n / 2;

  *low = centre - half;
  *high = centre + half;
  *n = 1;
}

void
qd_kriging_narrow_to_cut (QdKrigingGrid *grid,
                          const QdKrigingSettings *settings,
                          const QdSamples *samples)
{
  const QdCutParams cut = qd_kriging_get_figure_params (settings, grid).cut;

  if (grid->depth == 0 || settings->view != QD_KRIGING_VIEW_MAP)
    return;

  if (settings->cut == QD_KRIGING_CUT_WEST_EAST)
    keep_cell (cut.section.values[1], &grid->extent.y_min, &grid->extent.y_max, &grid->size.height);
  else if (settings->cut == QD_KRIGING_CUT_SOUTH_NORTH)
    keep_cell (cut.section.values[0], &grid->extent.x_min, &grid->extent.x_max, &grid->size.width);
  else if (cut.section.n == 0)
    keep_cell (qd_kriging_grid_get_z (grid, qd_cut_find_level (&cut, grid, samples)), &grid->z_min,
               &grid->z_max, &grid->depth);
}

void
qd_kriging_adjust_cut (const QdKrigingSettings *before, QdKrigingSettings *wanted)
{
  const QdNumbers *had = &before->params.figure.cut.section;
  QdCutParams *cut = &wanted->params.figure.cut;

  if (wanted->params.samples.z == NULL)
    {
      wanted->cut = QD_KRIGING_CUT_LEVEL;
      wanted->params.grid.depth = 0;
      cut->level = wanted->params.grid.cell_height = wanted->grid_z_min = wanted->grid_z_max = NAN;
    }
  else if (wanted->cut == before->cut && cut->section.n > 0)
    wanted->cut = QD_KRIGING_CUT_DRAWN;

  if (wanted->cut != QD_KRIGING_CUT_DRAWN)
    cut->section = (QdNumbers){ 0 };
  if (qd_kriging_awaits_section (wanted) && !qd_kriging_awaits_section (before))
    wanted->view = QD_KRIGING_VIEW_MAP;

  /* The map's axes become others. */
  if (wanted->cut != before->cut || cut->section.n != had->n)
    {
      wanted->window = QD_EXTENT_UNSET;
      wanted->params.figure.weights_at = (QdCoordinates){ NAN, NAN };
    }
}
