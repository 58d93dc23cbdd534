#include "qd-kriging-surface.h"

static void
clear_surface (gpointer data)
{
  QdKrigingSurface *surface = data;

  qd_kriging_predictor_unref (surface->predictor);
  qd_memory_free (surface->prediction);
  qd_memory_free (surface->variance);
  qd_memory_free (surface->log_means);
  g_free (surface->block_lanes);
}

void
qd_kriging_surface_unref (QdKrigingSurface *surface)
{
  g_atomic_rc_box_release_full (surface, clear_surface);
}

guint
qd_kriging_surface_get_lane (const QdKrigingSurface *surface, int column, int row)
{
  const gsize per_row = qd_div_up (surface->grid.size.width, QD_KRIGING_BLOCK_SIDE);

  return surface
      ->block_lanes[row / QD_KRIGING_BLOCK_SIDE * per_row + column / QD_KRIGING_BLOCK_SIDE];
}
