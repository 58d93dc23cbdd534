#include "qd-realisations.h"

#define PROBED_CELLS 2000
#define MAX_NEGATIVE_SHARE 0.01

G_STATIC_ASSERT (QD_SIMULATION_MAX_QUANTILES == QD_KRIGING_MAX_QUANTILES);

/* It has the cells of the kriged surface, with room for their predictions, their variances, their
 * exceedance and @n_quantiles. Those arrays are also listed in @arrays. */
static QdKrigingSurface *
make_surface (const QdKrigingSurface *kriged,
              const QdSimulationParams *params,
              guint n_quantiles,
              double **arrays,
              QdJob *job,
              GError **error)
{
  g_autoptr (QdKrigingSurface) self = g_atomic_rc_box_new (QdKrigingSurface);
  QdSimulated *simulated = g_new0 (QdSimulated, 1);
  double **firsts[] = { &self->prediction, &self->variance, &simulated->exceedance };

  *self = *kriged;
  self->simulated = simulated;
  g_atomic_rc_box_acquire (self->predictor);
  g_atomic_rc_box_acquire (self->targets);
  self->prediction = self->variance = self->log_means = NULL;
  self->block_lanes = g_memdup2 (kriged->block_lanes, qd_kriging_grid_count_blocks (&kriged->grid));
  *simulated = (QdSimulated){ params->realisations, params->seed };

  for (guint i = 0; i < QD_SUMMARY_QUANTILE + n_quantiles; i++)
    {
      arrays[i] =
          qd_job_alloc (job, qd_kriging_grid_count_cells (&self->grid), sizeof (double), error);
      if (arrays[i] == NULL)
        return NULL;
      *(i < QD_SUMMARY_QUANTILE ? firsts[i] : &simulated->quantiles[i - QD_SUMMARY_QUANTILE]) =
          arrays[i];
    }
  return g_steal_pointer (&self);
}

static void
warn_of_negatives (const QdSimulator *simulator, double floor, QdJob *job)
{
  const QdSamples *samples = simulator->kriged->samples;
  double negatives = 0, n = 0;

  if (samples->transform.kind != QD_TRANSFORM_NONE || samples->low < 0 || floor >= 0)
    return;
  for (gsize i = 0; i < simulator->n_cells; i += simulator->n_cells / PROBED_CELLS | 1)
    if (simulator->cells[i].deviation > 0)
      {
        negatives += erfc (simulator->cells[i].mean / simulator->cells[i].deviation / G_SQRT2) / 2;
        n++;
      }
  if (negatives > MAX_NEGATIVE_SHARE * n)
    qd_job_warn (
        job,
        _ ("About %.0f%% of the simulated values are negative, although no sample is. Normal scores or logarithms would keep them positive."),
        100 * negatives / n);
}

QdKrigingSurface *
qd_simulator_summarise (const QdSimulator *simulator,
                        const QdSimulationParams *params,
                        const QdKrigingUnitsParams *units,
                        QdJob *job,
                        GError **error)
{
  const QdKrigingUnits chosen = qd_kriging_units (simulator->kriged->samples, units);
  g_autofree QdTally *totals = qd_try_alloc (params->realisations, sizeof *totals, error);
  QdSimulationOrder order = { { units->floor, chosen.threshold, .n_quantiles = chosen.n_quantiles,
                                .seed = params->seed, .count = params->realisations },
                              { 0, qd_simulator_count_rows (simulator) },
                              .totals = totals };
  g_autoptr (QdKrigingSurface) surface =
      totals != NULL ? make_surface (simulator->kriged, params, chosen.n_quantiles, order.summaries,
                                     job, error)
                     : NULL;

  memcpy (order.pass.probabilities, chosen.probabilities, sizeof order.pass.probabilities);
  if (surface == NULL || !qd_simulator_run (simulator, &order, job, error))
    return NULL;

  warn_of_negatives (simulator, units->floor, job);
  surface->simulated->means = g_new (double, params->realisations);
  if (!isnan (units->threshold))
    surface->simulated->sizes_above = g_new (double, params->realisations);
  for (int i = 0; i < params->realisations; i++)
    {
      surface->simulated->means[i] = totals[i].sum / totals[i].size;
      if (surface->simulated->sizes_above != NULL)
        surface->simulated->sizes_above[i] = totals[i].size_above;
    }
  return g_steal_pointer (&surface);
}

gboolean
qd_simulator_draw_rows (const QdSimulator *simulator,
                        const QdSimulationParams *params,
                        QdRange realisations,
                        QdRange rows,
                        const QdKrigingUnitsParams *units,
                        double *values,
                        QdJob *job,
                        GError **error)
{
  const QdSimulationPass pass = { units->floor, .seed = params->seed, .first = realisations.first,
                                  .count = realisations.count };

  return qd_simulator_run (simulator, &(QdSimulationOrder){ pass, rows, values }, job, error);
}

QdKrigingSurface *
qd_simulator_draw (const QdSimulator *simulator,
                   const QdSimulationParams *params,
                   guint number,
                   const QdKrigingUnitsParams *units,
                   QdJob *job,
                   GError **error)
{
  const double threshold = qd_kriging_units (simulator->kriged->samples, units).threshold;
  double *arrays[QD_SUMMARY_QUANTILE];
  g_autoptr (QdKrigingSurface) surface =
      make_surface (simulator->kriged, params, 0, arrays, job, error);

  if (surface == NULL
      || !qd_simulator_draw_rows (simulator, params, (QdRange){ number - 1, 1 },
                                  (QdRange){ 0, qd_simulator_count_rows (simulator) }, units,
                                  surface->prediction, job, error))
    return NULL;

  surface->simulated->shown = number;
  for (gsize cell = 0; cell < simulator->n_cells; cell++)
    {
      const double value = surface->prediction[cell];

      surface->variance[cell] = isnan (value) ? NAN : 0;
      surface->simulated->exceedance[cell] = isnan (value) ? NAN : value > threshold;
    }
  return g_steal_pointer (&surface);
}
