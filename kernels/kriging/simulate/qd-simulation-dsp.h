/* The steps of a simulation on the CPU. */

#pragma once

#include "qd-cpu.h"
#include "qd-simulation-types.h"

/* Takes the items from @first up to @end, in each of @n_layers. */
typedef void QdSimulationStep (const QdSimulation *self,
                               uint32_t first,
                               uint32_t end,
                               uint32_t n_layers,
                               void *scratch);

#define QD_STEP_FIELD(name) QdSimulationStep *name;

typedef struct
{
  QD_SIMULATION_STEPS (QD_STEP_FIELD)

  /* In place of sum, where the items are the tiles of a grid. The reference has none. */
  QdSimulationStep *sum_tiles;
} QdSimulationDsp;

/* For each tile of a grid: its sums, and the table of its rows for some of the waves. */
#define QD_TILE_WAVES 64
#define QD_TILE_SCRATCH_BYTES                                                                      \
  (sizeof (double) * QD_TILE_ROWS * (QD_CPU_TILE_COLUMNS + 2 * QD_TILE_WAVES))

const QdSimulationDsp *qd_simulation_dsp (QdCpuLevel level);

/* For the files that fill in such a table. The copy tells the compiler that no store changes it. */
#define QD_STEP_ENTRY(name) .name = (name),
#define QD_DEFINE_STEP(name)                                                                       \
  static void name (const QdSimulation *shared, uint32_t first, uint32_t end, uint32_t n_layers,   \
                    void *scratch)                                                                 \
  {                                                                                                \
    const QdSimulation self = *shared;                                                             \
                                                                                                   \
    for (uint32_t layer = 0; layer < n_layers; layer++)                                            \
      for (uint32_t item = first; item < end; item++)                                              \
        qd_step_##name (&self, item, layer);                                                       \
  }
