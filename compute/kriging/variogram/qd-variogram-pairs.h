/* Computes the empirical variogram from all pairs of samples, on any backend. */

#pragma once

#include "qd-variogram.h"

gboolean qd_variogram_compute (QdVariogram *variogram,
                               const QdSamples *samples,
                               const QdBinParams *params,
                               QdJob *job,
                               GError **error);
