#include "qd-kriging-surface.h"

#include "qd-sort.h"

QdKrigingUnits
qd_kriging_surface_get_units (const QdKrigingSurface *surface,
                              const QdKrigingUnitsParams *params,
                              gboolean is_for_display)
{
  const QdSimulated *simulated = surface->simulated;
  QdKrigingUnitsParams given = *params;
  QdKrigingUnits units;

  given.back_transform |= simulated != NULL;
  units =
      (is_for_display ? qd_kriging_units_for_display : qd_kriging_units) (surface->samples, &given);
  if (simulated != NULL)
    {
      units.n_realisations = simulated->n_realisations;
      units.realisation = simulated->shown;
    }
  return units;
}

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

/* Between two ranks, as in R and NumPy. */
static double
find_quantile (const double *sorted, guint n, double probability)
{
  const double position = probability * (n - 1);
  const guint rank = position;

  return sorted[rank] + (position - rank) * (sorted[MIN (rank + 1, n - 1)] - sorted[rank]);
}

QdSizeSummary
qd_simulated_summarise_sizes (const QdSimulated *simulated)
{
  const guint n = simulated->n_realisations;
  g_autofree double *sizes = g_memdup2 (simulated->sizes_above, n * sizeof *sizes);
  double sum = 0;

  qd_sort_doubles (sizes, n);
  for (guint i = 0; i < n; i++)
    sum += sizes[i];
  return (QdSizeSummary){ sum / n, find_quantile (sizes, n, 0.05), find_quantile (sizes, n, 0.5),
                          find_quantile (sizes, n, 0.95) };
}

static void
free_simulated (QdSimulated *simulated)
{
  qd_memory_free (simulated->exceedance);
  for (guint i = 0; i < QD_KRIGING_MAX_QUANTILES; i++)
    qd_memory_free (simulated->quantiles[i]);
  g_free (simulated->sizes_above);
  g_free (simulated->means);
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
