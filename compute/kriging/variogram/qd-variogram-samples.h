/* The samples whose pairs make a variogram. */

#pragma once

#include "qd-samples.h"

/* Of more samples than this, a seeded random selection is used. */
#define QD_VARIOGRAM_MAX_SAMPLES 20000

/* Gives @n of them, each with its residual from the least-squares fit of the drift variables and,
 * with @detrends, of the coordinates. */
QdKrigingSample *qd_variogram_select_samples (const QdSamples *samples,
                                              gboolean detrends,
                                              gboolean only_bulk,
                                              guint *n);

/* Says so if that is a selection. */
void qd_variogram_warn_of_selection (const QdSamples *samples, QdJob *job);
