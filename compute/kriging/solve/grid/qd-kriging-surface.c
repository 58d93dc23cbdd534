#include "qd-kriging-surface.h"

double
qd_kriging_surface_get_simulated (const QdKrigingSurface *surface, QdQuantity quantity, gsize cell)
{
  const double *cells = quantity >= QD_QUANTITY_QUANTILE
                            ? surface->simulated->quantiles[quantity - QD_QUANTITY_QUANTILE]
                        : quantity == QD_QUANTITY_EXCEEDANCE ? surface->simulated->exceedance
                        : quantity == QD_QUANTITY_PREDICTION ? surface->prediction
                                                             : surface->variance;

  if (cells == NULL)
    return NAN;
  return quantity == QD_QUANTITY_DEVIATION ? sqrt (cells[cell]) : cells[cell];
}

static void
free_simulated (QdSimulated *simulated)
{
  qd_memory_free (simulated->exceedance);
  for (guint i = 0; i < QD_KRIGING_MAX_QUANTILES; i++)
    qd_memory_free (simulated->quantiles[i]);
  g_free (simulated->sizes_above);
  g_free (simulated);
}

static void
clear_surface (gpointer data)
{
  QdKrigingSurface *surface = data;

  qd_kriging_predictor_unref (surface->predictor);
  qd_kriging_targets_unref (surface->targets);
  g_clear_pointer (&surface->simulated, free_simulated);
  qd_memory_free (surface->prediction);
  qd_memory_free (surface->variance);
  qd_memory_free (surface->log_means);
  g_free (surface->block_lanes);
  if (surface->slice != NULL)
    qd_kriging_surface_unref (surface->slice->volume);
  g_free (surface->slice);
}

void
qd_kriging_surface_unref (QdKrigingSurface *surface)
{
  g_atomic_rc_box_release_full (surface, clear_surface);
}

QdWeights *
qd_kriging_surface_weigh (const QdKrigingSurface *surface, QdCoordinates at)
{
  const QdWeighedPlace place = { at,
                                 surface->slice != NULL ? surface->slice->z : 0,
                                 { NAN, NAN },
                                 &surface->params.block,
                                 &surface->params.block_points };

  return qd_kriging_weigh (surface->predictor, &place);
}
