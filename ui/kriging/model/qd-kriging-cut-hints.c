#include "qd-kriging-cut-hints.h"

#include "qd-hints.h"
#include "qd-kriging-cut.h"
#include "qd-kriging-stages.h"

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
    .easting = qd_kriging_snap_to_cell (NAN, box->x_min, box->x_max, grid->size.width),
    .northing = qd_kriging_snap_to_cell (NAN, box->y_min, box->y_max, grid->size.height),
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
qd_kriging_cut_hints_attach (QdModel *model)
{
  hint_settings (model);
  g_signal_connect (model, "notify::settings", G_CALLBACK (hint_settings), NULL);
  g_signal_connect (model, "notify::scene", G_CALLBACK (hint_volume), NULL);
}
