/* What a simulator makes: the summary of many realisations, one of them, or all of them on a few
 * rows. Everything is in the units of the table. */

#pragma once

#include "qd-simulation-passes.h"

typedef struct
{
  int realisations, seed;
  int shown; /* the one that outputs have in place of the summary, from 1; or QD_PARAM_UNSET */
} QdSimulationParams;

/* The surface has the exceedance and the quantiles of @units, and with a threshold the sizes. */
QdKrigingSurface *qd_simulator_summarise (const QdSimulator *simulator,
                                          const QdSimulationParams *params,
                                          const QdKrigingUnitsParams *units,
                                          QdJob *job,
                                          GError **error);

/* Realisation @number, from 1. It is the same however many there are. */
QdKrigingSurface *qd_simulator_draw (const QdSimulator *simulator,
                                     const QdSimulationParams *params,
                                     guint number,
                                     const QdKrigingUnitsParams *units,
                                     QdJob *job,
                                     GError **error);

/* Fills @values with the cells of @rows, for one after another of the @realisations, from 0. */
gboolean qd_simulator_draw_rows (const QdSimulator *simulator,
                                 const QdSimulationParams *params,
                                 QdRange realisations,
                                 QdRange rows,
                                 const QdKrigingUnitsParams *units,
                                 double *values,
                                 QdJob *job,
                                 GError **error);
