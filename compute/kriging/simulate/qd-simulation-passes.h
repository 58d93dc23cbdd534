/* Takes realisations through the lanes of a job. The unit of work is a row of cells. A lane takes
 * a band of rows at a time, and passes over it for a few realisations at a time. */

#pragma once

#include "qd-simulator.h"

typedef struct
{
  /* Its units, its seed, and the first and the count of all the realisations. */
  QdSimulationPass pass;
  QdRange rows;

  /* Either the realisations themselves, each with a value for every cell of those rows… */
  double *values;

  /* …or their summaries for every cell, from the first realisation on. The tally of each, in areas
   * or volumes, is added to its total. */
  double *summaries[QD_SUMMARY_QUANTILE + QD_SIMULATION_MAX_QUANTILES];
  QdTally *totals;
} QdSimulationOrder;

static inline gsize
qd_simulator_count_rows (const QdSimulator *simulator)
{
  return qd_div_up (simulator->n_cells, simulator->plan->width);
}

/* The cells of @rows. */
static inline QdRange
qd_simulator_get_cells (const QdSimulator *simulator, QdRange rows)
{
  const gsize first = rows.first * simulator->plan->width;

  return (QdRange){ first, MIN (rows.count * simulator->plan->width, simulator->n_cells - first) };
}

gboolean qd_simulator_run (const QdSimulator *simulator,
                           const QdSimulationOrder *order,
                           QdJob *job,
                           GError **error);
