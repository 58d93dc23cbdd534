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
