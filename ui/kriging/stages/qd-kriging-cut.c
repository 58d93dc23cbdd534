#include "qd-kriging-cut.h"

#include "qd-hints.h"
#include "qd-kriging-stages.h"

/* The centre of the one of @n cells from @low to @high that is nearest to @place, or to the middle
 * if that is NaN. */
static double
snap_to_cell (double place, double low, double high, int n)
{
  const double cell = floor ((isnan (place) ? 0.5 : (place - low) / (high - low)) * n);

  return low + (CLAMP (cell, 0, n - 1) + 0.5) * (high - low) / n;
}

/* A slider may be left beyond a volume that has shrunk. */
QdKrigingFigureParams
qd_kriging_get_figure_params (const QdKrigingSettings *settings, const QdKrigingGrid *grid)
{
  const QdExtent *box = &grid->extent;
  const double x = snap_to_cell (settings->easting, box->x_min, box->x_max, grid->size.width),
               y = snap_to_cell (settings->northing, box->y_min, box->y_max, grid->size.height);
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

static void
hint_settings (QdModel *model)
{
  const QdKrigingSettings *settings = qd_model_get_params (model);
  const gboolean in_3d = settings->view == QD_KRIGING_VIEW_RELIEF,
                 shows_level =
                     settings->cut == QD_KRIGING_CUT_LEVEL || qd_kriging_awaits_section (settings);

  qd_model_set_applies (model, "level", in_3d || shows_level);
  qd_model_set_applies (model, "northing", settings->cut == QD_KRIGING_CUT_WEST_EAST);
  qd_model_set_applies (model, "easting", settings->cut == QD_KRIGING_CUT_SOUTH_NORTH);
  qd_model_set_applies (model, "section", settings->cut == QD_KRIGING_CUT_DRAWN);
  qd_model_set_applies (model, "exaggeration", in_3d || !shows_level);
  qd_model_set_applies (model, "no-blocks", in_3d);
}

static void
hint_grid (QdModel *model, const QdKrigingGrid *grid, const QdSamples *samples)
{
  static const char *const rows[] = { "level",     "easting",     "northing",   "size",
                                      "cell-size", "cell-height", "grid-extent" };
  const QdExtent *box = &grid->extent;
  QdKrigingSettings used = {
    .params.grid = { .size = grid->size,
                     .depth = grid->depth,
                     .cell_size = qd_extent_width (box) / grid->size.width,
                     .cell_height = (grid->z_max - grid->z_min) / grid->depth },
    .easting = snap_to_cell (NAN, box->x_min, box->x_max, grid->size.width),
    .northing = snap_to_cell (NAN, box->y_min, box->y_max, grid->size.height),
    .grid_extent = *box,
    .grid_z_min = grid->z_min,
    .grid_z_max = grid->z_max,
  };

  used.params.figure.cut.level =
      qd_kriging_grid_get_z (grid, qd_cut_find_level (&(QdCutParams){ NAN }, grid, samples));
  qd_model_set_range (model, "level", grid->z_min, grid->z_max);
  qd_model_set_range (model, "easting", box->x_min, box->x_max);
  qd_model_set_range (model, "northing", box->y_min, box->y_max);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    qd_model_copy_automatic (model, rows[i], &used);
}

static void
hint_volume (QdModel *model)
{
  const QdKrigingPicture *picture = qd_model_get_scene (model)->presentation;
  const QdSlice *slice = picture->figure != NULL ? picture->figure->surface->slice : NULL;
  const QdDiagram *diagram = picture->diagram;

  if (slice == NULL)
    {
      qd_model_set_automatic (model, "cell-size", NAN, "grid-extent", NULL, NULL);
      return;
    }

  hint_grid (model, &slice->volume->grid, slice->volume->samples);
  qd_model_set_automatic (model, "exaggeration",
                          diagram != NULL ? diagram->exaggeration : slice->exaggeration, NULL);
  if (diagram != NULL && !isnan (diagram->cutoff))
    qd_model_set_automatic (model, "threshold", diagram->cutoff, NULL);
}

void
qd_kriging_cut_attach (QdModel *model)
{
  hint_settings (model);
  g_signal_connect (model, "notify::settings", G_CALLBACK (hint_settings), NULL);
  g_signal_connect (model, "notify::scene", G_CALLBACK (hint_volume), NULL);
}
