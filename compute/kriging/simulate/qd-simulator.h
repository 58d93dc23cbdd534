/* A simulator has all that realisations share: a kriged surface, the weights of each of its cells,
 * and the spectrum of its model. It is immutable and reference counted. */

#pragma once

#include "qd-target-weights.h"
#include "simulate/qd-simulation-types.h"

typedef struct
{
  QdKrigingSurface *kriged;

  /* As the kernels take it. Listed points are folded into rows, of which the last may be short. */
  QdSimulationPlan *plan;
  QdScoreKnot *knots;
  QdSimulationPlace *samples, *cells;
  QdTargetWeights weights;
  gsize n_cells;
  gboolean has_tiles; /* it is a grid on a plane, and wide enough for them to pay */
  guint64 stamp;
} QdSimulator;

/* These refuse what cannot be simulated, before anything is kriged. */
gboolean qd_simulation_check (const QdSamples *samples,
                              const QdKrigingSurfaceParams *params,
                              GError **error);
gboolean qd_simulation_check_size (const QdKrigingGrid *grid, guint n_neighbours, GError **error);

/* @params with the defaults of a simulation, which takes more samples than a smooth map. */
QdNeighbourhoodParams qd_simulation_choose_neighbours (const QdSamples *samples,
                                                       const QdNeighbourhoodParams *params);

QdSimulator *qd_simulator_new (QdKrigingSurface *kriged, QdJob *job, GError **error);
void qd_simulator_unref (QdSimulator *simulator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSimulator, qd_simulator_unref)
