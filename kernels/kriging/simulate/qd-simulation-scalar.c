/* The specification: every place sums its waves by itself, with the library's cosine. */

#include "qd-simulation-dsp.h"
#include "qd-simulation-steps.h"

QD_SIMULATION_STEPS (QD_DEFINE_STEP)

static const QdSimulationDsp qd_simulation_dsp_scalar = { QD_SIMULATION_STEPS (QD_STEP_ENTRY) };

QD_DEFINE_DSP (QdSimulationDsp, qd_simulation_dsp)
