/* A variogram model as the waves that a simulation draws. */

#pragma once

#include "qd-kriging-predictor.h"
#include "simulate/qd-simulation-types.h"

/* Sets the axes, the bands and the white noise of @plan. */
void qd_spectrum_apply (const QdKrigingPredictor *predictor, QdSimulationPlan *plan);
