/* Conditional simulation on a device: a thread for each cell's weights, a thread for each item and
 * layer of a step, and a group for each tile of a grid. */

#include "kriging/device/qd-kriging-local.h"
#include "qd-simulation-steps.h"

/* Takes the place of the prediction in kriging.cl, for systems of order @n. */
QD_KERNEL void
qd_simulation_weigh (QdKrigingPlan plan,
                     QdKrigingBatch batch,
                     QD_GLOBAL const uint32_t *blocks,
                     QD_GLOBAL const QdKrigingLine *lines,
                     QD_GLOBAL const QdKrigingTables *tables,
                     QD_GLOBAL const double *first_drift,
                     QD_GLOBAL const double *second_drift,
                     QD_GLOBAL const uint32_t *sets,
                     QD_GLOBAL const uint32_t *cell_systems,
                     uint32_t n,
                     uint32_t first_system,
                     uint32_t n_systems,
                     QD_GLOBAL double *systems,
                     QD_GLOBAL uint32_t *neighbours,
                     QD_GLOBAL double *weights)
{
  const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, qd_gid ());
  const QdCovariance model = qd_covariance (&plan, tables);
  const QdCoordinates drift = qd_cell_drift (&plan, cell, first_drift, second_drift);
  const uint32_t number = cell_systems[qd_gid ()];
  double vector[QD_KRIGING_MAX_PER_THREAD];
  QdSystem system;

  if (number - first_system >= n_systems)
    return;

  system = qd_find_system (systems, QD_SYSTEM_ENTRIES (n), number - first_system);
  qd_system_correlate_place (&model, system, n, qd_cell_place (&plan, cell), vector);
  qd_system_substitute (system, n, vector);
  qd_system_weigh (&model, system, n, drift.x, drift.y, vector);
  for (uint32_t i = 0; i < plan.nmax; i++)
    {
      const uint32_t sample = sets[number * n + i];

      neighbours[cell.target * plan.nmax + i] = sample != QD_KRIGING_NO_SAMPLE ? sample : 0;
      weights[cell.target * plan.nmax + i] = vector[i];
    }
}

#define PARAMETER(Type, name) , QD_GLOBAL Type *name
#define ARGUMENT(Type, name) , name

#define DEFINE_KERNEL(name)                                                                        \
  QD_KERNEL void qd_simulation_##name (QdSimulationPass pass QD_SIMULATION_ARRAYS (PARAMETER))     \
  {                                                                                                \
    const QdSimulation self = { pass QD_SIMULATION_ARRAYS (ARGUMENT) };                            \
                                                                                                   \
    if (qd_gid () < pass.n_items)                                                                  \
      qd_step_##name (&self, qd_gid (), qd_gid_y ());                                              \
  }

QD_SIMULATION_STEPS (DEFINE_KERNEL)

#define STEP 8    /* waves that a group holds at a time */
#define ACROSS 16 /* threads along each side of a tile, which is as high as half of it is wide */
#define EACH (QD_TILE_ROWS / ACROSS)

/* The first index is 0 for the cosines of the distances and 1 for their sines. */
typedef struct
{
  double rows[2][STEP][QD_TILE_ROWS], columns[2][STEP][QD_TILE_ROWS];
} Factors;

/* Each thread fills in one row and one column, for some of the waves. */
QD_FN void
tabulate (QD_LOCAL_PTR Factors *factors, const QdWaveTile *tile, uint32_t first, QdWavePoint middle)
{
  const uint32_t i = qd_lid () % QD_TILE_ROWS;

  for (uint32_t k = qd_lid () / QD_TILE_ROWS; k < STEP; k += QD_TILE_GROUP / QD_TILE_ROWS)
    {
      const QdWave wave = tile->waves[first + k];
      const double along = QD_WAVE_ALONG (wave, middle),
                   turns = wave.along[0] * qd_wave_tile_distance (tile, i);
      const double height =
          i < tile->n_rows ? wave.amplitude * qd_cosine (QD_WAVE_ACROSS (wave, middle)) : 0;

      QD_UNROLL
      for (uint32_t part = 0; part < 2; part++)
        {
          factors->rows[part][k][i] =
              i < tile->n_rows ? height * qd_cosine (along - part * 0.25) : 0;
          factors->columns[part][k][i] =
              2 * i < tile->n_columns ? qd_cosine (turns - part * 0.25) : 0;
        }
    }
}

QD_FN void
multiply (QD_LOCAL_PTR const Factors *factors,
          uint32_t column,
          uint32_t row,
          double sums[2][EACH * EACH])
{
  for (uint32_t k = 0; k < STEP; k++)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < 2 * EACH * EACH; i++)
        sums[i % 2][i / 2] = qd_mul_add (factors->rows[i % 2][k][row + i / 2 / EACH * ACROSS],
                                         factors->columns[i % 2][k][column + i / 2 % EACH * ACROSS],
                                         sums[i % 2][i / 2]);
    }
}

QD_KERNEL void
qd_simulation_sum_tiles (QdSimulationPass pass QD_SIMULATION_ARRAYS (PARAMETER))
{
  QD_SHARED Factors factors;
  const QdSimulation self = { pass QD_SIMULATION_ARRAYS (ARGUMENT) };
  const QdWaveTile tile = qd_wave_tile (&self, qd_group ());
  const QdWavePoint middle = qd_wave_tile_middle (&self, &tile, qd_lid () % QD_TILE_ROWS);
  const uint32_t column = qd_lid () % ACROSS, row = qd_lid () / ACROSS;
  double sums[2][EACH * EACH] = { { 0 } };

  for (uint32_t first = 0; first < plan->n_waves; first += STEP)
    {
      tabulate (&factors, &tile, first, middle);
      qd_barrier ();
      if (2 * column < tile.n_columns && row < tile.n_rows)
        multiply (&factors, column, row, sums);
      qd_barrier ();
    }

  QD_UNROLL
  for (uint32_t i = 0; i < EACH * EACH; i++)
    qd_wave_tile_put (&self, &tile, column + i % EACH * ACROSS, row + i / EACH * ACROSS, sums[0][i],
                      sums[1][i]);
}
